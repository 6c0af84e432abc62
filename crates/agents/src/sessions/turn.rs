//! What a parser finds: sessions, and the turns in them.

use std::path::PathBuf;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

/// What is known about a session apart from its turns.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Session {
    /// The agent's own id.
    pub id: String,
    /// Where the agent ran. It decides the project, and relative paths start here.
    pub cwd: PathBuf,
    pub title: Option<String>,
    /// When the session was created. For a fork that is later than the turns which it copied.
    pub started: Option<Timestamp>,
    /// The id of the session that this one was forked from.
    pub forked_from: Option<String>,
}

impl Session {
    pub fn new(id: impl Into<String>, cwd: impl Into<PathBuf>) -> Session {
        Session { id: id.into(), cwd: cwd.into(), ..Session::default() }
    }
}

/// What a person typed, and everything up to the next thing that they typed. All of it is redacted and bounded.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Turn {
    /// The agent's id for the prompt, if a fork's copy of the turn has the same one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
    pub prompt: String,
    /// Each thing that the agent said, without its thinking.
    pub reply_parts: Vec<String>,
    /// One name for each call.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tools: Vec<String>,
    /// Absolute, each once.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub files_read: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub files_written: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub commands: Vec<String>,
    /// The first lines of each failed call's output.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub failures: Vec<String>,
    /// When the prompt was sent.
    pub started: Option<Timestamp>,
    /// When the turn's last step happened.
    pub ended: Option<Timestamp>,
    pub branch: Option<String>,
}

impl Turn {
    /// The last thing that the agent said, which for an interrupted turn may be nothing.
    pub fn reply(&self) -> &str {
        self.reply_parts.last().map_or("", String::as_str)
    }

    /// Roughly how many bytes it takes up.
    pub fn size(&self) -> usize {
        let lists = [
            &self.reply_parts,
            &self.tools,
            &self.files_read,
            &self.files_written,
            &self.commands,
            &self.failures,
        ];
        let texts = lists.into_iter().flatten().chain([&self.prompt]);
        size_of::<Turn>() + texts.map(|text| size_of::<String>() + text.len()).sum::<usize>()
    }

    pub fn is_answered(&self) -> bool {
        !self.reply_parts.is_empty() || !self.tools.is_empty()
    }
}
