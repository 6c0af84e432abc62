//! `ctx why`, `ctx check` and the hook before an edit, with 1,000 anchored pages in a repository of 50,000 files.
//!
//! `CTX_BENCH_SCALE=10` makes it 10,000 pages.

mod support;

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use ctx_anchors::{Anchors, Citation, Lines, Tree};
use serde_json::{Value, json};
use support::{CTX, Table, measure, run};
use tempfile::TempDir;

const FILES: usize = 50_000;
const COMMITS: usize = 50;
const RUNS: usize = 40;
const SLOW_RUNS: usize = 5;
/// The third function of a file.
const CITED: Lines = Lines { first: 17, last: 23 };

fn main() {
    let scale = std::env::var("CTX_BENCH_SCALE").map_or(1, |scale| scale.parse().expect("a number"));
    let project = Project::with_pages(1_000 * scale);
    let table = Table::start(&format!("{} anchored pages, {FILES} files", project.pages));
    let check = |arguments: &[&str], is_cold: bool| {
        measure(SLOW_RUNS, |_| {
            project.ledgers().filter(|_| is_cold).for_each(|file| fs::remove_file(file).unwrap());
            project.command(CTX, arguments)
        })
    };
    table.row("check, all current, no verdict kept", || check(&["check"], true));
    project.age();
    table.row("check, a tenth not current, no verdict kept", || check(&["check"], true));
    table.row("check, a tenth not current", || check(&["check"], false));
    table.row("check --base", || check(&["check", "--base", "HEAD"], false));
    println!(
        "| {} |",
        project
            .output(project.command(CTX, &["check"]))
            .lines()
            .rfind(|line| line.contains("cite code"))
            .unwrap()
    );

    let (cited, other) = (project.cited(1), project.cited(1) + 1);
    let why = || project.command(CTX, &["why", &format!("{}:20", path(cited))]);
    assert!(project.output(why()).contains("Reason 1."));
    table.row("why", || measure(RUNS, |_| why()));
    table.row("why, just after an edit of those lines", || {
        measure(RUNS, |run| {
            write(
                &project.root.join(path(cited)),
                &source(cited).replace("attempts=2", &format!("attempts=9{run}")),
            );
            why()
        })
    });
    write(&project.root.join(path(cited)), &source(cited));
    run(&mut why());

    assert!(project.output(project.hook("first", cited, "attempts=2")).contains("Reason 1."));
    table.row("edit hook, a file that no page cites", || {
        measure(RUNS, |_| project.hook("first", other, "attempts=2"))
    });
    table.row("edit hook, other lines of a cited file", || {
        measure(RUNS, |_| project.hook("first", cited, "attempts=5"))
    });
    table.row("edit hook, with a warning", || {
        measure(RUNS, |run| project.hook(&format!("session-{run}"), cited, "attempts=2"))
    });
}

struct Project {
    home: TempDir,
    root: PathBuf,
    pages: usize,
}

impl Project {
    fn with_pages(pages: usize) -> Project {
        let home = TempDir::new().unwrap();
        let project = Project { root: fs::canonicalize(home.path()).unwrap().join("project"), home, pages };
        let settings =
            "[user]\nname = bench\nemail = bench@example.com\n[gc]\nauto = 0\n[core]\nbigFileThreshold = 1\n";
        write(&project.home.path().join(".gitconfig"), settings);
        (0..FILES).for_each(|number| write(&project.root.join(path(number)), &source(number)));
        run(&mut project.command("git", &["init", "--quiet"]));
        run(&mut project.command(CTX, &["init", "--no-hooks", "--no-mcp"]));
        project.commit(".");
        write(&project.home.path().join(".gitconfig"), &settings.replace("bigFileThreshold = 1", ""));

        let tree = Tree::on_disk(&project.root, None, |_| false);
        for page in 0..pages {
            let mut citation = Citation { path: path(project.cited(page)), lines: Some(CITED) };
            let mut anchor = tree.cite(&citation, jiff::Timestamp::now().as_second()).unwrap();
            // These describe work that never lands.
            if page % 100 == 90 {
                citation.path = citation.path.replace("file", "unmerged");
                write(&project.root.join(&citation.path), &source(FILES + page));
                anchor = tree.cite(&citation, jiff::Timestamp::now().as_second()).unwrap();
            }
            let print = Anchors { anchors: vec![anchor], ..Anchors::default() }.fingerprints().remove(0);
            let body = "Callers are throttled, so each retry waits longer than the last.\n".repeat(20);
            let text = format!(
                "---\nreasoning_summary: Reason {page}.\nrelated: [page-{}]\nfiles:\n  - {citation}\nfingerprints:\n  - {print}\n---\n## Decision\n{body}",
                page / 2
            );
            write(&project.root.join(format!(".contexo/wiki/concepts/page-{page}.md")), &text);
        }
        project
    }

