//! Status, push, pull and the capture buffer.

use anyhow::{Result, bail};
use ctx_project::distill::{AgentPush, Outcome};
use ctx_project::read::{Filter, PageName};
use ctx_project::{capture, describe};
use ctx_sync::Arrival;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Effect, Kind, Tool, given, kind};
use crate::call::Call;
use crate::{directives, quote, reading};

/// What a list of pages may take of a reply that also carries their text.
const LIST_BYTES: usize = 5_000;

#[derive(Deserialize, JsonSchema)]
pub struct Status {}

impl Tool for Status {
    const NAME: &'static str = "ctx_status";
    const DESCRIPTION: &'static str = "Show the remote, unpushed pages and pending capture buffers.";
    const EFFECT: Effect = Effect::Reads;

    fn run(self, call: &Call) -> Result<String> {
        let status = call.project.status()?;
        let mut lines = describe::status(&status);
        lines
            .insert(2, format!("Pending capture buffers: {}", capture::status(call.project.layout())?.len()));
        lines.extend(status.problems.iter().map(describe::problem));
        Ok(report(&lines, call.room()))
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct Pull {
    /// Compare every page again
    full: Option<bool>,
}

impl Tool for Pull {
    const NAME: &'static str = "ctx_pull";
    const DESCRIPTION: &'static str =
        "Fetch the team's latest pages. Local edits are merged, never overwritten.";
    const EFFECT: Effect = Effect::ChangesPagesHere;

    fn run(self, call: &Call) -> Result<String> {
        let pulled = call.project.pull(self.full.unwrap_or(false), Some(&call.viewer), &mut |_, _| {})?;
        let mut reply = report(&describe::pulled(&pulled, 40), LIST_BYTES);
        if let Some((path, _)) = pulled.arrivals.iter().find(|(_, what)| **what == Arrival::Conflicted) {
            reply += "\nTo mend a conflict, write the page with ctx_write_page, keeping what both sides meant and no markers. The first:\n";
            reply += &reading::page(call, &PageName::of(path), 0)?;
        }
        Ok(reply)
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct Push {
    /// Only pages with this tag
    feature: Option<String>,
    /// Same as feature
    tag: Option<String>,
    r#type: Option<Kind>,
    /// Commit message
    message: Option<String>,
    /// Do not pause for the reasoning
    no_distill: Option<bool>,
    /// The source page that PUSH_PAUSED asked for is written
    distill_done: Option<bool>,
    /// Its slug
    source_slug: Option<String>,
    /// Only if PUSH_PAUSED asks
    session_id: Option<String>,
}

impl Tool for Push {
    const NAME: &'static str = "ctx_push";
    const DESCRIPTION: &'static str = "Share changed pages with the team, when the user asks to share or sync knowledge. \
        If it answers PUSH_PAUSED or MERGE_REQUIRED, follow the steps and call it again.";
    const EFFECT: Effect = Effect::Publishes;

    fn run(self, call: &Call) -> Result<String> {
        let request = AgentPush {
            filter: Filter { tag: given(self.feature).or(self.tag), kind: kind(self.r#type) },
            message: self.message,
            no_distill: self.no_distill.unwrap_or(false),
            distill_done: self.distill_done.unwrap_or(false),
            source_slug: self.source_slug,
            session_id: self.session_id,
        };
        let pushed = match call.project.push_as_agent(request, call.distiller())? {
            Outcome::Paused(pause) => {
                return Ok(directives::push_paused(
                    &pause,
                    &call.project.edited_in(&call.folder, &pause.material),
                    call.room(),
                ));
            }
            Outcome::Sent(pushed) => pushed,
        };
        let mut lines = [describe::pushed(&pushed), describe::left_behind(&pushed)].concat();
        lines.extend(pushed.strays.iter().map(describe::problem));
        let conflicts = &pushed.report.conflicts;
        if !conflicts.is_empty() {
            return directives::merge_required(call, conflicts, &report(&lines, LIST_BYTES / 2));
        }
        let reply = report(&lines, call.room());
        if !pushed.is_complete() && pushed.report.pushed.is_empty() && pushed.report.removed.is_empty() {
            bail!(reply);
        }
        Ok(reply)
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct CaptureSession {
    /// Default: this session
    session_id: Option<String>,
    /// Show whole turns from this one on
    from_turn: Option<u64>,
}

impl Tool for CaptureSession {
    const NAME: &'static str = "ctx_capture_session";
    const DESCRIPTION: &'static str =
        "Get a session's captured turns, and a template for saving its reasoning as a source page.";
    const EFFECT: Effect = Effect::Reads;

    fn run(self, call: &Call) -> Result<String> {
        Ok(match call.project.capture_session(self.session_id.as_deref(), call.distiller())? {
            Some(material) => directives::capture_session(
                &material,
                self.from_turn,
                &call.project.edited_in(&call.folder, &material),
                call.room(),
            ),
            None => "No recent capture buffer: no turn of the last 24 hours is left to distil. \
                `ctx sessions list` shows the sessions that ctx knows, and session_id opens an older one."
                .to_owned(),
        })
    }
}

/// Our own report. It names files and repeats servers' words, so it is defused and bounded too.
fn report(lines: &[String], budget: usize) -> String {
    let text = quote::defuse(&lines.join("\n"));
    match quote::prefix(&text, budget) {
        whole if whole.len() == text.len() => text,
        start => format!(
            "{start}... {} more line(s); run `ctx status` for all.",
            text[start.len()..].lines().count()
        ),
    }
}
