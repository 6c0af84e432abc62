//! Looks for cited lines in one file.

use std::cmp::Reverse;
use std::ops::Range;

use crate::{Fingerprint, Lines, Source};

/// A run of tokens that is this common says nothing about where the lines are.
const MOST_HITS: usize = 256;
/// How many earlier hits each one is compared with, which keeps a repetitive file cheap.
const LOOK_BACK: usize = 128;
/// What may be inserted between two runs of a sketch, beyond the length of the lines themselves.
const SLACK_TOKENS: usize = 32;

/// A place that has part of a sketch.
#[derive(Debug, Clone)]
pub(crate) struct Likeness {
    span: Range<usize>,
    pub matched: usize,
}

/// Hits that follow each other as they do in the sketch.
#[derive(Clone, Copy)]
struct Chain {
    matched: usize,
    /// How far their distances are from the original ones.
    strain: usize,
    first: usize,
}

impl Fingerprint {
    /// Where the lines are in `source`, edited or not. Of equal places, the one nearest to line `near`.
    pub fn locate(&self, source: &Source, near: u32) -> Option<Lines> {
        self.exact(source, near).or_else(|| Some(self.similar(source, near)?.lines(source)))
    }

    /// Where the lines are, if they are unedited.
    pub fn exact(&self, source: &Source, near: u32) -> Option<Lines> {
        let copies = self.copies(source);
        let company =
            |span: &Range<usize>| self.neighbours(source, span).into_iter().filter(|same| *same).count();
        let best = copies
            .iter()
            .max_by_key(|span| (company(span), Reverse(source.lines(span).first.abs_diff(near))))?;
        // With fewer copies than there were, the cited one may be the one that went.
        if copies.len() <= usize::from(self.twins) && company(best) == 0 {
            return None;
        }
        let (Lines { first, last }, [above, below]) = (source.lines(best), self.margins.map(u32::from));
        Some(Lines { first: first.saturating_sub(above).max(1), last: source.line_count().min(last + below) })
    }

    /// Each place with the same tokens, unless they are only the start or the end of something longer.
    pub(crate) fn copies(&self, source: &Source) -> Vec<Range<usize>> {
        let length = self.length as usize;
        let same = source.runs(length).enumerate().filter(|(_, hash)| hash >> 16 == self.hash);
        same.map(|(start, _)| start..start + length)
            .filter(|span| {
                // A formatter may have joined the first or last line to its neighbour.
                let [before, after] = self.neighbours(source, span);
                let is_closed = self.is_open || !source.tokens[span.end - 1].is_mid_wrap;
                (before || source.starts_line(span.start))
                    && (after || (is_closed && source.ends_line(span.end)))
            })
            .collect()
    }

    /// Whether `source` could hold the lines, edited or not. Much quicker than looking.
    pub(crate) fn may_be_in(&self, source: &Source) -> bool {
        let grams = source.grams(self.gram_length());
        self.sketch.iter().filter(|gram| grams.has(**gram)).count() * 2 >= self.sketch.len()
    }

    /// The place that is recognisably the lines, edited.
    pub(crate) fn similar(&self, source: &Source, near: u32) -> Option<Likeness> {
        let likeness = self.closest(source, near)?;
        let [before, after] = self.neighbours(source, &likeness.span);
        // Between its old neighbours, little is needed to recognise a block.
        let is_in_place = before && after && likeness.matched * 6 >= self.sketch.len();
        let stands_out = likeness.matched * 3 >= self.sketch.len()
            && (likeness.matched > self.rival.into()
                || (before && likeness.matched * 2 >= self.sketch.len()));
        (is_in_place || stands_out).then_some(likeness)
    }

    /// The place that plainly is the lines, edited: it has most of them, or half between their old neighbours.
    pub(crate) fn edited_in_place(&self, source: &Source, near: u32) -> Option<Likeness> {
        self.similar(source, near).filter(|likeness| match self.neighbours(source, &likeness.span) {
            [true, true] => likeness.matched * 2 >= self.sketch.len(),
            [false, false] => false,
            _ => self.is_convinced_by(likeness) && likeness.matched > self.rival.into(),
        })
    }

