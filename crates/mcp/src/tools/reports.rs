//! Reporting a session, and resuming a thread.

use anyhow::Result;
use ctx_project::Error;
use ctx_project::ingest::{Action, Caller, DirectReport, Payload, Saved};
use ctx_project::threads::{Doubt, Miss, Summary};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::{Effect, Tool, given};
use crate::call::Call;
use crate::{quote, resuming};

impl Tool for DirectReport {
    const NAME: &'static str = "save_session";
    const DESCRIPTION: &'static str = "Save a digest of this conversation, when asked to save it or hand it off. \
        handoff=true needs state, key_decisions, open_items, gotchas, artifacts and suggested_first_prompt. \
        List items: 500 characters at most.";
    const EFFECT: Effect = Effect::ChangesPagesHere;

    fn run(self, call: &Call) -> Result<String> {
        let saved = call.project.save_session(self, &caller(call))?;
        let (session, id) = (&saved.session, quote::inline(&saved.session.session_id));
        let what = if session.digest.handoff { "handoff" } else { "session" };
        let headline = match saved.action {
            Action::Created => format!("Saved {what} {id} (rev 1, created)"),
            Action::Updated => format!("Saved {what} {id} (rev {}, updated)", session.revision),
            Action::Unchanged | Action::Removed => {
                format!("Skipped: {id} has not changed since it was saved")
            }
        };
        let thread = session.thread.as_ref().map(|title| format!(" in thread \"{}\"", quote::defuse(title)));
        Ok(format!("{headline}{}.\n{}", thread.unwrap_or_default(), advice(&saved)))
    }
}

impl Tool for Payload {
    const NAME: &'static str = "ingest_context";
    const DESCRIPTION: &'static str = "Like save_session, in ctxfile's envelope.";
    const EFFECT: Effect = Effect::ChangesPagesHere;

    fn run(self, call: &Call) -> Result<String> {
        let saved = call.project.ingest(self, &caller(call))?;
        let reply = json!({
            "stored": saved.action != Action::Unchanged,
            "id": saved.session.id,
            "session_id": quote::defuse(&saved.session.session_id),
            "revision": saved.session.revision,
            "action": saved.action,
            "thread": saved.session.thread.as_deref().map(quote::defuse),
            "note": advice(&saved),
        });
        Ok(reply.to_string())
    }
}

fn caller(call: &Call) -> Caller<'_> {
    Caller { client: &call.client, viewer: &call.viewer }
}

fn advice(saved: &Saved) -> String {
    let unknown = if saved.is_predecessor_unknown {
        "No session has been reported under continues_from so far. "
    } else {
        ""
    };
    let next = match saved.session.thread {
        Some(_) => {
            "Any agent on this machine can resume it with continue_thread; for teammates, run `ctx threads share TITLE` and push."
        }
        None => "To make it resumable by name, save it again with this session_id and a thread title.",
    };
    format!("{unknown}{next}")
}

#[derive(Deserialize, JsonSchema)]
pub struct ContinueThread {
    /// Title or part of one. Default: the latest
    thread: Option<String>,
    entry: Option<usize>,
    offset: Option<usize>,
}

impl Tool for ContinueThread {
    const NAME: &'static str = "continue_thread";
    const DESCRIPTION: &'static str =
        "Resume earlier work, yours or a teammate's: get a thread's history and handoff.";
    const EFFECT: Effect = Effect::Reads;

    fn run(self, call: &Call) -> Result<String> {
        let query = given(self.thread);
        let history = match call.project.thread_history(query.as_deref()) {
            Err(Error::NoThread(Miss { doubt, candidates })) if !candidates.is_empty() => {
                let reply = format!(
                    "{}\n{}\nAsk the user which one is meant.",
                    quote::defuse(&doubt.to_string()),
                    listed(call, &candidates)
                );
                return if matches!(doubt, Doubt::Several(_)) {
                    Ok(reply)
                } else {
                    Err(anyhow::anyhow!(reply))
                };
            }
            history => history?,
        };
        match self.entry.filter(|number| *number > 0) {
            Some(number) => resuming::one_entry(&history, number, self.offset.unwrap_or(0), call.room()),
            None => Ok(resuming::history(&history, query.is_none(), call.room())),
        }
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct ListThreads {}

impl Tool for ListThreads {
    const NAME: &'static str = "list_threads";
    const DESCRIPTION: &'static str = "List the threads of work, latest first.";
    const EFFECT: Effect = Effect::Reads;

    fn run(self, call: &Call) -> Result<String> {
        Ok(match &call.project.threads()?[..] {
            [] => "No threads yet. save_session with a thread title starts one, and ctx_pull fetches shared ones.".to_owned(),
            threads => format!("{} thread(s). Resume one with continue_thread(thread).\n{}", threads.len(), listed(call, threads)),
        })
    }
}

fn listed(call: &Call, threads: &[Summary]) -> String {
    let lines: Vec<_> = threads.iter().map(|thread| format!("- {}", thread.line())).collect();
    call.data("threads", &lines, "`ctx threads` lists them all, and continue_thread finds any by its title.")
}
