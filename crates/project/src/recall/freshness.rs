//! Decides when recall must read the agents' stores before it answers, since the last scan may not do.

use std::time::{Duration, SystemTime};

use ctx_agents::Agent;
use ctx_agents::sessions::AIDER_HISTORY;
use ctx_store::recall::{Chore, RecallFiles, Visit};
use ctx_store::{FileStamp, HookLog};

use super::recap::Recaps;
use crate::sessions::Reread;
use crate::{Project, Result};

/// Where nothing announces a turn, a scan is trusted for this long.
const SCAN_LASTS: Duration = Duration::from_secs(10);
/// With fewer sessions a scan costs next to nothing, and one that is missed is much of what there is to say.
const FEW_SESSIONS: usize = 8;
/// An agent may write a turn after its hooks have run.
const WRITING_LAG: Duration = Duration::from_secs(1);

impl Project {
    /// Whether an agent's store may have a turn that the memory lacks. `known` is what the last scan found, and
    /// `visits` are the turns that the caller can get only from a scan. One who `is_refreshed` afterwards relies on
    /// the hooks of agents that run them.
    pub(super) fn needs_scan<'a>(
        &self,
        files: &RecallFiles,
        known: Option<&Recaps>,
        visits: impl Iterator<Item = &'a Visit>,
        is_refreshed: bool,
    ) -> bool {
        let known = known.filter(|known| known.considered >= FEW_SESSIONS);
        let Some((known, scanned)) = known.zip(files.last_begun(Chore::Scan)) else { return true };
        let aider = FileStamp::at(&self.layout.root().join(AIDER_HISTORY)).map(|stamp| stamp.modified);
        let mut ends = visits.filter_map(|visit| visit.at.try_into().ok()).chain(aider);
        let is_unheard = |agent: &Agent| {
            *agent != Agent::Aider && HookLog::new(&self.layout, *agent).last_fired().is_none()
        };
        let is_recent = scanned.elapsed().is_ok_and(|age| age < SCAN_LASTS);
        ends.any(|end: SystemTime| end + WRITING_LAG > scanned)
            || (!is_recent && (!is_refreshed || known.agents.iter().any(is_unheard)))
    }

    pub(super) fn scan_for_recall(&self) -> Result<()> {
        let (started, is_borrowed) = (SystemTime::now(), self.readable_memory()?.is_borrowed());
        self.scan_sessions(Reread::Changed)?;
        if is_borrowed {
            return Ok(());
        }
        self.shelve_recaps()?;
        Ok(self.recall_files()?.note_begun(Chore::Scan, started)?)
    }
}
