//! The first line of a rollout.

use jiff::Timestamp;
use serde::Deserialize;
use serde_json::Value;

use crate::jsonl;
use crate::sessions::Session;

#[derive(Deserialize)]
pub struct Header {
    pub id: String,
    pub forked_from_id: Option<String>,
    pub history_base: Option<Base>,
    timestamp: Option<Timestamp>,
    #[serde(default)]
    cwd: String,
    git: Option<Git>,
    /// A name such as `cli`, or an object for a thread that Codex started by itself.
    #[serde(default)]
    source: Value,
    thread_source: Option<String>,
}

/// The part of another file that comes before this one.
#[derive(Deserialize)]
pub struct Base {
    /// Despite its name, this is the id of a file.
    pub thread_id: String,
    pub end_ordinal_exclusive: u64,
}

#[derive(Deserialize)]
struct Git {
    branch: Option<String>,
}

impl Header {
    pub fn of(line: &[u8]) -> Option<Header> {
        #[derive(Deserialize)]
        #[serde(tag = "type", content = "payload", rename_all = "snake_case")]
        enum Line {
            SessionMeta(Header),
        }
        jsonl::parse(line).map(|Line::SessionMeta(header)| header)
    }

    /// A model writes the prompts of a subagent, a review or a memory pass.
    pub fn is_a_persons(&self) -> bool {
        self.thread_source.as_deref() != Some("subagent")
            && ["subagent", "internal"].iter().all(|key| self.source.get(key).is_none())
    }

    pub fn session(&self) -> Session {
        Session {
            started: self.timestamp,
            forked_from: self.forked_from_id.clone(),
            ..Session::new(&self.id, &self.cwd)
        }
    }

    pub fn branch(&self) -> &str {
        self.git.as_ref().and_then(|git| git.branch.as_deref()).unwrap_or_default()
    }
}
