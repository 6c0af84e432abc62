//! A call of the recall hook: the moment at which an agent asks, and the envelope in which it takes an answer.

use std::io::Read;
use std::path::PathBuf;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Value, json};

use super::edit::{Edit, edits_in, edits_made};
use super::hermes::HermesPayload;
use super::payload::{filled, is_from_copilot, native_path, parse, read_bounded, typed};
use super::{Caller, EventKind};
use crate::Agent;
use crate::transcript::{Arguments, Entry, Opener};

/// One call of the recall hook, in terms that are the same for every agent.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Ask {
    pub agent: Agent,
    pub cue: Cue,
    pub session: Option<String>,
    /// A subagent shares its parent's session, but nothing that the parent was told.
    pub subagent: Option<String>,
    pub folders: Vec<PathBuf>,
    pub transcript: Option<PathBuf>,
    /// Claude Code runs a plugin's hook as well as an equal one in its settings.
    pub is_from_plugin: bool,
    /// The payload itself shows that a compaction has dropped the brief.
    pub has_lost_brief: bool,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Cue {
    /// The context is new.
    Start,
    /// The context has just been compacted.
    Compacted,
    /// A session goes on with the context that it had.
    Resume,
    /// The context is being compacted, and the agent takes no text until later.
    Compaction,
    /// A turn starts. It has no words unless a person typed them.
    Prompt(Option<String>),
    /// These changes are about to be made.
    BeforeEdit(Vec<Edit>),
    /// These changes have just been made, by an agent that is not asked beforehand.
    AfterEdit(Vec<Edit>),
    /// A tool has run: this command, if it was a shell.
    AfterTool { command: Option<String> },
}

#[derive(Deserialize, Clone, Copy)]
enum Name {
    #[serde(alias = "sessionStart")]
    SessionStart,
    #[serde(alias = "preCompact")]
    PreCompact,
    #[serde(alias = "beforeSubmitPrompt", alias = "BeforeAgent")]
    UserPromptSubmit,
    #[serde(alias = "BeforeTool", alias = "pre_tool_call")]
    PreToolUse,
    #[serde(rename = "afterFileEdit")]
    AfterFileEdit,
    #[serde(alias = "postToolUse", alias = "AfterTool")]
    PostToolUse,
    #[serde(other)]
    Other,
}

/// Claude Code's payload, with the names that other agents have for its fields.
#[derive(Deserialize)]
struct Payload {
    hook_event_name: Option<Name>,
    #[serde(alias = "sessionId")]
    session_id: Option<String>,
    conversation_id: Option<String>,
    agent_id: Option<String>,
    cursor_version: Option<IgnoredAny>,
    cwd: Option<String>,
    workspace_roots: Option<Vec<String>>,
    transcript_path: Option<String>,
    source: Option<String>,
    trigger: Option<IgnoredAny>,
    prompt: Option<String>,
    #[serde(alias = "toolName")]
    tool_name: Option<String>,
    #[serde(alias = "toolArgs", default)]
    tool_input: Value,
}

impl Payload {
    /// Copilot does not name the event, so its fields must tell.
    fn name(&self) -> Option<Name> {
        let signs = [
            (self.tool_name.is_some(), Name::PostToolUse),
            (self.prompt.is_some(), Name::UserPromptSubmit),
            (self.trigger.is_some(), Name::PreCompact),
            (self.source.is_some(), Name::SessionStart),
        ];
        self.hook_event_name.or(signs.into_iter().find_map(|(is_there, name)| is_there.then_some(name)))
    }
}

impl Ask {
    /// What `payload` asks, or `None` if it is garbage, is of no use, or has a hook of its own to ask.
    pub fn read(caller: Caller, payload: impl Read) -> Option<Ask> {
        let (json, agent) = (read_bounded(payload)?, caller.hook_of);
        // Only Hermes's events about tools have the usual shape.
        if let Some(payload) = (agent == Agent::Hermes).then(|| parse::<HermesPayload>(&json)).flatten() {
            let (has_lost_brief, event) = (payload.has_lost_brief(), payload.into_event()?);
            let EventKind::Prompt(opener) = event.kind else { return None };
            let (cue, session, folders) = (Cue::prompt(Some(opener)), event.session, event.folders);
            return Some(Ask {
                agent,
                cue,
                session,
                subagent: None,
                folders,
                transcript: None,
                is_from_plugin: false,
                has_lost_brief,
            });
        }
        let payload: Payload = parse(&json)?;
        let name = payload.name()?;
        let transcript = filled(payload.transcript_path).map(PathBuf::from);
        // Both also run Claude Code's hooks, and would be told everything twice.
        let is_guest = payload.cursor_version.is_some() || is_from_copilot(caller, transcript.as_deref());
        if agent == Agent::Claude && is_guest {
            return None;
        }
        let folders = filled(payload.cwd).into_iter().chain(payload.workspace_roots.unwrap_or_default());
        let folders: Vec<_> = folders.map(|folder| native_path(&folder)).collect();
        let folder = || folders.first().cloned().or_else(|| std::env::current_dir().ok());
        let cue = match name {
            Name::SessionStart if payload.source.as_deref() == Some("resume") => Cue::Resume,
            Name::SessionStart if payload.source.as_deref() == Some("compact") => Cue::Compacted,
            Name::SessionStart => Cue::Start,
            Name::PreCompact => Cue::Compaction,
            Name::UserPromptSubmit => Cue::prompt(Opener::of(&typed(agent, payload.prompt?))),
            Name::PreToolUse => {
                Cue::BeforeEdit(edits_in(&payload.tool_name?, &payload.tool_input, &folder()?))
            }
            Name::AfterFileEdit => Cue::AfterEdit(edits_made("edit", &parse(&json)?, &folder()?)),
            Name::PostToolUse
                if agent == Agent::Copilot
                    && matches!(payload.tool_name.as_deref()?, "edit" | "apply_patch") =>
            {
                Cue::AfterEdit(edits_made(&payload.tool_name?, &payload.tool_input, &folder()?))
            }
            Name::PostToolUse => {
                Cue::AfterTool { command: command_in(&payload.tool_name?, payload.tool_input) }
            }
            Name::Other => return None,
        };
        let session = filled(payload.session_id).or(filled(payload.conversation_id));
        Some(Ask {
            agent,
            cue,
            session,
            subagent: filled(payload.agent_id),
            folders,
            transcript,
            is_from_plugin: false,
            has_lost_brief: false,
        })
    }

