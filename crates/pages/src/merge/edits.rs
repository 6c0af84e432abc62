//! Cuts one side's hunks into the edits a writer made, and groups the edits of both sides.
//!
//! A diff reports "reworded the last item and added another" as one hunk. Only when that is an edit
//! and an insertion can the other side's insertion be seen to belong with the second.

use std::ops::Range;

use super::hunks::Hunk;
use super::outline::{Kind, Line};

/// Pairing lines by likeness is quadratic, so larger hunks are paired by position alone.
const MAX_PAIRS_COMPARED: usize = 4096;
const MIN_LIKENESS_PERCENT: usize = 50;

/// One side's hunks within a region.
#[derive(Clone, Copy)]
pub(super) struct Changes<'h>(pub &'h [Hunk]);

impl Changes<'_> {
    /// The side's lines that stand for `base`, which holds all these hunks; `None` without any.
    pub fn span(self, base: &Range<usize>) -> Option<Range<usize>> {
        let (first, last) = (self.0.first()?, self.0.last()?);
        Some(
            first.after.start - (first.before.start - base.start)
                ..last.after.end + (base.end - last.before.end),
        )
    }
}

/// A stretch of the base, with what each side did to it.
pub(super) struct Region<'h> {
    pub base: Range<usize>,
    pub ours: Changes<'h>,
    pub theirs: Changes<'h>,
}

/// Groups the hunks of both sides. `joins` says whether a region that ends at a base line takes in the next hunk.
pub(super) fn regions<'h>(
    ours: &'h [Hunk],
    theirs: &'h [Hunk],
    joins: impl Fn(usize, &Range<usize>) -> bool,
) -> Vec<Region<'h>> {
    let mut regions = Vec::new();
    let mut rest = [ours, theirs];
    let bounds = |hunk: &Hunk| (hunk.before.start, hunk.before.end);
    while let Some((start, mut end)) = rest.iter().filter_map(|hunks| hunks.first()).map(bounds).min() {
        let mut taken = [0, 0];
        while let Some((side, next)) = (0..2).find_map(|side| {
            let next = rest[side].get(taken[side])?;
            (bounds(next) == (start, end) || joins(end, &next.before)).then_some((side, next))
        }) {
            taken[side] += 1;
            end = end.max(next.before.end);
        }
        let [ours, theirs] = [0, 1].map(|side| Changes(&rest[side][..taken[side]]));
        regions.push(Region { base: start..end, ours, theirs });
        rest = [0, 1].map(|side| &rest[side][taken[side]..]);
    }
    regions
}

/// The same changes, as single rewritten lines, insertions and removals where they can be told apart.
pub(super) fn split(changes: Changes, base: &[Line], side: &[Line]) -> Vec<Hunk> {
    let mut edits = Vec::new();
    for hunk in changes.0 {
        let (mut old_at, mut new_at) = (hunk.before.start, hunk.after.start);
        for (old, new) in alike_pairs(&base[hunk.before.clone()], &side[hunk.after.clone()]) {
            let (old, new) = (hunk.before.start + old, hunk.after.start + new);
            split_unlike(Hunk { before: old_at..old, after: new_at..new }, base, side, &mut edits);
            (old_at, new_at) = (old + 1, new + 1);
            edits.push(Hunk { before: old..old_at, after: new..new_at });
        }
        let rest = Hunk { before: old_at..hunk.before.end, after: new_at..hunk.after.end };
        split_unlike(rest, base, side, &mut edits);
    }
    edits
}

/// Splits a hunk in which no new line resembles an old one.
fn split_unlike(Hunk { mut before, mut after }: Hunk, base: &[Line], side: &[Line], edits: &mut Vec<Hunk>) {
    // With fewer new lines than old, pairing them would be a guess at which one was removed.
    while !before.is_empty()
        && before.len() <= after.len()
        && base[before.start].kind == side[after.start].kind
    {
        edits.push(Hunk { before: before.start..before.start + 1, after: after.start..after.start + 1 });
        before.start += 1;
        after.start += 1;
    }
    // Each removed item is a removal of its own, so that an insertion between two survives.
    if after.is_empty() && base[before.clone()].iter().all(|line| line.depth > 0 || line.is_blank()) {
        for at in before.clone().skip(1) {
            if base[at].is_entry() && base[at].depth <= base[before.start].depth {
                edits.push(Hunk { before: before.start..at, after: after.clone() });
                before.start = at;
            }
        }
    }
    if !before.is_empty() || !after.is_empty() {
        edits.push(Hunk { before, after });
    }
}

/// The pairs of an old line and its rewording, in order, that are most alike in total.
fn alike_pairs(old: &[Line], new: &[Line]) -> Vec<(usize, usize)> {
    if !(1..=MAX_PAIRS_COMPARED).contains(&old.len().saturating_mul(new.len())) {
        return Vec::new();
    }
    let mut best = vec![vec![0; new.len() + 1]; old.len() + 1];
    for i in (0..old.len()).rev() {
        for j in (0..new.len()).rev() {
            best[i][j] =
                (best[i + 1][j + 1] + likeness(&old[i], &new[j])).max(best[i + 1][j]).max(best[i][j + 1]);
        }
    }
    let (mut pairs, mut i, mut j) = (Vec::new(), 0, 0);
    while i < old.len() && j < new.len() {
        let score = likeness(&old[i], &new[j]);
        if score > 0 && best[i][j] == best[i + 1][j + 1] + score {
            pairs.push((i, j));
            (i, j) = (i + 1, j + 1);
        } else if best[i][j] == best[i + 1][j] {
            i += 1;
        } else {
            j += 1;
        }
    }
    pairs
}

/// How much of two lines is their common start and end, in per cent; zero when that is little.
fn likeness(old: &Line, new: &Line) -> usize {
    if old.kind != new.kind || old.kind == Kind::Blank {
        return 0;
    }
    let (old, new) = (old.text.as_bytes(), new.text.as_bytes());
    let start = old.iter().zip(new).take_while(|(a, b)| a == b).count();
    let end = old[start..].iter().rev().zip(new[start..].iter().rev()).take_while(|(a, b)| a == b).count();
    let percent = 200 * (start + end) / (old.len() + new.len());
    if percent >= MIN_LIKENESS_PERCENT { percent } else { 0 }
}
