//! What an agent waits for on every turn.

use std::fs;

use serde_json::{Value, json};

use super::{deja_vu, idle, plain};
use crate::scene::{CITED, PAGES, Scene, fed, source_file};
use crate::timing::{Sample, run};
use crate::{Options, Row};

/// No made-up word is in it.
const UNRELATED: &str = "Rename the button on the login screen and make its label bold on small phones";

pub fn rows(options: &Options) -> Vec<Row> {
    let prompt = |scene: &Scene, prompt: &str, expected| {
        recall(scene, "UserPromptSubmit", json!({"prompt": prompt}), expected)
    };
    let edit = |scene: &Scene, file: usize, expected| {
        let file = scene.project.join(source_file(file));
        let line = fs::read_to_string(&file).unwrap().lines().nth(CITED.first as usize).unwrap().to_owned();
        let input = json!({"file_path": file, "old_string": line, "new_string": "pass"});
        recall(scene, "PreToolUse", json!({"tool_name": "Edit", "tool_input": input}), expected)
    };
    let brief = |scene: &Scene| recall(scene, "SessionStart", json!({}), "page-");
    let warning = move |scene: &Scene| edit(scene, 2, "page-2");
    let mut rows = vec![
        Row::new("Hook: capture a prompt", |scene| capture_turn(scene)[0]).beside("`true`", idle),
        Row::new("Hook: capture a reply", |scene| capture_turn(scene)[1]).beside("`true`", idle),
        Row::new("Hook: only start and exit", |scene| {
            run(
                &mut fed(scene.ctx(&["capture", "turn"]), &json!({"hook_event_name": "Other", "cwd": "/"})),
                "",
            )
        })
        .beside("`true`", idle),
        Row::new("Hook: the brief", brief).beside("`true`", idle),
        plain("brief", "page-").beside("`true`", idle),
        Row::new("Hook: before an edit, silent", move |scene| edit(scene, 1, "")).beside("`true`", idle),
        Row::new("Hook: before an edit, with a warning", warning).beside("`true`", idle),
        Row::new("Hook: after a shell command", |scene| {
            recall(scene, "PostToolUse", json!({"tool_name": "Bash", "tool_input": {"command": "ls"}}), "")
        }),
        Row::new("Hook: a prompt on another subject", move |scene| prompt(scene, UNRELATED, "")),
        Row::new("Hook: a prompt of the project's words", move |scene| {
            let words = scene.text.borrow_mut().words(30);
            prompt(scene, &words, "")
        }),
        Row::new("Hook: a prompt with a pointer", move |scene| {
            let page = fs::read_to_string(scene.project.join(PAGES).join("page-5.md")).unwrap();
            // Rare words are long, and a pointer needs a few.
            let sentence = page.lines().filter(|line| line.ends_with('.')).max_by_key(|line| line.len());
            prompt(scene, sentence.unwrap(), "page-5")
        }),
    ];
    // These have rows of their own, because a long process empties the processor's caches for the next.
    if options.deja_vu.is_some() {
        let theirs = |scene: &Scene| {
            let payload = payload(scene, "new", "SessionStart", json!({}));
            run(&mut fed(deja_vu(scene, &["hook-context"]), &payload), "")
        };
        rows.extend([
            Row::new("Hook: the brief, beside deja-vu", brief).beside("its brief", theirs),
            Row::new("Hook: a warning, beside deja-vu", warning).beside("its brief", theirs),
        ]);
    }
    rows
}

/// In a new session, since a hook says most things only once.
fn recall(scene: &Scene, event: &str, fields: Value, expected: &str) -> Sample {
    let payload = payload(scene, &format!("asker-{}", scene.fresh()), event, fields);
    run(&mut fed(scene.ctx(&["recall", "hook"]), &payload), expected)
}

fn payload(scene: &Scene, session: &str, event: &str, mut fields: Value) -> Value {
    let common = json!({"hook_event_name": event, "session_id": session, "cwd": scene.project, "transcript_path": scene.transcript(0).file});
    fields.as_object_mut().unwrap().extend(common.as_object().unwrap().clone());
    fields
}

fn capture_turn(scene: &Scene) -> [Sample; 2] {
    let (turn, prompt) = (scene.fresh().to_string(), scene.text.borrow_mut().words(30));
    let reply = format!("Reply {turn}. {}", scene.text.borrow_mut().sentences(12));
    let events = [("UserPromptSubmit", "prompt", prompt), ("Stop", "last_assistant_message", reply)];
    let samples = events.map(|(event, field, text)| {
        let payload = payload(scene, "captured", event, json!({"prompt_id": turn, field: text}));
        run(&mut fed(scene.ctx(&["capture", "turn"]), &payload), "")
    });
    // A hook exits 0 whatever happens, so only the buffer shows that it did its work.
    let buffer =
        fs::read_to_string(scene.project.join(".contexo/raw/sessions/_pending/captured.jsonl")).unwrap();
    assert!(buffer.contains(&format!("Reply {turn}.")));
    samples
}
