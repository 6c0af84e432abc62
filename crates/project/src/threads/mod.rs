//! Threads: named work that goes on across sessions, tools and people.

mod entries;
mod loose;
mod page;
mod share;
mod title;

use std::cmp::Reverse;
use std::collections::BTreeMap;

use ctx_pages::PagePath;
use ctx_pages::text::clip;
use ctx_store::reported::Thread;
use jiff::Timestamp;
use serde::Serialize;

use crate::{Project, Result, describe};
pub use entries::{Entry, Origin};
pub use share::Shared;
pub(crate) use share::ThreadPage;

const MOST_CANDIDATES: usize = 10;

#[derive(Debug, Clone, Serialize)]
pub struct Summary {
    pub title: String,
    pub status: Status,
    pub sessions: usize,
    pub last_active: Timestamp,
    pub last_harness: Option<String>,
    pub page: Option<PagePath>,
    /// What its page adds to this machine's sessions.
    #[serde(skip)]
    from_page: Vec<Entry>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Active,
    /// Nothing has been added since it was closed.
    Closed,
}

#[derive(Debug, Serialize)]
pub struct History {
    /// `None` for a handoff that was saved to no thread.
    #[serde(flatten)]
    pub thread: Option<Summary>,
    /// Oldest first.
    pub entries: Vec<Entry>,
}

impl History {
    /// Its position among the entries. One that another handoff descends from is never the latest.
    pub fn latest_handoff(&self) -> Option<usize> {
        let entries = &self.entries;
        let mut is_superseded = vec![false; entries.len()];
        for (at, predecessor) in entries::predecessors(entries).into_iter().enumerate().rev() {
            // Only in a cycle does a predecessor come later.
            if let Some(predecessor) = predecessor.filter(|predecessor| *predecessor < at) {
                is_superseded[predecessor] |= entries[at].handoff || is_superseded[at];
            }
        }
        (0..entries.len())
            .filter(|at| entries[*at].handoff && !is_superseded[*at])
            .max_by_key(|at| entries[*at].time)
    }
}

/// No one thread was meant.
#[derive(Debug, thiserror::Error)]
#[error("{}{}", .doubt, .candidates.iter().map(|thread| format!("\n- {}", thread.line())).collect::<String>())]
pub struct Miss {
    pub doubt: Doubt,
    pub candidates: Vec<Summary>,
}

#[derive(Debug, thiserror::Error)]
pub enum Doubt {
    #[error(
        "no threads yet. A session saved with a thread title starts one, and a pull fetches those that teammates shared"
    )]
    NoThreads,
    #[error("every thread is closed; name one to resume it:")]
    AllClosed,
    #[error("no thread matches {0:?}. These are the nearest:")]
    NoMatch(String),
    #[error("several threads match {0:?}; give more of the title:")]
    Several(String),
}

impl Summary {
    pub fn line(&self) -> String {
        let harness = self
            .last_harness
            .as_ref()
            .map(|harness| format!(" in {}", clip(harness, 40)))
            .unwrap_or_default();
        let shared = if self.page.is_some() { ", shared" } else { "" };
        let closed = if self.status == Status::Closed { ", closed" } else { "" };
        let time = describe::time(self.last_active);
        format!(
            "\"{}\": {} session(s), last active {time}{harness}{shared}{closed}",
            self.title, self.sessions
        )
    }

    fn new(title: &str) -> Summary {
        Summary {
            title: title.to_owned(),
            status: Status::Active,
            sessions: 0,
            last_active: Timestamp::MIN,
            last_harness: None,
            page: None,
            from_page: Vec::new(),
        }
    }

    fn count(&mut self, sessions: usize, time: Timestamp, harness: Option<&String>) {
        self.sessions += sessions;
        if time >= self.last_active {
            self.last_active = time;
            self.last_harness = harness.cloned().or(self.last_harness.take());
        }
    }
}

