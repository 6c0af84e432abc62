//! Each agent's hook payload, converted once into an [`Event`].
//!
//! Agents add fields and events without notice, so unknown ones are passed over.

use std::io::Read;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};

use super::hermes::HermesPayload;
use super::{Caller, Event, EventKind};
use crate::sessions::{typed_in_gemini, typed_in_opencode};
use crate::transcript::Opener;
use crate::wiring::{Document, Syntax, Undo};
use crate::{Agent, jsonl};

impl Event {
    /// The event in `payload`, or `None` if capture has no use for it. Garbage counts as an empty payload.
    pub fn read(caller: Caller, payload: impl Read) -> Option<Event> {
        let json = read_bounded(payload).unwrap_or_default();
        let sender: Sender = parse(&json).unwrap_or_default();
        if caller.hook_of == Agent::Cursor || sender.cursor_version.is_some() {
            parse::<CursorPayload>(&json).unwrap_or_default().into_event(caller)
        } else if caller.hook_of == Agent::Hermes {
            parse::<HermesPayload>(&json)?.into_event()
        } else {
            parse::<ClaudePayload>(&json).unwrap_or_default().into_event(caller)
        }
    }
}

pub(super) fn read_bounded(mut payload: impl Read) -> Option<Vec<u8>> {
    let mut start = Vec::with_capacity(16 * 1024);
    payload.by_ref().take(jsonl::LONGEST_STRING as u64).read_to_end(&mut start).ok()?;
    if start.len() < jsonl::LONGEST_STRING {
        return Some(start);
    }
    jsonl::abridge(start.as_slice().chain(payload)).ok()?
}

/// A payload that a person's script wrote may have comments and trailing commas.
pub(super) fn parse<T: DeserializeOwned>(json: &[u8]) -> Option<T> {
    jsonl::parse(json).or_else(|| {
        // Valid JSON of another shape is not read again.
        serde_json::from_slice::<IgnoredAny>(json).err()?;
        let edited = Document::open(Some(json), Syntax::JsonWithComments, Undo::default()).ok()?;
        serde_json::from_value(edited.value().ok()??).ok()
    })
}

/// Cursor also runs Claude Code's hooks, with a payload of its own.
#[derive(Deserialize, Default)]
struct Sender {
    cursor_version: Option<IgnoredAny>,
}

#[derive(Deserialize, Clone, Copy)]
enum Name {
    #[serde(rename = "UserPromptSubmit", alias = "beforeSubmitPrompt", alias = "BeforeAgent")]
    Prompt,
    #[serde(alias = "afterAgentResponse", alias = "AfterAgent")]
    Stop,
    /// Comes after `afterAgentResponse`, and has no text.
    #[serde(rename = "stop")]
    CursorStop,
    #[serde(alias = "sessionEnd")]
    SessionEnd,
    #[serde(other)]
    Other,
}

/// Claude Code's payload. Codex and Gemini CLI have adopted it, with names of their own for some fields,
/// and ctx's plugins send it too.
#[derive(Deserialize, Default)]
struct ClaudePayload {
    hook_event_name: Option<Name>,
    session_id: Option<String>,
    conversation_id: Option<String>,
    prompt_id: Option<String>,
    turn_id: Option<String>,
    /// Only inside a subagent, whose prompts no person wrote.
    agent_id: Option<String>,
    cwd: Option<String>,
    transcript_path: Option<String>,
    prompt: Option<String>,
    #[serde(alias = "prompt_response")]
    last_assistant_message: Option<String>,
    tools: Option<Vec<String>>,
    reason: Option<String>,
}

impl ClaudePayload {
    fn into_event(self, caller: Caller) -> Option<Event> {
        let transcript = filled(self.transcript_path).map(PathBuf::from);
        let from_copilot = is_from_copilot(caller, transcript.as_deref());
        let agent =
            if from_copilot && caller.hook_of == Agent::Claude { Agent::Copilot } else { caller.hook_of };
        if filled(self.agent_id).is_some() {
            return None;
        }
        let (name, prompt) = (self.hook_event_name, self.prompt.map(|prompt| typed(agent, prompt)));
        let reply =
            self.last_assistant_message.filter(|reply| agent != Agent::Gemini || reply != GEMINI_NO_REPLY);
        let superseded = matches!(self.reason.as_deref(), Some("clear" | "resume"));
        Some(Event {
            agent,
            kind: if matches!(agent, Agent::Copilot | Agent::OpenClaw) {
                EventKind::SignOfLife
            } else {
                kind(name, prompt, reply, superseded)?
            },
            session: filled(self.session_id).or(filled(self.conversation_id)),
            turn_id: filled(self.prompt_id).or(filled(self.turn_id)),
            folders: filled(self.cwd).map(PathBuf::from).into_iter().collect(),
            transcript: transcript.filter(|_| matches!(agent, Agent::Claude | Agent::Codex)),
            tools: self.tools.unwrap_or_default(),
        })
    }
}

