//! Sends changed pages, merging and trying again where the remote has moved on.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use ctx_pages::{ContentHash, Page, PagePath, Sha};
use ctx_store::{Refusal, ShownConflict, Stamp, Version, Viewer};

use super::ancestor::Hints;
use super::batch::Batch;
use super::reconcile::{Reconciled, isolated};
use super::{Arrival, Engine, Hold, Progress, TrueConflict};
use crate::wire::{Conflict, PushReply, Tombstone};
use crate::{Error, Remote, Replica, Result};

/// Each lost round means that a teammate's push landed, so this is only ever met in a stampede.
const MAX_ROUNDS: usize = 200;

/// An agent is shown this many of a push's conflicts, the first in its report, and the rest when it pushes again.
pub const SHOWN_CONFLICTS: usize = 5;

pub struct PushOptions<'a> {
    pub message: &'a str,
    /// Who is pushing, and when.
    pub stamp: &'a Stamp,
    /// The agent that will be shown any conflict.
    pub viewer: Option<&'a Viewer>,
}

#[derive(Debug, Default)]
pub struct PushReport {
    pub head: Option<Sha>,
    pub pushed: BTreeSet<PagePath>,
    pub removed: BTreeSet<PagePath>,
    /// What the push changed here, where a teammate had pushed first.
    pub arrivals: BTreeMap<PagePath, Arrival>,
    pub conflicts: Vec<TrueConflict>,
    pub held: BTreeMap<PagePath, Hold>,
    /// What did not go for another reason, with that reason.
    pub failed: BTreeMap<PagePath, String>,
    /// The remote has lost history. Every page now counts as new, and the caller should push again.
    pub remote_changed: bool,
    /// The files from which a purged secret was taken.
    pub purged: BTreeSet<PagePath>,
}

/// One push, from round to round.
struct Run<'a, R> {
    engine: &'a mut Engine<R>,
    remote: &'a dyn Remote,
    options: &'a PushOptions<'a>,
    report: PushReport,
    /// What to send in the next round.
    again: BTreeSet<PagePath>,
    /// The pages that this run has merged already.
    merged: BTreeSet<PagePath>,
}

impl<R: Replica> Engine<R> {
    /// Pushes those of `paths` that have changed or been removed. With none, it only checks the remote's history.
    pub fn push(
        &mut self,
        remote: &dyn Remote,
        paths: BTreeSet<PagePath>,
        options: &PushOptions,
        progress: Progress,
    ) -> Result<PushReport> {
        let (report, again, merged) = Default::default();
        let mut run = Run { engine: self, remote, options, report, again, merged };
        let (total, mut queue, mut rounds) = (paths.len(), paths, 1);
        loop {
            run.send_batch(&mut queue)?;
            progress(total.saturating_sub(queue.len() + run.again.len()), total);
            if queue.is_empty() {
                (queue, rounds) = (std::mem::take(&mut run.again), rounds + 1);
            }
            if rounds > MAX_ROUNDS {
                let reason = "teammates kept pushing it first; push again";
                run.report.failed.extend(queue.iter().map(|path| (path.clone(), reason.to_owned())));
            }
            if queue.is_empty() || rounds > MAX_ROUNDS || run.report.remote_changed {
                return Ok(run.report);
            }
        }
    }
}

