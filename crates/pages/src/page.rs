//! What a page says about itself, and how it is rewritten.

use std::collections::HashSet;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

use crate::frontmatter::{Document, Entry};
use crate::text::{clip, one_line};
use crate::{ContentHash, PagePath, dates, sections};

pub const MAX_PAGE_BYTES: usize = 1024 * 1024;
const SCHEMA: &str = "ctx.page.v1";
const CONTEXO_KEYS: [&str; 12] = [
    "schema",
    "slug",
    "type",
    "author",
    "agent",
    "created",
    "updated",
    "parent_sha",
    "sources",
    "related",
    "tags",
    "reasoning_summary",
];
const SUMMARY_BYTES: usize = 160;

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum ContentError {
    #[error("it has {0} bytes, and a page may have 1 MiB at most; split it")]
    TooLarge(u64),
    #[error("it holds a NUL byte, so it is not text; save it as UTF-8")]
    NotText,
}

/// The rules for a page's content, the same on this machine and on the server.
pub fn check_content(text: &str) -> Result<(), ContentError> {
    if text.len() > MAX_PAGE_BYTES {
        return Err(ContentError::TooLarge(text.len() as u64));
    }
    if text.contains('\0') { Err(ContentError::NotText) } else { Ok(()) }
}

/// Equal for all spellings of one tag: in either case, with a `#`, or with its accents decomposed.
pub fn folded_tag(tag: &str) -> String {
    tag.trim().trim_start_matches('#').nfc().collect::<String>().to_lowercase()
}

/// The frontmatter that ctx understands. The slug and type always come from the path.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Meta {
    pub author: Option<String>,
    pub agent: Option<String>,
    pub created: Option<Timestamp>,
    pub updated: Option<Timestamp>,
    pub sources: Vec<String>,
    pub related: Vec<String>,
    pub tags: Vec<String>,
    pub reasoning_summary: Option<String>,
    pub private: bool,
    /// The code that the page is about, such as `net.py:31-35`.
    pub files: Vec<String>,
    /// What lets another checkout find those lines.
    #[serde(skip)]
    pub fingerprints: Vec<String>,
    /// The page that replaces this one.
    pub superseded_by: Option<String>,
}

/// A change to a page. What is left out keeps its value.
#[derive(Debug, Clone, Default)]
pub struct Edit {
    /// If it brings frontmatter of its own, those keys are set too.
    pub body: Option<String>,
    pub author: Option<String>,
    pub agent: Option<String>,
    pub sources: Option<Vec<String>>,
    pub related: Option<Vec<String>>,
    pub tags: Option<Vec<String>>,
    pub reasoning_summary: Option<String>,
    pub files: Option<Vec<String>>,
    pub fingerprints: Option<Vec<String>>,
    pub superseded_by: Option<String>,
}

/// Any text is a page. What cannot be understood is listed by `problems` and hides nothing else.
#[derive(Debug, Clone)]
pub struct Page {
    document: Document,
}

impl Page {
    pub fn parse(text: &str) -> Page {
        let mut document = Document::parse(text);
        document.unfold_flow_mapping();
        Page { document }
    }

    /// A page with no body yet.
    pub fn new(path: &PagePath, author: &str, now: Timestamp) -> Page {
        let mut page = Page::parse("");
        page.document.set_scalar("schema", SCHEMA);
        page.document.set_scalar("slug", path.slug.as_str());
        page.document.set_scalar("type", path.kind.name());
        page.document.set_scalar("author", &one_line(author));
        page.set_time("created", now);
        page.set_time("updated", now);
        page
    }

    pub fn body(&self) -> &str {
        &self.document.body
    }

    pub fn render(&self) -> String {
        self.document.render()
    }

