//! Keeps the turns of each agent session in a JSONL file.
//!
//! A hook comes here on every turn while the agent waits, so the usual cost is one look at the end of
//! the file and one appended line, with no fsync. A database would be easier to query, but the hook
//! would pay to open it each time.
//!
//! Text arrives here already redacted and cut. Readers take no lock: files only grow or are replaced whole.

mod buffer;
mod fence;
pub(crate) mod lines;
mod prune;
mod record;
mod session_id;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

pub use buffer::Buffer;
pub use fence::Fence;
pub use record::{Record, Truncation};
pub use session_id::SessionId;

use crate::files::{self, Lock, entries, if_present};
use crate::platform::private_dir;
use crate::{Error, IoContext, Layout, Result};

const TURNS: &str = "jsonl";
const PROMPTS: &str = "prompt";
const SUPERSEDED: &str = "superseded";

/// One lock serves all sessions: it is held for microseconds, and one per session could never be removed safely.
const LOCK: &str = ".lock";
/// Well under the timeout of the installed hooks.
const PATIENCE: Duration = Duration::from_secs(4);

/// A buffer that has not been distilled yet.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Pending {
    pub session: SessionId,
    pub modified: SystemTime,
}

/// The buffers of one project.
#[derive(Debug, Clone)]
pub struct Buffers {
    store: PathBuf,
    folder: PathBuf,
    fences: PathBuf,
}

impl Buffers {
    pub fn new(layout: &Layout) -> Buffers {
        Buffers {
            store: layout.store().to_owned(),
            folder: layout.pending_dir(),
            fences: layout.sync_dir().join("fences"),
        }
    }

    /// The pending buffers, most recently written first.
    pub fn pending(&self) -> Result<Vec<Pending>> {
        let mut pending = Vec::new();
        for entry in entries(&self.folder)? {
            let name = entry.file_name();
            let Some((stem, TURNS)) = name.to_str().and_then(|name| name.rsplit_once('.')) else { continue };
            let session = SessionId::new(stem);
            if session.as_str() == stem
                && let Some(modified) = modified_if_file(&entry)?
            {
                pending.push(Pending { session, modified });
            }
        }
        pending.sort_by(|a, b| b.modified.cmp(&a.modified).then_with(|| a.session.cmp(&b.session)));
        Ok(pending)
    }

    /// The session's pending records, oldest first.
    pub fn records(&self, session: &SessionId) -> Result<Vec<Record>> {
        lines::read_all(&self.file(session, TURNS))
    }

    /// Moves the records up to `through_turn` to the archive. Later turns stay pending.
    pub fn archive(&self, session: &SessionId, through_turn: u64) -> Result<()> {
        self.lock(session)?.archive(through_turn)
    }

    /// Whether a prompt of this session awaits its reply.
    pub fn is_mid_turn(&self, session: &SessionId) -> bool {
        self.file(session, PROMPTS).exists()
    }

    /// When each session's buffer, sidecars or archive were last written.
    pub fn last_writes(&self) -> Result<BTreeMap<SessionId, SystemTime>> {
        let mut writes = BTreeMap::new();
        for entry in [entries(&self.folder)?, entries(&self.archive_folder())?].iter().flatten() {
            let name = entry.file_name();
            if let Some((stem, TURNS | PROMPTS | SUPERSEDED)) =
                name.to_str().and_then(|name| name.rsplit_once('.'))
                && let Some(modified) = modified_if_file(entry)?
            {
                let latest = writes.entry(SessionId::new(stem)).or_insert(modified);
                *latest = modified.max(*latest);
            }
        }
        Ok(writes)
    }

    /// The latest turn that has been distilled.
    pub fn last_archived(&self, session: &SessionId) -> Result<Option<Record>> {
        lines::find_last(&self.archive_file(session), 1, |_| true)
    }

    /// The session's first turn and at most `most` from its end, distilled or not, without reading the rest.
    pub fn ends(&self, session: &SessionId, most: usize) -> Result<Vec<Record>> {
        let (archive, pending) = (self.archive_file(session), self.file(session, TURNS));
        let mut turns = lines::read_end(&pending, most)?;
        turns.extend(lines::read_end(&archive, most - turns.len())?);
        let first = [lines::read_start(&archive)?, lines::read_start(&pending)?]
            .concat()
            .into_iter()
            .find(Record::is_turn);
        turns.extend(first.filter(|first| !turns.contains(first)));
        turns.reverse();
        Ok(turns)
    }

    /// Deletes the session's buffer, sidecars and archive.
    pub fn erase(&self, session: &SessionId) -> Result<()> {
        let _lock = self.lock_folder()?;
        [TURNS, PROMPTS, SUPERSEDED].iter().try_for_each(|kind| files::remove(&self.file(session, kind)))?;
        files::remove(&self.archive_file(session))
    }

    /// Whether the agent's process has moved on from this session to another, as after `/clear`.
    pub fn is_superseded(&self, session: &SessionId) -> bool {
        self.file(session, SUPERSEDED).exists()
    }

    /// The session's buffer, for writing. Other writers wait until it is dropped.
    pub fn lock<'a>(&'a self, session: &'a SessionId) -> Result<Buffer<'a>> {
        Ok(Buffer::new(self, session, self.lock_folder()?))
    }

    fn lock_folder(&self) -> Result<Lock> {
        let path = self.folder.join(LOCK);
        match Lock::acquire(&path, PATIENCE) {
            Err(Error::Io { cause, .. }) if cause.kind() == ErrorKind::NotFound => {
                self.create_in_store(&self.folder)?;
                Lock::acquire(&path, PATIENCE)
            }
            outcome => outcome,
        }
    }

    /// Creates `folder` and those above it, but never the store: whoever deleted that meant it.
    fn create_in_store(&self, folder: &Path) -> Result<()> {
        if let Some(parent) = folder.parent().filter(|parent| *parent != self.store) {
            self.create_in_store(parent)?;
        }
        match private_dir().create(folder) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => Ok(()),
            outcome => outcome.during("create", folder),
        }
    }

    fn file(&self, session: &SessionId, extension: &str) -> PathBuf {
        self.folder.join(format!("{session}.{extension}"))
    }

    fn archive_folder(&self) -> PathBuf {
        self.folder.join("_archive")
    }

    fn archive_file(&self, session: &SessionId) -> PathBuf {
        self.archive_folder().join(format!("{session}.{TURNS}"))
    }
}

/// When the entry was last written, unless it is not a file or another process has just removed it.
fn modified_if_file(entry: &fs::DirEntry) -> Result<Option<SystemTime>> {
    let modified = || {
        if_present(entry.metadata())?.filter(fs::Metadata::is_file).map(|file| file.modified()).transpose()
    };
    modified().during("read", &entry.path())
}
