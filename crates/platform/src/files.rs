//! The few file operations that differ between operating systems.

use std::fs::{DirBuilder, Metadata, OpenOptions};
use std::io;
use std::path::Path;
use std::time::{SystemTime, UNIX_EPOCH};

/// A file's number, how many names it has, and when it last changed by a clock that programs cannot set back.
#[cfg(unix)]
pub fn identity(file: &Metadata) -> (u64, u64, SystemTime) {
    use std::os::unix::fs::MetadataExt;
    let changed = std::time::Duration::new(file.ctime().max(0).cast_unsigned(), file.ctime_nsec() as u32);
    (file.ino(), file.nlink(), UNIX_EPOCH + changed)
}

#[cfg(not(unix))]
pub fn identity(file: &Metadata) -> (u64, u64, SystemTime) {
    (0, 1, file.modified().unwrap_or(UNIX_EPOCH))
}

/// Creates `path` and its parents so that only their owner can enter them.
pub fn create_private_dir(path: &Path) -> io::Result<()> {
    private_dir().recursive(true).create(path)
}

/// Options under which only its owner can enter a newly created folder.
pub fn private_dir() -> DirBuilder {
    #[cfg_attr(not(unix), expect(unused_mut))]
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder
}

/// Options under which a newly created file is readable only by its owner.
pub fn private_file() -> OpenOptions {
    #[cfg_attr(not(unix), expect(unused_mut))]
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options
}

/// Makes the names in a folder survive a power cut. Windows has no such call and needs none.
pub fn sync_dir(path: &Path) -> io::Result<()> {
    if cfg!(unix) { std::fs::File::open(path)?.sync_all() } else { Ok(()) }
}

/// Swaps two files in one step. Returns false where the system or the file system cannot.
#[cfg(any(target_os = "linux", target_os = "macos"))]
pub fn exchange(first: &Path, second: &Path) -> io::Result<bool> {
    use rustix::fs::{CWD, RenameFlags, renameat_with};
    use rustix::io::Errno;

    match renameat_with(CWD, first, CWD, second, RenameFlags::EXCHANGE) {
        Err(Errno::INVAL | Errno::NOSYS | Errno::NOTSUP) => Ok(false),
        outcome => Ok(outcome.map(|()| true)?),
    }
}

#[cfg(not(any(target_os = "linux", target_os = "macos")))]
pub fn exchange(_first: &Path, _second: &Path) -> io::Result<bool> {
    Ok(false)
}

/// Flushes the whole file system that holds `folder`. Returns false where the system cannot.
#[cfg(target_os = "linux")]
pub fn sync_file_system(folder: &Path) -> io::Result<bool> {
    Ok(rustix::fs::syncfs(std::fs::File::open(folder)?).map(|()| true)?)
}

#[cfg(not(target_os = "linux"))]
pub fn sync_file_system(_folder: &Path) -> io::Result<bool> {
    Ok(false)
}

/// Takes away everyone else's rights to an existing folder.
pub fn make_private(folder: &Path) -> io::Result<()> {
    #[cfg(unix)]
    std::fs::set_permissions(folder, std::os::unix::fs::PermissionsExt::from_mode(0o700))?;
    #[cfg(not(unix))]
    let _ = folder;
    Ok(())
}

/// `options` under which opening a pipe does not wait for its other end, and a link is followed only if asked.
#[cfg(unix)]
pub fn never_waiting(mut options: OpenOptions, follows_link: bool) -> OpenOptions {
    use rustix::fs::OFlags;
    let flags = if follows_link { OFlags::NONBLOCK } else { OFlags::NONBLOCK | OFlags::NOFOLLOW };
    std::os::unix::fs::OpenOptionsExt::custom_flags(&mut options, flags.bits().cast_signed());
    options
}

/// Git for Windows checks a link out as a plain file unless it is told otherwise.
#[cfg(not(unix))]
pub fn never_waiting(options: OpenOptions, _follows_link: bool) -> OpenOptions {
    options
}
