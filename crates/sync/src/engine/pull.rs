//! Takes the remote's changes, a bounded batch at a time.

use std::collections::{BTreeMap, BTreeSet};

use ctx_pages::{ContentHash, PagePath, Sha, check_content};
use ctx_store::Version;
use serde::Serialize;

use super::ancestor::Hints;
use super::reconcile::{Reconciled, isolated};
use super::{Arrival, Engine, Progress};
use crate::wire::{PullQuery, PullReply, Rejected};
use crate::{Remote, RemoteError, Replica, Result};

const BATCH_PAGES: usize = 2000;
/// A remote that starts over in the middle of a pull repeats itself for a while, but not for this many batches.
const MOST_IDLE_BATCHES: usize = 20;

/// What becomes of a page that was changed both here and on the remote.
#[derive(Clone, Copy, PartialEq)]
enum Edited {
    Merge,
    Leave,
}

#[derive(Debug, Default, Serialize)]
pub struct PullReport {
    pub head: Option<Sha>,
    pub arrivals: BTreeMap<PagePath, Arrival>,
    /// What the remote sent that cannot be a page.
    pub ignored: Vec<Rejected>,
    /// The remote is another one, or has lost history, so pages were compared by content.
    pub remote_changed: bool,
    /// The files from which a purged secret was taken.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub purged: BTreeSet<PagePath>,
}

impl<R: Replica> Engine<R> {
    pub fn pull(&mut self, remote: &dyn Remote, full: bool, progress: Progress) -> Result<PullReport> {
        let mut report = PullReport { remote_changed: self.aim_at(remote), ..PullReport::default() };
        let mut is_full = full;
        for path in self.survey()?.missing {
            if self.restore_missing(&path)? {
                report.arrivals.insert(path, Arrival::Created);
            } else {
                is_full = true;
            }
        }
        let since = self.state.last_pull_sha.filter(|_| !is_full);
        self.save()?;
        self.fetch(remote, since, Edited::Merge, &mut report, progress)?;
        // A push can conflict with a version from before the cursor, and the person was told that a pull would show it.
        if since.is_some() && self.state.conflicts.keys().any(|path| !report.arrivals.contains_key(path)) {
            self.fetch(remote, None, Edited::Merge, &mut report, progress)?;
        }
        Ok(report)
    }

    /// A pull that nobody is watching. It merges nothing: a page that was changed here waits for a real
    /// pull, as does everything from a remote that is another one or has lost history.
    pub fn refresh(&mut self, remote: &dyn Remote) -> Result<PullReport> {
        let mut report = PullReport::default();
        if self.state.remote.as_ref().is_none_or(|previous| *previous == remote.id()) {
            self.aim_at(remote);
            self.fetch(remote, self.state.last_pull_sha, Edited::Leave, &mut report, &mut |_, _| {})?;
        }
        Ok(report)
    }

    /// Takes the pages that are not as they were last synced out of `reply`.
    fn leave_edited(&self, reply: &mut PullReply, report: &mut PullReport) {
        let mut is_taken = |path: &str, sha: Sha| {
            let Ok(path) = path.parse::<PagePath>() else { return true };
            let hash = self.read(&path).map(|text| text.as_deref().map(ContentHash::of));
            let is_untouched = hash.is_ok_and(|hash| hash == self.state.page_hashes.get(&path).copied())
                && !self.state.removals.contains_key(&path);
            if !is_untouched && self.state.page_shas.get(&path) != Some(&sha) {
                report.arrivals.insert(path, Arrival::Deferred("it was changed here".to_owned()));
            }
            is_untouched
        };
        reply.deleted.retain(|tombstone| is_taken(&tombstone.path, tombstone.sha));
        reply.files.retain(|file| is_taken(&file.path, file.sha));
    }

    fn fetch(
        &mut self,
        remote: &dyn Remote,
        mut since: Option<Sha>,
        edited: Edited,
        report: &mut PullReport,
        progress: Progress,
    ) -> Result<()> {
        let (mut after, mut done) = (None, 0);
        let (mut received, mut idle_batches) = (BTreeSet::new(), 0);
        loop {
            let (known_head, known_purge) = (self.known_head(), Some(self.known_purge()));
            let query = PullQuery { since, known_head, limit: Some(BATCH_PAGES), after, known_purge };
            let mut reply = remote.pull(&query)?;
            report.purged.extend(self.take_purges(std::mem::take(&mut reply.purges))?);
            let known = received.len();
            received.extend(reply.files.iter().map(|file| (file.sha, file.path.clone())));
            received.extend(reply.deleted.iter().map(|gone| (gone.sha, gone.path.clone())));
            idle_batches += usize::from(received.len() == known);
            if edited == Edited::Leave {
                if reply.reset {
                    return Ok(());
                }
                self.leave_edited(&mut reply, report);
            }
            if reply.reset {
                self.state.forget_remote();
                (since, done, report.remote_changed) = (None, 0, true);
            }
            let is_repeat = !reply.reset && reply.next == query.after;
            if reply.next.is_some() && (is_repeat || idle_batches > MOST_IDLE_BATCHES) {
                let cause = "it sends the same batch again and again".to_owned();
                return Err(RemoteError::Nonsense { server: remote.id(), cause }.into());
            }
            (self.state.known_head, report.head, after) = (reply.new_head, reply.new_head, reply.next.take());
            let count = reply.files.len() + reply.deleted.len();
            let total = done + count + reply.remaining.unwrap_or(0);
            let applied = self.apply(remote, reply, report, &mut |index| progress(done + index, total));
            done += count;
            // While a page waits, the cursor stays behind it, so that the next pull brings it again.
            let is_complete =
                !report.arrivals.values().any(|arrival| matches!(arrival, Arrival::Deferred(_)));
            if applied.is_ok() && after.is_none() && is_complete {
                self.state.last_pull_sha = report.head;
            }
            self.save()?;
            applied?;
            if after.is_none() {
                return Ok(());
            }
        }
    }

    fn apply(
        &mut self,
        remote: &dyn Remote,
        reply: PullReply,
        report: &mut PullReport,
        progress: &mut dyn FnMut(usize),
    ) -> Result<()> {
        // Removals go first: a renamed page must vacate its name, and carry its edits along, before the new one arrives.
        for tombstone in &reply.deleted {
            let Ok(path) = tombstone.path.parse() else { continue };
            let outcome = self.take_removal(&path, tombstone).map(Reconciled::Done);
            self.finish(path, outcome, report)?;
        }
        for (index, file) in reply.files.into_iter().enumerate() {
            let path = file.path.parse::<PagePath>().map_err(|error| error.to_string());
            match check_content(&file.content).map_err(|error| error.to_string()).and(path) {
                Ok(path) => {
                    let version = Version { sha: file.sha, text: file.content, pushed_by: file.pushed_by };
                    let outcome = self.take_version(remote, &path, version, Hints::default());
                    self.finish(path, outcome, report)?;
                }
                Err(error) => report.ignored.push(Rejected { path: file.path, error }),
            }
            progress(reply.deleted.len() + index + 1);
        }
        Ok(())
    }

    fn finish(&mut self, path: PagePath, outcome: Result<Reconciled>, report: &mut PullReport) -> Result<()> {
        let marked = outcome.and_then(|outcome| match outcome {
            Reconciled::Conflict(conflict) => Ok(Reconciled::Done(Some(self.mark(*conflict)?))),
            done => Ok(done),
        });
        if let Reconciled::Done(Some(arrival)) = isolated(marked)? {
            report.arrivals.insert(path, arrival);
        }
        Ok(())
    }
}
