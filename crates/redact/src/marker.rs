//! Writes and recognises `[REDACTED:kind]`.

use std::ops::Range;

use crate::text::{WINDOW, at, skip, skip_back};

pub const OPENING: &str = "[REDACTED:";
const LONGEST_KIND: usize = 32;

pub fn push(output: &mut String, kind: &str) {
    output.extend([OPENING, kind, "]"]);
}

/// The end of the marker at `start`, if there is one.
pub fn end(text: &[u8], start: usize) -> Option<usize> {
    if at(text, start) != b'[' || !text[start..].starts_with(OPENING.as_bytes()) {
        return None;
    }
    let is_kind = |b: u8| b.is_ascii_lowercase() || b.is_ascii_digit() || b == b'-';
    let close = skip(text, start + OPENING.len(), LONGEST_KIND, is_kind);
    (at(text, close) == b']').then_some(close + 1)
}

/// Whether a letter or digit is at `index`, or was before redaction.
pub fn is_word_at(text: &[u8], index: usize) -> bool {
    at(text, index).is_ascii_alphanumeric() || end(text, index).is_some()
}

/// Whether the part of `value` that detectors judge starts in a marker, holds one or runs into one.
pub fn touches(text: &[u8], value: &Range<usize>) -> bool {
    let first = skip_back(text, value.start, OPENING.len() + LONGEST_KIND, |b| b != b']');
    let last = value.end.min(value.start + WINDOW);
    (first..=last).any(|i| end(text, i).is_some())
}
