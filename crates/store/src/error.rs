use std::io;
use std::path::{Path, PathBuf};

use ctx_pages::PagePath;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot {action} {}: {cause}", path.display())]
    Io { action: &'static str, path: PathBuf, cause: io::Error },
    #[error("{} is not valid: {cause}. {advice}", path.display())]
    Damaged { path: PathBuf, cause: String, advice: &'static str },
    #[error("{} was written by a newer ctx (format {found}); upgrade ctx to open it", path.display())]
    TooNew { path: PathBuf, found: u32 },
    #[error("another ctx process is holding {}; try again when it has finished", path.display())]
    Busy { path: PathBuf },
    #[error("cannot use {}: {cause}. If it is damaged, move it away; the pages in .contexo do not depend on it", path.display())]
    Database { path: PathBuf, cause: rusqlite::Error },
    #[error(
        "{path} differs only in case from {holder}, and macOS and Windows would keep them in one file; use one spelling, or rename one with `ctx mv`"
    )]
    NameTaken { path: PagePath, holder: PagePath },
    #[error("the search index is damaged ({0}); delete index.db, and it is built again")]
    IndexDamaged(String),
    #[error("cannot use the search index: {0}")]
    IndexUnavailable(String),
    #[error("cannot tell where your home folder is; set HOME")]
    NoHome,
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
