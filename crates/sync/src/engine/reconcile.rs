//! Brings one of the remote's versions, or its removal, together with the file here.
//! Pull does this for every change, and push for each page that had moved on.

use ctx_pages::merge::{self, first_marker_line};
use ctx_pages::{ContentHash, Page, PagePath, Sha};
use ctx_store::{PageRecord, Version, Viewer};
use serde::Serialize;

use super::Engine;
use super::ancestor::{Ancestor, Hints};
use crate::wire::Tombstone;
use crate::{Error, Remote, Replica, Result};

/// What became of a page here.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Arrival {
    Created,
    Updated,
    /// Their edit was merged with ours.
    Merged,
    /// The file has conflict markers now.
    Conflicted,
    Removed,
    /// They removed it, and it stays because of edits here.
    KeptEdited,
    /// It was removed here, and is back because they edited it.
    CameBack,
    /// One side renamed it and the other edited it. The edit is now in this page.
    FollowedTo(PagePath),
    /// Nothing was done, for this reason. The next pull tries again.
    Deferred(String),
}

#[derive(Debug, Clone)]
pub struct TrueConflict {
    pub path: PagePath,
    /// `None` if two people created the page apart, or the remote lost the version that they shared.
    pub ancestor: Option<String>,
    pub ancestor_sha: Option<Sha>,
    pub ours: String,
    pub theirs: Version,
    /// The sections and frontmatter keys that both sides changed.
    pub places: Vec<String>,
    pub(super) marked_text: String,
}

pub(super) enum Reconciled {
    Done(Option<Arrival>),
    /// Nothing has been written.
    Conflict(Box<TrueConflict>),
}

/// Turns trouble with one file into a `Deferred`, so that the other pages go on.
pub(super) fn isolated(outcome: Result<Reconciled>) -> Result<Reconciled> {
    use ctx_store::Error::{Io, NameTaken};
    match outcome {
        Err(
            error @ (Error::ChangedMeanwhile(_)
            | Error::NotText(_)
            | Error::Store(Io { .. } | NameTaken { .. })),
        ) => Ok(Reconciled::Done(Some(Arrival::Deferred(error.to_string())))),
        other => other,
    }
}

impl<R: Replica> Engine<R> {
    pub(super) fn take_version(
        &mut self,
        remote: &dyn Remote,
        path: &PagePath,
        theirs: Version,
        hints: Hints,
    ) -> Result<Reconciled> {
        let Some(ours) = self.read(path)? else {
            return self.take_into_absence(remote, path, theirs, hints).map(Reconciled::Done);
        };
        if self.state.page_shas.get(path) != Some(&theirs.sha) {
            self.state.cancel_removal(path);
        }
        let is_known = self.state.page_shas.get(path) == Some(&theirs.sha);
        if is_known && self.base_text(path)?.is_some() {
            return Ok(Reconciled::Done(None));
        }
        let (text, arrival) = if is_known || ours == theirs.text {
            (ours.clone(), None)
        } else if ours.trim().is_empty() {
            (theirs.text.clone(), Some(Arrival::Updated))
        } else {
            let ancestor = self.ancestor(remote, path, &ours, theirs.sha, hints)?;
            if matches!(ancestor, Ancestor::None) && Page::parse(&ours).is_private() {
                let reason =
                    "your private page has the name of one of the team's; rename yours with `ctx mv`";
                return Ok(Reconciled::Done(Some(Arrival::Deferred(reason.to_owned()))));
            }
            let merged = ancestor.merge(&ours, &theirs.text);
            if !merged.is_clean() {
                return Ok(Reconciled::Conflict(Box::new(TrueConflict {
                    path: path.clone(),
                    ancestor: ancestor.into_text(),
                    ancestor_sha: self.state.page_shas.get(path).copied(),
                    ours,
                    theirs,
                    places: merged.conflicts,
                    marked_text: merged.text,
                })));
            }
            let arrival = if merged.text == theirs.text { Arrival::Updated } else { Arrival::Merged };
            let is_news = merged.text != ours;
            (merged.text, is_news.then_some(arrival))
        };
        self.write(path, Some(&ours), Some(&text))?;
        self.track(path, theirs, Some(&text))?;
        Ok(Reconciled::Done(arrival))
    }

    fn take_into_absence(
        &mut self,
        remote: &dyn Remote,
        path: &PagePath,
        theirs: Version,
        hints: Hints,
    ) -> Result<Option<Arrival>> {
        let removal = self.state.removals.get(path).cloned();
        if let Some(removal) = &removal {
            let hash = Some(ContentHash::of(&theirs.text));
            let was_seen = self.state.page_shas.get(path) == Some(&theirs.sha)
                || hash == removal.hash
                || hash == self.state.page_hashes.get(path).copied();
            if was_seen {
                return self.track(path, theirs, None).map(|()| None);
            }
            if let Some(target) = &removal.moved_to
                && let Some(renamed) = self.read(target)?
                && let ancestor @ Ancestor::Known(_) = self.ancestor(
                    remote,
                    path,
                    &renamed,
                    theirs.sha,
                    Hints { is_renamed_file: true, is_fresh: false, ..hints },
                )?
                && let merged = ancestor.merge(&renamed, &theirs.text)
                && merged.is_clean()
            {
                self.write(target, Some(&renamed), Some(&merged.text))?;
                self.keep_draft(target, &merged.text)?;
                return self.track(path, theirs, None).map(|()| Some(Arrival::FollowedTo(target.clone())));
            }
        }
        let text = theirs.text.clone();
        self.write(path, None, Some(&text))?;
        self.state.removals.remove(path);
        self.track(path, theirs, Some(&text))?;
        Ok(Some(if removal.is_some() { Arrival::CameBack } else { Arrival::Created }))
    }

