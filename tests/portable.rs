//! The main loop through the real binary, using nothing that Windows lacks.

use std::env;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::json;

const CTX: &str = env!("CARGO_BIN_EXE_ctx");

struct Person {
    home: PathBuf,
    project: PathBuf,
}

impl Person {
    fn new(scratch: &Path, name: &str) -> Person {
        let home = scratch.join(name);
        let person = Person { project: home.join("billing àpi"), home };
        fs::create_dir_all(person.project.join("src")).unwrap();
        fs::write(
            person.home.join(".gitconfig"),
            format!("[user]\nname = {name}\nemail = {name}@example.com\n"),
        )
        .unwrap();
        fs::write(person.project.join("src/total.py"), "def total(lines):\n    return sum(lines)\n").unwrap();
        person.run("git", &["init", "--quiet"], "");
        person.run("git", &["init", "--quiet", "--bare", "../../team.git"], "");
        person.ctx(&["init", "--no-hooks", "--no-mcp"]);
        person.ctx(&["remote", "set", scratch.join("team.git").to_str().unwrap()]);
        person
    }

    fn ctx(&self, arguments: &[&str]) -> String {
        self.run(CTX, arguments, "")
    }

    fn hook(&self, words: &[&str], mut payload: serde_json::Value) -> String {
        payload["cwd"] = json!(self.project);
        self.run(CTX, words, &payload.to_string())
    }

    fn run(&self, program: &str, arguments: &[&str], input: &str) -> String {
        let kept = ["PATH", "PATHEXT", "SYSTEMROOT"].map(|name| Some((name, env::var_os(name)?)));
        let homes = ["HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA", "TEMP"].map(|name| (name, &self.home));
        let mut command = Command::new(program);
        command.env_clear().envs(kept.into_iter().flatten()).envs(homes).env("CONTEXO_REFRESH_DISABLE", "1");
        command.args(arguments).current_dir(&self.project);
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
        let output = child.wait_with_output().unwrap();
        assert!(output.status.success(), "{arguments:?}: {output:?}");
        String::from_utf8(output.stdout).unwrap()
    }
}

#[test]
fn a_turn_is_recalled_and_a_page_reaches_a_teammate() {
    let scratch = tempfile::tempdir().unwrap();
    let [author, teammate] = ["author", "teammate"].map(|name| Person::new(scratch.path(), name));
    let has =
        |text: String, expected: &str| assert!(text.contains(expected), "expected {expected:?} in:\n{text}");

    author.ctx(&["hooks", "install", "--tool", "claude"]);
    has(author.ctx(&["hooks", "status", "--tool", "claude", "--json"]), r#""wired""#);
    let turn = [
        ("UserPromptSubmit", "prompt", "Why is it off?"),
        ("Stop", "last_assistant_message", "Floats drift."),
    ];
    for (event, field, text) in turn {
        author.hook(&["capture", "turn"], json!({"session_id": "a", "hook_event_name": event, field: text}));
    }
    let start = json!({"session_id": "b", "hook_event_name": "SessionStart", "source": "startup"});
    has(author.hook(&["recall", "hook"], start), "Floats drift.");

    let concepts = author.project.join(".contexo/wiki/concepts");
    fs::create_dir_all(&concepts).unwrap();
    fs::write(concepts.join("money.md"), "Amounts are integer cents.\r\n").unwrap();
    author.ctx(&["cite", "money", Path::new("src").join("total.py:1-2").to_str().unwrap()]);
    author.ctx(&["push", "--yes"]);
    teammate.ctx(&["pull"]);
    has(teammate.ctx(&["search", "cents"]), "money");
    has(teammate.ctx(&["why", "src/total.py:2"]), "money");
}
