//! Searches other files for lines that left no trail: they landed under another name, or were copied in
//! one commit and removed in the next, or there is no history to read.

use std::collections::{HashMap, HashSet};

use super::{Judge, Sought, extension, file_name};
use crate::history::Change;
use crate::{Finding, Verdict};

/// How many files each of the two searches reads, however many anchors are lost.
const MOST_FILES: usize = 2000;
/// Anything shorter turns up by chance.
const FEWEST_TOKENS: u32 = 8;

type Lost<'a> = Vec<(Sought<'a>, &'a mut Finding)>;

impl Judge<'_> {
    pub(super) fn search_elsewhere(&self, mut lost: Lost) {
        lost.retain(|(sought, _)| sought.print.length >= FEWEST_TOKENS);
        self.search_recent(&mut lost);
        // A copy that was there all along does not bring removed lines back.
        lost.retain(|(_, finding)| matches!(finding.verdict, Verdict::Unmerged | Verdict::Unknown));
        if lost.is_empty() {
            return;
        }
        for path in likeliest(self.tree.paths(), &lost) {
            let Some(source) = self.tree.source(&path) else { continue };
            for (sought, finding) in lost.iter_mut().filter(|(_, finding)| finding.at.is_none()) {
                if sought.print.may_be_in(&source)
                    && let Some(lines) = sought.print.exact(&source, sought.near)
                {
                    **finding = sought.unedited(&path, lines);
                }
            }
        }
    }

    /// Looks in the files that have gained the lines since they were cited.
    fn search_recent(&self, lost: &mut Lost) {
        let Some(earliest) = lost.iter().map(|(sought, _)| sought.print.time).min() else { return };
        let mut by_path = HashMap::<String, Vec<Change>>::new();
        for change in self.history.since(earliest.into()) {
            by_path.entry(change.path.clone()).or_default().push(change);
        }
        for path in likeliest(by_path.keys().cloned().collect(), lost) {
            let Some(source) = self.tree.source(&path) else { continue };
            for (sought, finding) in lost.iter_mut().filter(|(sought, _)| sought.path != path) {
                let Sought { print, near, .. } = *sought;
                // A change in the very second of the citation may have come before it.
                let since = i64::from(print.time) + i64::from(finding.verdict == Verdict::Gone);
                let first = by_path[&path].iter().rfind(|change| change.time >= since);
                let Some(first) = first.filter(|_| !finding.verdict.holds() && print.may_be_in(&source))
                else {
                    continue;
                };
                let was_absent =
                    || self.tree.source_of(&first.old).is_none_or(|old| print.locate(&old, near).is_none());
                if let Some(lines) = print.exact(&source, near) {
                    if !self.holds(sought, &first.old) {
                        **finding = sought.unedited(&path, lines);
                    }
                } else if let Some(likeness) = print.similar(&source, near)
                    && finding.at.is_none()
                    && first.time > print.time.into()
                    && print.is_convinced_by(&likeness)
                    && !print.is_earlier_form(&source, &likeness)
                    && was_absent()
                {
                    **finding = sought.edited(&path, likeness.lines(&source));
                }
            }
        }
    }
}

/// The files in the same language as a lost anchor's: its namesakes, and then the nearest.
fn likeliest(mut paths: Vec<String>, lost: &Lost) -> Vec<String> {
    fn folders(path: &str) -> impl Iterator<Item = &str> {
        path.rmatch_indices('/').map(|(at, _)| &path[..at]).chain([""])
    }
    let cited = || lost.iter().map(|(sought, _)| sought.path);
    let extensions: HashSet<_> = cited().map(extension).collect();
    let names: HashSet<_> = cited().map(file_name).collect();
    let near: HashSet<_> = cited().flat_map(folders).collect();
    paths.retain(|path| extensions.contains(extension(path)));
    paths.sort_by_cached_key(|path| {
        (
            !names.contains(file_name(path)),
            folders(path).position(|folder| near.contains(folder)),
            path.clone(),
        )
    });
    paths.truncate(MOST_FILES);
    paths
}
