//! `ctx capture`, called as agents call it.

mod failures;
mod finding;
mod others;
mod replay;
mod status;
mod turns;

use std::fs;
use std::path::PathBuf;

use serde_json::{Value, json};

use crate::support::{CTX, Person, Run, run, write};

fn prompt(text: &str) -> Value {
    json!({"hook_event_name": "UserPromptSubmit", "session_id": "s", "prompt": text})
}

fn stop(reply: &str) -> Value {
    json!({"hook_event_name": "Stop", "session_id": "s", "last_assistant_message": reply})
}

fn with(mut payload: Value, field: &str, value: impl serde::Serialize) -> Value {
    payload[field] = json!(value);
    payload
}

/// Runs the hook, which must exit 0 with nothing on stdout, and returns its stderr.
#[track_caller]
fn hook(person: &Person, flags: &[&str], payload: impl ToString) -> String {
    harmless(run(person.command(CTX).args(["capture", "turn"]).args(flags), payload.to_string().as_bytes()))
}

#[track_caller]
fn harmless(run: Run) -> String {
    assert_eq!((run.code, run.stdout.as_str()), (Some(0), ""), "{run:#?}");
    run.stderr
}

/// Sends Claude Code's hook payloads that must cause no warning.
#[track_caller]
fn send(person: &Person, payloads: impl IntoIterator<Item = Value>) {
    for payload in payloads {
        assert_eq!(hook(person, &[], payload), "");
    }
}

fn pending(person: &Person, name: &str) -> PathBuf {
    person.store("raw/sessions/_pending").join(name)
}

fn records(person: &Person, session: &str) -> Vec<Value> {
    let lines = fs::read_to_string(pending(person, &format!("{session}.jsonl"))).unwrap_or_default();
    lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// Session `s`, as `user -> assistant` for each record.
fn turns(person: &Person) -> Vec<String> {
    let text = |field: &Value| field.as_str().unwrap().to_owned();
    records(person, "s").iter().map(|turn| text(&turn["user"]) + " -> " + &text(&turn["assistant"])).collect()
}

/// Writes a Claude Code transcript of one turn that calls `Bash`, and returns its path.
fn transcript(person: &Person, prompt: &str, tool_result: &str, reply: &str) -> String {
    let lines = [
        ("user", json!(prompt)),
        ("assistant", json!([{"type": "tool_use", "name": "Bash"}])),
        ("user", json!([{"content": tool_result, "type": "tool_result"}])),
        ("assistant", json!([{"type": "text", "text": reply}])),
    ];
    let path = person.home.join("transcript.jsonl");
    let lines =
        lines.map(|(role, content)| format!("{}\n", json!({"type": role, "message": {"content": content}})));
    write(&path, lines.concat());
    path.to_str().unwrap().to_owned()
}
