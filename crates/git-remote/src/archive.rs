//! Whole histories, on their way out of a team server and into one.

use std::path::Path;

use ctx_pages::Sha;

use crate::repository::Repository;
use crate::stream::Stream;
use crate::{Ledger, NewCommit, PagesRef, Result, Variables, log};

const BRANCH: &str = "refs/heads/main";

/// A new bare repository that can be cloned, and that serves as a git remote as it stands.
pub struct Archive {
    repository: Repository,
    stream: Stream,
}

impl Archive {
    pub fn create(folder: &Path, variables: &Variables) -> Result<Archive> {
        let repository = Repository::at(folder, variables);
        repository.create()?;
        Ok(Archive { stream: Stream::open(&repository, BRANCH, None)?, repository })
    }

    pub fn add(&mut self, commit: &NewCommit) -> Result<()> {
        Ok(self.stream.add(commit)?)
    }

    /// Gives the last commit's id.
    pub fn finish(self) -> Result<Option<Sha>> {
        let head = self.stream.finish()?;
        // As another name for the branch, the ref keeps it up to date with what is pushed.
        self.repository.run(&["symbolic-ref", PagesRef::of(None).as_str(), BRANCH])?;
        Ok(head)
    }
}

/// The history on the first of `refs` that the repository has. Nothing is written there.
pub fn read_history(git_dir: &Path, refs: &[&str], variables: &Variables) -> Result<Ledger> {
    let repository = Repository::at(git_dir, variables);
    let tip = refs.iter().find_map(|name| repository.tip(name).transpose()).transpose()?;
    if tip.is_none() {
        // A damaged ref looks like none, and would pass for an empty history.
        repository.run(&["fsck", "--connectivity-only", "--no-dangling"])?;
    }
    let log = tip.map(|tip| repository.log(None, tip)).transpose()?.unwrap_or_default();
    Ok(Ledger::new(repository, log::parse(&log)?))
}
