//! Chooses where a project syncs, and opens that remote: a team server or a git repository.

use std::fmt;
use std::path::Path;
use std::time::Duration;

use ctx_git_remote::{Access, GitAddress, GitRemote, PagesRef};
use ctx_store::{Checkout, Config, Fact};
use ctx_sync::wire::RepoId;
use ctx_sync::{HttpRemote, RemoteHistory, ServerUrl};
use serde::{Deserialize, Serialize};

use crate::account::{connect, own_config};
use crate::{Error, Project, Result};

/// Long enough for ssh to sign in on another continent.
pub(crate) const PROBE_PATIENCE: Duration = Duration::from_secs(10);

#[derive(Debug, Clone, PartialEq)]
pub enum Address {
    Server(ServerUrl),
    Git(GitAddress),
}

impl fmt::Display for Address {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Address::Server(url) => url.fmt(formatter),
            Address::Git(address) => address.fmt(formatter),
        }
    }
}

/// A remote that has been named, and that nothing has talked to yet.
#[derive(Debug)]
pub struct Candidate {
    pub address: Address,
    pub repo: Option<RepoId>,
    /// It is spelled like one of the checkout's own remotes.
    pub is_code_remote: bool,
}

impl fmt::Display for Candidate {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.repo.iter().try_for_each(|repo| write!(formatter, "{repo} on "))?;
        self.address.fmt(formatter)
    }
}

/// What the person chose. It is kept outside the checkout, where no repository or archive can bring it along.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Choice {
    address: String,
    /// What `ctx.toml` named at the time.
    pub offered: Option<String>,
}

impl Fact for Choice {
    const NAME: &'static str = "remote_choice";
}

/// A server and a repo that were seen in a `config.json` which git did not track.
#[derive(PartialEq, Serialize, Deserialize)]
struct Vetted(Option<String>, Option<String>);

impl Fact for Vetted {
    const NAME: &'static str = "vetted_remote";
}

impl Project {
    pub fn remote(&self) -> Result<Box<dyn RemoteHistory>> {
        self.remote_within(None)
    }

    pub(crate) fn remote_within(&self, deadline: Option<Duration>) -> Result<Box<dyn RemoteHistory>> {
        let config = self.vetted_config()?;
        Ok(match is_git(&config) {
            true => Box::new(self.git_remote(&config, deadline)?),
            false => Box::new(self.server_in(config, deadline)?),
        })
    }

    /// The remote, for what only a team server does.
    pub fn server(&self) -> Result<HttpRemote> {
        let config = self.vetted_config()?;
        if is_git(&config) { Err(Error::NeedsServer) } else { self.server_in(config, None) }
    }

    /// Asking git whether the settings came with the repository costs more than a push, so it is done once for each remote.
    fn vetted_config(&self) -> Result<Config> {
        let vetted = |config: &Config| Vetted(config.server_url.clone(), config.repo_id.clone());
        let (config, memory) = (Config::load(&self.layout)?, self.memory().ok());
        if memory.is_some_and(|memory| memory.fact().is_ok_and(|known| known == Some(vetted(&config)))) {
            return Ok(config);
        }
        let config = own_config(&self.layout)?;
        let _ = memory.map(|memory| memory.set_fact(&vetted(&config)));
        Ok(config)
    }

    fn server_in(&self, config: Config, deadline: Option<Duration>) -> Result<HttpRemote> {
        let url = config.server_url.ok_or_else(|| self.no_remote())?.parse()?;
        let repo = config.repo_id.ok_or(Error::NotConfigured("no repo is set"))?.parse()?;
        Ok(HttpRemote::new(connect(&url, &self.login_for(&url)?, deadline)?, repo))
    }

    fn no_remote(&self) -> Error {
        Error::NotConfigured(match self.has_team_file() {
            true => "ctx.toml names a remote, which a person must agree to with `ctx remote accept`",
            false => "no remote is set. For a team with no server, `ctx remote set GIT-URL` is enough",
        })
    }