/// The path decides when there is one: a Claude Code started from Copilot inherits its variables.
pub(super) fn is_from_copilot(caller: Caller, transcript: Option<&Path>) -> bool {
    transcript.map_or(caller.under_copilot, |path| path.ends_with("events.jsonl"))
}

/// A prompt without what the agent added to it.
pub(super) fn typed(agent: Agent, prompt: String) -> String {
    match agent {
        Agent::Gemini => typed_in_gemini(&prompt),
        Agent::OpenCode => typed_in_opencode(prompt.trim()),
        _ => prompt,
    }
}

const GEMINI_NO_REPLY: &str = "[no response text]";

#[derive(Deserialize, Default)]
struct CursorPayload {
    hook_event_name: Option<Name>,
    session_id: Option<String>,
    conversation_id: Option<String>,
    generation_id: Option<String>,
    cwd: Option<String>,
    workspace_roots: Option<Vec<String>>,
    transcript_path: Option<String>,
    prompt: Option<String>,
    text: Option<String>,
}

impl CursorPayload {
    fn into_event(self, caller: Caller) -> Option<Event> {
        let name = match self.hook_event_name {
            // Through Claude Code's hooks this is the only sign that a turn has ended.
            Some(Name::CursorStop) if caller.hook_of == Agent::Claude => Some(Name::Stop),
            name => name,
        };
        let folders = filled(self.cwd).into_iter().chain(self.workspace_roots.unwrap_or_default());
        Some(Event {
            agent: Agent::Cursor,
            kind: kind(name, self.prompt, self.text, false)?,
            session: filled(self.session_id).or(filled(self.conversation_id)),
            turn_id: filled(self.generation_id),
            folders: folders.map(|folder| native_path(&folder)).collect(),
            transcript: filled(self.transcript_path).map(|path| native_path(&path)),
            tools: Vec::new(),
        })
    }
}

fn kind(
    name: Option<Name>,
    prompt: Option<String>,
    reply: Option<String>,
    superseded: bool,
) -> Option<EventKind> {
    match (name, prompt, filled(reply)) {
        (Some(Name::Prompt), Some(prompt), _) | (None, Some(prompt), None) => {
            Some(EventKind::Prompt(Opener::of(&prompt).unwrap_or(Opener::Notice)))
        }
        (Some(Name::Stop), _, reply) | (None, _, reply @ Some(_)) => Some(EventKind::Stop { reply }),
        (None, None, None) => Some(EventKind::Unnamed),
        (Some(Name::SessionEnd), ..) => Some(EventKind::SessionEnd { superseded }),
        (Some(Name::Prompt | Name::CursorStop | Name::Other), ..) => None,
    }
}

pub(super) fn filled(field: Option<String>) -> Option<String> {
    field.filter(|text| !text.trim().is_empty())
}

