//! What push and pull need from the place where a team's pages live.

use ctx_pages::purge::Purge;
use ctx_pages::{PagePath, ShaPrefix};

use crate::RemoteError;
use crate::wire::{Commit, Diff, Evolution, PullQuery, PullReply, PushReply, PushRequest};

pub trait Remote {
    /// Tells this remote from any other, so that pointing a project elsewhere is noticed.
    fn id(&self) -> String;

    /// After an error, the push may or may not have landed.
    fn push(&self, request: &PushRequest) -> Result<PushReply, RemoteError>;

    fn pull(&self, query: &PullQuery) -> Result<PullReply, RemoteError>;

    /// The commits that changed the page, newest first; none if it never existed.
    fn history(&self, path: &PagePath, limit: usize) -> Result<Vec<Commit>, RemoteError>;

    /// The page as of a commit, if the remote can give it.
    fn version(&self, path: &PagePath, sha: &ShaPrefix) -> Result<Option<String>, RemoteError>;

    /// Every purge, oldest first; none if `known` is the id of the latest, or the remote cannot purge.
    fn purges(&self, _known: &str) -> Result<Vec<Purge>, RemoteError> {
        Ok(Vec::new())
    }
}

/// What people and agents ask about the past. Every remote answers with [`crate::history`].
pub trait RemoteHistory: Remote {
    /// What people call this remote.
    fn name(&self) -> String;

    /// The last commits, newest first.
    fn timeline(&self, limit: usize) -> Result<Vec<Commit>, RemoteError>;

    /// By default, the page's last change.
    fn diff(
        &self,
        path: &PagePath,
        from: Option<&ShaPrefix>,
        to: Option<&ShaPrefix>,
        blame: bool,
    ) -> Result<Diff, RemoteError>;

    fn evolution(&self, path: &PagePath, limit: usize, blame: bool) -> Result<Evolution, RemoteError>;
}
