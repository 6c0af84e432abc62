//! `ctx token`.

use std::num::NonZeroU32;
use std::process::ExitCode;

use anyhow::Result;
use ctx_project::{account, sign_in};
use ctx_sync::wire::{NewToken, Token};

use super::account::Server;
use super::{Context, Format};
use crate::output::{self, say, unix_time};

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Make a token for a script or another machine, and print only the token on stdout
    Mint {
        /// A note on what it is for
        #[arg(long, default_value = "", hide_default_value = true)]
        label: String,
        /// For how many days it works [default: the most that the server allows]
        #[arg(long)]
        days: Option<NonZeroU32>,
        #[command(flatten)]
        server: Server,
        #[command(flatten)]
        format: Format,
    },
    /// List your tokens and browser sessions
    List {
        #[command(flatten)]
        server: Server,
        #[command(flatten)]
        format: Format,
    },
    /// Stop a token or a browser session from working, and the tokens that were minted with it
    Revoke {
        /// Its id, from `ctx token list`
        id: String,
        /// Leave the tokens that were minted with it; not for one that has leaked
        #[arg(long)]
        keep_minted: bool,
        #[command(flatten)]
        server: Server,
    },
    /// Replace this machine's token with a new one, before it expires
    Renew(Server),
}

impl Command {
    pub fn run(self, context: &Context) -> Result<ExitCode> {
        match self {
            Command::Mint { label, days, server, format } => {
                let minted = connect(&server, context)?.mint_token(&NewToken { label, days })?;
                format.print(&minted, || vec![minted.token.clone()])?;
                output::hint(format_args!("It is not shown again, and works {}.", lifetime(&minted.pat)));
            }
            Command::List { server, format } => {
                let tokens = connect(&server, context)?.tokens()?;
                let rows = tokens.iter().map(|token| {
                    let note = if token.current { "(in use here)" } else { "" };
                    [token.id.clone(), lifetime(token), token.label.clone(), note.to_owned()]
                });
                format.print(&tokens, || output::table(rows, "No tokens."))?;
            }
            Command::Revoke { id, keep_minted, server } => {
                connect(&server, context)?.revoke_token(&id, keep_minted)?;
                let others = if keep_minted { "" } else { ", and any other that was minted with it" };
                say!("Revoked token {id}{others}");
            }
            Command::Renew(server) => {
                let (environment, layout, url) = server.resolve(context)?;
                say!(
                    "Your new token works {}.",
                    lifetime(&sign_in::renew(&environment, layout.as_ref(), &url)?)
                );
            }
        }
        Ok(ExitCode::SUCCESS)
    }
}

fn connect(server: &Server, context: &Context) -> Result<ctx_sync::Server> {
    let (environment, layout, url) = server.resolve(context)?;
    Ok(account::logged_in(&environment, layout.as_ref(), &url)?)
}

pub fn lifetime(token: &Token) -> String {
    token.expires_at.map_or("until it is revoked".to_owned(), |time| format!("until {}", unix_time(time)))
}
