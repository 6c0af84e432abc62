//! Shrinks a huge JSON value to one of the same shape that fits in memory.
//!
//! What makes a record huge is a string: a pasted log, an image, a file's content. serde_json would
//! hold each one whole, so they are cut before it sees them.

use std::io::{self, BufRead, BufReader, Read};

/// Far more than is ever stored, so that redaction still sees what follows the part that is kept.
pub const LONGEST_STRING: usize = 256 * 1024;
const LARGEST_RESULT: usize = 16 * LONGEST_STRING;

/// The JSON in `source` with each string cut to [`LONGEST_STRING`], or `None` if it is huge even then.
pub fn abridge(source: impl Read) -> io::Result<Option<Vec<u8>>> {
    let mut source = BufReader::with_capacity(64 * 1024, source);
    let mut json = Vec::new();
    loop {
        let room = LARGEST_RESULT.saturating_sub(json.len());
        if source.by_ref().take(room as u64).read_until(b'"', &mut json)? == 0 {
            return Ok((room > 0).then_some(json));
        }
        if json.ends_with(b"\"") {
            copy_string(&mut source, &mut json)?;
        }
    }
}

/// Consumes a string up to and including its closing quote, and copies its start.
fn copy_string(source: &mut impl BufRead, json: &mut Vec<u8>) -> io::Result<()> {
    let limit = json.len() + LONGEST_STRING;
    let mut escaping = false;
    loop {
        let chunk = source.fill_buf()?;
        if chunk.is_empty() {
            return Ok(());
        }
        let end = memchr::memchr_iter(b'"', chunk).find(|&quote| !ends_escaping(&chunk[..quote], escaping));
        let content = &chunk[..end.unwrap_or(chunk.len())];
        json.extend_from_slice(&content[..content.len().min(limit - json.len())]);
        escaping = ends_escaping(content, escaping);
        let consumed = content.len() + usize::from(end.is_some());
        source.consume(consumed);
        if end.is_some() {
            if json.len() == limit {
                drop_split_escape(json);
            }
            json.push(b'"');
            return Ok(());
        }
    }
}

/// Whether the byte after `bytes` is escaped, given whether their first one is.
fn ends_escaping(bytes: &[u8], starts_escaped: bool) -> bool {
    let backslashes = bytes.iter().rev().take_while(|&&byte| byte == b'\\').count();
    (backslashes % 2 == 1) != (starts_escaped && backslashes == bytes.len())
}

fn drop_split_escape(json: &mut Vec<u8>) {
    let tail = json.len() - r"\uXXXX".len();
    if let Some(offset) = memchr::memchr(b'\\', &json[tail..]) {
        json.truncate(tail + offset);
        while json.pop_if(|byte| *byte == b'\\').is_some() {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::jsonl::parse;

    #[test]
    fn keeps_the_shape_wherever_the_cut_falls() {
        for unit in ["x", "é", r#"\""#, r"\\", r#"\\\""#, r"\u00e9", r"\ud83d\ude00"] {
            for shift in 0..7 {
                let long = format!("start{}{}", "-".repeat(shift), unit.repeat(300_000 / unit.len()));
                let json = abridge(format!(r#"["{long}", "a\"fter"]"#).as_bytes()).unwrap().unwrap();
                assert!(json.len() < LONGEST_STRING + 20);
                let [cut, after]: [String; 2] = parse(&json).unwrap_or_else(|| panic!("{unit} {shift}"));
                assert_eq!((&cut[..5], after.as_str()), ("start", "a\"fter"));
            }
        }
    }

    #[test]
    fn gives_up_on_a_value_that_is_huge_without_long_strings() {
        assert_eq!(abridge(io::repeat(b'[')).unwrap(), None);
    }
}
