//! Tells whether a file has changed, mostly without reading it.

use std::fs::Metadata;
use std::hash::Hash;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use crate::index::Stamp;
use crate::platform;

/// File systems take their times from a clock that ticks at least this often, unless they keep whole seconds.
const FINE_TICK: Duration = Duration::from_millis(20);
const COARSE_TICK: Duration = Duration::from_secs(2);

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct FileStamp {
    pub stamp: Stamp,
    /// False if the file could change unannounced: within the same tick, or under another name.
    pub is_settled: bool,
}

impl FileStamp {
    /// `now` is from before the look at the file. The next change to a file that changed in this very tick would
    /// leave no trace, so of such a file the content counts too.
    pub fn of<Content: Hash>(
        file: &Metadata,
        now: SystemTime,
        content: impl FnOnce() -> Content,
    ) -> FileStamp {
        let (inode, links, changed) = platform::identity(file);
        let is_in_tick = is_in_tick(changed, now);
        let content = (is_in_tick && file.is_file()).then(content);
        let stamp = Stamp::of((file.len(), file.modified().ok(), inode, changed, content));
        FileStamp { stamp, is_settled: !is_in_tick && links == 1 }
    }
}

fn is_in_tick(changed: SystemTime, now: SystemTime) -> bool {
    let is_coarse = changed.duration_since(UNIX_EPOCH).is_ok_and(|time| time.subsec_nanos() == 0);
    now.duration_since(changed).unwrap_or_default() <= if is_coarse { COARSE_TICK } else { FINE_TICK }
}

#[cfg(test)]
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
