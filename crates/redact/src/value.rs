//! Finds where a value ends, quoted or bare.

use std::ops::Range;

use crate::placeholder::is_placeholder;
use crate::shape::Bar;
use crate::text::{
    WINDOW, after_any, after_line_break, after_quote, at, before, is_quote, skip, skip_backslashes,
};
use crate::{Finding, marker};

#[derive(Clone, Copy, PartialEq)]
enum Delimiter {
    /// A quote with this many backslashes before it.
    Quote(u8, usize),
    /// White space, or the start of the next field.
    Space,
    /// White space or this byte, as `&` in a query string.
    SpaceOr(u8),
}

pub struct Value<'a> {
    text: &'a [u8],
    /// The part to judge: all of it, or its first [`WINDOW`] bytes.
    pub span: Range<usize>,
    delimiter: Delimiter,
}

impl<'a> Value<'a> {
    /// The value at `start`, without its quotes. One whose quote is never closed counts as bare.
    pub fn read(text: &'a [u8], start: usize) -> Self {
        // Python, Rust, C# and C mark literals with a letter or a sign.
        let marked = after_any(text, start, &["r#", "b", "r", "u", "f", "l", "@"]);
        let quote = marked.filter(|&i| after_quote(text, i).is_some()).unwrap_or(start);
        let Some(mut inside) = after_quote(text, quote) else {
            return Self::bare(text, after_any(text, start, &["“", "‘", "「"]).unwrap_or(start));
        };
        let (mark, backslashes) = (text[inside - 1], inside - 1 - quote);
        if text[inside..].starts_with(&[mark, mark]) {
            inside += 2;
        }
        let value = Self::new(text, inside, Delimiter::Quote(mark, backslashes));
        let is_closed = !value.is_cut() && after_quote(text, value.span.end).is_some();
        let bare = || Self::bare(text, inside);
        if is_closed || marker::touches(text, &value.span) || bare().is_cut() { value } else { bare() }
    }

    pub fn bare(text: &'a [u8], start: usize) -> Self {
        Self::new(text, start, Delimiter::Space)
    }

    /// A bare value that `separator` also ends.
    pub fn field(text: &'a [u8], start: usize, separator: u8) -> Self {
        Self::new(text, start, Delimiter::SpaceOr(separator))
    }

    fn new(text: &'a [u8], start: usize, delimiter: Delimiter) -> Self {
        let start = start.min(text.len());
        Self { text, span: start..delimiter.end(text, start, WINDOW), delimiter }
    }

    /// The rest of the value from `offset` bytes in.
    pub fn tail(&self, offset: usize) -> Self {
        Self::new(self.text, self.span.start + offset, self.delimiter)
    }

    pub fn bytes(&self) -> &'a [u8] {
        &self.text[self.span.clone()]
    }

    pub fn is_quoted(&self) -> bool {
        matches!(self.delimiter, Delimiter::Quote(..))
    }

    fn is_cut(&self) -> bool {
        self.span.len() >= WINDOW
    }

    /// The whole value, if it meets `bar` and is no placeholder.
    pub fn secret(&self, bar: Bar, kind: &'static str) -> Option<Finding> {
        let is_elided = !self.is_quoted() && after_any(self.text, self.span.end, &["...", "…"]).is_some();
        if is_elided
            || !bar.is_met_by(self.bytes())
            || is_placeholder(self.bytes())
            || marker::touches(self.text, &self.span)
        {
            return None;
        }
        Some(Finding {
            range: self.span.start..self.delimiter.end(self.text, self.span.start, usize::MAX),
            kind,
        })
    }
}

impl Delimiter {
    fn end(self, text: &[u8], start: usize, limit: usize) -> usize {
        let stop = text.len().min(start.saturating_add(limit));
        match self {
            Self::Quote(mark, backslashes) => quoted_end(text, start..stop, mark, backslashes),
            Self::Space => bare_end(text, start..stop, b' '),
            Self::SpaceOr(separator) => bare_end(text, start..stop, separator),
        }
    }
}

fn quoted_end(text: &[u8], within: Range<usize>, mark: u8, backslashes: usize) -> usize {
    let mut position = within.start;
    while position < within.end {
        let next = skip_backslashes(text, position);
        let escapes = next - position;
        // Each level of escaping doubles the backslashes that stand for one in the value.
        let is_closing = at(text, next) == mark && escapes % (2 * backslashes + 2) <= backslashes;
        if is_closing {
            return next - escapes.min(backslashes);
        }
        if matches!(at(text, next), b'\n' | b'\r')
            || (backslashes > 0 && escapes == 1 && at(text, next) == b'n')
        {
            return position;
        }
        position = next + 1;
    }
    position
}

fn bare_end(text: &[u8], within: Range<usize>, separator: u8) -> usize {
    let mut depth = 0_usize;
    let ends_at = |&position: &usize| match text[position] {
        b'\'' => !(before(text, position).is_ascii_alphanumeric() && marker::is_word_at(text, position + 1)),
        byte if byte == separator || byte <= b' ' || is_quote(byte) => true,
        b'\\' => at(text, skip_backslashes(text, position)) != b'/' && is_escape(text, position),
        b'(' | b'[' | b'{' => {
            depth += 1;
            false
        }
        b')' | b']' | b'}' if depth > 0 => {
            depth -= 1;
            false
        }
        b')' | b']' | b'}' | b'|' => position == within.start || !continues_value(text, position + 1),
        b',' | b';' if position == within.start => true,
        b',' | b';' | b'&' => starts_field(text, position + 1),
        b'<' => after_any(text, position, &["</", "<br"]).is_some(),
        // Accented and Cyrillic letters may be part of a password. CJK text and typographic
        // punctuation follow one with no space between.
        0xC2 => matches!(at(text, position + 1), 0xA0 | 0xBB),
        byte => byte >= 0xE0,
    };
    let Some(end) = within.clone().find(ends_at).or((within.end == text.len()).then_some(within.end)) else {
        return within.end;
    };
    let value = &text[within.start..end];
    let value = &value[..value.iter().rposition(|b| !b".,;:".contains(b)).map_or(0, |last| last + 1)];
    let is_bold = text[..within.start].ends_with(b"**") && value.ends_with(b"**");
    within.start + value.len() - if is_bold { 2 } else { 0 }
}

fn is_escape(text: &[u8], position: usize) -> bool {
    let next = at(text, skip_backslashes(text, position));
    after_line_break(text, position).is_some() || is_quote(next) || matches!(next, b't' | b'u' | b' ' | b'\n')
}

/// Whether a stray bracket before `position` is part of a password, not the end of an aside.
fn continues_value(text: &[u8], position: usize) -> bool {
    marker::is_word_at(text, position) || b"!@#$%^&*+=_-~".contains(&at(text, position))
}

/// Whether the next field of a list starts at `position`, as in `a=1;User ID=2` or `a=1 && b`.
fn starts_field(text: &[u8], position: usize) -> bool {
    let name_end = skip(text, position, 32, |b| b.is_ascii_alphabetic() || matches!(b, b'_' | b'-' | b'.'));
    let second_word = skip(text, name_end + 1, 24, |b| b.is_ascii_alphabetic());
    let is_two_words =
        text[position - 1] == b';' && at(text, name_end) == b' ' && at(text, second_word) == b'=';
    (name_end > position + 1 && (matches!(at(text, name_end), b'=' | b':') || is_two_words))
        || after_any(text, position, &["& ", "amp;"]).is_some()
}
