//! `ctx doctor`.

use std::process::ExitCode;

use anyhow::Result;
use ctx_project::doctor::{AgentHealth, Diagnosis, Finding, RemoteHealth, StoreHealth, TokenHealth};
use ctx_project::wiring::{Machine, State};
use ctx_project::{Environment, Project};
use ctx_store::Layout;

use super::Context;
use super::wiring::status::{UNSUPPORTED, ago, verdict};
use crate::output::{self, BAD, GOOD, NOTICE, say};

#[derive(clap::Args)]
pub struct Doctor {
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl Doctor {
    pub fn run(self, context: &Context) -> Result<ExitCode> {
        let start = context.folder()?;
        let layout = Layout::nearest(&start).unwrap_or_else(|| Layout::at(&start));
        layout.check_links()?;
        let diagnosis =
            Project::new(layout, Environment::from_process()?).diagnose(Machine::from_environment()?);
        if self.json {
            output::json(&diagnosis)?;
        } else {
            print(&diagnosis);
        }
        Ok(if diagnosis.findings.problems.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }
}

fn print(Diagnosis { agents, store, remote, findings }: &Diagnosis) {
    let is_here = |health: &&AgentHealth| health.installed || health.sessions > Some(0);
    agents.iter().filter(is_here).for_each(print_agent);
    let absent: Vec<_> = agents.iter().filter(|it| !is_here(it)).map(|it| it.agent.to_string()).collect();
    if !absent.is_empty() {
        say!("Not installed: {}", absent.join(", "));
    }
    say!("\nProject");
    print_store(store);
    print_remote(remote);

    print_findings(NOTICE, "Worth knowing:", &findings.notes);
    print_findings(BAD, "To mend:", &findings.problems);
    if findings.problems.is_empty() {
        output::styled(GOOD, "\nNothing needs mending.");
    }
}

fn row(label: &str, value: impl std::fmt::Display) {
    say!("  {label:<10}  {value}");
}

fn print_agent(health: &AgentHealth) {
    let AgentHealth { agent, hooks, mcp, .. } = health;
    say!("{agent}{}", if health.installed { "" } else { " (not installed)" });
    if hooks.state == State::Unsupported {
        say!("  {UNSUPPORTED}");
    } else {
        let approved = if health.approved == Some(true) { ", approved" } else { "" };
        row("hooks", format_args!("{}{approved}", verdict(hooks.state).1));
        row("MCP server", verdict(mcp.state).1);
        health.command.inspect(|runs| row("command", runs.in_words()));
        let never = match hooks.state {
            State::Wired => "never; if you have used it here, restart it",
            _ => "never",
        };
        row("last fired", hooks.last_fired.map_or(never.to_owned(), ago));
    }
    if let Some(error) = &hooks.last_error {
        let since = if error.is_past { ", and it has worked since" } else { "" };
        row("last error", format_args!("{}{since}: {}", ago(error.at), error.message));
    }
    match health.sessions.zip(health.not_understood) {
        Some((found, 0)) => row("sessions", format_args!("{found} found")),
        Some((found, skipped)) => {
            row("sessions", format_args!("{found} found, {skipped} record(s) not understood"))
        }
        None => row("sessions", "not read"),
    }
}

fn print_store(StoreHealth { path, exists, is_sound, pages, pending_buffers, .. }: &StoreHealth) {
    let path = path.display();
    match (exists, is_sound) {
        (false, _) => row("store", "none"),
        (_, false) => row("store", format_args!("{path}: needs mending")),
        _ => row("store", format_args!("{path}: {pages} page(s), {pending_buffers} session(s) to distil")),
    }
}

fn print_remote(RemoteHealth { server_url, repo_id, answers, token }: &RemoteHealth) {
    let Some(url) = server_url else { return row("remote", "none; pages stay on this machine") };
    let repo = repo_id.as_ref().map(|id| format!(", repo {id}")).unwrap_or_default();
    let answers = answers.map_or("not asked", |answers| if answers { "answers" } else { "does not answer" });
    row("remote", format_args!("{url}{repo}: {answers}"));
    let token = match token {
        TokenHealth::NotNeeded => "not needed",
        TokenHealth::Missing => "none",
        TokenHealth::Unchecked => "not checked",
        TokenHealth::Refused => "refused",
        TokenHealth::Accepted => "accepted",
    };
    row("token", token);
}

fn print_findings(style: anstyle::Style, heading: &str, findings: &[Finding]) {
    if !findings.is_empty() {
        output::styled(style, format_args!("\n{heading}"));
    }
    findings.iter().for_each(|Finding { message, fix, .. }| say!("  - {message}\n    {fix}"));
}
