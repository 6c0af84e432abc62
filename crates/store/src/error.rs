use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use ctx_pages::PagePath;
use rusqlite::ErrorCode;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot {action} {}: {cause}{}", path.display(), io_advice(cause, path))]
    Io { action: &'static str, path: PathBuf, cause: io::Error },
    #[error("{} is not valid: {cause}. {advice}", path.display())]
    Damaged { path: PathBuf, cause: String, advice: &'static str },
    #[error("{} was written by a newer ctx (format {found}); upgrade ctx to open it", path.display())]
    TooNew { path: PathBuf, found: u32 },
    #[error("another ctx process is holding {}; try again when it has finished", path.display())]
    Busy { path: PathBuf },
    #[error("cannot use {}: {cause}{}", path.display(), database_advice(cause))]
    Database { path: PathBuf, cause: rusqlite::Error },
    #[error(
        "{path} differs only in case from {holder}, and macOS and Windows would keep them in one file; use one spelling, or rename one with `ctx mv`"
    )]
    NameTaken { path: PagePath, holder: PagePath },
    #[error("the search index is damaged ({0}); delete index.db, and it is built again")]
    IndexDamaged(String),
    #[error("cannot use the search index: {0}")]
    IndexUnavailable(String),
    #[error(
        "{} is a link that came with the repository, and could lead to any file of yours; remove it with `git rm`, adding --cached only if you made it yourself",
        .0.display()
    )]
    BroughtLink(PathBuf),
    #[error("cannot tell where your home folder is; set HOME")]
    NoHome,
}

const MAKE_ROOM: &str = ". Free some disk space, then try again";
const MAKE_WRITABLE: &str = ". Check its owner and permissions, and that its disk is not read-only";

fn io_advice(cause: &io::Error, path: &Path) -> &'static str {
    match cause.kind() {
        ErrorKind::StorageFull | ErrorKind::QuotaExceeded | ErrorKind::FileTooLarge => MAKE_ROOM,
        ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem => MAKE_WRITABLE,
        _ if path.is_symlink() => ". It is a link; remove it",
        _ => "",
    }
}

/// Only a damaged database is to be moved away: it is the one place where reports are kept.
fn database_advice(cause: &rusqlite::Error) -> &'static str {
    match cause.sqlite_error_code() {
        Some(ErrorCode::DiskFull | ErrorCode::SystemIoFailure) => {
            ". Check that its disk has room, then try again"
        }
        Some(ErrorCode::ReadOnly | ErrorCode::CannotOpen | ErrorCode::PermissionDenied) => MAKE_WRITABLE,
        Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked) => {
            ". Another process is using it; try again"
        }
        _ => ". If it is damaged, move it away; the pages in .contexo do not depend on it",
    }
}

/// Names the action and the file in an I/O error.
pub trait IoContext<T> {
    fn during(self, action: &'static str, path: &Path) -> Result<T>;
}

impl<T> IoContext<T> for io::Result<T> {
    fn during(self, action: &'static str, path: &Path) -> Result<T> {
        self.map_err(|cause| Error::Io { action, path: path.to_owned(), cause })
    }
}
