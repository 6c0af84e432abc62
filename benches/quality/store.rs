//! A scratch project that holds a set's sessions.

use std::cell::Cell;
use std::fs;
use std::io::{Seek, Write};
use std::path::PathBuf;
use std::process::Command;

use jiff::SignedDuration;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::Session;

pub struct Store {
    home: TempDir,
    project: PathBuf,
    prompts: Cell<usize>,
}

impl Store {
    fn new() -> Store {
        let home = TempDir::new().unwrap();
        let project = home.path().canonicalize().unwrap().join("project");
        fs::create_dir_all(project.join(".contexo/wiki/concepts")).unwrap();
        Store { home, project, prompts: Cell::new(0) }
    }

    pub fn of_sessions<'a>(sessions: impl Iterator<Item = &'a Session>) -> Store {
        let store = Store::new();
        let folder =
            store.home.path().join(".claude/projects").join(ctx_agents::sessions::slug(&store.project));
        fs::create_dir_all(&folder).unwrap();
        for Session { id, began, lines, files } in sessions {
            let said = ["user", "assistant"].into_iter().cycle().zip(lines.iter().map(|line| json!(line)));
            let edit = |file: &String| json!({"type": "tool_use", "id": file, "name": "Edit", "input": {"file_path": store.project.join(file)}});
            let edits = (!files.is_empty()).then(|| ("assistant", files.iter().map(edit).collect::<Value>()));
            let record = |((kind, content), number): ((&str, Value), i64)| {
                let (time, uuid) = (*began + SignedDuration::from_secs(number), format!("{id}-{number}"));
                let message = json!({"role": kind, "content": content});
                format!(
                    "{}\n",
                    json!({"type": kind, "uuid": uuid, "sessionId": id, "timestamp": time, "cwd": store.project, "message": message})
                )
            };
            let transcript: String = said.chain(edits).zip(0..).map(record).collect();
            fs::write(folder.join(format!("{id}.jsonl")), transcript).unwrap();
        }
        store.search("anything");
        store
    }

    pub fn of_pages<'a>(sessions: impl Iterator<Item = &'a Session>) -> Store {
        let store = Store::new();
        for Session { id, lines, .. } in sessions {
            let page =
                format!("---\nreasoning_summary: {}\n---\n# {}\n\n{}\n", json!(lines[0]), lines[0], lines[1]);
            fs::write(store.project.join(format!(".contexo/wiki/concepts/{id}.md")), page).unwrap();
        }
        store.search("anything");
        store
    }

    /// The ids of the first five hits.
    pub fn search(&self, query: &str) -> Vec<String> {
        let found: Value =
            serde_json::from_str(&self.run(&["search", "--json", "--limit=5", "--", query], "")).unwrap();
        found["hits"].as_array().unwrap().iter().map(|hit| hit["id"].as_str().unwrap().to_owned()).collect()
    }

    /// What the prompt hook says to a new session.
    pub fn pointer(&self, prompt: &str) -> String {
        let session = format!("asking-{}", self.prompts.replace(self.prompts.get() + 1));
        let payload = json!({"hook_event_name": "UserPromptSubmit", "session_id": session, "cwd": self.project, "prompt": prompt});
        self.run(&["recall", "hook"], &payload.to_string())
    }

    fn run(&self, arguments: &[&str], input: &str) -> String {
        let mut stdin = tempfile::tempfile().unwrap();
        stdin.write_all(input.as_bytes()).and_then(|()| stdin.rewind()).unwrap();
        let mut ctx = Command::new(env!("CARGO_BIN_EXE_ctx"));
        ctx.env_clear().env("HOME", self.home.path()).env("CONTEXO_REFRESH_DISABLE", "1");
        let output = ctx.current_dir(&self.project).args(arguments).stdin(stdin).output().unwrap();
        assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
        String::from_utf8(output.stdout).unwrap()
    }
}
