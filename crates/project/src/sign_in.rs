//! Gets a token from a team server: through its provider, from an invite, or in place of an older one.

use std::thread;
use std::time::{Duration, Instant};

use ctx_store::{Layout, Login, Logins};
use ctx_sync::wire::{LoginOffer, LoginRequest, MintedToken, NewToken, Registration, Token};
use ctx_sync::{RemoteError, Server, ServerUrl};

use crate::account::{self, Access, connect, require_login};
use crate::{Environment, Error, Project, Result};

const POLL_INTERVAL: Duration = Duration::from_secs(2);
/// A little longer than the server waits, so that its word comes first.
const PATIENCE: Duration = Duration::from_secs(16 * 60);

/// A team server, for someone who has no token yet.
pub struct Door<'a> {
    environment: &'a Environment,
    server: Server,
    allow_http: bool,
}

/// What a newcomer calls themselves on a server that has no provider. Git's settings fill the gaps.
pub struct Newcomer {
    pub email: Option<String>,
    pub name: Option<String>,
}

impl<'a> Door<'a> {
    pub fn new(environment: &'a Environment, url: &ServerUrl, allow_http: bool) -> Result<Door<'a>> {
        if url.is_cleartext() && !allow_http {
            return Err(Error::Cleartext(url.clone()));
        }
        Ok(Door { environment, server: Server::new(url.clone(), "", None), allow_http })
    }

    pub fn has_provider(&self) -> Result<bool> {
        Ok(self.server.entrance()?.is_some_and(|entrance| entrance.provider))
    }

    /// Signs in through the provider. `show` tells the person where to go, and this then waits for them.
    pub fn sign_in(&self, invite: Option<&str>, show: impl FnOnce(&LoginOffer)) -> Result<Access> {
        let request = LoginRequest { label: label(), invite: invite.map(str::to_owned) };
        let offer = self.server.start_login(&request)?;
        show(&offer);
        let deadline = Instant::now() + PATIENCE;
        while Instant::now() < deadline {
            match self.server.claim_login(&offer) {
                Ok(Some(minted)) => {
                    return keep(self.environment, self.server.url(), minted, self.allow_http);
                }
                // A replica that restarts must not cost the person their sign-in.
                Ok(None)
                | Err(
                    RemoteError::Unreachable { .. } | RemoteError::Refused { status: 429 | 502..=504, .. },
                ) => thread::sleep(POLL_INTERVAL),
                Err(refusal) => return Err(refusal.into()),
            }
        }
        Err(Error::SignInTimedOut)
    }

    /// Gets an account from an invite alone. `layout` is where git's settings are read.
    pub fn register(&self, key: &str, newcomer: Newcomer, layout: Layout) -> Result<Access> {
        self.server.entrance()?.ok_or(Error::NotConfigured("you are not logged in"))?;
        let project = Project::new(layout, self.environment.clone());
        let request = Registration {
            key: key.to_owned(),
            email: newcomer.email.or_else(|| project.git_setting("user.email")),
            name: newcomer.name.or_else(|| project.git_setting("user.name")),
            label: label(),
        };
        keep(self.environment, self.server.url(), self.server.register(&request)?.minted, self.allow_http)
    }
}

/// Replaces the stored token with a new one, and revokes the old one if ctx got it for this machine.
pub fn renew(environment: &Environment, layout: Option<&Layout>, url: &ServerUrl) -> Result<Token> {
    let stored = Environment { token: None, ..environment.clone() };
    let old = require_login(&stored, layout, url)?;
    let minted = connect(url, &old, None)?.mint_token(&NewToken { label: label(), days: None })?;
    let token = minted.pat.clone();
    keep(environment, url, minted, old.allow_http).map(|_| token)
}

/// Revokes a token that ctx got for this machine alone. One that the person gave may be in use elsewhere,
/// as are those that were minted with it.
pub(crate) fn give_back(url: &ServerUrl, login: &Login) -> Result<()> {
    let Some(id) = &login.token_id else { return Ok(()) };
    match connect(url, login, Some(Duration::from_secs(10)))?.revoke_token(id, true) {
        Err(RemoteError::BadToken { .. }) => Ok(()),
        revoked => Ok(revoked?),
    }
}

/// The token is saved before anything else is asked, since the server gives it only once.
fn keep(environment: &Environment, url: &ServerUrl, minted: MintedToken, allow_http: bool) -> Result<Access> {
    let login = Login { token: minted.token, token_id: Some(minted.pat.id), allow_http, ..Login::default() };
    let logins = Logins::new(&environment.user);
    let replaced = logins.get(&url.to_string())?;
    logins.set(&url.to_string(), Some(login.clone()))?;
    // If this fails, the old token is still in `ctx token list`, and still expires.
    replaced.map(|old| give_back(url, &old));
    account::keep_checked(environment, url, login)
}

fn label() -> String {
    format!("ctx on {}", gethostname::gethostname().to_string_lossy())
}
