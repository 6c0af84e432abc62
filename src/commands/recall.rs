//! `ctx brief`, `ctx continue` and `ctx recall`.

use std::io::ErrorKind;
use std::process::{self, ExitCode};

use anyhow::{Result, anyhow, ensure};
use ctx_agents::wiring::Role;
use ctx_agents::{Agent, Launch};
use ctx_platform::process::{batch_file, hand_over};
use ctx_project::recall::Reader;

use super::{Context, Format};
use crate::output::{self, say};
use crate::{background, hook};

const PAUSED: &str = "ctx is paused for this project, so agents get nothing from it until `ctx resume`";

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Print what an agent is told when a session starts
    Brief(Format),
    /// Carry on in another agent: print a handoff of earlier work, or start an agent with it
    Continue(Continue),
    /// Refresh what agents are told
    #[command(subcommand)]
    Recall(Recall),
}

#[derive(clap::Args)]
pub struct Continue {
    /// A thread's title, or a session's id or the start of it [default: the latest work]
    #[arg(value_name = "THREAD|SESSION")]
    name: Option<String>,
    /// The agent to start, such as claude, codex or gemini
    #[arg(long = "in", value_name = "AGENT", conflicts_with = "json")]
    agent: Option<Agent>,
    /// Flags for that agent
    #[arg(last = true, requires = "agent")]
    flags: Vec<String>,
    #[command(flatten)]
    format: Format,
}

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub enum Recall {
    /// Do now what a session's start does in the background, and say what fails
    Refresh {
        /// Leave the remote alone
        #[arg(long)]
        offline: bool,
        #[arg(long, hide = true)]
        detached: bool,
    },
    /// Answer the hook payload on stdin; always exits 0
    #[command(hide = true)]
    Hook(hook::Flags),
}

impl Command {
    pub fn run(self, context: &Context) -> Result<ExitCode> {
        match self {
            Command::Brief(format) => brief(context, &format)?,
            Command::Continue(command) => return command.run(context),
            Command::Recall(Recall::Refresh { offline, detached }) => {
                return refresh(context, offline, detached);
            }
            Command::Recall(Recall::Hook(flags)) => hook::run(Role::Recall, flags),
        }
        Ok(ExitCode::SUCCESS)
    }
}

pub fn brief(context: &Context, format: &Format) -> Result<()> {
    let project = context.project()?;
    let brief = project.brief(&context.start()?, Reader::Patient)?;
    brief.problems.iter().for_each(output::warning);
    if project.layout().is_paused() {
        output::warning(PAUSED);
    } else if brief.text.is_empty() && output::has_terminal() {
        output::hint("there is no session, thread or page here yet, so agents are told nothing");
    }
    format.print(&brief, || Vec::from_iter(Some(brief.text.clone()).filter(|text| !text.is_empty())))
}

fn refresh(context: &Context, is_offline: bool, is_detached: bool) -> Result<ExitCode> {
    if is_detached && !background::detach(&context.start()?, is_offline)? {
        return Ok(ExitCode::SUCCESS);
    }
    let project = context.project()?;
    ensure!(!project.layout().is_paused(), PAUSED);
    let problems = project.refresh(&context.start()?, !is_offline)?;
    problems.iter().for_each(output::error);
    Ok(if problems.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

impl Continue {
    fn run(self, context: &Context) -> Result<ExitCode> {
        let project = context.project()?;
        ensure!(!project.layout().is_paused(), PAUSED);
        let handoff = project.handoff(self.name.as_deref())?;
        drop(project);
        let Some(agent) = self.agent else {
            if self.format.json {
                output::json(&handoff)?;
            } else {
                say!("{}", handoff.text);
            }
            return Ok(ExitCode::SUCCESS);
        };
        let launch = |prompt: &str| agent.launch(prompt, output::has_terminal(), &self.flags);
        let Launch { program, arguments } = launch(&handoff.text);
        let (file, arguments) = match batch_file(program) {
            Some(file) => (file, launch(&handoff.pointer()).arguments),
            None => (program.into(), arguments),
        };
        let mut command = process::Command::new(file);
        hand_over(command.args(arguments).current_dir(context.start()?)).map_err(|cause| match cause.kind() {
            ErrorKind::NotFound => anyhow!(
                "`{program}` is not on PATH; install {agent}, or leave out --in and paste the handoff"
            ),
            _ => anyhow!("cannot start `{program}`: {cause}; leave out --in and paste the handoff"),
        })
    }
}
