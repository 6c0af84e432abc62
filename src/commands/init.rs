//! `ctx init`.

use std::process::ExitCode;

use anyhow::Result;
use ctx_project::{Environment, Project};

use super::{Context, remote, sessions, wiring};
use crate::output::say;

#[derive(Default, clap::Args)]
pub struct Init {
    #[command(flatten)]
    agents: wiring::InitFlags,
    /// Do not add the store to .gitignore
    #[arg(long)]
    no_gitignore: bool,
    /// Use the remote that ctx.toml names, without asking
    #[arg(long, short)]
    yes: bool,
}

impl Init {
    pub fn run(self, context: &Context) -> Result<ExitCode> {
        let yes = self.yes;
        let code = self.set_up(context)?;
        remote::introduce(context, yes)?;
        Ok(code)
    }

    /// Everything but the choice of a remote.
    pub fn set_up(self, context: &Context) -> Result<ExitCode> {
        let environment = Environment::from_process()?;
        let done = ctx_project::init(
            &context.start()?,
            context.root.is_some(),
            !self.no_gitignore,
            environment.clone(),
        )?;
        say!(
            "{} the store in {}",
            if done.is_new { "Created" } else { "Found" },
            done.layout.store().display()
        );
        if done.changed_gitignore {
            say!("Added it to .gitignore");
        }
        if !done.restored.is_empty() {
            say!(
                "Restored {} page(s) whose files were gone; `ctx status` shows which are unpushed",
                done.restored.len()
            );
        }
        let code = self.agents.run(&done.layout)?;
        let project = Project::new(done.layout, environment);
        say!("");
        sessions::read_past(&project);
        say!("Turns are redacted and stay on this machine; only pages that you push leave it.");
        say!("What an agent reads from ctx goes to that agent's model, whichever agent it came from.");
        Ok(code)
    }
}
