//! The snapshot as JSON. It has every key of ctxfile's, so that programs written for that read it.

use ctx_pages::PageType;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Scope {
    #[default]
    Full,
    Plan,
    Files,
    Git,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Snapshot {
    pub meta: Meta,
    /// For an agent that no hook gives it to.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) brief: Option<String>,
    pub plan: Option<String>,
    pub key_files: Vec<KeyFile>,
    pub git_state: Option<GitState>,
    pub sessions: Vec<SessionDigest>,
    pub pages: Vec<PageDigest>,
    /// ctxfile's readers expect these two, which are always empty.
    pub(super) notion_pages: [(); 0],
    pub(super) session_summary: (),
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Meta {
    /// The name of the format.
    pub name: &'static str,
    pub generator: &'static str,
    pub version: &'static str,
    pub trust: &'static str,
    pub scope: Scope,
    pub generated_at: Timestamp,
    pub root: String,
    pub token_budget: usize,
    pub tokens_used: usize,
    pub connectors: Vec<Connector>,
    /// The documents that `plan` is made of.
    pub plan_files: Vec<String>,
    pub left_out: Vec<LeftOut>,
}

/// How one source fared. One that fails costs only its own part.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Connector {
    pub name: &'static str,
    #[serde(flatten)]
    pub status: Status,
    pub duration_ms: u128,
}

#[derive(Debug, Serialize)]
#[serde(tag = "status", content = "error", rename_all = "lowercase")]
pub enum Status {
    Ok,
    Skipped,
    Error(String),
}

#[derive(Debug, Serialize)]
pub struct LeftOut {
    /// The part of the snapshot, such as `gitState.untracked`.
    pub what: &'static str,
    /// How many of its items are missing or cut short, where that is known.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub count: Option<usize>,
    pub how: &'static str,
    /// The files that would have come next.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub next: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct KeyFile {
    pub path: String,
    pub tokens: usize,
    pub truncated: bool,
    pub redactions: usize,
    pub reason: Reason,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub content: Option<String>,
}

/// Why a file was chosen.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Reason {
    Uncommitted,
    Session,
    Commit,
    Plan,
    Readme,
    Manifest,
    Entry,
    Other,
}

#[derive(Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct GitState {
    pub branch: String,
    /// Absent before the first commit.
    pub head: Option<String>,
    pub staged: Vec<String>,
    pub modified: Vec<String>,
    pub untracked: Vec<String>,
    pub conflicted: Vec<String>,
    pub ahead: u64,
    pub behind: u64,
    pub commits: Vec<Commit>,
    pub diff_summary: String,
}

#[derive(Debug, Serialize)]
pub struct Commit {
    pub hash: String,
    pub date: String,
    pub message: String,
    pub author: String,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct SessionDigest {
    /// The harness.
    pub source: String,
    pub session_id: String,
    pub started_at: Option<Timestamp>,
    pub last_active_at: Option<Timestamp>,
    pub turn_count: usize,
    pub digest: String,
    /// The files that it worked on, which count towards the ranking.
    #[serde(skip)]
    pub files: Vec<String>,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct PageDigest {
    pub slug: String,
    #[serde(rename = "type")]
    pub kind: PageType,
    pub summary: String,
    pub updated: Option<Timestamp>,
    /// Absent for a page that was written on this machine and never pushed.
    pub pushed_by: Option<String>,
    /// Of the code that it cites.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub verdict: Option<crate::anchors::Verdict>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub superseded_by: Option<String>,
}
