//! What is kept of a reported session. A full export holds these same records.

use ctx_pages::ContentHash;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

/// One revision of a session as its agent reported it, with what earlier revisions said and it left out.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ReportedSession {
    /// Follows from the harness and the session id, so it is the same in every store.
    pub id: String,
    pub harness: String,
    pub harness_version: Option<String>,
    /// The id that the agent gave, else `sha-` and a hash of the content.
    pub session_id: String,
    /// The harness's own id for the conversation: the one that the agent gave, else the one that its client
    /// named. One conversation may report several sessions.
    pub native_id: Option<String>,
    pub reported_by: Reporter,
    pub door: Door,
    pub trigger: Trigger,
    /// Counts from 1.
    pub revision: u32,
    pub ingested_at: Timestamp,
    pub updated_at: Timestamp,
    pub thread: Option<String>,
    pub continues_from: Option<String>,
    #[serde(flatten)]
    pub digest: Digest,
}

impl ReportedSession {
    pub fn id_for(harness: &str, session_id: &str) -> String {
        hex::encode(&ContentHash::of(&format!("{harness}\n{session_id}")).0[..6])
    }

    /// Every id that it goes by.
    pub fn names(&self) -> Vec<String> {
        [&self.id, &self.session_id].into_iter().chain(&self.native_id).cloned().collect()
    }

    pub fn last_active(&self) -> Timestamp {
        self.digest.ended_at.unwrap_or(self.updated_at)
    }
}

/// What the agent said of its work.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Digest {
    pub started_at: Option<Timestamp>,
    pub ended_at: Option<Timestamp>,
    pub summary: String,
    pub key_decisions: Vec<String>,
    pub files_touched: Vec<String>,
    pub open_items: Vec<String>,
    /// The work was handed over with the decisions, the open items and the four fields below.
    pub handoff: bool,
    pub state: Option<String>,
    pub gotchas: Vec<String>,
    pub artifacts: Vec<Artifact>,
    pub suggested_first_prompt: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Artifact {
    #[serde(rename = "ref")]
    pub reference: String,
    pub role: String,
}

impl std::fmt::Display for Artifact {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{}: {}", self.reference, self.role)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reporter {
    Agent,
}

/// The way that a report came in.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Door {
    IngestContext,
    SaveSession,
    Import,
}

impl Door {
    pub fn name(self) -> &'static str {
        match self {
            Door::IngestContext => "ingest_context",
            Door::SaveSession => "save_session",
            Door::Import => "import",
        }
    }
}

/// Whether a person asked for the report.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Trigger {
    Auto,
    #[default]
    Manual,
}

/// A revision with the conversation that came with it, which only those who ask for it load.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Revision {
    #[serde(flatten)]
    pub session: ReportedSession,
    pub transcript: Option<String>,
}

/// A named line of work.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Thread {
    /// As it was first spelled.
    pub title: String,
    pub created_at: Timestamp,
    pub closed_at: Option<Timestamp>,
}

impl Thread {
    /// The same for titles that differ only in case, spacing or how their letters are encoded.
    pub fn key(title: &str) -> String {
        ctx_pages::text::one_line(&title.nfkc().collect::<String>().to_uppercase().to_lowercase())
    }
}
