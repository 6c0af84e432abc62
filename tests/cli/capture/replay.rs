//! Whole sessions from `tests/samples`, with each transcript growing as it did under the agent.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::{Value, json};
use walkdir::WalkDir;

use super::{hook, records};
use crate::support::{Person, read, write};

#[derive(Clone, Copy, Default)]
struct Replay {
    /// The `--agent` of each hook that gets every event.
    hooks: &'static [&'static str],
    /// Old wiring and an old agent: only Stop fires, with no reply and no turn id.
    bare_stops: bool,
    /// The reply has not reached the transcript when Stop fires.
    lagging: bool,
}

impl Replay {
    #[track_caller]
    fn check(self, agent: &str) {
        let person = Person::with_store("dev");
        let samples = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/samples").join(agent);
        for line in read(&samples.join("hooks.jsonl")).lines() {
            let line = line.replace("/home/dev/work/billing-api", person.project.to_str().unwrap());
            let mut payload: Value = serde_json::from_str(&line).unwrap();
            let name =
                Path::new(payload["transcript_path"].as_str().unwrap()).file_name().unwrap().to_owned();
            payload["transcript_path"] = json!(person.home.join(&name));

            let event = payload["hook_event_name"].as_str().unwrap();
            if let "Stop" | "afterAgentResponse" = event {
                let reply = payload.get("text").unwrap_or(&payload["last_assistant_message"]);
                let mut files = WalkDir::new(&samples).into_iter().flatten();
                let sample = files.find(|file| file.file_name() == name).unwrap();
                write(&person.home.join(&name), self.written_by(reply, &read(sample.path())));
            }
            if self.bare_stops {
                if event != "Stop" {
                    continue;
                }
                payload = json!({"session_id": payload["session_id"], "transcript_path": payload["transcript_path"]});
            }
            for agent in self.hooks {
                assert_eq!(hook(&person, &["--agent", agent], &payload), "");
            }
        }

        let expected: BTreeMap<String, Vec<Value>> =
            serde_json::from_str(&read(&samples.join("turns.json"))).unwrap();
        for (session, turns) in expected {
            let records = records(&person, &session);
            let said =
                |r: &Value| json!({"user": r["user"], "assistant": r["assistant"], "tools": r["tools"]});
            assert_eq!(records.iter().map(said).collect::<Vec<_>>(), turns, "{session}");
            assert!(
                records
                    .iter()
                    .zip(1..)
                    .all(|(record, turn)| record["turn"] == turn && record["agent"] == agent)
            );
        }
    }

    fn written_by<'a>(self, reply: &Value, transcript: &'a str) -> &'a str {
        let text = reply.to_string();
        let position = transcript.find(&text).unwrap();
        let end = if self.lagging {
            transcript[..position].rfind('\n').unwrap()
        } else {
            position + transcript[position..].find('\n').unwrap()
        };
        &transcript[..=end]
    }
}

#[test]
fn each_agents_sessions_give_their_turns() {
    Replay { hooks: &["claude"], ..Replay::default() }.check("claude");
    Replay { hooks: &["codex"], ..Replay::default() }.check("codex");
    Replay { hooks: &["cursor"], ..Replay::default() }.check("cursor");
}

#[test]
fn a_reply_missing_from_the_transcript_changes_nothing() {
    Replay { hooks: &["claude"], lagging: true, ..Replay::default() }.check("claude");
}

#[test]
fn stop_alone_gives_the_same_turns_even_when_repeated() {
    Replay { hooks: &["claude", "claude"], bare_stops: true, ..Replay::default() }.check("claude");
}

#[test]
fn a_hook_installed_twice_records_each_turn_once() {
    Replay { hooks: &["claude", "claude"], ..Replay::default() }.check("claude");
    Replay { hooks: &["codex", "codex"], ..Replay::default() }.check("codex");
}

#[test]
fn cursor_running_claudes_hooks_records_each_turn_once_as_cursors() {
    Replay { hooks: &["claude"], ..Replay::default() }.check("cursor");
    Replay { hooks: &["claude", "cursor"], ..Replay::default() }.check("cursor");
}
