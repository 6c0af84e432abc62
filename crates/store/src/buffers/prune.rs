//! Deletes what abandoned sessions leave behind.

use std::fs;
use std::time::{Duration, SystemTime};

use super::{Buffers, PROMPTS, SUPERSEDED, TURNS, modified_if_file};
use crate::files::{self, entries, own_file};
use crate::{IoContext, Result};

const KEPT_FOR: Duration = Duration::from_hours(30 * 24);

/// Each file costs a system call, so a folder with more than this is looked through only now and then.
const CROWD: usize = 16;
const REST_WHEN_CROWDED: Duration = Duration::from_hours(1);
/// Its modification time says when a crowded folder was last pruned.
const STAMP: &str = ".pruned";

impl Buffers {
    /// Deletes the pending buffers and sidecars that nothing has written to for 30 days.
    pub fn prune(&self, now: SystemTime) -> Result<()> {
        let stamp = self.folder.join(STAMP);
        let pruned = fs::metadata(&stamp).and_then(|stamp| stamp.modified());
        if pruned.is_ok_and(|pruned| now.duration_since(pruned).is_ok_and(|age| age < REST_WHEN_CROWDED)) {
            return Ok(());
        }
        let entries = entries(&self.folder)?;
        if entries.len() > CROWD {
            let file = own_file().write(true).create(true).truncate(false).open(&stamp);
            file.and_then(|file| file.set_modified(now)).during("write", &stamp)?;
        }
        let mut outcome = Ok(());
        for entry in entries {
            // One file that cannot go does not keep the others.
            outcome = outcome.and(self.remove_if_abandoned(&entry, now));
        }
        outcome
    }

    fn remove_if_abandoned(&self, entry: &fs::DirEntry, now: SystemTime) -> Result<()> {
        let path = entry.path();
        // `tmp` is what a process leaves when it is killed while replacing a file.
        let is_ours =
            matches!(path.extension().and_then(|e| e.to_str()), Some(TURNS | PROMPTS | SUPERSEDED | "tmp"));
        let is_abandoned = || {
            let age = modified_if_file(entry)?.and_then(|modified| now.duration_since(modified).ok());
            Result::<bool>::Ok(age.is_some_and(|age| age > KEPT_FOR))
        };
        // A linked folder may hold files that are somebody else's.
        if !is_ours || !is_abandoned()? || self.folder.is_symlink() {
            return Ok(());
        }
        let _lock = self.lock_folder()?;
        // The session may have woken up before the lock was ours.
        if is_abandoned()? { files::remove(&path) } else { Ok(()) }
    }
}
