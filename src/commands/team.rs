//! `ctx invite` and `members`.

use std::num::NonZeroU32;
use std::process::ExitCode;

use anyhow::Result;
use ctx_sync::wire::{self, Member, NewInvite, Role};

use super::join::Join;
use super::{Context, Format};
use crate::output::{self, say, unix_time};

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Make, list or revoke the keys with which teammates join
    #[command(subcommand)]
    Invite(Invite),
    /// Join a repo with an invite key; a newcomer also gets an account, a store and the pages
    Join(Join),
    /// List the repo's members, change a role, remove someone, or leave
    Members {
        #[command(subcommand)]
        action: Option<Members>,
        #[command(flatten)]
        format: Format,
    },
}

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub enum Invite {
    /// Make a key, and print only the key on stdout
    Mint {
        /// A note on whom it is for
        #[arg(long, default_value = "", hide_default_value = true)]
        label: String,
        /// Let in only the person with this address, once
        #[arg(long)]
        email: Option<String>,
        /// reader, writer or owner
        #[arg(long, default_value_t)]
        role: Role,
        /// For how many days it works, up to 90 [default: 7]
        #[arg(long)]
        days: Option<NonZeroU32>,
        /// How many people it lets in [default: any number]
        #[arg(long, conflicts_with = "email")]
        uses: Option<NonZeroU32>,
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
#[command(defer = true)]
pub enum Members {
    /// Make a member a reader, a writer or an owner
    Role {
        /// Their address, from `ctx members`
        email: String,
        /// reader, writer or owner
        role: Role,
    },
    /// Remove a member
    Remove {
        /// Their address, from `ctx members`
        email: String,
    },
    /// Leave the repo; the pages on this machine stay
    Leave,
}

impl Command {
    pub fn run(self, context: &Context) -> Result<ExitCode> {
        match self {
            Command::Join(join) => return join.run(context),
            Command::Invite(command) => command.run(context)?,
            Command::Members { action: Some(action), .. } => action.run(context)?,
            Command::Members { action: None, format } => {
                let members = context.project()?.server()?.members()?;
                format.print(&members, || output::table(members.iter().map(member_row), "No members."))?;
            }
        }
        Ok(ExitCode::SUCCESS)
    }
}

impl Invite {
    fn run(self, context: &Context) -> Result<()> {
        let remote = context.project()?.server()?;
        match self {
            Invite::Mint { label, email, role, days, uses, format } => {
                let minted = remote.mint_invite(&NewInvite { label, role, email, days, uses })?;
                format.print(&minted, || vec![minted.token.clone()])?;
                output::hint(format_args!(
                    "It lets in {} as {}, until {}. In their checkout they run:\n  ctx join {} --server {}",
                    audience(&minted.key),
                    minted.key.role,
                    unix_time(minted.key.expires_at),
                    // Logs keep stderr even where stdout was captured.
                    if output::has_terminal() { &minted.token } else { "KEY" },
                    remote.server().url()
                ));
            }
            Invite::List(format) => {
                let invites = remote.invites()?;
                let rows = invites.iter().map(|key| {
                    let until = format!("until {}", unix_time(key.expires_at));
                    [key.id.clone(), key.role.to_string(), audience(key), until, key.label.clone()]
                });
                format.print(&invites, || {
                    output::table(rows, "No invite keys. `ctx invite mint` makes one.")
                })?;
            }
            Invite::Revoke { id } => {
                remote.revoke_invite(&id)?;
                say!("Revoked invite key {id}");
            }
        }
        Ok(())
    }
}

impl Members {
    fn run(self, context: &Context) -> Result<()> {
        let project = context.project()?;
        let remote = project.server()?;
        match self {
            Members::Role { email, role } => {
                let member = remote.set_role(email.trim(), role)?;
                say!("{} now has the role {}", member.email, member.role);
            }
            Members::Remove { email } => say!("Removed {}", project.remove_member(&email)?.email),
            Members::Leave => {
                remote.remove_member(&remote.server().me()?.id)?;
                say!("You have left {}. The pages on this machine stay.", remote.repo());
            }
        }
        Ok(())
    }
}

fn audience(key: &wire::Invite) -> String {
    match (&key.email, key.uses_left) {
        (Some(email), _) => email.clone(),
        (None, Some(1)) => "one person".to_owned(),
        (None, Some(uses)) => format!("{uses} people"),
        (None, None) => "anyone who has it".to_owned(),
    }
}

fn member_row(member: &Member) -> [String; 4] {
    let note = match member {
        Member { blocked: true, .. } => "(blocked)",
        Member { unverified: true, .. } => "(unverified address)",
        _ => "",
    };
    [member.email.clone(), member.role.to_string(), member.name.clone(), note.to_owned()]
}
