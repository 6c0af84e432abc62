//! The list of commands.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::{Parser, Subcommand};

use crate::commands::{Context, capture, server, wiring};

/// Shared memory for coding agents: capture sessions, distil them into pages, sync them across a team.
#[derive(Parser)]
#[command(name = "ctx", version)]
pub struct Cli {
    /// Project folder [default: found from the current folder]
    #[arg(long, global = true, value_name = "DIR")]
    root: Option<PathBuf>,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Look at the buffers in which hooks record each turn
    #[command(subcommand)]
    Capture(capture::Command),
    /// Install, remove or check the hooks that capture turns
    #[command(subcommand)]
    Hooks(wiring::Action),
    /// Remove ctx from every agent's settings for this project
    Detach(wiring::Detach),
    /// Run the team server
    Serve(server::Serve),
    /// Administer the team server, on its machine and with its settings
    #[command(subcommand)]
    Admin(server::Admin),
}

impl Cli {
    pub fn run(self) -> Result<ExitCode> {
        let context = Context { root: self.root };
        match self.command {
            Command::Capture(command) => command.run(&context),
            Command::Hooks(action) => action.run_for_hooks(&context),
            Command::Detach(command) => command.run(&context),
            Command::Serve(command) => command.run(),
            Command::Admin(command) => command.run(),
        }
    }
}
