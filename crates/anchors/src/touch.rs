//! Works out what an edit does to a file.

use ctx_pages::merge::hunks;

use crate::Lines;

/// `text` with `new` for each occurrence of `old`. Agents match white space loosely, and so does this.
pub fn replace(text: &str, old: &str, new: &str) -> String {
    let wanted: String = old.split_whitespace().collect();
    if wanted.is_empty() {
        return text.to_owned();
    } else if text.contains(old) {
        return text.replace(old, new);
    }
    // Where each byte of the text without its white space came from.
    let (mut squeezed, mut origins) = (String::new(), Vec::new());
    for (at, letter) in text.char_indices().filter(|(_, letter)| !letter.is_whitespace()) {
        squeezed.push(letter);
        origins.extend(at..at + letter.len_utf8());
    }
    let (mut edited, mut done) = (String::new(), 0);
    for (at, _) in squeezed.match_indices(&wanted) {
        edited.extend([&text[done..origins[at]], new.trim()]);
        done = origins[at + wanted.len() - 1] + 1;
    }
    edited + &text[done..]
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