    /// Whether the agent passes text on to its model at this moment.
    pub fn takes_text(&self) -> bool {
        match self.cue {
            Cue::Compaction => false,
            Cue::BeforeEdit(_) => matches!(self.agent, Agent::Claude | Agent::Codex),
            Cue::AfterEdit(_) => self.agent == Agent::Copilot,
            _ => true,
        }
    }

    /// The one line of JSON that gives the model `text`. Codex drops a reply that has any other key.
    pub fn envelope(&self, text: &str) -> String {
        let event = match (self.agent, &self.cue) {
            (Agent::Gemini, Cue::Prompt(_)) => "BeforeAgent",
            (Agent::Gemini, Cue::AfterTool { .. }) => "AfterTool",
            (_, Cue::Start | Cue::Compacted | Cue::Resume | Cue::Compaction) => "SessionStart",
            (_, Cue::Prompt(_)) => "UserPromptSubmit",
            (_, Cue::BeforeEdit(_)) => "PreToolUse",
            (_, Cue::AfterEdit(_) | Cue::AfterTool { .. }) => "PostToolUse",
        };
        let envelope = match (self.agent, &self.cue) {
            (Agent::Cursor, Cue::Prompt(_)) => json!({"continue": true, "additional_context": text}),
            (Agent::Cursor, _) => json!({"additional_context": text}),
            (Agent::Copilot, _) => json!({"additionalContext": text}),
            (Agent::Hermes, _) => json!({"context": text}),
            _ => json!({"hookSpecificOutput": {"hookEventName": event, "additionalContext": text}}),
        };
        envelope.to_string()
    }
}

impl Cue {
    fn prompt(opener: Option<Opener>) -> Cue {
        Cue::Prompt(match opener {
            Some(Opener::Prompt(words)) => Some(words),
            _ => None,
        })
    }
}

fn command_in(tool: &str, input: Value) -> Option<String> {
    Arguments::deserialize(input).ok()?.into_entries(tool).into_iter().find_map(|entry| match entry {
        Entry::Ran(command) => Some(command),
        _ => None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Agent::{Claude, Codex, Copilot, Cursor, Gemini, Hermes};

    #[test]
    fn names_the_moment() {
        let prompt = || Some(Cue::Prompt(Some("p".to_owned())));
        let ran = || Some(Cue::AfterTool { command: Some("ls".to_owned()) });
        let cases = [
            (Claude, r#"{"hook_event_name":"SessionStart","source":"compact"}"#, Some(Cue::Compacted)),
            (Codex, r#"{"hook_event_name":"SessionStart","source":"resume"}"#, Some(Cue::Resume)),
            (
                Claude,
                r#"{"hook_event_name":"UserPromptSubmit","prompt":"<ctx-brief>x</ctx-brief>p"}"#,
                prompt(),
            ),
            (Claude, r#"{"prompt":"<task-notification>x</task-notification>"}"#, Some(Cue::Prompt(None))),
            (Claude, r#"{"hook_event_name":"sessionStart","cursor_version":"3"}"#, None),
            (Claude, r#"{"hook_event_name":"Stop"}"#, None),
            (Claude, r#"{"hook_event_name":"Sessi"#, None),
            (Cursor, r#"{"hook_event_name":"preCompact","cursor_version":"3"}"#, Some(Cue::Compaction)),
            (
                Cursor,
                r#"{"hook_event_name":"postToolUse","tool_name":"Shell","tool_input":{"command":"ls"}}"#,
                ran(),
            ),
            (Copilot, r#"{"source":"new","initialPrompt":"p"}"#, Some(Cue::Start)),
            (Copilot, r#"{"trigger":"auto"}"#, Some(Cue::Compaction)),
            (Copilot, r#"{"toolName":"bash","toolArgs":"{\"command\":\"ls\"}"}"#, ran()),
            (
                Gemini,
                r#"{"hook_event_name":"BeforeAgent","prompt":"<hook_context>c</hook_context> p"}"#,
                prompt(),
            ),
            (
                Hermes,
                r#"{"hook_event_name":"pre_llm_call","extra":{"platform":"cli","user_message":"p"}}"#,
                prompt(),
            ),
            (
                Hermes,
                r#"{"hook_event_name":"pre_llm_call","extra":{"platform":"slack","user_message":"p"}}"#,
                None,
            ),
        ];
        for (hook_of, payload, expected) in cases {
            let ask = Ask::read(Caller { hook_of, under_copilot: false }, payload.as_bytes());
            assert_eq!(ask.map(|ask| ask.cue), expected, "{payload}");
        }
    }
}
