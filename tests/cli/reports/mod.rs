//! Reported sessions and threads.

mod erasing;
mod importing;
mod saving;
mod sharing;
mod threads;

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::support::{CTX, Person, Run, made_up_secret, run};

fn payload(harness: &str, session: Value) -> Value {
    json!({"ctxfile_ingest_schema": "2", "source": {"harness": harness}, "session": session})
}

/// `session` with each of `changes` set.
pub fn with(mut session: Value, changes: Value) -> Value {
    session.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    session
}

pub fn handoff(thread: &str) -> Value {
    json!({
        "summary": "Moved invoices to cents.",
        "thread": thread,
        "handoff": true,
        "state": "Refunds are not started.",
        "key_decisions": ["Round once, because lines drifted."],
        "open_items": ["Convert refunds."],
        "gotchas": ["The ledger sends floats."],
        "artifacts": [{"ref": "src/invoice.py", "role": "the converted module"}],
        "suggested_first_prompt": "Start with refunds.py.",
    })
}

pub const HANDOFF_WORDS: [&str; 7] = [
    "Moved invoices to cents.",
    "Refunds are not started.",
    "Round once, because lines drifted.",
    "Convert refunds.",
    "The ledger sends floats.",
    "src/invoice.py: the converted module",
    "Start with refunds.py.",
];

fn reported(person: &Person) -> Vec<Value> {
    serde_json::from_value(person.ctx(&["ingest", "list", "--json"]).json()).unwrap()
}

fn import(person: &Person, text: impl AsRef<[u8]>) -> Run {
    run(person.command(CTX).args(["import", "-"]), text.as_ref())
}

/// Stores many sessions at once, which the tools' rate limit would not allow.
pub fn import_sessions(person: &Person, sessions: impl IntoIterator<Item = Value>) {
    let payloads: Value = sessions.into_iter().map(|session| payload("codex", session)).collect();
    import(person, payloads.to_string()).ok();
}

/// The files in the home and the project whose bytes hold `text`.
fn files_holding(person: &Person, text: &str) -> Vec<PathBuf> {
    fn search(path: &Path, text: &str) -> Vec<PathBuf> {
        match fs::read_dir(path) {
            Ok(entries) => entries.flat_map(|entry| search(&entry.unwrap().path(), text)).collect(),
            Err(_) if String::from_utf8_lossy(&fs::read(path).unwrap()).contains(text) => {
                vec![path.to_owned()]
            }
            Err(_) => Vec::new(),
        }
    }
    [search(&person.home, text), search(&person.project, text)].concat()
}

#[track_caller]
pub fn assert_in_order(text: &str, parts: &[&str]) {
    let mut rest = text;
    for part in parts {
        rest = rest.split_once(part).unwrap_or_else(|| panic!("expected {parts:?} in order in:\n{text}")).1;
    }
}
