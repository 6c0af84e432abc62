//! Sessions and threads.

use askama::Template;
use ctx_project::dashboard::{Conversation, Opened, Sessions};
use ctx_project::ingest::{ReportedSession, Trigger, prompt};
use ctx_project::library::Paged;
use ctx_project::recall::Kind;
use ctx_project::sessions::{Session, Turn, relative};
use ctx_project::threads::{Entry, History, Origin, Status, Summary};

use super::ROWS;
use crate::markdown::Prose;
use crate::parts::{AgentName, Choice, Copyable, Label, Pager, Sentence, Tone, When};
use crate::site::{session_url, thread_url};
use crate::{Fields, Site, View, words};

/// A thread's entries are as long as pages.
const ENTRIES: usize = 10;
const GIVEN_SHOWN: usize = 50;
const NEARBY_REVISIONS: u32 = 10;

pub(super) fn title_of(session: &Session) -> String {
    let title = ctx_pages::text::clip(session.title().trim(), 160);
    if title.is_empty() { "Untitled session".to_owned() } else { title.into_owned() }
}

/// Who vouches for what the session says.
fn provenance(session: &Session) -> Vec<Label> {
    let parsed = session.parsed.as_ref().map(|_| Label::new(Tone::Plain, "parsed"));
    let reported = session.reports.first().map(|_| Label::new(Tone::Notice, "agent-reported"));
    let handoff =
        session.reports.iter().any(|it| it.digest.handoff).then(|| Label::new(Tone::Good, "handoff"));
    [parsed, reported, handoff].into_iter().flatten().collect()
}

#[derive(Template)]
#[template(path = "sessions.html")]
pub struct SessionList {
    sessions: Paged<Session>,
    agents: Vec<Choice>,
    pager: Pager,
}

impl View for SessionList {
    const TAB: &'static str = "Sessions";

    fn pager(&self) -> Option<&Pager> {
        Some(&self.pager)
    }
}

impl SessionList {
    pub fn new(fields: &Fields, Sessions { chosen, harnesses }: Sessions) -> SessionList {
        let each =
            harnesses.keys().map(|harness| Choice::of(fields, "agent", harness, words::agent(harness)));
        SessionList {
            agents: [Choice::of(fields, "agent", "", "All")].into_iter().chain(each).collect(),
            pager: Pager::new(fields, fields.window(ROWS), chosen.total),
            sessions: chosen,
        }
    }
}

#[derive(Template)]
#[template(path = "session.html")]
pub struct SessionView<'a> {
    it: &'a Opened,
    session: &'a Session,
    /// The revision that is shown.
    report: Option<&'a ReportedSession>,
    pager: Pager,
}

impl View for SessionView<'_> {
    const TAB: &'static str = "Sessions";

    fn title(&self) -> String {
        title_of(self.session)
    }

    fn pager(&self) -> Option<&Pager> {
        Some(&self.pager)
    }
}

