//! Times the page and sync commands as whole processes, each in turn with git doing the same job.
//!
//! `cargo bench --bench sync [-- PAGES...]`

#[expect(dead_code, reason = "each benchmark uses a part of it")]
mod support;

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use support::{CTX, run};

const RUNS: usize = 9;

struct Lab {
    folder: tempfile::TempDir,
    url: String,
    token: String,
}

impl Lab {
    fn command(&self, program: &str, folder: &Path, arguments: &[&str]) -> Command {
        let mut command = Command::new(which::which(program).unwrap());
        command.env_clear().env("HOME", self.folder.path()).env("PATH", std::env::var_os("PATH").unwrap());
        command.current_dir(folder).args(arguments).stderr(Stdio::null());
        command
    }

    fn ctx(&self, folder: &Path, arguments: &[&str]) -> Duration {
        run(&mut self.command(CTX, folder, arguments)).0
    }

    fn git(&self, folder: &Path, commands: &[&[&str]]) -> Duration {
        commands.iter().map(|arguments| run(&mut self.command("git", folder, arguments)).0).sum()
    }

    /// A whole run of `ctx mcp` that makes one request.
    fn mcp(&self, folder: &Path, method: &str, params: serde_json::Value) -> Duration {
        let hello = r#"{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"bench","version":"1"}}}"#;
        let mut input = tempfile::NamedTempFile::new().unwrap();
        writeln!(
            input,
            "{hello}\n{}",
            serde_json::json!({"jsonrpc": "2.0", "id": 2, "method": method, "params": params})
        )
        .unwrap();
        run(self.command(CTX, folder, &["mcp"]).stdin(input.reopen().unwrap())).0
    }

    fn new_folder(&self, name: &str) -> PathBuf {
        let folder = self.folder.path().join(name);
        fs::create_dir(&folder).unwrap();
        folder
    }

    fn project(&self, name: &str, repo: &str) -> PathBuf {
        let folder = self.new_folder(name);
        self.ctx(&folder, &["init", "--no-hooks", "--no-mcp"]);
        self.ctx(&folder, &["login", "--server", &self.url, "--token", &self.token]);
        self.ctx(&folder, &["remote", "set-repo", repo]);
        folder
    }
}

fn write_pages(folder: &Path, count: usize, seed: u64) {
    let mut random = fastrand::Rng::with_seed(seed);
    for number in 0..count {
        let mut word = || (0..random.usize(2..10)).map(|_| random.lowercase()).collect::<String>();
        let mut text = format!(
            "---\nslug: page-{number}\ntype: concept\nupdated: 2027-01-04T09:00:00Z\ntags: [{}]\n---\n",
            word()
        );
        for _ in 0..4 {
            text += &format!("\n## {}\n\n", word());
            text.extend(
                (0..6).map(|_| format!("- {}\n", (0..12).map(|_| word()).collect::<Vec<_>>().join(" "))),
            );
        }
        fs::write(folder.join(format!("page-{number}.md")), text).unwrap();
    }
}

/// One pass through every case: its name, ctx's time, and git's.
fn pass(lab: &Lab, pages: usize, number: usize) -> Vec<(&'static str, Duration, Option<Duration>)> {
    let name = |role: &str| format!("{role}-{pages}-{number}");
    let (author, reader) =
        (lab.project(&name("author"), &name("repo")), lab.project(&name("reader"), &name("repo")));
    let (ours, theirs, bare) =
        (author.join(".contexo/wiki/concepts"), lab.new_folder(&name("git")), lab.new_folder(&name("bare")));
    let bare_url = format!("file://{}", bare.display());
    lab.git(&bare, &[&["init", "--bare", "--initial-branch=main"]]);
    lab.git(&theirs, &[&["init", "--initial-branch=main"]]);
    [&ours, &theirs].iter().for_each(|folder| write_pages(folder, pages, number as u64));
    // Git reads again every file that was written in the same second as its index.
    std::thread::sleep(Duration::from_millis(1100));
    let git_push =
        || lab.git(&theirs, &[&["add", "."], &["commit", "-m", "Pages"], &["push", &bare_url, "main"]]);

    let mut rows = vec![("First push", lab.ctx(&author, &["push"]), Some(git_push()))];
    rows.push((
        "First pull",
        lab.ctx(&reader, &["pull"]),
        Some(lab.git(lab.folder.path(), &[&["clone", &bare_url, &name("clone")]])),
    ));
    [&ours, &theirs].iter().for_each(|folder| fs::write(folder.join("page-0.md"), "Edited.\n").unwrap());
    rows.push(("`status`", lab.ctx(&author, &["status"]), Some(lab.git(&theirs, &[&["status"]]))));
    rows.push(("Push of one edit", lab.ctx(&author, &["push", "--yes"]), Some(git_push())));
    rows.push((
        "Pull of one edit",
        lab.ctx(&reader, &["pull"]),
        Some(lab.git(&lab.folder.path().join(name("clone")), &[&["pull"]])),
    ));
    rows.push(("`list`", lab.ctx(&author, &["list"]), None));
    rows.push(("MCP: start and list tools", lab.mcp(&author, "tools/list", serde_json::json!({})), None));
    for (case, tool, arguments) in [
        ("MCP: start and read a page", "ctx_read", serde_json::json!({"slug": "page-1"})),
        ("MCP: start and read the index", "ctx_read", serde_json::json!({})),
        (
            "MCP: start and write a page",
            "ctx_write_page",
            serde_json::json!({"slug": "new", "type": "entity", "body": "Text."}),
        ),
    ] {
        rows.push((
            case,
            lab.mcp(&author, "tools/call", serde_json::json!({"name": tool, "arguments": arguments})),
            None,
        ));
    }
    rows
}

fn main() {
    let mut lab = Lab { folder: tempfile::tempdir().unwrap(), url: String::new(), token: String::new() };
    let home = lab.folder.path().to_owned();
    fs::write(home.join(".gitconfig"), "[user]\nname = bench\nemail = bench@example.com\n[gc]\nauto = 0\n")
        .unwrap();
    let mut server = lab
        .command(CTX, &home, &["serve", "--listen-addr", "127.0.0.1:0"])
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let ready = BufReader::new(server.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    lab.url = ready.rsplit(' ').next().unwrap().to_owned();
    let minted = lab
        .command(CTX, &home, &["admin", "token", "--email", "bench@example.com", "--name", "bench"])
        .output();
    lab.token = String::from_utf8(minted.unwrap().stdout).unwrap().trim().to_owned();

    let sizes: Vec<usize> = std::env::args().filter_map(|argument| argument.parse().ok()).collect();
    println!("| Case | Pages | ctx | git | Ratio |\n|---|--:|--:|--:|--:|");
    for pages in if sizes.is_empty() { vec![1000, 10_000] } else { sizes } {
        let passes: Vec<_> =
            (0..if pages > 2000 { 3 } else { RUNS }).map(|number| pass(&lab, pages, number)).collect();
        for (row, (case, ..)) in passes[0].iter().enumerate() {
            let median = |mut times: Vec<Duration>| {
                times.sort();
                times.get(times.len() / 2).map(|time| time.as_secs_f64() * 1e3)
            };
            let ours = median(passes.iter().map(|pass| pass[row].1).collect()).unwrap();
            let git = median(passes.iter().filter_map(|pass| pass[row].2).collect());
            let against = git.map_or(" | ".to_owned(), |git| format!("{git:.1} ms | {:.2}", ours / git));
            println!("| {case} | {pages} | {ours:.1} ms | {against} |");
        }
    }
    server.kill().unwrap();
    server.wait().unwrap();
}
