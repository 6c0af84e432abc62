//! What is brought up to date in the background once a session has started.

use std::collections::HashSet;
use std::path::Path;
use std::time::{Duration, SystemTime};

use ctx_store::FileStamp;
use ctx_store::buffers::SessionId;
use ctx_store::recall::Chore;

use crate::{Error, Project, Result};

/// Enough for a fetch over ssh, and less than a push or a pull will wait for its turn.
const REMOTE_PATIENCE: Duration = Duration::from_secs(30);
/// How long the record of a session that never had a turn is kept.
const ORPHANS_KEPT: Duration = Duration::from_hours(30 * 24);

/// Why a refresh is wanted.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Refresh {
    /// A session has started, or started afresh. Only this one asks the remote.
    Start,
    /// A hook found more to index than it had time for.
    Behind,
    /// Other agents may have taken turns.
    Routine,
}

impl Project {
    /// Whether the caller should start a refresh. It is then taken to have done so.
    pub fn claim_refresh(&self, refresh: Refresh) -> Result<bool> {
        let (chore, rest) = match refresh {
            Refresh::Start => (Chore::Pull, Duration::from_secs(5)),
            Refresh::Behind => (Chore::Refresh, Duration::from_secs(5)),
            Refresh::Routine => (Chore::Refresh, Duration::from_mins(1)),
        };
        let (files, now) = (self.recall_files()?, SystemTime::now());
        if files.last_begun(chore).is_some_and(|time| now.duration_since(time).is_ok_and(|age| age < rest)) {
            return Ok(false);
        }
        files.note_begun(chore, now)?;
        files.note_begun(Chore::Refresh, now)?;
        Ok(true)
    }

    /// Does every step, unless another process is at it, and returns what went wrong.
    pub fn refresh(&self, folder: &Path, asks_remote: bool) -> Result<Vec<Error>> {
        let _lock = match self.recall_files()?.lock("refresh", Duration::ZERO) {
            Err(ctx_store::Error::Busy { .. }) => return Ok(Vec::new()),
            lock => lock?,
        };
        let digest = || {
            // What has only just been written is not shelved.
            std::thread::sleep(FileStamp::TICK);
            self.prepare_brief(folder)?;
            self.refresh_index()?;
            self.verdicts(folder).map(drop)
        };
        // What needs no network comes first, and again if the network has brought something.
        let steps: [&dyn Fn() -> Result<()>; 4] = [
            &|| self.scan_for_recall(),
            &digest,
            &|| if asks_remote && self.refresh_pages()? { digest() } else { Ok(()) },
            &|| if asks_remote { self.prune_given() } else { Ok(()) },
        ];
        let wanted = steps.iter().take_while(|_| self.layout.store().is_dir() && !self.layout.is_paused());
        Ok(wanted.filter_map(|step| step().err()).collect())
    }

    /// Takes the team's changes to pages that have none here. Returns whether there is a remote.
    fn refresh_pages(&self) -> Result<bool> {
        let remote = match self.remote_within(Some(REMOTE_PATIENCE)) {
            Err(Error::NotConfigured(_)) => return Ok(false),
            remote => remote?,
        };
        let mut engine = self.engine_within(Duration::ZERO)?;
        self.syncing(&mut engine, |engine| Ok(engine.refresh(&*remote)?))?;
        Ok(true)
    }

    fn prune_given(&self) -> Result<()> {
        let kept: HashSet<_> =
            self.stored_sessions()?.iter().map(|session| SessionId::new(&session.id)).collect();
        Ok(self.recall_files()?.prune_given(SystemTime::now() - ORPHANS_KEPT, |id| kept.contains(id))?)
    }
}
