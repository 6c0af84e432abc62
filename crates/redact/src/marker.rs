//! Writes and recognises `[REDACTED:kind]`.

use std::ops::Range;

use crate::text::{WINDOW, at, skip};

pub const OPENING: &str = "[REDACTED:";

pub fn push(output: &mut String, kind: &str) {
    output.extend([OPENING, kind, "]"]);
}

/// The end of the marker whose opening is at `start`.
pub fn end(text: &[u8], start: usize) -> Option<usize> {
    let is_kind = |b: u8| b.is_ascii_lowercase() || b.is_ascii_digit() || b == b'-';
    let close = skip(text, start + OPENING.len(), 32, is_kind);
    (at(text, close) == b']').then_some(close + 1)
}

/// Whether a marker lies in or directly after the part of `value` that detectors judge.
pub fn touches(text: &[u8], value: &Range<usize>) -> bool {
    let last = value.end.min(value.start + WINDOW);
    (value.start..=last).any(|i| at(text, i) == b'[' && text[i..].starts_with(OPENING.as_bytes()))
}
