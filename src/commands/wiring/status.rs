//! Prints one agent's status, with the step that would improve it.

use ctx_agents::Agent;
use ctx_agents::wiring::approval::Approval;
use ctx_agents::wiring::{Part, Reach};
use ctx_project::wiring::{Entry, Location, Runs, State, Status, Wiring};
use jiff::Timestamp;

use super::short;
use crate::commands::capture::age;
use crate::output::{self, BAD, GOOD, NOTICE, say};

pub const UNSUPPORTED: &str = "has neither hooks nor MCP; ctx reads its sessions from its history file";

pub fn verdict(state: State) -> (anstyle::Style, &'static str) {
    match state {
        State::Wired => (GOOD, "wired"),
        State::NeedsApproval => (NOTICE, "written, but not approved"),
        State::Broken => (BAD, "written, but will not run"),
        State::Incomplete => (NOTICE, "partly wired"),
        State::Detached => (anstyle::Style::new(), "off in this project"),
        State::NotWired => (anstyle::Style::new(), "not wired"),
        State::Unsupported => (anstyle::Style::new(), UNSUPPORTED),
    }
}

pub fn print(wiring: &Wiring, part: Part, status: &Status) {
    let Status { agent, installed, state, has_plugin, locations, last_fired, last_error } = status;
    let (style, verdict) = verdict(*state);
    let absent = if *installed { "" } else { " (not found on this machine)" };
    output::styled(style, format_args!("{agent}: {verdict}{absent}"));

    if *has_plugin {
        say!("  through the plugin ctx@ctx-memory");
    }
    for location in locations.iter().filter(|location| !location.entries.is_empty()) {
        let reach = match location.reach {
            Reach::Repository => "for you, in this repository",
            Reach::User => "for you, in every ctx project",
            Reach::Shared => "for the team",
        };
        say!("  {} ({reach})", short(wiring, &location.file));
        let width = location.entries.iter().map(|entry| entry.name.len()).max().unwrap_or_default();
        location.entries.iter().for_each(|entry| say!("    {:<width$}  {}", entry.name, describe(entry)));
    }
    match last_fired {
        Some(at) => say!("  Last fired {}.", ago(*at)),
        None if part == Part::Hooks && *state == State::Wired => {
            say!("  No hook has fired yet. If you have used {agent} here, restart it.");
        }
        None => {}
    }
    if let Some(error) = last_error {
        say!("  Last error, {}: {}", ago(error.at), error.message);
    }
    let mut steps: Vec<_> =
        locations.iter().filter_map(|at| about_ignored_file(wiring, *agent, at)).collect();
    match state {
        State::NeedsApproval => steps.push(status.approval_advice(part)),
        State::Wired | State::Unsupported => {}
        State::NotWired if !installed => {}
        _ if !steps.is_empty() => {}
        _ => steps.push(format!("Run `ctx {} install --tool {}`.", part.subcommand(), agent.id())),
    }
    steps.iter().for_each(|step| say!("  {step}"));
}

fn describe(entry: &Entry) -> String {
    let remark = match (entry.runs, entry.approval) {
        (Runs::Nothing | Runs::AnotherTool, _) => entry.runs.in_words(),
        _ if entry.is_outdated => "out of date",
        (_, Some(Approval::NotApproved)) => "not approved",
        (_, Some(Approval::Changed)) => "changed since it was approved",
        (_, Some(Approval::Disabled)) => "switched off",
        (Runs::AnotherCopy, _) => entry.runs.in_words(),
        (Runs::ThisProgram, Some(Approval::Approved)) => "approved",
        (Runs::ThisProgram, None) => return entry.command.clone(),
    };
    format!("{}  ({remark})", entry.command)
}

pub fn ago(at: Timestamp) -> String {
    format!("{} ago", age(Timestamp::now().duration_since(at).as_mins()))
}

pub fn about_ignored_file(wiring: &Wiring, agent: Agent, location: &Location) -> Option<String> {
    let problem = location.problem.as_ref()?;
    Some(format!("{agent} ignores {} until you mend it: {problem}.", short(wiring, &location.file)))
}
