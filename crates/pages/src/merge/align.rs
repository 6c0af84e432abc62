//! Lines up two versions as a reader would: by equal words, then by similar ones, and only then by blank lines.
//!
//! To a diff, one blank line is as good a match as any other line. It may pair two from different
//! sections, and so report that the text between them was removed in one place and added in another.

use std::ops::Range;

use super::hunks::{self, Hunk};
use super::outline::{Line, has_words, texts};

/// Pairing lines by likeness is quadratic, so larger hunks are paired by position alone.
const MAX_PAIRS_COMPARED: usize = 4096;
const MIN_LIKENESS_PERCENT: usize = 50;

/// The same changes as `hunks`, with blank lines and fences matched last.
pub(super) fn realign(hunks: Vec<Hunk>, old: &[Line], new: &[Line]) -> Vec<Hunk> {
    let rough = hunks::coalesce(hunks, |between| !old[between].iter().any(|line| has_words(line.text)));
    let parts = (rough.iter().flat_map(|hunk| between_equal_words(hunk, old, new)))
        .flat_map(|hunk| around_rewordings(&hunk, old, new));
    let mut exact = Vec::new();
    for Hunk { before, after } in parts {
        let shift = |range: Range<usize>, by| range.start + by..range.end + by;
        let inner = hunks::between(&texts(&old[before.clone()]), &texts(&new[after.clone()]));
        exact.extend(inner.into_iter().map(|hunk| Hunk {
            before: shift(hunk.before, before.start),
            after: shift(hunk.after, after.start),
        }));
    }
    hunks::coalesce(exact, |between| between.is_empty())
}

/// The parts of `hunk` that differ, once equal lines that have words are matched.
pub(super) fn between_equal_words(hunk: &Hunk, old: &[Line], new: &[Line]) -> Vec<Hunk> {
    fn worded<'a>(lines: &[Line<'a>], range: &Range<usize>) -> (Vec<usize>, Vec<&'a str>) {
        range.clone().map(|at| (at, lines[at].text)).filter(|(_, text)| has_words(text)).unzip()
    }
    let (old_places, old_words) = worded(old, &hunk.before);
    let (new_places, new_words) = worded(new, &hunk.after);
    let matches =
        hunks::matches(&old_words, &new_words).into_iter().map(|(i, j)| (old_places[i], new_places[j]));
    let mut parts = cut_at(hunk, matches);
    parts.retain(|part| old[part.before.clone()] != new[part.after.clone()]);
    parts
}

/// `hunk` cut into each reworded line, and what lies between those.
pub(super) fn around_rewordings(hunk: &Hunk, old: &[Line], new: &[Line]) -> Vec<Hunk> {
    let pairs = alike_pairs(&old[hunk.before.clone()], &new[hunk.after.clone()]);
    cut_at(hunk, pairs.into_iter().map(|(i, j)| (hunk.before.start + i, hunk.after.start + j)))
}

fn cut_at(hunk: &Hunk, pairs: impl Iterator<Item = (usize, usize)>) -> Vec<Hunk> {
    let mut parts = Vec::new();
    let (mut old_at, mut new_at) = (hunk.before.start, hunk.after.start);
    for (old, new) in pairs {
        parts.push(Hunk { before: old_at..old, after: new_at..new });
        (old_at, new_at) = (old + 1, new + 1);
        parts.push(Hunk { before: old..old_at, after: new..new_at });
    }
    parts.push(Hunk { before: old_at..hunk.before.end, after: new_at..hunk.after.end });
    parts.retain(|part| !part.before.is_empty() || !part.after.is_empty());
    parts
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
    if old.kind != new.kind || old.is_blank() {
        return 0;
    }
    let (old, new) = (old.text.as_bytes(), new.text.as_bytes());
    let start = old.iter().zip(new).take_while(|(a, b)| a == b).count();
    let end = old[start..].iter().rev().zip(new[start..].iter().rev()).take_while(|(a, b)| a == b).count();
    let percent = 200 * (start + end) / (old.len() + new.len());
    if percent >= MIN_LIKENESS_PERCENT { percent } else { 0 }
}
