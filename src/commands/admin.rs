//! `ctx admin`: what a server's operator does beside it.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use ctx_server::{Contents, Restored};

use super::storage::Storage;
use super::{migrate, operator};
use crate::output::{self, say};

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub enum Admin {
    #[command(flatten)]
    Accounts(operator::Command),
    /// Write all of the server's data to a new file, while the server runs
    Backup {
        /// Only you will be able to read it
        file: PathBuf,
        #[command(flatten)]
        storage: Storage,
    },
    /// Fill an empty database, SQLite or PostgreSQL, from a backup of either
    Restore {
        /// What `ctx admin backup` wrote
        file: PathBuf,
        /// Discard all that the database holds
        #[arg(long)]
        replace: bool,
        #[command(flatten)]
        storage: Storage,
    },
    /// Write a repo's history as a git repository
    Export(migrate::Export),
    /// Take over Contexo's repos and accounts, or one git repository of pages
    Import(migrate::Import),
}

impl Admin {
    pub fn run(self) -> Result<ExitCode> {
        match self {
            Admin::Accounts(command) => command.run()?,
            Admin::Backup { file, storage } => {
                let location = storage.location()?;
                let contents = describe(ctx_server::back_up(&location, &file)?);
                say!("Backed up {contents} from {location} to {}", file.display());
            }
            Admin::Restore { file, replace, storage } => {
                let location = storage.location()?;
                let Restored { contents, purges, caveat } = ctx_server::restore(&location, &file, replace)?;
                say!("Restored {} to {location}", describe(contents));
                if purges > 0 {
                    say!("Repeated {purges} purge(s) that the backup lacked");
                }
                caveat.iter().for_each(output::warning);
                output::hint(
                    "Tokens, invites and members are as they were at the backup, so revoke and remove again. Repeat \
                     any later purge that this database did not know of.",
                );
            }
            Admin::Export(command) => return command.run(),
            Admin::Import(command) => return command.run(),
        }
        Ok(ExitCode::SUCCESS)
    }
}

fn describe(Contents { users, repos, commits }: Contents) -> String {
    format!("{users} user(s), {repos} repo(s) and {commits} commit(s)")
}
