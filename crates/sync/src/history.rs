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

/// A commit's place in its repo's history, counted from 1.
pub type Seq = i64;

/// A line of commits, looked up by path.
pub trait Line {
    type Error;

    fn place_of(&self, sha: Sha) -> Result<Option<Seq>, Self::Error>;

    /// The commits in the range that wrote or removed `path`, newest first.
    fn changes_at(
        &self,
        path: &str,
        oldest: Seq,
        newest: Seq,
        limit: usize,
    ) -> Result<Vec<Commit>, Self::Error>;

    /// The paths that were renamed to `path` before its first change after `newest`, and when. Newest first.
    fn renames_to(&self, path: &str, newest: Seq) -> Result<Vec<(String, Seq)>, Self::Error>;

    /// The commit that wrote the text which `path` had as of `seq`, if it had one.
    fn live_version(&self, path: &str, seq: Seq) -> Result<Option<Seq>, Self::Error>;
}

/// [`Versions::changes`], worked out from a line of commits.
pub fn follow<L: Line>(
    line: &L,
    path: &PagePath,
    until: Option<Sha>,
    limit: usize,
) -> Result<Vec<Commit>, L::Error> {
    let path = path.to_string();
    let until = match until {
        Some(sha) => line.place_of(sha)?.unwrap_or(0),
        None => Seq::MAX,
    };
    // A path names the page that has it now, unless `until` itself wrote an earlier page there.
    let mut newest = if line.live_version(&path, until)? == Some(until) { until } else { Seq::MAX };
    let (mut name, mut changes) = (path.clone(), Vec::new());
    while changes.len() < limit {
        let arrival = last_arrival(line, &name, newest)?;
        let oldest = arrival.as_ref().map_or(0, |(_, seq)| *seq);
        let former_path = (name != path).then_some(&name);
        let found = line.changes_at(&name, oldest, newest.min(until), limit - changes.len())?;
        changes
            .extend(found.into_iter().map(|change| Commit { former_path: former_path.cloned(), ..change }));
        let Some((from, seq)) = arrival else { break };
        (name, newest) = (from, seq - 1);
    }
    Ok(changes)
}

/// The last time, up to `newest`, that a rename began a page at `path`: from where, and in which commit.
fn last_arrival<L: Line>(line: &L, path: &str, newest: Seq) -> Result<Option<(String, Seq)>, L::Error> {
    for (from, removed_at) in line.renames_to(path, newest)? {
        // The new page may have landed a push or more before the old one was removed.
        let Some(seq) = line.live_version(path, removed_at)? else { continue };
        if line.live_version(path, seq - 1)?.is_none() && line.live_version(&from, seq - 1)?.is_some() {
            return Ok(Some((from, seq)));
        }
    }
    Ok(None)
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
    let changes = versions.changes(path, until, limit.saturating_add(1))?;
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
