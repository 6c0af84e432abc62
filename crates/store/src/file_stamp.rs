//! Tells whether a file has changed, mostly without reading it.

use std::fs::Metadata;
use std::hash::Hash;
use std::path::Path;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Serialize};

use crate::index::Stamp;
use crate::platform;

const COARSE_TICK: Duration = Duration::from_secs(2);

/// Differs once a file has been written, or a folder has gained or lost one.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct FileStamp {
    pub stamp: Stamp,
    /// False if the file could change unannounced: within the same tick, or under another name.
    pub is_settled: bool,
    pub modified: SystemTime,
    /// Unlike `modified`, no program can set it.
    changed: SystemTime,
}

impl FileStamp {
    /// File systems take their times from a clock that ticks at least this often, unless they keep whole seconds.
    pub const TICK: Duration = Duration::from_millis(20);

    /// `now` is from before the look at the file. The next change to a file that changed in this very tick would
    /// leave no trace, so of such a file the content counts too.
    pub fn of<Content: Hash>(
        file: &Metadata,
        now: SystemTime,
        content: impl FnOnce() -> Content,
    ) -> FileStamp {
        let (inode, links, changed) = platform::identity(file);
        let is_in_tick = now.duration_since(changed).unwrap_or_default() <= tick_of(changed);
        let content = (is_in_tick && file.is_file()).then(content);
        // A time before 1970 cannot be stored.
        let modified = file.modified().unwrap_or(UNIX_EPOCH).max(UNIX_EPOCH);
        let stamp = Stamp::of((file.len(), modified, inode, changed, content));
        FileStamp { stamp, is_settled: !is_in_tick && links == 1, modified, changed }
    }

    /// Reads no content, so a stamp that [`FileStamp::may_hide_change`] must not be kept.
    pub fn at(path: &Path) -> Option<FileStamp> {
        let now = SystemTime::now();
        Some(FileStamp::of(&path.metadata().ok()?, now, || ()))
    }

    /// Whether the file may have changed, or may yet change, after `since` and still have this stamp.
    pub fn may_hide_change(&self, since: SystemTime) -> bool {
        let tick = tick_of(self.changed);
        (since - tick..SystemTime::now() + tick).contains(&self.changed)
    }
}

fn tick_of(time: SystemTime) -> Duration {
    let is_coarse = time.duration_since(UNIX_EPOCH).is_ok_and(|time| time.subsec_nanos() == 0);
    if is_coarse { COARSE_TICK } else { FileStamp::TICK }
}

// Windows gives no time of change that a program cannot set back.
#[cfg(all(test, unix))]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn every_rewrite_changes_the_stamp_even_with_the_same_size_and_time() {
        let folder = tempfile::tempdir().unwrap();
        let (file, mut last) = (folder.path().join("page.md"), None);
        for number in 100..400 {
            fs::write(&file, number.to_string()).unwrap();
            fs::File::options().write(true).open(&file).unwrap().set_modified(UNIX_EPOCH).unwrap();
            let stamp = Some(FileStamp::of(&file.metadata().unwrap(), SystemTime::now(), || number).stamp);
            assert_ne!(std::mem::replace(&mut last, stamp), stamp);
        }
    }
}
