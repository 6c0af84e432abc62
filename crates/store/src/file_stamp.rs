//! Tells whether a file has changed, mostly without reading it.

use std::fs::{self, Metadata};
use std::io;
use std::path::Path;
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
    /// Also hashes the content of a file that changed in this very tick, since its next change would leave no trace.
    pub fn of(file: &Path, most_bytes: u64) -> io::Result<FileStamp> {
        let (now, metadata) = (SystemTime::now(), fs::symlink_metadata(file)?);
        let (inode, links, changed) = platform::identity(&metadata);
        let is_in_tick = is_in_tick(changed, now);
        let content = (is_in_tick && is_small_file(&metadata, most_bytes)).then(|| fs::read(file).ok());
        let stamp =
            Stamp::of((file.as_os_str(), metadata.len(), metadata.modified().ok(), inode, changed, content));
        Ok(FileStamp { stamp, is_settled: !is_in_tick && links == 1 })
    }
}

fn is_small_file(metadata: &Metadata, most_bytes: u64) -> bool {
    metadata.is_file() && metadata.len() <= most_bytes
}

fn is_in_tick(changed: SystemTime, now: SystemTime) -> bool {
    let is_coarse = changed.duration_since(UNIX_EPOCH).is_ok_and(|time| time.subsec_nanos() == 0);
    let distance = now.duration_since(changed).unwrap_or_else(|ahead| ahead.duration());
    distance <= if is_coarse { COARSE_TICK } else { FINE_TICK }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_rewrite_changes_the_stamp_even_with_the_same_size_and_time() {
        let folder = tempfile::tempdir().unwrap();
        let (file, mut last) = (folder.path().join("page.md"), None);
        for number in 100..400 {
            fs::write(&file, number.to_string()).unwrap();
            fs::File::options().write(true).open(&file).unwrap().set_modified(UNIX_EPOCH).unwrap();
            let stamp = Some(FileStamp::of(&file, 100).unwrap().stamp);
            assert_ne!(std::mem::replace(&mut last, stamp), stamp);
        }
    }
}
