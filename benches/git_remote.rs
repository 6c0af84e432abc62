//! Times push and pull through a git remote on this disk, each in turn with git's own clone or fetch.

#[path = "support/timing.rs"]
mod timing;

use std::process::Command;
use std::{env, fs};

use ctx_git_remote::{Archive, Edit, NewCommit};
use ctx_store::Stamp;
use timing::{Row, Sample, print_rows, run};

const CTX: &str = env!("CARGO_BIN_EXE_ctx");

struct Lab(tempfile::TempDir);

impl Lab {
    fn run(&self, program: &str, folder: &str, arguments: &[&str], expected: &str) -> Sample {
        let mut command = Command::new(program);
        command.env_clear().env("HOME", self.0.path()).env("PATH", env::var_os("PATH").unwrap());
        run(command.current_dir(self.0.path().join(folder)).args(arguments), expected)
    }

    fn remote(&self) -> String {
        format!("file://{}/remote.git", self.0.path().display())
    }

    /// With one commit for each page.
    fn make_remote(&self, pages: usize) {
        let folder = self.0.path().join("remote.git");
        let mut archive = Archive::create(&folder, &env::vars_os().collect()).unwrap();
        let by = &Stamp { author: "bench".into(), email: String::new(), time: jiff::Timestamp::now() };
        for number in 0..pages {
            let (path, text) = (format!("wiki/concepts/{number}.md").parse().unwrap(), text());
            let edits = vec![Edit::Write { path: &path, text: &text }];
            archive.add(&NewCommit { by, message: "Add a page", former_id: None, edits }).unwrap();
        }
        archive.finish().unwrap();
    }

    fn first_pull(&self, project: &str) -> Sample {
        fs::create_dir_all(self.0.path().join(project).join(".contexo/wiki/concepts")).unwrap();
        self.run(CTX, project, &["remote", "set", &self.remote()], "");
        self.run(CTX, project, &["pull"], "Pulled")
    }
}

/// About 2 KB.
fn text() -> String {
    (0..300)
        .map(|word| format!("{}{}", fastrand::u32(..999_999), if word % 12 == 0 { '\n' } else { ' ' }))
        .collect()
}

fn main() {
    println!("| Work | Time, peak memory | Times the reference |\n|---|--:|---|");
    for pages in [500, 5_000] {
        let lab = Lab(tempfile::tempdir().unwrap());
        lab.make_remote(pages);
        lab.run("git", "", &["clone", "--bare", &lab.remote(), "clone.git"], "");
        let fetch = |lab: &Lab| lab.run("git", "clone.git", &["fetch", "origin", "main"], "");
        let clone =
            |lab: &Lab| lab.run("git", "", &["clone", &lab.remote(), &fastrand::u64(..).to_string()], "");
        let push = |lab: &Lab| {
            fs::write(lab.0.path().join("writer/.contexo/wiki/concepts/0.md"), text()).unwrap();
            lab.run(CTX, "writer", &["push", "--yes"], "Pushed 1")
        };
        let pull = move |lab: &Lab| {
            push(lab);
            lab.run(CTX, "reader", &["pull"], "Pulled 1")
        };
        let history = |lab: &Lab| lab.run(CTX, "reader", &["history", "0"], "bench");
        for name in ["writer", "reader"] {
            lab.first_pull(name);
        }
        let name = |work| format!("{work}, {pages} pages and commits");
        let rows = [
            Row::new(name("First pull"), |lab: &Lab| lab.first_pull(&fastrand::u64(..).to_string()))
                .beside("`git clone`", clone),
            Row::new(name("History"), history).beside("`git fetch`", fetch),
            Row::new(name("Push one edit"), push).beside("`git fetch`", fetch),
            Row::new(name("Pull one edit"), pull).beside("`git fetch`", fetch),
        ];
        print_rows(&lab, rows);
    }
}
