//! A real remote of each kind, and the people who reach it.

use std::cell::Cell;
use std::path::PathBuf;

use ctx_git_remote::{Access, GitAddress, GitRemote, PagesRef};
use ctx_sync::wire::RepoId;
use ctx_sync::{HttpRemote, RemoteHistory};
use serde_json::json;

use crate::support::database::ScratchDatabase;
use crate::support::{Person, Server};

pub struct Backend {
    kind: Kind,
    repos_used: Cell<usize>,
}

enum Kind {
    /// Everyone uses the owner's token.
    Server { server: Server, token: String },
    /// Everyone has a mirror of their own in this person's home.
    Git { host: Person, bare: PathBuf },
}

impl Backend {
    pub fn sqlite() -> Backend {
        Backend::serving(Server::on(None))
    }

    pub fn postgres() -> Backend {
        let database = ScratchDatabase::if_wanted().expect("CTX_TEST_DATABASE_URL is set");
        Backend::serving(Server::on(Some(database)))
    }

    pub fn git() -> Backend {
        let host = Person::new("owner");
        Backend::with(Kind::Git { bare: host.bare_repository("pages.git"), host })
    }

    fn serving(server: Server) -> Backend {
        Backend::with(Kind::Server { token: server.token("owner"), server })
    }

    fn with(kind: Kind) -> Backend {
        let backend = Backend { kind, repos_used: Cell::new(0) };
        backend.start_afresh();
        backend
    }

    pub fn is_git(&self) -> bool {
        matches!(self.kind, Kind::Git { .. })
    }

    /// From now on, everyone reaches an empty repo.
    pub fn start_afresh(&self) {
        self.repos_used.set(self.repos_used.get() + 1);
        if let Kind::Server { server, token } = &self.kind {
            let agent = ureq::Agent::config_builder().proxy(None).build().new_agent();
            let request = agent.post(format!("{}/v1/repos", server.url));
            let request = request.header("authorization", format!("Bearer {token}"));
            request.send_json(json!({"id": self.repo()})).unwrap();
        }
    }

    /// Goes back to when there were `choose(commits)` commits. A server's repo can only be lost whole.
    pub fn lose_commits(&self, choose: impl FnOnce(usize) -> usize) {
        let Kind::Git { host, bare } = &self.kind else { return self.start_afresh() };
        let git = |arguments: &[&str]| host.git(&[&["-C", bare.to_str().unwrap()], arguments].concat());
        let pages = PagesRef::of(Some(&self.repo()));
        let listed = git(&["rev-list", "--reverse", "--ignore-missing", pages.as_str()]);
        let commits: Vec<_> = listed.lines().collect();
        match commits[..choose(commits.len())].last() {
            Some(last) => git(&["update-ref", pages.as_str(), last]),
            None => git(&["update-ref", "-d", pages.as_str()]),
        };
    }

    /// What one run of ctx on machine number `who` would use.
    pub fn connect(&self, who: usize) -> Box<dyn RemoteHistory + Send> {
        match &self.kind {
            Kind::Server { server, token } => {
                let server = ctx_sync::Server::new(server.url.parse().unwrap(), token, None);
                Box::new(HttpRemote::new(server, self.repo()))
            }
            Kind::Git { host, bare } => {
                let variables = [("HOME", &host.home), ("PATH", &host.bin)];
                let variables = variables.map(|(name, value)| (name.into(), value.into())).into();
                let access = Access::new(variables, &host.project, false);
                let (address, pages) = (GitAddress::Folder(bare.clone()), PagesRef::of(Some(&self.repo())));
                Box::new(GitRemote::new(address, pages, access, &host.home.join(who.to_string()), None))
            }
        }
    }

    fn repo(&self) -> RepoId {
        format!("repo.{}", self.repos_used.get()).parse().unwrap()
    }
}
