//! Records the turns that agents' hooks report.
//!
//! Prompts and Stops do not come in pairs: a turn can be interrupted, take a second prompt, or start with
//! none. So a prompt waits in a sidecar, and each Stop settles what is waiting.

mod clean;
mod pairing;
mod status;

use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use ctx_agents::Agent;
use ctx_agents::hook::{Event, EventKind, latest_exchanges};
use ctx_store::buffers::{Buffer, Buffers, Fence, Record, SessionId};
use ctx_store::recall::{Trail, Visit};
use ctx_store::{Checkout, HookLog, Layout};
use jiff::Timestamp;
use jiff::tz::Offset;

use self::pairing::Stop;
pub use self::status::{BufferStatus, status};

/// With more prompts than this waiting, no Stop is coming for them.
const MOST_WAITING: usize = 50;
/// How many turns late an event can be and still find its own.
const LATEST_EVENT: usize = 32;

/// Something that went wrong in a hook. None of these stops the agent.
#[derive(Debug, thiserror::Error)]
pub enum Problem {
    #[error("capture: empty transcript path")]
    NoTranscript,
    #[error("capture: open transcript: {}: {cause}", path.display())]
    Transcript { path: PathBuf, cause: io::Error },
    #[error("append: {0}")]
    Append(ctx_store::Error),
    #[error("prune: {0}")]
    Prune(ctx_store::Error),
}

/// Records as much of `event` as it can, and returns what went wrong. That is also noted for `ctx doctor`.
pub fn record(layout: &Layout, event: &Event, now: SystemTime) -> Vec<Problem> {
    if layout.is_paused() {
        return Vec::new();
    }
    let log = HookLog::new(layout, event.agent);
    // Where notes cannot be written turns cannot either, and that is what the hook reports.
    let _ = log.note_fired(now);
    let problems = write_buffer(layout, event, now);
    if !matches!(event.kind, EventKind::Prompt(_)) {
        // The brief then learns of this session only from the next scan.
        let _ = Trail::new(layout).add(visit(layout, event, now));
    }
    let _ = match (problems.first(), &event.kind) {
        (Some(problem), _) => log.note_failure(now, clean::reply(&problem.to_string())),
        (None, EventKind::Prompt(_) | EventKind::SessionEnd { .. }) => Ok(()),
        (None, _) => log.note_success(now),
    };
    problems
}

/// The name of a session's files. Turns that name no session share one for the day.
pub(crate) fn session_id(named: Option<&str>, now: Timestamp) -> SessionId {
    match named {
        Some(id) => SessionId::new(&ctx_redact::redact(id)),
        None => SessionId::new(&format!("unknown-{}", Offset::UTC.to_datetime(now).strftime("%Y%m%d"))),
    }
}

/// The branch that is checked out in `folder`, fit to store.
pub(crate) fn branch_at(folder: &Path) -> Option<String> {
    Checkout::around(folder)?.branch().map(|branch| clean::name(&branch))
}

fn visit(layout: &Layout, event: &Event, now: SystemTime) -> Visit {
    let at = Timestamp::try_from(now).unwrap_or_default();
    let folder = event.folders.first().map_or(layout.root(), PathBuf::as_path);
    let branch = branch_at(folder);
    Visit { at, agent: event.agent, session: session_id(event.session.as_deref(), at), branch }
}

fn write_buffer(layout: &Layout, event: &Event, system_now: SystemTime) -> Vec<Problem> {
    let now = Timestamp::try_from(system_now).unwrap_or_default();
    let buffers = Buffers::new(layout);
    let session = session_id(event.session.as_deref(), now);
    let blank = Record {
        ts: Timestamp::from_second(now.as_second()).unwrap_or(now),
        agent: Some(event.agent),
        turn_id: event.turn_id.as_deref().map(clean::name),
        ..Record::default()
    };
    // The fence is looked at under the lock, so that nothing slips in behind a removal.
    let write = |change: &dyn Fn(&Buffer, Option<u64>) -> ctx_store::Result<()>| {
        let buffer = buffers.lock(&session)?;
        match buffers.fence(&session)? {
            Some(Fence::Removed) => Ok(()),
            Some(Fence::At(offset)) => change(&buffer, Some(offset)),
            None => change(&buffer, None),
        }
    };
    let mut problems = Vec::new();
    let written = match &event.kind {
        EventKind::SignOfLife => Ok(()),
        EventKind::Prompt(opener) => {
            let prompt = Record { user: clean::prompt(opener.words()), ..blank };
            write(&|buffer, _| start_turn(buffer, prompt.clone()))
        }
        EventKind::Stop { .. } | EventKind::Unnamed => {
            // The transcript is read before the lock is taken, so that a long turn holds up nobody else.
            let Some(stop) = read_stop(event, blank, &mut problems) else { return problems };
            let written = write(&|buffer, fence| match fence {
                Some(offset) => end_turn_after_pause(buffer, &stop, offset),
                None => end_turn(buffer, &stop),
            });
            if written.is_ok() {
                problems.extend(buffers.prune(system_now).err().map(Problem::Prune));
            }
            written
        }
        EventKind::SessionEnd { superseded } => write(&|buffer, _| {
            buffer.set_superseded(*superseded)?;
            record_unanswered(buffer, buffer.waiting()?)
        }),
    };
    problems.extend(written.err().map(Problem::Append));
    problems
}

