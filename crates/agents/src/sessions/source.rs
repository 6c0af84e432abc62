//! One file, or one session of a database, and how to tell that it has changed.

use std::fmt::Display;
use std::fs::{self, File, Metadata};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use crate::jsonl::LinesForward;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Source {
    pub path: PathBuf,
    /// The one session to read at `path`. Of an agent's sources that name the same session, only the first is read.
    pub session: Option<String>,
    /// Where the agent ran, when `find` knows it and the source itself does not say.
    pub cwd: Option<PathBuf>,
    /// Further places that hold parts of the same session. The stamp covers them.
    pub others: Vec<Source>,
    pub stamp: Stamp,
}

impl Source {
    pub fn new(path: impl Into<PathBuf>, stamp: Stamp) -> Source {
        Source { path: path.into(), session: None, cwd: None, others: Vec::new(), stamp }
    }

    /// The source that is the file at `path`, if a regular file is there.
    pub fn file(path: impl Into<PathBuf>) -> Option<Source> {
        let path = path.into();
        let stamp = Stamp::of_file(&path)?;
        Some(Source::new(path, stamp))
    }

    pub fn of_session(self, id: impl Into<String>) -> Source {
        Source { session: Some(id.into()), ..self }
    }

    pub fn in_folder(self, cwd: impl Into<PathBuf>) -> Source {
        Source { cwd: Some(cwd.into()), ..self }
    }

    pub fn with(mut self, other: Source) -> Source {
        self.stamp = self.stamp.and(other.stamp.clone());
        self.others.push(other);
        self
    }

    /// The file's lines, unpacked if its name ends in `.zst`.
    pub fn lines(&self) -> io::Result<LinesForward<Box<dyn Read>>> {
        self.lines_from(0)
    }

    /// `offset` must be 0 for a packed file.
    pub(super) fn lines_from(&self, offset: u64) -> io::Result<LinesForward<Box<dyn Read>>> {
        let mut file = File::open(&self.path)?;
        file.seek(SeekFrom::Start(offset))?;
        let bytes: Box<dyn Read> =
            if self.is_packed() { Box::new(zstd::Decoder::new(file)?) } else { Box::new(file) };
        Ok(LinesForward::new(bytes, offset))
    }

    pub(super) fn is_packed(&self) -> bool {
        self.path.extension().is_some_and(|extension| extension == "zst")
    }
}

/// Anything that is different after a source has changed. Stamps are only ever compared for equality.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Stamp(String);

impl Stamp {
    /// From what a database says, such as a session's count of rows and its last change.
    pub fn of(value: impl Display) -> Stamp {
        Stamp(value.to_string())
    }

    /// `None` unless `path` is a regular file: opening a pipe would wait for ever.
    pub fn of_file(path: &Path) -> Option<Stamp> {
        fs::metadata(path).ok().filter(Metadata::is_file).as_ref().map(Stamp::of_metadata)
    }

    /// Covers the write-ahead log, where a database's latest changes are.
    pub fn of_database(path: &Path) -> Option<Stamp> {
        let log = Stamp::of_file(&super::sqlite::beside(path, "-wal"));
        Some(Stamp::of_file(path)?.and(log.unwrap_or(Stamp::of("-"))))
    }

    pub fn of_metadata(metadata: &Metadata) -> Stamp {
        let modified = metadata.modified().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok());
        Stamp(format!("{}@{}", metadata.len(), modified.unwrap_or_default().as_nanos()))
    }

    /// A stamp that changes when either does.
    pub fn and(self, other: Stamp) -> Stamp {
        Stamp(self.0 + "+" + &other.0)
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}
