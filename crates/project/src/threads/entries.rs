//! The entries of a thread: this machine's sessions, and the sections of its page that others wrote.

use std::collections::HashMap;

use ctx_pages::{ContentHash, Page, PagePath};
use ctx_store::reported::{ReportedSession, Reports};
use ctx_store::{Stamp, SyncState};
use jiff::{SignedDuration, Timestamp};
use serde::Serialize;

use super::page::{self, Heading};
use super::share::ThreadPage;
use crate::ingest::{Door, body};
use crate::{Project, Result};

#[derive(Debug, Clone, Serialize)]
pub struct Entry {
    /// `None` for a note that a person added to the page.
    pub harness: Option<String>,
    pub time: Timestamp,
    pub handoff: bool,
    #[serde(flatten)]
    pub origin: Origin,
    pub text: String,
}

#[derive(Debug, Clone, Serialize)]
#[serde(untagged)]
pub enum Origin {
    Reported {
        id: String,
        session_id: String,
        door: Door,
        continues_from: Option<String>,
    },
    /// Only `pushed_by` is vouched for; the rest of such an entry is the page's own claim.
    Page {
        page: PagePath,
        is_pushed: bool,
        pushed_by: Option<Stamp>,
        is_edited: bool,
    },
}

impl Entry {
    pub fn kind(&self) -> &'static str {
        match self.harness {
            Some(_) if self.handoff => "handoff",
            Some(_) => "session",
            None => "note",
        }
    }

    pub(super) fn of(session: &ReportedSession) -> Entry {
        Entry {
            harness: Some(session.harness.clone()),
            time: session.updated_at,
            handoff: session.digest.handoff,
            origin: Origin::Reported {
                id: session.id.clone(),
                session_id: session.session_id.clone(),
                door: session.door,
                continues_from: session.continues_from.clone(),
            },
            text: body(&session.digest),
        }
    }
}

impl Project {
    /// The sections of a page, but for copies of sessions that this machine has itself.
    pub(super) fn entries_in(
        &self,
        shared: &ThreadPage,
        state: &SyncState,
        reports: &Reports,
    ) -> Result<Vec<Entry>> {
        let path = &shared.path;
        let is_pushed = state.page_shas.contains_key(path);
        let is_edited = state.page_hashes.get(path) != Some(&ContentHash::of(&shared.text));
        let pushed_by = self.pushed_by(path).filter(|_| is_pushed);
        // A page cannot stay the latest by claiming a time to come. The remote's clock counts whole seconds.
        let pushed_at = pushed_by.as_ref().filter(|_| !is_edited).map(|stamp| stamp.time);
        let latest = pushed_at.and_then(|time| time.checked_add(SignedDuration::from_secs(1)).ok());
        let latest = latest.unwrap_or_else(Timestamp::now);
        let updated = Page::parse(&shared.text).meta().updated.or(pushed_at).unwrap_or_default();

        let mut entries = Vec::new();
        for section in page::parts(&shared.body) {
            let heading = Heading::parse(&section.heading);
            let own = heading.as_ref().map(|heading| reports.revisions(&heading.id)).transpose()?;
            if own.iter().flatten().any(|revision| page::is_copy_of(&section, &revision.session)) {
                continue;
            }
            let text = match heading {
                Some(_) => page::unquoted(section.content),
                None => format!("{}\n{}", section.heading, section.content.trim()),
            };
            entries.push(Entry {
                time: heading.as_ref().map_or(updated, |heading| heading.time).min(latest),
                handoff: heading.as_ref().is_some_and(|heading| heading.is_handoff),
                harness: heading.map(|heading| ctx_redact::redact(&heading.harness).into_owned()),
                origin: Origin::Page {
                    page: path.clone(),
                    is_pushed,
                    pushed_by: pushed_by.clone(),
                    is_edited,
                },
                // A person's own file may hold a secret.
                text: ctx_redact::redact(text.trim()).into_owned(),
            });
        }
        Ok(entries)
    }
}

/// Oldest first, except that a session never comes before the one that it continues.
pub(super) fn in_order(mut entries: Vec<Entry>) -> Vec<Entry> {
    entries.sort_by_key(|entry| entry.time);
    let continued = predecessors(&entries);
    let mut waiting: Vec<_> = entries.into_iter().map(Some).collect();
    let mut ordered = Vec::new();
    for first in 0..waiting.len() {
        // Each entry is taken once, which also ends a cycle.
        let lineage = std::iter::successors(Some(first), |at| continued[*at]);
        let newest_first: Vec<_> = lineage.map_while(|at| waiting[at].take()).collect();
        ordered.extend(newest_first.into_iter().rev());
    }
    ordered
}

/// For each entry, the position of the one that it continues.
pub(super) fn predecessors(entries: &[Entry]) -> Vec<Option<usize>> {
    let (mut positions, mut continued) = (HashMap::new(), vec![None; entries.len()]);
    for (at, entry) in entries.iter().enumerate() {
        if let Origin::Reported { id, session_id, continues_from, .. } = &entry.origin {
            positions.extend([(id, at), (session_id, at)]);
            continued[at] = continues_from.as_ref();
        }
    }
    continued.into_iter().map(|id| positions.get(id?).copied()).collect()
}
