//! What this machine has that the remote lacks, found without the network.

use std::collections::{BTreeMap, BTreeSet};

use ctx_pages::merge::first_marker_line;
use ctx_pages::{ContentHash, Page, PagePath, Sha, check_content, purge};
use ctx_store::{DraftMark, PageText, SyncState, Version};
use serde::Serialize;

use super::{Engine, draft_of};
use crate::{Replica, Result};

/// Why a changed page stays on this machine.
#[derive(Debug, Clone, PartialEq, Serialize, thiserror::Error)]
#[serde(rename_all = "snake_case", tag = "reason")]
pub enum Hold {
    #[error("it is marked private")]
    Private,
    #[error(
        "line {line} is a conflict marker; keep the text that is right, delete the markers, and push again"
    )]
    Markers { line: usize },
    #[error(
        "line {line} seems to hold a secret ({kind}); remove it, or write a placeholder such as <password>"
    )]
    Secret { line: usize, kind: &'static str },
    #[error("line {line} holds a secret that the repo's owner has purged; remove it")]
    Purged { line: usize },
    #[error("its name holds a secret that the repo's owner has purged; rename it with `ctx mv`")]
    PurgedName,
    #[error("{problem}")]
    Invalid { problem: String },
}

#[derive(Debug, Clone, PartialEq)]
pub struct Change {
    pub text: String,
    /// The remote is not known to have the page.
    pub is_new: bool,
    pub hold: Option<Hold>,
    /// The last push met a true conflict.
    pub is_conflicted: bool,
    /// Why the remote refused this very text.
    pub refusal: Option<String>,
}

#[derive(Debug, Default)]
pub struct Survey {
    pub changed: BTreeMap<PagePath, Change>,
    pub unchanged: BTreeSet<PagePath>,
    /// Pages to remove at the next push, with their new path if they were renamed.
    pub removed: BTreeMap<PagePath, Option<PagePath>>,
    /// Synced pages whose file is gone without `ctx rm`. They stay on the remote.
    pub missing: BTreeSet<PagePath>,
    pub last_pull_sha: Option<Sha>,
    /// The remote that all of this is measured against.
    pub remote: Option<String>,
}

impl Survey {
    /// Compares each of `paths` with the version that it builds on, unless it is known to be `unchanged`.
    pub fn of(
        mut paths: Vec<PagePath>,
        unchanged: BTreeSet<PagePath>,
        state: &SyncState,
        read: impl Fn(&PagePath) -> ctx_store::Result<Option<PageText>>,
        base_text: impl Fn(&PagePath) -> Option<String>,
    ) -> Survey {
        paths.retain(|path| !unchanged.contains(path));
        let (last_pull_sha, remote) = (state.last_pull_sha, state.remote.clone());
        let mut survey = Survey { unchanged, last_pull_sha, remote, ..Survey::default() };
        for path in paths {
            let Some(page) = read(&path).transpose() else { continue };
            match Change::of(&path, page, state, || base_text(&path)) {
                Some(change) => drop(survey.changed.insert(path, change)),
                None => drop(survey.unchanged.insert(path)),
            }
        }
        let removals = state.removals.iter().filter(|(path, _)| !survey.has(path));
        survey.removed = removals.map(|(path, removal)| (path.clone(), removal.moved_to.clone())).collect();
        let missing =
            state.page_shas.keys().filter(|path| !survey.has(path) && !survey.removed.contains_key(path));
        survey.missing = missing.cloned().collect();
        survey
    }

    pub fn has(&self, path: &PagePath) -> bool {
        self.changed.contains_key(path) || self.unchanged.contains(path)
    }
}

