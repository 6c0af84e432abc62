//! Where in a git repository the pages are kept.

use ctx_sync::wire::RepoId;

/// The ref that holds the pages. It is no branch, so clones, pull requests and CI never meet it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct PagesRef(String);

impl PagesRef {
    /// Projects that share one git repository are told apart by a repo id.
    pub fn of(repo: Option<&RepoId>) -> PagesRef {
        // Git restricts dots in a ref's name, and no id has a comma.
        let own = |repo: &RepoId| format!("refs/ctx/repos/{}/pages", repo.as_str().replace('.', ","));
        PagesRef(repo.map_or("refs/ctx/pages".to_owned(), own))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}
