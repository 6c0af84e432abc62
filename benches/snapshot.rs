//! What an agent waits for `get_context`: the whole of `ctx mcp`, from its start to its exit.

mod support;

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};
use support::{CTX, Table, measure, measure_beside, run};
use tempfile::TempDir;

const RUNS: usize = 40;

fn main() {
    let table = Table::start("get_context");
    let (small, medium) = (Project::with_files(1_000), Project::with_files(10_000));
    table.row("1,000 files, clean", || measure(RUNS, |_| small.get_context()));
    small.work_on(10);
    table.row("1,000 files, 10 changed", || measure(RUNS, |_| small.get_context()));
    small.add_pages(200);
    table.row("1,000 files, 10 changed, 200 pages", || measure(RUNS, |_| small.get_context()));
    medium.work_on(10);
    table.row("10,000 files, 10 changed", || measure(RUNS, |_| medium.get_context()));
    println!("\nThe reply on 1,000 files has {} bytes.\n", small.reply().len());

    let table = Table::start_beside("`git status`", "get_context");
    let large = Project::with_files(100_000);
    for changed in [0, 10, 1_000] {
        large.work_on(changed);
        table.row(&format!("100,000 files, {changed} changed"), || {
            measure_beside(large.command("git", &["status"]), RUNS, |_| large.get_context())
        });
    }
    println!("\nThe reply on 100,000 files has {} bytes.", large.reply().len());
}

/// A repository of 50 files to a folder, with a plan and 20 commits.
struct Project {
    home: TempDir,
    root: PathBuf,
    files: usize,
}

impl Project {
    fn with_files(files: usize) -> Project {
        let home = TempDir::new().unwrap();
        let project = Project { root: home.path().join("project"), home, files };
        let settings = "[user]\nname = bench\nemail = bench@example.com\n[gc]\nauto = 0\n";
        write(&project.home.path().join(".gitconfig"), settings);
        write(&project.root.join("PLAN.md"), &"- [ ] Round each invoice once.\n".repeat(100));
        write(&project.root.join("README.md"), &"Invoices are rounded here.\n".repeat(100));
        (0..files).for_each(|number| project.write_source(number, 0));
        run(&mut project.command("git", &["init", "--quiet"]));
        run(&mut project.command(CTX, &["init", "--no-hooks", "--no-mcp"]));
        run(&mut project.command("git", &["add", "--all"]));
        for version in 1..=20 {
            project.write_source(version * 37, version);
            run(&mut project.command("git", &["commit", "--all", "--message=Round once"]));
        }
        let hello = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "bench", "version": "1"}});
        let requests = [
            json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello}),
            json!({"jsonrpc": "2.0", "method": "notifications/initialized"}),
            json!({"jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": {"name": "get_context"}}),
        ];
        write(&project.requests(), &requests.map(|request| format!("{request}\n")).concat());
        project.reply();
        project
    }

    fn write_source(&self, number: usize, version: usize) {
        let path = format!("packages/p{}/m{}/file{number}.py", number / 1_000, number / 50);
        // Few distinct contents, so that git has few objects to write.
        let text = format!("def total(lines):\n    return sum(lines) + {}\n", number % 100 + version * 100);
        write(&self.root.join(path), &text.repeat(40));
    }

    fn work_on(&self, files: usize) {
        (0..files).for_each(|number| self.write_source(number * self.files / files, 99));
    }

    fn add_pages(&self, pages: usize) {
        for number in 0..pages {
            let page = format!("---\ntags: [money]\n---\n# Rule {number}\n\n{}", "Round once.\n".repeat(200));
            write(&self.root.join(format!(".contexo/wiki/concepts/rule-{number}.md")), &page);
        }
    }

    fn command(&self, program: &str, arguments: &[&str]) -> Command {
        let mut command = Command::new(program);
        command.args(arguments).current_dir(&self.root).env_clear().env("HOME", self.home.path());
        command.env("PATH", which::which("git").unwrap().parent().unwrap());
        command
    }

    fn requests(&self) -> PathBuf {
        self.home.path().join("requests.jsonl")
    }

    fn get_context(&self) -> Command {
        let mut command = self.command(CTX, &["mcp"]);
        command.stdin(File::open(self.requests()).unwrap());
        command
    }

    /// Checks that what is timed is a whole snapshot.
    fn reply(&self) -> String {
        let output = String::from_utf8(self.get_context().output().unwrap().stdout).unwrap();
        let response: Value = serde_json::from_str(output.lines().last().unwrap()).unwrap();
        let text = response["result"]["content"][0]["text"].as_str().unwrap();
        let snapshot: Value = serde_json::from_str(text).unwrap();
        assert!(snapshot["plan"].is_string() && snapshot["keyFiles"][3].is_object(), "{text}");
        assert!(snapshot["gitState"]["commits"][0].is_object(), "{text}");
        text.to_owned()
    }
}

fn write(file: &Path, text: &str) {
    fs::create_dir_all(file.parent().unwrap()).unwrap();
    fs::write(file, text).unwrap();
}
