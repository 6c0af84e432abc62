//! Sessions and their turns, a window at a time.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::sync::Arc;

use crate::ingest::{ReportedSession, transcript_pieces};
use crate::library::{Paged, Window};
use crate::recall::Given;
use crate::sessions::{Reread, Session, StoredTurn};
use crate::{Error, Project, Result};

pub struct Sessions {
    /// The most recently active first.
    pub chosen: Paged<Session>,
    /// How many sessions each harness has in all.
    pub harnesses: BTreeMap<String, usize>,
}

/// Which of a session's turns are wanted.
#[derive(Debug, Clone, Copy)]
pub struct Place {
    pub window: Window,
    /// Moves the window, by whole windows, to the turn with this number.
    pub turn: Option<usize>,
}

pub enum Conversation {
    Parsed(Paged<StoredTurn>),
    /// The pieces of a transcript that came with a report.
    Reported(Paged<String>),
}

pub struct Opened {
    pub session: Session,
    pub conversation: Conversation,
    /// Where the window ended up.
    pub window: Window,
    /// The revisions of one of its reports, oldest first.
    pub revisions: Vec<ReportedSession>,
    /// What hooks told its agent.
    pub given: Vec<Given>,
}

impl Session {
    /// Tells it from every other session, which the id of one that was only reported may not.
    pub fn key(&self) -> &str {
        self.reports.first().filter(|_| self.parsed.is_none()).map_or(&self.id, |report| &report.id)
    }
}

impl Project {
    pub fn browse_sessions(&self, harness: Option<&str>, window: Window) -> Result<Sessions> {
        let (all, mut harnesses) = (self.scanned_now()?, BTreeMap::new());
        all.iter().for_each(|session| *harnesses.entry(session.harness()).or_default() += 1);
        let Paged { items, total } = window
            .of(all.iter().filter(|session| harness.is_none_or(|harness| session.harness() == harness)));
        Ok(Sessions {
            chosen: Paged { items: items.into_iter().cloned().collect(), total },
            harnesses: harnesses.into_iter().map(|(harness, count)| (harness.to_owned(), count)).collect(),
        })
    }

    /// `name` is the session's id, or that of one of its reports, which is then the one whose revisions are given.
    pub fn open_session(&self, name: &str, Place { mut window, turn }: Place) -> Result<Opened> {
        let session = self.session_named(name)?;
        let report = session.reports.iter().find(|report| report.id == name).or(session.reports.first());
        let mut move_to = |position: Option<usize>| {
            window.skip = position.map_or(window.skip, |at| at - at % window.take.max(1));
            window
        };
        let conversation = match &session.parsed {
            Some(parsed) => {
                let numbers = self.memory()?.read_parsed(|store| store.turn_numbers(parsed.number))?;
                let wanted = move_to(numbers.iter().position(|number| Some(*number) == turn)).of(numbers);
                let mut items = Vec::new();
                if let Some(&first) = wanted.items.first() {
                    self.each_turn(parsed, first, |turn| {
                        items.push(turn);
                        if items.len() < wanted.items.len() {
                            ControlFlow::Continue(())
                        } else {
                            ControlFlow::Break(())
                        }
                    })?;
                }
                Conversation::Parsed(Paged { items, total: wanted.total })
            }
            None => {
                let transcript = report.map(|report| self.reported_transcript(report)).transpose()?.flatten();
                let pieces = transcript_pieces(transcript.as_deref().unwrap_or_default()).map(str::to_owned);
                Conversation::Reported(move_to(turn.and_then(|turn| turn.checked_sub(1))).of(pieces))
            }
        };
        let revisions = report.map(|report| self.reported_revisions(&report.id)).transpose()?;
        let revisions = revisions.into_iter().flatten().map(|revision| revision.session).collect();
        Ok(Opened { given: self.given(&session.id)?, session, conversation, window, revisions })
    }

    /// Erases the session that [`Project::open_session`] shows under this name, and no other.
    pub fn delete_session(&self, name: &str) -> Result<()> {
        let session = self.session_named(name)?;
        match session.parsed {
            Some(_) => self.remove_session(&session.id).map(drop),
            None => self.erase_reported(session.key()).map(drop),
        }
    }

    fn session_named(&self, name: &str) -> Result<Session> {
        let all = self.scanned_now()?;
        let found = all.iter().find(|it| it.id == name || it.reports.iter().any(|report| report.id == name));
        found.cloned().ok_or_else(|| Error::NoSuchSession(ctx_pages::text::clip(name, 100).into()))
    }

    fn scanned_now(&self) -> Result<Arc<Vec<Session>>> {
        self.scan_sessions(Reread::Changed)?;
        self.known_sessions()
    }

    pub(super) fn known_sessions(&self) -> Result<Arc<Vec<Session>>> {
        self.remembered(
            |warm| &warm.sessions,
            || Ok(self.memory()?.sessions_stamp()?),
            || self.stored_sessions(),
        )
    }
}
