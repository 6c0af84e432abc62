//! Chooses what a session is told as it starts.

use std::path::Path;
use std::time::Duration;

use ctx_agents::Agent;
use ctx_pages::PagePath;
use ctx_store::Memory;
use ctx_store::buffers::SessionId;
use ctx_store::recall::{Given, Kind, RecallFiles, Shelf, Trail};
use jiff::{SignedDuration, Timestamp};
use serde::Serialize;

use super::cards::{Candidate, Card, Cards, Focus};
use super::open_work::{OpenThread, Reported};
use super::recap::{Recap, Recaps, is_on};
use super::{Deadline, words};
use crate::anchors::Verdicts;
use crate::anchors::describe::label;
use crate::capture::branch_at;
use crate::{Project, Result};

pub const BRIEF_BYTES: usize = 4000;
const SESSIONS: usize = 3;
const CHANGES: usize = 5;
const PAGES: usize = 6;
const MANY_PAGES: usize = 1000;
/// With no session to measure from, a teammate's change is news for this long.
const NEWS_FOR: SignedDuration = SignedDuration::from_hours(14 * 24);

/// Whom a brief is for.
#[derive(Clone, Copy)]
pub enum Reader<'a> {
    /// A person, or a tool call. Either would rather wait than go without.
    Patient,
    /// This session's hook, which a refresh follows.
    Session(&'a SessionId),
    /// An MCP client that is starting. It gets what is at hand, in this many bytes.
    Starting(usize),
}

#[derive(Debug, Default, Serialize)]
pub struct Brief {
    /// Empty when there is nothing to say.
    pub text: String,
    pub branch: Option<String>,
    pub thread: Option<OpenThread>,
    /// The latest first.
    pub sessions: Vec<Recap>,
    pub changed_by_teammates: Vec<Card>,
    pub pages: Vec<Card>,
    pub total_pages: usize,
    /// The parts that could not be read. Each costs only itself.
    pub problems: Vec<String>,
}

impl Brief {
    /// Its record, which names what it quotes so that erasing those erases this.
    pub(super) fn as_given(&self) -> Given {
        let reported = self.thread.iter().flat_map(|thread| &thread.sessions);
        let pages = self.changed_by_teammates.iter().chain(&self.pages);
        Given {
            sessions: reported.chain(self.sessions.iter().map(|recap| &recap.id)).cloned().collect(),
            pages: pages.map(|card| card.path.to_string()).collect(),
            ..Given::new(Kind::Brief, self.text.clone())
        }
    }

    fn focus(&self) -> Focus {
        let thread = self.thread.iter().flat_map(|it| it.title.iter().chain(&it.open_items));
        let sessions = self.sessions.iter().take(1).flat_map(|recap| {
            [&recap.about]
                .into_iter()
                .chain(&recap.files_changed)
                .chain(recap.turns.iter().rev().map(|turn| &turn.user))
        });
        let branch = self.branch.iter().filter(|name| !matches!(name.as_str(), "main" | "master"));
        Focus::of(branch.chain(sessions).chain(thread).map(String::as_str))
    }

    fn note<T>(&mut self, part: Result<Option<T>>) -> Option<T> {
        part.map_err(|error| self.problems.push(error.to_string())).ok()?
    }

    fn choose_pages(
        &mut self,
        Cards { mut candidates, total }: Cards,
        doubts_among: impl Fn(&[&PagePath]) -> Verdicts,
    ) -> Vec<Candidate> {
        let doubts = doubts_among(&Vec::from_iter(candidates.iter().map(|it| &it.card.path)));
        for Candidate { card, .. } in &mut candidates {
            card.caveat = label(doubts.get(&card.path).copied(), None);
        }
        let last_start = self.sessions.first().map(|recap| recap.started);
        let is_news = |it: &mut Candidate| {
            it.card.is_teammates
                && last_start
                    .map_or(it.card.updated > Timestamp::now() - NEWS_FOR, |start| it.arrived() >= start)
        };
        let mut news: Vec<_> = candidates.extract_if(.., is_news).collect();
        news.sort_by_key(Candidate::by_news);
        candidates.extend(news.drain(CHANGES.min(news.len())..));
        self.focus().rank(&mut candidates);
        candidates.truncate(PAGES);
        let cards = |chosen: &[Candidate]| chosen.iter().map(|it| it.card.clone()).collect();
        (self.changed_by_teammates, self.pages, self.total_pages) = (cards(&news), cards(&candidates), total);
        [news, candidates].concat()
    }
}