    pub(crate) fn git_remote(&self, config: &Config, deadline: Option<Duration>) -> Result<GitRemote> {
        let stored = config.server_url.as_deref().unwrap_or_default();
        let is_chosen = self.memory()?.fact::<Choice>()?.is_some_and(|choice| choice.address == stored);
        // Opening the memory may have given the project its id.
        let id = Config::load(&self.layout)?.project_id.filter(|_| is_chosen).ok_or(Error::UnchosenRemote)?;
        let address = GitAddress::parse(stored, self.layout.root())?;
        let pages = PagesRef::of(config.repo_id.as_deref().map(str::parse).transpose()?.as_ref());
        let mirrors = id.folder(&self.environment.user).join("git");
        Ok(GitRemote::new(address, pages, self.git_access(), &mirrors, deadline))
    }

    /// What `text` names: a server, a git repository, or one of the checkout's remotes. Paths start at `folder`.
    pub fn candidate(&self, text: &str, folder: &Path) -> Result<Candidate> {
        let (access, text) = (self.git_access(), text.trim());
        let named = access.url_of(text);
        let parsed = named.map_or_else(
            || GitAddress::parse(text, folder),
            |url| GitAddress::parse(url, &self.checkout().map_or(folder.to_owned(), |found| found.main)),
        );
        let is_code_remote = parsed.as_ref().is_ok_and(|address| access.is_code_remote(address));
        // A forge's web address need not end in `.git`.
        let is_git = named.is_some()
            || GitAddress::is_meant_by(text)
            || parsed.as_ref().is_ok_and(|address| access.is_on_code_host(address))
            || (!text.is_empty() && folder.join(text).is_dir());
        if !is_git {
            return Ok(Candidate {
                address: Address::Server(text.parse().map_err(Error::NotARemote)?),
                repo: None,
                is_code_remote: false,
            });
        }
        let address = parsed?;
        if let (GitAddress::Folder(path), Some(Checkout { top, main, git_dir })) = (&address, self.checkout())
            && [top, main, git_dir].contains(path)
        {
            return Err(Error::RemoteIsCheckout);
        }
        Ok(Candidate { address: Address::Git(address), repo: None, is_code_remote })
    }

    /// Asks a git remote whether it has commits of this checkout, whatever it is called.
    pub fn holds_code(&self, candidate: &Candidate) -> ctx_git_remote::Result<bool> {
        let Address::Git(address) = &candidate.address else { return Ok(false) };
        self.git_access().holds_code(address, PROBE_PATIENCE)
    }

    /// Points the project at `candidate`, on a person's word. Without `keeps_repo` its lack of a repo holds too.
    pub fn choose_remote(&self, candidate: &Candidate, keeps_repo: bool) -> Result<()> {
        let address = candidate.address.to_string();
        let offered = self.team_remote(self.layout.root()).ok().flatten().map(|offered| offered.to_string());
        self.memory()?.set_fact(&Choice { address: address.clone(), offered })?;
        self.change_config(|config| {
            // A server's repo id would keep this person apart from teammates who never had one.
            let leaves_server = config.server_url.is_some() && !is_git(config);
            let is_kept = keeps_repo && !(leaves_server && matches!(candidate.address, Address::Git(_)));
            let kept = config.repo_id.take().filter(|_| is_kept);
            config.repo_id = candidate.repo.as_ref().map(RepoId::to_string).or(kept);
            config.server_url = Some(address);
        })
    }

    pub(crate) fn checkout(&self) -> Option<Checkout> {
        Checkout::around(self.layout.root())
    }

    fn git_access(&self) -> Access {
        Access::new(self.environment.variables.clone(), self.layout.root(), self.environment.is_attended)
    }
}

fn is_git(config: &Config) -> bool {
    config.server_url.as_deref().is_some_and(GitAddress::is_meant_by)
}
