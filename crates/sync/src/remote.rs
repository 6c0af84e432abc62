//! What push and pull need from the place where a team's pages live.

use ctx_pages::{PagePath, ShaPrefix};

use crate::RemoteError;
use crate::wire::{Commit, PullQuery, PullReply, PushReply, PushRequest};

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
}
