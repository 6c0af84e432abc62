//! `get_context` and `ctx export`.

mod contents;
mod export;
mod repositories;
mod safety;

use std::path::Path;

use serde_json::{Value, json};

use crate::support::mcp::Mcp;
use crate::support::{CTX, Person, run, write};

const TOKEN: &str = concat!("ghp_", "R8x2LmQ4vT7nB1cK9sD3fG6hJ0pW5yZaE2uI");

/// The snapshot of an agent that works in `folder`.
#[track_caller]
fn snapshot_in(person: &Person, folder: &Path, scope: &str) -> Value {
    let mut mcp = Mcp::launch(person.command(CTX).current_dir(folder), None);
    serde_json::from_str(&mcp.call("get_context", json!({"scope": scope}))).unwrap()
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
