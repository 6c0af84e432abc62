//! Everything that agents reported, as a full export carries it.

use serde::{Deserialize, Serialize};

use super::{Revision, Thread};
use crate::{Project, Result};

pub(super) const FORMAT: u32 = 1;

/// The value of a full export's `reported` key.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Reported {
    pub version: u32,
    pub threads: Vec<Thread>,
    /// Newest first.
    pub sessions: Vec<ExportedSession>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct ExportedSession {
    /// Oldest first, so the last is the session as it stands.
    pub revisions: Vec<Revision>,
}

impl Project {
    pub fn export_reported(&self) -> Result<Reported> {
        self.memory()?.read_reports(|reports| {
            let sessions = reports.newest(usize::MAX)?.into_iter();
            let sessions =
                sessions.map(|session| Ok(ExportedSession { revisions: reports.revisions(&session.id)? }));
            Ok(Reported {
                version: FORMAT,
                threads: reports.threads()?,
                sessions: sessions.collect::<Result<_>>()?,
            })
        })
    }
}
