use std::process::ExitCode;

use anyhow::Result;

use super::Context;

#[derive(clap::Subcommand)]
pub enum Command {
    Status,
}

impl Command {
    pub fn run(self, _context: &Context) -> Result<ExitCode> {
        Ok(ExitCode::FAILURE)
    }
}
