//! `ctx login`, `logout` and `auth`.

use std::io::{self, IsTerminal, Read};
use std::process::ExitCode;

use anyhow::{Context as _, Result, bail};
use ctx_pages::text::decode;
use ctx_project::account::{Access, LoggedOut};
use ctx_project::sign_in::Door;
use ctx_project::{Environment, Error, Project, account};
use ctx_store::Layout;
use ctx_sync::wire::LoginOffer;
use ctx_sync::wire::User;
use ctx_sync::{RemoteError, ServerUrl};

use super::{Context, Format, tokens};
use crate::output::{self, say};

const MAX_TOKEN_BYTES: u64 = 16 * 1024;

#[derive(clap::Args)]
pub struct Server {
    /// The team server [default: this project's]
    #[arg(long = "server", value_name = "URL")]
    url: Option<String>,
}

impl Server {
    fn named(&self) -> Result<Option<ServerUrl>> {
        Ok(self.url.as_deref().map(str::parse).transpose()?)
    }

    /// These commands also work outside a project.
    pub fn resolve(&self, context: &Context) -> Result<(Environment, Option<Layout>, ServerUrl)> {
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
        match account::logout(&environment, layout.as_ref(), &url)? {
            LoggedOut::WasNotIn => say!("You were not logged in to {url}"),
            LoggedOut::Done => say!("Logged out of {url}"),
            LoggedOut::NotRevoked(cause) => {
                say!("Logged out of {url}");
                output::warning(format_args!(
                    "the token was not revoked, so use `ctx token revoke` later: {cause}"
                ));
            }
        }
        Ok(ExitCode::SUCCESS)
    }
}

// How a sign-in reaches the server and the person.
#[derive(clap::Args)]
pub struct Route {
    /// Sign in with a browser on another machine: print the address, and open nothing
    #[arg(long)]
    no_browser: bool,
    /// Send the token over plain HTTP to a server on another machine
    #[arg(long)]
    pub allow_http: bool,
}

impl Route {
    pub fn show(&self, offer: &LoginOffer) {
        output::hint(format_args!(
            "Open this page in a browser, on any machine:\n  {}\nSign in, and type this code there: {}\nWaiting...",
            offer.url, offer.code
        ));
        // The server chose the address, and the system would open any scheme.
        if let Ok(page) = offer.url.parse::<ServerUrl>()
            && output::has_screen()
            && output::has_terminal()
            && !self.no_browser
        {
            // The address has been printed, which is all that a failure would call for.
            let _ = open::that_detached(page.to_string());
        }
    }
}

#[derive(clap::Args)]
pub struct Login {
    #[command(flatten)]
    server: Server,
    /// Your token, or - for stdin [default: CONTEXO_TOKEN, else stdin, else the server's single sign-on]
    #[arg(long, conflicts_with = "no_browser")]
    token: Option<String>,
    #[command(flatten)]
    route: Route,
}

impl Login {
    fn access(&self, environment: &Environment, url: &ServerUrl) -> Result<Access> {
        let (is_terminal, allow_http) = (io::stdin().is_terminal(), self.route.allow_http);
        let door = Door::new(environment, url, allow_http)?;
        let ask = || dialoguer::Password::new().with_prompt("Token").interact();
        let token = match self.token.as_ref().or(environment.token.as_ref()) {
            _ if self.route.no_browser => String::new(),
            Some(token) if token != "-" => token.clone(),
            Some(_) if is_terminal => ask()?,
            None if is_terminal => String::new(),
            _ => {
                let mut bytes = Vec::new();
                let read = io::stdin().take(MAX_TOKEN_BYTES + 1).read_to_end(&mut bytes);
                if read.context("cannot read the token from stdin")? as u64 > MAX_TOKEN_BYTES {
                    bail!("stdin holds more than 16 KiB, so it is not a token; give the token alone");
                }
                decode(&bytes).0.into_owned()
            }
        };
        let token = match token.trim_start_matches('\u{feff}').trim() {
            "" if self.token.is_none() && door.has_provider()? => {
                return Ok(door.sign_in(None, |offer| self.route.show(offer))?);
            }
            "" if self.token.is_none() && is_terminal => ask()?,
            "" if self.token.is_none() => bail!(
                "{url} has no single sign-on; pass a token from its operator on stdin, or run `ctx join KEY` with an invite"
            ),
            token => token.to_owned(),
        };
        match account::login(environment, url, &token, allow_http) {
            Err(Error::Remote(RemoteError::BadToken { .. })) => bail!(
                "{url} did not accept the token; check that it was copied whole, or ask the server's operator for a new one"
            ),
            access => Ok(access?),
        }
    }

    pub fn run(self, context: &Context) -> Result<ExitCode> {
        let (environment, layout, url) = self.server.resolve(context)?;
        let access = self.access(&environment, &url)?;
        greet(&access);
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
#[command(defer = true)]
pub enum Auth {
    /// Sign in to a team server, or keep a token for one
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
            [vec![headline(&access)], output::table(rows, "You are a member of no repo yet.")].concat()
        })?;
        Ok(ExitCode::SUCCESS)
    }
}

pub fn greet(access: &Access) {
    say!("{}", headline(access));
}

fn headline(Access { server_url, user: User { name, email, .. }, token, .. }: &Access) -> String {
    let identity = if email.is_empty() { String::new() } else { format!(" as {name} <{email}>") };
    let lifetime = token.as_ref().map(|token| format!(", {}", tokens::lifetime(token))).unwrap_or_default();
    format!("Logged in to {server_url}{identity}{lifetime}")
}
