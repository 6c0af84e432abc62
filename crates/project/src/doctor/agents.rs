//! Whether each agent runs ctx, and whether ctx can read what it writes.

use ctx_agents::Agent;
use ctx_agents::wiring::approval::Approval;
use ctx_agents::wiring::{Part, Reach};
use ctx_store::HookLog;
use serde::Serialize;

use super::{Findings, StoreHealth, store};
use crate::Project;
use crate::sessions::{AgentScan, Reread};
use crate::wiring::{Entry, Error, Runs, State, Status, Wiring};

#[derive(Debug, Serialize)]
pub struct AgentHealth {
    pub agent: Agent,
    pub installed: bool,
    pub hooks: Status,
    pub mcp: Status,
    /// What the commands in the agent's settings run: the worst, if they differ.
    pub command: Option<Runs>,
    /// `None` when there is nothing to approve.
    pub approved: Option<bool>,
    /// These two are `None` when the agent's store could not be scanned.
    pub sessions: Option<usize>,
    pub not_understood: Option<usize>,
}

pub fn check(
    project: &Project,
    wiring: &Wiring,
    store: &StoreHealth,
    findings: &mut Findings,
) -> Vec<AgentHealth> {
    let statuses = wiring.status(&Agent::ALL, Part::Hooks).and_then(|hooks| {
        Ok(hooks.into_iter().zip(wiring.status(&Agent::ALL, Part::Mcp)?).collect::<Vec<_>>())
    });
    let statuses = statuses.unwrap_or_else(|error| {
        match error {
            Error::Store(error) => store::report(error.into(), findings),
            other => findings.problem("capture", other, "Run `ctx init`."),
        }
        Vec::new()
    });
    let scan = store.exists.then(|| project.scan_sessions(Reread::Changed));
    let scans = scan.and_then(|scan| scan.map_err(|error| store::report(error, findings)).ok());
    let scans = scans.map(|scan| scan.agents).unwrap_or_default();

    let is_off = |hooks: &Status| HookLog::new(&project.layout, hooks.agent).is_off();
    let all_hooks = statuses.iter().map(|(hooks, _)| hooks);
    let mut with_hooks = all_hooks.filter(|it| it.installed && it.state != State::Unsupported).peekable();
    let is_detached = with_hooks.peek().is_some() && with_hooks.all(is_off);
    if is_detached {
        findings.problem("capture", "this project is detached, so no hook records here", "Run `ctx init`.");
    }

    let mut agents = Vec::new();
    for (hooks, mcp) in statuses {
        let scan = scans.iter().find(|scan| scan.agent == hooks.agent);
        // Otherwise `ctx init` mends everything at once.
        if store.exists && !is_detached && hooks.installed {
            check_part(&hooks, Part::Hooks, is_off(&hooks), findings);
            check_part(&mcp, Part::Mcp, is_off(&hooks), findings);
            check_firing(&hooks, findings);
        }
        scan.inspect(|scan| check_parser(scan, &hooks, findings));
        agents.push(AgentHealth {
            agent: hooks.agent,
            installed: hooks.installed,
            command: entries(&hooks).chain(entries(&mcp)).map(|entry| entry.runs).max(),
            approved: entries(&hooks)
                .filter_map(|entry| entry.approval)
                .min()
                .map(|best| best == Approval::Approved && hooks.state != State::NeedsApproval),
            sessions: scan.map(|scan| scan.sessions),
            not_understood: scan.map(|scan| scan.not_understood),
            hooks,
            mcp,
        });
    }
    if store.exists && !agents.is_empty() && agents.iter().all(|agent| !agent.installed) {
        let fix = "Install one and run `ctx init`, or name one: `ctx hooks install --tool AGENT`.";
        findings.problem("capture", "no agent was found on PATH or in your home folder", fix);
    }
    agents
}

fn entries(status: &Status) -> impl Iterator<Item = &Entry> {
    status.locations.iter().flat_map(|location| &location.entries)
}

/// `is_off` says that the user took this agent out on purpose.
fn check_part(status: &Status, part: Part, is_off: bool, findings: &mut Findings) {
    let (agent, id) = (status.agent, status.agent.id());
    let install = format!("`ctx {} install --tool {id}`", part.subcommand());
    let mut is_explained = false;
    for location in &status.locations {
        let file = location.file.display();
        if let Some(problem) = &location.problem {
            findings.problem(
                id,
                format!("{agent} ignores {file}: {problem}"),
                format!("Mend it, then run {install}."),
            );
            is_explained = true;
        }
        let Some(entry) = location.entries.iter().max_by_key(|entry| entry.runs) else { continue };
        let runs = format!("`{}` in {file} {}", entry.command, entry.runs.in_words());
        let fix = match location.reach {
            Reach::Shared => {
                "Put this program first on PATH as `ctx`; `command -v ctx` shows what is there.".to_owned()
            }
            _ if entry.is_customised => {
                format!("You edited that entry: mend it, or delete it and run {install}.")
            }
            _ if entry.runs == Runs::AnotherCopy => {
                format!("Keep that copy up to date, or delete it and run {install}.")
            }
            _ => format!("Run {install}."),
        };
        match entry.runs {
            Runs::ThisProgram => {}
            _ if status.state == State::Broken && !entry.runs.is_ctx() => {
                findings.problem(id, runs, fix);
                is_explained = true;
            }
            _ => findings.note(id, runs, fix),
        }
    }
    let lack = format!("ctx's {part} for {agent}");
    match status.state {
        State::Wired | State::Unsupported => {}
        State::NeedsApproval => {
            findings.problem(id, format!("not approved: {lack}"), status.approval_advice(part))
        }
        State::Detached | State::NotWired if is_off => {
            findings.note(
                id,
                format!("taken out of this project: {lack}"),
                format!("To undo that, run {install}."),
            );
        }
        _ if is_explained => {}
        State::NotWired => findings.problem(id, format!("not installed: {lack}"), format!("Run {install}.")),
        _ => findings.problem(id, format!("only partly installed: {lack}"), format!("Run {install}.")),
    }
}

fn check_firing(hooks: &Status, findings: &mut Findings) {
    if let Some(error) = hooks.last_error.as_ref().filter(|error| !error.is_past) {
        findings.problem(
            hooks.agent.id(),
            format!("{}'s hook failed: {}", hooks.agent, error.message),
            "Mend that, and the next turn clears this. `ctx sessions scan` reads the turns that were missed.",
        );
    }
}

fn check_parser(scan: &AgentScan, hooks: &Status, findings: &mut Findings) {
    let (agent, id) = (scan.agent, scan.agent.id());
    let fix = format!(
        "Upgrade ctx and run `ctx sessions scan --rebuild`. Until then, give the agent the text from \
         `ctx ingest prompt {}`, and it reports its sessions itself.",
        agent.harness()
    );
    if let Some((first, rest)) = scan.damaged.split_first() {
        let place =
            first.path.as_ref().map_or(format!("{agent}'s sessions"), |path| path.display().to_string());
        let more = if rest.is_empty() { String::new() } else { format!(" (and {} more)", rest.len()) };
        findings.problem(id, format!("cannot read {place}: {}{more}", first.problem), fix);
    } else if scan.not_understood > 0 {
        let message = format!("{} record(s) in {agent}'s sessions were not understood", scan.not_understood);
        // A torn line or a new kind of record costs only itself.
        if scan.sessions == 0 { findings.problem(id, message, fix) } else { findings.note(id, message, fix) }
    } else if scan.sessions == 0 && hooks.last_fired.is_some() {
        findings.note(id, format!("{agent} has run here, but none of its sessions was found"), fix);
    }
}
