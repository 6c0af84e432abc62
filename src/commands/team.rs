//! `ctx invite`, `join` and `members`.

use std::process::ExitCode;

use anyhow::Result;

use super::account::Server;
use super::{Context, Format};
use crate::output::{self, say, unix_time};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Make, list or revoke the keys with which teammates join
    #[command(subcommand)]
    Invite(Invite),
    /// Join a repo with an invite key, and point this project at it
    Join {
        /// The key, which starts with ctxi_
        key: String,
        #[command(flatten)]
        server: Server,
    },
    /// List the repo's members, or remove one
    Members {
        #[command(subcommand)]
        action: Option<Members>,
        #[command(flatten)]
        format: Format,
    },
}

#[derive(clap::Subcommand)]
pub enum Invite {
    /// Make a key, and print only the key on stdout
    Mint {
        /// A note on whom it is for
        #[arg(long, default_value = "")]
        label: String,
        #[command(flatten)]
        format: Format,
    },
    /// List the keys that still work
    List(Format),
    /// Stop a key from working
    Revoke {
        /// Its id, from `ctx invite list`
        id: String,
    },
}

#[derive(clap::Subcommand)]
pub enum Members {
    /// Remove a member, or leave with your own address
    Remove { email: String },
}

impl Command {
    pub fn run(self, context: &Context) -> Result<ExitCode> {
        let project = context.project()?;
        match self {
            Command::Invite(Invite::Mint { label, format }) => {
                let minted = project.server()?.mint_invite(&label)?;
                format.print(&minted, || vec![minted.token.clone()])?;
                let until = unix_time(minted.key.expires_at);
                output::hint(format_args!(
                    "A teammate logs in and runs `ctx join KEY`. The key works until {until}."
                ));
            }
            Command::Invite(Invite::List(format)) => {
                let invites = project.server()?.invites()?;
                let rows = invites.iter().map(|key| {
                    [key.id.clone(), format!("until {}", unix_time(key.expires_at)), key.label.clone()]
                });
                format.print(&invites, || {
                    output::table(rows, "No invite keys. `ctx invite mint` makes one.")
                })?;
            }
            Command::Invite(Invite::Revoke { id }) => {
                project.server()?.revoke_invite(&id)?;
                say!("Revoked invite key {id}");
            }
            Command::Join { key, server } => {
                let joined = project.join(server.named()?, &key)?;
                say!(
                    "Joined {} as {}. Run `ctx pull` to fetch its pages.",
                    joined.repo_id,
                    joined.role.name()
                );
            }
            Command::Members { action: None, format } => {
                let members = project.server()?.members()?;
                let rows = members
                    .iter()
                    .map(|member| [member.email.clone(), member.role.name().to_owned(), member.name.clone()]);
                format.print(&members, || output::table(rows, "No members."))?;
            }
            Command::Members { action: Some(Members::Remove { email }), .. } => {
                say!("Removed {}", project.remove_member(&email)?.email);
            }
        }
        Ok(ExitCode::SUCCESS)
    }
}
