//! Where a project syncs, and as whom.

use std::time::Duration;

use ctx_git_remote::GitAddress;
use ctx_store::brought::is_brought;
use ctx_store::{Config, ContexoLogin, Layout, Login, Logins, Stamp};
use ctx_sync::wire::{INVITE_PREFIX, Member, Repo, RepoId, Token, User};
use ctx_sync::{Server, ServerUrl};
use jiff::Timestamp;
use serde::Serialize;

use crate::{Environment, Error, Project, Result};

#[derive(Debug, Serialize)]
pub struct RemoteSettings {
    pub server_url: Option<String>,
    pub repo_id: Option<String>,
}

impl RemoteSettings {
    /// Whether the address is a git repository's, which needs no login and no repo.
    pub fn is_git(&self) -> bool {
        self.server_url.as_deref().is_some_and(GitAddress::is_meant_by)
    }
}

/// Who a token belongs to, and what it reaches.
#[derive(Debug, Serialize)]
pub struct Access {
    pub server_url: String,
    #[serde(flatten)]
    pub user: User,
    pub repos: Vec<Repo>,
    /// The token itself, where the server says which it is.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub token: Option<Token>,
}

pub fn check(url: &ServerUrl, login: &Login) -> Result<Access> {
    let server = connect(url, login, None)?;
    let repos = server.repos()?;
    let token = server.tokens().unwrap_or_default().into_iter().find(|token| token.current);
    // Contexo's shared keys reach the repos but belong to no user.
    Ok(Access { server_url: url.to_string(), user: server.me().unwrap_or_default(), repos, token })
}

/// Checks a token with the server and keeps it.
pub fn login(environment: &Environment, url: &ServerUrl, token: &str, allow_http: bool) -> Result<Access> {
    keep_checked(environment, url, Login { token: token.trim().to_owned(), allow_http, ..Login::default() })
}

pub(crate) fn keep_checked(environment: &Environment, url: &ServerUrl, mut login: Login) -> Result<Access> {
    let access = check(url, &login)?;
    (login.name, login.email) = (access.user.name.clone(), access.user.email.clone());
    Logins::new(&environment.user).set(&url.to_string(), Some(login))?;
    Ok(access)
}

pub enum LoggedOut {
    WasNotIn,
    Done,
    /// The token is forgotten here, but still works.
    NotRevoked(Error),
}

/// Forgets the token for `url`, and revokes it if ctx got it for this machine.
pub fn logout(environment: &Environment, layout: Option<&Layout>, url: &ServerUrl) -> Result<LoggedOut> {
    let in_store = layout.filter(|layout| contexo_login(layout, url).is_ok_and(|login| login.is_some()));
    in_store.map(ContexoLogin::remove).transpose()?;
    let logins = Logins::new(&environment.user);
    let stored = logins.get(&url.to_string())?;
    logins.set(&url.to_string(), None)?;
    Ok(match stored.map(|login| crate::sign_in::give_back(url, &login)) {
        None if in_store.is_none() => LoggedOut::WasNotIn,
        Some(Err(cause)) => LoggedOut::NotRevoked(cause),
        _ => LoggedOut::Done,
    })
}

/// The login for `url`: the token in the environment, else the stored one.
pub fn find_login(
    environment: &Environment,
    layout: Option<&Layout>,
    url: &ServerUrl,
) -> Result<Option<Login>> {
    let stored = match (Logins::new(&environment.user).get(&url.to_string())?, layout) {
        (None, Some(layout)) => contexo_login(layout, url)?,
        (stored, _) => stored,
    };
    let Some(token) = &environment.token else { return Ok(stored) };
    let allow_http = stored.is_some_and(|stored| stored.allow_http);
    Ok(Some(Login { token: token.trim().to_owned(), allow_http, ..Login::default() }))
}

/// The server at `url`, as the user who is logged in to it.
pub fn logged_in(environment: &Environment, layout: Option<&Layout>, url: &ServerUrl) -> Result<Server> {
    connect(url, &require_login(environment, layout, url)?, None)
}

pub(crate) fn require_login(
    environment: &Environment,
    layout: Option<&Layout>,
    url: &ServerUrl,
) -> Result<Login> {
    find_login(environment, layout, url)?.ok_or(Error::NotConfigured("you are not logged in"))
}

