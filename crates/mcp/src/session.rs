//! A session as an agent reads it: what was reported, then its turns, a budget at a time.

use std::ops::ControlFlow;

use anyhow::{Result, ensure};
use ctx_project::describe;
use ctx_project::ingest::digest_text;
use ctx_project::sessions::{Session, turn_text};

use crate::call::Call;
use crate::quote::{self, QUOTED_BYTES};

/// `offset` is the number of the first turn to show. With 0, the session's reports come first.
pub fn read(call: &Call, session: &Session, offset: usize) -> Result<String> {
    let mut parts = Vec::new();
    if offset == 0 && !session.reports.is_empty() {
        let reports: Vec<_> = session.reports.iter().map(digest_text).collect();
        let room = if session.parsed.is_some() { QUOTED_BYTES / 3 } else { QUOTED_BYTES };
        parts.push(fitted(&reports.join("\n\n"), room, session));
    }
    let mut spent: usize = parts.iter().map(|part| quote::size(part)).sum();
    let mut next = None;
    if let Some(parsed) = &session.parsed {
        call.project.each_turn(parsed, offset, |turn| {
            let text = fitted(&turn_text(parsed, &turn), QUOTED_BYTES, session);
            spent += quote::size(&text) + 4;
            if spent > QUOTED_BYTES && !parts.is_empty() {
                next = Some(turn.number);
                return ControlFlow::Break(());
            }
            parts.push(text);
            ControlFlow::Continue(())
        })?;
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
    reply.extend(next.map(|turn| {
        format!("\nRead on with ctx_read(slug=\"{}\", offset={turn}).", quote::inline(&session.id))
    }));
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
