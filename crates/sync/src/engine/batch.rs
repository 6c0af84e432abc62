//! Fills one push request of bounded size.

use std::collections::{BTreeMap, BTreeSet};

use ctx_pages::{ContentHash, PagePath, Sha, purge};

use super::{Engine, PushOptions, PushReport};
use crate::wire::{PushFile, PushRemoval, PushRequest};
use crate::{Replica, Result};

const BATCH_PAGES: usize = 2000;
const BATCH_BYTES: usize = 8 * 1024 * 1024;

/// One request, with its entries by their names on the wire.
#[derive(Default)]
pub(super) struct Batch {
    pub request: PushRequest,
    files: BTreeMap<String, (PagePath, usize)>,
    removals: BTreeMap<String, PagePath>,
    /// The pages whose text is in doubt because of this request and no earlier one.
    newly_sent: BTreeSet<PagePath>,
    bytes: usize,
}

impl Batch {
    /// The page that was sent under `name`, and its text. A reply is believed only about what was sent.
    pub fn file(&self, name: &str) -> Option<(&PagePath, &str)> {
        self.files.get(name).map(|(path, at)| (path, self.request.files[*at].content.as_str()))
    }

    pub fn removal(&self, name: &str) -> Option<&PagePath> {
        self.removals.get(name)
    }

    pub fn entries(&self) -> impl Iterator<Item = (&String, &PagePath)> {
        self.files.iter().map(|(name, (path, _))| (name, path)).chain(&self.removals)
    }

    fn is_full(&self) -> bool {
        self.files.len() + self.removals.len() >= BATCH_PAGES || self.bytes >= BATCH_BYTES
    }
}

impl<R: Replica> Engine<R> {
    /// Takes pages from the queue until a request is full. A rename's two halves travel together.
    pub(super) fn next_batch(
        &mut self,
        queue: &mut BTreeSet<PagePath>,
        options: &PushOptions,
        report: &mut PushReport,
    ) -> Result<Batch> {
        let request = PushRequest {
            author_name: options.stamp.author.clone(),
            author_email: options.stamp.email.clone(),
            message: purge::scrub(&self.state.purges, options.message).into_owned(),
            known_head: self.known_head(),
            exact: true,
            known_purge: Some(self.known_purge()),
            ..PushRequest::default()
        };
        let mut batch = Batch { request, ..Batch::default() };
        let mut removals: Vec<_> =
            self.state.removals.keys().filter(|path| queue.contains(path)).cloned().collect();
        while !batch.is_full()
            && let Some(path) = removals.pop().or_else(|| queue.first().cloned())
        {
            let target = self.state.removals.get(&path).and_then(|removal| removal.moved_to.clone());
            for path in target.iter().chain([&path]).filter(|path| queue.remove(path)) {
                report.failed.remove(path);
                self.add_to_batch(path, &mut batch, report)?;
            }
        }
        Ok(batch)
    }

    fn add_to_batch(&mut self, path: &PagePath, batch: &mut Batch, report: &mut PushReport) -> Result<()> {
        let known = self.state.page_shas.get(path).or(self.state.tombstones.get(path));
        let parent_sha = Some(known.copied().unwrap_or(Sha::ZERO));
        // A new page under a name that was renamed away goes once the rename has landed.
        let is_leaving = self.state.removals.get(path).is_some_and(|removal| removal.moved_to.is_some());
        if let Some(change) = self.change(path).filter(|_| !is_leaving) {
            if let Some(hold) = change.hold {
                report.held.insert(path.clone(), hold);
                return Ok(());
            }
            let (hash, sent) = (ContentHash::of(&change.text), &mut self.record_mut(path)?.sent);
            if !sent.contains(&hash) {
                sent.push(hash);
                batch.newly_sent.insert(path.clone());
            }
            batch.bytes += change.text.len();
            batch.files.insert(path.to_string(), (path.clone(), batch.request.files.len()));
            batch.request.files.push(PushFile { path: path.to_string(), content: change.text, parent_sha });
        } else if let Some(removal) = self.state.removals.get(path)
            && (is_leaving || matches!(self.replica.read(path), Ok(None)))
        {
            let target = removal.moved_to.as_ref();
            // Even the new name stays here while the page does.
            if let Some(held) =
                target.filter(|target| self.change(target).is_some_and(|change| change.hold.is_some()))
            {
                report.failed.insert(path.clone(), format!("its rename waits until {held} can be pushed"));
            } else {
                let moved_to = target.map(PagePath::to_string);
                batch.request.deleted.push(PushRemoval { path: path.to_string(), parent_sha, moved_to });
                batch.removals.insert(path.to_string(), path.clone());
                self.state.removals.entry(path.clone()).and_modify(|removal| removal.was_sent = true);
            }
        }
        Ok(())
    }

    /// The remote has said that this request's text for `path` did not land.
    pub(super) fn clear_doubt(&mut self, batch: &Batch, path: &PagePath) -> Result<()> {
        if batch.newly_sent.contains(path) {
            self.record_mut(path)?.sent.pop();
        }
        Ok(())
    }
}
