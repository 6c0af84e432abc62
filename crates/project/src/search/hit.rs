//! A page or a session that a query found.

use std::ops::Range;

use ctx_pages::{ContentHash, Page, PagePath, PageType};
use ctx_search::{Place, Ranked, Snippet};
use ctx_store::index::{Index, Located};
use jiff::Timestamp;
use serde::Serialize;

use super::Standing;
use super::sessions::{Card as SessionCard, Part};
use crate::catalog::{self, Card};
use crate::{Project, Result};

#[derive(Debug, Clone, Serialize)]
pub struct Hit {
    /// A page's slug, or a session's id.
    pub id: String,
    #[serde(flatten)]
    pub found: Found,
    /// A page's summary, or a session's title.
    pub title: String,
    pub snippet: String,
    /// The bytes of the snippet that match the query.
    pub marks: Vec<Range<usize>>,
    /// Who pushed the page; of one that was never pushed, who it says wrote it. Of a session: the user, or the agent.
    pub who: String,
    pub agent: Option<String>,
    pub time: Timestamp,
    pub score: f32,
}

#[derive(Debug, Clone, Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Found {
    Page {
        #[serde(rename = "type")]
        kind: PageType,
        path: PagePath,
        tags: Vec<String>,
        state: State,
        #[serde(flatten)]
        standing: Standing,
    },
    Session {
        /// The matching turn. A title or a digest has none.
        turn: Option<usize>,
        /// The match is in what the agent reported, and not in a transcript that ctx read.
        is_reported: bool,
        thread: Option<String>,
        /// How the agent ended that turn, unless the match is in those words.
        #[serde(skip)]
        reply: Option<String>,
    },
}

/// How a page stands to the remote's version, by the remote's own account of who pushed that.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum State {
    Pushed,
    Edited,
    Local,
}

impl Hit {
    /// The title, unless the snippet says the same.
    pub fn distinct_title(&self) -> Option<&str> {
        (!self.snippet.contains(self.title.trim_end_matches("..."))).then_some(&self.title)
    }

    /// The MCP call that opens it at the match.
    pub fn read_call(&self) -> String {
        match self.found {
            Found::Page { kind, .. } => crate::quote::read_call(&self.id, Some(kind), None),
            Found::Session { turn, .. } => crate::quote::read_call(&self.id, None, turn),
        }
    }

    /// Who and when, in words.
    pub fn origin(&self) -> String {
        let (who, day) = (&self.who, self.time.strftime("%F"));
        let with = self.agent.as_ref().map(|agent| format!(" with {agent}")).unwrap_or_default();
        match self.found {
            Found::Page { kind, state, ref standing, .. } => {
                (match state {
                    State::Pushed => format!("{kind} page, pushed by {who}{with}, {day}"),
                    State::Edited => format!("{kind} page, pushed by {who} and edited here, {day}"),
                    State::Local if who.is_empty() => format!("{kind} page, written here{with}, {day}"),
                    State::Local => format!("{kind} page, written here by {who}{with}, {day}"),
                }) + &standing.words()
            }
            Found::Session { turn: Some(turn), is_reported: false, .. } => {
                format!("session{with}, turn {turn} ({who}), {day}")
            }
            Found::Session { is_reported: true, .. } => format!("session{with}, agent-reported, {day}"),
            Found::Session { .. } => format!("session{with}, {day}"),
        }
    }
}

/// Turns ranked documents into hits.
pub(super) struct Presenter<'a> {
    pub project: &'a Project,
    pub index: &'a Index,
    pub snippet: &'a Snippet,
}

impl Presenter<'_> {
    /// `None` if the page has changed since it was indexed.
    pub fn page(&self, ranked: &Ranked, card: Card, standing: Standing) -> Result<Option<Hit>> {
        let Located { place, .. } = self.index.locate(ranked)?;
        let file = self.project.layout.store().join(&card.file);
        let (hash, page) = catalog::read_redacted(&file);
        if hash != card.hash {
            return Ok(None);
        }
        let (snippet, marks) = page_snippet(self.snippet, place, &card, &page, &standing);
        let base = self.project.base_of(&card.path);
        let state = match &base {
            Some(base) if ContentHash::of(&base.text) == hash => State::Pushed,
            Some(_) => State::Edited,
            None => State::Local,
        };
        let pushed = base.and_then(|base| base.pushed_by);
        let claimed = if state == State::Local {
            card.meta.author.clone().unwrap_or_default()
        } else {
            "unknown".into()
        };
        let Card { path, summary, meta, time, .. } = card;
        Ok(Some(Hit {
            id: path.slug.to_string(),
            found: Found::Page { kind: path.kind, path, tags: meta.tags, state, standing },
            title: summary,
            snippet,
            marks,
            time: pushed.as_ref().filter(|_| state == State::Pushed).map_or(time, |stamp| stamp.time),
            who: pushed.map_or(claimed, |stamp| stamp.author),
            agent: meta.agent,
            score: ranked.score,
        }))
    }

    /// `None` if what matched has been removed since it was indexed.
    pub fn session(&self, ranked: &Ranked, card: SessionCard) -> Result<Option<Hit>> {
        let Located { part, place } = self.index.locate(ranked)?;
        let (part, number) = (Part::named(&part)?, place.entry as usize);
        let content =
            self.project.memory()?.read_reports(|store| card.content(store, &part, Some(number)))?;
        let entry = content.entries.iter().find(|entry| entry.number == place.entry);
        let Some(text) = entry.and_then(|entry| entry.texts.get(place.text as usize)) else {
            return Ok(None);
        };
        let (snippet, marks) = self.snippet.cut(text, place.offset as usize);
        Ok(Some(Hit {
            id: card.id,
            found: Found::Session {
                turn: matches!(part, Part::Turns(_) | Part::Transcript(_)).then_some(number),
                is_reported: matches!(part, Part::Digest(_) | Part::Transcript(_)),
                thread: card.thread,
                reply: content.reply.filter(|reply| !reply.is_empty() && reply != text),
            },
            title: card.title,
            snippet,
            marks,
            who: if matches!(part, Part::Turns(_)) && place.text == 0 { "user" } else { "agent" }.to_owned(),
            agent: Some(card.harness),
            time: content.times.into_iter().max().unwrap_or(card.last_active),
            score: ranked.score,
        }))
    }
}

pub(super) fn page_snippet(
    snippet: &Snippet,
    place: Place,
    card: &Card,
    page: &Page,
    standing: &Standing,
) -> (String, Vec<Range<usize>>) {
    let [_, body] = catalog::entries(card, page);
    // When the page's name matches best, the start of its body says more than the name again.
    let (text, offset) = if place.entry == body.number && standing.supersedes.is_none() {
        (place.text, place.offset)
    } else {
        (0, 0)
    };
    let text = body.texts.get(text as usize).filter(|text| !text.trim().is_empty());
    snippet.cut(text.map_or(&card.summary, |text| text), offset as usize)
}
