//! `.contexo/.sync/state.json`: which of the remote's versions each file builds on.
//!
//! It is always written after the pages that it describes. A crash in between leaves a page ahead
//! of its entry, which costs a second merge; the other order would let a push undo a teammate's edit.

use std::collections::BTreeMap;
use std::path::PathBuf;

use ctx_pages::purge::Purge;
use ctx_pages::{ContentHash, PagePath, Sha, sha_or_blank};
use serde::{Deserialize, Serialize};

use crate::json_file::{self, Format};
use crate::{Error, Layout, Result};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct SyncState {
    version: Format,
    /// The remote that all of this refers to.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub remote: Option<String>,
    /// Everything up to this commit has been pulled.
    #[serde(with = "sha_or_blank")]
    pub last_pull_sha: Option<Sha>,
    /// The newest commit seen in any reply. A remote that lacks it has lost history.
    #[serde(with = "sha_or_blank")]
    pub known_head: Option<Sha>,
    pub page_shas: BTreeMap<PagePath, Sha>,
    /// The content of each of those versions. Contexo's state has none.
    pub page_hashes: BTreeMap<PagePath, ContentHash>,
    /// The commits that removed pages. Bringing one back names that commit as its parent.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub tombstones: BTreeMap<PagePath, Sha>,
    /// What `ctx rm` and `ctx mv` have left for the next push.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub removals: BTreeMap<PagePath, PendingRemoval>,
    /// The remote's versions that a push could not merge with.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub conflicts: BTreeMap<PagePath, Sha>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub refusals: BTreeMap<PagePath, Refusal>,
    /// The secrets that have been dropped here and are never sent again, to any remote.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub purges: Vec<Purge>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct PendingRemoval {
    /// Of the text that was removed, all of which the person has seen.
    pub hash: Option<ContentHash>,
    pub moved_to: Option<PagePath>,
    /// A push has carried it, so it may have landed.
    pub was_sent: bool,
}

/// Why the remote would not take a text.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Refusal {
    pub hash: ContentHash,
    pub error: String,
}

impl SyncState {
    /// For a reader, to whom a missing or damaged file is an empty state. Whoever takes the sync lock mends it.
    pub fn load(layout: &Layout) -> Result<SyncState> {
        match Self::load_strictly(layout) {
            Err(Error::Damaged { .. }) => Ok(SyncState::default()),
            loaded => Ok(loaded?.unwrap_or_default()),
        }
    }

    pub fn load_strictly(layout: &Layout) -> Result<Option<SyncState>> {
        let advice =
            "Delete it, then repeat any `ctx rm` or `ctx mv` that you have not pushed. No page is lost";
        json_file::load(&Self::path(layout), advice)
    }

    /// The caller holds the sync lock.
    pub fn save(&self, layout: &Layout) -> Result<()> {
        json_file::save(&Self::path(layout), self)
    }

    pub fn exists(layout: &Layout) -> bool {
        Self::path(layout).exists()
    }

    pub fn path(layout: &Layout) -> PathBuf {
        layout.sync_dir().join("state.json")
    }

    /// Forgets all that was known about the remote's history, and keeps what the person asked for.
    pub fn forget_remote(&mut self) {
        *self = SyncState {
            remote: self.remote.take(),
            removals: std::mem::take(&mut self.removals),
            purges: std::mem::take(&mut self.purges),
            ..SyncState::default()
        };
    }

    pub fn cancel_removal(&mut self, path: &PagePath) {
        // If the removal did land, the file must count as new, or the next pull would take it away.
        if self.removals.remove(path).is_some_and(|removal| removal.was_sent) {
            self.compare_again(path);
        }
    }

    /// Points the renames that led to `path` at where that page has gone since.
    pub fn redirect_renames(&mut self, path: &PagePath, moved_to: Option<&PagePath>) {
        for earlier in self.removals.values_mut().filter(|earlier| earlier.moved_to.as_ref() == Some(path)) {
            earlier.moved_to = moved_to.cloned();
        }
    }

    /// Untracks a page, and makes the next pull fetch it again, to be compared by content.
    pub fn compare_again(&mut self, path: &PagePath) {
        self.untrack(path);
        self.last_pull_sha = None;
    }

    /// Forgets which version the file at `path` builds on.
    pub fn untrack(&mut self, path: &PagePath) {
        self.page_shas.remove(path);
        self.page_hashes.remove(path);
        self.conflicts.remove(path);
        self.refusals.remove(path);
    }
}
