use std::process::ExitCode;

use anyhow::Result;

use super::Context;

#[derive(clap::Subcommand)]
pub enum Action {
    Status,
}

impl Action {
    pub fn run_for_hooks(self, _context: &Context) -> Result<ExitCode> {
        Ok(ExitCode::FAILURE)
    }

    pub fn run_for_mcp(self, _context: &Context) -> Result<ExitCode> {
        Ok(ExitCode::FAILURE)
    }
}

#[derive(clap::Args)]
pub struct Detach {}

impl Detach {
    pub fn run(self, _context: &Context) -> Result<ExitCode> {
        Ok(ExitCode::FAILURE)
    }
}

/// The flags of `ctx init` that concern agents.
#[derive(clap::Args)]
pub struct InitFlags {}

impl InitFlags {
    pub fn run(self, _layout: &ctx_store::Layout) -> Result<ExitCode> {
        Ok(ExitCode::SUCCESS)
    }
}
