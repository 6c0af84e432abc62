//! A handoff for another agent, made with no model from what was captured or reported.

use ctx_store::buffers::{Buffers, Record, SessionId};
use ctx_store::recall::Trail;
use jiff::Timestamp;
use serde::Serialize;

use super::fit::Line;
use super::recap::files_changed;
use super::words::{Section, element, fields};
use crate::ingest::body;
use crate::sessions::{Session, Turn};
use crate::threads::{History, Origin};
use crate::{Error, Project, Result, describe, quote};

/// It is passed as one argument, and Windows allows a command line 32,767 characters.
const HANDOFF_BYTES: usize = 16_000;
const TURNS: usize = 6;
const FILES: usize = 60;
const THREAD_ENTRIES: usize = 3;
/// How far back a session that only continues another is followed for the goal.
const LONGEST_CHAIN: usize = 20;
/// The one line that is captured as the next session's first prompt starts like this.
pub(super) const REQUEST: &str = "Continue the work of ";
const OPENING: &str = "ctx put this together from the record of earlier work. The user did not write it.";
const CLOSING: &str = "Check it against `git status` and `git diff`, since the last step may have been cut short, then carry on with \
    what is unfinished. ctx_read opens the whole session, and continue_thread the whole thread.";

#[derive(Debug, Serialize)]
pub struct Handoff {
    pub session: Option<String>,
    pub thread: Option<String>,
    /// A prompt for the next agent. It starts with a word, so no agent takes it for a flag or a command.
    pub text: String,
}

impl Handoff {
    /// A prompt of one short line, for an agent that cannot be started with the whole text.
    pub fn pointer(&self) -> String {
        let name = self
            .session
            .as_ref()
            .or(self.thread.as_ref())
            .map_or_else(String::new, |name| quote::inline(name));
        format!("Carry on with the work that `ctx continue NAME` prints, where NAME is: {name}")
    }
}

/// A session as parsers, reports or hooks know it.
struct Work {
    id: String,
    agent: String,
    last_active: Timestamp,
    thread: Option<String>,
    report: Option<String>,
    files: Vec<String>,
    /// Oldest first. Turns may be missing between the first and the others.
    turns: Vec<Turn>,
}

impl Project {
    /// The handoff for the session or thread with this name, or with none for the latest work.
    pub fn handoff(&self, name: Option<&str>) -> Result<Handoff> {
        let sessions = self.sessions()?;
        let work = match name.map(str::trim) {
            Some(name) => self.work_named(&sessions, name)?,
            None => self.latest_work(&sessions)?,
        };
        let (work, history) = match (work, name) {
            (None, Some(name)) => {
                let history = self.thread_history(Some(name)).map_err(|error| match error {
                    Error::NoThread(miss) => Error::NothingNamed { name: quote::inline(name), miss },
                    other => other,
                })?;
                (None, Some(history))
            }
            (work, _) => {
                let own = work.as_ref().and_then(|work| work.thread.as_deref());
                let is_later = |open: &History| {
                    name.is_none()
                        && open
                            .entries
                            .iter()
                            .any(|entry| work.as_ref().is_none_or(|work| entry.time > work.last_active))
                };
                match self.thread_history(None).ok().filter(is_later) {
                    Some(open) if own.is_none() || own != open.thread.as_ref().map(|it| &*it.title) => {
                        (None, Some(open))
                    }
                    _ => {
                        let history = own.map(|title| self.thread_history(Some(title))).transpose()?;
                        (work, history)
                    }
                }
            }
        };
        let thread =
            history.as_ref().and_then(|history| history.thread.as_ref()).map(|thread| thread.title.clone());
        let subject = match (&work, &history) {
            (Some(work), _) => format!("session {}", SessionId::new(&work.id)),
            (None, Some(_)) => "the thread below".to_owned(),
            (None, None) => return Err(Error::NothingToContinue),
        };
        let mut sections: Vec<_> = history.iter().flat_map(thread_sections).collect();
        if let Some(work) = &work {
            sections.push(session_section(work, &self.goal(&sessions, work)?, history.is_none()));
        }
        let text = format!(
            "{REQUEST}{subject}.\n\n{}",
            element("handoff", OPENING, sections, CLOSING, HANDOFF_BYTES)
        );
        Ok(Handoff { session: work.map(|work| work.id), thread, text })
    }

    fn work_named(&self, sessions: &[Session], name: &str) -> Result<Option<Work>> {
        let buffered = Buffers::new(&self.layout).last_writes()?.into_keys().map(|id| id.to_string());
        let ids: std::collections::BTreeSet<_> =
            sessions.iter().map(|session| session.id.clone()).chain(buffered).collect();
        match crate::sessions::pick(ids.into_iter().collect(), name, |id| id) {
            Ok(id) => self.work(sessions, &id),
            Err(Error::NoSuchSession(_)) => Ok(None),
            Err(error) => Err(error),
        }
    }

    fn latest_work(&self, sessions: &[Session]) -> Result<Option<Work>> {
        let is_scanned = |id: &SessionId| sessions.iter().any(|session| SessionId::new(&session.id) == *id);
        let visits =
            Trail::new(&self.layout).visits()?.into_iter().filter(|visit| !is_scanned(&visit.session));
        let mut candidates: Vec<_> = visits.map(|visit| (visit.at, visit.session.to_string())).collect();
        candidates.extend(sessions.first().map(|session| (session.last_active(), session.id.clone())));
        candidates.sort();
        for (last_active, id) in candidates.into_iter().rev() {
            if let Some(work) = self.work(sessions, &id)? {
                return Ok(Some(Work { last_active, ..work }));
            }
        }
        Ok(None)
    }

