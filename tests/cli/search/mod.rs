//! Search over pages, digests and sessions.

mod hits;
mod index;
mod queries;

use serde_json::Value;

use crate::support::Person;

pub fn data_file(person: &Person, name: &str) -> std::path::PathBuf {
    let projects = std::fs::read_dir(person.home.join(".local/share/ctx-memory/projects")).unwrap();
    projects.last().unwrap().unwrap().path().join(name)
}

fn initialized() -> Person {
    let person = Person::new("dev");
    person.ctx(&["init", "--no-hooks", "--no-mcp"]).ok();
    person
}

#[track_caller]
fn hits(person: &Person, arguments: &[&str]) -> Vec<Value> {
    let found = person.ctx(&[&["search", "--json"], arguments].concat()).json();
    found["hits"].as_array().unwrap().clone()
}

/// The ids of the hits, best first, between spaces.
#[track_caller]
fn found(person: &Person, arguments: &[&str]) -> String {
    hits(person, arguments).iter().map(|hit| hit["id"].as_str().unwrap()).collect::<Vec<_>>().join(" ")
}
