//! Bounded moves over bytes, shared by the detectors.

/// The most bytes of a value that a detector reads before it decides.
///
/// This keeps the scan linear: a refusal costs a constant, and only an accepted value, which
/// the scanner then passes over, is followed to its end.
pub const WINDOW: usize = 256;

/// The byte at `index`. The end of the text reads as the end of a line.
pub fn at(text: &[u8], index: usize) -> u8 {
    text.get(index).copied().unwrap_or(b'\n')
}

/// The byte before `index`. The start of the text reads as the start of a line.
pub fn before(text: &[u8], index: usize) -> u8 {
    at(text, index.wrapping_sub(1))
}

/// The end of the run of at most `limit` bytes from `start` that satisfy `keep`.
pub fn skip(text: &[u8], start: usize, limit: usize, keep: impl Fn(u8) -> bool) -> usize {
    start + text.iter().skip(start).take(limit).take_while(|&&b| keep(b)).count()
}

/// The start of the run of at most `limit` bytes before `end` that satisfy `keep`.
pub fn skip_back(text: &[u8], end: usize, limit: usize, keep: impl Fn(u8) -> bool) -> usize {
    end - text[..end].iter().rev().take(limit).take_while(|&&b| keep(b)).count()
}

pub fn is_blank(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t')
}

pub fn is_quote(byte: u8) -> bool {
    matches!(byte, b'"' | b'\'' | b'`')
}

pub fn skip_blanks(text: &[u8], start: usize) -> usize {
    skip(text, start, 64, is_blank)
}

/// Passes the backslashes that each level of JSON adds before a quote or an `n`.
pub fn skip_backslashes(text: &[u8], start: usize) -> usize {
    skip(text, start, 8, |b| b == b'\\')
}

/// The position after the quote at `start`, escaped or not.
pub fn after_quote(text: &[u8], start: usize) -> Option<usize> {
    let quote = skip_backslashes(text, start);
    is_quote(at(text, quote)).then_some(quote + 1)
}

/// The position after the line break at `start`, real or written as `\n` or `\r`.
pub fn after_line_break(text: &[u8], start: usize) -> Option<usize> {
    let letter = skip_backslashes(text, start);
    match text.get(letter)? {
        b'\n' | b'\r' => Some(letter + 1),
        b'n' | b'r' if letter > start => Some(letter + 1),
        _ => None,
    }
}

/// Passes blanks and a few line breaks.
pub fn skip_space(text: &[u8], start: usize) -> usize {
    (0..4)
        .fold(skip_blanks(text, start), |i, _| after_line_break(text, i).map_or(i, |i| skip_blanks(text, i)))
}

/// The position after `word`, if it is at `start` in any case.
pub fn after(text: &[u8], start: usize, word: &str) -> Option<usize> {
    let end = start + word.len();
    text.get(start..end)?.eq_ignore_ascii_case(word.as_bytes()).then_some(end)
}

pub fn after_any(text: &[u8], start: usize, words: &[&str]) -> Option<usize> {
    words.iter().find_map(|word| after(text, start, word))
}

pub fn ends_with(text: &[u8], word: &str) -> bool {
    text.len().checked_sub(word.len()).is_some_and(|start| after(text, start, word).is_some())
}

pub fn contains(text: &[u8], word: &str) -> bool {
    text.windows(word.len()).any(|window| window.eq_ignore_ascii_case(word.as_bytes()))
}

/// The run of letters that ends before `end`, blanks aside.
pub fn word_before(text: &[u8], end: usize) -> &[u8] {
    let end = skip_back(text, end, 8, is_blank);
    &text[skip_back(text, end, 24, |b| b.is_ascii_alphabetic())..end]
}

/// Whether a word can start at `index`: not in the middle of another, unless what comes before
/// is an escape such as `\n`, `%3D`, `\u0022` or a terminal colour.
pub fn starts_word(text: &[u8], index: usize) -> bool {
    match text[..index] {
        [.., b'\\', b'n' | b'r' | b't'] => true,
        [.., b'%', a, b] | [.., b'\\', b'u', _, _, a, b]
            if a.is_ascii_hexdigit() && b.is_ascii_hexdigit() =>
        {
            true
        }
        [.., b'm'] => {
            before(text, skip_back(text, index - 1, 16, |b| b.is_ascii_digit() || b == b';')) == b'['
        }
        [.., last] => !last.is_ascii_alphanumeric(),
        [] => true,
    }
}

/// A set of lowercase words, written as one string with spaces between them.
///
/// A slice of strings would need a relocation per word each time the program starts.
#[derive(Clone, Copy)]
pub struct Words(pub &'static str);

impl Words {
    pub fn has(self, word: &[u8]) -> bool {
        let Some(first) = word.first().map(u8::to_ascii_lowercase) else { return false };
        let list = self.0.as_bytes();
        list.windows(word.len()).enumerate().any(|(i, entry)| {
            entry[0] == first
                && before(list, i) <= b' '
                && at(list, i + word.len()) <= b' '
                && entry.eq_ignore_ascii_case(word)
        })
    }
}
