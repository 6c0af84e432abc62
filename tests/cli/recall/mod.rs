//! What agents are given unasked, and handoffs. The real agents are run by the suite in `tests/agents`.

mod brief;
mod continuing;
mod hooks;
mod refresh;

use std::fs::File;
use std::process::Command;
use std::time::{Duration, SystemTime};

use serde_json::{Value, json};

use crate::reports::with;
use crate::search::data_file;
use crate::support::{CTX, Chat, Person, run};

/// One session of an agent, as its hooks see it.
struct Hooks<'a> {
    person: &'a Person,
    agent: &'a str,
    session: &'a str,
}

impl<'a> Hooks<'a> {
    fn new(person: &'a Person, agent: &'a str, session: &'a str) -> Hooks<'a> {
        Hooks { person, agent, session }
    }

    /// The recall hook, which starts no refresh.
    fn command(&self) -> Command {
        let mut command = self.person.command(CTX);
        command.args(["recall", "hook", "--agent", self.agent]).env("CONTEXO_REFRESH_DISABLE", "1");
        command
    }

    fn payload(&self, event: &str, fields: Value) -> Vec<u8> {
        let common =
            json!({"hook_event_name": event, "session_id": self.session, "cwd": self.person.project});
        with(common, fields).to_string().into_bytes()
    }

    /// The hook's reply, or null for silence.
    #[track_caller]
    fn reply(&self, event: &str, fields: Value) -> Value {
        let done = run(&mut self.command(), &self.payload(event, fields));
        assert_eq!(done.stderr, "");
        Some(done.ok())
            .filter(|out| !out.is_empty())
            .map_or(Value::Null, |out| serde_json::from_str(&out).unwrap())
    }

    /// What the model gets, from an agent that has Claude Code's envelope.
    #[track_caller]
    fn told(&self, event: &str, fields: Value) -> String {
        let reply = self.reply(event, fields);
        let text = reply["hookSpecificOutput"]["additionalContext"].as_str().unwrap_or_default();
        if !reply.is_null() {
            assert_eq!(
                reply,
                json!({"hookSpecificOutput": {"hookEventName": event, "additionalContext": text}})
            );
        }
        text.to_owned()
    }

    #[track_caller]
    fn start(&self) -> String {
        self.told("SessionStart", json!({"source": "startup"}))
    }

    #[track_caller]
    fn prompt(&self, prompt: &str) -> String {
        self.told("UserPromptSubmit", json!({"prompt": prompt}))
    }

    /// A turn that only the capture hook hears of.
    fn turn(&self, prompt: &str, reply: &str) {
        let events = [
            ("UserPromptSubmit", json!({"prompt": prompt})),
            ("Stop", json!({"last_assistant_message": reply})),
        ];
        for (event, fields) in events {
            run(
                self.person.command(CTX).args(["capture", "turn", "--agent", self.agent]),
                &self.payload(event, fields),
            )
            .ok();
        }
    }
}

/// The brief of a session that starts now.
#[track_caller]
fn brief(person: &Person) -> String {
    Hooks::new(person, "claude", "reader").start()
}

/// Makes every part of the brief ready, as the end of a session's start does.
fn refresh(person: &Person) {
    person.ctx(&["recall", "refresh"]).ok();
}

/// With this many sessions, hooks rely on the last scan.
fn fill_with_sessions(person: &Person) {
    (0..8).for_each(|number| Chat::new(person, &format!("filler-{number}")).turn("Tidy up"));
}

/// Makes the last scan a minute old.
fn age_the_scan(person: &Person) {
    let note = File::options().write(true).open(data_file(person, "recall/scanned")).unwrap();
    note.set_modified(SystemTime::now() - Duration::from_mins(1)).unwrap();
}

fn page(summary: &str) -> String {
    format!("---\nreasoning_summary: {}\n---\nThe whole story.\n", json!(summary))
}
