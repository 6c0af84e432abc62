//! Parsed sessions as a full export carries them, and their way back in.

use ctx_agents::Agent;
use ctx_agents::sessions::{Session, Turn};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::ParsedSession;
use crate::{Project, Result};

const FORMAT: u32 = 1;

/// The value of a full export's `parsed` key.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Exported {
    pub version: u32,
    /// Newest first.
    pub sessions: Vec<ExportedSession>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct ExportedSession {
    pub agent: Agent,
    #[serde(flatten)]
    pub session: Session,
    pub last_active: Timestamp,
    pub turns: Vec<Turn>,
}

impl Project {
    pub fn export_parsed(&self) -> Result<Exported> {
        let export = |parsed: ParsedSession| {
            let turns = self.last_turns(&parsed, usize::MAX)?.into_iter().map(|stored| stored.turn).collect();
            let ParsedSession { agent, id, cwd, forked_from, title, started, last_active, .. } = parsed;
            let session =
                Session { title: Some(title), started: Some(started), forked_from, ..Session::new(id, cwd) };
            Ok(ExportedSession { agent, session, last_active, turns })
        };
        let sessions = self.sessions()?.into_iter().filter_map(|session| session.parsed).map(export);
        Ok(Exported { version: FORMAT, sessions: sessions.collect::<Result<_>>()? })
    }
}
