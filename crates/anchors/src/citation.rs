//! `path`, `path:line` or `path:from-to`, as people and agents type them.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

const LONGEST_PATH: usize = 1024;

/// Lines of a file, counted from 1, with both ends included.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Lines {
    pub first: u32,
    pub last: u32,
}

impl Lines {
    pub fn overlaps(self, other: Lines) -> bool {
        self.first <= other.last && other.first <= self.last
    }
}

/// A place in the project. The path is relative, uses `/`, and cannot lead out.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Citation {
    pub path: String,
    /// `None` for a whole file or folder.
    pub lines: Option<Lines>,
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum BadCitation {
    #[error("it names no file; write PATH or PATH:FROM-TO, such as net.py:31-35")]
    NoPath,
    #[error("it is outside the project; give a path from the project's folder, such as src/net.py")]
    Outside,
    #[error("its lines are not a range; write PATH:FROM-TO, counting from 1, such as net.py:31-35")]
    Range,
}

impl Citation {
    pub fn whole(path: &str) -> Citation {
        Citation { path: path.to_owned(), lines: None }
    }

    /// Cuts the lines off what was typed, and leaves the path as it is.
    pub fn split(text: &str) -> Result<(&str, Option<Lines>), BadCitation> {
        let text = text.trim().trim_matches('`');
        let is_range = |rest: &str| {
            rest.contains(|letter: char| letter.is_ascii_digit())
                && rest.chars().all(|letter| letter.is_ascii_digit() || " L-–,.".contains(letter))
        };
        let Some((path, range)) = text.rsplit_once([':', '#']).filter(|(_, rest)| is_range(rest)) else {
            return Ok((text, None));
        };
        let number = |text: &str| text.trim().trim_start_matches('L').parse::<u32>().ok();
        let (first, last) = range.split_once(['-', '–']).or(range.split_once("..")).unwrap_or((range, range));
        match (number(first), number(last)) {
            (Some(first), Some(last)) if 0 < first && first <= last => {
                Ok((path.trim_end(), Some(Lines { first, last })))
            }
            _ => Err(BadCitation::Range),
        }
    }

    pub fn new(path: &str, lines: Option<Lines>) -> Result<Citation, BadCitation> {
        let names: Vec<_> = path.split(['/', '\\']).filter(|name| !matches!(*name, "" | ".")).collect();
        let has_drive = path.as_bytes().get(1) == Some(&b':');
        if path.starts_with(['/', '\\']) || has_drive || names.contains(&"..") || names.first() == Some(&"~")
        {
            return Err(BadCitation::Outside);
        }
        if names.is_empty() || path.len() > LONGEST_PATH || path.contains(char::is_control) {
            return Err(BadCitation::NoPath);
        }
        Ok(Citation { path: names.join("/"), lines })
    }

    /// Whether the two have any code in common.
    pub fn overlaps(&self, other: &Citation) -> bool {
        match (self.lines, other.lines) {
            (Some(own), Some(others)) => self.path == other.path && own.overlaps(others),
            _ => is_within(&self.path, &other.path) || is_within(&other.path, &self.path),
        }
    }
}

/// Whether `path` is `folder`, or below it.
pub(crate) fn is_within(path: &str, folder: &str) -> bool {
    path.strip_prefix(folder).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

impl FromStr for Citation {
    type Err = BadCitation;

    fn from_str(text: &str) -> Result<Citation, BadCitation> {
        let (path, lines) = Citation::split(text)?;
        Citation::new(path, lines)
    }
}

impl fmt::Display for Citation {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self.lines {
            None => write!(out, "{}", self.path),
            Some(Lines { first, last }) if first == last => write!(out, "{}:{first}", self.path),
            Some(Lines { first, last }) => write!(out, "{}:{first}-{last}", self.path),
        }
    }
}

impl From<Citation> for String {
    fn from(citation: Citation) -> String {
        citation.to_string()
    }
}

impl TryFrom<String> for Citation {
    type Error = BadCitation;

    fn try_from(text: String) -> Result<Citation, BadCitation> {
        text.parse()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_citations_as_they_are_typed() {
        let cases = [
            ("net.py:31-35", Ok("net.py:31-35")),
            (" ./src//net.py: 31 – 35 ", Ok("src/net.py:31-35")),
            ("src\\net.py#L31-L35", Ok("src/net.py:31-35")),
            ("`net.py:7..7`", Ok("net.py:7")),
            ("src/billing/", Ok("src/billing")),
            ("[id]/my page.tsx", Ok("[id]/my page.tsx")),
            ("net.py:35-31", Err(BadCitation::Range)),
            ("net.py:0", Err(BadCitation::Range)),
            ("net.py:1-2,5-6", Err(BadCitation::Range)),
            ("net.py:1-99999999999", Err(BadCitation::Range)),
            ("a/../../x", Err(BadCitation::Outside)),
            ("/etc/hosts:1", Err(BadCitation::Outside)),
            ("C:\\x.py", Err(BadCitation::Outside)),
            (":3", Err(BadCitation::NoPath)),
        ];
        for (typed, expected) in cases {
            assert_eq!(typed.parse::<Citation>().map(String::from), expected.map(String::from), "{typed}");
        }
    }
}
