//! Stores a report as a new session or as the next revision of one.

use std::collections::HashSet;

use ctx_store::reported::Reports;
use ctx_store::{Fact, Viewer};
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::payload::{Report, Source};
use super::{
    Artifact, Digest, DirectReport, Door, Harness, Payload, ReportedSession, Reporter, Thread, Trigger, clean,
};
use crate::{Error, Project, Result};

const MOST_A_MINUTE: usize = 20;
const MINUTE: SignedDuration = SignedDuration::from_mins(1);

/// The agent that is reporting.
pub struct Caller<'a> {
    /// The name that its MCP client gave itself.
    pub client: &'a str,
    pub viewer: &'a Viewer,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    Created,
    Updated,
    /// An automatic checkpoint or an import said nothing new.
    Unchanged,
    /// An import left the session out, because it was erased here.
    Removed,
}

#[derive(Debug)]
pub struct Saved {
    pub session: ReportedSession,
    pub action: Action,
    /// `continues_from` names no reported or shared session.
    pub is_predecessor_unknown: bool,
}

/// A valid report, and how it came.
pub(super) struct Arrival {
    pub door: Door,
    pub source: Source,
    pub report: Report,
    /// The conversation that it came from, if the client said.
    pub conversation: Option<String>,
    /// The thread whose page has the session that it continues.
    pub shared_thread: Option<String>,
}

impl Arrival {
    pub fn enveloped(payload: Payload, door: Door) -> Arrival {
        Arrival {
            door,
            source: payload.source,
            report: payload.session,
            conversation: None,
            shared_thread: None,
        }
    }

    pub fn direct(report: DirectReport, door: Door, client: &str) -> Arrival {
        let harness = report.harness.unwrap_or_else(|| Harness::of_client(client));
        Arrival {
            door,
            source: Source { harness, harness_version: None },
            report: report.session,
            conversation: None,
            shared_thread: None,
        }
    }
}

/// When the latest reports came. It is in the memory so that every process counts against one limit.
#[derive(Default, Serialize, Deserialize)]
struct RecentReports(Vec<Timestamp>);

impl Fact for RecentReports {
    const NAME: &'static str = "recent_reports";
}

impl RecentReports {
    fn admit(&mut self, now: Timestamp) -> Result<()> {
        // A time that lies ahead is from before the clock was set back.
        self.0.retain(|time| *time <= now && now.duration_since(*time) < MINUTE);
        if self.0.len() >= MOST_A_MINUTE {
            let seconds = (MINUTE - now.duration_since(self.0[0])).as_secs_f64().ceil() as u64;
            return Err(Error::RateLimited { most: MOST_A_MINUTE, seconds });
        }
        self.0.push(now);
        Ok(())
    }
}

impl Project {
    pub fn ingest(&self, payload: Payload, caller: &Caller) -> Result<Saved> {
        self.receive(Arrival::enveloped(payload, Door::IngestContext), caller)
    }

    pub fn save_session(&self, report: DirectReport, caller: &Caller) -> Result<Saved> {
        self.receive(Arrival::direct(report, Door::SaveSession, caller.client), caller)
    }

    /// Reads the pages at most once, however many reports there are.
    pub(super) fn find_shared_threads(&self, mut arrivals: Vec<&mut Arrival>) -> Result<()> {
        arrivals.retain(|arrival| arrival.report.continues_from.is_some());
        if arrivals.is_empty() {
            return Ok(());
        }
        let titles = self.shared_sessions()?;
        for arrival in arrivals {
            let id = arrival.report.continues_from.as_deref().map(clean::id);
            arrival.shared_thread = id.and_then(|id| titles.get(&id).cloned());
        }
        Ok(())
    }

    fn receive(&self, mut arrival: Arrival, caller: &Caller) -> Result<Saved> {
        // An agent may also report another tool's session, which is not this conversation.
        if let Viewer::Session(id) = caller.viewer
            && arrival.source.harness == Harness::of_client(caller.client)
        {
            arrival.conversation = Some(id.clone());
        }
        self.find_shared_threads(vec![&mut arrival])?;
        let memory = self.memory()?;
        memory.change_reports(|reports| {
            let now = Timestamp::now();
            let saved = store(reports, &arrival, now)?;
            if saved.action != Action::Unchanged {
                let mut recent: RecentReports = memory.fact()?.unwrap_or_default();
                recent.admit(now)?;
                memory.set_fact(&recent)?;
            }
            Ok(saved)
        })
    }
}

