//! Whether the remote answers, and takes the token.

use std::time::Duration;

use ctx_git_remote::GitAddress;
use ctx_store::SyncState;
use ctx_sync::wire::Repo;
use ctx_sync::{RemoteError, ServerUrl};
use serde::Serialize;

use super::{Findings, StoreHealth, store};
use crate::account::{RemoteSettings, connect, find_login, own_config};
use crate::remote::PROBE_PATIENCE;
use crate::{Error, Project, Result};

/// Long enough for a server on another continent, and short enough to wait for.
const PATIENCE: Duration = Duration::from_secs(3);

#[derive(Debug, Default, Serialize)]
pub struct RemoteHealth {
    pub server_url: Option<String>,
    pub repo_id: Option<String>,
    /// `None` when it was not asked.
    pub answers: Option<bool>,
    pub token: TokenHealth,
}

#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum TokenHealth {
    /// There is no server.
    #[default]
    NotNeeded,
    Missing,
    Unchecked,
    Refused,
    Accepted,
}

pub fn check(project: &Project, store: &StoreHealth, findings: &mut Findings) -> RemoteHealth {
    match project.offered_remote(project.layout.root()) {
        Ok(None) => {}
        Ok(Some(_)) => {
            findings.note("remote", "ctx.toml names a remote that is not in use", "Run `ctx remote accept`.")
        }
        Err(error) => findings.problem("remote", error.to_string(), "Mend it, or run `ctx remote share`."),
    }
    // Settings that cannot be read are the store's problem.
    let Ok(RemoteSettings { server_url: Some(url), repo_id }) = project.remote_settings() else {
        return RemoteHealth::default();
    };
    if GitAddress::is_meant_by(&url) {
        let answers = check_git(project, findings);
        return RemoteHealth { server_url: Some(url), repo_id, answers, token: TokenHealth::NotNeeded };
    }
    let login = format!("`ctx login --server {url}`");
    let (answers, token) = match repos(project, &url) {
        Ok(Some(repos)) => {
            if let Some(repo) = repo_id
                .as_ref()
                .filter(|id| repos.iter().all(|repo| id.parse().ok().as_ref() != Some(&repo.id)))
            {
                let message = format!("you are not a member of a repo called {repo}");
                let join = "Ask a member for `ctx invite mint`, then run `ctx join KEY`.";
                match store.has_synced {
                    true => findings.problem("remote", message, join),
                    false => findings.note(
                        "remote",
                        message,
                        format!("If it is new, `ctx push` creates it. {join}"),
                    ),
                }
            }
            (Some(true), TokenHealth::Accepted)
        }
        Ok(None) => {
            findings.problem("token", format!("you are not logged in to {url}"), format!("Run {login}."));
            (None, TokenHealth::Missing)
        }
        Err(Error::Remote(RemoteError::BadToken { .. }) | Error::NotAToken(_)) => {
            let fix = match project.environment.token {
                Some(_) => "Run `unset CONTEXO_TOKEN`, or put a valid token in it.".to_owned(),
                None => format!("Get a new one from the server's operator, then run {login}."),
            };
            findings.problem("token", format!("the token is not one that {url} accepts"), fix);
            (None, TokenHealth::Refused)
        }
        Err(error @ Error::Store(_)) => {
            store::report(error, findings);
            (None, TokenHealth::Unchecked)
        }
        Err(error) => {
            let message = match &error {
                Error::Remote(RemoteError::Unreachable { cause, .. }) => {
                    format!("no answer from {url}: {cause}")
                }
                other => other.to_string(),
            };
            findings.problem("remote", message, "If the address is wrong, run `ctx remote set URL`.");
            (matches!(error, Error::Remote(_)).then_some(false), TokenHealth::Unchecked)
        }
    };
    if repo_id.is_none() {
        findings.problem("remote", "no repo is set", "Run `ctx remote set-repo ID`, or `ctx join KEY`.");
    }
    RemoteHealth { server_url: Some(url), repo_id, answers, token }
}

/// Asks as an agent's call would, with nobody there to type a password.
fn check_git(project: &Project, findings: &mut Findings) -> Option<bool> {
    let remote =
        own_config(&project.layout).and_then(|config| project.git_remote(&config, Some(PROBE_PATIENCE)));
    match remote.and_then(|remote| Ok(remote.has_pages()?)) {
        Ok(has_pages) => {
            if !has_pages && SyncState::load(&project.layout).is_ok_and(|state| state.known_head.is_some()) {
                findings.problem("remote", "the git remote has no pages", "Run `ctx push` to send yours.");
            }
            Some(true)
        }
        Err(error) => {
            findings.problem(
                "remote",
                error.to_string(),
                "If the address is wrong, run `ctx remote set URL`.",
            );
            matches!(error, Error::Remote(_)).then_some(false)
        }
    }
}

/// What the token reaches, or `None` without one.
fn repos(project: &Project, url: &str) -> Result<Option<Vec<Repo>>> {
    own_config(&project.layout)?;
    let url: ServerUrl = url.parse()?;
    let Some(login) = find_login(&project.environment, Some(&project.layout), &url)? else { return Ok(None) };
    Ok(Some(connect(&url, &login, Some(PATIENCE))?.repos()?))
}
