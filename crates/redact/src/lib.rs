//! Finds and removes secrets in text.
//!
//! A secret gives itself away by its format (a vendor's prefix, a key block) or by its
//! context (a name, a header, a URL, a command line). Randomness alone never counts, since
//! commit hashes and digests are just as random.
//!
//! The capture hook is a new process on every turn, so nothing is set up at run time. Regular
//! expressions would be shorter to write, but compiling them would take longer than the whole
//! hook may. One pass looks for *anchors* in a table built by the compiler, and each anchor
//! hands its position to a small detector.
//!
//! ```
//! let text = "DB_PASSWORD=hunter2 psql --host db";
//! assert_eq!(ctx_redact::redact(text), "DB_PASSWORD=[REDACTED:password] psql --host db");
//! ```

#![warn(missing_docs)]

mod anchors;
mod assignment;
mod command;
mod format;
mod header;
mod link;
mod marker;
mod name;
mod placeholder;
mod private_key;
mod scan;
mod shape;
mod text;
mod url;
mod value;
mod vendors;

use std::borrow::Cow;
use std::ops::Range;

use scan::Scanner;

/// One secret in a text.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Finding {
    /// The bytes to hide. Both ends are character boundaries.
    pub range: Range<usize>,
    /// What it is, such as `github-token`.
    pub kind: &'static str,
}

/// The secrets in `text`, in order and never overlapping.
pub fn find(text: &str) -> Vec<Finding> {
    let mut scanner = Scanner::new(text);
    std::iter::from_fn(|| scanner.next_before(text.len())).collect()
}

/// `text` with each secret replaced by `[REDACTED:kind]`. [`find`] reports nothing in the result.
pub fn redact(text: &str) -> Cow<'_, str> {
    redact_prefix(text, usize::MAX)
}

/// [`redact`], with each line keeping its number: the line feeds inside a secret follow its marker.
pub fn redact_keeping_lines(text: &str) -> String {
    let (mut output, mut copied) = (String::new(), 0);
    for Finding { range, kind } in find(text) {
        output.push_str(&text[copied..range.start]);
        marker::push(&mut output, kind);
        copied = range.end;
        output.extend(text[range].matches('\n'));
    }
    output + &text[copied..]
}

/// The start of `redact(text)`: at least `wanted` bytes of it, if it has that many.
///
/// The cost depends on the part of `text` that the result stands for, not on what follows.
/// A secret that straddles the cut is read to its end and replaced whole.
pub fn redact_prefix(text: &str, wanted: usize) -> Cow<'_, str> {
    let mut scanner = Scanner::new(text);
    let mut output = String::new();
    let mut copied = 0;
    loop {
        let missing = wanted.saturating_sub(output.len());
        let cut = text.ceil_char_boundary(missing.saturating_add(copied));
        match scanner.next_before(cut) {
            Some(Finding { range, kind }) => {
                output.push_str(&text[copied..range.start]);
                marker::push(&mut output, kind);
                copied = range.end;
            }
            None if copied == 0 => return Cow::Borrowed(&text[..cut]),
            None => return Cow::Owned(output + &text[copied..cut]),
        }
    }
}
