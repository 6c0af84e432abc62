//! What push and pull need from this machine.
//!
//! Each changing method is one atomic write, so that a simulation can crash between any two.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use ctx_pages::{ContentHash, PagePath};
use ctx_store::files::Lock;
use ctx_store::{DraftMark, Error, Layout, Memory, PageFiles, PageRecord, PageText, Result, SyncState};

pub trait Replica {
    fn paths(&self) -> Vec<PagePath>;
    fn read(&self, path: &PagePath) -> Result<Option<PageText>>;
    /// Pages that are known to hold the text which `hashes` names for them. Those left out are read.
    fn holding(&mut self, _hashes: &BTreeMap<PagePath, ContentHash>) -> BTreeSet<PagePath> {
        BTreeSet::new()
    }
    /// Replaces, creates or removes a page if it still holds `expected`, and returns whether it did.
    fn replace(&mut self, path: &PagePath, expected: Option<&str>, text: Option<&str>) -> Result<bool>;
    /// Fails if there is a page at `to`.
    fn rename(&mut self, from: &PagePath, to: &PagePath) -> Result<()>;

    fn record(&self, path: &PagePath) -> Result<PageRecord>;
    /// The pages that have a record.
    fn recorded_paths(&self) -> Result<Vec<PagePath>>;
    fn draft_marks(&self) -> Result<BTreeMap<PagePath, DraftMark>>;
    /// Makes the pages durable, and then stores the records with a spare copy of the state.
    fn save_records(&mut self, records: &BTreeMap<PagePath, PageRecord>, state: &SyncState) -> Result<()>;

    fn load_state(&self) -> Result<SyncState>;
    fn save_state(&mut self, state: &SyncState) -> Result<()>;
}

/// A project's real store. No other process syncs it while this exists.
pub struct DiskReplica<'a> {
    layout: &'a Layout,
    files: PageFiles,
    memory: &'a Memory,
    _lock: Lock,
}

impl<'a> DiskReplica<'a> {
    pub fn open(layout: &'a Layout, memory: &'a Memory, patience: Duration) -> Result<DiskReplica<'a>> {
        let lock = layout.lock("sync", patience)?;
        Ok(DiskReplica { layout, files: PageFiles::open(layout)?, memory, _lock: lock })
    }

    pub fn files(&self) -> &PageFiles {
        &self.files
    }

    /// Gives up the right to sync.
    pub fn into_files(self) -> PageFiles {
        self.files
    }
}

impl Replica for DiskReplica<'_> {
    fn paths(&self) -> Vec<PagePath> {
        self.files.paths().cloned().collect()
    }

    fn read(&self, path: &PagePath) -> Result<Option<PageText>> {
        self.files.read(path)
    }

    fn holding(&mut self, hashes: &BTreeMap<PagePath, ContentHash>) -> BTreeSet<PagePath> {
        self.files.holding(hashes)
    }

    fn replace(&mut self, path: &PagePath, expected: Option<&str>, text: Option<&str>) -> Result<bool> {
        self.files.replace(path, expected, text)
    }

    fn rename(&mut self, from: &PagePath, to: &PagePath) -> Result<()> {
        self.files.rename(from, to)
    }

    fn record(&self, path: &PagePath) -> Result<PageRecord> {
        self.memory.record(path)
    }

    fn recorded_paths(&self) -> Result<Vec<PagePath>> {
        self.memory.paths()
    }

    fn draft_marks(&self) -> Result<BTreeMap<PagePath, DraftMark>> {
        self.memory.draft_marks()
    }

    fn save_records(&mut self, records: &BTreeMap<PagePath, PageRecord>, state: &SyncState) -> Result<()> {
        self.memory.save(records, state, || self.files.flush())
    }

    fn load_state(&self) -> Result<SyncState> {
        let loaded = SyncState::load_strictly(self.layout);
        // The memory's copy is saved first, so it has every removal and rename that awaits a push.
        if matches!(loaded, Ok(None) | Err(Error::Damaged { .. }))
            && let Some(spare) = self.memory.fact::<SyncState>()?
        {
            return spare.save(self.layout).map(|()| spare);
        }
        Ok(loaded?.unwrap_or_default())
    }

    fn save_state(&mut self, state: &SyncState) -> Result<()> {
        state.save(self.layout)
    }
}
