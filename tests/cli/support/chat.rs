//! A Claude Code session that the test writes as the agent would.

use std::fs;
use std::io::Write;
use std::path::PathBuf;

use ctx_agents::sessions::slug;
use jiff::Timestamp;
use serde_json::json;

use super::{CTX, Person, run};

pub struct Chat<'a> {
    pub person: &'a Person,
    pub id: &'a str,
    pub cwd: PathBuf,
    pub has_times: bool,
}

impl<'a> Chat<'a> {
    pub fn new(person: &'a Person, id: &'a str) -> Chat<'a> {
        Chat { person, id, cwd: person.project.clone(), has_times: true }
    }

    pub fn file(&self) -> PathBuf {
        self.person.home.join(format!(".claude/projects/{}/{}.jsonl", slug(&self.cwd), self.id))
    }

    pub fn append(&self, text: &str) {
        fs::create_dir_all(self.file().parent().unwrap()).unwrap();
        fs::File::options()
            .create(true)
            .append(true)
            .open(self.file())
            .unwrap()
            .write_all(text.as_bytes())
            .unwrap();
    }

    pub fn say_at(&self, kind: &str, text: &str, time: Timestamp) {
        let mut record =
            json!({"type": kind, "sessionId": self.id, "cwd": self.cwd, "message": {"content": text}});
        if self.has_times {
            (record["timestamp"], record["uuid"]) =
                (json!(time), json!(format!("{}-{kind}-{time}", self.id)));
        }
        self.append(&format!("{record}\n"));
    }

    pub fn say(&self, kind: &str, text: &str) {
        self.say_at(kind, text, Timestamp::now());
    }

    /// A turn that no hook hears of.
    pub fn turn(&self, prompt: &str) {
        self.say("user", prompt);
        self.say("assistant", &format!("Re: {prompt}"));
    }

    pub fn hook(&self, event: &str, field: &str, text: &str) {
        let payload = json!({"hook_event_name": event, "session_id": self.id, "cwd": self.cwd, "transcript_path": self.file(), field: text});
        let done = run(self.person.command(CTX).args(["capture", "turn"]), payload.to_string().as_bytes());
        assert_eq!((done.code, done.stdout, done.stderr), (Some(0), String::new(), String::new()));
    }

    pub fn hooked_prompt(&self, prompt: &str) {
        self.hook("UserPromptSubmit", "prompt", prompt);
        self.say("user", prompt);
    }

    pub fn hooked_reply(&self, reply: &str) {
        self.say("assistant", reply);
        self.hook("Stop", "last_assistant_message", reply);
    }

    pub fn hooked_turn(&self, prompt: &str) {
        self.hooked_prompt(prompt);
        self.hooked_reply(&format!("Re: {prompt}"));
    }

    /// A new session that starts with a copy of this one's records.
    pub fn fork(&self, id: &'a str) -> Chat<'a> {
        let fork = Chat { id, cwd: self.cwd.clone(), ..*self };
        fs::copy(self.file(), fork.file()).unwrap();
        fork
    }
}