impl Change {
    /// `None` if `page` is the version that it builds on.
    pub fn of(
        path: &PagePath,
        page: ctx_store::Result<PageText>,
        state: &SyncState,
        base_text: impl FnOnce() -> Option<String>,
    ) -> Option<Change> {
        let invalid = |problem: &dyn ToString| Some(Hold::Invalid { problem: problem.to_string() });
        let (text, flaw) = match page {
            Ok(PageText { text, is_exact: true }) => (text, None),
            Ok(PageText { text, .. }) => (text, invalid(&"it is not UTF-8 or UTF-16 text; save it as UTF-8")),
            Err(error) => (String::new(), invalid(&error)),
        };
        let hash = ContentHash::of(&text);
        if flaw.is_none() && state.page_hashes.get(path) == Some(&hash) {
            return None;
        }
        let hold = if Page::parse(&text).is_private() {
            Some(Hold::Private)
        } else if let Some(start) = purge::find(&state.purges, &text) {
            Some(Hold::Purged { line: line_at(&text, start) })
        } else if purge::find(&state.purges, path.slug.as_str()).is_some() {
            Some(Hold::PurgedName)
        } else if text.trim().is_empty() {
            flaw.or_else(|| invalid(&"it is empty; write something, or remove it with `ctx rm`"))
        } else {
            flaw.or_else(|| invalid(&check_content(&text).err()?)).or_else(|| unsafe_line(&text, base_text))
        };
        Some(Change {
            is_new: !state.page_shas.contains_key(path),
            hold,
            is_conflicted: state.conflicts.contains_key(path),
            refusal: state
                .refusals
                .get(path)
                .filter(|refusal| refusal.hash == hash)
                .map(|refusal| refusal.error.clone()),
            text,
        })
    }
}

/// A marker or a secret that this edit would be the first to send. What the remote has already is no reason to hold it.
fn unsafe_line(text: &str, base_text: impl FnOnce() -> Option<String>) -> Option<Hold> {
    let (marker, secrets) = (first_marker_line(text), ctx_redact::find(text));
    if marker.is_none() && secrets.is_empty() {
        return None;
    }
    let base = base_text().unwrap_or_default();
    let openings = |text: &str| text.lines().filter(|line| line.starts_with("<<<<<<<")).count();
    if let Some(line) =
        marker.filter(|_| first_marker_line(&base).is_none() || openings(text) > openings(&base))
    {
        return Some(Hold::Markers { line });
    }
    let known: BTreeSet<&str> =
        ctx_redact::find(&base).into_iter().map(|secret| &base[secret.range]).collect();
    let secret = secrets.into_iter().find(|secret| !known.contains(&text[secret.range.clone()]))?;
    Some(Hold::Secret { line: line_at(text, secret.range.start), kind: secret.kind })
}

fn line_at(text: &str, offset: usize) -> usize {
    text[..offset].matches('\n').count() + 1
}

impl<R: Replica> Engine<R> {
    /// Surveys the pages, and brings the copies of unpushed ones up to date for the next `save`.
    pub fn survey(&mut self) -> Result<Survey> {
        let paths = self.replica.paths();
        self.drop_void_removals();
        self.mark_vacated()?;
        let unchanged = self.replica.holding(&self.state.page_hashes);
        let read = |path: &PagePath| self.replica.read(path);
        let survey =
            Survey::of(paths, unchanged, &self.state, read, |path| self.base_text(path).ok().flatten());
        self.state.conflicts.retain(|path, _| survey.changed.contains_key(path));

        let mut marks = self.replica.draft_marks()?;
        for (path, change) in survey.changed.iter().filter(|(_, change)| !change.text.trim().is_empty()) {
            let base = self.state.page_hashes.get(path).copied();
            if marks.remove(path) != Some(DraftMark { file: Some(ContentHash::of(&change.text)), base }) {
                self.record_mut(path)?.draft = Some(draft_of(&change.text, base));
            }
        }
        for (path, mark) in marks {
            if survey.unchanged.contains(&path) {
                self.drop_draft(&path)?;
            } else if mark.file.is_some() && !survey.has(&path) {
                self.mark_draft_gone(&path)?;
            }
        }
        Ok(survey)
    }

    /// For a file that equals its base. After a crash the record may hold another base, so the file replaces that.
    fn drop_draft(&mut self, path: &PagePath) -> Result<()> {
        let (sha, text) = (self.state.page_shas.get(path).copied(), self.read(path)?);
        let text = text.filter(|text| self.state.page_hashes.get(path) == Some(&ContentHash::of(text)));
        let record = self.record_mut(path)?;
        if let (Some(sha), Some(text)) = (sha, text)
            && record.base.as_ref().is_none_or(|base| base.sha != sha)
        {
            record.base = Some(Version { sha, text, pushed_by: None });
        }
        record.draft = None;
        Ok(())
    }

    /// The page at `path` as it stands now, if it has changed.
    pub fn change(&self, path: &PagePath) -> Option<Change> {
        let page = self.replica.read(path).transpose()?;
        Change::of(path, page, &self.state, || self.base_text(path).ok().flatten())
    }
}