impl Project {
    /// This machine's threads and those in pages, the last active first.
    pub fn threads(&self) -> Result<Vec<Summary>> {
        let pages =
            self.remembered(|warm| &warm.thread_pages, || self.pages_stamp(), || self.thread_pages())?;
        let state = if pages.is_empty() { Default::default() } else { self.sync_state()? };
        self.memory()?.read_reports(|reports| {
            let (own, mut threads) = (reports.threads()?, BTreeMap::new());
            for Thread { title, .. } in &own {
                let mut thread = Summary::new(title);
                if let Some(newest) = reports.in_thread(title, 1)?.pop() {
                    thread.count(reports.count_in_thread(title)?, newest.updated_at, Some(&newest.harness));
                }
                threads.insert(Thread::key(title), thread);
            }
            for shared in pages.iter() {
                let thread =
                    threads.entry(Thread::key(&shared.title)).or_insert_with(|| Summary::new(&shared.title));
                thread.page.get_or_insert_with(|| shared.path.clone());
                for entry in self.entries_in(shared, &state, reports)? {
                    thread.count(entry.harness.iter().len(), entry.time, entry.harness.as_ref());
                    thread.from_page.push(entry);
                }
            }
            for Thread { title, closed_at, .. } in &own {
                let thread = threads.get_mut(&Thread::key(title));
                if let Some(thread) = thread.filter(|thread| *closed_at >= Some(thread.last_active)) {
                    thread.status = Status::Closed;
                }
            }
            let mut threads: Vec<_> =
                threads.into_values().filter(|own| own.sessions + own.from_page.len() > 0).collect();
            threads.sort_by_key(|thread| Reverse(thread.last_active));
            Ok(threads)
        })
    }

    /// The history of the thread that `query` means, or with none of the latest work that is not closed.
    pub fn thread_history(&self, query: Option<&str>) -> Result<History> {
        let thread = match query {
            Some(query) => self.find_thread(query)?,
            None => {
                let threads = self.threads()?;
                let open = threads.iter().find(|thread| thread.status == Status::Active).cloned();
                // Resuming an older thread instead would be the wrong work.
                let since =
                    open.as_ref().or(threads.first()).map_or(Timestamp::MIN, |thread| thread.last_active);
                let loose = self.memory()?.read_reports(|reports| loose::latest_work(reports, since))?;
                if !loose.is_empty() {
                    let entries = entries::in_order(loose.iter().map(Entry::of).collect());
                    return Ok(History { thread: None, entries });
                }
                open.ok_or_else(|| miss(Doubt::AllClosed, threads))?
            }
        };
        self.history_of(thread)
    }

    pub fn history_of(&self, thread: Summary) -> Result<History> {
        let sessions = self.memory()?.read_reports(|reports| reports.in_thread(&thread.title, usize::MAX))?;
        let entries = sessions.iter().rev().map(Entry::of).chain(thread.from_page.iter().cloned());
        Ok(History { entries: entries::in_order(entries.collect()), thread: Some(thread) })
    }

    /// Keeps a thread from being resumed unasked on this machine, until something is added. Returns its title.
    pub fn close_thread(&self, query: &str) -> Result<String> {
        let Summary { title, last_active, .. } = self.find_thread(query)?;
        self.memory()?.change_reports(|reports| {
            let now = Timestamp::now();
            let created_at = reports.thread(&title)?.map_or(now, |thread| thread.created_at);
            reports.put_thread(&Thread {
                title: title.clone(),
                created_at,
                closed_at: Some(now.max(last_active)),
            })
        })?;
        Ok(title)
    }

    /// The thread with this very title, and never one that is only like it.
    pub fn thread_titled(&self, title: &str) -> Result<Summary> {
        let (mut threads, key) = (self.threads()?, Thread::key(title));
        match threads.iter().position(|thread| Thread::key(&thread.title) == key) {
            Some(at) => Ok(threads.swap_remove(at)),
            None => Err(miss(Doubt::NoMatch(clip(title, 200).into()), threads).into()),
        }
    }

    /// Erases what agents on this machine reported to a thread. What others wrote in its page stays.
    pub fn erase_thread(&self, title: &str) -> Result<()> {
        let title = self.thread_titled(title)?.title;
        let sessions = self.memory()?.read_reports(|reports| reports.in_thread(&title, usize::MAX))?;
        sessions.iter().try_for_each(|session| self.erase_reported(&session.id).map(drop))
    }

    fn find_thread(&self, query: &str) -> Result<Summary> {
        // Titles are stored redacted, and none is this long.
        let query = clip(&ctx_redact::redact_prefix(query.trim(), 1_001), 1_000).into_owned();
        let mut threads = self.threads()?;
        let titles: Vec<_> = threads.iter().map(|thread| thread.title.as_str()).collect();
        match if query.is_empty() { Vec::new() } else { title::best(&query, &titles) }[..] {
            [only] => Ok(threads.swap_remove(only)),
            [] => {
                threads.sort_by_cached_key(|thread| Reverse(title::overlap(&query, &thread.title)));
                Err(miss(Doubt::NoMatch(query), threads).into())
            }
            ref several => {
                Err(miss(Doubt::Several(query), several.iter().map(|at| threads[*at].clone()).collect())
                    .into())
            }
        }
    }
}

fn miss(doubt: Doubt, mut candidates: Vec<Summary>) -> Miss {
    candidates.truncate(MOST_CANDIDATES);
    Miss { doubt: if candidates.is_empty() { Doubt::NoThreads } else { doubt }, candidates }
}
