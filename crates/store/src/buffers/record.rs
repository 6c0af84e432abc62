//! The line format of a buffer, which its prompt sidecar and its archive share.

use ctx_agents::Agent;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

/// One turn, or the marker that stands for turns that were dropped.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Record {
    pub ts: Timestamp,
    /// Counts from 1 through the whole session. The marker has 0.
    pub turn: u64,
    /// Empty when the agent spoke again without being asked, as after a background task.
    pub user: String,
    /// Empty when the turn was interrupted.
    pub assistant: String,
    pub tools: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub truncated: Option<Truncation>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub agent: Option<Agent>,
    /// The agent's own name for the turn, by which a repeated event is recognised.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub turn_id: Option<String>,
    /// Where the turn starts in the transcript, by which it is recognised there.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub offset: Option<u64>,
}

impl Record {
    /// Whether this is a turn rather than the marker.
    pub fn is_turn(&self) -> bool {
        self.truncated.is_none()
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Truncation {
    /// How many turns were dropped in all.
    pub dropped: u64,
    pub reason: String,
}
