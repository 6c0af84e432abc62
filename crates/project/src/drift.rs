//! Notices that the remote has a newer version of a page that is being read.

use std::time::Duration;

use ctx_pages::ContentHash;
use ctx_pages::diff::Status;
use ctx_sync::RemoteError;
use ctx_sync::wire::Commit;

use crate::Project;
use crate::read::Shown;

/// For each of at most two requests. The reader would rather go without the notice than wait.
const DEADLINE: Duration = Duration::from_millis(700);
const MOST_CHANGES: usize = 10;

#[derive(Debug)]
pub struct Drift {
    /// Newest first, each with the sections that it changed.
    pub changes: Vec<(Commit, Vec<String>)>,
    /// False if there are older changes too, or the remote does not know the version here.
    pub is_whole: bool,
}

impl Project {
    /// An error means that the remote could not be asked.
    pub fn drift(&self, page: &Shown) -> Result<Option<Drift>, RemoteError> {
        // Asking about a private page would tell the server its name.
        if self.environment.is_drift_disabled || (page.info.meta.private && page.sha.is_none()) {
            return Ok(None);
        }
        let Ok(remote) = self.remote_within(Some(DEADLINE)) else { return Ok(None) };
        let history = remote.history(&page.info.path, MOST_CHANGES + 1)?;
        let is_here = |commit: &Commit| {
            Some(commit.sha) == page.sha || commit.hash == Some(ContentHash::of(&page.content))
        };
        let newer = history.iter().position(is_here).unwrap_or(history.len());
        if newer == 0 || (page.sha.is_none() && history[0].removed) {
            return Ok(None);
        }
        let is_whole = newer < history.len() || (page.sha.is_none() && newer <= MOST_CHANGES);
        let evolution =
            remote.evolution(&page.info.path, newer.min(MOST_CHANGES), false).map(|found| found.entries);
        let entries = evolution.unwrap_or_default();
        let changes = history.into_iter().take(newer.min(MOST_CHANGES)).map(|commit| {
            let diff = entries.iter().find(|entry| entry.commit.sha == commit.sha).map(|entry| &entry.diff);
            let parts = diff.into_iter().flat_map(|diff| diff.parts()).map(|part| &part.change);
            let sections =
                parts.filter(|part| part.status != Status::Unchanged).map(ToString::to_string).collect();
            (commit, sections)
        });
        Ok(Some(Drift { changes: changes.collect(), is_whole }))
    }
}
