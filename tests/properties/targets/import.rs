//! A file for `ctx import`: an export, a payload, or a chat's answer with payloads in it.

use std::collections::BTreeMap;
use std::fs;

use ctx_project::{Environment, Project};
use ctx_store::{Layout, UserDirs};
use serde_json::{Value, json};
use tempfile::TempDir;

use super::assert_redacted;

const REPORT: &str = r#"{"ctxfile_ingest_schema": "2", "source": {"harness": "custom:a", "harness_version": "1"},
"session": {"summary": "Set password=hunter2", "session_id": "s", "continues_from": "r", "thread": "Billing",
"handoff": true, "state": "Half", "key_decisions": ["a"], "open_items": ["b"], "gotchas": ["c"], "trigger": "auto",
"artifacts": [{"ref": "d", "role": "e"}], "suggested_first_prompt": "f", "ended_at": "2026-01-02T03:04:05Z",
"transcript": "g <ctx-brief>h</ctx-brief>"}}"#;

pub fn seeds() -> Vec<Vec<u8>> {
    let (project, _home) = empty_project();
    project.import(REPORT.as_bytes()).unwrap();
    let mut export = exported(&project);
    let turn = json!({"id": "t", "prompt": "a", "reply_parts": ["b"], "commands": ["c"], "started": "2026-01-02T03:04:05Z"});
    export["parsed"]["sessions"] = json!([{"agent": "claude", "id": "s", "cwd": "/p", "last_active": "2026-01-02T03:04:05Z", "turns": [turn]}]);
    let answer = "Here:\n```json\n{\"summary\": \"a\", // why\n\"open_items\": \"b\", \"handoff\": \"false\",}\n```\nBye";
    [REPORT, &export.to_string(), answer].map(Vec::from).into()
}

pub fn check(file: &[u8]) {
    let (project, _home) = empty_project();
    if let Err(refusal) = project.import(file) {
        assert!(matches!(refusal, ctx_project::Error::NotImportable(_)), "{refusal}");
        return;
    }
    let export = exported(&project);
    assert_no_secret(&export);
    let (other, _other_home) = empty_project();
    other.import(export.to_string().as_bytes()).unwrap();
    assert_eq!(counts(&exported(&other)), counts(&export), "{export}");
}

fn empty_project() -> (Project, TempDir) {
    let folder = tempfile::tempdir().unwrap();
    let (home, layout) = (folder.path(), Layout::at(folder.path()));
    fs::create_dir(layout.store()).unwrap();
    let environment = Environment {
        user: UserDirs { home: home.to_owned(), config: home.join("config"), data: home.join("data") },
        variables: BTreeMap::new(),
        token: None,
        is_attended: false,
        is_distill_disabled: false,
        is_drift_disabled: false,
    };
    (Project::new(layout, environment), folder)
}

fn exported(project: &Project) -> Value {
    json!({"reported": project.export_reported().unwrap(), "parsed": project.export_parsed().unwrap()})
}

fn counts(export: &Value) -> [usize; 2] {
    ["reported", "parsed"].map(|part| export[part]["sessions"].as_array().unwrap().len())
}

fn assert_no_secret(value: &Value) {
    match value {
        Value::String(text) => assert_redacted(text),
        Value::Array(items) => items.iter().for_each(assert_no_secret),
        Value::Object(fields) => fields.values().for_each(assert_no_secret),
        _ => {}
    }
}
