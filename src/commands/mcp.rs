//! `ctx mcp`.

use std::env;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use ctx_mcp::Launch;
use ctx_project::Environment;

use super::{Context, wiring};

#[derive(clap::Args)]
pub struct Mcp {
    #[command(subcommand)]
    action: Option<wiring::Action>,
}

impl Mcp {
    pub fn run(self, context: &Context) -> Result<ExitCode> {
        if let Some(action) = self.action {
            return action.run_for_mcp(context);
        }
        let mut folders = vec![context.start()?];
        folders
            .extend(env::var_os("CLAUDE_PROJECT_DIR").map(PathBuf::from).filter(|_| context.root.is_none()));
        let claude_session = env::var("CLAUDE_CODE_SESSION_ID").ok().filter(|id| !id.is_empty());
        ctx_mcp::serve_stdio(Launch { folders, claude_session, environment: Environment::from_process()? })?;
        Ok(ExitCode::SUCCESS)
    }
}
