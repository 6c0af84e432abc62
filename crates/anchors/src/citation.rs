//! `path`, `path:line` or `path:from-to`, as people and agents type them.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

const LONGEST_PATH: usize = 1024;
const IN_WORDS: [&str; 5] = [" (lines ", " (line ", " lines ", " line ", " (L"];

/// Lines of a file, counted from 1, with both ends included.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Lines {
    pub first: u32,
    pub last: u32,
}

impl Lines {
    pub(crate) fn read(range: &str) -> Option<Lines> {
        let number = |text: &str| text.trim().trim_start_matches('L').parse::<u32>().ok();
        let (first, last) = range.split_once(['-', '–']).or(range.split_once("..")).unwrap_or((range, range));
        Some(Lines { first: number(first)?, last: number(last)? })
            .filter(|it| 0 < it.first && it.first <= it.last)
    }

    /// Those of these lines that `text` has.
    pub fn of(self, text: &str) -> Vec<&str> {
        text.lines().take(self.last as usize).skip(self.first.saturating_sub(1) as usize).collect()
    }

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
    #[error("patterns are not expanded; cite the folder, or each file")]
    Pattern,
    #[error("code is cited by its lines, not its name; write PATH:FROM-TO, such as net.py:31-35")]
    Symbol,
}

impl Citation {
    pub fn whole(path: &str) -> Citation {
        Citation { path: path.to_owned(), lines: None }
    }

    /// Cuts the lines off what was typed, and leaves the path as it is.
    pub fn split(text: &str) -> Result<(&str, Option<Lines>), BadCitation> {
        let text = text.trim().trim_matches('`');
        // As grep and compilers print a place, and as prose gives it.
        let bare = text.trim_end_matches([':', ')']);
        let in_words = || {
            IN_WORDS.iter().find_map(|words| bare.rsplit_once(words)).filter(|(path, _)| path.contains('.'))
        };
        let cut = bare.rsplit_once([':', '#']).filter(|(_, rest)| is_range(rest));
        let Some((path, range)) = cut.or_else(in_words).filter(|(_, rest)| is_range(rest)) else {
            return Ok((text, None));
        };
        let is_number = |text: &str| text.parse::<u32>().is_ok();
        let without_column = path.rsplit_once(':').filter(|(_, line)| is_number(line) && is_number(range));
        let (path, range) = without_column.unwrap_or((path, range));
        Ok((path.trim_end_matches([' ', ',']), Some(Lines::read(range).ok_or(BadCitation::Range)?)))
    }

    /// Reads an entry of `files`. One that is plainly no path would otherwise pass for a file that has not landed.
    pub(crate) fn listed(entry: &str) -> Result<Citation, BadCitation> {
        let citation: Citation = entry.parse()?;
        let name = citation.path.rsplit('/').next().unwrap_or_default();
        let is_symbol = |(file, symbol): (&str, &str)| file.contains('.') && !symbol.contains('.');
        match () {
            () if citation.path.contains('*') => Err(BadCitation::Pattern),
            () if name.contains("::") || name.split_once([':', '#']).is_some_and(is_symbol) => {
                Err(BadCitation::Symbol)
            }
            () if !citation.reads_back() => Err(BadCitation::NoPath),
            () => Ok(citation),
        }
    }

    /// Whether it can be written down, unlike a file that is named `a:0`.
    pub(crate) fn reads_back(&self) -> bool {
        self.to_string().parse().as_ref() == Ok(self)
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

fn is_range(text: &str) -> bool {
    text.contains(|letter: char| letter.is_ascii_digit())
        && text.chars().all(|letter| letter.is_ascii_digit() || " L-–,.".contains(letter))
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
            ("net.py:31:8", Ok("net.py:31")),
            ("net.py:31:", Ok("net.py:31")),
            ("net.py (lines 31-35)", Ok("net.py:31-35")),
            ("net.py, line 31", Ok("net.py:31")),
            ("app/(shop)", Ok("app/(shop)")),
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
