//! Follows a whole file or folder that is no longer where it was cited.

use super::{Judge, MOST_MOVES};
use crate::citation::is_within;
use crate::history::Change;
use crate::tree::{Content, Version};
use crate::{Citation, Finding, Fingerprint, Lines, Verdict};

/// How many of a folder's files are followed to see where the folder went.
const SAMPLES: usize = 5;

impl Judge<'_> {
    pub(super) fn follow_whole(&self, cited: &str) -> Finding {
        let (mut path, mut commit) = (cited.to_owned(), None);
        for moves in 0..MOST_MOVES {
            if self.tree.exists(&path) {
                return Finding { verdict: Verdict::Moved, at: Some(Citation::whole(&path)), commit };
            }
            let is_committed = |change: Change| self.tree.content_of(&change.old) != Content::Missing;
            let is_uncommitted = self.history.on_disk(&path).is_some_and(is_committed);
            let changes =
                if is_uncommitted { self.history.uncommitted() } else { self.history.of_path(&path) };
            let removals: Vec<_> =
                changes.iter().filter(|change| is_within(&change.path, &path)).take(SAMPLES).collect();
            let Some(latest) = removals.first() else {
                return match (is_uncommitted, moves) {
                    // A sparse checkout lacks files that nobody removed.
                    (true, 0) => Verdict::Current.into(),
                    (true, _) => {
                        Finding { verdict: Verdict::Moved, at: Some(Citation::whole(&path)), commit }
                    }
                    (false, _) => self.never_seen(&path),
                };
            };
            commit = latest.commit.as_deref().map(str::to_owned);
            let renamed =
                removals.iter().filter(|removal| removal.commit == latest.commit).find_map(|removal| {
                    Some(self.new_name(removal)?.strip_suffix(&removal.path[path.len()..])?.to_owned())
                });
            let Some(renamed) = renamed else { break };
            path = renamed;
        }
        Finding { commit, ..Verdict::Gone.into() }
    }

    /// The file that was added with most of the removed one's content.
    pub(super) fn new_name(&self, removal: &Change) -> Option<String> {
        let mut added = self.destinations(removal);
        added.retain(|other| {
            other.old == Version::Absent
                || (other.commit.is_none() && self.tree.content_of(&other.old) == Content::Missing)
        });
        let old = self.tree.source_of(&removal.old);
        // All empty files are alike.
        if old.as_ref().is_some_and(|old| old.len() == 0) {
            return None;
        }
        if let Some(same) = added.iter().find(|other| other.new == removal.old) {
            return Some(same.path.clone());
        }
        let print =
            old.and_then(|old| Fingerprint::take(&old, Lines { first: 1, last: old.line_count() }, 0))?;
        let scores = added.into_iter().rev().filter_map(|other| {
            let new = self.tree.source_of(&other.new)?;
            let similar =
                || print.closest(&new, 1).filter(|it| print.is_convinced_by(it)).map(|it| it.matched);
            Some((print.exact(&new, 1).map(|_| usize::MAX).or_else(similar)?, other.path))
        });
        scores.max_by_key(|(score, _)| *score).map(|(_, path)| path)
    }
}
