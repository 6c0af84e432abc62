//! Helps parsers with the plain text in stores.

use std::fs::File;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use jiff::Timestamp;

use crate::jsonl::LONGEST_STRING;

/// Gives `visit` each line of a text file without its ending, blank ones too. A huge line is cut.
pub fn each_line(path: &Path, mut visit: impl FnMut(&str)) -> io::Result<()> {
    let mut file = BufReader::with_capacity(64 * 1024, File::open(path)?);
    let mut line = Vec::new();
    while file.by_ref().take(LONGEST_STRING as u64).read_until(b'\n', &mut line)? > 0 {
        if !line.ends_with(b"\n") {
            file.skip_until(b'\n')?;
        }
        visit(String::from_utf8_lossy(&line).trim_start_matches('\u{feff}').trim_end_matches(['\r', '\n']));
        line.clear();
    }
    Ok(())
}

/// Adds a line to `text`, unless that is already far longer than what is stored.
pub fn push_line(text: &mut String, line: &str) {
    if text.len() < LONGEST_STRING {
        text.extend([line, "\n"]);
    }
}

/// `text` without the blocks that run from something that starts with `open` to `close`.
pub fn without_blocks(text: &str, open: &str, close: &str) -> String {
    let (mut kept, mut rest) = (String::new(), text);
    while let Some((before, inside)) = rest.split_once(open)
        && let Some((_, after)) = inside.split_once(close)
    {
        kept.push_str(before);
        rest = after;
    }
    kept + rest
}

/// `text` up to `mark`, or all of it.
pub fn before<'a>(text: &'a str, mark: &str) -> &'a str {
    text.split_once(mark).map_or(text, |(start, _)| start)
}

pub fn starts_with_any(text: &str, starts: &[&str]) -> bool {
    starts.iter().any(|start| text.starts_with(start))
}

/// Recognises a copy of `value` during one parse. It is never stored.
pub fn fingerprint(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// A time that agents write as RFC 3339 text or as milliseconds. An odd one is no time, and spoils no record.
#[derive(Debug, Clone, Copy, Default)]
pub struct Time(pub Option<Timestamp>);

impl Time {
    pub fn of_milliseconds(milliseconds: Option<i64>) -> Time {
        Time(milliseconds.and_then(|time| Timestamp::from_millisecond(time).ok()))
    }
}

impl<'de> serde::Deserialize<'de> for Time {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Time, D::Error> {
        Ok(match serde_json::Value::deserialize(deserializer)? {
            serde_json::Value::String(text) => Time(text.parse().ok()),
            other => Time::of_milliseconds(other.as_f64().map(|time| time as i64)),
        })
    }
}
