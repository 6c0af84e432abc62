//! Follows lines through the commits that edited, moved or removed them.

use super::{Judge, MOST_MOVES, Sought, extension, file_name};
use crate::history::Change;
use crate::tree::{Content, Version};
use crate::{Finding, Verdict};

/// How many versions of a file from before the citation are read.
const OLD_VERSIONS: usize = 50;
/// How many files of one commit are read to see where lines went.
const MOST_DESTINATIONS: usize = 300;
/// `}` arrives somewhere in every commit.
const FEWEST_TOKENS: u32 = 3;

impl Judge<'_> {
    /// What became of lines that were last known in `path`. `departure` is the change that took them from it.
    pub(super) fn follow(
        &self,
        sought: &Sought,
        path: &str,
        departure: Option<Change>,
        moves: usize,
    ) -> Finding {
        let Sought { print, near, .. } = *sought;
        let source = self.tree.source(path);
        if let Some(lines) = source.as_ref().and_then(|source| print.exact(source, near)) {
            return sought.unedited(path, lines);
        }
        let blamed = |finding: Finding, change: &Change| Finding {
            commit: finding.commit.clone().or_else(|| {
                change.commit.as_deref().filter(|_| !self.holds(sought, &change.new)).map(str::to_owned)
            }),
            ..finding
        };
        let go_on = |to: &str, change: &Change| {
            blamed(self.follow(sought, to, self.departure(sought, to), moves + 1), change)
        };

        // Finding out which other files have uncommitted edits takes a look at every file.
        if departure.as_ref().is_some_and(|change| change.commit.is_none())
            && let Some(source) = &source
            && let Some(likeness) = print.edited_in_place(source, near)
        {
            return sought.edited(path, likeness.lines(source));
        }

        if let Some(change) = departure.as_ref().filter(|_| moves < MOST_MOVES) {
            // A sparse checkout lacks files that nobody removed.
            if source.is_none()
                && change.commit.is_none()
                && !self.history.uncommitted().iter().any(|it| it.path == path)
                && let Some(lines) =
                    self.tree.source_of(&change.old).and_then(|source| print.exact(&source, near))
            {
                return sought.unedited(path, lines);
            }
            let arrived = |other: &Change| self.holds(sought, &other.new) && !self.holds(sought, &other.old);
            if let Some(other) = self
                .destinations(change)
                .into_iter()
                .find(|other| print.length >= FEWEST_TOKENS && arrived(other))
            {
                return go_on(&other.path, change);
            }
        }

        let was_here = departure.is_some() || moves > 0;
        if let Some(source) = &source
            && let Some(likeness) = print.similar(source, near)
        {
            if !was_here && print.is_earlier_form(source, &likeness) {
                return self.never_seen(path);
            }
            let finding = sought.edited(path, likeness.lines(source));
            return departure.iter().fold(finding, blamed);
        }

        // The lines may have been edited first, and moved or removed later.
        let last_trace = self.find_change(sought, path, |change| {
            let is_later = was_here || change.time >= print.time.into();
            is_later
                && self.tree.source_of(&change.old).is_some_and(|old| {
                    let is_new_form = |likeness| was_here || !print.is_earlier_form(&old, &likeness);
                    print.exact(&old, near).is_some() || print.similar(&old, near).is_some_and(is_new_form)
                })
        });
        let Some(change) = last_trace.or(departure) else {
            return if was_here { Verdict::Gone.into() } else { self.never_seen(path) };
        };
        match self.edited_destination(sought, &change).filter(|_| moves < MOST_MOVES) {
            Some(to) => go_on(&to, &change),
            None => blamed(Verdict::Gone.into(), &change),
        }
    }

    /// The latest change before or after which `path` had the lines unedited.
    pub(super) fn departure(&self, sought: &Sought, path: &str) -> Option<Change> {
        // A merge may have dropped them, and then only the change that brought them is on record.
        self.find_change(sought, path, |change| {
            self.holds(sought, &change.old) || self.holds(sought, &change.new)
        })
    }

    /// The departure, if it is not committed yet.
    pub(super) fn left_on_disk(&self, sought: &Sought, path: &str) -> Option<Change> {
        self.history.on_disk(path).filter(|change| self.holds(sought, &change.old))
    }

    fn find_change(
        &self,
        sought: &Sought,
        path: &str,
        is_wanted: impl Fn(&Change) -> bool,
    ) -> Option<Change> {
        self.history.on_disk(path).filter(&is_wanted).or_else(|| {
            let changes = self.history.of_path(path);
            let later = changes.iter().filter(|change| change.time >= sought.print.time.into()).count();
            changes
                .iter()
                .take(later + OLD_VERSIONS)
                .find(|change| change.path == path && is_wanted(change))
                .cloned()
        })
    }

    pub(super) fn holds(&self, sought: &Sought, version: &Version) -> bool {
        self.tree.source_of(version).is_some_and(|source| sought.print.exact(&source, sought.near).is_some())
    }

    /// The file that gained most of the lines when `change` took them away.
    fn edited_destination(&self, sought: &Sought, change: &Change) -> Option<String> {
        let Sought { print, near, .. } = *sought;
        let likeness = |version| self.tree.source_of(version).and_then(|source| print.similar(&source, near));
        let destinations = self.destinations(change);
        let gains = destinations.iter().rev().filter_map(|other| {
            let new = likeness(&other.new)?;
            let is_gain = || likeness(&other.old).is_none_or(|old| old.matched * 2 <= new.matched);
            (print.is_convinced_by(&new) && is_gain()).then_some((new.matched, &other.path))
        });
        // In a file that was renamed, as little is needed to recognise them as in their own.
        let renamed = || {
            let name =
                (self.tree.content_of(&change.new) == Content::Missing).then(|| self.new_name(change))??;
            destinations
                .iter()
                .any(|other| other.path == name && likeness(&other.new).is_some())
                .then_some(name)
        };
        gains.max_by_key(|(matched, _)| *matched).map(|(_, path)| path.clone()).or_else(renamed)
    }

    /// The other files that were written together with `change`, the likeliest first.
    pub(super) fn destinations(&self, change: &Change) -> Vec<Change> {
        let beside = self.history.beside(change);
        let mut others: Vec<_> =
            beside.iter().filter(|other| other.path != change.path && other.new != Version::Absent).collect();
        others.sort_by_key(|other| {
            (
                other.new != change.old,
                file_name(&other.path) != file_name(&change.path),
                extension(&other.path) != extension(&change.path),
                other.old != Version::Absent,
            )
        });
        others.into_iter().take(MOST_DESTINATIONS).cloned().collect()
    }
}