    pub fn meta(&self) -> Meta {
        let time = |key| self.scalar(key).as_deref().and_then(dates::parse);
        Meta {
            author: self.scalar("author"),
            agent: self.scalar("agent"),
            created: time("created"),
            updated: time("updated"),
            sources: self.list("sources"),
            related: self.list("related"),
            tags: self.list("tags"),
            reasoning_summary: self.scalar("reasoning_summary"),
            private: self.is_private(),
            files: self.document.get("files").map(Entry::paths).unwrap_or_default(),
            fingerprints: self.document.get("fingerprints").map(Entry::paths).unwrap_or_default(),
            superseded_by: self.list("superseded_by").into_iter().next(),
        }
    }

    /// A typo must not publish a page, so any `private` that is not plainly "no" counts, even in a broken
    /// or a second block.
    pub fn is_private(&self) -> bool {
        if self.has_unread_cr_block() {
            return Page::parse(&self.body().replace('\r', "\n")).is_private();
        }
        let is_no = |value: &str| matches!(value.to_lowercase().as_str(), "false" | "no" | "off" | "0");
        let mut unread = self.document.unclosed_entries();
        unread.extend(self.document.stacked_blocks().flat_map(|block| block.entries));
        let lines =
            self.document.entries.iter().chain(&unread).flat_map(|entry| entry.text.split(['\n', '\r']));
        lines
            .filter_map(|line| {
                let (key, _) = line.split_once(':')?;
                let is_marked = key.trim().trim_matches(['"', '\'']).eq_ignore_ascii_case("private");
                is_marked.then(|| Entry { key: None, text: line.to_owned() }.scalar()).flatten()
            })
            .any(|value| !is_no(&value))
    }

    /// Whether it opens like frontmatter, but with lines that end in a lone CR, as on old Macs.
    fn has_unread_cr_block(&self) -> bool {
        let rest = self.body().trim_start().strip_prefix("---\r");
        !self.document.has_frontmatter() && rest.is_some_and(|rest| !rest.starts_with('\n'))
    }

    /// One line about the page: its `reasoning_summary`, else the start of its prose, else its title.
    pub fn summary(&self) -> String {
        let mut lines =
            self.body().lines().map(str::trim).filter(|line| line.contains(char::is_alphanumeric));
        let is_prose = |line: &&str| !line.starts_with(['#', '<', '|']) && !line.starts_with("```");
        let first = lines.next();
        let prose = first.filter(|line| is_prose(line) && sections::title(self.body()).is_none());
        let opening = prose.or_else(|| lines.find(is_prose)).or(first).unwrap_or_default();
        let opening = opening.trim_start_matches(['#', '-', '>']);
        let summary = self.scalar("reasoning_summary").unwrap_or_else(|| opening.to_owned());
        clip(&one_line(&summary), SUMMARY_BYTES).into_owned()
    }

    /// What a person should mend in the frontmatter of the page at `path`.
    pub fn problems(&self, path: &PagePath) -> Vec<String> {
        let mut problems = Vec::new();
        if !self.document.unclosed_entries().is_empty() {
            problems.push(
                "its frontmatter is never closed, so it reads as body; add a `---` line after it".to_owned(),
            );
        }
        if self.has_unread_cr_block() {
            problems.push(
                "its lines end in CR alone, so its frontmatter reads as body; save it with LF or CRLF"
                    .to_owned(),
            );
        }
        for key in ["created", "updated"] {
            if let Some(value) = self.scalar(key).filter(|value| dates::parse(value).is_none()) {
                problems.push(format!(
                    "`{key}: {}` is not a date with one reading; write it as YYYY-MM-DD",
                    clip(&value, 40)
                ));
            }
        }
        if let Some(kind) = self.scalar("type").filter(|kind| kind.parse() != Ok(path.kind)) {
            problems.push(format!(
                "it says `type: {}`, but its folder makes it a {} page",
                clip(&kind, 40),
                path.kind
            ));
        }
        problems
    }

