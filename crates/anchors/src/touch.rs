//! Works out which lines an edit touches.

use ctx_pages::merge::hunks;

use crate::Lines;

/// The lines of `text` that each occurrence of `old` covers. Agents match white space loosely, and so does this.
pub fn lines_of(text: &str, old: &str) -> Vec<Lines> {
    let squeezed = |text: &str| text.split_whitespace().collect::<String>();
    let wanted = squeezed(old);
    if wanted.is_empty() {
        return Vec::new();
    }
    let (mut all, mut ends) = (String::with_capacity(text.len()), Vec::new());
    for line in text.lines() {
        all.extend(line.split_whitespace());
        ends.push(all.len());
    }
    let line_at = |offset: usize| ends.partition_point(|end| *end <= offset) as u32 + 1;
    all.match_indices(&wanted)
        .map(|(at, _)| Lines { first: line_at(at), last: line_at(at + wanted.len() - 1) })
        .collect()
}

/// The lines of `new` that `old` lacks. Changes that are close together make one range.
pub fn written(old: &str, new: &str) -> Vec<Lines> {
    const GAP: u32 = 3;
    let [old, new] = [old, new].map(|text| text.lines().map(str::trim).collect::<Vec<_>>());
    let mut ranges: Vec<Lines> = Vec::new();
    for hunk in hunks::between(&old, &new) {
        let mut filled = hunk.after.filter(|at| !new[*at].is_empty()).map(|at| at as u32 + 1);
        let Some(first) = filled.next() else { continue };
        let last = filled.next_back().unwrap_or(first);
        match ranges.last_mut().filter(|previous| first <= previous.last + GAP) {
            Some(previous) => previous.last = last,
            None => ranges.push(Lines { first, last }),
        }
    }
    ranges
}
