//! Times push and pull through a git remote on this disk, each in turn with a `git fetch` that finds nothing.
//!
//! `cargo bench --bench git_remote [-- FILTER]`

#[expect(dead_code, reason = "each benchmark uses a part of it")]
mod support;

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use ctx_git_remote::{Archive, Edit, NewCommit};
use ctx_store::Stamp;
use support::{CTX, Table, measure_beside, run};

struct Lab(tempfile::TempDir);

impl Lab {
    fn command(&self, program: &str, folder: &Path, arguments: &[&str]) -> Command {
        let mut command = Command::new(program);
        command.env_clear().env("HOME", self.0.path()).env("PATH", env::var_os("PATH").unwrap());
        command.current_dir(folder).args(arguments).stderr(Stdio::null());
        command
    }

    /// A remote with one commit for each page.
    fn remote(&self, name: &str, pages: usize) -> String {
        let folder = self.0.path().join(name);
        let mut archive = Archive::create(&folder, &env::vars_os().collect()).unwrap();
        let by = &Stamp { author: "bench".into(), email: String::new(), time: jiff::Timestamp::now() };
        for number in 0..pages {
            let (path, text) = (format!("wiki/concepts/{number}.md").parse().unwrap(), text());
            let edits = vec![Edit::Write { path: &path, text: &text }];
            archive.add(&NewCommit { by, message: "Add a page", former_id: None, edits }).unwrap();
        }
        archive.finish().unwrap();
        folder.display().to_string()
    }

    fn project(&self, name: &str, remote: &str) -> PathBuf {
        let folder = self.0.path().join(name);
        fs::create_dir_all(folder.join(".contexo/wiki/concepts")).unwrap();
        run(&mut self.command(CTX, &folder, &["remote", "set", remote]));
        folder
    }
}

/// About 2 KB.
fn text() -> String {
    (0..300)
        .map(|word| format!("{}{}", fastrand::u32(..999_999), if word % 12 == 0 { '\n' } else { ' ' }))
        .collect()
}

fn main() {
    let table = Table::start_beside("`git fetch`", "A git remote on the same disk");
    for pages in [500, 5_000] {
        let lab = Lab(tempfile::tempdir().unwrap());
        let remote = lab.remote("remote.git", pages);
        run(&mut lab.command("git", lab.0.path(), &["clone", "--quiet", "--bare", &remote, "clone.git"]));
        let fetch = || lab.command("git", lab.0.path(), &["--git-dir=clone.git", "fetch", "origin", "main"]);
        let [writer, reader] = ["writer", "reader"].map(|name| lab.project(name, &remote));
        let pull = |folder: &Path| lab.command(CTX, folder, &["pull"]);
        let edit_and_push = |_| {
            fs::write(writer.join(".contexo/wiki/concepts/0.md"), text()).unwrap();
            lab.command(CTX, &writer, &["push", "--yes"])
        };
        [&writer, &reader].iter().for_each(|folder| _ = run(&mut pull(folder)));
        let row = |case: &str, runs, prepare: &mut dyn FnMut(usize) -> Command| {
            table.row(&format!("{case}, {pages} pages and commits"), || {
                measure_beside(fetch(), runs, prepare)
            });
        };
        row("Push one edit", 9, &mut { edit_and_push });
        row("Pull one edit", 9, &mut |number| {
            run(&mut edit_and_push(number));
            pull(&reader)
        });
        row("History", 9, &mut |_| lab.command(CTX, &reader, &["history", "0"]));
        row("First pull", 1, &mut |number| pull(&lab.project(&format!("new-{number}"), &remote)));
    }
}
