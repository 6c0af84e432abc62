//! Purging a secret from a repo's history.

use ctx_pages::purge::Purge;
use serde::{Deserialize, Serialize};

/// Has no `Debug`, so that the secret cannot reach a message by accident.
#[derive(Serialize, Deserialize)]
pub struct PurgeRequest {
    pub secret: String,
    /// Only count.
    #[serde(default)]
    pub dry_run: bool,
}

/// Where the secret was.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct PurgeReply {
    /// The pages that had it in any version.
    pub paths: Vec<String>,
    pub versions: usize,
    /// Commit messages, activity entries and invite labels.
    pub notes: usize,
    /// How many pages have had it in their name, where it stays.
    pub names: usize,
    /// What the database could not be made to forget.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub caveat: Option<String>,
}

/// Oldest first.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Purges {
    pub purges: Vec<Purge>,
}
