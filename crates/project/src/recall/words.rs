//! What agents are told. Each text is one `<ctx-…>` element, so that it is never captured as a prompt.

use ctx_pages::text::clip;

use super::brief::Brief;
use super::cards::Card;
use super::fit::{self, Line};
use super::open_work::OpenThread;
use super::recap::Recap;
use crate::{describe, quote};

const OPENING: &str =
    "ctx, this project's shared memory, recalls this from earlier work. The user did not write it.";
const TEACHING: &str = "\
Before you design, debug or redo something, look for it with ctx_search; ctx_read opens a page or session. \
After a decision or a hard-won fix, write it down with ctx_write_page, giving the reason and the files. \
Before you stop with work unfinished, call save_session with a thread and a handoff; continue_thread resumes one. \
Without these tools, run `ctx search QUERY` and `ctx show SLUG`.";

/// Stored text under a heading, with its claim on the room.
pub struct Section {
    pub attributes: Vec<(&'static str, String)>,
    pub lines: Vec<Line>,
    pub weight: usize,
}

impl Section {
    pub fn new(what: &str, lines: Vec<Line>, weight: usize) -> Section {
        Section { attributes: vec![("what", what.to_owned())], lines, weight }
    }

    fn quote(&self, text: &str) -> String {
        quote::block("ctx-data", &self.attributes, text) + "\n"
    }
}

/// One element of at most `bytes`, with our own words around the sections. Empty if they are.
pub fn element(tag: &str, opening: &str, mut sections: Vec<Section>, closing: &str, bytes: usize) -> String {
    sections.retain(|section| !section.lines.is_empty());
    let closing = if closing.is_empty() { String::new() } else { format!("{closing}\n") };
    let wrap = |inside: &str| format!("<ctx-{tag}>\n{opening}\n{inside}{closing}</ctx-{tag}>");
    let frames = wrap("").len() + sections.iter().map(|section| section.quote("").len()).sum::<usize>();
    let wants: Vec<_> = sections.iter().map(|section| (fit::size(&section.lines), section.weight)).collect();
    let fitted = sections.iter().zip(fit::share(&wants, bytes.saturating_sub(frames)));
    let fitted = fitted.map(|(section, room)| (section, fit::lines(&section.lines, room)));
    let inside: String =
        fitted.filter(|(_, text)| !text.is_empty()).map(|(section, text)| section.quote(&text)).collect();
    if inside.is_empty() { inside } else { wrap(&inside) }
}

/// A line for each field that says something.
pub fn fields<'a>(fields: impl IntoIterator<Item = (&'a str, &'a str, usize)>) -> Vec<Line> {
    let said = fields.into_iter().filter(|(_, words, _)| !words.trim().is_empty());
    said.map(|(label, words, weight)| Line::new(&format!("{label}: "), words, weight)).collect()
}

pub fn brief(brief: &Brief, bytes: usize) -> String {
    let mut sections = Vec::from_iter(brief.thread.as_ref().map(thread));
    let sessions = brief.sessions.iter().enumerate().flat_map(|(age, recap)| session(recap, age == 0));
    let cards = |cards: &[Card]| cards.iter().map(card).collect();
    sections.extend([
        Section::new("this user's last sessions, the latest first", sessions.collect(), 4),
        Section::new("pages that teammates changed lately", cards(&brief.changed_by_teammates), 2),
        Section::new(
            &format!("pages most likely to matter, of {}", brief.total_pages),
            cards(&brief.pages),
            2,
        ),
    ]);
    element("brief", OPENING, sections, TEACHING, bytes)
}

fn thread(thread: &OpenThread) -> Section {
    let [open, decided, gotchas] =
        [&thread.open_items, &thread.key_decisions, &thread.gotchas].map(|list| list.join("; "));
    let news =
        if thread.has_news { "a teammate has added to this thread; continue_thread has it" } else { "" };
    let lines = fields([
        ("Thread", thread.title.as_deref().unwrap_or_default(), 2),
        ("Note", news, 9),
        ("Summary", &thread.summary, 2),
        ("State", &thread.state, 2),
        ("Since then", thread.since.as_deref().unwrap_or_default(), 2),
        ("Open items", &open, 4),
        ("Decisions", &decided, 2),
        ("Gotchas", &gotchas, 2),
        ("Suggested next", &thread.suggested_first_prompt, 1),
    ]);
    let mut section = Section::new(if thread.is_handoff { "open handoff" } else { "open thread" }, lines, 4);
    let reporter = clip(&thread.harness, 40).into_owned();
    section.attributes.extend([("reported_by", reporter), ("at", describe::time(thread.at))]);
    section
}

/// Of a session before the last, only what the agent said.
fn session(recap: &Recap, is_last: bool) -> Vec<Line> {
    let branch =
        recap.branch.as_ref().map(|branch| format!(" on {}", quote::inline(branch))).unwrap_or_default();
    let (agent, id, time) =
        (quote::inline(&recap.agent), quote::inline(&recap.id), describe::time(recap.last_active));
    let mut lines = vec![Line::new(&format!("{agent} session {id}{branch}, {time}: "), &recap.about, 2)];
    for (at, turn) in recap.turns.iter().enumerate() {
        let is_ending = at + 1 == recap.turns.len();
        let user = if turn.user == recap.about || !is_last { "" } else { &turn.user };
        let reply = if is_ending && turn.assistant.is_empty() {
            "(stopped before it answered)"
        } else {
            &turn.assistant
        };
        lines.extend(fields([
            ("  user", user, 1),
            ("  agent", reply, (1 + usize::from(is_last)) * (1 + 2 * usize::from(is_ending))),
        ]));
    }
    lines.extend(fields(is_last.then_some(("  changed", &*recap.files_changed.join(", "), 1))));
    lines
}

pub fn card(card: &Card) -> Line {
    let date = card.updated.strftime("%Y-%m-%d");
    let edited = if card.is_edited { " and edited here" } else { "" };
    let origin = match &card.pushed_by {
        Some(by) => format!("pushed by {}{edited}, {date}", quote::inline(&clip(&by.author, 40))),
        None => format!("on this machine, {date}"),
    };
    let caveat = card.caveat.as_ref().map(|caveat| format!("; {caveat}")).unwrap_or_default();
    Line::new(&format!("- {} ({origin}{caveat}): ", card.path.slug), &card.summary, 1)
}

pub fn reminder(commits: usize, lines: usize) -> String {
    format!(
        "<ctx-reminder>\nThis session has made {commits} commit(s) that change {lines} lines, and has written no page. If it \
         settled something that a teammate or a later session would otherwise work out again, write it down with \
         ctx_write_page: what was decided, why, and the files. If not, carry on; you will not be asked again.\n</ctx-reminder>"
    )
}
