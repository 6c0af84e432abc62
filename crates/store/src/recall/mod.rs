//! What the recall hook reads and writes: plain files beside `memory.db`, which costs too much to open there.

mod given;
mod shelf;
mod trail;

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

pub use given::{Given, GivenLog, Kind};
pub use shelf::Shelf;
pub use trail::{Trail, Visit};

use crate::files::{self, Lock};
use crate::{IoContext, Layout, Memory, Result, UserDirs, memory_folder, open_memory};

const FOLDER: &str = "recall";
/// Names the checkout that the files are about, since a copy of one starts with the same project id.
const OWNER: &str = "owner";

/// A job whose last run is remembered.
#[derive(Debug, Clone, Copy)]
pub enum Chore {
    Scan,
    Refresh,
    Pull,
}

/// One project's recall files.
#[derive(Debug, Clone)]
pub struct RecallFiles {
    folder: PathBuf,
}

impl RecallFiles {
    /// Opens the memory only the first time, and after the checkout has been moved or copied.
    pub fn open(layout: &Layout, user: &UserDirs) -> Result<RecallFiles> {
        let root = layout.root().as_os_str().as_encoded_bytes();
        let known = memory_folder(layout, user)?.map(|folder| RecallFiles::beside(&folder));
        match known {
            Some(known) if fs::read(known.folder.join(OWNER)).is_ok_and(|owner| owner == root) => Ok(known),
            _ => {
                let found = open_memory(layout, user)?.recall_files();
                files::create_private_dir(&found.given_folder())?;
                files::write(&found.folder.join(OWNER), root)?;
                Ok(found)
            }
        }
    }

    fn beside(memory_folder: &Path) -> RecallFiles {
        RecallFiles { folder: memory_folder.join(FOLDER) }
    }

    /// Whether anything was ever recalled here. Until then there is nothing to keep up to date.
    pub fn exist(&self) -> bool {
        self.folder.is_dir()
    }

    pub fn lock(&self, name: &str, patience: Duration) -> Result<Lock> {
        Lock::acquire(&self.folder.join(format!("{name}.lock")), patience)
    }

    pub fn last_begun(&self, chore: Chore) -> Option<SystemTime> {
        fs::metadata(self.chore_file(chore)).ok()?.modified().ok()
    }

    pub fn note_begun(&self, chore: Chore, at: SystemTime) -> Result<()> {
        let path = self.chore_file(chore);
        let file = files::private_file().create(true).write(true).truncate(false).open(&path);
        file.and_then(|file| file.set_modified(at)).during("write", &path)
    }

    /// Where the verdicts of one working tree are kept.
    pub fn ledger_file(&self, worktree: u64) -> PathBuf {
        self.folder.join(format!("anchors-{worktree:016x}.db"))
    }

    fn chore_file(&self, chore: Chore) -> PathBuf {
        self.folder.join(match chore {
            Chore::Scan => "scanned",
            Chore::Refresh => "refreshed",
            Chore::Pull => "pulled",
        })
    }
}

impl Memory {
    pub fn recall_files(&self) -> RecallFiles {
        RecallFiles::beside(self.folder())
    }

    /// Drops the part of the brief that came from rows which have changed. A borrowed memory's never do on disk.
    pub(crate) fn outdate(&self, shelf: Shelf) -> Result<()> {
        if self.is_borrowed() { Ok(()) } else { self.recall_files().discard(shelf) }
    }
}
