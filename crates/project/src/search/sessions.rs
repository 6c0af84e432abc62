//! What the index holds of each session.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::ControlFlow;

use ctx_search::{DocumentId, Entry, Span};
use ctx_store::index::{Corpus, Document, Index, Indexing, Stamp};
use ctx_store::reported::Reports;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::agent_key;
use crate::catalog::Pace;
use crate::ingest::{Digest, ReportedSession, transcript_pieces};
use crate::sessions::{Session, SessionNumber, StoredTurn, Turn, relative};
use crate::{Project, Result};

pub(super) const KIND: &str = "session";
/// A new turn has this many indexed again at most.
const TURNS_IN_A_PART: usize = 32;
/// A hook has time to index this many turns, and to compare that many sessions.
const MOST_TURNS_IN_A_HURRY: usize = 2_000;
const MOST_SESSIONS_IN_A_HURRY: usize = 1_000;

#[derive(Serialize, Deserialize)]
pub(super) struct Card {
    pub id: String,
    pub harness: String,
    pub title: String,
    pub thread: Option<String>,
    pub last_active: Timestamp,
    /// The parsed session's number, and the folder in which it ran.
    parsed: Option<(i64, String)>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) enum Part {
    Title,
    /// From the turn with this number on.
    Turns(usize),
    /// The digest of the report with this id.
    Digest(String),
    /// The conversation that came with that report, for a session that no parser has read.
    Transcript(String),
}

impl Part {
    fn name(&self) -> String {
        serde_json::to_string(self).expect("a part is a number or a string")
    }

    pub fn named(name: &str) -> Result<Part, ctx_store::Error> {
        serde_json::from_str(name).map_err(|_| ctx_search::Damaged.into())
    }
}

/// A part's text, and when it was written.
#[derive(Default)]
pub(super) struct Content {
    pub entries: Vec<Entry<'static>>,
    pub times: Vec<Timestamp>,
    /// Of a single turn, the last thing that the agent said.
    pub reply: Option<String>,
}

impl Project {
    /// Indexes the sessions that the memory has. Returns whether it has all, as [`Project::index_pages`] does.
    pub(super) fn index_sessions(&self, index: &Index, pace: Pace) -> Result<bool> {
        let (memory, is_hurried) = (self.memory()?, pace == Pace::Hurried);
        let is_current =
            || Ok::<_, crate::Error>(index.stamp(Corpus::Sessions)? == Some(memory.sessions_stamp()?));
        if is_current()? {
            return Ok(true);
        }
        if is_hurried && index.count(Corpus::Sessions)? > MOST_SESSIONS_IN_A_HURRY {
            return Ok(false);
        }
        let mut indexing = index.indexing(Corpus::Sessions)?;
        if is_current()? {
            return Ok(true);
        }
        // Taken before the sessions are read, so that a change meanwhile leaves the index behind and not wrong.
        let all = memory.sessions_stamp()?;
        let (mut known, mut changed) = (indexing.begin(!is_hurried)?, Vec::new());
        for session in self.stored_sessions()? {
            let name = session
                .parsed
                .as_ref()
                .map_or_else(|| session.reports[0].id.clone(), |parsed| format!("#{}", parsed.number.0));
            let (document, stamp) = (known.remove(&name), stamp_of(&session));
            if document.is_none_or(|document| document.stamp != Some(stamp)) {
                changed.push((name, session, stamp, document.map(|document| document.id)));
            }
        }
        let turns = changed.iter().map(|(_, session, ..)| session.turn_count().max(1));
        if is_hurried && turns.sum::<usize>() > MOST_TURNS_IN_A_HURRY {
            return Ok(false);
        }
        known.into_values().try_for_each(|gone| indexing.remove(gone.id))?;
        for (name, session, stamp, id) in changed {
            let id = id.map_or_else(|| indexing.admit(&name), Ok)?;
            memory.read_reports(|store| index_session(&mut indexing, store, &session, id, stamp))?;
        }
        indexing.finish(all)?;
        Ok(true)
    }
}

fn stamp_of(session: &Session) -> Stamp {
    let parsed = session.parsed.as_ref().map(|parsed| (parsed.revision, &parsed.cwd));
    let reports: Vec<_> = session.reports.iter().map(report_stamp).collect();
    Stamp::of((&session.id, session.title(), session.last_active(), parsed, reports))
}

fn report_stamp(report: &ReportedSession) -> Stamp {
    Stamp::of((&report.id, report.revision, report.updated_at, &report.thread))
}

