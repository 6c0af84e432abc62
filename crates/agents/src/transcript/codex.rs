//! Codex's rollout: `~/.codex/sessions/<date>/rollout-<time>-<session>.jsonl`, current and legacy.
//!
//! Most things appear twice. Words come from the interface's view (`event_msg`), which leaves out
//! injected text. Tools come from the model's view (`response_item`), which has a call as soon as it is made.

use serde::Deserialize;

use super::content::Content;
use super::{Entry, Opener};
use crate::jsonl;

pub const BULK: &[&str] = &[
    r#""payload":{"type":"function_call_output""#,
    r#""payload":{"type":"custom_tool_call_output""#,
    r#""item":{"type":"CommandExecution""#,
    r#""item":{"type":"McpToolCall""#,
];

#[derive(Deserialize)]
struct Line {
    #[serde(rename = "type")]
    view: View,
    payload: Payload,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum View {
    EventMsg,
    ResponseItem,
    #[serde(other)]
    Other,
}

#[derive(Deserialize)]
struct Payload {
    #[serde(rename = "type", default)]
    kind: Kind,
    item: Option<Item>,
    message: Option<String>,
    name: Option<String>,
    namespace: Option<String>,
    input: Option<String>,
}

#[derive(Deserialize)]
struct Item {
    #[serde(rename = "type")]
    kind: Kind,
    #[serde(default)]
    content: Content,
}

#[derive(Deserialize, Default)]
#[serde(rename_all = "snake_case")]
enum Kind {
    TaskStarted,
    TurnAborted,
    ItemCompleted,
    #[serde(alias = "UserMessage")]
    UserMessage,
    #[serde(alias = "AgentMessage")]
    AgentMessage,
    FunctionCall,
    CustomToolCall,
    ToolSearchCall,
    WebSearchCall,
    #[default]
    #[serde(other)]
    Other,
}

pub fn entries(line: &[u8]) -> Option<Vec<Entry>> {
    let Line { view, payload } = jsonl::parse(line)?;
    match view {
        View::EventMsg => Some(vec![event(payload)?]),
        View::ResponseItem => Some(tools(payload)?.into_iter().map(Entry::Tool).collect()),
        View::Other => None,
    }
}

fn event(payload: Payload) -> Option<Entry> {
    let (kind, text) = match (payload.kind, payload.item) {
        (Kind::ItemCompleted, Some(item)) => (item.kind, Some(item.content.text())),
        (legacy, _) => (legacy, payload.message),
    };
    match kind {
        // A prompt usually follows, but Codex also starts turns by itself.
        Kind::TaskStarted => Some(Entry::Opener(Opener::Notice)),
        Kind::TurnAborted => Some(Entry::Interrupted),
        Kind::UserMessage => Opener::of(&text?).map(Entry::Opener),
        Kind::AgentMessage => text.map(Entry::Reply),
        _ => None,
    }
}

fn tools(payload: Payload) -> Option<Vec<String>> {
    let name = match (payload.kind, payload.name, payload.namespace) {
        (Kind::CustomToolCall, Some(name), _) if name == "exec" => return Some(calls_in(&payload.input?)),
        (Kind::FunctionCall, Some(name), Some(server)) if server.starts_with("mcp__") => {
            format!("{}__{name}", server.trim_end_matches('_'))
        }
        (Kind::FunctionCall | Kind::CustomToolCall, name, _) => name?,
        (Kind::ToolSearchCall, ..) => "tool_search".to_owned(),
        (Kind::WebSearchCall, ..) => "web_search".to_owned(),
        _ => return None,
    };
    Some(vec![name])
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
