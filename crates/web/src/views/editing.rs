//! Editing a page, and settling its conflicts.

use askama::Template;
use ctx_pages::merge::{Marked, Sides};
use ctx_pages::{ContentHash, PagePath, retype};

use crate::parts::{Copyable, Sentence};
use crate::{Site, View, words};

/// How many agreed lines are shown above a conflict.
const LEAD_LINES: usize = 4;

#[derive(Template)]
#[template(path = "editor.html")]
pub struct Editor<'a> {
    pub site: &'a Site,
    pub path: &'a PagePath,
    /// The file's text that the edit builds on.
    pub seen: &'a str,
    pub text: &'a str,
    /// Why the last try was not saved.
    pub trouble: Option<&'a str>,
}

impl View for Editor<'_> {
    const TAB: &'static str = "Pages";
    const IS_VERBATIM: bool = true;

    fn title(&self) -> String {
        format!("Edit {}", self.path.slug)
    }
}

#[derive(Template)]
#[template(path = "resolver.html")]
pub struct Resolver<'a> {
    site: &'a Site,
    path: &'a PagePath,
    seen: String,
    conflicts: Vec<Sides<'a>>,
    has_markers: bool,
    /// A push met the conflict, so the teammate's side is not in the file yet.
    pub needs_pull: bool,
    /// Why the last try was not saved, and the wordings that were typed for it.
    pub unsaved: Option<(&'a str, Vec<&'a str>)>,
}

impl View for Resolver<'_> {
    const TAB: &'static str = "Pages";
    const IS_VERBATIM: bool = true;

    fn title(&self) -> String {
        format!("Resolve {}", self.path.slug)
    }
}

impl<'a> Resolver<'a> {
    pub fn new(site: &'a Site, path: &'a PagePath, text: &'a str) -> Resolver<'a> {
        Resolver {
            site,
            path,
            seen: hex::encode(ContentHash::of(text).0),
            conflicts: Marked::parse(text).map(|marked| marked.conflicts).unwrap_or_default(),
            has_markers: ctx_pages::merge::first_marker_line(text).is_some(),
            needs_pull: false,
            unsaved: None,
        }
    }
}

/// The last lines before a conflict, from their heading on.
fn lead(sides: &Sides) -> String {
    let lead = retype::plain(sides.lead);
    let lines: Vec<_> = lead.lines().filter(|line| !line.trim().is_empty()).collect();
    let last = &lines[lines.len().saturating_sub(LEAD_LINES)..];
    last[last.iter().rposition(|line| line.starts_with('#')).unwrap_or(0)..].join("\n")
}
