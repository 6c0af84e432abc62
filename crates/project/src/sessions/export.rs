//! Parsed sessions as a full export carries them, and their way back in.

use ctx_agents::Agent;
use ctx_agents::sessions::{Event, Session, Turn};
use ctx_store::parsed::Parsed;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::ParsedSession;
use super::intake::{Intake, Origin};
use super::pause::Pauses;
use crate::ingest::Action;
use crate::{Project, Result};

pub(crate) const FORMAT: u32 = 1;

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

impl Exported {
    /// Stores each session that is new here or has gone on since, and says by id what became of it.
    pub(crate) fn restore(self, store: &Parsed) -> Result<Vec<(String, Action)>> {
        // Oldest first, so that an origin comes before its forks.
        self.sessions.into_iter().rev().map(|session| session.restore(store)).collect()
    }
}

impl ExportedSession {
    fn restore(self, store: &Parsed) -> Result<(String, Action)> {
        let ExportedSession { agent, mut session, last_active, turns } = self;
        session.clean();
        let id = session.id.clone();
        let own = store.with_id(&id)?.into_iter().find(|own| own.agent == agent);
        if own.as_ref().is_some_and(|own| own.last_active >= last_active || own.turns > turns.len()) {
            return Ok((id, Action::Unchanged));
        }
        // This machine's pauses say nothing about what happened on another.
        let (no_pauses, length) = (Pauses::default(), turns.len());
        let mut intake = Intake::new(Origin { agent, modified: last_active, unread_since: None }, &no_pauses);
        intake.take(store, Event::Start(session.clone()))?;
        for (position, mut turn) in turns.into_iter().enumerate() {
            turn.clean();
            intake.take(store, Event::Turn(position, Box::new(turn)))?;
        }
        intake.take(store, Event::End(session, length))?;
        intake.finish(store, true)?;
        let action = match (own, intake.changed.is_empty()) {
            (None, true) => Action::Removed,
            (None, false) => Action::Created,
            (Some(_), true) => Action::Unchanged,
            (Some(_), false) => {
                // They count the turns as the agent's own file does.
                store.forget_bookmarks()?;
                Action::Updated
            }
        };
        Ok((id, action))
    }
}
