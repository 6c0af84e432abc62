//! The names of pages. The client and the server both parse paths here, so they refuse the same ones.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use serde::{Deserialize, Serialize, Serializer};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use crate::text::clip;

const MAX_SLUG_BYTES: usize = 200;

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum NameError {
    #[error("{:?} cannot be a slug: {reason}. Use letters, digits, '-', '_' and '.', as in stripe-trials", clip(.slug, 80))]
    Slug { slug: String, reason: &'static str },
    #[error("{:?} is not a page type; use concept, entity, analysis or source", clip(.0, 80))]
    Type(String),
    #[error(
        "{:?} is not a page's path; pages are SLUG.md in wiki/concepts, wiki/entities, wiki/analyses or raw/sessions",
        clip(.0, 120)
    )]
    Path(String),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum PageType {
    Concept,
    Entity,
    Analysis,
    Source,
}

impl PageType {
    pub const ALL: [PageType; 4] = [Self::Concept, Self::Entity, Self::Analysis, Self::Source];

    pub fn name(self) -> &'static str {
        match self {
            Self::Concept => "concept",
            Self::Entity => "entity",
            Self::Analysis => "analysis",
            Self::Source => "source",
        }
    }

    pub fn folder(self) -> &'static str {
        match self {
            Self::Concept => "wiki/concepts",
            Self::Entity => "wiki/entities",
            Self::Analysis => "wiki/analyses",
            Self::Source => "raw/sessions",
        }
    }

    /// Whether `folder` is this type's or below it, as a path from the store or from `wiki` or `raw`.
    pub fn has_folder(self, folder: &str) -> bool {
        let (top, own) = self.folder().split_once('/').unwrap_or_default();
        let mut names = folder.split(['/', '\\']).filter(|name| *name != ".").peekable();
        names.next_if(|name| name.eq_ignore_ascii_case(top));
        names.next().is_some_and(|name| name.eq_ignore_ascii_case(own))
    }

    /// Whether such a page states conclusions, and so should travel with the reasoning behind them.
    pub fn needs_reasoning(self) -> bool {
        matches!(self, Self::Concept | Self::Analysis)
    }
}

impl fmt::Display for PageType {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}

impl FromStr for PageType {
    type Err = NameError;

    fn from_str(name: &str) -> Result<Self, NameError> {
        let found = Self::ALL.into_iter().find(|kind| kind.name().eq_ignore_ascii_case(name.trim()));
        found.ok_or_else(|| NameError::Type(name.to_owned()))
    }
}

/// A page's name: one file name, in composed Unicode, that is safe on Linux, macOS and Windows.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Slug(Arc<str>);

impl Slug {
    /// The slug for a name that a person chose freely: `Tax notes (EU)` gives `Tax-notes-EU`.
    pub fn from_title(title: &str) -> Result<Slug, NameError> {
        title.parse().or_else(|_| {
            let words = title.split(|letter| !is_slug_letter(letter) || matches!(letter, '.' | '-'));
            words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-").parse()
        })
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Equal for slugs that a file system which ignores case would keep in one file.
    pub fn folded(&self) -> String {
        self.0.to_uppercase().to_lowercase()
    }
}

impl Serialize for Slug {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.0)
    }
}

/// A Markdown file's name without its extension.
pub fn markdown_stem(name: &str) -> Option<&str> {
    let (stem, extension) = name.rsplit_once('.')?;
    ["md", "markdown"].iter().any(|known| known.eq_ignore_ascii_case(extension)).then_some(stem)
}

fn is_slug_letter(letter: char) -> bool {
    letter.is_alphanumeric() || matches!(letter, '-' | '_' | '.') || is_combining_mark(letter)
}

/// Windows opens a device for a file of this name, whatever its extension.
pub fn is_windows_device(name: &str) -> bool {
    let Some(stem) = name.split('.').next().filter(|stem| stem.len() <= "com²".len()) else { return false };
    let stem = stem.to_ascii_lowercase();
    let port = stem.strip_prefix("com").or_else(|| stem.strip_prefix("lpt"));
    matches!(stem.as_str(), "con" | "prn" | "aux" | "nul")
        || port.is_some_and(|number| number.chars().count() == 1 && "0123456789¹²³".contains(number))
}

impl FromStr for Slug {
    type Err = NameError;