    /// Applies `edit`, and moves `updated` to `now` if that changed anything.
    pub fn apply(&mut self, path: &PagePath, edit: &Edit, now: Timestamp) {
        let before = self.document.clone();
        let supplied = edit.body.as_deref().map(Page::parse);
        let stays_private = match &supplied {
            Some(supplied) if supplied.document.get("private").is_some() => supplied.is_private(),
            _ => self.is_private() || supplied.as_ref().is_some_and(Page::is_private),
        };
        if let Some(body) = &edit.body {
            self.set_body(body);
            self.set_path(path);
        }
        for (key, value) in [
            ("author", &edit.author),
            ("agent", &edit.agent),
            ("reasoning_summary", &edit.reasoning_summary),
            ("superseded_by", &edit.superseded_by),
        ] {
            if let Some(value) = value {
                self.document.set_scalar(key, &one_line(value));
            }
        }
        for (key, items) in [("sources", &edit.sources), ("related", &edit.related), ("tags", &edit.tags)] {
            if let Some(items) = items {
                self.document.set_list(key, &distinct(items));
            }
        }
        for (key, items) in [("files", &edit.files), ("fingerprints", &edit.fingerprints)] {
            if let Some(items) = items {
                self.document.set_list(key, items);
            }
        }
        if self.document != before {
            self.set_time("updated", now);
        }
        // The mark may have been in a block that was never closed, which is mere body now.
        if stays_private && !self.is_private() {
            self.document.mark_private();
        }
    }

    /// Makes the `slug` and `type` keys, where the page has them, agree with `path`.
    pub fn set_path(&mut self, path: &PagePath) {
        for (key, value) in [("slug", path.slug.as_str()), ("type", path.kind.name())] {
            if self.document.get(key).is_some() {
                self.document.set_scalar(key, value);
            }
        }
    }

    /// The page without the hashes that no reader has a use for, if it has any.
    pub fn without_fingerprints(mut self) -> Option<String> {
        self.document.get("fingerprints")?;
        self.document.entries.retain(|entry| entry.key.as_deref() != Some("fingerprints"));
        Some(self.render())
    }

    /// Identifies what a writer put in the page, leaving out the keys that a push fills in.
    pub fn substance(&self) -> ContentHash {
        let mut document = self.document.clone();
        document.entries.retain(|entry| !matches!(entry.key.as_deref(), Some("updated" | "sources")));
        ContentHash::of(&document.render())
    }

    /// Whether this is `original` as Contexo's client sends it back: its own keys respelled, the rest dropped.
    pub fn is_contexo_copy_of(&self, original: &Page) -> bool {
        let known = |page: &Page| Meta {
            private: false,
            files: Vec::new(),
            fingerprints: Vec::new(),
            superseded_by: None,
            ..page.meta()
        };
        self.body().lines().eq(original.body().lines())
            && known(self) == known(original)
            && self.keys_unknown_to_contexo().next().is_none()
    }

    /// This page with the keys of `original` that Contexo's client would have dropped, if there are any.
    pub fn with_keys_unknown_to_contexo(&self, original: &Page) -> Option<String> {
        let own: HashSet<_> = self.keys_unknown_to_contexo().map(|(key, _)| key).collect();
        let dropped = original.keys_unknown_to_contexo().filter(|(key, _)| !own.contains(key));
        let mut document = self.document.clone();
        document.put_all(dropped.map(|(_, entry)| entry.clone()).collect());
        (document != self.document).then(|| document.render())
    }

    fn keys_unknown_to_contexo(&self) -> impl Iterator<Item = (&str, &Entry)> {
        let keyed = self.document.entries.iter().filter_map(|entry| Some((entry.key.as_deref()?, entry)));
        keyed.filter(|(key, _)| !CONTEXO_KEYS.contains(key))
    }