fn index_session(
    indexing: &mut Indexing,
    store: &Reports,
    session: &Session,
    id: DocumentId,
    stamp: Stamp,
) -> Result<()> {
    let card = Card {
        id: session.id.clone(),
        harness: session.harness().to_owned(),
        title: session.title().to_owned(),
        thread: session.thread().map(str::to_owned),
        last_active: session.last_active(),
        parsed: session.parsed.as_ref().map(|parsed| (parsed.number.0, parsed.cwd.clone())),
    };
    let mut parts: Vec<_> = session
        .reports
        .iter()
        .map(|report| (Part::Digest(report.id.clone()), report_stamp(report)))
        .collect();
    if let Some(parsed) = &session.parsed {
        parts.extend(parsed.is_named.then(|| (Part::Title, Stamp::of(&parsed.title))));
        let first_of_part = |turn: usize| (turn - 1) / TURNS_IN_A_PART * TURNS_IN_A_PART + 1;
        let turns = store.parsed().turn_stamps(parsed.number)?;
        let runs = turns.chunk_by(|one, next| first_of_part(one.0) == first_of_part(next.0));
        parts.extend(runs.map(|run| (Part::Turns(first_of_part(run[0].0)), Stamp::of((run, &parsed.cwd)))));
    } else {
        parts.extend(
            session.reports.iter().map(|report| (Part::Transcript(report.id.clone()), report_stamp(report))),
        );
    }

    let mut wanted: BTreeMap<_, _> = parts.iter().map(|(part, stamp)| (part.name(), *stamp)).collect();
    indexing.keep_parts(id, &mut wanted)?;
    for (part, stamp) in parts.into_iter().filter(|(part, _)| wanted.contains_key(&part.name())) {
        let Content { entries, times, .. } = card.content(store, &part, None)?;
        let second = |time: Option<&Timestamp>| time.unwrap_or(&card.last_active).as_second();
        let span = Span(second(times.iter().min()), second(times.iter().max()));
        indexing.add_part(id, &part.name(), stamp, span, &entries)?;
    }
    let agent = Some(agent_key(&card.harness));
    Ok(indexing.describe(
        id,
        stamp,
        &Document { kind: KIND, agent, tags: &[], time: card.last_active, card: &card },
    )?)
}

impl Card {
    /// Of a run of turns, `only` picks one.
    pub fn content(&self, store: &Reports, part: &Part, only: Option<usize>) -> Result<Content> {
        let mut content = Content::default();
        let mut add = |number: usize, is_heading, texts: Vec<String>| {
            let texts = texts.into_iter().map(Cow::Owned).collect();
            content.entries.push(Entry { number: number as u32, is_heading, texts });
        };
        match (part, &self.parsed) {
            (Part::Title, _) => add(0, true, vec![self.title.clone()]),
            (Part::Turns(first), Some((number, cwd))) => {
                let wanted = only.map_or(*first..first + TURNS_IN_A_PART, |turn| turn..turn + 1);
                store.parsed().each_turn(
                    SessionNumber(*number),
                    wanted.start,
                    |StoredTurn { number, copy_of, turn }| {
                        if wanted.contains(&number) && copy_of.is_none() {
                            content.times.extend(turn.started.into_iter().chain(turn.ended));
                            content.reply = only.map(|_| turn.reply().to_owned());
                            add(number, false, turn_texts(turn, cwd));
                        }
                        if number + 1 < wanted.end {
                            ControlFlow::Continue(())
                        } else {
                            ControlFlow::Break(())
                        }
                    },
                )?;
            }
            (Part::Turns(_), None) => {}
            (Part::Digest(id) | Part::Transcript(id), _) => {
                let Some(report) = store.session(id)? else { return Ok(content) };
                content.times.extend(report.digest.started_at.into_iter().chain([report.last_active()]));
                if matches!(part, Part::Digest(_)) {
                    add(0, true, Vec::from_iter(report.thread));
                    add(1, false, digest_texts(report.digest));
                } else {
                    let transcript = store.transcript(id)?.unwrap_or_default();
                    for (piece, number) in transcript_pieces(&transcript).zip(1..) {
                        add(number, false, vec![piece.to_owned()]);
                    }
                }
            }
        }
        Ok(content)
    }
}

/// The prompt comes first.
fn turn_texts(mut turn: Turn, cwd: &str) -> Vec<String> {
    // Looking for something is no sign of knowing it.
    turn.commands.retain(|command| !command.starts_with("ctx search"));
    let files: Vec<_> =
        turn.files_written.iter().chain(&turn.files_read).map(|path| relative(cwd, path)).collect();
    let rest = [turn.failures.join("\n"), files.join(" "), turn.commands.join("\n")];
    [turn.prompt].into_iter().chain(turn.reply_parts).chain(rest).collect()
}

fn digest_texts(digest: Digest) -> Vec<String> {
    let artifacts = digest.artifacts.iter().map(ToString::to_string).collect();
    let lists = [digest.key_decisions, digest.open_items, digest.gotchas, artifacts, digest.files_touched];
    let prose = [Some(digest.summary), digest.state, digest.suggested_first_prompt];
    prose.into_iter().flatten().chain(lists.map(|items| items.join("\n"))).collect()
}