    fn cited(&self, page: usize) -> usize {
        page * (FILES / self.pages)
    }

    /// Over many commits, edits, moves or removes the code of every tenth page.
    fn age(&self) {
        let pages: Vec<_> = (0..self.pages).step_by(10).collect();
        let unmerged = |page: &usize| self.root.join(path(self.cited(*page)).replace("file", "unmerged"));
        pages
            .iter()
            .filter(|page| *page % 100 == 90)
            .for_each(|page| fs::remove_file(unmerged(page)).unwrap());
        for chunk in pages.chunks(pages.len() / COMMITS) {
            for page in chunk {
                let (number, file) = (self.cited(*page), self.root.join(path(self.cited(*page))));
                match page % 100 {
                    0..50 => write(&file, &source(number).replace("attempts=2", "attempts=20")),
                    50..70 => fs::rename(&file, file.with_extension("new.py")).unwrap(),
                    70..90 => write(&file, &source(number).replace(&function(number, 2), "")),
                    _ => {}
                }
                run(&mut self.command("git", &["add", "--all", file.parent().unwrap().to_str().unwrap()]));
            }
            run(&mut self.command("git", &["commit", "--quiet", "--allow-empty", "--message=Work"]));
        }
    }

    fn commit(&self, path: &str) {
        run(&mut self.command("git", &["add", "--all", path]));
        run(&mut self.command("git", &["commit", "--quiet", "--message=Work"]));
    }

    fn ledgers(&self) -> impl Iterator<Item = PathBuf> {
        let files = walkdir::WalkDir::new(self.home.path().join(".local")).into_iter().flatten();
        files
            .filter(|file| file.file_name().to_string_lossy().starts_with("anchors-"))
            .map(|file| file.into_path())
    }

    fn hook(&self, session: &str, file: usize, old: &str) -> Command {
        let input =
            json!({"file_path": self.root.join(path(file)), "old_string": old, "new_string": "attempts=0"});
        let payload: Value = json!({"hook_event_name": "PreToolUse", "session_id": session, "cwd": self.root, "tool_name": "Edit", "tool_input": input});
        let file = self.home.path().join("payload.json");
        write(&file, &payload.to_string());
        let mut hook = self.command(CTX, &["recall", "hook", "--agent", "claude"]);
        hook.stdin(File::open(file).unwrap());
        hook
    }

    fn command(&self, program: &str, arguments: &[&str]) -> Command {
        let mut command = Command::new(which::which(program).unwrap());
        command.env_clear().env("HOME", self.home.path()).env("PATH", std::env::var_os("PATH").unwrap());
        command.env("CONTEXO_REFRESH_DISABLE", "1").current_dir(&self.root).args(arguments);
        command
    }

    fn output(&self, mut command: Command) -> String {
        String::from_utf8(command.output().unwrap().stdout).unwrap()
    }
}

fn path(number: usize) -> String {
    format!("src/area{}/part{}/file{number}.py", number / 2500, number / 50)
}

fn source(number: usize) -> String {
    (0..10).map(|index| function(number, index)).collect()
}

/// Seven lines and a blank one, with names of their own.
fn function(number: usize, index: usize) -> String {
    let mut random = fastrand::Rng::with_seed((number * 10 + index) as u64);
    let [name, input, step, check, result] =
        std::array::from_fn(|_| String::from_iter((0..8).map(|_| random.lowercase())));
    format!(
        "def {name}({input}, attempts={index}):\n    for {step} in range(attempts):\n        {result} = {input}.{name}({step})\n        \
         if {check}({result}):\n            return {result}\n        sleep({step} * {number})\n    raise Failed({input}, {check})\n\n"
    )
}

fn write(path: &Path, text: &str) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
}
