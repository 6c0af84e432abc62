//! `index.db`: a cache of what the pages and sessions say. Nothing in it is the only copy.
//!
//! It has a rollback journal and no write-ahead log, so opening it creates no file. That keeps hooks quick,
//! and lets a process read it from a sandbox.

mod indexing;
mod ledger;
mod library;
mod reading;

use std::hash::{BuildHasher, Hash};
use std::path::{Path, PathBuf};
use std::time::Duration;

use foldhash::quality::FixedState;
use rusqlite::config::DbConfig;
use rusqlite::{Connection, ErrorCode, OpenFlags, Params, Row, Transaction, TransactionBehavior};
use serde::{Deserialize, Serialize};

use crate::files::Lock;
use crate::{Error, Result};
pub use indexing::{Document, Indexing, Known};
pub use ledger::{Basis, LedgerFile, LedgerRow};
pub use library::{Content, Filing, Paged, Subject, Window};
pub use reading::{Criteria, Located, Within};

/// Raise it when the same text would give other terms or another card. A change to the tables counts by itself.
const FORMAT: u32 = 1;
const FILE: &str = "index.db";
/// Long enough for another process to index many gigabytes.
pub const INDEX_PATIENCE: Duration = Duration::from_secs(120);

/// Rows that describe a document go with it. Large values come last, so that a listing never reads them.
const TABLES: &[&str] = &["
    CREATE TABLE corpora (corpus INTEGER PRIMARY KEY, stamp INTEGER NOT NULL);
    CREATE TABLE documents (
        id INTEGER PRIMARY KEY, corpus INTEGER NOT NULL, name TEXT NOT NULL, stamp INTEGER,
        kind TEXT, agent TEXT, tags TEXT, time INTEGER, card TEXT
    );
    CREATE UNIQUE INDEX documents_by_name ON documents (corpus, name, stamp);
    CREATE TABLE parts (
        segment INTEGER, number INTEGER, document INTEGER NOT NULL, name TEXT NOT NULL, stamp INTEGER NOT NULL,
        places BLOB NOT NULL, PRIMARY KEY (segment, number)
    );
    CREATE INDEX parts_by_document ON parts (document);
    CREATE TABLE dead_parts (segment INTEGER, number INTEGER, PRIMARY KEY (segment, number)) WITHOUT ROWID;
    CREATE TABLE segments (
        id INTEGER PRIMARY KEY, corpus INTEGER NOT NULL, size INTEGER, parts INTEGER NOT NULL,
        outline BLOB NOT NULL, vocabulary TEXT NOT NULL
    );
    CREATE TABLE blocks (segment INTEGER, first TEXT, terms BLOB NOT NULL, PRIMARY KEY (segment, first));
", library::TABLES];

/// Each is brought up to date on its own.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Corpus {
    Pages,
    Sessions,
}

/// Differs when what it stands for has changed. Stamps are only ever compared for equality.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Stamp(i64);

impl Stamp {
    pub fn of(value: impl Hash) -> Stamp {
        Stamp(FixedState::default().hash_one(value).cast_signed())
    }

    pub fn to_bytes(self) -> [u8; 8] {
        self.0.to_le_bytes()
    }

    /// The stamp of a set, in whatever order.
    pub fn of_all(stamps: impl Iterator<Item = Stamp>) -> Stamp {
        Stamp(stamps.fold(0, |sum, stamp| sum.wrapping_add(stamp.0)))
    }
}

pub struct Index {
    connection: Connection,
    /// `None` for one that is only in this process's memory.
    path: Option<PathBuf>,
    tables: &'static [&'static str],
    version: i32,
    patience: Duration,
}

impl Index {
    /// Opens the index in `folder`, emptied if another version or another checkout wrote it.
    /// `patience` bounds each wait for another process.
    pub fn open(folder: &Path, root: &Path, patience: Duration) -> Result<Index> {
        let index = Index::connect(Some(folder.join(FILE)), root, patience)?;
        index.prepare()?;
        Ok(index)
    }

    /// An index in this process's memory, for when the disk cannot be written. It starts from the one in `folder`
    /// if that can be read.
    pub fn scratch(folder: Option<&Path>, root: &Path) -> Result<Index> {
        let mut index = Index::connect(None, root, Duration::ZERO)?;
        let copy = |folder: &Path| {
            let source = Connection::open_with_flags(folder.join(FILE), OpenFlags::SQLITE_OPEN_READ_ONLY)?;
            rusqlite::backup::Backup::new(&source, &mut index.connection)?.step(-1)
        };
        // What cannot be copied is indexed again.
        let _ = folder.map(copy);
        index.prepare()?;
        Ok(index)
    }

