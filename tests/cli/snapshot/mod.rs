//! `get_context` and `ctx export`.

mod contents;
mod export;
mod repositories;
mod safety;

use std::path::Path;

use serde_json::{Value, json};

use crate::support::{CTX, Person, run, write};

const TOKEN: &str = concat!("ghp_", "R8x2LmQ4vT7nB1cK9sD3fG6hJ0pW5yZaE2uI");

/// The result of one request to a new `ctx mcp` in `folder`.
fn ask(person: &Person, folder: &Path, method: &str, parameters: Value) -> Value {
    let hello = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}});
    let requests = [
        json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello}),
        json!({"jsonrpc": "2.0", "method": "notifications/initialized"}),
        json!({"jsonrpc": "2.0", "id": 2, "method": method, "params": parameters}),
    ];
    let input = requests.map(|request| format!("{request}\n")).concat();
    let output = run(person.command(CTX).arg("mcp").current_dir(folder), input.as_bytes()).ok();
    serde_json::from_str::<Value>(output.lines().last().unwrap()).unwrap()["result"].take()
}

/// A snapshot, which must be JSON within the reply budget.
#[track_caller]
fn snapshot_in(person: &Person, folder: &Path, scope: &str) -> Value {
    let result =
        ask(person, folder, "tools/call", json!({"name": "get_context", "arguments": {"scope": scope}}));
    assert!(result["isError"] != true && result.to_string().len() < 39_000, "{result}");
    serde_json::from_str(result["content"][0]["text"].as_str().unwrap()).unwrap()
}

#[track_caller]
fn snapshot(person: &Person) -> Value {
    snapshot_in(person, &person.project, "full")
}

fn started() -> Person {
    let person = Person::new("author");
    person.ctx(&["init", "--no-hooks", "--no-mcp", "--no-gitignore"]).ok();
    person
}

fn put(person: &Person, files: &[(&str, &str)]) {
    for (path, text) in files {
        write(&person.project.join(path), text);
    }
}

fn commit(person: &Person, message: &str, files: &[(&str, &str)]) {
    put(person, files);
    person.git(&["add", "--all"]);
    person.git(&["commit", "--quiet", "--message", message]);
}

/// One text field of each item of a list.
fn each<'a>(list: &'a Value, field: &str) -> Vec<&'a str> {
    list.as_array().unwrap().iter().map(|item| item[field].as_str().unwrap()).collect()
}

fn paths(snapshot: &Value) -> Vec<&str> {
    each(&snapshot["keyFiles"], "path")
}

fn sorted_paths(snapshot: &Value) -> Vec<&str> {
    let mut paths = paths(snapshot);
    paths.sort();
    paths
}
