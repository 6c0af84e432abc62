//! A thread as the next agent reads it: in order, with the latest handoff whole and the rest shortened to fit.

use anyhow::{Context as _, Result, ensure};
use ctx_project::describe;
use ctx_project::threads::{Entry, History, Origin};

use crate::quote;

/// Less than this would not say what a session was about.
const GLIMPSE_BYTES: usize = 300;

/// For the entries with their tags. A reply can take this much more than its `room` for quoted text,
/// and the words around them.
fn entries_bytes(room: usize) -> usize {
    room + room / 6
}

/// What one entry's text may take, so that there is always a glimpse of the others.
fn entry_bytes(room: usize) -> usize {
    room + room / 15
}

pub fn history(history: &History, is_assumed: bool, room: usize) -> String {
    let (entries, handoff) = (&history.entries, history.latest_handoff());
    let mut parts = vec![match &history.thread {
        Some(thread) => format!(
            "Resuming \"{}\"{}: {} session(s), oldest first. All of it is agent-reported.",
            quote::defuse(&thread.title),
            if is_assumed { " (assumed: most recently active thread)" } else { "" },
            thread.sessions
        ),
        None => "Resuming the latest handoff, which is in no thread (assumed: most recent work). It is agent-reported.".to_owned(),
    }];
    let allowances = allowances(entries, handoff.unwrap_or(entries.len().saturating_sub(1)), room);
    let left_out = allowances.iter().filter(|allowance| allowance.is_none()).count();
    parts.extend((left_out > 0).then(|| {
        format!("{left_out} older entries were left out; add entry=N to this call for any from 1 on.")
    }));
    parts.extend((0..entries.len()).filter_map(|at| Some(excerpt(entries, at, 0, allowances[at]?))));
    parts.extend(handoff.map(|at| {
        format!(
            "Entry {} is the latest handoff; any entry with a later time tells what has happened since.",
            at + 1
        )
    }));
    parts.push(
        "Save your own work to the same thread with save_session. get_context has the state of the project."
            .to_owned(),
    );
    parts.join("\n")
}

pub fn one_entry(history: &History, number: usize, offset: usize, room: usize) -> Result<String> {
    let entries = &history.entries;
    let entry =
        entries.get(number - 1).with_context(|| format!("entry must be from 1 to {}", entries.len()))?;
    ensure!(
        offset <= entry.text.len(),
        "offset {offset} is past the end of the entry, which has {} bytes",
        entry.text.len()
    );
    Ok(excerpt(entries, number - 1, offset, entry_bytes(room)))
}

/// How many bytes of each entry's text to show. The one at `chief` is served first, then the newest.
fn allowances(entries: &[Entry], chief: usize, room: usize) -> Vec<Option<usize>> {
    let size = |at: usize| quote::size(&entries[at].text).min(entry_bytes(room));
    let mut allowances = vec![None; entries.len()];
    let (mut room, mut shown) = (entries_bytes(room), Vec::new());
    for at in entries
        .get(chief)
        .map(|_| chief)
        .into_iter()
        .chain((0..entries.len()).rev().filter(|at| *at != chief))
    {
        let least = if at == chief { size(at) } else { size(at).min(GLIMPSE_BYTES) };
        // The tags and the line on how to read on, with room for a longer offset in it.
        let frame = quote::size(&excerpt(entries, at, 0, 0)) + 8;
        let Some(rest) = room.checked_sub(least + frame).or((at == chief).then_some(0)) else { break };
        (room, allowances[at]) = (rest, Some(least));
        shown.push((at, least));
    }
    let mut wanted: usize = shown.iter().map(|(at, least)| size(*at) - least).sum();
    for (at, least) in shown {
        let lacking = size(at) - least;
        let extra = if wanted <= room { lacking } else { lacking.min(room / 2) };
        (room, wanted, allowances[at]) = (room - extra, wanted - lacking, Some(least + extra));
    }
    allowances
}

fn excerpt(entries: &[Entry], at: usize, offset: usize, budget: usize) -> String {
    let (text, number) = (&entries[at].text, at + 1);
    let start = text.floor_char_boundary(offset);
    let shown = quote::prefix(&text[start..], budget);
    let attributes =
        [vec![("entry", format!("{number} of {}", entries.len()))], label(&entries[at])].concat();
    match (quote::block("ctx-data", &attributes, shown), start + shown.len()) {
        (quoted, end) if end == text.len() => quoted,
        (quoted, end) => format!(
            "{quoted}\nShortened; for the rest, call continue_thread with the same thread, entry={number}, offset={end}."
        ),
    }
}

fn label(entry: &Entry) -> Vec<(&'static str, String)> {
    let mut attributes = vec![("what", entry.kind().to_owned())];
    attributes.extend(entry.harness.clone().map(|harness| ("harness", harness)));
    attributes.push(("at", describe::time(entry.time)));
    match &entry.origin {
        Origin::Reported { session_id, door, continues_from, .. } => {
            attributes.extend([("via", door.name().to_owned()), ("session_id", session_id.clone())]);
            attributes.extend(continues_from.clone().map(|id| ("continues_from", id)));
        }
        Origin::Page { page, is_pushed, pushed_by, is_edited } => {
            attributes.push(("page", page.to_string()));
            attributes.extend(is_pushed.then(|| quote::provenance(pushed_by.as_ref())).into_iter().flatten());
            attributes.extend(is_edited.then(|| ("state", "page changed on this machine".to_owned())));
        }
    }
    attributes
}
