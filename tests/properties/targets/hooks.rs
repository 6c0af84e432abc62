//! What an agent sends to a hook.

use std::fs;

use ctx_agents::hook::{Ask, Caller, Cue, Event};
use ctx_agents::sessions::files_in;
use ctx_agents::{Agent, jsonl};
use serde_json::{Value, json};

use super::samples;

pub fn seeds() -> Vec<Vec<u8>> {
    let files = files_in(&samples(), 2).filter(|file| file.ends_with("hooks.jsonl"));
    let recorded: String = files.map(|file| fs::read_to_string(file).unwrap()).collect();
    let patch = "*** Begin Patch\n*** Update File: a\n@@\n é\n-x\n+y\n*** Add File: b\n+z\n*** End Patch";
    let edit = json!({"hook_event_name": "PreToolUse", "cwd": "/p", "tool_name": "apply_patch", "tool_input": {"command": patch}});
    let torn = r#"{"prompt": "\ud83d <ctx-brief>a</ctx-brief> \ud83d\ude00 \\"}"#;
    recorded.lines().chain([edit.to_string().as_str(), torn]).map(Vec::from).collect()
}

pub fn check(payload: &[u8]) {
    let marked = serde_json::from_slice::<Value>(payload).ok().map(|value| {
        assert_eq!(jsonl::abridge(payload).unwrap().as_deref(), Some(payload));
        let marked = ["\u{feff}\u{feff}".as_bytes(), payload].concat();
        assert_eq!(jsonl::parse(&marked), Some(value));
        marked
    });
    for hook_of in
        [Agent::Claude, Agent::Cursor, Agent::Gemini, Agent::Hermes, Agent::Copilot, Agent::OpenCode]
    {
        let caller = Caller { hook_of, under_copilot: false };
        let read = |payload: &[u8]| (Event::read(caller, payload), Ask::read(caller, payload));
        let (event, ask) = read(payload);
        if let Some(Ask { cue: Cue::BeforeEdit(edits), folders, .. }) = &ask {
            let is_rooted = folders.first().is_none_or(|folder| folder.has_root());
            assert!(!is_rooted || edits.iter().all(|edit| edit.file.has_root()), "{edits:?}");
        }
        assert!(event.iter().flat_map(|event| &event.session).all(|id| !id.trim().is_empty()));
        if let Some(marked) = &marked {
            assert_eq!(read(marked), (event, ask));
        }
    }
}
