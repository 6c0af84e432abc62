//! Merges bodies line by line, and hands on the stretches where git would stop.

use std::collections::HashMap;

use super::draft::Draft;
use super::hunks::{self, Hunk};
use super::outline::{self, Line, has_words};
use super::regions::{self, Region};
use super::touching::Outlines;
use super::{align, union};

pub(super) fn lines(text: &str) -> Vec<&str> {
    text.split_inclusive('\n').collect()
}

pub(super) fn merge<'a>(base: &'a str, ours: &'a str, theirs: &'a str) -> Draft<'a> {
    let versions = &[base, ours, theirs].map(lines);
    let [our_hunks, their_hunks] = match merge_as_git(versions) {
        Ok(draft) => return draft,
        Err(hunks) => hunks,
    };

    let read = [base, ours, theirs].map(outline::read);
    let [base, ours, theirs] = &read;
    let realigned = [align::realign(our_hunks, base, ours), align::realign(their_hunks, base, theirs)];
    let [our_hunks, their_hunks] = regions::gather_repeats(&read, [&realigned[0], &realigned[1]]);
    let outlines = Outlines::new(read, &our_hunks, &their_hunks);
    apply(versions, &our_hunks, &their_hunks, |region, draft| outlines.settle(region, draft))
}

/// What `git merge-file` makes of `[base, ours, theirs]`; where it stops, our and their hunks.
pub(super) fn merge_as_git<'a>(versions: &[Vec<&'a str>; 3]) -> Result<Draft<'a>, [Vec<Hunk>; 2]> {
    let [base, ours, theirs] = versions;
    let hunks = [hunks::between(base, ours), hunks::between(base, theirs)];
    let mut stops = false;
    let draft = apply(versions, &hunks[0], &hunks[1], |_, _| stops = true);
    if stops { Err(hunks) } else { Ok(draft) }
}

/// Applies both sides' hunks to the base. Where they touch and disagree, `settle` writes the outcome.
fn apply<'a>(
    [base_lines, our_lines, their_lines]: &[Vec<&'a str>; 3],
    our_hunks: &[Hunk],
    their_hunks: &[Hunk],
    mut settle: impl FnMut(&Region, &mut Draft<'a>),
) -> Draft<'a> {
    let mut draft = Draft::default();
    let mut at = 0;
    for region in regions::touching(our_hunks, their_hunks) {
        draft.keep(&base_lines[at..region.base.start]);
        at = region.base.end;
        let Region { ours, theirs, .. } = &region;
        match (ours.span(&region.base), theirs.span(&region.base)) {
            (Some(ours), Some(theirs)) if our_lines[ours.clone()] != their_lines[theirs.clone()] => {
                settle(&region, &mut draft);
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
    let whole = Hunk { before: 0..ours.len(), after: 0..theirs.len() };
    let differences = align::between_equal_words(&whole, &ours, &theirs);
    let reordered = reordered_lines(&ours, &theirs, &differences);
    let differences = hunks::coalesce(differences, |shared| reordered[shared.start]);

    let mut draft = Draft::default();
    let mut at = 0;
    for hunk in differences {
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
        their_places
            .extend(openers.filter(|line| has_words(line.text)).map(|line| (line.text, hunk.before.start)));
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
