//! `ctx admin export` and `ctx admin import`: a repo's history, as git keeps it.

use std::env;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context as _, Result};
use ctx_server::{Email, Imported, Source};
use ctx_sync::wire::RepoId;

use super::storage::Storage;
use crate::output::{self, say};

#[derive(clap::Args)]
pub struct Export {
    /// The repo's id
    repo: RepoId,
    /// A new or empty folder for the bare git repository
    folder: PathBuf,
    #[command(flatten)]
    storage: Storage,
}

impl Export {
    pub fn run(self) -> Result<ExitCode> {
        let commits =
            ctx_server::export(&self.storage.open()?, &self.repo, &self.folder, &env::vars_os().collect())?;
        say!("Exported {commits} commit(s) of {} to {}", self.repo, self.folder.display());
        output::hint("`git clone` reads it, and `ctx remote set` syncs with it.");
        Ok(ExitCode::SUCCESS)
    }
}

#[derive(clap::Args)]
pub struct Import {
    /// The data folder of Contexo's server, or one git repository of pages
    source: PathBuf,
    /// Only this repo of the data folder; for one repository, its id here [default: its folder's name]
    #[arg(long, value_name = "ID")]
    repo: Option<RepoId>,
    /// Who owns the repos that have no owner at the source
    #[arg(long, value_name = "EMAIL")]
    owner: Option<Email>,
    #[command(flatten)]
    storage: Storage,
}

impl Import {
    pub fn run(self) -> Result<ExitCode> {
        const UNDONE: &str = "nothing was imported";
        let source =
            Source::read(&self.source, self.repo.as_ref(), &env::vars_os().collect()).context(UNDONE)?;
        let Imported { repos, users, tokens, members, invites, left_out } =
            ctx_server::import(&self.storage.open_or_create()?, &source, self.owner.as_ref())
                .context(UNDONE)?;
        repos.iter().for_each(|(id, commits)| say!("{id}: {commits} new commit(s)"));
        say!("Added {users} user(s), {tokens} token(s), {members} membership(s) and {invites} invite key(s)");
        left_out.iter().for_each(|what| output::warning(format_args!("left out {what}")));
        Ok(ExitCode::SUCCESS)
    }
}