    /// Leaves no byte of what the index in `folder` held, even if it is damaged or open elsewhere.
    pub fn erase(folder: &Path) -> Result<()> {
        if !folder.join(FILE).exists() {
            return Ok(());
        }
        let index = Index::connect(Some(folder.join(FILE)), folder, INDEX_PATIENCE)?;
        let _lock = index.lock()?;
        index.reset()
    }

    /// Starts again from nothing, for an index that has turned out to be damaged.
    pub fn clear(&self) -> Result<()> {
        self.lock().and_then(|_lock| self.reset())?;
        self.prepare()
    }

    fn connect(path: Option<PathBuf>, root: &Path, patience: Duration) -> Result<Index> {
        let connection = path.as_ref().map_or_else(Connection::open_in_memory, Connection::open);
        let version = Stamp::of((FORMAT, env!("CARGO_PKG_VERSION"), TABLES, root)).0 as i32;
        let index =
            Index { connection: connection.map_err(failure)?, path, tables: TABLES, version, patience };
        index.run(|db| db.busy_timeout(patience))?;
        index.connection.set_prepared_statement_cache_capacity(48);
        Ok(index)
    }

    fn prepare(&self) -> Result<()> {
        let is_ours = || match self.run(|db| db.pragma_query_value(None, "user_version", |row| row.get(0))) {
            Err(Error::IndexDamaged(_)) => Ok(false),
            found => found.map(|found: i32| found == self.version),
        };
        if is_ours()? {
            return Ok(());
        }
        let _lock = self.lock()?;
        if is_ours()? {
            return Ok(());
        }
        self.reset()?;
        self.write(|| {
            self.run(|db| {
                self.tables.iter().try_for_each(|tables| db.execute_batch(tables))?;
                db.pragma_update(None, "user_version", self.version)
            })
        })
    }

    fn reset(&self) -> Result<()> {
        self.run(|db| {
            db.set_db_config(DbConfig::SQLITE_DBCONFIG_RESET_DATABASE, true)?;
            db.execute_batch("VACUUM")?;
            db.set_db_config(DbConfig::SQLITE_DBCONFIG_RESET_DATABASE, false).map(drop)
        })
    }

    /// Held by whoever changes the index, across all of their transactions.
    fn lock(&self) -> Result<Option<Lock>> {
        self.path.as_ref().map(|path| Lock::acquire(&path.with_extension("lock"), self.patience)).transpose()
    }

    /// Runs `work` on the index as it is at one instant.
    pub fn read<T, E: From<Error>>(&self, work: impl FnOnce() -> Result<T, E>) -> Result<T, E> {
        let _snapshot = self.run(|db| Transaction::new_unchecked(db, TransactionBehavior::Deferred))?;
        work()
    }

    /// Runs `work` as one change. If it fails, nothing has changed.
    pub fn write<T, E: From<Error>>(&self, work: impl FnOnce() -> Result<T, E>) -> Result<T, E> {
        let transaction = self.run(|db| Transaction::new_unchecked(db, TransactionBehavior::Immediate))?;
        let outcome = work()?;
        transaction.commit().map_err(failure)?;
        Ok(outcome)
    }

    fn run<'a, T>(&'a self, work: impl FnOnce(&'a Connection) -> rusqlite::Result<T>) -> Result<T> {
        work(&self.connection).map_err(failure)
    }

    fn execute(&self, sql: &str, values: impl Params) -> Result<()> {
        self.run(|db| db.prepare_cached(sql)?.execute(values).map(drop))
    }

    fn rows<T, Rows: FromIterator<T>>(
        &self,
        sql: &str,
        values: impl Params,
        read: impl FnMut(&Row) -> rusqlite::Result<T>,
    ) -> Result<Rows> {
        self.run(|db| db.prepare_cached(sql)?.query_map(values, read)?.collect())
    }

    fn first<T>(
        &self,
        sql: &str,
        values: impl Params,
        read: impl FnMut(&Row) -> rusqlite::Result<T>,
    ) -> Result<Option<T>> {
        self.run(|db| db.prepare_cached(sql)?.query_map(values, read)?.next().transpose())
    }
}

/// Whatever is not the machine's doing means that the file does not hold what was written.
fn failure(cause: rusqlite::Error) -> Error {
    use ErrorCode::*;
    match cause.sqlite_error_code() {
        Some(
            DatabaseBusy | DatabaseLocked | ReadOnly | CannotOpen | DiskFull | SystemIoFailure
            | PermissionDenied | OutOfMemory,
        ) => Error::IndexUnavailable(cause.to_string()),
        _ => Error::IndexDamaged(cause.to_string()),
    }
}

impl From<ctx_search::Damaged> for Error {
    fn from(_: ctx_search::Damaged) -> Error {
        Error::IndexDamaged("a checksum is wrong".to_owned())
    }
}