impl Project {
    /// The brief for someone who works in `folder`.
    pub fn brief(&self, folder: &Path, reader: Reader) -> Result<Brief> {
        if self.layout.is_paused() {
            return Ok(Brief::default());
        }
        let (patience, bytes, own) = match reader {
            Reader::Patient => (None, BRIEF_BYTES - "\n".len(), None),
            Reader::Session(own) => (Some(Duration::from_secs(2)), BRIEF_BYTES - "\n".len(), Some(own)),
            Reader::Starting(bytes) => (Some(Duration::from_millis(20)), bytes, None),
        };
        let (files, deadline) = (self.recall_files()?, Deadline::after(patience));
        let mut brief =
            Brief { branch: branch_at(&std::path::absolute(folder).unwrap_or_default()), ..Brief::default() };

        let mut visits =
            brief.note(Trail::new(&self.layout).visits().map(Some).map_err(Into::into)).unwrap_or_default();
        visits.retain(|visit| Some(&visit.session) != own);
        let mut recaps = files.shelved(Shelf::Sessions);
        // The other agents' hooks hear the words of a turn.
        let unbuffered =
            visits.iter().filter(|visit| matches!(visit.agent, Agent::Copilot | Agent::OpenClaw));
        if !matches!(reader, Reader::Starting(_))
            && self.needs_scan(&files, recaps.as_ref(), unbuffered, own.is_some())
        {
            brief.note(self.before(Deadline::after(patience.map(|all| all / 2)), Project::scan_for_recall));
            // What a scan finds in a sandbox never reaches the shelf.
            let is_borrowed = own.is_none() && self.readable_memory().is_ok_and(Memory::is_borrowed);
            recaps = files.shelved(Shelf::Sessions).filter(|_| !is_borrowed);
        }
        let reported = files
            .shelved(Shelf::Reports)
            .or_else(|| brief.note(self.before(deadline, Project::make_reported)));
        let Reported { thread, loose } = reported.unwrap_or_default();
        brief.thread = thread;

        let mut sessions = self.scanned_sessions(recaps, &mut brief, deadline);
        sessions = self.with_visits(sessions, &visits, brief.branch.as_deref(), SESSIONS + 1);
        if let Some(loose) = loose.filter(|loose| sessions.iter().all(|recap| recap.id != loose.id)) {
            sessions.insert(sessions.partition_point(|recap| recap.last_active > loose.last_active), loose);
        }
        sessions.retain(|recap| own != Some(&SessionId::new(&recap.id)));
        brief.sessions = on_branch(sessions, brief.branch.as_deref());

        let doubts = |pages: &[&PagePath]| self.cached_doubts_among(folder, pages);
        let shelved = files.shelved(Shelf::Pages).map(|cards| brief.choose_pages(cards, doubts));
        if shelved.is_none_or(|chosen| !chosen.iter().all(Candidate::is_current)) {
            let focus = brief.focus();
            let stand_in = matches!(reader, Reader::Starting(_)).then(|| stand_in_cards(&files)).flatten();
            let deadline = if stand_in.is_some() { Deadline::after(Some(Duration::ZERO)) } else { deadline };
            let cards = brief.note(self.before(deadline, move |project| project.make_cards(&focus)));
            brief.choose_pages(cards.or(stand_in).unwrap_or_default(), doubts);
        }
        brief.text = words::brief(&brief, bytes);
        Ok(brief)
    }

    /// Records a brief that reached `session` through MCP, where no hook saw it.
    pub fn note_briefed(&self, session: &str, brief: &Brief) -> Result<()> {
        let (session, given) = (SessionId::new(session), brief.as_given());
        let log = self.recall_files()?.given_log(&session)?;
        let is_wanted = given.bytes > 0 && !self.is_removed(&session) && !self.quotes_removed(&given);
        Ok(log.add(is_wanted.then_some(given).as_slice())?)
    }

    fn scanned_sessions(&self, shelved: Option<Recaps>, brief: &mut Brief, deadline: Deadline) -> Vec<Recap> {
        let recaps = shelved.or_else(|| brief.note(self.before(deadline, Project::make_recaps)));
        let Recaps { mut sessions, other_branches, .. } = recaps.unwrap_or_default();
        if let Some(branch) = brief.branch.clone().filter(|branch| other_branches.contains(branch)) {
            sessions.retain(|recap| recap.branch.as_ref() != Some(&branch));
            let own = brief.note(self.before(deadline, move |project| project.recaps(Some(&branch))));
            sessions.extend(own.unwrap_or_default().sessions);
        }
        sessions
    }

    /// Makes every part again, with the pages chosen for the work in `folder`.
    pub(super) fn prepare_brief(&self, folder: &Path) -> Result<()> {
        self.make_reported()?;
        self.make_cards(&self.brief(folder, Reader::Patient)?.focus()).map(drop)
    }
}

/// In a store too large to go through while a client starts, the last cards whose pages have not changed.
fn stand_in_cards(files: &RecallFiles) -> Option<Cards> {
    let mut cards: Cards = files.last_shelved(Shelf::Pages)?;
    cards.candidates.retain(Candidate::is_current);
    (cards.total > MANY_PAGES).then_some(cards)
}

/// The latest sessions on the branch. If it has none, the subject of the latest on any.
fn on_branch(mut sessions: Vec<Recap>, here: Option<&str>) -> Vec<Recap> {
    if sessions.iter().any(|recap| is_on(recap.branch.as_deref(), here)) {
        sessions.retain(|recap| is_on(recap.branch.as_deref(), here));
        sessions.truncate(SESSIONS);
        return sessions;
    }
    sessions
        .into_iter()
        .take(1)
        .map(|recap| Recap { turns: Vec::new(), files_changed: Vec::new(), ..recap })
        .collect()
}
