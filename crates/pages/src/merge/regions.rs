//! Groups both sides' hunks by the stretch of the base that they change.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::hunks::Hunk;
use super::outline::{Line, has_words};

/// One side's hunks within a region.
#[derive(Clone, Copy)]
pub(super) struct Changes<'h>(pub &'h [Hunk]);

impl Changes<'_> {
    /// The lines with words that the side added.
    pub fn added<'a>(self, side: &[Line<'a>]) -> impl Iterator<Item = &'a str> {
        let lines = self.0.iter().flat_map(|hunk| &side[hunk.after.clone()]);
        lines.map(|line| line.text).filter(|text| has_words(text))
    }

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
pub(super) fn group<'h>(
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

/// Groups hunks that overlap or touch, as git does.
pub(super) fn touching<'h>(ours: &'h [Hunk], theirs: &'h [Hunk]) -> Vec<Region<'h>> {
    group(ours, theirs, |end, next| next.start <= end)
}

/// Whether the sides add one line in different regions, so that taking every region would double it.
pub(super) fn repeat_a_line(regions: &[Region], ours: &[Line], theirs: &[Line]) -> bool {
    let mut is_ours_alone = HashMap::new();
    regions.len() > 1
        && regions.iter().any(|region| {
            let ours: HashSet<_> = region.ours.added(ours).collect();
            let theirs: HashSet<_> = region.theirs.added(theirs).collect();
            ours.symmetric_difference(&theirs).any(|&text| {
                let is_ours = ours.contains(text);
                *is_ours_alone.entry(text).or_insert(is_ours) != is_ours
            })
        })
}

/// Text that both sides added may lie above a blank line in one diff and below it in the other.
/// This makes each such stretch one hunk on each side, so that the two copies meet.
pub(super) fn gather_repeats([base, ours, theirs]: &[Vec<Line>; 3], hunks: [&[Hunk]; 2]) -> [Vec<Hunk>; 2] {
    let worded: Vec<_> = (0..base.len()).filter(|&at| has_words(base[at].text)).collect();
    let words_above = |line: usize| worded.partition_point(|&at| at < line);
    let mut gathered = [Vec::new(), Vec::new()];
    for stretch in group(hunks[0], hunks[1], |end, next| words_above(next.start) <= words_above(end)) {
        let repeats = repeat_a_line(&touching(stretch.ours.0, stretch.theirs.0), ours, theirs);
        for (hunks, changes) in gathered.iter_mut().zip([stretch.ours, stretch.theirs]) {
            match changes.span(&stretch.base) {
                Some(after) if repeats => hunks.push(Hunk { before: stretch.base.clone(), after }),
                _ => hunks.extend_from_slice(changes.0),
            }
        }
    }
    gathered
}