    fn work(&self, sessions: &[Session], id: &str) -> Result<Option<Work>> {
        let session = sessions.iter().find(|session| session.id == id);
        let records = Buffers::new(&self.layout).ends(&SessionId::new(id), TURNS)?;
        let Some(last_active) = session.map(Session::last_active).or(records.last().map(|record| record.ts))
        else {
            return Ok(None);
        };
        let hooked =
            || records.last().and_then(|record| record.agent).map_or("unknown", |agent| agent.harness());
        let mut work = Work {
            id: id.to_owned(),
            agent: session.map_or_else(hooked, Session::harness).to_owned(),
            last_active,
            thread: session.and_then(Session::thread).map(str::to_owned),
            report: session.and_then(|session| session.reports.first()).map(|report| body(&report.digest)),
            files: Vec::new(),
            turns: records.into_iter().map(turn_of).collect(),
        };
        if let Some(parsed) = session.and_then(|session| session.parsed.as_ref()) {
            let mut turns = Vec::new();
            self.each_turn(parsed, 1, |turn| {
                turns.push(turn);
                // Of the turns in the middle only the files are needed.
                if let Some(old) = turns.len().checked_sub(TURNS + 1).filter(|&at| at > 0) {
                    let files_written = std::mem::take(&mut turns[old].turn.files_written);
                    turns[old].turn = Turn { files_written, ..Turn::default() };
                }
                std::ops::ControlFlow::Continue(())
            })?;
            work.files = files_changed(parsed, &turns, FILES);
            work.turns = turns.into_iter().map(|stored| stored.turn).collect();
        }
        Ok(Some(work))
    }

    /// The first prompt, or that of the session which this one was started to continue.
    fn goal(&self, sessions: &[Session], work: &Work) -> Result<String> {
        let first_prompt =
            |work: &Work| work.turns.first().map(|turn| turn.prompt.clone()).unwrap_or_default();
        let mut goal = first_prompt(work);
        for _ in 0..LONGEST_CHAIN {
            let id =
                goal.strip_prefix(REQUEST).and_then(|rest| rest.strip_prefix("session ")?.strip_suffix('.'));
            let Some(origin) = id.map(|id| self.work(sessions, id)).transpose()?.flatten() else { break };
            goal = first_prompt(&origin);
        }
        Ok(goal)
    }
}

fn turn_of(record: Record) -> Turn {
    let reply_parts = Vec::from_iter(Some(record.assistant).filter(|reply| !reply.is_empty()));
    Turn { prompt: record.user, reply_parts, tools: record.tools, ..Turn::default() }
}

fn session_section(work: &Work, goal: &str, with_report: bool) -> Section {
    let report = work.report.as_deref().filter(|_| with_report).unwrap_or_default();
    let files = work.files.join(", ");
    let mut lines = fields([("Goal", goal, 4), ("Its own report", report, 6), ("Files changed", &files, 2)]);
    let turns = &work.turns[work.turns.len().saturating_sub(TURNS)..];
    for (at, turn) in turns.iter().enumerate() {
        // A turn that was cut short has no summing up, so its last few remarks stand in.
        let (weight, remarks) = if at + 1 == turns.len() { (4, 4) } else { (2, 1) };
        let prompt = if at == 0 && turn.prompt == goal { "" } else { turn.prompt.as_str() };
        let said = turn.reply_parts[turn.reply_parts.len().saturating_sub(remarks)..].iter();
        lines.extend(fields([("User", prompt, weight)]));
        lines.extend(fields(said.map(|remark| ("Agent", remark.as_str(), weight))));
    }
    if let Some(last) = turns.last() {
        let unanswered = if last.reply_parts.is_empty() { "the last prompt was never answered" } else { "" };
        let ending = |items: &[String]| items[items.len().saturating_sub(5)..].join("; ");
        let (ran, failed) = (ending(&last.commands), ending(&last.failures));
        lines.extend(fields([
            ("Last commands", &*ran, 1),
            ("Failed in the last turn", &failed, 2),
            ("Unfinished", unanswered, 9),
        ]));
    }
    let mut section = Section::new("session: its goal, then its last turns in order", lines, 6);
    section
        .attributes
        .extend([("agent", work.agent.clone()), ("last_active", describe::time(work.last_active))]);
    section
}

/// The latest handoff and the last entries, oldest first.
fn thread_sections(history: &History) -> Vec<Section> {
    let (handoff, last) = (history.latest_handoff(), history.entries.len().saturating_sub(THREAD_ENTRIES));
    let shown = history.entries.iter().enumerate().filter(|(at, _)| *at >= last || Some(*at) == handoff);
    let sections = shown.map(|(at, entry)| {
        let lines = entry.text.split("\n\n").map(|paragraph| Line::new("", paragraph, 1)).collect();
        let mut section = Section::new(entry.kind(), lines, if Some(at) == handoff { 6 } else { 1 });
        section.attributes.extend(history.thread.as_ref().map(|thread| ("thread", thread.title.clone())));
        section.attributes.extend(entry.harness.clone().map(|harness| ("harness", harness)));
        section.attributes.push(("at", describe::time(entry.time)));
        if let Origin::Page { is_pushed: true, pushed_by, .. } = &entry.origin {
            section.attributes.extend(quote::provenance(pushed_by.as_ref()));
        }
        section
    });
    sections.collect()
}
