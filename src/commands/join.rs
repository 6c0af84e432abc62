//! `ctx join`: from an invite to a working project, in one command.

use std::process::ExitCode;

use anyhow::{Result, ensure};
use ctx_project::sign_in::{Door, Newcomer};
use ctx_project::{Error, account};
use ctx_store::Layout;
use ctx_sync::RemoteError;
use ctx_sync::wire::INVITE_PREFIX;

use super::account::{Route, Server, greet};
use super::{Context, init, sync};
use crate::output::say;

#[derive(clap::Args)]
pub struct Join {
    /// The key, which starts with ctxi_
    key: String,
    #[command(flatten)]
    server: Server,
    /// Your address, for a new account on a server without single sign-on [default: git's user.email]
    #[arg(long)]
    email: Option<String>,
    /// Your name, likewise [default: git's user.name]
    #[arg(long)]
    name: Option<String>,
    #[command(flatten)]
    route: Route,
}

impl Join {
    pub fn run(self, context: &Context) -> Result<ExitCode> {
        let key = self.key.trim();
        let (environment, layout, url) = self.server.resolve(context)?;
        ensure!(
            key.starts_with(INVITE_PREFIX),
            "that is not an invite key, which starts with {INVITE_PREFIX}"
        );
        let join = |environment: &_| -> Result<_, Error> {
            Ok(account::logged_in(environment, layout.as_ref(), &url)?.join(key)?)
        };
        let (joined, is_newcomer) = match join(&environment) {
            Err(Error::NotConfigured(_) | Error::Remote(RemoteError::BadToken { .. }))
                if environment.token.is_none() =>
            {
                let door = Door::new(&environment, &url, self.route.allow_http)?;
                greet(&if door.has_provider()? {
                    door.sign_in(Some(key), |offer| self.route.show(offer))?
                } else {
                    door.register(
                        key,
                        Newcomer { email: self.email, name: self.name },
                        Layout::at(&context.start()?),
                    )?
                });
                (join(&environment)?, true)
            }
            joined => (joined?, false),
        };
        let is_wired = layout.is_some() || init::Init::default().set_up(context)? == ExitCode::SUCCESS;
        context.project()?.set_remote(Some(&url), Some(&joined.repo_id))?;
        let headline = format!("Joined {} as {}.", joined.repo_id, joined.role);
        if layout.is_some() && !is_newcomer {
            say!("{headline} Run `ctx pull` to fetch its pages.");
            return Ok(ExitCode::SUCCESS);
        }
        say!("{headline}");
        let pulled = sync::Pull::default().run(context)?;
        Ok(if is_wired { pulled } else { ExitCode::FAILURE })
    }
}
