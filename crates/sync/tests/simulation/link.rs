//! The way to any remote, over a network that drops requests and replies.

use std::collections::BTreeMap;

use ctx_pages::purge::Purge;
use ctx_pages::{PagePath, ShaPrefix};
use ctx_sync::wire::{Commit, PullQuery, PullReply, PushReply, PushRequest, Stamp};
use ctx_sync::{Remote, RemoteError};

use super::chaos::{Chaos, Event};

/// Where the pages live.
pub trait Host {
    /// What one run of ctx on that person's machine talks to.
    fn connect<'a>(&'a self, who: usize, chaos: &'a Chaos) -> Box<dyn Remote + 'a>;
    fn pages(&self) -> BTreeMap<PagePath, String>;
    /// Loses the latest commits.
    fn restore_backup(&self, chaos: &Chaos);
}

pub fn stamp() -> Stamp {
    Stamp { author: "someone".into(), email: String::new(), time: jiff::Timestamp::UNIX_EPOCH }
}

pub struct Link<'a> {
    pub remote: &'a dyn Remote,
    pub chaos: &'a Chaos,
    /// Another client's turn, which may come between any two requests.
    pub rival: Option<&'a dyn Fn()>,
}

impl Link<'_> {
    fn exchange<T>(&self, serve: impl FnOnce() -> Result<T, RemoteError>) -> Result<T, RemoteError> {
        let dropped = || Err(RemoteError::Unreachable { server: self.id(), cause: "dropped".into() });
        if let Some(rival) = self.rival.filter(|_| self.chaos.strikes(Event::RivalPushDuringSync)) {
            rival();
        }
        if self.chaos.strikes(Event::DroppedRequest) {
            return dropped();
        }
        // Only the network fails by design.
        let reply = serve().unwrap();
        if self.chaos.strikes(Event::DroppedReply) { dropped() } else { Ok(reply) }
    }
}

impl Remote for Link<'_> {
    fn id(&self) -> String {
        "simulated".into()
    }

    fn push(&self, request: &PushRequest) -> Result<PushReply, RemoteError> {
        self.exchange(|| self.remote.push(request))
    }

    fn pull(&self, query: &PullQuery) -> Result<PullReply, RemoteError> {
        // Tiny batches, so that renames and failures fall between them.
        self.exchange(|| {
            self.remote.pull(&PullQuery { limit: Some(1 + self.chaos.below(5)), ..query.clone() })
        })
    }

    fn history(&self, path: &PagePath, limit: usize) -> Result<Vec<Commit>, RemoteError> {
        self.exchange(|| self.remote.history(path, limit))
    }

    fn version(&self, path: &PagePath, sha: &ShaPrefix) -> Result<Option<String>, RemoteError> {
        self.exchange(|| self.remote.version(path, sha))
    }

    fn purges(&self, known: &str) -> Result<Vec<Purge>, RemoteError> {
        self.exchange(|| self.remote.purges(known))
    }
}
