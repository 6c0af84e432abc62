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
pub struct Line {
    #[serde(rename = "type")]
    pub kind: String,
    pub uuid: Option<String>,
    pub parent_uuid: Option<String>,
    pub timestamp: Option<String>,
    pub cwd: Option<String>,
    pub git_branch: Option<String>,
    #[serde(alias = "aiTitle")]
    pub custom_title: Option<String>,
    #[serde(default)]
    pub is_sidechain: bool,
    session_id: Option<String>,
    request_session_id: Option<String>,
    forked_from: Option<Fork>,
    message: Option<Message>,
    attachment: Option<Attachment>,
    origin: Option<Origin>,
    #[serde(default)]
    is_meta: bool,
    #[serde(default)]
    is_compact_summary: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Fork {
    session_id: Option<String>,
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
    jsonl::parse::<Line>(line)?.take_entries()
}

impl Line {
    /// The session in which the record was first written. Each version of Claude Code says so in its own way.
    pub fn written_in(&self) -> Option<&str> {
        let fork = self.forked_from.as_ref().and_then(|fork| fork.session_id.as_deref());
        fork.or(self.request_session_id.as_deref()).or(self.session_id.as_deref())
    }

    pub fn take_entries(&mut self) -> Option<Vec<Entry>> {
        if self.is_sidechain || self.is_meta || self.is_compact_summary {
            return None;
        }
        match self.kind.as_str() {
            "assistant" => {
                // Claude Code's own notes, such as "No response requested.", name this model.
                let message =
                    self.message.take().filter(|message| message.model.as_deref() != Some("<synthetic>"))?;
                Some(message.content.into_entries(str::trim))
            }
            "user" => Some(vec![user_entry(&self.message.take()?.content, self.origin.take())?]),
            "attachment" => {
                // A prompt typed while the agent works. A notice that arrives this way starts no turn.
                let queued =
                    self.attachment.take().filter(|attachment| attachment.kind == "queued_command")?;
                let entry = user_entry(&queued.prompt?, queued.origin)?;
                matches!(entry, Entry::Opener(Opener::Prompt(_))).then(|| vec![entry])
            }
            _ => None,
        }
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
    // Early versions leave a compaction's summary unmarked.
    if text.starts_with("This session is being continued from a previous conversation") {
        return None;
    }
    Opener::of(&text).map(Entry::Opener)
}
