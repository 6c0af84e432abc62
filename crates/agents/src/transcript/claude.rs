//! Claude Code's transcript: `~/.claude/projects/<slug>/<session>.jsonl`.

use serde::Deserialize;

use super::content::{Content, Message};
use super::{Entry, Opener};
use crate::jsonl;

pub const BULK: &[&str] = &[
    r#"{"type":"api-request"#,
    r#""role":"user","content":[{"tool_use_id":"#,
    r#""role":"user","content":[{"type":"tool_result""#,
    r#""attachment":{"type":"prompt_snapshot""#,
];

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Line {
    #[serde(rename = "type")]
    kind: LineKind,
    message: Option<Message>,
    attachment: Option<Attachment>,
    origin: Option<Origin>,
    #[serde(default)]
    is_sidechain: bool,
    #[serde(default)]
    is_meta: bool,
    #[serde(default)]
    is_compact_summary: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum LineKind {
    User,
    Assistant,
    Attachment,
    #[serde(other)]
    Other,
}

#[derive(Deserialize)]
struct Attachment {
    #[serde(rename = "type")]
    kind: String,
    prompt: Option<Content>,
    origin: Option<Origin>,
}

#[derive(Deserialize)]
struct Origin {
    kind: String,
}

pub fn entries(line: &[u8]) -> Option<Vec<Entry>> {
    let line: Line = jsonl::parse(line)?;
    if line.is_sidechain || line.is_meta || line.is_compact_summary {
        return None;
    }
    match line.kind {
        LineKind::Assistant => Some(line.message?.content.into_entries(str::trim)),
        LineKind::User => Some(vec![user_entry(&line.message?.content, line.origin)?]),
        LineKind::Attachment => {
            // A prompt typed while the agent works. A notice that arrives this way starts no turn.
            let queued = line.attachment.filter(|attachment| attachment.kind == "queued_command")?;
            let entry = user_entry(&queued.prompt?, queued.origin)?;
            matches!(entry, Entry::Opener(Opener::Prompt(_))).then(|| vec![entry])
        }
        LineKind::Other => None,
    }
}

fn user_entry(content: &Content, origin: Option<Origin>) -> Option<Entry> {
    if content.is_tool_result() {
        return None;
    }
    if origin.is_some_and(|origin| origin.kind == "task-notification") {
        return Some(Entry::Opener(Opener::Notice));
    }
    let text = content.text();
    if text.starts_with("[Request interrupted") {
        return Some(Entry::Interrupted);
    }
    Opener::of(&text).map(Entry::Opener)
}
