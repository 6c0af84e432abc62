//! The latest turns to end in this project, so that the brief finds the last session without listing them all.

use std::path::PathBuf;

use ctx_agents::Agent;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::buffers::{SessionId, lines};
use crate::{IoContext, Layout, Result};

/// Past this size the trail is cut down to each session's last visit.
const MOST_BYTES: u64 = 16 * 1024;
const SESSIONS_KEPT: usize = 32;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Visit {
    pub at: Timestamp,
    pub agent: Agent,
    pub session: SessionId,
    pub branch: Option<String>,
}

/// It takes no lock. A visit that is lost while the trail is being cut shows with the next scan.
pub struct Trail {
    path: PathBuf,
}

impl Trail {
    pub fn new(layout: &Layout) -> Trail {
        // The name holds the version of the format.
        Trail { path: layout.sync_dir().join("trail-1.jsonl") }
    }

    pub fn add(&self, visit: Visit) -> Result<()> {
        if lines::append(&self.path, &[visit])?.metadata().during("read", &self.path)?.len() <= MOST_BYTES {
            return Ok(());
        }
        let mut kept = self.visits()?;
        kept.reverse();
        lines::replace(&self.path, &kept)
    }

    /// The last visit of each recent session, the latest first.
    pub fn visits(&self) -> Result<Vec<Visit>> {
        let mut visits: Vec<Visit> = Vec::new();
        for visit in lines::read_all::<Visit>(&self.path)?.into_iter().rev() {
            if visits.len() < SESSIONS_KEPT && visits.iter().all(|later| later.session != visit.session) {
                visits.push(visit);
            }
        }
        Ok(visits)
    }
}