    /// Whether a likeness is strong enough to be believed in another file.
    pub(crate) fn is_convinced_by(&self, likeness: &Likeness) -> bool {
        likeness.matched >= 4 && likeness.matched * 2 > self.sketch.len()
    }

    /// Whether this is how the lines read before the author changed them.
    pub(crate) fn is_earlier_form(&self, source: &Source, likeness: &Likeness) -> bool {
        self.earlier.contains(&likeness.form(source))
    }

    /// The place with most of the sketch in order, leaving out exact copies.
    pub(crate) fn closest(&self, source: &Source, near: u32) -> Option<Likeness> {
        let hits = self.hits(source);
        let places = self.length as usize + 1 - self.gram_length();
        let offset = |index: usize| (2 * index + 1) * places / (2 * self.sketch.len());
        let mut chains: Vec<Chain> = Vec::with_capacity(hits.len());
        for (number, &(at, index)) in hits.iter().enumerate() {
            let extended = (number.saturating_sub(LOOK_BACK)..number).filter_map(|earlier| {
                let ((earlier_at, earlier_index), chain) = (hits[earlier], chains[earlier]);
                if earlier_at == at || earlier_index >= index {
                    return None;
                }
                let strain = chain.strain + (at - earlier_at).abs_diff(offset(index) - offset(earlier_index));
                (strain <= places * 2 + SLACK_TOKENS).then_some(Chain {
                    matched: chain.matched + 1,
                    strain,
                    ..chain
                })
            });
            let best = extended.max_by_key(|chain| (chain.matched, Reverse(chain.strain)));
            chains.push(best.unwrap_or(Chain { matched: 1, strain: 0, first: number }));
        }
        let (chain, &(last_at, last_index)) = chains.iter().zip(&hits).max_by_key(|(chain, (at, _))| {
            (chain.matched, Reverse(chain.strain), Reverse(source.tokens[*at].line.abs_diff(near)))
        })?;
        let (first_at, first_index) = hits[chain.first];
        let guess = first_at.saturating_sub(offset(first_index))
            ..source.len().min(last_at + self.length as usize - offset(last_index));
        Some(Likeness { span: self.fitted(source, guess, first_at..last_at + 1), matched: chain.matched })
    }

    /// Each token at which a run of the sketch starts, with the run's index.
    fn hits(&self, source: &Source) -> Vec<(usize, usize)> {
        let (grams, copies) = (&source.grams(self.gram_length()).hashes, self.copies(source));
        let is_in_copy = |at: usize| {
            copies.get(copies.partition_point(|copy| copy.end <= at)).is_some_and(|copy| copy.contains(&at))
        };
        let mut hits = Vec::new();
        for (index, wanted) in self.sketch.iter().enumerate() {
            let places = grams.iter().enumerate().filter(|(at, gram)| *gram == wanted && !is_in_copy(*at));
            let places: Vec<_> = places.take(MOST_HITS + 1).map(|(at, _)| (at, index)).collect();
            hits.extend(places.iter().filter(|_| places.len() <= MOST_HITS));
        }
        hits.sort_unstable();
        hits
    }

    /// `guess`, moved to the old neighbours where they are near, and else to the nearest line breaks. It keeps `core`.
    fn fitted(&self, source: &Source, guess: Range<usize>, core: Range<usize>) -> Range<usize> {
        let reach = self.length as usize / 2 + SLACK_TOKENS;
        let starts = (guess.start.saturating_sub(reach)..=core.start).filter(|&at| source.starts_line(at));
        let ends = (core.end..=source.len().min(guess.end + reach)).filter(|&at| source.ends_line(at));
        let misfit = |at: usize, side: usize, guess: usize| {
            (!self.neighbours(source, &(at..at))[side], at.abs_diff(guess))
        };
        let start = starts.rev().min_by_key(|&at| misfit(at, 0, guess.start));
        start.unwrap_or(core.start)..ends.min_by_key(|&at| misfit(at, 1, guess.end)).unwrap_or(core.end)
    }
}

impl Likeness {
    pub fn lines(&self, source: &Source) -> Lines {
        source.lines(&self.span)
    }

    /// A short hash of the place as it reads.
    pub fn form(&self, source: &Source) -> u16 {
        source.hash(self.span.clone()) as u16
    }
}
