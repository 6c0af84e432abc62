//! `ctx why`, `ctx check` and the hook before an edit, with 1,000 anchored pages in a repository of 50,000 files.
//!
//! `CTX_BENCH_SCALE=10` makes it 10,000 pages.

#[path = "support/timing.rs"]
mod timing;

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use ctx_anchors::{Anchors, Citation, Lines, Tree};
use serde_json::{Value, json};
use tempfile::TempDir;
use timing::{Row, Sample, print_rows, run};

const CTX: &str = env!("CARGO_BIN_EXE_ctx");
const FILES: usize = 50_000;
const COMMITS: usize = 50;
/// The third function of a file.
const CITED: Lines = Lines { first: 17, last: 23 };

fn main() {
    let scale = std::env::var("CTX_BENCH_SCALE").map_or(1, |scale| scale.parse().expect("a number"));
    let project = Project::with_pages(1_000 * scale);
    let first_check = |project: &Project, expected| {
        project.ledgers().for_each(|file| fs::remove_file(file).unwrap());
        project.ctx(&["check"], expected)
    };
    println!("| Work | Time, peak memory | |\n|---|--:|---|");
    print_rows(&project, [Row::new("First `check`, all current", move |it| first_check(it, "cite code"))]);
    project.age();
    let why = |it: &Project| it.ctx(&["why", &format!("{}:20", path(it.cited(1)))], "Reason 1.");
    let rows = [
        Row::new("First `check`, a tenth not current", move |it| first_check(it, "unmerged")),
        Row::new("`check` again", |it: &Project| it.ctx(&["check"], "unmerged")),
        Row::new("`check --base`", |it: &Project| it.ctx(&["check", "--base", "HEAD"], "")),
        Row::new("`why`", why),
        Row::new("Edit hook, a file that no page cites", |it: &Project| {
            it.hook(it.cited(1) + 1, "attempts=2", "")
        }),
        Row::new("Edit hook, other lines of a cited file", |it: &Project| {
            it.hook(it.cited(1), "attempts=5", "")
        }),
        Row::new("Edit hook, with a warning", |it: &Project| it.hook(it.cited(1), "attempts=2", "Reason 1.")),
        Row::new("`why`, just after an edit of those lines", move |it: &Project| {
            let edited =
                source(it.cited(1)).replace("attempts=2", &format!("attempts={}", fastrand::u32(..)));
            write(&it.root.join(path(it.cited(1))), &edited);
            why(it)
        }),
    ];
    print_rows(&project, rows);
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
        run(&mut project.command("git", &["init", "--quiet"]), "");
        run(&mut project.command(CTX, &["init", "--no-hooks", "--no-mcp"]), "");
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
                run(
                    &mut self.command("git", &["add", "--all", file.parent().unwrap().to_str().unwrap()]),
                    "",
                );
            }
            run(&mut self.command("git", &["commit", "--quiet", "--allow-empty", "--message=Work"]), "");
        }
    }

    fn commit(&self, path: &str) {
        run(&mut self.command("git", &["add", "--all", path]), "");
        run(&mut self.command("git", &["commit", "--quiet", "--message=Work"]), "");
    }

    fn ledgers(&self) -> impl Iterator<Item = PathBuf> {
        let files = walkdir::WalkDir::new(self.home.path().join(".local")).into_iter().flatten();
        files
            .filter(|file| file.file_name().to_string_lossy().starts_with("anchors-"))
            .map(|file| file.into_path())
    }

    /// In a new session, since each is warned only once.
    fn hook(&self, file: usize, old: &str, expected: &str) -> Sample {
        let session = fastrand::u64(..).to_string();
        let input =
            json!({"file_path": self.root.join(path(file)), "old_string": old, "new_string": "attempts=0"});
        let payload: Value = json!({"hook_event_name": "PreToolUse", "session_id": session, "cwd": self.root, "tool_name": "Edit", "tool_input": input});
        let file = self.home.path().join("payload.json");
        write(&file, &payload.to_string());
        let mut hook = self.command(CTX, &["recall", "hook", "--agent", "claude"]);
        run(hook.stdin(File::open(file).unwrap()), expected)
    }

    fn ctx(&self, arguments: &[&str], expected: &str) -> Sample {
        run(&mut self.command(CTX, arguments), expected)
    }

    fn command(&self, program: &str, arguments: &[&str]) -> Command {
        let mut command = Command::new(which::which(program).unwrap());
        command.env_clear().env("HOME", self.home.path()).env("PATH", std::env::var_os("PATH").unwrap());
        command.env("CONTEXO_REFRESH_DISABLE", "1").current_dir(&self.root).args(arguments);
        command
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
