//! Push, pull, and the local changes that they carry.
//!
//! Every write names what it replaces: a push its parent version, a file write the text that was
//! read. Whoever loses a race merges and tries again, so nothing overwrites words it has not seen.

mod ancestor;
mod batch;
mod local;
mod pull;
mod purge;
mod push;
mod reconcile;
mod survey;

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use ctx_pages::{ContentHash, PagePath, Sha};
use ctx_store::{Draft, DraftMark, PageRecord, SyncState, Version};
pub use pull::PullReport;
pub use push::{PushOptions, PushReport, SHOWN_CONFLICTS};
pub use reconcile::{Arrival, TrueConflict};
pub use survey::{Change, Hold, Survey};

use crate::{Error, Remote, Replica, Result};

/// How many earlier bases are remembered for each page.
const LINEAGE_LENGTH: usize = 32;

/// Called with how many pages are done and how many there are.
pub type Progress<'a> = &'a mut dyn FnMut(usize, usize);

/// One replica, and what has been learned about it since it was last saved.
pub struct Engine<R> {
    replica: R,
    state: SyncState,
    saved_state: SyncState,
    changed_records: BTreeMap<PagePath, PageRecord>,
}

impl<R: Replica> Engine<R> {
    pub fn open(replica: R) -> Result<Engine<R>> {
        let state = replica.load_state()?;
        Ok(Engine { replica, saved_state: state.clone(), state, changed_records: BTreeMap::new() })
    }

    pub fn replica(&self) -> &R {
        &self.replica
    }

    pub fn into_replica(self) -> R {
        self.replica
    }

    /// Whether the remote has ever been heard from, so that it could have lost something.
    pub fn has_synced(&self) -> bool {
        self.known_head().is_some()
    }

    fn known_head(&self) -> Option<Sha> {
        self.state.known_head.or(self.state.last_pull_sha)
    }

    /// Notes which remote is about to be used. Returns whether it replaces another, whose versions are forgotten.
    pub fn aim_at(&mut self, remote: &dyn Remote) -> bool {
        let id = remote.id();
        let is_swapped = self.state.remote.as_ref().is_some_and(|previous| *previous != id);
        if is_swapped {
            self.state.forget_remote();
        }
        self.state.remote = Some(id);
        is_swapped
    }

    /// The text that the file at `path` builds on, if this machine has it.
    pub fn base_text(&self, path: &PagePath) -> Result<Option<String>> {
        let base = self.record(path)?.base.filter(|base| self.state.page_shas.get(path) == Some(&base.sha));
        Ok(base.map(|base| base.text))
    }

    fn record(&self, path: &PagePath) -> Result<PageRecord> {
        Ok(self.changed_records.get(path).cloned().map_or_else(|| self.replica.record(path), Ok)?)
    }

    /// Whether the remote may have a version of this page: it is tracked, was once, or was sent.
    fn may_be_shared(&self, path: &PagePath, record: &PageRecord) -> bool {
        self.state.page_shas.contains_key(path) || !record.sent.is_empty() || !record.lineage.is_empty()
    }

    fn record_mut(&mut self, path: &PagePath) -> Result<&mut PageRecord> {
        Ok(match self.changed_records.entry(path.clone()) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => entry.insert(self.replica.record(path)?),
        })
    }

    /// The page's text, for a caller that may rewrite it.
    fn read(&self, path: &PagePath) -> Result<Option<String>> {
        match self.replica.read(path)? {
            Some(page) if !page.is_exact => Err(Error::NotText(path.clone())),
            page => Ok(page.map(|page| page.text)),
        }
    }

    fn write(&mut self, path: &PagePath, expected: Option<&str>, text: Option<&str>) -> Result<()> {
        let is_done = expected == text || self.replica.replace(path, expected, text)?;
        if is_done { Ok(()) } else { Err(Error::ChangedMeanwhile(path.clone())) }
    }

    /// Notes that the file, which holds `text`, now builds on `version`.
    fn track(&mut self, path: &PagePath, version: Version, text: Option<&str>) -> Result<()> {
        let hash = ContentHash::of(&version.text);
        self.state.untrack(path);
        self.state.tombstones.remove(path);
        self.state.page_shas.insert(path.clone(), version.sha);
        self.state.page_hashes.insert(path.clone(), hash);
        let record = self.record_mut(path)?;
        if let Some(text) = text {
            record.is_vacated = false;
            record.draft = (text != version.text).then(|| draft_of(text, Some(hash)));
        }
        record.lineage.retain(|earlier| *earlier != hash);
        record.lineage.push(hash);
        record.lineage.drain(..record.lineage.len().saturating_sub(LINEAGE_LENGTH));
        (record.base, record.sent, record.shown) = (Some(version), Vec::new(), None);
        Ok(())
    }

    /// Saves what has been learned: pages first, the state last.
    pub fn save(&mut self) -> Result<()> {
        let is_state_new = self.state != self.saved_state;
        if is_state_new || !self.changed_records.is_empty() {
            self.replica.save_records(&self.changed_records, &self.state)?;
            self.changed_records.clear();
        }
        if is_state_new {
            self.replica.save_state(&self.state)?;
            self.saved_state = self.state.clone();
        }
        Ok(())
    }
}

/// The copy that is kept of a file which holds `text` and builds on `base`.
pub fn draft_of(text: &str, base: Option<ContentHash>) -> Draft {
    let mark = DraftMark { file: Some(ContentHash::of(text)), base };
    Draft { text: ctx_redact::redact(text).into_owned(), mark }
}
