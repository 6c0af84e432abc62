//! What only this machine knows about a page: how it stands to the remote, and to the code in the checkout.

use std::path::Path;

use ctx_pages::{PagePath, ShaPrefix};
use ctx_store::{PageText, Stamp};
use ctx_sync::Change;
use ctx_sync::wire::{Commit, Diff};

use crate::anchors::{CheckedPage, Excerpt, Verdict};
use crate::catalog::Card;
use crate::history::{DiffOptions, VERSION_DEPTH};
use crate::library::Article;
use crate::status::Standing;
use crate::{Error, Project, Result};

/// The code of this many anchors is shown.
const EXCERPTS: usize = 12;

#[derive(Debug, Clone)]
pub struct PageState {
    pub standing: Standing,
    /// Why a push would leave it behind.
    pub hold: Option<String>,
    /// What the last check of its code found, if that was a doubt.
    pub doubt: Option<Verdict>,
}

pub struct LocalPage {
    pub article: Article,
    pub state: PageState,
    pub pushed_by: Option<Stamp>,
    pub checked: Option<CheckedPage>,
    /// Today's code for the first of its anchors, where there is any.
    pub excerpts: Vec<Option<Excerpt>>,
}

impl Project {
    pub fn open_page(&self, folder: &Path, path: &PagePath) -> Result<LocalPage> {
        let text_of = |card: &Card| {
            // A file that cannot be read has a hold that says why.
            Ok::<_, Error>(
                PageText::read(&self.layout.store().join(&card.file)).map(|it| it.text).unwrap_or_default(),
            )
        };
        let article =
            self.library(|library| library.article(path, text_of))?.ok_or_else(|| Error::no_page(path))?;
        let card = &article.reading.card;
        let checked = self.verdict_of(folder, card)?;
        let anchors = checked.iter().flat_map(|checked| &checked.anchors).take(EXCERPTS);
        Ok(LocalPage {
            excerpts: self.excerpts(folder, anchors.map(|anchor| anchor.finding.at.as_ref())),
            state: self.page_states(folder, [(&card.path, Some(card))].into_iter())?.remove(0),
            pushed_by: self.pushed_by(&card.path),
            checked,
            article,
        })
    }

    /// One for each page. Only the files that differ from the remote's version are read.
    pub fn page_states<'a>(
        &self,
        folder: &Path,
        pages: impl Iterator<Item = (&'a PagePath, Option<&'a Card>)>,
    ) -> Result<Vec<PageState>> {
        let (files, state, doubts) = (self.page_files()?, self.sync_state()?, self.cached_doubts(folder));
        let of = |(path, card): (&PagePath, Option<&Card>)| {
            let base = || Some(self.base_of(path)?.text);
            let change = card
                .filter(|card| state.page_hashes.get(path) != Some(&card.hash))
                .and_then(|_| Change::of(path, files.read(path).transpose()?, &state, base));
            let standing = match (card, state.removals.get(path)) {
                (Some(_), _) => change.as_ref().map_or(Standing::Synced, Standing::of),
                (None, Some(removal)) if removal.moved_to.is_some() => Standing::Renamed,
                (None, _) => Standing::Removed,
            };
            let hold = change.and_then(|change| change.hold.map(|hold| hold.to_string()).or(change.refusal));
            PageState { standing, hold, doubt: doubts.get(path).copied() }
        };
        Ok(pages.map(of).collect())
    }

    /// The file against the version that it builds on, if they differ.
    pub fn unpushed_edits(&self, path: &PagePath) -> Result<Option<Diff>> {
        let diff = self.local_diff(path, &DiffOptions::default())?;
        let is_changed = diff.parts().any(|part| part.change.status != ctx_pages::diff::Status::Unchanged);
        Ok((is_changed || !diff.frontmatter.is_empty()).then_some(diff))
    }

    /// The page's commits on the remote, the newest first, and the diff of the one that `choose` picks.
    pub fn page_history(
        &self,
        path: &PagePath,
        choose: impl FnOnce(&[Commit]) -> Result<Option<ShaPrefix>>,
    ) -> Result<(Vec<Commit>, Option<Diff>)> {
        let remote = self.remote()?;
        let commits = remote.history(path, VERSION_DEPTH)?;
        let diff = choose(&commits)?.map(|sha| remote.diff(path, None, Some(&sha), false)).transpose()?;
        Ok((commits, diff))
    }
}
