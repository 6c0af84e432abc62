//! What an agent tells a hook: the payload on stdin, and the end of the transcript that it points to.

mod ask;
mod edit;
mod hermes;
mod payload;
mod tail;

use std::path::PathBuf;

pub use ask::{Ask, Cue};
pub use edit::{Edit, Passage, Replaced};
pub use tail::{Exchange, MOST_TOOLS, latest_exchanges};

use crate::Agent;
use crate::transcript::Opener;

/// One call of a hook, in terms that are the same for every agent.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Event {
    /// Who sent it, which is not always the agent whose hook was called.
    pub agent: Agent,
    pub kind: EventKind,
    pub session: Option<String>,
    /// Shared by a turn's prompts and its reply.
    pub turn_id: Option<String>,
    /// Where the agent works. Cursor can have several folders open.
    pub folders: Vec<PathBuf>,
    pub transcript: Option<PathBuf>,
    /// The tools of the turn that ends, from an agent whose transcript the hook does not read.
    pub tools: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum EventKind {
    /// A turn starts.
    Prompt(Opener),
    /// A turn ends. Older agents leave the reply to the transcript.
    Stop { reply: Option<String> },
    /// The payload is missing or says nothing, so only a transcript can show a turn.
    Unnamed,
    /// `superseded` means that the process lives on under another session id.
    SessionEnd { superseded: bool },
    /// The hook works, and leaves the turn to be read from the agent's store. Copilot gives its hooks no
    /// reply, and only OpenClaw's store tells a person at this machine from a private chat.
    SignOfLife,
}

/// What is known about a call before its payload is read.
#[derive(Debug, Clone, Copy)]
pub struct Caller {
    /// The agent in whose settings the hook is installed.
    pub hook_of: Agent,
    /// Whether the environment is that of Copilot, which also runs Claude Code's hooks.
    pub under_copilot: bool,
}
