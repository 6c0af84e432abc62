//! Changes made on this machine that the sync state must know about.

use ctx_pages::merge::{Merged, merge_without_base};
use ctx_pages::{ContentHash, PagePath};
use ctx_store::{DraftMark, PendingRemoval, SyncState};

use super::{Engine, draft_of};
use crate::{Replica, Result};

impl<R: Replica> Engine<R> {
    /// Rewrites a page. Returns whether `change` made a difference.
    pub fn edit(&mut self, path: &PagePath, change: impl FnOnce(&str) -> String) -> Result<bool> {
        let Some(before) = self.read(path)? else { return Ok(false) };
        let after = change(&before);
        if after != before {
            self.write(path, Some(&before), Some(&after))?;
            self.keep_draft(path, &after)?;
        }
        Ok(after != before)
    }

    /// Makes `text` the page, whatever it held before.
    pub fn put(&mut self, path: &PagePath, text: &str) -> Result<()> {
        let before = self.read(path)?;
        self.write(path, before.as_deref(), Some(text))?;
        self.drop_void_removals();
        self.keep_draft(path, text)?;
        self.save()
    }

    /// Removes a page here, and for the team at the next push. Returns whether the team has it.
    pub fn remove(&mut self, path: &PagePath) -> Result<bool> {
        let text = self.read(path)?;
        text.as_deref().map_or(Ok(()), |text| self.keep_draft(path, text))?;
        let record = self.record_mut(path)?;
        if let Some(draft) = &record.draft {
            record.put_aside(draft.text.clone());
        }
        let is_shared = self.leave(path, text.as_deref(), None)?;
        self.write(path, text.as_deref(), None)?;
        self.mark_draft_gone(path)?;
        self.save().map(|()| is_shared)
    }

    /// Moves a page here, and for the team at the next push.
    pub fn rename(&mut self, from: &PagePath, to: &PagePath) -> Result<()> {
        let text = self.read(from)?;
        let is_return =
            self.state.removals.get(to).is_some_and(|removal| removal.moved_to.as_ref() == Some(from));
        self.record_mut(from)?.is_vacated = true;
        self.leave(from, text.as_deref(), Some(to))?;
        self.replica.rename(from, to)?;
        self.record_mut(to)?.is_vacated &= !is_return;
        for text in std::mem::take(&mut self.record_mut(from)?.set_aside) {
            self.record_mut(to)?.put_aside(text);
        }
        self.drop_void_removals();
        self.mark_draft_gone(from)?;
        text.map_or(Ok(()), |text| self.keep_draft(to, &text))?;
        self.save()
    }

    /// Saves the intent before the file goes: after a crash in between, the file's presence cancels it.
    fn leave(&mut self, path: &PagePath, text: Option<&str>, moved_to: Option<&PagePath>) -> Result<bool> {
        self.drop_void_removals();
        let is_shared = self.may_be_shared(path, &self.record(path)?);
        self.state.redirect_renames(path, moved_to);
        if is_shared {
            let removal = PendingRemoval {
                hash: text.map(ContentHash::of),
                moved_to: moved_to.cloned(),
                was_sent: false,
            };
            self.state.removals.entry(path.clone()).or_insert(removal);
        }
        text.map_or(Ok(()), |text| self.keep_draft(path, text))?;
        self.save().map(|()| is_shared)
    }

    /// A crash in a push can clear a renamed page's record while the rename is still pending. Another page that
    /// took the old name would then pass for an edit, and follow the rename.
    pub(super) fn mark_vacated(&mut self) -> Result<()> {
        for (path, removal) in self.state.removals.clone() {
            if removal.moved_to.is_some() && !self.record(&path)?.is_vacated {
                self.record_mut(&path)?.is_vacated = true;
            }
        }
        Ok(())
    }

    pub(super) fn drop_void_removals(&mut self) {
        for path in Vec::from_iter(self.state.removals.keys().cloned()) {
            self.drop_removal_if_void(&path);
        }
    }

