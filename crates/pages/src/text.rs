//! Small text operations that every surface needs.

use std::borrow::Cow;

/// Bytes as text, whichever byte-order mark they start with. The flag is set when some bytes made no sense.
pub fn decode(bytes: &[u8]) -> (Cow<'_, str>, bool) {
    let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
    (text, malformed)
}

/// The byte-order mark that [`decode`] takes off, if there is one.
pub fn mark(bytes: &[u8]) -> &[u8] {
    &bytes[..encoding_rs::Encoding::for_bom(bytes).map_or(0, |(_, length)| length)]
}

pub fn is_utf16(bytes: &[u8]) -> bool {
    mark(bytes).len() == size_of::<u16>()
}

/// The inverse of [`decode`]: `text` in the encoding of `original`, and after the same mark.
pub fn encode_like(original: &[u8], text: &str) -> Vec<u8> {
    let unit = match mark(original) {
        [0xff, 0xfe] => u16::to_le_bytes,
        [0xfe, 0xff] => u16::to_be_bytes,
        utf8 => return [utf8, text.as_bytes()].concat(),
    };
    mark(original).iter().copied().chain(text.encode_utf16().flat_map(unit)).collect()
}

/// At most `limit` bytes of `text`, cut between characters and then followed by `...`.
pub fn clip(text: &str, limit: usize) -> Cow<'_, str> {
    if text.len() <= limit {
        return Cow::Borrowed(text);
    }
    Cow::Owned(format!("{}...", &text[..text.floor_char_boundary(limit)]))
}

/// `text` on one line, with each run of white space as one space.
pub fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// `text` without the characters that drive a terminal or hide words from a reader.
pub fn inert(text: &str) -> Cow<'_, str> {
    if text.contains(is_unsafe) { Cow::Owned(text.replace(is_unsafe, "")) } else { Cow::Borrowed(text) }
}

/// Our own tags, and the one that agents' harnesses speak in.
const RESERVED_TAGS: [&str; 5] = ["push_paused", "merge_required", "drift_notice", "ctx-", "system-reminder"];

/// `text` with nothing invisible in it, and with `&lt;` opening whatever looks like a reserved tag.
pub fn defuse(text: &str) -> String {
    let text = inert(text);
    let mut pieces = text.split('<');
    let mut defused = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let letters = piece
            .chars()
            .take(64)
            .filter(|letter| letter.is_ascii_graphic() && !matches!(letter, '/' | '\\'));
        let name = letters.collect::<String>().to_ascii_lowercase();
        defused += if RESERVED_TAGS.iter().any(|tag| name.starts_with(tag)) { "&lt;" } else { "<" };
        defused += piece;
    }
    defused
}

/// Controls, bidirectional overrides and invisible characters. Joiners stay: scripts and emoji need them.
fn is_unsafe(character: char) -> bool {
    match character {
        '\n' | '\t' => false,
        '\u{200b}' | '\u{feff}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => true,
        '\u{e0000}'..='\u{e007f}' => true,
        _ => character.is_control(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn clips_between_characters() {
        assert_eq!(clip("añb", 2), "a...");
        assert_eq!(clip("añb", 4), "añb");
    }

    #[test]
    fn removes_what_a_reader_cannot_see() {
        assert_eq!(inert("a\x1b[2Jb\r\n\u{202e}c\u{9b}\u{e0041}\td"), "a[2Jb\nc\td");
        assert_eq!(inert("می\u{200c}خواهم 👩\u{200d}💻"), "می\u{200c}خواهم 👩\u{200d}💻");
    }
}
