//! Keeps the parts of the brief ready made, so that its cost does not grow with the store.
//!
//! A part is dropped by whatever changes the rows that it came from, and ignored once a file that it came
//! from has changed. It is made and dropped under one lock, so none outlives the removal of its text.

use std::fs;
use std::io::Write;
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::RecallFiles;
use crate::{FileStamp, IoContext, Result, files};

/// Any other version's part is made again.
const VERSION: &str = concat!("1 ", env!("CARGO_PKG_VERSION"));
/// Long enough for another process to make a part.
const PATIENCE: Duration = Duration::from_secs(30);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Shelf {
    Sessions,
    Reports,
    Pages,
}

#[derive(Serialize, Deserialize)]
struct Stored<T> {
    version: String,
    sources: Vec<(PathBuf, Option<FileStamp>)>,
    part: T,
}

impl Shelf {
    fn name(self) -> &'static str {
        match self {
            Shelf::Sessions => "sessions",
            Shelf::Reports => "reports",
            Shelf::Pages => "pages",
        }
    }
}

impl RecallFiles {
    /// The part, if it is there and up to date. One that is half written does not parse.
    pub fn shelved<T: DeserializeOwned>(&self, shelf: Shelf) -> Option<T> {
        let stored = self.stored(shelf)?;
        stored.sources.iter().all(|(path, stamp)| FileStamp::at(path) == *stamp).then_some(stored.part)
    }

    /// The part as it was last made, whatever has changed since.
    pub fn last_shelved<T: DeserializeOwned>(&self, shelf: Shelf) -> Option<T> {
        Some(self.stored(shelf)?.part)
    }

    fn stored<T: DeserializeOwned>(&self, shelf: Shelf) -> Option<Stored<T>> {
        let stored: Stored<T> = serde_json::from_slice(&fs::read(self.shelf_file(shelf)).ok()?).ok()?;
        (stored.version == VERSION).then_some(stored)
    }

    /// Makes a part, and keeps it if that is safe. `make` also names the files and folders that it came from.
    pub fn shelve<T: Serialize, E>(
        &self,
        shelf: Shelf,
        make: impl FnOnce() -> Result<(T, Vec<PathBuf>), E>,
    ) -> Result<T, E> {
        let (lock, started) = (self.lock(shelf.name(), Duration::ZERO), SystemTime::now());
        let (part, sources) = make()?;
        let sources: Vec<_> = sources.into_iter().map(|path| (FileStamp::at(&path), path)).collect();
        if lock.is_ok() && !sources.iter().flat_map(|(stamp, _)| stamp).any(|it| it.may_hide_change(started))
        {
            let sources = sources.into_iter().map(|(stamp, path)| (path, stamp)).collect();
            // Without it the next brief is only slower.
            let _ = self.write_part(shelf, &Stored { version: VERSION.to_owned(), sources, part: &part });
        }
        Ok(part)
    }

    pub fn discard(&self, shelf: Shelf) -> Result<()> {
        if !self.exist() {
            return Ok(());
        }
        let _lock = self.lock(shelf.name(), PATIENCE)?;
        files::remove(&self.shelf_file(shelf))
    }

    /// A new file, because some file systems flush one that replaces another.
    fn write_part(&self, shelf: Shelf, stored: &impl Serialize) -> Result<()> {
        let path = self.shelf_file(shelf);
        files::remove(&path)?;
        let file = files::private_file().write(true).create_new(true).open(&path);
        file.and_then(|mut file| file.write_all(&serde_json::to_vec(stored)?)).during("write", &path)
    }

    fn shelf_file(&self, shelf: Shelf) -> PathBuf {
        self.folder.join(format!("{}.json", shelf.name()))
    }
}