impl<R: Replica> Run<'_, R> {
    fn send_batch(&mut self, queue: &mut BTreeSet<PagePath>) -> Result<()> {
        let batch = self.engine.next_batch(queue, self.options, &mut self.report)?;
        self.engine.save()?;
        let mut reply = self.remote.push(&batch.request)?;
        let purges = std::mem::take(&mut reply.purges);
        let taken = if reply.reset {
            self.engine.state.forget_remote();
            self.report.remote_changed = true;
            Ok(())
        } else {
            self.take_reply(&batch, reply)
        };
        self.engine.save().and(taken)?;
        self.report.purged.extend(self.engine.take_purges(purges)?);
        Ok(())
    }

    fn take_reply(&mut self, batch: &Batch, reply: PushReply) -> Result<()> {
        self.engine.state.known_head = reply.new_head.or(self.engine.state.known_head);
        self.report.head = reply.new_head;
        self.take_silence(batch, &reply);
        for pushed in reply.pushed {
            let Some((path, text)) = batch.file(&pushed.path) else { continue };
            if pushed.removed {
                self.engine.clear_doubt(batch, path)?;
                let hash = Some(ContentHash::of(text));
                let tombstone = Tombstone { path: pushed.path, sha: pushed.sha, hash, moved_to: None };
                let outcome = self.engine.take_removal(path, &tombstone).map(Reconciled::Done);
                self.note(path, outcome)?;
            } else {
                let pushed_by = (Some(pushed.sha) == reply.new_head).then(|| self.options.stamp.clone());
                self.engine.track(
                    path,
                    Version { sha: pushed.sha, text: text.to_owned(), pushed_by },
                    Some(text),
                )?;
                self.report.pushed.insert(path.clone());
            }
        }
        for tombstone in reply.deleted.into_iter().flatten() {
            let Some(path) = batch.removal(&tombstone.path) else { continue };
            self.engine.state.tombstones.remove(path);
            self.engine.take_removal(path, &tombstone)?;
            self.report.removed.insert(path.clone());
            self.again.extend(self.engine.change(path).map(|_| path.clone()));
        }
        for rejected in reply.rejected {
            let Some((path, text)) = batch.file(&rejected.path) else { continue };
            self.engine.clear_doubt(batch, path)?;
            self.report.failed.insert(path.clone(), format!("the remote refused it: {}", rejected.error));
            let refusal = Refusal { hash: ContentHash::of(text), error: rejected.error };
            self.engine.state.refusals.insert(path.clone(), refusal);
        }
        reply.conflicts.into_iter().try_for_each(|conflict| self.take_conflict(batch, conflict))
    }

    /// Reports the entries that the reply neither accepts nor disputes.
    fn take_silence(&mut self, batch: &Batch, reply: &PushReply) {
        let accepted = reply
            .pushed
            .iter()
            .map(|pushed| &pushed.path)
            .chain(reply.deleted.iter().flatten().map(|gone| &gone.path));
        let answered: HashSet<_> =
            accepted.chain(reply.conflicts.iter().map(|conflict| &conflict.path)).collect();
        for (name, path) in batch.entries().filter(|(name, _)| !answered.contains(name)) {
            let reason = match batch.removal(name) {
                Some(_) if reply.deleted.is_none() => "this remote cannot remove pages, so it stays there",
                Some(_) => {
                    "its rename waits until the remote has the page under the new name; pull, and push again"
                }
                None => "the remote did not confirm it; push again",
            };
            self.report.failed.insert(path.clone(), reason.to_owned());
        }
    }

    fn take_conflict(&mut self, batch: &Batch, conflict: Conflict) -> Result<()> {
        let sent = batch.file(&conflict.path).map(|(path, _)| path);
        let Some(path) = sent.or(batch.removal(&conflict.path)) else { return Ok(()) };
        self.engine.clear_doubt(batch, path)?;
        self.again.extend(self.engine.state.removals.get(path).and_then(|removal| removal.moved_to.clone()));
        let Conflict { path: name, current_sha: sha, moved_to, pushed_by, .. } = conflict;
        let outcome = if moved_to.is_some() {
            self.engine
                .take_removal(path, &Tombstone { path: name, sha, hash: None, moved_to })
                .map(Reconciled::Done)
        } else {
            let theirs = Version { sha, text: conflict.current_content.unwrap_or_default(), pushed_by };
            let hints = Hints {
                tracked_text: conflict.ancestor_content,
                is_fresh: self.merged.contains(path),
                is_renamed_file: false,
            };
            let outcome = self.engine.take_version(self.remote, path, theirs, hints);
            self.merged.extend(matches!(outcome, Ok(Reconciled::Done(_))).then(|| path.clone()));
            outcome
        };
        self.note(path, outcome)
    }

    /// Reports how a page met the remote's version, and queues what is left to send.
    fn note(&mut self, path: &PagePath, outcome: Result<Reconciled>) -> Result<()> {
        // An editor saved in the meantime. Its text is what the next round merges.
        let outcome = match outcome {
            Err(Error::ChangedMeanwhile(_)) => Reconciled::Done(None),
            other => isolated(other)?,
        };
        match outcome {
            Reconciled::Done(Some(Arrival::Deferred(reason))) => {
                drop(self.report.failed.insert(path.clone(), reason))
            }
            Reconciled::Done(arrival) => {
                if let Some(Arrival::FollowedTo(target)) = &arrival {
                    self.again.insert(target.clone());
                }
                let removals = self.engine.state.removals.iter();
                let renamed_to_it = removals.filter(|(_, removal)| removal.moved_to.as_ref() == Some(path));
                self.again.extend(renamed_to_it.map(|(old, _)| old.clone()).chain([path.clone()]));
                self.report.arrivals.extend(arrival.map(|arrival| (path.clone(), arrival)));
            }
            Reconciled::Conflict(conflict) => self.keep_conflict(*conflict)?,
        }
        Ok(())
    }

    fn keep_conflict(&mut self, conflict: TrueConflict) -> Result<()> {
        let conflicts = &mut self.report.conflicts;
        let place =
            conflicts.iter().position(|earlier| earlier.path == conflict.path).unwrap_or(conflicts.len());
        self.engine.state.conflicts.insert(conflict.path.clone(), conflict.theirs.sha);
        if let Some(viewer) = self.options.viewer.filter(|_| place < SHOWN_CONFLICTS) {
            self.engine.record_mut(&conflict.path)?.shown = Some(ShownConflict {
                ancestor: conflict.ancestor.clone(),
                theirs: conflict.theirs.clone(),
                ours: Page::parse(&conflict.ours).substance(),
                viewer: viewer.clone(),
                rewritten: false,
            });
        }
        match conflicts.get_mut(place) {
            Some(earlier) => *earlier = conflict,
            None => conflicts.push(conflict),
        }
        Ok(())
    }
}
