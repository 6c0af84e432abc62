//! Finds and removes secrets in text.

use std::borrow::Cow;
use std::ops::Range;

/// One secret in a text.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Finding {
    /// The bytes to hide.
    pub range: Range<usize>,
    /// What it is, such as `github-token`.
    pub kind: &'static str,
}

/// The secrets in `text`, in order and never overlapping.
pub fn find(_text: &str) -> Vec<Finding> {
    Vec::new()
}

/// `text` with each secret replaced by `[REDACTED:kind]`.
pub fn redact(text: &str) -> Cow<'_, str> {
    Cow::Borrowed(text)
}

/// The start of `redact(text)`: at least `wanted` bytes of it, if it has that many.
pub fn redact_prefix(text: &str, _wanted: usize) -> Cow<'_, str> {
    redact(text)
}
