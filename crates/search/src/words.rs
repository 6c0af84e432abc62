//! Finds the words in a text.

use std::ops::Range;

use unicode_normalization::char::is_combining_mark;

/// Each word's place. In scripts that are written without spaces, every two neighbouring characters are a word,
/// and so is the last one alone: then each character starts a word, and can be found by it.
pub fn words(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut at = 0;
    std::iter::from_fn(move || {
        let start = at + position(&text[at..], is_letter)?;
        if !text[start..].starts_with(is_unspaced) {
            let length = position(&text[start..], |letter| !is_letter(letter) || is_unspaced(letter));
            at = length.map_or(text.len(), |length| start + length);
            return Some(start..at);
        }
        at = end_of_character(text, start);
        Some(start..if text[at..].starts_with(is_unspaced) { end_of_character(text, at) } else { at })
    })
}

/// Whether `word` is one character of a script without spaces.
pub fn is_lone_character(word: &str) -> bool {
    word.starts_with(is_unspaced) && end_of_character(word, 0) == word.len()
}

/// As `str::find`, but without decoding ASCII, which nearly all text is.
#[inline]
fn position(text: &str, is_wanted: impl Fn(char) -> bool) -> Option<usize> {
    let at = text.bytes().position(|byte| !byte.is_ascii() || is_wanted(char::from(byte)))?;
    if text.as_bytes()[at].is_ascii() { Some(at) } else { Some(at + text[at..].find(is_wanted)?) }
}

#[inline]
fn is_letter(letter: char) -> bool {
    if letter.is_ascii() {
        return letter.is_ascii_alphanumeric() || letter == '_';
    }
    letter.is_alphanumeric() || is_combining_mark(letter)
}

/// Chinese, Japanese, Korean, Thai, Lao, Burmese and Khmer. Korean has spaces, but joins particles to its words.
#[inline]
pub fn is_unspaced(letter: char) -> bool {
    letter >= '\u{e00}'
        && matches!(letter, '\u{e00}'..='\u{eff}' | '\u{1000}'..='\u{109f}' | '\u{1100}'..='\u{11ff}'
            | '\u{1780}'..='\u{17ff}' | '\u{3005}'..='\u{9fff}' | '\u{ac00}'..='\u{d7ff}'
            | '\u{f900}'..='\u{faff}' | '\u{ff66}'..='\u{ffdc}' | '\u{20000}'..='\u{323af}')
        && letter.is_alphanumeric()
}

/// Counts in the marks after it, the vowels of decomposed Korean, and the voicing signs of half-width kana.
fn end_of_character(text: &str, start: usize) -> usize {
    let belongs = |sign| is_combining_mark(sign) || matches!(sign, '\u{1160}'..='\u{11ff}' | 'ﾞ' | 'ﾟ');
    let mut later = text[start..].char_indices().skip(1);
    later.find(|&(_, sign)| !belongs(sign)).map_or(text.len(), |(at, _)| start + at)
}
