//! Three-way merge of pages.
//!
//! Bodies merge line by line exactly as in git. Only where git would stop does Markdown get a say:
//! `touching` settles changes that merely touch, and `union` settles additions at one place.
//! Frontmatter merges by key. Nothing merges within a line, because two edits of one sentence can
//! combine into something that neither writer meant.

mod align;
mod body;
mod draft;
mod edits;
mod endings;
pub mod hunks;
mod keys;
mod lists;
mod markers;
mod outline;
mod regions;
mod sides;
#[cfg(test)]
mod tests;
mod touching;
mod union;

use std::collections::HashSet;

use self::draft::Draft;
use self::endings::Normalized;
use self::keys::Rivals;
pub use self::markers::{OURS_MARKER, THEIRS_MARKER, first_marker_line};
pub use self::sides::{Marked, Sides};
use crate::Page;
use crate::frontmatter::Document;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Merged {
    /// The merged page, with git-style markers around each true conflict.
    pub text: String,
    /// Where the true conflicts are, each place once: `## Trials`, `(opening text)` or `frontmatter: KEY`.
    pub conflicts: Vec<String>,
}

impl Merged {
    pub fn is_clean(&self) -> bool {
        self.conflicts.is_empty()
    }
}

/// Merges two descendants of `base`.
pub fn merge(base: &str, ours: &str, theirs: &str) -> Merged {
    match undisputed(base, ours, theirs) {
        Some(text) => Merged { text: text.to_owned(), conflicts: Vec::new() },
        None => merge_pages(Some(base), ours, theirs, Rivals::Mark, body::merge),
    }
}

/// Merges two versions of one page whose common ancestor is lost: nothing of either is dropped.
pub fn merge_without_base(ours: &str, theirs: &str) -> Merged {
    merge_pages(None, ours, theirs, Rivals::Mark, |_, ours, theirs| body::unite(ours, theirs))
}

/// Two pages that were created apart under one name: any difference in their bodies is a conflict.
pub fn merge_strangers(ours: &str, theirs: &str) -> Merged {
    merge_pages(None, ours, theirs, Rivals::Mark, |_, ours, theirs| body::contrast(ours, theirs))
}

/// The body of `ours` under the merged frontmatter, for a writer who has merged the bodies by hand.
/// Where a key truly conflicts, ours stands.
pub fn merge_frontmatter_into(base: &str, ours: &str, theirs: &str) -> String {
    merge_pages(Some(base), ours, theirs, Rivals::KeepOurs, |_, ours, _| body::contrast(ours, ours)).text
}

fn merge_pages(
    base: Option<&str>,
    ours: &str,
    theirs: &str,
    rivals: Rivals,
    merge_bodies: impl for<'a> Fn(&'a str, &'a str, &'a str) -> Draft<'a>,
) -> Merged {
    let (base, ours, theirs) = (base.map(Normalized::new), Normalized::new(ours), Normalized::new(theirs));
    let base_text = base.as_ref().map_or("", |base| &base.text);
    let documents = parse_together([base_text, &ours.text, &theirs.text]);
    let [base_body, our_body, their_body] = documents.each_ref().map(|document| document.body.as_str());

    let Merged { mut text, mut conflicts } = keys::merge(&documents, rivals);
    let body = merge_bodies(base_body, our_body, their_body);
    text.push_str(&body.render());
    // A second block merges as body, where the other side's lines can come above it and hide its `private`.
    let is_private_below = |(side, whole): (&Document, &str)| {
        side.stacked_blocks().next().is_some() && Page::parse(whole).is_private()
    };
    if documents[1..].iter().zip([&*ours.text, &*theirs.text]).any(is_private_below)
        && !Page::parse(&text).is_private()
    {
        let mut marked = Document::parse(&text);
        marked.mark_private();
        text = marked.render();
    }
    conflicts.extend(body.conflict_places());
    let mut seen = HashSet::new();
    conflicts.retain(|place| seen.insert(place.clone()));

    // With no base there is no telling who changed the endings, and ours stand.
    Merged { text: endings::restore(&text, base.as_ref().unwrap_or(&theirs), &ours, &theirs), conflicts }
}

/// If a version's frontmatter is never closed, all are read as plain bodies. Otherwise the others'
/// keys would form a second block above it, and hide a `private` in it.
fn parse_together(texts: [&str; 3]) -> [Document; 3] {
    let documents = texts.map(Document::parse);
    if documents.iter().all(|document| document.unclosed_entries().is_empty()) {
        return documents;
    }
    texts.map(|text| Document { body: text.to_owned(), ..Document::parse("") })
}

/// The outcome, unless each side made a change of its own.
fn undisputed<T: PartialEq>(base: T, ours: T, theirs: T) -> Option<T> {
    if theirs == base || theirs == ours { Some(ours) } else { (ours == base).then_some(theirs) }
}

/// Ours, unless only they made a change.
fn prefer_ours<T: PartialEq>(base: T, ours: T, theirs: T) -> T {
    if ours == base { theirs } else { ours }
}