    fn set_body(&mut self, text: &str) {
        let mut supplied = Page::parse(text).document;
        let is_prose = |line: &str| !line.trim().is_empty() && !line.trim_start().starts_with('#');
        // Prose between two rules is body, even if a later line has a colon. As an entry it would join the key above it.
        if supplied
            .entries
            .first()
            .is_some_and(|first| first.key.is_none() && first.text.lines().any(is_prose))
        {
            (supplied.entries, supplied.body) = (Vec::new(), text.to_owned());
        }
        let mut blocks = vec![std::mem::take(&mut supplied.entries)];
        // An agent that pastes a page under a header of its own supplies two blocks.
        if let second = Page::parse(&supplied.body).document
            && ["schema", "slug", "type", "tags"].iter().any(|key| second.get(key).is_some())
        {
            blocks.push(second.entries);
            supplied.body = second.body;
        }
        let lines = |entry: &Entry| entry.text.replace('\r', "");
        let known: HashSet<_> = self.document.entries.iter().map(lines).collect();
        let is_news =
            |entry: &Entry| !known.contains(&lines(entry)) && entry.key.as_deref() != Some("updated");
        self.document.put_all(blocks.into_iter().flatten().filter(is_news).collect());
        if !self.body().lines().eq(supplied.body.lines()) {
            let ending = self.document.line_ending();
            self.document.body = supplied.body.lines().flat_map(|line| [line, ending]).collect();
        }
    }

    fn set_time(&mut self, key: &str, time: Timestamp) {
        self.document.set_scalar(key, &format!("{time:.0}"));
    }

    fn scalar(&self, key: &str) -> Option<String> {
        self.document.get(key).and_then(Entry::scalar)
    }

    fn list(&self, key: &str) -> Vec<String> {
        self.document.get(key).map(Entry::list).unwrap_or_default()
    }
}

