//! Setting agents up and undoing it. The real agents are run by the suite in `tests/agents`.

mod doctor;
mod files;
mod others;
mod personal;
mod programs;
mod shared;
mod status;

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::support::{CTX, Person, Run, read, run, write};

const LOCAL_SETTINGS: &str = ".claude/settings.local.json";

/// A person with a store, all three agents, and this ctx on PATH.
fn equipped() -> Person {
    let person = Person::with_store("author");
    for agent in ["claude", "codex", "cursor"] {
        script(&person.bin.join(agent), "exit 0");
    }
    symlink(CTX, person.bin.join("ctx")).unwrap();
    person
}

pub fn script(path: &Path, body: &str) {
    let _ = fs::remove_file(path);
    write(path, format!("#!/bin/sh\n{body}\n"));
    fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
}

/// Installs hooks and the server, and returns what was printed.
fn install(person: &Person, flags: &[&str]) -> String {
    person.ctx(&[&["init", "--no-gitignore"], flags].concat()).ok()
}

fn detach(person: &Person) -> String {
    person.ctx(&["detach", "--yes"]).ok()
}

fn ctx_in(person: &Person, folder: &Path, arguments: &[&str]) -> Run {
    run(person.command(CTX).current_dir(folder).args(arguments), b"")
}

fn commit_all(person: &Person) {
    person.git(&["add", "--all", "--", ".", ":!.contexo"]);
    person.git(&["commit", "--quiet", "--message=Add settings"]);
}

fn json(path: &Path) -> Value {
    serde_json::from_str(&read(path)).unwrap()
}

/// The commands of one event in a file of Claude Code or Codex.
fn commands(path: &Path, event: &str) -> Vec<String> {
    let file = json(path);
    let handlers =
        file["hooks"][event].as_array().unwrap().iter().flat_map(|group| group["hooks"].as_array().unwrap());
    handlers.map(|handler| handler["command"].as_str().unwrap().to_owned()).collect()
}

fn hooks_file(event: &str, commands: &[&str]) -> String {
    let groups = commands
        .iter()
        .map(|command| serde_json::json!({"hooks": [{"type": "command", "command": command}]}));
    format!("{:#}\n", serde_json::json!({"hooks": {event: groups.collect::<Vec<_>>()}}))
}

/// The servers that Claude Code has for this person and project.
fn claude_servers(person: &Person) -> Value {
    json(&person.home.join(".claude.json"))["projects"][person.project.to_str().unwrap()]["mcpServers"]
        .clone()
}

fn status(person: &Person, part: &str, agent: &str) -> Value {
    person.ctx(&[part, "status", "--tool", agent, "--json"]).json()[0].clone()
}

/// Every file, link and folder in the home and the project, but for ctx's own and git's objects.
fn snapshot(person: &Person) -> BTreeMap<PathBuf, String> {
    let mut found = BTreeMap::new();
    let mut folders = vec![person.home.clone(), person.project.clone(), person.project.join(".git/info")];
    while let Some(folder) = folders.pop() {
        for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
            if [".contexo", ".git", ".local"].iter().any(|name| path.ends_with(name)) {
                continue;
            }
            let metadata = path.symlink_metadata().unwrap();
            let content = match fs::read_link(&path) {
                Ok(target) => format!("link to {}", target.display()),
                Err(_) if metadata.is_dir() => String::new(),
                Err(_) => fs::read(&path).unwrap().escape_ascii().to_string(),
            };
            if metadata.is_dir() {
                folders.push(path.clone());
            }
            found.insert(path, format!("{:o} {content}", metadata.permissions().mode()));
        }
    }
    found
}