/// Cursor spells `c:/work` as `/c:/work`.
pub(super) fn native_path(path: &str) -> PathBuf {
    let has_drive = matches!(path.as_bytes(), [b'/', b'a'..=b'z' | b'A'..=b'Z', b':', ..]);
    PathBuf::from(if has_drive { &path[1..] } else { path })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Agent::{Claude, Codex, Copilot, Cursor, Gemini, Hermes};

    fn read(hook_of: Agent, payload: &str) -> Option<Event> {
        Event::read(Caller { hook_of, under_copilot: false }, payload.as_bytes())
    }

    #[test]
    fn names_the_sender_and_the_event() {
        let prompt = || EventKind::Prompt(Opener::Prompt("p".to_owned()));
        let stop = |reply: Option<&str>| EventKind::Stop { reply: reply.map(str::to_owned) };
        let end = |superseded| EventKind::SessionEnd { superseded };
        let cases = [
            (Claude, r#"{"hook_event_name":"UserPromptSubmit","prompt":"p"}"#, Some((Claude, prompt()))),
            (Codex, r#"{"prompt":"p"}"#, Some((Codex, prompt()))),
            (Codex, r#"{"last_assistant_message":"r"}"#, Some((Codex, stop(Some("r"))))),
            (Codex, r#"{"hook_event_name":"Stop","last_assistant_message":null}"#, Some((Codex, stop(None)))),
            (Cursor, r#"{"text":"r"}"#, Some((Cursor, stop(Some("r"))))),
            (Claude, r#"{"hook_event_name":"stop","cursor_version":"3"}"#, Some((Cursor, stop(None)))),
            (Claude, r#"{"hook_event_name":"SessionEnd","reason":"resume"}"#, Some((Claude, end(true)))),
            (Claude, r#"{"hook_event_name":"SessionEnd","reason":"other"}"#, Some((Claude, end(false)))),
            (Claude, r#"{"hook_event_name":"Sto"#, Some((Claude, EventKind::Unnamed))),
            (Cursor, r#"{"hook_event_name":"stop"}"#, None),
            (Cursor, r#"{"hook_event_name":"afterAgentThought","text":"t"}"#, None),
            (Claude, r#"{"hook_event_name":"SubagentStop","last_assistant_message":"r"}"#, None),
            (Codex, r#"{"hook_event_name":"UserPromptSubmit","prompt":"p","agent_id":"a"}"#, None),
            (
                Claude,
                r#"{"hook_event_name":"Stop","transcript_path":"/s/1/events.jsonl"}"#,
                Some((Copilot, EventKind::SignOfLife)),
            ),
            (Copilot, r#"{"sessionId":"s","stopReason":"end_turn"}"#, Some((Copilot, EventKind::SignOfLife))),
            (
                Gemini,
                r#"{"hook_event_name":"BeforeAgent","prompt":"<hook_context>c</hook_context> p"}"#,
                Some((Gemini, prompt())),
            ),
            (
                Gemini,
                r#"{"prompt":"p\n--- Content from referenced files ---\nbody"}"#,
                Some((Gemini, prompt())),
            ),
            (
                Gemini,
                r#"{"hook_event_name":"AfterAgent","prompt_response":"[no response text]"}"#,
                Some((Gemini, stop(None))),
            ),
            (
                Hermes,
                r#"{"hook_event_name":"pre_llm_call","extra":{"platform":"cli","user_message":[{"type":"text","text":"p"}]}}"#,
                Some((Hermes, prompt())),
            ),
            (
                Hermes,
                r#"{"hook_event_name":"pre_llm_call","extra":{"platform":"cli","user_message":"[System: go on]"}}"#,
                Some((Hermes, EventKind::Prompt(Opener::Notice))),
            ),
            (
                Hermes,
                r#"{"hook_event_name":"pre_llm_call","extra":{"platform":"telegram","user_message":"p"}}"#,
                None,
            ),
            (
                Hermes,
                r#"{"hook_event_name":"post_llm_call","extra":{"platform":"subagent","assistant_response":"r"}}"#,
                None,
            ),
        ];
        for (hook_of, payload, expected) in cases {
            assert_eq!(read(hook_of, payload).map(|event| (event.agent, event.kind)), expected, "{payload}");
        }
    }

    #[test]
    fn copilots_variable_counts_only_without_a_transcript() {
        let caller = Caller { hook_of: Claude, under_copilot: true };
        assert_eq!(Event::read(caller, &br#"{"prompt":"p"}"#[..]).unwrap().agent, Copilot);
        assert_eq!(
            Event::read(caller, &br#"{"prompt":"p","transcript_path":"/s.jsonl"}"#[..]).unwrap().agent,
            Claude
        );
    }

    #[test]
    fn reads_cursors_payload_from_windows() {
        let payload = r#"{"conversation_id":"c","workspace_roots":["/c:/work"],"transcript_path":null}"#;
        let event = read(Cursor, &format!("\u{feff}\u{feff}{payload}")).unwrap();
        assert_eq!((event.session.as_deref(), event.folders), (Some("c"), vec!["c:/work".into()]));
    }

    #[test]
    fn reads_the_fields_after_a_huge_prompt() {
        let payload = format!(r#"{{"prompt":"{}","session_id":"s"}}"#, "p".repeat(5_000_000));
        assert_eq!(read(Claude, &payload).unwrap().session.as_deref(), Some("s"));
    }
}
