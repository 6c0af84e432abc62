//! `ctx export`.

use std::process::ExitCode;

use anyhow::Result;
use ctx_project::export::Profile;
use ctx_project::{Environment, Project};
use ctx_store::{Checkout, Layout};

use super::Context;
use crate::output::{self, say};

#[derive(clap::Args)]
pub struct Export {
    /// Print the JSON, and write no files
    #[arg(long)]
    stdout: bool,
    /// What to include
    #[arg(long, value_enum, default_value_t = ProfileName::RepoSafe)]
    profile: ProfileName,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum ProfileName {
    /// Only what is already committed: plans, recent commits and the names of key files
    RepoSafe,
    /// Also file contents, uncommitted work, page summaries and sessions, which `ctx import` reads
    Full,
}

impl Export {
    pub fn run(self, context: &Context) -> Result<ExitCode> {
        let start = dunce::canonicalize(context.start()?)?;
        let (profile, layout) = match self.profile {
            ProfileName::Full => (Profile::Full, context.layout()?),
            // This needs no store, so it works in a fresh clone, as in CI.
            ProfileName::RepoSafe => {
                let of_clone = || Checkout::around(&start).map(|checkout| Layout::at(&checkout.top));
                (Profile::RepoSafe, context.layout().or_else(|error| of_clone().ok_or(error))?)
            }
        };
        let export = Project::new(layout, Environment::from_process()?).export(&start, profile)?;
        match profile {
            Profile::Full => {
                output::warning("a full export holds sessions and uncommitted work; share it with care")
            }
            Profile::RepoSafe if export.git_sha.is_none() => output::warning(
                "nothing is committed here, so a repo-safe export is empty; `--profile full` takes uncommitted work",
            ),
            Profile::RepoSafe => {}
        }
        if self.stdout {
            output::json(&export)?;
            return Ok(ExitCode::SUCCESS);
        }
        let written = export.write()?;
        for file in &written.files {
            say!("Wrote {}", file.display());
        }
        match profile {
            Profile::RepoSafe => {
                say!("They hold only what is already committed, so you can commit them too.")
            }
            Profile::Full if written.is_diverted => {
                say!("Git ignores them there. In .ctxfile itself it could have committed them.");
            }
            Profile::Full => say!("Git ignores them until a repo-safe export replaces them."),
        }
        Ok(ExitCode::SUCCESS)
    }
}
