//! `ctx login`, `logout` and `auth`.

use std::io::{self, IsTerminal};
use std::process::ExitCode;

use anyhow::{Context as _, Result, bail};
use ctx_project::{Environment, Error, Project, account};
use ctx_store::Layout;
use ctx_sync::ServerUrl;
use ctx_sync::wire::User;

use super::{Context, Format};
use crate::output::{self, say};

#[derive(clap::Args)]
pub struct Server {
    /// The team server [default: this project's]
    #[arg(long = "server", value_name = "URL")]
    url: Option<String>,
}

impl Server {
    pub fn named(&self) -> Result<Option<ServerUrl>> {
        Ok(self.url.as_deref().map(str::parse).transpose()?)
    }

    /// These commands also work outside a project.
    fn resolve(&self, context: &Context) -> Result<(Environment, Option<Layout>, ServerUrl)> {
        let (environment, layout) = (Environment::from_process()?, Layout::find(&context.start()?));
        let url = match self.named()?.map_or_else(|| account::usual_server(&environment, layout.as_ref()), Ok)
        {
            Err(Error::NotConfigured(_)) => bail!("no server is set; pass --server URL"),
            url => url?,
        };
        Ok((environment, layout, url))
    }

    pub fn logout(self, context: &Context) -> Result<ExitCode> {
        let (environment, layout, url) = self.resolve(context)?;
        let was_in = account::logout(&environment, layout.as_ref(), &url)?;
        say!("{} {url}", if was_in { "Logged out of" } else { "You were not logged in to" });
        Ok(ExitCode::SUCCESS)
    }
}

#[derive(clap::Args)]
pub struct Login {
    #[command(flatten)]
    server: Server,
    /// Your token, or - for stdin [default: CONTEXO_TOKEN, else stdin]
    #[arg(long)]
    token: Option<String>,
    /// Send the token over plain HTTP to a server on another machine
    #[arg(long)]
    allow_http: bool,
}

impl Login {
    pub fn run(self, context: &Context) -> Result<ExitCode> {
        let (environment, layout, url) = self.server.resolve(context)?;
        let token = match self.token.or(environment.token.clone()).filter(|token| token != "-") {
            Some(token) => token,
            None if io::stdin().is_terminal() => {
                dialoguer::Password::new().with_prompt("Token").interact()?
            }
            None => io::read_to_string(io::stdin()).context("cannot read the token from stdin")?,
        };
        let access =
            account::login(&environment, &url, token.trim_start_matches('\u{feff}'), self.allow_http)?;
        say!("Logged in to {url}{}", identity(&access.user));
        let Some(project) = layout.map(|layout| Project::new(layout, environment)) else {
            return Ok(ExitCode::SUCCESS);
        };
        let settings = project.remote_settings()?;
        let needs_repo = settings.repo_id.is_none() && !settings.is_git();
        match settings.server_url.filter(|set| set.parse().ok().as_ref() != Some(&url)) {
            Some(other) => say!("This project syncs with {other}; `ctx remote set {url}` changes that."),
            None => project.set_remote(Some(&url), None)?,
        }
        if needs_repo {
            let ids: Vec<_> = access.repos.iter().take(10).map(|repo| repo.id.as_str()).collect();
            let yours = if ids.is_empty() { String::new() } else { format!(" (yours: {})", ids.join(", ")) };
            say!(
                "Next: `ctx remote set-repo ID` to choose or start a repo{yours}, or `ctx join KEY` with an invite."
            );
        }
        Ok(ExitCode::SUCCESS)
    }
}

#[derive(clap::Subcommand)]
pub enum Auth {
    /// Keep a token for a team server
    Login(Login),
    /// Forget the token for a team server
    Logout(Server),
    /// Check the token with the server
    Status {
        #[command(flatten)]
        server: Server,
        #[command(flatten)]
        format: Format,
    },
}

impl Auth {
    pub fn run(self, context: &Context) -> Result<ExitCode> {
        let (server, format) = match self {
            Auth::Login(login) => return login.run(context),
            Auth::Logout(server) => return server.logout(context),
            Auth::Status { server, format } => (server, format),
        };
        let (environment, layout, url) = server.resolve(context)?;
        let login = account::find_login(&environment, layout.as_ref(), &url)?;
        let login = login.with_context(|| format!("not logged in to {url}; run `ctx login`"))?;
        let access = account::check(&url, &login)?;
        let rows = access.repos.iter().map(|repo| [format!("repo {}", repo.id), repo.role.name().to_owned()]);
        format.print(&access, || {
            let headline = format!("Logged in to {url}{}", identity(&access.user));
            [vec![headline], output::table(rows, "You are a member of no repo yet.")].concat()
        })?;
        Ok(ExitCode::SUCCESS)
    }
}

fn identity(User { name, email, .. }: &User) -> String {
    if email.is_empty() { String::new() } else { format!(" as {name} <{email}>") }
}
