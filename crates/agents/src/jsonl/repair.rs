//! Parses JSON that a strict parser refuses for the sake of one character.

use serde::de::DeserializeOwned;

/// `bytes` as a `T`, despite byte-order marks, broken UTF-8 and halves of surrogate pairs.
pub fn parse<T: DeserializeOwned>(bytes: &[u8]) -> Option<T> {
    serde_json::from_slice(bytes).ok().or_else(|| {
        let (text, _) = ctx_pages::text::decode(bytes);
        // Cursor on Windows can send two marks, and decoding removes one.
        let repaired = without_lone_surrogates(text.trim_start_matches('\u{feff}'));
        serde_json::from_slice(repaired.as_bytes()).ok()
    })
}

/// JavaScript leaves half a pair behind when it cuts a string inside an emoji.
fn without_lone_surrogates(json: &str) -> String {
    const ESCAPE: usize = r"\uXXXX".len();
    let code_unit = |text: &str| u16::from_str_radix(text.strip_prefix(r"\u")?.get(..4)?, 16).ok();
    let mut repaired = String::with_capacity(json.len());
    let mut rest = json;
    while let Some(backslash) = rest.find('\\') {
        let (before, escape) = rest.split_at(backslash);
        let (length, replacement) = match (code_unit(escape), escape.get(ESCAPE..).and_then(code_unit)) {
            (Some(0xd800..=0xdbff), Some(0xdc00..=0xdfff)) => (2 * ESCAPE, None),
            (Some(0xd800..=0xdfff), _) => (ESCAPE, Some("\u{fffd}")),
            _ => (if escape.starts_with(r"\\") { 2 } else { 1 }, None),
        };
        repaired.extend([before, replacement.unwrap_or(&escape[..length])]);
        rest = &escape[length..];
    }
    repaired + rest
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn repairs_what_agents_get_wrong() {
        let cases: [(&[u8], Option<&str>); 7] = [
            (br#""a\ud83d b""#, Some("a\u{fffd} b")),
            (br#""\ude00\ud83d\ude00\ud83d""#, Some("\u{fffd}😀\u{fffd}")),
            (br#""\\ud83d \ud83d""#, Some("\\ud83d \u{fffd}")),
            (b"\"a\xffb\"", Some("a\u{fffd}b")),
            (b"\xef\xbb\xbf\xef\xbb\xbf\"a\"", Some("a")),
            (b"\xff\xfe\"\0a\0\"\0", Some("a")),
            (br#""cut off\"#, None),
        ];
        for (json, expected) in cases {
            assert_eq!(parse::<String>(json).as_deref(), expected, "{}", json.escape_ascii());
        }
    }
}
