//! A row of Hermes's table `messages`.

use std::borrow::Cow;

use jiff::Timestamp;
use rusqlite::Row;
use serde::Deserialize;
use serde_json::Value;

use crate::jsonl;
use crate::sessions::Recorder;
use crate::sessions::rows::{bytes, text};
use crate::sessions::text::{before, fingerprint, starts_with_any};
use crate::transcript::Arguments;
use crate::transcript::content::Content;

/// `api_content` is left alone: it is the prompt together with what hooks injected.
pub const COLUMNS: &[&str] =
    &["role", "content", "tool_calls", "tool_call_id", "timestamp", "active", "compacted"];

const SUMMARIES: &[&str] = &["[CONTEXT COMPACTION", "[CONTEXT SUMMARY]:", "[PRIOR CONTEXT"];
/// How the messages start that Hermes itself sends in the user's role.
const NOTICES: &[&str] =
    &["[ASYNC DELEGATION", "[Continuing toward", "[IMPORTANT:", "[SYSTEM:", "[System:", TASK_LIST];
const TASK_LIST: &str = "[Your active task list was preserved";
/// Notes that Hermes puts in front of the person's next prompt.
const NOTES: &[&str] = &["[Note: model was just switched", "[System note:", "[USER INITIATED SKILLS RELOAD:"];
const APPENDICES: &[&str] = &["\n\n--- Context Warnings ---", "\n\n--- Attached Context ---", TASK_LIST];
const SKILL: &str = "[IMPORTANT: The user has invoked the \"";
const SKILL_REQUEST: &str =
    "The user has provided the following instruction alongside the skill invocation: ";
/// What a person types while a tool runs is appended to the tool's result.
const STEERING: (&str, &str) = ("\n\n[OUT-OF-BAND USER MESSAGE", "\n[/OUT-OF-BAND USER MESSAGE]");

pub struct Message<'a> {
    role: Cow<'a, str>,
    content: Cow<'a, str>,
    calls: &'a [u8],
    answered_call: &'a [u8],
    pub seconds: f64,
}

#[derive(Deserialize)]
struct Call {
    id: Option<String>,
    function: Option<Function>,
    /// Earlier releases have the function's fields here.
    name: Option<String>,
    #[serde(default)]
    arguments: Arguments,
}

#[derive(Deserialize)]
struct Function {
    name: String,
    #[serde(default)]
    arguments: Arguments,
}

#[derive(Deserialize, Default)]
#[serde(default)]
struct Outcome {
    error: Value,
    output: Value,
    exit_code: Option<i64>,
}

/// The person's words in a message in the user's role, or `None` if it is Hermes's own.
pub fn typed(content: &str) -> Option<String> {
    let mut text = content.trim();
    while starts_with_any(text, NOTES) {
        text = text.split_once("]\n\n")?.1;
    }
    if let Some((skill, body)) = text.strip_prefix(SKILL).and_then(|rest| rest.split_once('"')) {
        let request = body.rsplit_once(SKILL_REQUEST).map_or("", |(_, request)| request);
        return Some(format!("/{skill} {}", before(request, "\n\n[Runtime note:")));
    }
    let words = APPENDICES.iter().fold(text, |text, appendix| before(text, appendix));
    (!starts_with_any(text, NOTICES)).then(|| words.trim_end().to_owned())
}

/// Whether the message stands for those that a compaction dropped.
pub fn is_summary(role: &str, content: &str) -> bool {
    role != "tool" && starts_with_any(content.trim_start(), SUMMARIES)
}

pub fn time(seconds: f64) -> Option<Timestamp> {
    Timestamp::from_millisecond((seconds * 1000.0) as i64).ok().filter(|_| seconds > 0.0)
}

impl<'a> Message<'a> {
    /// `None` if it was undone.
    pub fn of(row: &'a Row) -> Option<Message<'a>> {
        if row.get("active") == Ok(0) && row.get("compacted") != Ok(1) {
            return None;
        }
        let content = match bytes(row, "content").strip_prefix(b"\0json:") {
            Some(parts) => jsonl::parse::<Content>(parts).unwrap_or_default().text().into(),
            None => text(row, "content"),
        };
        Some(Message {
            role: text(row, "role"),
            content,
            calls: bytes(row, "tool_calls"),
            answered_call: bytes(row, "tool_call_id"),
            seconds: row.get("timestamp").unwrap_or_default(),
        })
    }

    pub fn is_summary(&self) -> bool {
        is_summary(&self.role, &self.content)
    }

    pub fn is_notice(&self) -> bool {
        self.role == "user" && typed(&self.content).is_none()
    }

    /// The same for a copy, in which long results and arguments may have been cut.
    pub fn fingerprint(&self) -> u64 {
        match &*self.role {
            "user" => fingerprint(typed(&self.content)),
            "tool" if !self.answered_call.is_empty() => fingerprint(self.answered_call),
            _ => {
                let calls: Vec<Call> = jsonl::parse(self.calls).unwrap_or_default();
                fingerprint((&self.content, calls.into_iter().map(|call| call.id).collect::<Vec<_>>()))
            }
        }
    }

    pub fn record(self, out: &mut Recorder) {
        out.at(time(self.seconds));
        match &*self.role {
            "user" => out.prompt(&typed(&self.content).unwrap_or_default(), None),
            "assistant" => {
                let thought = self
                    .content
                    .trim_start()
                    .strip_prefix("<think>")
                    .and_then(|it| it.split_once("</think>"));
                out.reply(thought.map_or(&self.content, |(_, reply)| reply));
                let calls = (!self.calls.is_empty()).then(|| out.parse::<Vec<Call>>(self.calls)).flatten();
                for call in calls.into_iter().flatten() {
                    match (call.function, call.name) {
                        (Some(function), _) => out.call(&function.name, function.arguments),
                        (None, Some(name)) => out.call(&name, call.arguments),
                        (None, None) => out.not_understood(),
                    }
                }
            }
            "tool" => record_result(&self.content, out),
            "system" | "session_meta" => {}
            _ => out.not_understood(),
        }
    }
}

/// A result is JSON, which hints may follow.
fn record_result(result: &str, out: &mut Recorder) {
    let mut values = serde_json::Deserializer::from_str(result).into_iter::<Outcome>();
    let Some(Ok(outcome)) = values.next() else {
        if result.starts_with("Error executing tool") {
            out.failed(result);
        }
        return;
    };
    let output = outcome.output.as_str().filter(|_| outcome.exit_code.is_some_and(|code| code != 0));
    outcome.error.as_str().filter(|error| !error.is_empty()).or(output).inspect(|output| out.failed(output));
    // Only what follows the JSON is trusted to be the person's: a file or a web page could imitate the marks.
    let steering =
        result[values.byte_offset()..].strip_prefix(STEERING.0).and_then(|rest| rest.split_once("]\n"));
    if let Some((_, words)) = steering {
        out.prompt(before(words, STEERING.1), None);
    }
}
