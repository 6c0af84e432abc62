//! Drops this machine's copies of the secrets that an owner has purged.
//!
//! The remote rewrites its versions and keeps their ids. Doing the same to each file and to its
//! base leaves the difference between them, which is the unpushed edit, as it was.

use std::collections::{BTreeSet, HashMap};

use ctx_pages::purge::{self, Purge};
use ctx_pages::{ContentHash, PagePath};

use super::Engine;
use crate::{Error, Remote, Replica, Result};

impl<R: Replica> Engine<R> {
    /// Oldest first.
    pub fn purges(&self) -> &[Purge] {
        &self.state.purges
    }

    pub(super) fn known_purge(&self) -> String {
        self.state.purges.last().map(|purge| purge.id.clone()).unwrap_or_default()
    }

    /// Every push and pull brings the purges back with its reply. That is too late for a request that
    /// carries text, so its sender calls this first.
    pub fn ask_for_purges(&mut self, remote: &dyn Remote) -> Result<BTreeSet<PagePath>> {
        self.take_purges(remote.purges(&self.known_purge())?)
    }

    /// Returns the pages whose files were rewritten. The purges are noted last, so after a crash all of
    /// this is done again.
    pub(super) fn take_purges(&mut self, mut purges: Vec<Purge>) -> Result<BTreeSet<PagePath>> {
        purges.retain(|purge| !self.state.purges.iter().any(|taken| taken.id == purge.id));
        if purges.is_empty() {
            return Ok(BTreeSet::new());
        }
        let mut holders = Vec::new();
        let recorded = self.replica.recorded_paths()?.into_iter().chain(self.changed_records.keys().cloned());
        for path in recorded.chain(self.replica.paths()).collect::<BTreeSet<_>>() {
            // A file that cannot be read cannot be pushed either.
            let text = self.read(&path).ok().flatten();
            if self.scrub_record(&purges, &path, text.as_deref())? {
                holders.push(path);
            }
        }
        self.save()?;
        for path in &holders {
            // An editor may save in between, and then its text is the one to scrub.
            while let Some(text) = self.read(path)? {
                match self.write(path, Some(&text), Some(&purge::scrub(&purges, &text))) {
                    Err(Error::ChangedMeanwhile(_)) if self.read(path)?.as_ref() != Some(&text) => continue,
                    written => written?,
                }
                break;
            }
        }
        self.state.purges.extend(purges);
        self.save()?;
        Ok(holders.into_iter().collect())
    }

    /// Scrubs what is remembered of a page, and returns whether its `file` holds a secret.
    fn scrub_record(&mut self, purges: &[Purge], path: &PagePath, file: Option<&str>) -> Result<bool> {
        let mut record = self.record(path)?;
        let mut successors = HashMap::new();
        let mut scrub = |text: &mut String| {
            let clean = purge::scrub(purges, text).into_owned();
            let is_change = clean != *text;
            successors.extend(is_change.then(|| (ContentHash::of(text), ContentHash::of(&clean))));
            *text = clean;
            is_change
        };
        let is_in_file = file.is_some_and(|text| scrub(&mut text.to_owned()));
        let base = record.base.as_mut().map(|base| &mut base.text);
        let draft = record.draft.as_mut().map(|draft| &mut draft.text);
        let shown = record
            .shown
            .iter_mut()
            .flat_map(|shown| shown.ancestor.iter_mut().chain([&mut shown.theirs.text]));
        base.into_iter()
            .chain(draft)
            .chain(shown)
            .chain(&mut record.set_aside)
            .for_each(|text| _ = scrub(text));

        let follow = |hash: &mut ContentHash| *hash = successors.get(hash).copied().unwrap_or(*hash);
        self.state.page_hashes.get_mut(path).map(follow);
        self.state.removals.get_mut(path).and_then(|removal| removal.hash.as_mut()).map(follow);
        // A crash may have left the state behind a base that is already scrubbed.
        if let Some(base) =
            record.base.as_ref().filter(|base| self.state.page_shas.get(path) == Some(&base.sha))
        {
            self.state.page_hashes.entry(path.clone()).and_modify(|hash| *hash = ContentHash::of(&base.text));
        }
        if successors.is_empty() {
            return Ok(false);
        }
        if let Some(draft) = &mut record.draft {
            draft.mark.file.iter_mut().chain(&mut draft.mark.base).for_each(follow);
        }
        // The old hashes stay, for a remote that is restored from before the purge.
        for hashes in [&mut record.lineage, &mut record.sent] {
            let scrubbed: Vec<_> = hashes.iter().filter_map(|hash| successors.get(hash)).copied().collect();
            hashes.extend(scrubbed);
        }
        // The rewrite must not pass for an agent's merge, so the conflict is shown again.
        record.shown = None;
        *self.record_mut(path)? = record;
        Ok(is_in_file)
    }
}
