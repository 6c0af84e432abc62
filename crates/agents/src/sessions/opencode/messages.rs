//! Turns OpenCode's messages and their parts into steps.

use serde::Deserialize;
use serde_json::Value;
use sha2::{Digest, Sha256};

use crate::sessions::Recorder;
use crate::sessions::text::{Time, push_line};
use crate::transcript::{Arguments, Opener};

/// The note in front of a `!command`, whose output is then filed as the model's own call.
const SHELL_ESCAPE: &str = "The following tool was executed by the user";

/// Where `/undo` has cut the session. The rows stay until the next prompt.
#[derive(Deserialize)]
pub struct Undone {
    #[serde(rename = "messageID")]
    message: String,
    #[serde(rename = "partID")]
    part: Option<String>,
}

#[derive(Deserialize, Default)]
#[serde(default)]
pub struct Times {
    pub created: Time,
    completed: Time,
}

#[derive(Deserialize)]
struct Message {
    role: Role,
    #[serde(default)]
    time: Times,
    /// `true` on the summary of a compaction.
    #[serde(default)]
    summary: Value,
}

#[derive(Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
enum Role {
    User,
    Assistant,
}

#[derive(Deserialize)]
struct Part {
    #[serde(rename = "type")]
    kind: PartKind,
    #[serde(default)]
    text: String,
    #[serde(default)]
    synthetic: bool,
    #[serde(default)]
    ignored: bool,
    #[serde(default)]
    overflow: bool,
    tool: Option<String>,
    state: Option<CallState>,
    command: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
enum PartKind {
    Text,
    Tool,
    File,
    Subtask,
    Compaction,
    #[serde(alias = "agent", alias = "patch", alias = "retry", alias = "snapshot")]
    #[serde(alias = "step-finish", alias = "step-start")]
    Reasoning,
}

#[derive(Deserialize)]
struct CallState {
    #[serde(default)]
    input: Arguments,
    output: Option<String>,
    error: Option<String>,
    metadata: Option<Exit>,
}

#[derive(Deserialize)]
struct Exit {
    #[serde(default)]
    exit: Value,
}

#[derive(Default)]
pub struct Conversation {
    undone: Option<Undone>,
    is_past_undo: bool,
    /// The message whose parts are coming, unless they are of no use.
    message: Option<Message>,
    typed: String,
    has_file: bool,
    is_shell_escape: bool,
    last_prompt: String,
    /// After a prompt that overflows the context, OpenCode compacts and then sends a copy of it.
    expects_copy: bool,
}

impl Conversation {
    pub fn new(undone: Option<Undone>) -> Conversation {
        Conversation { undone, ..Conversation::default() }
    }

    pub fn start_message(&mut self, id: &str, json: &[u8], out: &mut Recorder) {
        self.is_past_undo |= self.undone.as_ref().is_some_and(|at| at.message == id && at.part.is_none());
        self.message = out.parse(json).filter(|message: &Message| message.summary != true);
        if let Some(Message { role, time, .. }) = &self.message {
            out.at(time.completed.0.or(time.created.0));
            self.is_shell_escape &= *role == Role::Assistant;
        }
    }

    pub fn add_part(&mut self, id: &str, json: &[u8], out: &mut Recorder) {
        self.is_past_undo |= self.undone.as_ref().is_some_and(|at| at.part.as_deref() == Some(id));
        let Some(message) = self.message.as_ref().filter(|_| !self.is_past_undo && !self.is_shell_escape)
        else {
            return;
        };
        let Some(part) = out.parse::<Part>(json) else { return };
        match (&message.role, part.kind) {
            (_, PartKind::Text) if part.synthetic || part.ignored => {
                self.is_shell_escape = part.text == SHELL_ESCAPE
            }
            (Role::User, PartKind::Text) => push_line(&mut self.typed, &part.text),
            (Role::User, PartKind::File) => self.has_file = true,
            (Role::User, PartKind::Compaction) => self.expects_copy = part.overflow,
            (Role::User, PartKind::Subtask) => {
                part.command.into_iter().for_each(|name| out.open(Opener::Command(format!("/{name}")), None));
            }
            (Role::Assistant, PartKind::Text) => out.reply(&part.text),
            (Role::Assistant, PartKind::Tool) => {
                let Some((tool, state)) = part.tool.zip(part.state) else { return out.not_understood() };
                out.call(&tool, state.input);
                let code = state.metadata.and_then(|metadata| metadata.exit.as_i64()).unwrap_or(0);
                state.error.or(state.output.filter(|_| code != 0)).inspect(|output| out.failed(output));
            }
            _ => {}
        }
    }

    /// A message with nothing typed in it, such as "continue" after a compaction, leaves the turn open.
    pub fn end_message(&mut self, out: &mut Recorder) {
        let (typed, has_file) = (std::mem::take(&mut self.typed), std::mem::take(&mut self.has_file));
        let prompt = match unquoted(typed.trim()) {
            words if !words.is_empty() => words,
            _ if has_file => "[File]".to_owned(),
            _ => return,
        };
        if std::mem::take(&mut self.expects_copy) && prompt == self.last_prompt {
            return;
        }
        // A fork gives its copies new ids, and keeps their times.
        let sent = self.message.as_ref().and_then(|message| message.time.created.0);
        let id = sent
            .map(|time| format!("{}-{}", time.as_millisecond(), hex::encode(&Sha256::digest(&prompt)[..4])));
        out.prompt(&prompt, id.as_deref());
        self.last_prompt = prompt;
    }
}

/// `opencode run` puts an argument that has a space in quotes, and escapes the quotes in it.
pub fn unquoted(text: &str) -> String {
    let inside = text.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    let inside = inside.filter(|inside| inside.contains(' ') && !inside.replace("\\\"", "").contains('"'));
    inside.map_or_else(|| text.to_owned(), |inside| inside.replace("\\\"", "\""))
}
