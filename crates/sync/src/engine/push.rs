//! Sends changed pages, merging and trying again where the remote has moved on.

use std::collections::{BTreeMap, BTreeSet};

use ctx_pages::{ContentHash, Page, PagePath, Sha};
use ctx_store::{Refusal, ShownConflict, Stamp, Version, Viewer};

use super::ancestor::Hints;
use super::reconcile::{Reconciled, isolated};
use super::{Arrival, Engine, Hold, Progress, TrueConflict};
use crate::wire::{Conflict, PushFile, PushRemoval, PushReply, PushRequest, Tombstone};
use crate::{Remote, Replica, Result};

const BATCH_PAGES: usize = 2000;
const BATCH_BYTES: usize = 8 * 1024 * 1024;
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
}

/// One request, and the paths of its entries.
#[derive(Default)]
struct Batch {
    request: PushRequest,
    files: BTreeMap<String, (PagePath, usize)>,
    removals: BTreeMap<String, PagePath>,
    /// The pages whose text is in doubt because of this request and no earlier one.
    newly_sent: BTreeSet<PagePath>,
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
        let (mut report, total) = (PushReport::default(), paths.len());
        let mut queue = paths;
        let mut fresh = BTreeSet::new();
        for _ in 0..MAX_ROUNDS {
            let mut again = BTreeSet::new();
            loop {
                let batch = self.next_batch(&mut queue, options, &mut report)?;
                self.save()?;
                let mut reply = remote.push(&batch.request)?;
                if reply.reset {
                    self.state.forget_remote();
                    self.save()?;
                    return Ok(PushReport { remote_changed: true, ..report });
                }
                self.state.known_head = reply.new_head.or(self.state.known_head);
                report.head = reply.new_head;
                let conflicts = std::mem::take(&mut reply.conflicts);
                let taken = self
                    .take_reply(&batch, reply, &conflicts, options, &mut report, &mut again)
                    .and_then(|()| {
                        conflicts.into_iter().try_for_each(|conflict| {
                            self.take_conflict(
                                remote,
                                conflict,
                                &batch,
                                options,
                                &mut fresh,
                                &mut report,
                                &mut again,
                            )
                        })
                    });
                self.save()?;
                taken?;
                progress(total.saturating_sub(queue.len() + again.len()), total);
                if queue.is_empty() {
                    break;
                }
            }
            queue = again;
            if queue.is_empty() {
                break;
            }
        }
        report.failed.extend(
            queue.into_iter().map(|path| (path, "teammates kept pushing it first; push again".into())),
        );
        Ok(report)
    }

    /// Takes pages from the queue until a request is full. A rename's two halves travel together.
    fn next_batch(
        &mut self,
        queue: &mut BTreeSet<PagePath>,
        options: &PushOptions,
        report: &mut PushReport,
    ) -> Result<Batch> {
        let mut batch = Batch::default();
        let mut bytes = 0;
        let mut removals: Vec<_> =
            self.state.removals.keys().filter(|path| queue.contains(path)).cloned().collect();
        while batch.files.len() + batch.removals.len() < BATCH_PAGES
            && bytes < BATCH_BYTES
            && let Some(path) = removals.pop().or_else(|| queue.first().cloned())
        {
            let target = self.state.removals.get(&path).and_then(|removal| removal.moved_to.clone());
            for path in target.iter().chain([&path]).filter(|path| queue.remove(path)) {
                bytes += self.add_to_batch(path, &mut batch, report)?;
            }
        }
        batch.request = PushRequest {
            author_name: options.stamp.author.clone(),
            author_email: options.stamp.email.clone(),
            message: options.message.to_owned(),
            known_head: self.known_head(),
            exact: true,
            ..batch.request
        };
        Ok(batch)
    }

    /// Returns how many bytes that added.
    fn add_to_batch(&mut self, path: &PagePath, batch: &mut Batch, report: &mut PushReport) -> Result<usize> {
        let known = self.state.page_shas.get(path).or(self.state.tombstones.get(path));
        let parent_sha = Some(known.copied().unwrap_or(Sha::ZERO));
        if let Some(change) = self.change(path) {
            if let Some(hold) = change.hold {
                report.held.insert(path.clone(), hold);
                return Ok(0);
            }
            let (hash, bytes) = (ContentHash::of(&change.text), change.text.len());
            let sent = &mut self.record_mut(path)?.sent;
            if !sent.contains(&hash) {
                sent.push(hash);
                batch.newly_sent.insert(path.clone());
            }
            batch.files.insert(path.to_string(), (path.clone(), batch.request.files.len()));
            batch.request.files.push(PushFile { path: path.to_string(), content: change.text, parent_sha });
            return Ok(bytes);
        }
        if let Some(removal) =
            self.state.removals.get(path).filter(|_| matches!(self.replica.read(path), Ok(None)))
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
            }
        }
        Ok(0)
    }

    /// Takes in all that the remote settled. Only paths that were sent are believed.
    fn take_reply(
        &mut self,
        batch: &Batch,
        reply: PushReply,
        conflicts: &[Conflict],
        options: &PushOptions,
        report: &mut PushReport,
        again: &mut BTreeSet<PagePath>,
    ) -> Result<()> {
        let mut unanswered: BTreeSet<&String> = batch.files.keys().chain(batch.removals.keys()).collect();
        let sent =
            |name: &String| batch.files.get(name).map(|(path, at)| (path, &batch.request.files[*at].content));
        for pushed in &reply.pushed {
            let Some((path, text)) = sent(&pushed.path) else { continue };
            unanswered.remove(&pushed.path);
            report.failed.remove(path);
            if pushed.removed {
                self.clear_doubt(batch, path)?;
                let hash = Some(ContentHash::of(text));
                let tombstone =
                    Tombstone { path: pushed.path.clone(), sha: pushed.sha, hash, moved_to: None };
                let outcome = self.take_removal(path, &tombstone).map(Reconciled::Done);
                self.note(path, outcome, options, report, again)?;
            } else {
                let is_ours = Some(pushed.sha) == reply.new_head;
                let version = Version {
                    sha: pushed.sha,
                    text: text.clone(),
                    pushed_by: is_ours.then(|| options.stamp.clone()),
                };
                self.track(path, version, Some(text))?;
                report.pushed.insert(path.clone());
            }
        }
        for tombstone in reply.deleted.iter().flatten() {
            let Some(path) = batch.removals.get(&tombstone.path) else { continue };
            unanswered.remove(&tombstone.path);
            self.state.tombstones.remove(path);
            self.take_removal(path, tombstone)?;
            report.failed.remove(path);
            report.removed.insert(path.clone());
        }
        for rejected in reply.rejected {
            let Some((path, text)) = sent(&rejected.path) else { continue };
            unanswered.remove(&rejected.path);
            self.clear_doubt(batch, path)?;
            report.failed.insert(path.clone(), format!("the remote refused it: {}", rejected.error));
            self.state
                .refusals
                .insert(path.clone(), Refusal { hash: ContentHash::of(text), error: rejected.error });
        }
        for conflict in conflicts {
            unanswered.remove(&conflict.path);
        }
        for name in unanswered {
            let (path, reason) = match batch.removals.get(name) {
                Some(path) if reply.deleted.is_none() => {
                    (path, "this remote cannot remove pages, so it stays there")
                }
                Some(path) => (path, "its rename waits until the page under the new name has been pushed"),
                None => (&batch.files[name].0, "the remote did not confirm it; push again"),
            };
            report.failed.insert(path.clone(), reason.to_owned());
        }
        Ok(())
    }

    #[expect(clippy::too_many_arguments)]
    fn take_conflict(
        &mut self,
        remote: &dyn Remote,
        conflict: Conflict,
        batch: &Batch,
        options: &PushOptions,
        fresh: &mut BTreeSet<PagePath>,
        report: &mut PushReport,
        again: &mut BTreeSet<PagePath>,
    ) -> Result<()> {
        let sent = batch.files.get(&conflict.path).map(|(path, _)| path);
        let Some(path) = sent.or(batch.removals.get(&conflict.path)) else { return Ok(()) };
        self.clear_doubt(batch, path)?;
        let outcome = if conflict.moved_to.is_some() {
            let tombstone = Tombstone {
                path: conflict.path,
                sha: conflict.current_sha,
                hash: None,
                moved_to: conflict.moved_to,
            };
            self.take_removal(path, &tombstone).map(Reconciled::Done)
        } else {
            let text = conflict.current_content.unwrap_or_default();
            let theirs = Version { sha: conflict.current_sha, text, pushed_by: conflict.pushed_by };
            let hints = Hints { tracked_text: conflict.ancestor_content, is_fresh: fresh.contains(path) };
            let outcome = self.take_version(remote, path, theirs, hints);
            fresh.extend(matches!(outcome, Ok(Reconciled::Done(_))).then(|| path.clone()));
            outcome
        };
        self.note(path, outcome, options, report, again)
    }

    /// The remote has said that this request's text did not land.
    fn clear_doubt(&mut self, batch: &Batch, path: &PagePath) -> Result<()> {
        if batch.newly_sent.contains(path) {
            self.record_mut(path)?.sent.pop();
        }
        Ok(())
    }

    /// Reports how a page met the remote's version, and queues what is left to send.
    fn note(
        &mut self,
        path: &PagePath,
        outcome: Result<Reconciled>,
        options: &PushOptions,
        report: &mut PushReport,
        again: &mut BTreeSet<PagePath>,
    ) -> Result<()> {
        // An editor saved in the meantime. Its text is what the next round merges.
        let outcome = match outcome {
            Err(crate::Error::ChangedMeanwhile(_)) => Reconciled::Done(None),
            other => isolated(other)?,
        };
        match outcome {
            Reconciled::Done(Some(Arrival::Deferred(reason))) => {
                drop(report.failed.insert(path.clone(), reason))
            }
            Reconciled::Done(arrival) => {
                if let Some(Arrival::FollowedTo(target)) = &arrival {
                    again.insert(target.clone());
                }
                let waiting =
                    self.state.removals.iter().filter(|(_, removal)| removal.moved_to.as_ref() == Some(path));
                again.extend(waiting.map(|(old, _)| old.clone()).chain([path.clone()]));
                report.arrivals.extend(arrival.map(|arrival| (path.clone(), arrival)));
            }
            Reconciled::Conflict(conflict) => {
                self.state.conflicts.insert(path.clone(), conflict.theirs.sha);
                report.conflicts.retain(|earlier| earlier.path != *path);
                if let Some(viewer) = options.viewer.filter(|_| report.conflicts.len() < SHOWN_CONFLICTS) {
                    self.record_mut(path)?.shown = Some(ShownConflict {
                        ancestor: conflict.ancestor.clone(),
                        theirs: conflict.theirs.clone(),
                        ours: Page::parse(&conflict.ours).substance(),
                        viewer: viewer.clone(),
                        rewritten: false,
                    });
                }
                report.conflicts.push(*conflict);
            }
        }
        Ok(())
    }
}