/// The server meant when none is named: the project's, else the only one that the user is logged in to.
pub fn usual_server(environment: &Environment, layout: Option<&Layout>) -> Result<ServerUrl> {
    let mut url = layout.map(own_config).transpose()?.and_then(|config| config.server_url);
    if url.is_none() {
        url = <[String; 1]>::try_from(Logins::new(&environment.user).servers()?).ok().map(|[only]| only);
    }
    match url.ok_or(Error::NotConfigured("no server is set"))? {
        url if GitAddress::is_meant_by(&url) => Err(Error::NeedsServer),
        url => Ok(url.parse()?),
    }
}

/// The settings, unless they name a remote and came with the repository.
pub(crate) fn own_config(layout: &Layout) -> Result<Config> {
    let config = Config::load(layout)?;
    let file = layout.config_file();
    if config.server_url.is_some() && is_brought(&file) {
        Err(Error::CommittedConfig(file))
    } else {
        Ok(config)
    }
}

pub(crate) fn connect(url: &ServerUrl, login: &Login, deadline: Option<Duration>) -> Result<Server> {
    if login.token.starts_with(INVITE_PREFIX) {
        return Err(Error::NotAToken("it is an invite key; run `ctx join KEY --server URL`"));
    }
    if login.token.is_empty() || !login.token.bytes().all(|byte| byte.is_ascii_graphic()) {
        return Err(Error::NotAToken(
            "a token is one word; the server's operator makes one with `ctx admin token`",
        ));
    }
    if url.is_cleartext() && !login.allow_http {
        return Err(Error::Cleartext(url.clone()));
    }
    Ok(Server::new(url.clone(), &login.token, deadline))
}

fn contexo_login(layout: &Layout, url: &ServerUrl) -> Result<Option<Login>> {
    let found =
        ContexoLogin::load(layout)?.filter(|found| found.server_url.parse().ok().as_ref() == Some(url));
    Ok(found.map(|found| found.login))
}

impl Project {
    pub fn remote_settings(&self) -> Result<RemoteSettings> {
        let Config { server_url, repo_id, .. } = Config::load(&self.layout)?;
        Ok(RemoteSettings { server_url, repo_id })
    }

    /// Sets what is given, and keeps the rest.
    pub fn set_remote(&self, url: Option<&ServerUrl>, repo: Option<&RepoId>) -> Result<()> {
        self.change_config(|config| {
            config.server_url = url.map(ServerUrl::to_string).or(config.server_url.take());
            config.repo_id = repo.map(RepoId::to_string).or(config.repo_id.take());
        })
    }

    pub(crate) fn change_config(&self, change: impl FnOnce(&mut Config)) -> Result<()> {
        let lock = ctx_store::lock_config(&self.layout)?;
        let mut config = Config::load(&self.layout)?;
        change(&mut config);
        config.save(&self.layout)?;
        drop(lock);
        // Opening the memory copies the settings there, so that they outlive `git clean`.
        Ok(ctx_store::open_memory(&self.layout, &self.environment.user).map(drop)?)
    }

    pub fn remove_member(&self, email: &str) -> Result<Member> {
        let remote = self.server()?;
        let member =
            remote.members()?.into_iter().find(|member| member.email.eq_ignore_ascii_case(email.trim()));
        let member = member.ok_or_else(|| Error::NoSuchMember(email.to_owned()))?;
        remote.remove_member(&member.user_id)?;
        Ok(member)
    }

    /// The user as the server knows them, else as git does, at this moment.
    pub(crate) fn stamp(&self) -> Stamp {
        let url = self.remote_settings().ok().and_then(|settings| settings.server_url?.parse().ok());
        let login = url.and_then(|url| self.login_for(&url).ok()).unwrap_or_default();
        let or_git = |known: String, key| if known.is_empty() { self.git_setting(key) } else { Some(known) };
        Stamp {
            author: or_git(login.name, "user.name").unwrap_or_else(|| "unknown".to_owned()),
            email: or_git(login.email, "user.email").unwrap_or_default(),
            time: Timestamp::now(),
        }
    }

    pub(crate) fn login_for(&self, url: &ServerUrl) -> Result<Login> {
        require_login(&self.environment, Some(&self.layout), url)
    }
}
