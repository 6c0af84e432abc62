//! What agents reported: the thread that is open, and the latest session that is in none.

use ctx_pages::PageType;
use ctx_pages::text::clip;
use ctx_store::SyncState;
use ctx_store::recall::Shelf;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::recap::{Exchange, Recap};
use crate::ingest::ReportedSession;
use crate::threads::{History, Origin, Status};
use crate::{Error, Project, Result};

const FIELD_BYTES: usize = 1500;

#[derive(Default, Serialize, Deserialize)]
pub struct Reported {
    pub thread: Option<OpenThread>,
    pub loose: Option<Recap>,
}

/// Only this machine's own sessions are quoted. What a teammate wrote is pointed to, like any page of theirs.
#[derive(Debug, Serialize, Deserialize)]
pub struct OpenThread {
    /// `None` for a handoff that was saved to no thread.
    pub title: Option<String>,
    pub harness: String,
    pub at: Timestamp,
    pub is_handoff: bool,
    pub summary: String,
    pub state: String,
    pub open_items: Vec<String>,
    pub key_decisions: Vec<String>,
    pub gotchas: Vec<String>,
    pub suggested_first_prompt: String,
    /// The summary of the latest session after the handoff.
    pub since: Option<String>,
    /// Its shared page has later entries.
    pub has_news: bool,
    /// Every name of the sessions quoted.
    pub sessions: Vec<String>,
}

impl Project {
    pub(super) fn make_reported(&self) -> Result<Reported> {
        self.recall_files()?.shelve(Shelf::Reports, || {
            let mut sources =
                vec![self.layout.store().join(PageType::Source.folder()), SyncState::path(&self.layout)];
            let Some(newest) = self.readable_memory()?.read_reports(|reports| reports.newest(1))?.pop()
            else {
                return Ok((Reported::default(), Vec::new()));
            };
            let history = self.own_open_history()?;
            let page = history.as_ref().and_then(|history| history.thread.as_ref()?.page.as_ref());
            sources.extend(page.map(|page| self.layout.store().join(page.to_string())));
            let thread = history.map(|history| self.open_thread(&history)).transpose()?.flatten();
            let is_loose =
                newest.thread.is_none() && thread.as_ref().is_none_or(|it| !it.sessions.contains(&newest.id));
            Ok((Reported { thread, loose: is_loose.then(|| recap_of(newest)) }, sources))
        })
    }

    /// The latest work that is not closed and that this machine had a part in.
    fn own_open_history(&self) -> Result<Option<History>> {
        let is_own =
            |history: &History| history.entries.iter().any(|it| matches!(it.origin, Origin::Reported { .. }));
        match self.thread_history(None) {
            Ok(latest) if is_own(&latest) => return Ok(Some(latest)),
            Ok(_) => {}
            Err(Error::NoThread(_)) => return Ok(None),
            Err(error) => return Err(error),
        }
        for thread in self.threads()?.into_iter().filter(|thread| thread.status == Status::Active) {
            if self.memory()?.read_reports(|reports| reports.count_in_thread(&thread.title))? > 0 {
                return self.thread_history(Some(&thread.title)).map(Some);
            }
        }
        Ok(None)
    }

    fn open_thread(&self, history: &History) -> Result<Option<OpenThread>> {
        let report = |at: usize| match &history.entries[at].origin {
            Origin::Reported { id, .. } => {
                self.memory().ok()?.read_reports(|reports| reports.session(id)).ok()?
            }
            Origin::Page { .. } => None,
        };
        let Some(latest) = (0..history.entries.len()).rev().find_map(report) else { return Ok(None) };
        let chief = history.latest_handoff().and_then(report).unwrap_or_else(|| latest.clone());
        let (digest, later) = (&chief.digest, (latest.id != chief.id).then_some(&latest.digest));
        let text = |text: &str| clip(text, FIELD_BYTES).into_owned();
        let list =
            |items: &[String]| items.iter().take(12).map(|item| clip(item, 300).into_owned()).collect();
        Ok(Some(OpenThread {
            title: history.thread.as_ref().map(|thread| thread.title.clone()),
            harness: chief.harness.clone(),
            at: chief.updated_at,
            is_handoff: digest.handoff,
            summary: text(&digest.summary),
            state: text(digest.state.as_deref().unwrap_or_default()),
            open_items: list(
                &later.filter(|later| !later.open_items.is_empty()).unwrap_or(digest).open_items,
            ),
            key_decisions: list(&digest.key_decisions),
            gotchas: list(&digest.gotchas),
            suggested_first_prompt: text(digest.suggested_first_prompt.as_deref().unwrap_or_default()),
            since: later.map(|later| text(&later.summary)),
            has_news: history
                .entries
                .iter()
                .any(|it| matches!(it.origin, Origin::Page { .. }) && it.time > latest.updated_at),
            sessions: [&chief, &latest].into_iter().flat_map(ReportedSession::names).collect(),
        }))
    }
}

fn recap_of(report: ReportedSession) -> Recap {
    let digest = &report.digest;
    let lists = [("Decided", &digest.key_decisions), ("Still open", &digest.open_items)];
    let said = lists
        .iter()
        .filter(|(_, items)| !items.is_empty())
        .map(|(label, items)| format!("{label}: {}", items.join("; ")));
    Recap {
        id: report.native_id.clone().unwrap_or_else(|| report.session_id.clone()),
        agent: report.harness.clone(),
        branch: None,
        started: digest.started_at.unwrap_or(report.ingested_at),
        last_active: report.last_active(),
        about: clip(&digest.summary, FIELD_BYTES).into_owned(),
        turns: said.map(|said| Exchange::new("", &said)).collect(),
        files_changed: digest.files_touched.iter().take(12).cloned().collect(),
    }
}
