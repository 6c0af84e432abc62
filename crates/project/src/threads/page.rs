//! A thread as a page: the `thread` key holds its title, and each session is a section.
//!
//! Teammates add their own sessions to the same page, and differently headed sections merge by themselves.
//! A session's text is quoted, so that no heading, fence or conflict marker in it can act on the page.

use ctx_pages::frontmatter::{Document, Entry};
use ctx_pages::sections::{self, Section};
use ctx_pages::{ContentHash, PagePath, PageType, Slug};
use ctx_store::reported::{ReportedSession, Thread};
use jiff::Timestamp;

use crate::ingest::body;

const KEY: &str = "thread";
const SEPARATOR: &str = " · ";
const MOST_SLUG_BYTES: usize = 120;

/// The title of the thread that a page holds, if it holds one.
pub fn title_in(page: &Document) -> Option<String> {
    page.get(KEY).and_then(Entry::scalar).filter(|title| !title.trim().is_empty())
}

/// The text of a new page, before any session.
pub fn opening(title: &str) -> String {
    let mut page = Document::parse("");
    page.set_scalar(KEY, title);
    page.body = format!("# {title}\n");
    page.render()
}

/// Where a thread is shared, the same for every teammate. A title that its slug does not spell out,
/// or whose slug `is_taken`, gets a hash too.
pub fn path_for(title: &str, is_taken: impl Fn(&PagePath) -> bool) -> PagePath {
    let key = Thread::key(title);
    let words: Vec<_> =
        key.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let name = format!("thread {}", words.join(" "));
    let name = &name[..name.floor_char_boundary(MOST_SLUG_BYTES)];
    let path = |name: &str| PagePath {
        kind: PageType::Source,
        slug: Slug::from_title(name).expect("letters and digits"),
    };
    if name == format!("thread {key}")
        && ctx_redact::find(path(name).slug.as_str()).is_empty()
        && !is_taken(&path(name))
    {
        return path(name);
    }
    let hash = u128::from_be_bytes(ContentHash::of(&key).0) >> 96;
    let hashed = path(&format!("{name} {hash:08x}"));
    if ctx_redact::find(hashed.slug.as_str()).is_empty() {
        hashed
    } else {
        path(&format!("thread {hash:08x}"))
    }
}

/// What the heading of a session's section says. Anyone who can push can write one.
#[derive(Debug, PartialEq)]
pub struct Heading {
    pub is_handoff: bool,
    pub harness: String,
    pub time: Timestamp,
    pub id: String,
}

impl Heading {
    pub fn parse(heading: &str) -> Option<Heading> {
        let parts: Vec<_> = heading.strip_prefix("## ")?.split(SEPARATOR).collect();
        let [kind @ ("Session" | "Handoff"), harness, time, id] = parts[..] else { return None };
        let (harness, id) = (harness.to_owned(), id.to_owned());
        Some(Heading { is_handoff: kind == "Handoff", harness, time: time.parse().ok()?, id })
    }
}

/// Names one revision of a session.
pub fn heading(session: &ReportedSession) -> String {
    let kind = if session.digest.handoff { "## Handoff" } else { "## Session" };
    [kind, &session.harness, &format!("{:.3}", session.updated_at), &session.id].join(SEPARATOR)
}

pub fn section(session: &ReportedSession) -> String {
    let quoted: String =
        body(&session.digest).lines().map(|line| format!("> {line}").trim_end().to_owned() + "\n").collect();
    format!("{}\n\n{quoted}", heading(session))
}

/// Whether a section is `session` as it was written, with nobody's edits.
pub fn is_copy_of(section: &Section, session: &ReportedSession) -> bool {
    section.heading == heading(session)
        && unquoted(section.content).split_whitespace().eq(body(&session.digest).split_whitespace())
}

pub fn unquoted(content: &str) -> String {
    let lines =
        content.trim().lines().map(|line| line.strip_prefix("> ").or(line.strip_prefix('>')).unwrap_or(line));
    lines.collect::<Vec<_>>().join("\n")
}

/// The sections that say something. Text that someone put under the title counts as one.
pub fn parts(body: &str) -> Vec<Section<'_>> {
    let mut sections = sections::split(body);
    if let Some(titled) = sections[0].content.trim_start().strip_prefix("# ") {
        sections[0].content = titled.split_once('\n').map_or("", |(_, rest)| rest);
    }
    sections.retain(|section| !section.content.trim().is_empty());
    sections
}

/// `body` without the sections that `is_dropped` picks.
pub fn without(body: &str, is_dropped: impl Fn(&Section) -> bool) -> String {
    let kept = sections::split(body).into_iter().filter(|section| !is_dropped(section));
    kept.map(|section| &body[section.range]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn different_titles_get_different_pages() {
        let slug = |title: &str| path_for(title, |_| false).slug.to_string();
        assert_eq!(slug("Billing  Refactor"), "thread-billing-refactor");
        assert_eq!(slug("請求書 移行"), "thread-請求書-移行");
        let long = "界".repeat(199);
        let titles = [
            "C++ port",
            "C# port",
            "c port",
            "🚀",
            "🔥",
            "../../x",
            &format!("{long}a"),
            &format!("{long}b"),
        ];
        assert_eq!(std::collections::HashSet::from(titles.map(slug)).len(), titles.len());
        assert_ne!(path_for("a", |_| true), path_for("a", |_| false));
    }
}
