//! Pages that cite code.

mod asking;
mod checking;
mod citing;
mod first_pages;
mod keeping;
mod verdicts;

use serde_json::{Value, json};

use crate::support::{Mcp, Person, read, write};

const HEAD: &str = "import time\n\nLIMIT = 10\n\n";
/// Lines 5 to 10 of `net.py`.
const RETRY: &str = "def retry(call, attempts=5):
    for attempt in range(attempts):
        if call():
            return True
        time.sleep(2 ** attempt)
    raise TimeoutError(\"the gateway never answered\")
";
const TAIL: &str = "\ndef close(socket):\n    socket.shutdown()\n";
const REASON: &str = "The gateway bans clients that retry faster";

/// Someone with `net.py` committed.
fn developer() -> Person {
    let person = Person::with_store("dev");
    person.add_code();
    person
}

/// The same, with the page `backoff` citing the retry loop.
fn author() -> Person {
    let person = developer();
    person.cite("backoff", &["net.py:5-10"]);
    person
}

fn page(slug: &str, files: &[&str]) -> Value {
    let body = "## Decision\nBack off exponentially.\n\n## Notes\nSee the runbook.\n";
    json!({"slug": slug, "type": "concept", "body": body, "reasoning_summary": REASON, "files": files})
}

impl Person {
    fn add_code(&self) {
        self.put(".gitignore", ".contexo/\n");
        self.put("net.py", &[HEAD, RETRY, TAIL].concat());
        self.commit_all();
    }

    fn put(&self, path: &str, text: &str) {
        write(&self.project.join(path), text);
    }

    #[track_caller]
    fn change(&self, path: &str, old: &str, new: &str) {
        let text = read(&self.project.join(path));
        assert!(text.contains(old), "{old:?} is not in {text}");
        self.put(path, &text.replace(old, new));
    }

    fn commit_all(&self) {
        self.git(&["add", "--all"]);
        self.git(&["commit", "--quiet", "--allow-empty", "--message=Work"]);
    }

    /// Runs git commands that are separated by `;`.
    fn run_git(&self, commands: &str) {
        commands.split(';').for_each(|command| drop(self.git(&Vec::from_iter(command.split_whitespace()))));
    }

    #[track_caller]
    fn cite(&self, slug: &str, files: &[&str]) -> String {
        Mcp::start(self).call("ctx_write_page", page(slug, files))
    }

    #[track_caller]
    fn checked(&self, slug: &str) -> Value {
        let check = self.ctx(&["check", "--json"]).json();
        check["pages"].as_array().unwrap().iter().find(|page| page["slug"] == slug).unwrap().clone()
    }

    /// The verdict, and where the first anchor is.
    #[track_caller]
    fn verdict(&self, slug: &str) -> String {
        let page = self.checked(slug);
        let at = page["anchors"][0]["at"].as_str().unwrap_or_default();
        format!("{} {at}", page["verdict"].as_str().unwrap()).trim_end().to_owned()
    }

    /// Someone else, with this person's `backoff` page and a clone of one branch.
    fn colleague(&self, flags: &[&str]) -> Person {
        let other = Person::new("colleague");
        std::fs::remove_dir_all(other.project.join(".git")).unwrap();
        let source = self.project.to_str().unwrap();
        other.git(
            &[&["clone", "--quiet", "--no-local", "--single-branch", "--branch=main"], flags, &[source, "."]]
                .concat(),
        );
        write(&other.concept("backoff"), read(&self.concept("backoff")));
        other
    }
}
