//! Work that was handed off to no thread.

use std::collections::HashSet;

use ctx_store::reported::{ReportedSession, Reports};
use jiff::Timestamp;

use crate::Result;

/// The threadless handoff that was last saved or continued after `since`, with the sessions that continue it.
pub fn latest_work(reports: &Reports, since: Timestamp) -> Result<Vec<ReportedSession>> {
    let mut met = HashSet::new();
    for recent in newer_than(reports, since)? {
        let (mut waiting, mut first_handoff) = (vec![recent], None);
        while let Some(session) = waiting.pop() {
            if session.thread.is_some() || !met.insert(session.id.clone()) {
                continue;
            }
            if let Some(id) = &session.continues_from {
                waiting.extend(reports.named(id)?);
            }
            if session.digest.handoff {
                first_handoff = Some(session);
            }
        }
        if let Some(handoff) = first_handoff {
            return with_successors(reports, handoff);
        }
    }
    Ok(Vec::new())
}

/// Newest first, without reading every older session.
fn newer_than(reports: &Reports, since: Timestamp) -> Result<Vec<ReportedSession>> {
    let mut most = 8;
    loop {
        let mut sessions = reports.newest(most)?;
        sessions.retain(|session| session.updated_at > since);
        if sessions.len() < most {
            return Ok(sessions);
        }
        most *= 4;
    }
}

fn with_successors(reports: &Reports, first: ReportedSession) -> Result<Vec<ReportedSession>> {
    let (mut waiting, mut met, mut found) = (vec![first], HashSet::new(), Vec::new());
    while let Some(session) = waiting.pop() {
        if session.thread.is_none() && met.insert(session.id.clone()) {
            waiting.extend(reports.successors(&session)?);
            found.push(session);
        }
    }
    Ok(found)
}