pub(super) fn store(reports: &Reports, arrival: &Arrival, now: Timestamp) -> Result<Saved> {
    let (session_id, previous) = identify(reports, arrival)?;
    if let Some(id) = removed_among(reports, [Some(&session_id), arrival.conversation.as_ref()])? {
        return Err(Error::SessionRemoved(id));
    }
    let transcript = arrival.report.transcript.as_deref().map(clean::transcript);
    if let Some(previous) = &previous
        && is_repeat(reports, arrival, previous, transcript.as_ref())?
    {
        return Ok(Saved {
            session: previous.clone(),
            action: Action::Unchanged,
            is_predecessor_unknown: false,
        });
    }

    let mut session = revised(previous.as_ref(), arrival, session_id, now);
    let predecessors = session.continues_from.as_ref().map(|id| reports.named(id)).transpose()?;
    let inherited = predecessors.iter().flatten().find_map(|predecessor| predecessor.thread.clone());
    let inherited = inherited.or_else(|| arrival.shared_thread.clone());
    session.thread =
        session.thread.or(inherited).map(|title| join_thread(reports, title, now)).transpose()?;
    reports.put(&session, transcript.as_deref())?;
    pass_thread_on(reports, &session)?;
    if let Some(former) = previous.as_ref().and_then(|previous| previous.thread.as_ref()) {
        reports.remove_thread_if_empty(former)?;
    }
    Ok(Saved {
        session,
        action: if previous.is_some() { Action::Updated } else { Action::Created },
        is_predecessor_unknown: arrival.shared_thread.is_none()
            && predecessors.is_some_and(|found| found.is_empty()),
    })
}

/// The first of a report's ids that `ctx sessions rm` has erased.
pub(super) fn removed_among(reports: &Reports, ids: [Option<&String>; 2]) -> Result<Option<String>> {
    for id in ids.into_iter().flatten() {
        if reports.parsed().is_removed(id)? {
            return Ok(Some(id.clone()));
        }
    }
    Ok(None)
}

/// The session's id, and what is stored under it.
fn identify(reports: &Reports, arrival: &Arrival) -> Result<(String, Option<ReportedSession>)> {
    let (harness, report) = (clean::harness(&arrival.source.harness), &arrival.report);
    let look_up = |session_id: String| -> Result<_> {
        let stored = reports.session(&ReportedSession::id_for(&harness, &session_id))?;
        Ok((session_id, stored))
    };
    if let Some(id) = &report.session_id {
        return look_up(clean::id(id));
    }
    let content = format!("{harness}\n{}", clean::text(&report.summary));
    let thread = report.thread.as_ref().map(|title| Thread::key(&clean::line(title)));
    let by_content = |content: &str| -> Result<(String, Option<ReportedSession>)> {
        let plain = look_up(clean::hashed_id(content))?;
        let Some(thread) = &thread else { return Ok(plain) };
        // One summary in two threads is two sessions: neither may take the other's place.
        let apart = look_up(clean::hashed_id(&format!("{content}\n{thread}")))?;
        let other = plain.1.as_ref().and_then(|stored| stored.thread.as_deref()).map(Thread::key);
        Ok(if apart.1.is_some() || other.is_some_and(|other| other != *thread) { apart } else { plain })
    };
    let untimed = by_content(&content)?;
    let Some(start) = report.started_at else { return Ok(untimed) };
    // So is one summary with two starting times.
    let timed = by_content(&format!("{content}\nstarted {start}"))?;
    let other = untimed.1.as_ref().and_then(|stored| stored.digest.started_at);
    Ok(if timed.1.is_some() || other.is_some_and(|other| other != start) { timed } else { untimed })
}

/// Whether a report that nobody asked for, or one that is imported again, would add nothing.
fn is_repeat(
    reports: &Reports,
    arrival: &Arrival,
    latest: &ReportedSession,
    transcript: Option<&String>,
) -> Result<bool> {
    let adds_nothing = |stored: &ReportedSession| {
        let next = revised(Some(stored), arrival, stored.session_id.clone(), stored.updated_at);
        let [thread, next_thread] = [stored, &next].map(|session| session.thread.as_deref().map(Thread::key));
        (&next.digest, &next.continues_from, next_thread) == (&stored.digest, &stored.continues_from, thread)
    };
    let brings_no_other = |stored: Option<&String>| transcript.is_none() || transcript == stored;
    if arrival.door == Door::Import {
        let revisions = reports.revisions(&latest.id)?;
        return Ok(revisions
            .iter()
            .any(|own| adds_nothing(&own.session) && brings_no_other(own.transcript.as_ref())));
    }
    Ok(arrival.report.trigger == Some(Trigger::Auto)
        && adds_nothing(latest)
        && brings_no_other(reports.transcript(&latest.id)?.as_ref()))
}