    fn from_str(given: &str) -> Result<Self, NameError> {
        let slug: Arc<str> =
            if given.is_ascii() { given.into() } else { given.nfc().collect::<String>().into() };
        let reason = if slug.is_empty() {
            "it is empty"
        } else if slug.len() > MAX_SLUG_BYTES {
            "it is longer than 200 bytes"
        } else if !slug.chars().all(is_slug_letter) {
            "it has a slash, a space or another sign"
        } else if slug.starts_with(['-', '.']) || slug.ends_with('.') || slug.contains("..") {
            "it starts with '-' or '.', ends with '.', or has two dots in a row"
        } else if is_windows_device(&slug) {
            "Windows reserves that name for a device"
        } else {
            return Ok(Slug(slug));
        };
        Err(NameError::Slug { slug: slug.to_string(), reason })
    }
}

impl fmt::Display for Slug {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(&self.0)
    }
}

/// A page's identity, written as its path inside the store: `wiki/concepts/billing.md`.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct PagePath {
    pub kind: PageType,
    pub slug: Slug,
}

impl PagePath {
    /// Equal for paths that a file system which ignores case would keep in one file.
    pub fn folded(&self) -> String {
        format!("{}/{}", self.kind.folder(), self.slug.folded())
    }
}

impl From<&PagePath> for String {
    /// Quicker than `to_string`, for loops over every page.
    fn from(path: &PagePath) -> String {
        [path.kind.folder(), "/", path.slug.as_str(), ".md"].concat()
    }
}

impl fmt::Display for PagePath {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&String::from(self))
    }
}

impl FromStr for PagePath {
    type Err = NameError;

    /// Takes only the spelling that `Display` gives, so that one page has one path.
    fn from_str(path: &str) -> Result<Self, NameError> {
        let not_a_page = || NameError::Path(path.to_owned());
        let (folder, name) =
            path.strip_suffix(".md").and_then(|stem| stem.rsplit_once('/')).ok_or_else(not_a_page)?;
        let kind = PageType::ALL.into_iter().find(|kind| kind.folder() == folder).ok_or_else(not_a_page)?;
        let slug: Slug = name.parse()?;
        if slug.as_str() != name {
            return Err(NameError::Slug {
                slug: name.to_owned(),
                reason: "its accents are not in composed form (NFC)",
            });
        }
        Ok(PagePath { kind, slug })
    }
}

impl TryFrom<String> for PagePath {
    type Error = NameError;

    fn try_from(path: String) -> Result<Self, NameError> {
        path.parse()
    }
}

impl From<PagePath> for String {
    fn from(path: PagePath) -> String {
        [path.kind.folder(), "/", path.slug.as_str(), ".md"].concat()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn slugs_may_be_in_any_script() {
        for slug in ["billing", "v1.2_Notes", "請求", "счёт", "बिलिंग", "console", "com10", "2027-01-04-why"]
        {
            assert_eq!(slug.parse::<Slug>().unwrap().as_str(), slug);
        }
        assert_eq!("cafe\u{301}".parse::<Slug>().unwrap().as_str(), "café");
    }

    #[test]
    fn slugs_are_safe_file_names_everywhere() {
        let long = "x".repeat(201);
        let refused = [
            "",
            "..",
            "../x",
            "a/b",
            "a\\b",
            "/etc/x",
            ".git",
            "-rf",
            "x.",
            "a..b",
            "a b",
            "a:b",
            "a*",
            "a?",
            "a|b",
            "a\0",
            "a\n",
            "a\u{202e}b",
            "a\u{2215}b",
            "CON",
            "nul.txt",
            "Com1",
            "lpt²",
            "a~1",
            &long,
        ];
        for slug in refused {
            assert!(slug.parse::<Slug>().is_err(), "{slug:?}");
        }
    }

    #[test]
    fn titles_become_slugs() {
        for (title, slug) in [("Tax notes (EU)", "Tax-notes-EU"), ("a - b...", "a-b"), ("v1.2", "v1.2")] {
            assert_eq!(Slug::from_title(title).unwrap().as_str(), slug);
        }
        assert!(Slug::from_title("???").is_err());
    }

    #[test]
    fn a_page_has_exactly_one_path() {
        let path = "raw/sessions/café.md";
        assert_eq!(path.parse::<PagePath>().unwrap().to_string(), path);
        let refused = [
            "config.json",
            "index.md",
            "/wiki/concepts/a.md",
            "wiki/concepts/../../a.md",
            "wiki/concepts//a.md",
            "wiki/concepts/sub/a.md",
            "wiki\\concepts\\a.md",
            "wiki/concepts/a.MD",
            "wiki/concepts/.md",
            "raw/sessions/_pending/a.md",
            "raw/sessions/cafe\u{301}.md",
        ];
        for path in refused {
            assert!(path.parse::<PagePath>().is_err(), "{path:?}");
        }
    }
}
