//! Cuts one side's hunks into the edits a writer made.
//!
//! A diff reports "reworded the last item and added another" as one hunk. Only when that is an edit
//! and an insertion can the other side's insertion be seen to belong with the second.

use std::collections::{HashMap, HashSet};

use super::align;
use super::hunks::Hunk;
use super::outline::{Line, has_words};
use super::regions::Region;

/// Our and their changes, as single rewritten lines, insertions and removals where they can be told apart.
pub(super) fn split(region: &Region, base: &[Line], ours: &[Line], theirs: &[Line]) -> [Vec<Hunk>; 2] {
    let our_insertions = Insertions::new(&split_side(region.ours.0, base, ours), ours);
    let their_insertions = Insertions::new(&split_side(region.theirs.0, base, theirs), theirs);
    [(region.ours, ours, their_insertions), (region.theirs, theirs, our_insertions)].map(
        |(changes, side, rival)| {
            let hunks: Vec<_> = changes.0.iter().flat_map(|hunk| rival.cut_out_of(hunk, side)).collect();
            split_side(&hunks, base, side)
        },
    )
}

/// Each line that one side inserted, and the base line that it went above.
struct Insertions<'a> {
    lines: HashSet<(&'a str, usize)>,
    place_of_words: HashMap<&'a str, usize>,
}

impl<'a> Insertions<'a> {
    fn new(edits: &[Hunk], side: &[Line<'a>]) -> Self {
        let lines = (edits.iter().filter(|edit| edit.before.is_empty()))
            .flat_map(|edit| side[edit.after.clone()].iter().map(|line| (line.text, edit.before.start)));
        let place_of_words = lines.clone().filter(|(text, _)| has_words(text)).collect();
        Insertions { lines: lines.collect(), place_of_words }
    }

    /// Adding an item and removing its neighbour looks like rewriting the neighbour. When this side
    /// inserted that very item, the other side's `hunk` is cut so that it is an insertion there too.
    fn cut_out_of(&self, hunk: &Hunk, side: &[Line]) -> Vec<Hunk> {
        let Hunk { before, after } = hunk;
        let shared = after.clone().find_map(|at| {
            let place = *self.place_of_words.get(side[at].text)?;
            (before.start..=before.end).contains(&place).then_some((at, place))
        });
        let Some((first, place)) = shared else { return vec![hunk.clone()] };
        let is_shared = |at: &usize| self.lines.contains(&(side[*at].text, place));
        let last = after.clone().rfind(|at| is_shared(at) && has_words(side[*at].text)).unwrap_or(first);
        let start = first - (after.start..first).rev().take_while(is_shared).count();
        let end = last + (last..after.end).take_while(is_shared).count();
        vec![
            Hunk { before: before.start..place, after: after.start..start },
            Hunk { before: place..place, after: start..end },
            Hunk { before: place..before.end, after: end..after.end },
        ]
    }
}

fn split_side(hunks: &[Hunk], base: &[Line], side: &[Line]) -> Vec<Hunk> {
    let mut edits = Vec::new();
    for part in hunks.iter().flat_map(|hunk| align::around_rewordings(hunk, base, side)) {
        split_unlike(part, base, side, &mut edits);
    }
    // Insertions at one place are one insertion.
    edits.dedup_by(|next, previous| {
        let joins = next.before == previous.before;
        if joins {
            previous.after.end = next.after.end;
        }
        joins
    });
    edits
}

/// Splits a hunk by the position and kind of its lines, since their words tell no more.
fn split_unlike(Hunk { mut before, mut after }: Hunk, base: &[Line], side: &[Line], edits: &mut Vec<Hunk>) {
    // Blank lines have no words to reword.
    if !before.is_empty() && base[before.clone()].iter().all(Line::is_blank) {
        edits.push(Hunk { before: before.clone(), after: after.start..after.start });
        before.start = before.end;
    }
    // A new section is no rewording of the text that it happens to replace.
    if after.len() > before.len()
        && !before.is_empty()
        && !base[before.clone()].iter().any(Line::is_heading)
        && let Some(heading) = after.clone().find(|&at| side[at].is_heading())
    {
        let start = heading - (after.start..heading).rev().take_while(|&at| side[at].is_blank()).count();
        let section = Hunk { before: before.end..before.end, after: start..after.end };
        split_unlike(Hunk { before, after: after.start..start }, base, side, edits);
        return edits.push(section);
    }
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
