//! The `ctx admin` commands that concern accounts.

use anyhow::Result;
use ctx_server::Email;
use ctx_server::operator::{self, Standing};
use ctx_sync::wire::{RepoId, Role};

use super::Format;
use super::storage::Storage;
use crate::output::{self, say, unix_time};

#[derive(clap::Args)]
pub struct Person {
    /// The user's e-mail address; case does not matter
    #[arg(long)]
    email: Email,
    #[command(flatten)]
    storage: Storage,
}

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Print a new token for a user, who is created if need be
    Token {
        #[command(flatten)]
        person: Person,
        /// The name on their commits [default: the one they have, else the address]
        #[arg(long)]
        name: Option<String>,
        /// What the token is for, shown in the user's list of tokens
        #[arg(long, default_value = "admin")]
        label: String,
        /// End it, and every token that is made from it, after this many days [default: 365, renewable]
        #[arg(long, value_parser = clap::value_parser!(u32).range(1..=3650))]
        days: Option<u32>,
    },
    /// List every user
    Users {
        #[command(flatten)]
        storage: Storage,
        #[command(flatten)]
        format: Format,
    },
    /// Shut a person out: end their tokens, sessions and invites, and refuse their sign-ins
    Block(Person),
    /// Let a blocked person sign in again
    Unblock(Person),
    /// Give an account to the next person who signs in with its address, and end its tokens
    Unlink(Person),
    /// Give a user a role in a repo, as when its only owner has gone
    Grant {
        #[command(flatten)]
        person: Person,
        /// The repo's id
        #[arg(long)]
        repo: RepoId,
        /// reader, writer or owner
        #[arg(long)]
        role: Role,
    },
    /// List new accounts, sign-ins, tokens and blocks, newest first
    Activity {
        /// Only this user's
        #[arg(long)]
        email: Option<Email>,
        /// How many to show
        #[arg(long, default_value_t = 50)]
        limit: u32,
        #[command(flatten)]
        storage: Storage,
        #[command(flatten)]
        format: Format,
    },
}

impl Command {
    pub fn run(self) -> Result<()> {
        match self {
            Command::Token { person: Person { email, storage }, name, label, days } => {
                let issued =
                    operator::issue_token(&storage.open_or_create()?, &email, name.as_deref(), &label, days)?;
                if issued.took_over {
                    output::warning(format_args!(
                        "someone had joined as {email} without proving it; that account's earlier tokens have ended"
                    ));
                }
                say!("{}", issued.token);
            }
            Command::Users { storage, format } => {
                let users = operator::users(&storage.open()?)?;
                format.print(&users, || output::table(users.iter().map(user_row), "No users yet."))?;
            }
            Command::Block(Person { email, storage }) => {
                let orphans = operator::block(&storage.open()?, &email)?;
                say!("Blocked {email}. Their tokens, sessions and invites have ended.");
                for repo in orphans {
                    output::warning(format_args!(
                        "{repo} has no other owner; run `ctx admin grant --repo {repo} --role owner --email EMAIL`"
                    ));
                }
            }
            Command::Unblock(Person { email, storage }) => {
                operator::unblock(&storage.open()?, &email)?;
                say!("Unblocked {email}, who needs to sign in again or be given a new token.");
            }
            Command::Unlink(Person { email, storage }) => {
                operator::unlink(&storage.open()?, &email)?;
                say!("The next person who signs in as {email}, verified, gets the account and its repos.");
            }
            Command::Grant { person: Person { email, storage }, repo, role } => {
                operator::grant(&storage.open()?, &email, &repo, role)?;
                say!("{email} now has the role {role} in {repo}");
            }
            Command::Activity { email, limit, storage, format } => {
                let events = operator::activity(&storage.open()?, email.as_ref(), limit)?;
                let rows = events.iter().map(|event| {
                    [
                        unix_time(event.created_at),
                        event.email.clone(),
                        event.action.clone(),
                        event.detail.clone(),
                    ]
                });
                format.print(&events, || output::table(rows, "No activity yet."))?;
            }
        }
        Ok(())
    }
}

fn user_row(user: &Standing) -> [String; 4] {
    let standing = match user {
        Standing { blocked: true, .. } => "blocked",
        Standing { verified: false, .. } => "unverified",
        _ => "verified",
    };
    [
        user.email.clone(),
        standing.to_owned(),
        format!("since {}", unix_time(user.created_at)),
        user.name.clone(),
    ]
}
