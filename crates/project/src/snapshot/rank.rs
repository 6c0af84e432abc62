//! Orders files by how much they have to do with the work in hand.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};

use super::Reason;
use super::role::role;
use super::tree::Found;
use crate::file_names::is_eligible;

/// So many files of recent commits come before the README.
const HOTTEST: usize = 4;

#[derive(Default)]
pub struct Signals {
    pub uncommitted: Vec<Found>,
    /// From recent sessions, newest first.
    pub reported: Vec<String>,
    /// The files of each recent commit, newest first.
    pub commits: Vec<Vec<String>>,
    /// Whatever else is known to be there.
    pub surveyed: Vec<Found>,
}

pub struct Ranking {
    pub files: Vec<(String, Reason)>,
    /// Those of `files` that are plans, in the same order.
    pub plans: Vec<String>,
}

pub fn rank(signals: Signals) -> Ranking {
    let because = |reason| move |path| (path, reason);
    let mut committed = hottest_first(signals.commits).into_iter().map(because(Reason::Commit));
    let mut files: Vec<_> = newest_first(signals.uncommitted).map(because(Reason::Uncommitted)).collect();
    files.extend(signals.reported.into_iter().map(because(Reason::Session)));
    files.extend(committed.by_ref().take(HOTTEST));

    let surveyed: Vec<_> = newest_first(signals.surveyed).map(|path| (role(&path), path)).collect();
    let playing = |wanted| {
        surveyed.iter().filter(move |(role, _)| *role == wanted).map(|(role, path)| (path.clone(), *role))
    };
    files.extend([Reason::Readme, Reason::Manifest, Reason::Plan].into_iter().flat_map(playing));
    files.extend(committed);
    files.extend([Reason::Entry, Reason::Other].into_iter().flat_map(playing));

    let mut seen = HashSet::new();
    files.retain(|(path, _)| seen.insert(path.clone()));
    let plans = files.iter().filter(|(path, why)| *why != Reason::Other && role(path) == Reason::Plan);
    Ranking { plans: plans.map(|(path, _)| path.clone()).collect(), files }
}

fn newest_first(mut files: Vec<Found>) -> impl Iterator<Item = String> {
    files.sort_by_cached_key(|file| {
        (Reverse(file.modified), file.path.matches('/').count(), file.path.clone())
    });
    files.into_iter().map(|file| file.path)
}

/// A commit counts for less the older it is, and shares its weight among its files.
fn hottest_first(commits: Vec<Vec<String>>) -> Vec<String> {
    let mut heat = BTreeMap::<String, f64>::new();
    for (age, paths) in commits.into_iter().enumerate() {
        let weight = 1.0 / ((age + 1) as f64 * (paths.len() as f64).sqrt());
        for path in paths.into_iter().filter(|path| is_eligible(path)) {
            *heat.entry(path).or_default() += weight;
        }
    }
    let mut paths = Vec::from_iter(heat);
    paths.sort_by(|(_, first), (_, second)| second.total_cmp(first));
    paths.into_iter().map(|(path, _)| path).collect()
}

#[cfg(test)]
mod tests {
    use std::time::{Duration, UNIX_EPOCH};

    use super::*;

    #[test]
    fn the_work_in_hand_comes_first() {
        let found = |(path, time): (&str, u64)| Found {
            path: path.to_owned(),
            modified: Some(UNIX_EPOCH + Duration::from_secs(time)),
        };
        let sweep = (0..100).map(|number| format!("swept{number:02}")).collect();
        let surveyed =
            [("old", 1), ("new", 2), ("src/main.rs", 0), ("PLAN.md", 0), ("README.md", 0), ("now", 9)];
        let ranking = rank(Signals {
            uncommitted: [("earlier", 8), ("now", 9)].map(found).into(),
            reported: vec!["reported".into(), "now".into()],
            commits: vec![sweep, vec!["twice".into(), "once".into()], vec!["twice".into()]],
            surveyed: surveyed.map(found).into(),
        });
        let paths: Vec<_> = ranking.files.iter().map(|(path, _)| path.as_str()).collect();
        assert_eq!(paths[..9].join(" "), "now earlier reported twice once swept00 swept01 README.md PLAN.md");
        assert_eq!(paths[paths.len() - 3..], ["src/main.rs", "new", "old"]);
        assert_eq!(ranking.plans, ["PLAN.md"]);
    }
}
