//! Input past a limit, disks and servers that fail, and repositories that mean harm.

mod cloned;
mod damage;
mod escapes;
#[cfg(target_os = "linux")]
mod interruptions;
#[cfg(target_os = "linux")]
mod limits;
mod losses;
mod servers;

use serde_json::json;

use crate::support::{CTX, Person, Run, run};

fn import(person: &Person, summary: &str) -> Run {
    run(person.command(CTX).args(["import", "-"]), report(summary).as_bytes())
}

fn report(summary: &str) -> String {
    json!({"ctxfile_ingest_schema": "2", "source": {"harness": "codex"}, "session": {"summary": summary}})
        .to_string()
}

/// The end of a turn in the session `s`, as Claude Code reports it.
fn stop(reply: &str) -> String {
    json!({"hook_event_name": "Stop", "session_id": "s", "last_assistant_message": reply}).to_string()
}
