//! Merges bodies line by line, and hands on the stretches where git would stop.

use std::cell::LazyCell;
use std::collections::HashMap;

use super::draft::Draft;
use super::edits::{self, Region};
use super::hunks::{self, Hunk};
use super::outline::{self, Line, has_words};
use super::touching::Versions;
use super::union;

fn lines(text: &str) -> Vec<&str> {
    text.split_inclusive('\n').collect()
}

pub(super) fn merge<'a>(base: &'a str, ours: &'a str, theirs: &'a str) -> Draft<'a> {
    let [base_lines, our_lines, their_lines] = [base, ours, theirs].map(lines);
    let our_hunks = hunks::between(&base_lines, &our_lines);
    let their_hunks = hunks::between(&base_lines, &their_lines);
    // Most merges never need to parse the Markdown.
    let versions = LazyCell::new(|| Versions::new([base, ours, theirs], &our_hunks, &their_hunks));

    let mut draft = Draft::default();
    let mut at = 0;
    for region in edits::regions(&our_hunks, &their_hunks, |end, next| next.start <= end) {
        draft.keep(&base_lines[at..region.base.start]);
        at = region.base.end;
        let Region { ours, theirs, .. } = &region;
        match (ours.span(&region.base), theirs.span(&region.base)) {
            (Some(ours), Some(theirs)) if our_lines[ours.clone()] != their_lines[theirs.clone()] => {
                versions.settle(&region, &mut draft);
            }
            (Some(ours), _) => draft.keep(&our_lines[ours]),
            (None, theirs) => draft.keep(&their_lines[theirs.unwrap_or_default()]),
        }
    }
    draft.keep(&base_lines[at..]);
    draft
}

/// Both bodies in one, with whatever only one of them has taken as an addition.
pub(super) fn unite<'a>(ours: &'a str, theirs: &'a str) -> Draft<'a> {
    let (ours, theirs) = (outline::read(ours), outline::read(theirs));
    let our_texts = outline::texts(&ours);
    let differences = hunks::between(&our_texts, &outline::texts(&theirs));
    let reordered = reordered_lines(&ours, &theirs, &differences);
    // A blank line that both have is a coincidence, and must not part a heading from its text.
    let differences = hunks::coalesce(differences, |shared| {
        reordered[shared.start] || !our_texts[shared].iter().any(|line| has_words(line))
    });

    let mut draft = Draft::default();
    let mut at = 0;
    for mut hunk in differences {
        // Each side's text keeps the blank line above it, wherever it ends up.
        if hunk.before.start > at && ours[hunk.before.start - 1].is_blank() {
            hunk.before.start -= 1;
            hunk.after.start -= 1;
        }
        draft.keep(&our_texts[at..hunk.before.start]);
        at = hunk.before.end;
        union::write(&ours[hunk.before], &theirs[hunk.after], &ours[at..], &mut draft);
    }
    draft.keep(&our_texts[at..]);
    draft
}

/// Which of our lines lie between the two places of an item or heading that each side has elsewhere.
/// Uniting such a stretch in one go keeps that item once.
fn reordered_lines(ours: &[Line], theirs: &[Line], differences: &[Hunk]) -> Vec<bool> {
    let mut their_places = HashMap::new();
    for hunk in differences {
        let openers = theirs[hunk.after.clone()].iter().filter(|line| line.is_entry() || line.is_heading());
        their_places.extend(openers.map(|line| (line.text, hunk.before.start)));
    }
    let mut reach = vec![0; ours.len() + 1];
    for here in differences.iter().flat_map(|hunk| hunk.before.clone()) {
        if let Some(&there) = their_places.get(ours[here].text) {
            reach[here.min(there)] = reach[here.min(there)].max(here.max(there));
        }
    }
    let mut end = 0;
    let is_reached = |(index, reach): (usize, usize)| {
        end = end.max(reach);
        index < end
    };
    reach.into_iter().enumerate().map(is_reached).collect()
}

/// Every difference between the bodies as a conflict.
pub(super) fn contrast<'a>(ours: &'a str, theirs: &'a str) -> Draft<'a> {
    let mut draft = Draft::default();
    draft.contrast(&lines(ours), &lines(theirs));
    draft
}
