//! Matches a token by its fixed part, its alphabet and its length.

use std::ops::Range;

use crate::placeholder::is_filler;
use crate::shape::{is_phrase, is_random};
use crate::text::{WINDOW, at, before, skip, skip_back, starts_word};
use crate::{Finding, marker};

/// A set of ASCII bytes.
#[derive(Clone, Copy)]
pub struct Alphabet(u128);

pub const DIGITS: Alphabet = Alphabet(0).and("0123456789");
pub const HEX: Alphabet = DIGITS.and("abcdefABCDEF");
pub const UPPER: Alphabet = DIGITS.and("ABCDEFGHIJKLMNOPQRSTUVWXYZ");
pub const ALNUM: Alphabet = UPPER.and("abcdefghijklmnopqrstuvwxyz");
pub const BASE64: Alphabet = ALNUM.and("+/=");
pub const BASE64URL: Alphabet = ALNUM.and("-_");

impl Alphabet {
    pub const fn and(mut self, more: &str) -> Self {
        let mut bytes = more.as_bytes();
        while let [byte, rest @ ..] = bytes {
            self.0 |= 1 << *byte;
            bytes = rest;
        }
        self
    }

    pub fn has(self, byte: u8) -> bool {
        byte.is_ascii() && self.0 >> byte & 1 == 1
    }
}

/// How long the part after the needle is.
#[derive(Clone, Copy)]
pub enum Length {
    /// For a needle that is rare in other text. Vendors lengthen their tokens, and people paste them cut short.
    AtLeast(u8),
    /// For a needle that other text has too.
    Exactly(u8),
    /// At least this long and plainly random, for a common needle with no one length.
    Random(u8),
}

/// Where the needle sits.
#[derive(Clone, Copy)]
pub enum Layout {
    /// It starts the token.
    Prefix,
    /// It is the public part of a URL, and only what follows is secret.
    Address,
    /// It follows this many bytes of an alphabet, from the least to the most.
    Infix(Alphabet, u8, u8),
    /// It starts a token of at least this many dotted parts.
    Dotted(u8),
}

#[derive(Clone, Copy)]
pub struct Format {
    pub kind: &'static str,
    pub needles: &'static [&'static str],
    pub alphabet: Alphabet,
    pub length: Length,
    pub layout: Layout,
}

impl Format {
    /// The token that has `needle` at `position`.
    pub fn find(&self, text: &[u8], position: usize, needle: &str) -> Option<Finding> {
        if !text[position..].starts_with(needle.as_bytes()) {
            return None;
        }
        let body_start = position + needle.len();
        let start = match self.layout {
            Layout::Prefix | Layout::Dotted(_) => starts_word(text, position).then_some(position)?,
            Layout::Address => body_start,
            Layout::Infix(alphabet, least, most) => {
                let start = skip_back(text, position, most.into(), |b| alphabet.has(b));
                let is_whole = !alphabet.has(before(text, start)) || starts_word(text, start);
                (is_whole && position - start >= least.into()).then_some(start)?
            }
        };
        let judged_end = self.body_end(text, body_start, WINDOW);
        if !self.accepts(text, body_start..judged_end) {
            return None;
        }
        Some(Finding { range: start..self.body_end(text, body_start, usize::MAX), kind: self.kind })
    }

    fn body_end(&self, text: &[u8], start: usize, limit: usize) -> usize {
        let limit = if let Length::Exactly(length) = self.length { length.into() } else { limit };
        let end = skip(text, start, limit, |b| self.alphabet.has(b));
        // A full stop after a token belongs to the sentence.
        skip_back(text, end, end - start, |b| b == b'.')
    }

    fn accepts(&self, text: &[u8], body: Range<usize>) -> bool {
        let (end, next) = (body.end, at(text, body.end));
        let body = &text[body];
        let fits = match self.length {
            Length::AtLeast(least) => body.len() >= least.into(),
            Length::Exactly(length) => {
                let goes_on = marker::is_word_at(text, end) || (self.alphabet.has(next) && next != b'.');
                body.len() == length.into() && !goes_on
            }
            Length::Random(least) => body.len() >= least.into() && is_random(body),
        };
        let has_parts = || match self.layout {
            // A long part may push the later dots out of the window.
            Layout::Dotted(parts) => {
                let dots = body.iter().filter(|&&b| b == b'.').count() + usize::from(next == b'.');
                dots + 1 >= parts.into() || (dots > 0 && body.len() + 1 >= WINDOW)
            }
            _ => true,
        };
        fits && has_parts() && !is_filler(body) && !is_phrase(body)
    }
}
