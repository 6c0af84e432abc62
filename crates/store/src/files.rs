//! Reading, replacing and locking files, so that a kill at any instant leaves each one whole.

use std::fs::{self, File, OpenOptions, TryLockError};
use std::io::{self, ErrorKind, Read, Write};
use std::path::Path;
use std::time::{Duration, Instant};

use tempfile::NamedTempFile;

use crate::platform;
pub use crate::platform::private_file;
use crate::{Error, IoContext, Result};

/// No file that is read whole comes near this, though an agent's settings can hold its history.
const MAX_FILE_BYTES: u64 = 256 * 1024 * 1024;
const STAGED_PREFIX: &str = ".ctx-";
const STAGED_SUFFIX: &str = ".tmp";

/// Turns "no such file" into `None`.
pub fn if_present<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        other => other.map(Some),
    }
}

/// What is in `folder`, which need not exist.
pub(crate) fn entries(folder: &Path) -> Result<Vec<fs::DirEntry>> {
    let entries = if_present(fs::read_dir(folder).and_then(Iterator::collect));
    Ok(entries.during("read", folder)?.unwrap_or_default())
}

pub fn read(path: &Path) -> Result<Option<Vec<u8>>> {
    read_with(platform::never_waiting(File::options(), true), path)
}

/// Reads a file that only ctx writes, and so is never a link.
pub(crate) fn read_own(path: &Path) -> Result<Option<Vec<u8>>> {
    read_with(own_file(), path)
}

fn read_with(mut options: OpenOptions, path: &Path) -> Result<Option<Vec<u8>>> {
    let read = |file: File| {
        let size = plain_size(&file)?;
        if size > MAX_FILE_BYTES {
            return Err(io::Error::other("it is larger than 256 MiB; move it away"));
        }
        let mut bytes = Vec::with_capacity(size as usize);
        file.take(size).read_to_end(&mut bytes).map(|_| bytes)
    };
    if_present(options.read(true).open(path).and_then(read)).during("read", path)
}

/// The size of a plain file. A pipe or a device may never end.
pub(crate) fn plain_size(file: &File) -> io::Result<u64> {
    let about = file.metadata()?;
    if about.is_file() {
        Ok(about.len())
    } else {
        Err(io::Error::other("it is not a plain file; move it away"))
    }
}

/// Options for a file that only ctx writes: it is private, and is not opened through a link.
pub(crate) fn own_file() -> OpenOptions {
    platform::never_waiting(private_file(), false)
}

/// Removes the file if there is one.
pub fn remove(path: &Path) -> Result<()> {
    if_present(fs::remove_file(path)).map(drop).during("remove", path)
}

pub fn create_private_dir(path: &Path) -> Result<()> {
    platform::create_private_dir(path).during("create", path)
}

pub fn make_private(folder: &Path) -> Result<()> {
    platform::make_private(folder).during("protect", folder)
}

/// Replaces a file atomically and durably. It keeps its mode, and a link keeps pointing at it.
/// A new file is readable only by its owner.
pub fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    let target = if_present(fs::canonicalize(path));
    target.and_then(|target| replace(target.as_deref().unwrap_or(path), bytes)).during("write", path)
}

/// As [`write`], for a file that only ctx writes. A link in its place is replaced, not followed.
pub fn write_own(path: &Path, bytes: &[u8]) -> Result<()> {
    replace(path, bytes).during("write", path)
}

fn replace(file: &Path, bytes: &[u8]) -> io::Result<()> {
    let staged = stage(file, bytes)?;
    staged.as_file().sync_all()?;
    staged.persist(file)?;
    platform::sync_dir(folder_of(file))
}

/// Replaces a file that can be made again, atomically but without waiting for the disk.
pub fn write_cache(path: &Path, bytes: &[u8]) -> Result<()> {
    stage(path, bytes).and_then(|staged| Ok(staged.persist(path)?)).map(drop).during("write", path)
}

/// Makes a file in `folder` and takes it away again.
pub fn check_writable(folder: &Path) -> Result<()> {
    tempfile::tempfile_in(folder).map(drop).during("write in", folder)
}

/// A temporary file beside `target` that holds `bytes` and has the target's mode.
pub(crate) fn stage(target: &Path, bytes: &[u8]) -> io::Result<NamedTempFile> {
    let staged = stage_new(target, bytes)?;
    if let Some(existing) = if_present(fs::metadata(target))? {
        staged.as_file().set_permissions(existing.permissions())?;
    }
    Ok(staged)
}

/// For a target that does not exist.
pub(crate) fn stage_new(target: &Path, bytes: &[u8]) -> io::Result<NamedTempFile> {
    let mut staged = tempfile::Builder::new()
        .prefix(STAGED_PREFIX)
        .suffix(STAGED_SUFFIX)
        .tempfile_in(folder_of(target))?;
    staged.as_file_mut().write_all(bytes)?;
    Ok(staged)
}

/// Whether the entry is a temporary file that a killed process left, a day or more ago.
pub(crate) fn is_abandoned(entry: &fs::DirEntry) -> bool {
    let age = || entry.metadata().ok()?.modified().ok()?.elapsed().ok();
    entry
        .file_name()
        .to_str()
        .is_some_and(|name| name.starts_with(STAGED_PREFIX) && name.ends_with(STAGED_SUFFIX))
        && age().is_some_and(|age| age > Duration::from_hours(24))
}

pub fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

/// An exclusive lock across processes, released when dropped or when the process dies.
#[derive(Debug)]
pub struct Lock {
    _file: Option<File>,
}

impl Lock {
    /// Stands in where nothing is shared with another process.
    pub(crate) fn needless() -> Lock {
        Lock { _file: None }
    }

    /// Locks `path`, a permanent file that is never renamed, waiting at most `patience`.
    pub fn acquire(path: &Path, patience: Duration) -> Result<Lock> {
        let file = own_file().create(true).write(true).truncate(false).open(path).during("open", path)?;
        let started = Instant::now();
        loop {
            match file.try_lock() {
                Ok(()) => return Ok(Lock { _file: Some(file) }),
                Err(TryLockError::Error(error)) => return Err(error).during("lock", path),
                Err(TryLockError::WouldBlock) if started.elapsed() > patience => {
                    return Err(Error::Busy { path: path.to_owned() });
                }
                Err(TryLockError::WouldBlock) => {
                    let pause = started.elapsed() / 8;
                    std::thread::sleep(pause.clamp(Duration::from_micros(100), Duration::from_millis(20)));
                }
            }
        }
    }
}