/// The next revision. What the report leaves out keeps its value.
fn revised(
    previous: Option<&ReportedSession>,
    arrival: &Arrival,
    session_id: String,
    now: Timestamp,
) -> ReportedSession {
    let Arrival { door, source, report, conversation, .. } = arrival;
    let harness = clean::harness(&source.harness);
    let kept = |field: fn(&ReportedSession) -> &Option<String>| {
        previous.and_then(|previous| field(previous).clone())
    };
    let given_id = report.session_id.as_ref().map(|_| session_id.clone());
    ReportedSession {
        id: ReportedSession::id_for(&harness, &session_id),
        harness,
        harness_version: source
            .harness_version
            .as_deref()
            .map(clean::line)
            .or(kept(|old| &old.harness_version)),
        session_id,
        native_id: kept(|old| &old.native_id).or(given_id).or(conversation.as_deref().map(clean::id)),
        reported_by: Reporter::Agent,
        door: *door,
        trigger: report.trigger.unwrap_or_default(),
        revision: previous.map_or(1, |previous| previous.revision + 1),
        ingested_at: previous.map_or(now, |previous| previous.ingested_at),
        // An import tells revisions apart and orders them by their time, whatever the clock does.
        updated_at: previous
            .and_then(|previous| previous.updated_at.checked_add(SignedDuration::from_millis(1)).ok())
            .map_or(now, |earliest| earliest.max(now)),
        thread: report.thread.as_deref().map(clean::line).or(kept(|old| &old.thread)),
        continues_from: report.continues_from.as_deref().map(clean::id).or(kept(|old| &old.continues_from)),
        digest: revised_digest(previous.map(|previous| previous.digest.clone()).unwrap_or_default(), report),
    }
}

fn revised_digest(old: Digest, report: &Report) -> Digest {
    let artifacts = report.artifacts.as_ref().map(|artifacts| {
        artifacts
            .iter()
            .map(|given| Artifact { reference: given.r#ref.clone(), role: given.role.clone() })
            .collect()
    });
    let mut digest = Digest {
        started_at: report.started_at.or(old.started_at),
        ended_at: report.ended_at.or(old.ended_at),
        summary: report.summary.clone(),
        key_decisions: report.key_decisions.clone().unwrap_or(old.key_decisions),
        files_touched: report.files_touched.clone().unwrap_or(old.files_touched),
        open_items: report.open_items.clone().unwrap_or(old.open_items),
        handoff: report.handoff.unwrap_or(old.handoff),
        state: report.state.clone().or(old.state),
        gotchas: report.gotchas.clone().unwrap_or(old.gotchas),
        artifacts: artifacts.unwrap_or(old.artifacts),
        suggested_first_prompt: report.suggested_first_prompt.clone().or(old.suggested_first_prompt),
    };
    // A revision that empties one of a handoff's lists, as when the open items are done, ends the handoff.
    digest.handoff &=
        ![digest.key_decisions.len(), digest.open_items.len(), digest.gotchas.len(), digest.artifacts.len()]
            .contains(&0);
    clean::digest(&mut digest);
    digest
}

/// The thread's title as it was first spelled. A new title starts a thread.
pub(super) fn join_thread(reports: &Reports, title: String, now: Timestamp) -> Result<String> {
    if let Some(thread) = reports.thread(&title)? {
        return Ok(thread.title);
    }
    reports.put_thread(&Thread { title: title.clone(), created_at: now, closed_at: None })?;
    Ok(title)
}

/// Gives the thread to sessions that continue this one, but were reported before it had one.
pub(super) fn pass_thread_on(reports: &Reports, session: &ReportedSession) -> Result<()> {
    let mut heirs = if session.thread.is_some() { reports.successors(session)? } else { Vec::new() };
    let mut met = HashSet::new();
    while let Some(mut heir) = heirs.pop() {
        if heir.thread.is_none() && met.insert(heir.id.clone()) {
            heir.thread.clone_from(&session.thread);
            reports.put(&heir, None)?;
            heirs.extend(reports.successors(&heir)?);
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn twenty_reports_fit_in_any_minute() {
        let at = |second| Timestamp::from_second(second).unwrap();
        let mut recent = RecentReports::default();
        (1_000..1_020).for_each(|second| recent.admit(at(second)).unwrap());
        assert!(matches!(recent.admit(at(1_045)), Err(Error::RateLimited { seconds: 15, .. })));
        recent.admit(at(1_060)).unwrap();
        assert!(matches!(recent.admit(at(1_060)), Err(Error::RateLimited { seconds: 1, .. })));
        // The clock was set back.
        recent.admit(at(500)).unwrap();
    }
}
