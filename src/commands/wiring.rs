//! `ctx hooks`, `ctx mcp install|uninstall|status`, `ctx detach`, and the agents' part of `ctx init`.

mod changes;
pub(super) mod status;

use std::path::Path;
use std::process::ExitCode;

use anyhow::Result;
use ctx_agents::Agent;
use ctx_agents::wiring::Part;
use ctx_project::wiring::{Machine, Scope, Wiring, wired_project};
use ctx_store::Layout;

use super::Context;
use crate::output::{self, say};

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub enum Action {
    /// Add ctx to the settings of the agents on this machine
    Install {
        #[command(flatten)]
        tool: Tool,
        /// Write project files to commit, instead of settings for you alone
        #[arg(long)]
        shared: bool,
    },
    /// Take ctx out of the agents' settings
    Uninstall {
        #[command(flatten)]
        tool: Tool,
        /// Take it out of the project's committed files, for the whole team
        #[arg(long)]
        shared: bool,
    },
    /// Show whether each agent will run ctx, and if not, why
    Status {
        #[command(flatten)]
        tool: Tool,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
}

#[derive(clap::Args)]
pub struct Tool {
    #[arg(long, value_name = "AGENT", help = format!("Only this agent, installed or not: {}", agent_ids()))]
    tool: Vec<Agent>,
}

impl Tool {
    fn or(self, otherwise: Vec<Agent>) -> Vec<Agent> {
        let chosen = Agent::ALL.into_iter().filter(|agent| self.tool.contains(agent));
        if self.tool.is_empty() { otherwise } else { chosen.collect() }
    }
}

impl Action {
    pub fn run_for_hooks(self, context: &Context) -> Result<ExitCode> {
        self.run(Part::Hooks, context)
    }

    pub fn run_for_mcp(self, context: &Context) -> Result<ExitCode> {
        self.run(Part::Mcp, context)
    }

    fn run(self, part: Part, context: &Context) -> Result<ExitCode> {
        match self {
            Action::Install { tool, shared } => {
                let wiring = Wiring::new(&context.layout()?, Machine::from_environment()?);
                install(&wiring, &tool.or(wiring.installed_agents()?), &[part], scope(shared))
            }
            Action::Uninstall { tool, shared } => {
                let wiring = existing_wiring(context)?;
                let changes = wiring.uninstall(&tool.or(Agent::ALL.into()), &[part], scope(shared))?;
                let code = changes::print(&wiring, &changes);
                changes::print_steps_after_uninstall(&wiring, &changes);
                Ok(code)
            }
            Action::Status { tool, json } => {
                let wiring = existing_wiring(context)?;
                let statuses = wiring.status(&tool.or(Agent::ALL.into()), part)?;
                if json {
                    output::json(&statuses)?;
                } else {
                    statuses.iter().for_each(|each| status::print(&wiring, part, each));
                }
                Ok(ExitCode::SUCCESS)
            }
        }
    }
}

#[derive(clap::Args)]
pub struct Detach {
    /// Do not ask first
    #[arg(long, short)]
    yes: bool,
    /// Also delete the project's pages and memory from this machine, pushed or not
    #[arg(long)]
    purge: bool,
}

impl Detach {
    pub fn run(self, context: &Context) -> Result<ExitCode> {
        let wiring = existing_wiring(context)?;
        let root = wiring.layout().root().display();
        let fate = if self.purge {
            "will be deleted, with unpushed pages and the record of pauses and removals"
        } else {
            "stay"
        };
        let question = format!("Remove ctx's hooks and MCP server for {root}? Its pages and memory {fate}.");
        if !self.yes && !output::confirm(&question, "ctx detach")? {
            say!("Nothing was changed.");
            return Ok(ExitCode::FAILURE);
        }
        let changes = wiring.uninstall(&Agent::ALL, &Part::ALL, Scope::Personal)?;
        let code = changes::print(&wiring, &changes);
        let store = wiring.layout().store();
        if self.purge {
            ctx_project::purge(wiring.layout(), &wiring.machine().dirs)?;
            say!("Deleted {} and the project's memory.", store.display());
            say!(
                "That includes what was paused or removed: a new `ctx init` reads all that the agents still have."
            );
        } else if store.is_dir() {
            ctx_project::unlist_store(wiring.layout())?;
            say!("Kept the pages in {} and the project's memory.", store.display());
        }
        changes::print_steps_after_uninstall(&wiring, &changes);
        Ok(code)
    }
}

// The flags of `ctx init` that concern agents.
#[derive(Default, clap::Args)]
pub struct InitFlags {
    /// Do not install the hooks that capture turns and recall memory
    #[arg(long)]
    no_hooks: bool,
    /// Do not register the MCP server
    #[arg(long)]
    no_mcp: bool,
    /// Wire the agents in project files to commit, instead of for you alone
    #[arg(long)]
    shared: bool,
}

impl InitFlags {
    pub fn run(self, layout: &Layout) -> Result<ExitCode> {
        let is_wanted = |part: &Part| match part {
            Part::Hooks => !self.no_hooks,
            Part::Mcp => !self.no_mcp,
        };
        let parts: Vec<_> = Part::ALL.into_iter().filter(is_wanted).collect();
        if parts.is_empty() {
            return Ok(ExitCode::SUCCESS);
        }
        let wiring = Wiring::new(layout, Machine::from_environment()?);
        install(&wiring, &wiring.installed_agents()?, &parts, scope(self.shared))
    }
}

fn install(wiring: &Wiring, agents: &[Agent], parts: &[Part], scope: Scope) -> Result<ExitCode> {
    if agents.is_empty() {
        say!("No agent found on PATH or in your home folder, so none was set up.");
        say!("Install one and run this again, or name one ({}):", agent_ids());
        let flag = if scope == Scope::Shared { " --shared" } else { "" };
        parts.iter().for_each(|&part| say!("  ctx {} install --tool AGENT{flag}", part.subcommand()));
        return Ok(ExitCode::SUCCESS);
    }
    let changes = wiring.install(agents, parts, scope)?;
    let code = if changes.is_empty() { ExitCode::SUCCESS } else { changes::print(wiring, &changes) };
    for &agent in agents {
        let can_wire = |scope| parts.iter().any(|&part| wiring.can_wire(agent, part, scope));
        if !can_wire(Scope::Personal) {
            say!("{agent}\n  {}", status::UNSUPPORTED);
        } else if !can_wire(scope) {
            say!(
                "{agent}\n  has no project files to share; run this without --shared to set it up for yourself"
            );
        }
    }
    changes::print_steps_after_install(wiring, &changes)?;
    Ok(code)
}

/// The project's wiring, which can be looked at and undone even after its store was deleted.
fn existing_wiring(context: &Context) -> Result<Wiring> {
    let machine = Machine::from_environment()?;
    let layout = match context.layout() {
        Ok(layout) => layout,
        Err(no_store) => wired_project(&context.start()?, &machine)?.ok_or(no_store)?,
    };
    Ok(Wiring::new(&layout, machine))
}

fn scope(shared: bool) -> Scope {
    if shared { Scope::Shared } else { Scope::Personal }
}

fn agent_ids() -> String {
    Agent::ALL.map(Agent::id).join(", ")
}

/// A path from the project's folder, or from the home folder, where it lies under one.
fn short(wiring: &Wiring, path: &Path) -> String {
    let (root, home) = (wiring.layout().root(), &wiring.machine().dirs.home);
    match (path.strip_prefix(root), path.strip_prefix(home)) {
        (Ok(in_project), _) if !home.starts_with(root) => in_project.display().to_string(),
        (_, Ok(in_home)) => Path::new("~").join(in_home).display().to_string(),
        _ => path.display().to_string(),
    }
}
