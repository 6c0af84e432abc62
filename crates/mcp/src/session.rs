//! A session as an agent reads it: what was reported, then its turns, a budget at a time.

use std::ops::ControlFlow;

use anyhow::{Result, ensure};
use ctx_project::describe;
use ctx_project::ingest::{digest_text, transcript_pieces};
use ctx_project::sessions::{Session, turn_text};

use crate::call::Call;
use crate::quote;

/// `offset` is the number of the first turn to show. With 0, the session's reports come first.
pub fn read(call: &Call, session: &Session, offset: usize) -> Result<String> {
    let mut parts = Vec::new();
    if offset == 0 && !session.reports.is_empty() {
        let reports: Vec<_> = session.reports.iter().map(digest_text).collect();
        let room = if session.parsed.is_some() { call.room() / 3 } else { call.room() };
        parts.push(fitted(&reports.join("\n\n"), room, session));
    }
    let mut spent: usize = parts.iter().map(|part| quote::size(part)).sum();
    let mut next = None;
    // Whoever follows a search hit wants that turn and what came of it, and not a whole reply's worth.
    let budget = if offset == 0 { call.room() } else { call.room() / 3 };
    let mut add = |number, text: &str| {
        let text = fitted(text, call.room(), session);
        spent += quote::size(&text) + 4;
        if spent > budget && !parts.is_empty() {
            next = Some(number);
            return ControlFlow::Break(());
        }
        parts.push(text);
        ControlFlow::Continue(())
    };
    if let Some(parsed) = &session.parsed {
        call.project.each_turn(parsed, offset, |turn| add(turn.number, &turn_text(parsed, &turn)))?;
    } else if let Some(transcript) = call.project.reported_transcript(&session.reports[0])? {
        for (piece, number) in transcript_pieces(&transcript).zip(1..).skip(offset.saturating_sub(1)) {
            if add(number, &format!("Reported conversation, piece {number}:\n{piece}")).is_break() {
                break;
            }
        }
    }
    ensure!(
        !parts.is_empty(),
        "the session has no turn {offset} or later; for a session, offset is a turn's number"
    );

    let attributes = [
        ("what", "session".to_owned()),
        ("session", session.id.clone()),
        ("agent", session.harness().to_owned()),
        ("last_active", describe::time(session.last_active())),
        ("turns", session.turn_count().to_string()),
    ];
    let mut reply = quote::block("ctx-data", &attributes, &parts.join("\n\n"));
    reply.extend(
        next.map(|turn| format!("\nRead on with {}.", quote::read_call(&session.id, None, Some(turn)))),
    );
    Ok(reply)
}

/// The start and the end of a text that is too long, since a turn's outcome comes last.
fn fitted(text: &str, budget: usize, session: &Session) -> String {
    if quote::size(text) <= budget {
        return text.to_owned();
    }
    let start = quote::prefix(text, budget * 2 / 3);
    let backwards: String = text.chars().rev().collect();
    let end = &text[text.len() - quote::prefix(&backwards, budget / 4).len()..];
    let left_out = text.len() - start.len() - end.len();
    format!("{start}\n[{left_out} bytes were left out; `ctx sessions show {}` has them.]\n{end}", session.id)
}