    /// Writes the conflict into the file, for a person to mend.
    pub(super) fn mark(&mut self, conflict: TrueConflict) -> Result<Arrival> {
        let TrueConflict { path, ours, theirs, marked_text, .. } = conflict;
        let had_markers = |text: &str| first_marker_line(text).is_some();
        if had_markers(&ours) && !self.base_text(&path)?.is_some_and(|base| had_markers(&base)) {
            return Ok(Arrival::Deferred(format!(
                "{path} still has conflict markers; mend them and pull again"
            )));
        }
        self.write(&path, Some(&ours), Some(&marked_text))?;
        self.track(&path, theirs, Some(&marked_text))?;
        Ok(Arrival::Conflicted)
    }

    pub(super) fn take_removal(&mut self, path: &PagePath, tombstone: &Tombstone) -> Result<Option<Arrival>> {
        if self.state.tombstones.get(path) == Some(&tombstone.sha) {
            return Ok(None);
        }
        let (ours, record) = (self.read(path)?, self.record(path)?);
        let is_tracked = self.state.page_shas.contains_key(path);
        let target = tombstone.moved_to.as_ref().and_then(|target| target.parse().ok());
        let mut arrival = None;
        if let Some(ours) = ours.filter(|_| self.may_be_shared(path, &record)) {
            let hash = ContentHash::of(&ours);
            let is_untouched = record.sent.is_empty() && self.state.page_hashes.get(path) == Some(&hash);
            let is_last_version = tombstone.hash == Some(hash) && (is_tracked || record.sent.contains(&hash));
            arrival = Some(if is_untouched || is_last_version {
                self.write(path, Some(&ours), None)?;
                Arrival::Removed
            } else if let Some(target) = target.clone().filter(|_| !record.is_vacated)
                && self.follow_rename(path, &ours, &target)?
            {
                Arrival::FollowedTo(target)
            } else {
                Arrival::KeptEdited
            });
        }
        if matches!(arrival, Some(Arrival::Removed | Arrival::FollowedTo(_))) {
            self.state.redirect_renames(path, target.as_ref());
            // A page that has been renamed back stays.
            self.state.removals.retain(|old, removal| removal.moved_to.as_ref() != Some(old));
        }
        self.state.untrack(path);
        self.state.removals.remove(path);
        if tombstone.sha != Sha::ZERO {
            self.state.tombstones.insert(path.clone(), tombstone.sha);
        }
        if record != PageRecord::default() && self.read(path)?.is_none() {
            let PageRecord { draft, set_aside, .. } = record;
            *self.record_mut(path)? = PageRecord { draft, set_aside, ..PageRecord::default() };
            self.mark_draft_gone(path)?;
        }
        Ok(arrival)
    }

    /// Carries our edits over to the page's new name, unless they would conflict there.
    fn follow_rename(&mut self, path: &PagePath, ours: &str, target: &PagePath) -> Result<bool> {
        let Some(renamed) = self.read(target)? else {
            if self.state.page_shas.contains_key(target) || self.state.removals.contains_key(target) {
                return Ok(false);
            }
            self.replica.rename(path, target)?;
            // The lineage lets the moved file find its ancestor in the history of the old name.
            let PageRecord { lineage, sent, .. } = self.record(path)?;
            let set_aside = self.record(target)?.set_aside;
            *self.record_mut(target)? = PageRecord { lineage, sent, set_aside, ..PageRecord::default() };
            self.state.tombstones.remove(target);
            return self.keep_draft(target, ours).map(|()| true);
        };
        let is_certain = self.state.page_shas.contains_key(target) && self.record(path)?.sent.is_empty();
        let base = self.base_text(path)?.filter(|_| is_certain);
        let Some(merged) =
            base.map(|base| merge::merge(&base, &renamed, ours)).filter(merge::Merged::is_clean)
        else {
            return Ok(false);
        };
        self.write(target, Some(&renamed), Some(&merged.text))?;
        self.keep_draft(target, &merged.text)?;
        self.save()?;
        self.write(path, Some(ours), None).map(|()| true)
    }

    /// Accepts the merges that an agent wrote after it was shown a conflict.
    pub fn accept_merges(&mut self, viewer: Option<&Viewer>) -> Result<()> {
        for (path, sha) in self.state.conflicts.clone() {
            let Some(shown) = self.record(&path)?.shown.filter(|shown| shown.theirs.sha == sha) else {
                continue;
            };
            let Ok(Some(ours)) = self.read(&path) else { continue };
            // Someone who never saw the other side must not replace it by editing the page.
            if (shown.rewritten || viewer == Some(&shown.viewer))
                && Page::parse(&ours).substance() != shown.ours
            {
                let ancestor = shown.ancestor.unwrap_or_default();
                let text = merge::merge_frontmatter_into(&ancestor, &ours, &shown.theirs.text);
                self.write(&path, Some(&ours), Some(&text))?;
                self.track(&path, shown.theirs, Some(&text))?;
            }
        }
        Ok(())
    }
}