impl<'a> SessionView<'a> {
    /// `None` if the revision that is asked for does not exist.
    pub fn new(fields: &Fields, it: &'a Opened) -> Option<SessionView<'a>> {
        let total = match &it.conversation {
            Conversation::Parsed(turns) => turns.total,
            Conversation::Reported(pieces) => pieces.total,
        };
        let report = match fields.text("revision") {
            "" => it.revisions.last(),
            asked => Some(it.revisions.iter().find(|report| asked.parse() == Ok(report.revision))?),
        };
        let pager = Pager::new(&fields.without("turn"), it.window, total);
        Some(SessionView { it, session: &it.session, report, pager })
    }

    /// The revisions around the one that is shown, the latest first.
    fn nearby_revisions(&self) -> impl Iterator<Item = &ReportedSession> {
        let shown = self.report.map_or(0, |report| report.revision);
        self.it.revisions.iter().rev().filter(move |other| other.revision.abs_diff(shown) <= NEARBY_REVISIONS)
    }

    /// The lists of a digest that say something, each under its name.
    fn lists(&self, report: &ReportedSession) -> Vec<(&'static str, Vec<String>)> {
        let digest = &report.digest;
        let artifacts = digest.artifacts.iter().map(ToString::to_string).collect();
        let lists = [
            ("Decisions", digest.key_decisions.clone()),
            ("Open items", digest.open_items.clone()),
            ("Gotchas", digest.gotchas.clone()),
            ("Artifacts", artifacts),
            ("Files touched", digest.files_touched.clone()),
        ];
        lists.into_iter().filter(|(_, items)| !items.is_empty()).collect()
    }

    /// What the agent did in a turn, each kind under its name.
    fn steps(&self, turn: &'a Turn) -> Vec<(&'static str, Vec<&'a str>)> {
        let cwd = self.session.parsed.as_ref().map_or("", |parsed| &parsed.cwd);
        let files = |paths: &'a [String]| paths.iter().map(|path| relative(cwd, path)).collect::<Vec<_>>();
        let texts = |texts: &'a [String]| texts.iter().map(String::as_str).collect::<Vec<_>>();
        let mut tools = texts(&turn.tools);
        tools.sort_unstable();
        tools.dedup();
        let steps = [
            ("Tools", tools),
            ("Read", files(&turn.files_read)),
            ("Wrote", files(&turn.files_written)),
            ("Ran", texts(&turn.commands)),
            ("Failed", texts(&turn.failures)),
        ];
        steps.into_iter().filter(|(_, items)| !items.is_empty()).collect()
    }
}

fn kind_in_words(kind: &Kind) -> &'static str {
    match kind {
        Kind::Brief | Kind::Compaction => "The brief",
        Kind::Pointer => "A pointer",
        Kind::Warning => "A warning before an edit",
        Kind::Reminder => "A reminder",
    }
}

#[derive(Template)]
#[template(path = "threads.html")]
pub struct ThreadList {
    threads: Paged<Summary>,
    pager: Pager,
}

impl View for ThreadList {
    const TAB: &'static str = "Threads";

    fn pager(&self) -> Option<&Pager> {
        Some(&self.pager)
    }
}

impl ThreadList {
    pub fn new(fields: &Fields, threads: Vec<Summary>) -> ThreadList {
        let window = fields.window(ROWS);
        ThreadList { pager: Pager::new(fields, window, threads.len()), threads: window.of(threads) }
    }
}

#[derive(Template)]
#[template(path = "thread.html")]
pub struct ThreadView<'a> {
    site: &'a Site,
    thread: &'a Summary,
    handoff: Option<&'a Entry>,
    /// The latest first, with whether each is that handoff.
    entries: Vec<(&'a Entry, bool)>,
    has_own_sessions: bool,
    pager: Pager,
}

impl View for ThreadView<'_> {
    const TAB: &'static str = "Threads";

    fn title(&self) -> String {
        self.thread.title.clone()
    }

    fn pager(&self) -> Option<&Pager> {
        Some(&self.pager)
    }
}

impl<'a> ThreadView<'a> {
    pub fn new(site: &'a Site, fields: &Fields, thread: &'a Summary, history: &'a History) -> ThreadView<'a> {
        let (window, handoff) = (fields.window(ENTRIES), history.latest_handoff());
        let entries =
            window.of(history.entries.iter().enumerate().rev().map(|(at, it)| (it, Some(at) == handoff)));
        ThreadView {
            site,
            thread,
            handoff: handoff.map(|at| &history.entries[at]),
            has_own_sessions: history
                .entries
                .iter()
                .any(|entry| matches!(entry.origin, Origin::Reported { .. })),
            pager: Pager::new(fields, window, entries.total),
            entries: entries.items,
        }
    }

    /// A title is anyone's text, and this is pasted into a shell.
    fn command(&self) -> String {
        let title = self.thread.title.trim_start_matches(['-', ' ']);
        shell_words::join(["ctx", "continue", &ctx_pages::text::inert(title)])
    }
}