/// Records every waiting prompt as unanswered, and returns the sessions that had one.
pub(crate) fn settle_waiting(layout: &Layout) -> ctx_store::Result<Vec<SessionId>> {
    let buffers = Buffers::new(layout);
    let mut settled = Vec::new();
    for session in buffers.last_writes()?.into_keys() {
        let buffer = buffers.lock(&session)?;
        let waiting = buffer.waiting()?;
        if !waiting.is_empty() {
            record_unanswered(&buffer, waiting)?;
            settled.push(session.clone());
        }
    }
    Ok(settled)
}

fn start_turn(buffer: &Buffer, prompt: Record) -> ctx_store::Result<()> {
    buffer.set_superseded(false)?;
    let waiting = buffer.waiting()?;
    // Two hooks can report one prompt, as when Cursor runs its own and Claude Code's.
    if waiting.last().is_some_and(|last| last.user == prompt.user && last.turn_id == prompt.turn_id) {
        return Ok(());
    }
    if waiting.len() >= MOST_WAITING {
        record_unanswered(buffer, waiting)?;
    }
    buffer.add_waiting(prompt)
}

fn record_unanswered(buffer: &Buffer, mut waiting: Vec<Record>) -> ctx_store::Result<()> {
    waiting.retain(|prompt| !prompt.user.is_empty());
    buffer.append(buffer.last()?.as_ref(), waiting)?;
    buffer.set_waiting(&[])
}

/// What the payload and the transcript say about the turn that ended, or `None` if it must be skipped.
fn read_stop(event: &Event, blank: Record, problems: &mut Vec<Problem>) -> Option<Stop> {
    let reply = match &event.kind {
        EventKind::Stop { reply } => reply.as_deref().map(clean::reply),
        _ => None,
    };
    let transcript = match read_transcript(event.agent, event.transcript.as_deref(), &blank) {
        Ok(turns) => turns,
        // Only Claude Code promises a transcript.
        Err(_) if event.agent != Agent::Claude && event.kind == EventKind::Unnamed => return None,
        Err(_) if event.agent != Agent::Claude => Vec::new(),
        Err(Problem::NoTranscript) if reply.is_some() => Vec::new(),
        Err(problem) => {
            problems.push(problem);
            reply.as_ref().map(|_| Vec::new())?
        }
    };
    let tools = clean::tools(&event.tools);
    Some(Stop { reported: Record { assistant: reply.unwrap_or_default(), tools, ..blank }, transcript })
}

fn read_transcript(agent: Agent, path: Option<&Path>, blank: &Record) -> Result<Vec<Record>, Problem> {
    let path = path.ok_or(Problem::NoTranscript)?;
    let exchanges = latest_exchanges(agent, path)
        .map_err(|cause| Problem::Transcript { path: path.to_owned(), cause })?;
    let turns = exchanges.into_iter().map(|exchange| Record {
        user: clean::prompt(exchange.opener.words()),
        assistant: exchange.reply.as_deref().map(clean::reply).unwrap_or_default(),
        tools: exchange.tools.iter().map(|tool| clean::name(tool)).collect(),
        offset: Some(exchange.offset),
        turn_id: None,
        ..blank.clone()
    });
    Ok(turns.collect())
}

/// Takes nothing from before `offset` in the transcript, and no reply to a turn that began there.
fn end_turn_after_pause(buffer: &Buffer, stop: &Stop, offset: u64) -> ctx_store::Result<()> {
    let waiting = buffer.waiting()?;
    let is_later =
        |turn: &&Record| turn.offset >= Some(offset) || waiting.iter().any(|prompt| prompt.user == turn.user);
    let mut transcript: Vec<_> = stop.transcript.iter().rev().take_while(is_later).cloned().collect();
    transcript.reverse();
    if transcript.is_empty() && waiting.is_empty() {
        return Ok(());
    }
    end_turn(buffer, &Stop { reported: stop.reported.clone(), transcript })
}

fn end_turn(buffer: &Buffer, stop: &Stop) -> ctx_store::Result<()> {
    let Record { turn_id, assistant: reply, .. } = &stop.reported;
    let mut waiting = buffer.waiting()?;
    let last = buffer.last()?;

    let settled = match waiting.iter().rposition(|prompt| prompt.turn_id == *turn_id) {
        Some(own_prompt) => own_prompt + 1,
        None => match recorded_turn(buffer, last.as_ref(), turn_id.as_deref())? {
            None => waiting.len(),
            Some(repeated) if repeated.assistant == *reply || reply.is_empty() => return Ok(()),
            Some(unanswered) if unanswered.assistant.is_empty() => {
                return buffer.amend(Record { assistant: reply.clone(), ..unanswered });
            }
            // The agent has said more in a recorded turn. Whatever is waiting belongs to later ones.
            Some(_) => 0,
        },
    };
    let later = waiting.split_off(settled);
    buffer.append(last.as_ref(), stop.turns(waiting, last.as_ref()))?;
    if settled > 0 { buffer.set_waiting(&later) } else { Ok(()) }
}

/// The record of the turn with this id. `last` is tried first, since it may be in the archive.
fn recorded_turn(
    buffer: &Buffer,
    last: Option<&Record>,
    id: Option<&str>,
) -> ctx_store::Result<Option<Record>> {
    match (id, last) {
        (Some(_), Some(last)) if last.turn_id.as_deref() == id => Ok(Some(last.clone())),
        (Some(id), Some(_)) => buffer.find_recent(id, LATEST_EVENT),
        _ => Ok(None),
    }
}