    /// A removal is void once the file is back, and a rename once the renamed file is gone. A rename
    /// holds when a different page has taken the old name, which must not pass for an edit of the old one.
    fn drop_removal_if_void(&mut self, path: &PagePath) {
        let Some(removal) = self.state.removals.get(path) else { return };
        let hash_at = |path| {
            self.replica
                .read(path)
                .map_or(Some(ContentHash::of("")), |page| Some(ContentHash::of(&page?.text)))
        };
        let here = hash_at(path);
        let is_void = match &removal.moved_to {
            None => here.is_some(),
            Some(_) if self.is_in_ring(path) => true,
            Some(target) if hash_at(target).is_none() && !self.state.page_shas.contains_key(target) => true,
            Some(_) => {
                here.is_some() && [removal.hash, self.state.page_hashes.get(path).copied()].contains(&here)
            }
        };
        if is_void {
            self.state.cancel_removal(path);
        }
    }

    /// Whether pending renames lead from `path` back to it. Each would wait for the next, so one must go as an edit.
    fn is_in_ring(&self, path: &PagePath) -> bool {
        let next = |from: &&PagePath| self.state.removals.get(*from)?.moved_to.as_ref();
        std::iter::successors(next(&path), next).take(self.state.removals.len()).any(|later| later == path)
    }

    /// Writes back a page whose file is gone, with any unpushed edits. Returns false if this machine has no copy.
    pub fn restore_missing(&mut self, path: &PagePath) -> Result<bool> {
        let record = self.record(path)?;
        let tracked = self.state.page_hashes.get(path).copied();
        let (text, base) = match (record.draft, record.base) {
            (Some(draft), _) => (draft.text, draft.mark.base),
            (None, Some(base)) => (base.text.clone(), Some(ContentHash::of(&base.text))),
            (None, None) => return Ok(false),
        };
        // A copy from before the tracked version must not pass for an edit of it.
        if base != tracked {
            self.state.compare_again(path);
            self.save()?;
        }
        self.write(path, None, Some(&text))?;
        self.record_mut(path)?.set_aside.retain(|aside| *aside != text);
        // Another page's rename would look void while its file has yet to be written back.
        self.drop_removal_if_void(path);
        self.keep_draft(path, &text).map(|()| true)
    }

    /// Merges into a page the latest text that was set aside and that it lacks. No line of either is dropped.
    pub fn merge_set_aside(&mut self, path: &PagePath) -> Result<Option<Merged>> {
        let Some(current) = self.read(path)? else { return Ok(None) };
        while let Some(aside) = self.record_mut(path)?.set_aside.pop() {
            let merged = merge_without_base(&current, &aside);
            if merged.text != current {
                self.write(path, Some(&current), Some(&merged.text))?;
                self.keep_draft(path, &merged.text)?;
                return self.save().map(|()| Some(merged));
            }
        }
        Ok(None)
    }

    /// Rebuilds a store that was deleted, from `spare` and the records of `known` pages. Returns the pages restored.
    pub fn recover(&mut self, spare: Option<SyncState>, known: Vec<PagePath>) -> Result<Vec<PagePath>> {
        if let Some(spare) = spare {
            self.state = spare;
            // Files that were here before the state came back are compared by content.
            for path in self.replica.paths() {
                self.state.compare_again(&path);
            }
        }
        let mut restored = Vec::new();
        for path in known {
            let record = self.record(&path)?;
            let is_unpushed = record.draft.is_some_and(|draft| draft.mark.file.is_some());
            let is_wanted = is_unpushed
                || (!self.state.removals.contains_key(&path)
                    && record.base.is_some()
                    && !self.state.tombstones.contains_key(&path));
            if is_wanted && matches!(self.replica.read(&path), Ok(None)) && self.restore_missing(&path)? {
                restored.push(path);
            }
        }
        // A crash can leave the intent to rename without the renamed file.
        for (path, removal) in self.state.removals.clone() {
            let is_absent = |path: &PagePath| matches!(self.replica.read(path), Ok(None));
            if removal.moved_to.as_ref().is_some_and(is_absent)
                && is_absent(&path)
                && self.restore_missing(&path)?
            {
                restored.push(path);
            }
        }
        self.save().map(|()| restored)
    }

    pub(super) fn keep_draft(&mut self, path: &PagePath, text: &str) -> Result<()> {
        let base = self.state.page_hashes.get(path).copied();
        self.record_mut(path)?.draft = (base != Some(ContentHash::of(text))).then(|| draft_of(text, base));
        Ok(())
    }

    pub(super) fn mark_draft_gone(&mut self, path: &PagePath) -> Result<()> {
        if let Some(draft) = &mut self.record_mut(path)?.draft {
            draft.mark = DraftMark { file: None, ..draft.mark };
        }
        Ok(())
    }
}
