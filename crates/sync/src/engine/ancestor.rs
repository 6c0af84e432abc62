//! Finds the version that both our file and the remote's descend from.
//!
//! Too old an ancestor costs a needless conflict. One that the remote's version does not descend
//! from makes our lines look removed, so every candidate is checked against the remote's history.

use ctx_pages::merge::{self, Merged};
use ctx_pages::{ContentHash, PagePath, Sha};

use super::Engine;
use crate::wire::Commit;
use crate::{Remote, Replica, Result};

const HISTORY_DEPTH: usize = 1000;

pub(super) enum Ancestor {
    Known(String),
    /// The two are one page, but what they last shared is gone.
    Lost,
    /// Two people chose the same name.
    None,
}

impl Ancestor {
    pub(super) fn merge(&self, ours: &str, theirs: &str) -> Merged {
        match self {
            Ancestor::Known(base) => merge::merge(base, ours, theirs),
            Ancestor::Lost => merge::merge_without_base(ours, theirs),
            Ancestor::None => merge::merge_strangers(ours, theirs),
        }
    }

    pub(super) fn into_text(self) -> Option<String> {
        if let Ancestor::Known(text) = self { Some(text) } else { None }
    }
}

/// What is already known when a remote's version arrives.
#[derive(Default)]
pub(super) struct Hints {
    /// The text of our tracked version, as the remote gave it.
    pub tracked_text: Option<String>,
    /// This run has just set the tracked version, so no crash or lost reply can have left the file ahead of it.
    pub is_fresh: bool,
    /// Our text is that of the file which this page was renamed to.
    pub is_renamed_file: bool,
}

impl<R: Replica> Engine<R> {
    pub(super) fn ancestor(
        &self,
        remote: &dyn Remote,
        path: &PagePath,
        ours: &str,
        theirs: Sha,
        hints: Hints,
    ) -> Result<Ancestor> {
        let record = self.record(path)?;
        let tracked = self.state.page_shas.get(path).copied();
        let our_hash = ContentHash::of(ours);
        let is_untouched = record.sent.is_empty() && self.state.page_hashes.get(path) == Some(&our_hash);
        if is_untouched && !hints.is_renamed_file {
            return Ok(Ancestor::Known(ours.to_owned()));
        }

        let is_descendant = !record.is_vacated || hints.is_renamed_file;
        let has_synced = tracked.is_some() || !record.lineage.is_empty();
        let unrelated = if is_descendant && has_synced { Ancestor::Lost } else { Ancestor::None };
        // The file can be ahead of its tracked version, after a lost reply or a crash in a pull.
        let is_ours = |commit: &Commit| {
            let Some(hash) = &commit.hash else { return false };
            // An older version under a former name may be of a page that had our name before ours did.
            let was_synced = match commit.former_path {
                None => record.lineage.contains(hash),
                Some(_) => record.lineage.last() == Some(hash),
            };
            let is_earlier = record.sent.contains(hash) || (tracked.is_none() && was_synced);
            // Our text under a former name proves nothing: we may have moved it out of that page ourselves.
            (*hash == our_hash && commit.former_path.is_none()) || (is_descendant && is_earlier)
        };
        let whole = if hints.is_fresh { Vec::new() } else { remote.history(path, HISTORY_DEPTH)? };
        // What has been pushed since their version was read cannot be its ancestor.
        let history = &whole[whole.iter().position(|commit| commit.sha == theirs).unwrap_or(whole.len())..];
        let mut newer = history.iter().take_while(|commit| Some(commit.sha) != tracked);
        if let Some(commit) = newer.find(|commit| commit.removed || is_ours(commit)) {
            // What took the name after a removal may be another page, whose lack of our lines means nothing.
            if commit.removed {
                return Ok(unrelated);
            }
            let former = commit.former_path.as_ref().and_then(|former| former.parse().ok());
            let text = if commit.hash == Some(our_hash) {
                Some(ours.to_owned())
            } else {
                remote.version(former.as_ref().unwrap_or(path), &commit.sha.into())?
            };
            return Ok(text.map_or(Ancestor::Lost, Ancestor::Known));
        }

        // Another page may have been renamed to this name. Contexo's history has no hashes, and no renames.
        // Its sync state has no hashes either, and may name any commit at which the page had our version.
        let is_plain = |commit: &Commit| !commit.removed && commit.former_path.is_none();
        let is_in_line = whole.iter().all(|commit| commit.hash.is_none())
            || (!self.state.page_hashes.contains_key(path) && whole.iter().all(is_plain))
            || history.iter().any(|commit| Some(commit.sha) == tracked && commit.former_path.is_none());
        let Some(sha) = tracked.filter(|_| is_descendant && is_in_line) else { return Ok(unrelated) };
        let text = match self.base_text(path)?.or(hints.tracked_text) {
            Some(text) => Some(text),
            None => remote.version(path, &sha.into())?,
        };
        Ok(text.map_or(Ancestor::Lost, Ancestor::Known))
    }
}
