//! The first page of `ctx ui`.

use askama::Template;
use ctx_project::dashboard::{AgentState, Concern, Gap, Overview, Waiting};
use ctx_project::ingest::prompt;
use ctx_project::library::Paged;
use ctx_project::status::Standing;
use ctx_project::wiring::State;

use super::chart::Chart;
use super::pages::{advice, heading};
use super::sessions::title_of;
use crate::parts::{AgentName, Copyable, Label, Sentence, Tone, When};
use crate::site::session_url;
use crate::{Site, View, words};

#[derive(Template)]
#[template(path = "overview.html")]
pub struct OverviewView<'a> {
    pub site: &'a Site,
    pub it: &'a Overview,
}

impl View for OverviewView<'_> {
    const TAB: &'static str = "Overview";
}

impl OverviewView<'_> {
    fn is_empty(&self) -> bool {
        self.it.pages.total + self.it.sessions.total == 0
    }

    /// With no remote, every page is unpushed and none the worse for it.
    fn concerns(&self) -> Vec<&(Concern, Paged<Waiting>)> {
        let counts = |concern: &Concern| self.it.has_remote || *concern != Concern::Unpushed;
        self.it.concerns.iter().filter(|(concern, pages)| pages.total > 0 && counts(concern)).collect()
    }

    fn url(&self, page: &Waiting) -> String {
        self.site.page(&page.path) + if page.state.standing == Standing::Conflict { "/resolve" } else { "" }
    }
}

fn label(concern: &Concern, page: &Waiting) -> Option<Label> {
    match concern {
        Concern::Conflict => None,
        Concern::Stale => Label::caution(page.state.doubt, None),
        Concern::Unpushed => Label::standing(page.state.standing, true),
    }
}

fn health(state: &AgentState) -> Label {
    match state.health.hooks.state {
        _ if !state.problems.is_empty() => Label::new(Tone::Bad, "needs mending"),
        _ if !state.health.installed => Label::new(Tone::Plain, "not installed"),
        State::Wired => Label::new(Tone::Good, "wired"),
        State::Unsupported => Label::new(Tone::Plain, "has no hooks"),
        _ => Label::new(Tone::Plain, "off here"),
    }
}

fn gap_in_words(gap: &Gap) -> &'static str {
    match gap {
        Gap::Empty => "No session of it has been read here.",
        Gap::Unread => "It has run since the last session that could be read.",
        Gap::Stale => "Nothing from it for over a week.",
    }
}