fn distinct(items: &[String]) -> Vec<String> {
    let mut seen = HashSet::new();
    items
        .iter()
        .map(|item| one_line(item))
        .filter(|item| !item.is_empty() && seen.insert(item.clone()))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn path() -> PagePath {
        "wiki/concepts/billing.md".parse().unwrap()
    }

    fn edited(text: &str, edit: &Edit) -> String {
        let mut page = Page::parse(text);
        page.apply(&path(), edit, "2027-01-04T10:00:00.5Z".parse().unwrap());
        page.render()
    }

    fn body(text: &str) -> Edit {
        Edit { body: Some(text.into()), ..Edit::default() }
    }

    #[test]
    fn a_page_saved_by_hand_reads_like_a_clean_one() {
        let clean = Page::parse("---\ncreated: 2027-01-04T00:00:00Z\ntags: [a, b]\n---\nCents.\n");
        let by_hand = [
            "\u{feff}---\r\ncreated: 2027-01-04\r\ntags: a, b\r\nextra: 1\r\n---\r\nCents.\r\n",
            "\n--- \nCreated: \"2027/01/04\"\nTAGS:\n- a\n- b\n...\nCents.",
            "---\n{\"created\": \"2027-01-04\", \"tags\": [\"a\", \"b\"]}\n---\nCents.\n",
            "---\ncreated:\tJan 4, 2027\ntags:\n\t- #a\n\t- #b\n---\nBilling\n=======\n#money\n\nCents.\n",
            "---\n  created: 2027-01-04\n  title: a: b: [\n  tags: [a, b]\n---\n# Billing\n\nCents.\n",
        ];
        for text in by_hand {
            let page = Page::parse(text);
            assert_eq!((page.meta(), page.summary()), (clean.meta(), "Cents.".into()), "{text:?}");
            assert_eq!(page.problems(&path()), [""; 0]);
        }
    }

    #[test]
    fn names_what_it_could_not_read() {
        let problem = |text| Page::parse(text).problems(&path()).concat();
        assert!(problem("---\ncreated: 01/02/2027\n---\n").contains("`created: 01/02/2027` is not a date"));
        assert!(problem("---\ntags: a\nBody\n").contains("never closed"));
        assert!(problem("---\rtags: a\r---\r").contains("CR alone"));
        assert!(problem("---\ntype: entity\n---\n").contains("makes it a concept page"));
    }

    #[test]
    fn any_way_of_saying_private_counts() {
        let private = [
            "---\nprivate: true\n---\n",
            "\u{feff}---\r\nPrivate: Yes # mine\r\n---\r\n",
            "---\nprivate:true\n---\n",
            "---\rprivate: true\r---\rMine.\r",
            "---\ntags: a\rprivate: true\n---\n",
            "---\nprivate: \"true\"\nprivate: false\n---\n",
            "---\nbroken: [\n private: ture\n---\n",
            "---\n{tags: [a], private: true}\n---\n",
            "---\nprivate: true\n\nNever closed.\n",
            "---\ntags: [a]\n---\n\n---\nprivate: true\n---\nMine.\n",
            "---\nprivate: false\n---\n---\n---\n---\n{private: true}\n---\n",
            "---\ntags: [a]\n---\n---\nprivate: true\n\nNever closed.\n",
        ];
        for text in private {
            assert!(Page::parse(text).is_private(), "{text:?}");
        }
        let quoting = "---\na: b\n---\nWrite:\n---\nprivate: true\n---\n";
        for text in
            [quoting, "---\nprivate: False\n---\n", "---\n# private: true\na: b\n---\n", "private: true\n"]
        {
            assert!(!Page::parse(text).is_private(), "{text:?}");
        }
    }

    #[test]
    fn rewriting_the_body_keeps_the_rest() {
        let before = "---\r\ntags: a, b # why\r\nupdated: 2020-01-01\r\nowner: {team: x}\r\n---\r\nOld\r\n";
        assert_eq!(
            edited(before, &body("New")),
            "---\r\ntags: a, b # why\r\nupdated: 2027-01-04T10:00:00Z\r\nowner: {team: x}\r\n---\r\nNew\r\n"
        );
        assert_eq!(edited(before, &body("Old")), before, "the same words change nothing");
    }

    #[test]
    fn a_page_stays_private_until_an_edit_says_otherwise() {
        let (closed, unclosed) = ("---\nprivate: true\n---\nOld\n", "---\nprivate: true\n\nOld\n");
        let tagging = Edit { tags: Some(vec!["a".into()]), ..Edit::default() };
        let cases = [
            (closed, body("New"), true),
            (unclosed, body("New"), true),
            (unclosed, tagging, true),
            ("---\ntags: [a]\n---\n---\nprivate: true\n---\nOld\n", body("New"), true),
            ("---\ntags: [a]\n---\n", body(unclosed), true),
            ("Old", body("---\nMy notes\nprivate: true\n---\nNew"), true),
            (closed, body("---\nprivate: false\n---\nNew"), false),
        ];
        for (before, edit, expected) in cases {
            let after = edited(before, &edit);
            assert_eq!(Page::parse(&after).is_private(), expected, "{after}");
        }
    }

    #[test]
    fn prose_between_rules_stays_in_the_body() {
        let text = "---\nRead this first\nNote: cents only\n---\nRest\n";
        let page = Page::parse(&edited("---\ntags: [a]\n---\nOld\n", &body(text)));
        assert_eq!((page.body(), page.meta().tags), (text, vec!["a".to_owned()]));
    }

    #[test]
    fn a_body_with_frontmatter_leaves_one_block() {
        let expected = "---\nslug: billing\ntags: [b]\nowner: x\nupdated: 2027-01-04T10:00:00Z\n---\nNew\n";
        let before = "---\nslug: billing\ntags: [a]\n---\nOld\n";
        assert_eq!(edited(before, &body("---\nslug: other\ntags: [b]\nowner: x\n---\nNew\n")), expected);
        assert_eq!(edited(before, &body("---\nowner: x\n---\n---\ntags: [b]\n---\nNew\n")), expected);
    }
}
