//! Lists and opens sessions. Each call scans first, so it sees a transcript that was written a moment ago.

use std::collections::HashMap;
use std::ops::ControlFlow;

use jiff::Timestamp;

use super::{ParsedSession, Reread, StoredTurn};
use crate::ingest::ReportedSession;
use crate::{Error, Project, Result};

const SHORTEST_PREFIX: usize = 4;

/// One conversation, as a parser read it, as its agent reported it, or both.
#[derive(Debug, Clone, PartialEq)]
pub struct Session {
    /// The agent's own id.
    pub id: String,
    pub parsed: Option<ParsedSession>,
    /// Newest first. There is at least one unless the session was parsed.
    pub reports: Vec<ReportedSession>,
}

impl Session {
    pub fn harness(&self) -> &str {
        let reported = || self.reports.first().map_or("", |report| &report.harness);
        self.parsed.as_ref().map_or_else(reported, |parsed| parsed.agent.harness())
    }

    pub fn title(&self) -> &str {
        let reported = || {
            self.reports.first().and_then(|report| report.digest.summary.lines().next()).unwrap_or_default()
        };
        self.parsed.as_ref().map_or_else(reported, |parsed| &parsed.title)
    }

    pub fn thread(&self) -> Option<&str> {
        self.reports.iter().find_map(|report| report.thread.as_deref())
    }

    pub fn started(&self) -> Timestamp {
        let reported =
            || self.reports.iter().map(|report| report.digest.started_at.unwrap_or(report.ingested_at)).min();
        self.parsed.as_ref().map(|parsed| parsed.started).or_else(reported).unwrap_or_default()
    }

    pub fn last_active(&self) -> Timestamp {
        let reported = self.reports.iter().map(ReportedSession::last_active).max();
        self.parsed.as_ref().map(|parsed| parsed.last_active).max(reported).unwrap_or_default()
    }

    pub fn turn_count(&self) -> usize {
        self.parsed.as_ref().map_or(0, |parsed| parsed.turns)
    }
}

impl Project {
    /// Every session, the most recently active first.
    pub fn sessions(&self) -> Result<Vec<Session>> {
        let is_borrowed = self.readable_memory()?.is_borrowed();
        // A large memory that cannot be written is shown as it is.
        self.scan_sessions(Reread::Changed).err().filter(|_| !is_borrowed).map_or(Ok(()), Err)?;
        self.stored_sessions()
    }

    /// The session with this id, or the only one whose id starts with it.
    pub fn session(&self, id: &str) -> Result<Session> {
        pick(self.sessions()?, id.trim(), |session| &session.id)
    }

    /// Gives `visit` the session's turns from the one numbered `first` on, until it breaks off.
    pub fn each_turn(
        &self,
        session: &ParsedSession,
        first: usize,
        visit: impl FnMut(StoredTurn) -> ControlFlow<()>,
    ) -> Result<()> {
        Ok(self.memory()?.read_parsed(|store| store.each_turn(session.number, first, visit))?)
    }

    /// At most `most` turns from the end of the session, oldest first.
    pub fn last_turns(&self, session: &ParsedSession, most: usize) -> Result<Vec<StoredTurn>> {
        let numbers = self.memory()?.read_parsed(|store| store.turn_numbers(session.number))?;
        let mut turns = Vec::new();
        if let Some(&first) = numbers.get(numbers.len().saturating_sub(most)) {
            self.each_turn(session, first, |turn| {
                turns.push(turn);
                ControlFlow::Continue(())
            })?;
        }
        Ok(turns)
    }

    /// [`Project::sessions`] with no scan first.
    pub fn stored_sessions(&self) -> Result<Vec<Session>> {
        let parsed = self.memory()?.read_parsed(|store| store.active_since(Timestamp::MIN, usize::MAX))?;
        let mut sessions: Vec<_> = parsed
            .into_iter()
            .map(|parsed| Session { id: parsed.id.clone(), parsed: Some(parsed), reports: Vec::new() })
            .collect();
        let by_id: HashMap<_, usize> = sessions.iter().map(|session| session.id.clone()).zip(0..).collect();
        for report in self.reported_sessions()? {
            let parsed = report.native_id.iter().chain([&report.session_id]).find_map(|id| by_id.get(id));
            match parsed {
                Some(&index) => sessions[index].reports.push(report),
                None => sessions.push(Session {
                    id: report.session_id.clone(),
                    parsed: None,
                    reports: vec![report],
                }),
            }
        }
        sessions.sort_by_key(|session| std::cmp::Reverse(session.last_active()));
        Ok(sessions)
    }
}

/// The first candidate that has `id`, else the one whose id starts with it.
pub(crate) fn pick<T>(mut candidates: Vec<T>, id: &str, id_of: impl Fn(&T) -> &str) -> Result<T> {
    if let Some(exact) = candidates.iter().position(|candidate| id_of(candidate) == id) {
        return Ok(candidates.swap_remove(exact));
    }
    candidates.retain(|candidate| id.len() >= SHORTEST_PREFIX && id_of(candidate).starts_with(id));
    match candidates.len() {
        0 => Err(Error::NoSuchSession(id.to_owned())),
        1 => Ok(candidates.remove(0)),
        count => Err(Error::AmbiguousSession { start: id.to_owned(), count }),
    }
}
