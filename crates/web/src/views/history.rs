//! A page's versions, and what one of them changed in each section. Whatever is quoted from the page is redacted.

use askama::Template;
use ctx_pages::diff::{SectionChange, Status};
use ctx_pages::{PagePath, ShaPrefix};
use ctx_project::library::Paged;
use ctx_project::{Error, describe};
use ctx_redact::{redact, redact_keeping_lines};
use ctx_sync::wire::{Commit, Diff};
use serde_json::Value;

use super::ROWS;
use crate::parts::{Label, Pager, Sentence, Tone, When};
use crate::{Fields, Site, View, words};

const VERSION: &str = "version";
/// Unchanged lines this near a change are shown.
const CONTEXT: usize = 3;

#[derive(Template)]
#[template(path = "history.html")]
pub struct History<'a> {
    site: &'a Site,
    path: &'a PagePath,
    fields: &'a Fields,
    commits: Paged<&'a Commit>,
    pager: Pager,
    /// `None` while the diff is that of the unpushed edits.
    chosen: Option<&'a Commit>,
    diff: Option<Diff>,
    pub(crate) has_edits: bool,
    /// Why the remote's versions are not listed.
    pub(crate) trouble: Option<String>,
}

impl View for History<'_> {
    const TAB: &'static str = "Pages";

    fn title(&self) -> String {
        format!("History of {}", self.path.slug)
    }

    fn pager(&self) -> Option<&Pager> {
        Some(&self.pager)
    }
}

impl<'a> History<'a> {
    /// The commit that the fields ask for, else the first on their page. Unpushed edits come before any.
    pub fn choose<'c>(
        path: &PagePath,
        fields: &Fields,
        commits: &'c [Commit],
        has_edits: bool,
    ) -> ctx_project::Result<Option<&'c Commit>> {
        let skip = fields.window(ROWS).skip;
        let Some(asked) = fields.get(VERSION) else {
            return Ok(commits.get(skip).filter(|_| skip > 0 || !has_edits));
        };
        let named = asked
            .parse()
            .ok()
            .and_then(|sha: ShaPrefix| commits.iter().find(|commit| sha.matches(commit.sha)));
        named.map(Some).ok_or_else(|| Error::NoSuchVersion(path.clone()))
    }

    pub fn new(
        site: &'a Site,
        path: &'a PagePath,
        fields: &'a Fields,
        commits: &'a [Commit],
        chosen: Option<&'a Commit>,
        diff: Option<Diff>,
    ) -> History<'a> {
        let window = fields.window(ROWS);
        let pager = Pager::new(&fields.without(VERSION), window, commits.len());
        History {
            site,
            path,
            fields,
            commits: window.of(commits),
            pager,
            chosen,
            diff,
            has_edits: false,
            trouble: None,
        }
    }

    fn url(&self, commit: &Commit) -> String {
        format!("?{VERSION}={}&page={}", commit.sha, self.fields.window(1).skip + 1)
    }

    fn is_chosen(&self, commit: &Commit) -> bool {
        self.chosen.is_some_and(|chosen| chosen.sha == commit.sha)
    }
}

fn label(change: &SectionChange) -> Label {
    match change.status {
        Status::Added => Label::new(Tone::Good, "added"),
        Status::Removed => Label::new(Tone::Bad, "removed"),
        Status::Modified => Label::new(Tone::Notice, "changed"),
        Status::Renamed => Label::new(Tone::Notice, "renamed"),
        Status::Unchanged => Label::new(Tone::Plain, "unchanged"),
    }
}

/// Each line with its sign. One with the sign `…` stands for a run of unchanged lines.
fn lines(change: &SectionChange) -> Vec<(char, String)> {
    let all: Vec<_> = change.line_diff.lines().collect();
    // The signs would hide a secret that spans lines.
    let unsigned: Vec<_> = all.iter().map(|line| line.get(2..).unwrap_or_default()).collect();
    let shown = redact_keeping_lines(&unsigned.join("\n"));
    let shown: Vec<_> = shown.split('\n').collect();
    let signed = |at: usize| Some((all[at].chars().next().unwrap_or(' '), shown.get(at)?.to_string()));
    let kept = describe::near_changes(&all, CONTEXT).into_iter();
    kept.map(|at| at.and_then(signed).unwrap_or(('…', String::new()))).collect()
}

fn heading(text: &str) -> String {
    redact(text.trim_start_matches('#')).into_owned()
}

/// Only its name may show that a value is a secret, so the two are redacted together.
fn field(name: &str, value: &Value) -> String {
    let value = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    redact(&format!("{name}: {value}")).into_owned()
}
