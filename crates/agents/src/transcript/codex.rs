//! Codex's rollout: `~/.codex/sessions/<date>/rollout-<time>-<session>.jsonl`, current and legacy.
//!
//! Most things appear twice. Words come from the interface's view (`event_msg`), which leaves out
//! injected text. Tools come from the model's view (`response_item`), which has a call as soon as it is made.

use serde::Deserialize;

use super::content::Content;
use super::{Arguments, Entry, Opener};
use crate::jsonl;

pub const BULK: &[&str] = &[
    r#""payload":{"type":"function_call_output""#,
    r#""payload":{"type":"custom_tool_call_output""#,
    r#""item":{"type":"CommandExecution""#,
    r#""item":{"type":"McpToolCall""#,
];

/// The editor extension puts the open files and the selection before this heading.
const REQUEST_HEADING: &str = "## My request for Codex:";
const EDITOR_HEADINGS: &[&str] = &["# Context from my IDE setup", "# Files mentioned by the user"];

#[derive(Deserialize)]
pub struct Line {
    #[serde(rename = "type")]
    pub view: String,
    pub timestamp: Option<String>,
    pub ordinal: Option<u64>,
    pub payload: Payload,
}

#[derive(Deserialize)]
pub struct Payload {
    #[serde(rename = "type", default)]
    kind: String,
    pub turn_id: Option<String>,
    pub num_turns: Option<usize>,
    item: Option<Item>,
    message: Option<String>,
    name: Option<String>,
    namespace: Option<String>,
    input: Option<String>,
    #[serde(default, alias = "action")]
    arguments: Arguments,
}

#[derive(Deserialize)]
struct Item {
    #[serde(rename = "type")]
    kind: String,
    #[serde(default, alias = "text")]
    content: Content,
}

pub fn entries(line: &[u8]) -> Option<Vec<Entry>> {
    jsonl::parse::<Line>(line)?.into_entries()
}

impl Line {
    pub fn into_entries(self) -> Option<Vec<Entry>> {
        match self.view.as_str() {
            "event_msg" => Some(vec![self.payload.into_event()?]),
            "response_item" => self.payload.into_calls(),
            _ => None,
        }
    }
}

impl Payload {
    /// The type of the item, if the payload only wraps one.
    pub fn kind(&self) -> &str {
        self.item.as_ref().filter(|_| self.kind == "item_completed").map_or(&self.kind, |item| &item.kind)
    }

    fn into_event(self) -> Option<Entry> {
        let text = || self.item.as_ref().map(|item| item.content.text()).or(self.message.clone());
        match self.kind() {
            // A prompt usually follows, but Codex also starts turns by itself.
            "task_started" => Some(Entry::Opener(Opener::Notice)),
            "turn_aborted" => Some(Entry::Interrupted),
            "UserMessage" | "user_message" => Opener::of(request_in(&text()?)).map(Entry::Opener),
            "AgentMessage" | "agent_message" | "Plan" => text().map(Entry::Reply),
            _ => None,
        }
    }

    pub fn into_calls(self) -> Option<Vec<Entry>> {
        let name = match (self.kind.as_str(), self.name, self.namespace) {
            ("custom_tool_call", Some(name), _) if name == "exec" => {
                return Some(calls_in(&self.input?).into_iter().map(Entry::Tool).collect());
            }
            ("function_call", Some(name), Some(server)) if server.starts_with("mcp__") => {
                format!("{}__{name}", server.trim_end_matches('_'))
            }
            ("function_call" | "custom_tool_call", name, _) => name?,
            (
                kind
                @ ("tool_search_call" | "web_search_call" | "local_shell_call" | "image_generation_call"),
                ..,
            ) => kind.trim_end_matches("_call").to_owned(),
            _ => return None,
        };
        Some(self.input.as_deref().map_or(self.arguments, Arguments::of_text).into_entries(&name))
    }
}

fn request_in(message: &str) -> &str {
    let has_context = EDITOR_HEADINGS.iter().any(|heading| message.trim_start().starts_with(heading));
    message.rsplit_once(REQUEST_HEADING).filter(|_| has_context).map_or(message, |(_, request)| request)
}

/// In code mode the model writes JavaScript that calls `tools.<name>(...)`.
fn calls_in(script: &str) -> Vec<String> {
    let in_name = |character: char| character.is_ascii_alphanumeric() || character == '_';
    let call_at = |(start, prefix): (usize, &str)| {
        let rest = &script[start + prefix.len()..];
        let (name, after) = rest.split_at(rest.find(|character| !in_name(character))?);
        let is_call = !script[..start].ends_with(in_name) && after.trim_start().starts_with('(');
        (is_call && !name.is_empty()).then(|| name.to_owned())
    };
    script.match_indices("tools.").filter_map(call_at).collect()
}
