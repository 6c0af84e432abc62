//! Diffs, evolution and blame, worked out from any store of versions.

use std::collections::HashMap;

use ctx_pages::diff::{PageDiff, Status};
use ctx_pages::{PagePath, Sha};

use crate::wire::{Commit, Diff, Evolution, EvolutionEntry};

/// Blame reads each version, so it looks no further back than this.
const BLAME_DEPTH: usize = 500;

/// The versions that a remote keeps.
pub trait Versions {
    type Error;

    /// The commits that changed the page, up to and including `until` (or the head), newest first.
    /// They go on through the names that the page had before a rename.
    fn changes(&self, path: &PagePath, until: Option<Sha>, limit: usize) -> Result<Vec<Commit>, Self::Error>;

    /// The text that one of those commits wrote; `None` if it removed the page.
    fn text(&self, path: &PagePath, change: &Commit) -> Result<Option<String>, Self::Error>;
}

/// The page as it stood at any commit, whether or not that commit touched it.
pub fn text_at<V: Versions>(versions: &V, path: &PagePath, sha: Sha) -> Result<Option<String>, V::Error> {
    text_of(versions, path, versions.changes(path, Some(sha), 1)?.first())
}

fn text_of<V: Versions>(
    versions: &V,
    path: &PagePath,
    change: Option<&Commit>,
) -> Result<Option<String>, V::Error> {
    Ok(change.map(|change| versions.text(path, change)).transpose()?.flatten())
}

/// What changed between two commits. `to` defaults to the page's last change, and `from` to the one
/// before `to`. `None` if the page exists at neither.
pub fn diff<V: Versions>(
    versions: &V,
    path: &PagePath,
    from: Option<Sha>,
    to: Option<Sha>,
    blame: bool,
) -> Result<Option<Diff>, V::Error> {
    let latest = versions.changes(path, to, 2)?;
    let old = match from {
        Some(sha) => text_at(versions, path, sha)?,
        None => text_of(versions, path, latest.get(1))?,
    };
    let from = from.or(latest.get(1).map(|change| change.sha));
    let to = to.or(latest.first().map(|change| change.sha));
    let new = text_of(versions, path, latest.first())?;
    if old.is_none() && new.is_none() {
        return Ok(None);
    }
    let mut diff = Diff::new(from, to, PageDiff::between(&old.unwrap_or_default(), &new.unwrap_or_default()));
    if blame {
        let mut entries = steps(versions, path, to, BLAME_DEPTH)?;
        Origins::trace(&mut entries).annotate(&mut diff);
    }
    Ok(Some(diff))
}

/// The page's last `limit` changes, each with its diff. `None` if it never existed.
pub fn evolution<V: Versions>(
    versions: &V,
    path: &PagePath,
    limit: usize,
    blame: bool,
) -> Result<Option<Evolution>, V::Error> {
    let mut entries = steps(versions, path, None, if blame { limit.max(BLAME_DEPTH) } else { limit })?;
    if blame {
        Origins::trace(&mut entries);
    }
    entries.truncate(limit);
    Ok((!entries.is_empty()).then(|| Evolution { path: path.to_string(), entries }))
}

fn steps<V: Versions>(
    versions: &V,
    path: &PagePath,
    until: Option<Sha>,
    limit: usize,
) -> Result<Vec<EvolutionEntry>, V::Error> {
    let changes = versions.changes(path, until, limit + 1)?;
    let mut newer = text_of(versions, path, changes.first())?.unwrap_or_default();
    let mut entries = Vec::new();
    for (index, commit) in changes.iter().enumerate().take(limit) {
        let previous = changes.get(index + 1);
        let older = text_of(versions, path, previous)?.unwrap_or_default();
        let diff =
            Diff::new(previous.map(|change| change.sha), Some(commit.sha), PageDiff::between(&older, &newer));
        entries.push(EvolutionEntry { commit: commit.clone(), diff });
        newer = older;
    }
    Ok(entries)
}

/// The commit that added each heading.
#[derive(Default)]
struct Origins(HashMap<String, Commit>);

impl Origins {
    /// Follows the sections from the oldest entry on, through renames, and annotates each entry on the way.
    fn trace(entries: &mut [EvolutionEntry]) -> Origins {
        let mut origins = Origins::default();
        for entry in entries.iter_mut().rev() {
            for section in entry.diff.parts().map(|part| &part.change) {
                let inherited = section.old_heading.as_ref().and_then(|old| origins.0.get(old)).cloned();
                let is_first_text = section.heading.is_empty() && section.from.is_empty();
                let origin = inherited.or_else(|| {
                    (section.status == Status::Added || is_first_text).then(|| entry.commit.clone())
                });
                origins.0.extend(origin.map(|commit| (section.heading.clone(), commit)));
            }
            origins.annotate(&mut entry.diff);
        }
        origins
    }

    fn annotate(&self, diff: &mut Diff) {
        for part in diff.preamble.iter_mut().chain(&mut diff.sections) {
            part.introduced_by = self.0.get(&part.change.heading).cloned();
        }
    }
}
