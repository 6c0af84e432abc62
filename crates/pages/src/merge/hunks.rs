//! Where two sequences differ, with the same answer as `git merge-file`.
//!
//! Many diffs are equally short, and which one is picked decides what merges and how. So this uses
//! a port of git's own: Myers with its cost limits, then each hunk slid as far down as it goes.

use std::collections::HashMap;
use std::hash::Hash;
use std::ops::Range;

use gix_imara_diff::{Algorithm, Diff, InternedInput, Interner};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Hunk {
    pub before: Range<usize>,
    pub after: Range<usize>,
}

pub fn between<T: Hash + Eq>(before: &[T], after: &[T]) -> Vec<Hunk> {
    let interner = Interner::new(before.len() + after.len());
    let mut input = InternedInput { before: Vec::new(), after: Vec::new(), interner };
    input.update_before(before.iter());
    input.update_after(after.iter());
    let mut diff = Diff::compute(Algorithm::Myers, &input);
    diff.postprocess_no_heuristic(&input);
    let widen = |range: Range<u32>| range.start as usize..range.end as usize;
    diff.hunks().map(|hunk| Hunk { before: widen(hunk.before), after: widen(hunk.after) }).collect()
}

/// The places, in `before` and in `after`, of all that is unchanged.
pub(crate) fn matches<T: Hash + Eq>(before: &[T], after: &[T]) -> Vec<(usize, usize)> {
    let mut pairs = Vec::new();
    let (mut old_at, mut new_at) = (0, 0);
    for hunk in between(before, after) {
        pairs.extend((old_at..hunk.before.start).zip(new_at..));
        (old_at, new_at) = (hunk.before.end, hunk.after.end);
    }
    pairs.extend((old_at..before.len()).zip(new_at..));
    pairs
}

/// Joins each hunk to the one before it where `is_bridged` says so of the `before` range between them.
pub(super) fn coalesce(mut hunks: Vec<Hunk>, is_bridged: impl Fn(Range<usize>) -> bool) -> Vec<Hunk> {
    hunks.dedup_by(|next, previous| {
        let joins = is_bridged(previous.before.end..next.before.start);
        if joins {
            previous.before.end = next.before.end;
            previous.after.end = next.after.end;
        }
        joins
    });
    hunks
}

/// Every key of either sequence, as its places in `first` and in `second`. The order is that of
/// `first`; a key that only `second` has comes as late as it can without passing the next shared one.
pub(super) fn interleave<T: Hash + Eq>(first: &[T], second: &[T]) -> Vec<(Option<usize>, Option<usize>)> {
    let mut unclaimed = HashMap::<&T, Vec<usize>>::new();
    for (index, key) in first.iter().enumerate().rev() {
        unclaimed.entry(key).or_default().push(index);
    }
    let mut partners = vec![None; first.len()];
    let mut newcomers_before = vec![Vec::new(); first.len()];
    let mut newcomers = Vec::new();
    for (index, key) in second.iter().enumerate() {
        match unclaimed.get_mut(key).and_then(Vec::pop) {
            Some(shared) => {
                partners[shared] = Some(index);
                newcomers_before[shared] = std::mem::take(&mut newcomers);
            }
            None => newcomers.push((None, Some(index))),
        }
    }
    let mut places = Vec::new();
    for (index, earlier) in newcomers_before.into_iter().enumerate() {
        places.extend(earlier);
        places.push((Some(index), partners[index]));
    }
    places.extend(newcomers);
    places
}
