//! `memory.db`: what must outlive the checkout's ignored files.
//!
//! It lives in the user's data folder, because `git clean -xfd` deletes `.contexo` and because
//! SQLite's WAL is unsafe on the folders that containers share with their host.

mod erase;
mod facts;
mod pages;
pub mod parsed;
pub mod reported;

use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use ctx_agents::sessions::sqlite::open_read_only;
use rusqlite::backup::Backup;
use rusqlite::{Connection, Transaction, TransactionBehavior};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::files::{self, Lock};
use crate::index::Stamp;
use crate::{Error, IoContext, Result};
pub use facts::Fact;

const FILE: &str = "memory.db";
/// A borrowed memory up to this size is copied, so that new sessions can be read into it.
const LARGEST_COPY: u64 = 64 << 20;
const PATIENCE: Duration = Duration::from_secs(30);

/// Each entry takes the database from the format at its index to the next. Released ones never change.
const MIGRATIONS: &[&str] = &[FACTS_AND_PAGES, reported::TABLES, parsed::TABLES];

const FACTS_AND_PAGES: &str = "
    CREATE TABLE facts (name TEXT PRIMARY KEY, json TEXT NOT NULL) STRICT;
    CREATE TABLE pages (path TEXT PRIMARY KEY, draft_mark TEXT, json TEXT NOT NULL) STRICT;
    CREATE INDEX drafts ON pages (path, draft_mark) WHERE draft_mark IS NOT NULL;
";

/// Random, so that a memory which was restored or made anew never repeats one.
#[derive(Serialize, Deserialize)]
struct SessionsChanged(#[serde(with = "hex")] [u8; 16]);

impl Fact for SessionsChanged {
    const NAME: &'static str = "sessions_changed";
}

pub struct Memory {
    connection: Connection,
    path: PathBuf,
    /// Nothing that is done to it reaches the disk.
    is_borrowed: bool,
}

impl Memory {
    /// Opens the memory in `folder`, creating both if need be.
    pub fn open(folder: &Path) -> Result<Memory> {
        files::create_private_dir(folder)?;
        let path = folder.join(FILE);
        let connection =
            Connection::open(&path).map_err(|cause| Error::Database { path: path.clone(), cause })?;
        let memory = Memory { connection, path, is_borrowed: false };
        // Two processes that switch a new database to WAL at once fail without waiting, so they queue here.
        let _lock = Lock::acquire(&folder.join("open.lock"), PATIENCE)?;
        let found = memory.run(|db| {
            db.busy_timeout(PATIENCE)?;
            db.set_prepared_statement_cache_capacity(64);
            db.execute_batch(
                "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON",
            )?;
            db.query_row("PRAGMA user_version", [], |row| row.get::<_, u32>(0))
        })?;
        let Some(pending) = MIGRATIONS.get(found as usize..) else {
            return Err(Error::TooNew { path: memory.path, found });
        };
        if !pending.is_empty() {
            memory.write(|db| {
                pending.iter().try_for_each(|migration| db.execute_batch(migration))?;
                db.pragma_update(None, "user_version", MIGRATIONS.len() as u32)
            })?;
        }
        Ok(memory)
    }

    /// Opens the memory in `folder` without writing a byte.
    pub(crate) fn borrow(folder: &Path) -> Result<Memory> {
        let path = folder.join(FILE);
        let size = path.metadata().during("read", &path)?.len();
        let connection = open_read_only(&path).map_err(io::Error::other).during("read", &path)?;
        let mut memory = Memory { connection, path, is_borrowed: true };
        let found: u32 = memory.run(|db| db.query_row("PRAGMA user_version", [], |row| row.get(0)))?;
        let pending =
            MIGRATIONS.get(found as usize..).ok_or(Error::TooNew { path: memory.path.clone(), found })?;
        if size <= LARGEST_COPY {
            memory.connection = memory.run(|db| {
                let mut copy = Connection::open_in_memory()?;
                Backup::new(db, &mut copy)?.run_to_completion(i32::MAX, Duration::from_millis(10), None)?;
                Ok(copy)
            })?;
        }
        memory.run(|db| pending.iter().try_for_each(|migration| db.execute_batch(migration)))?;
        Ok(memory)
    }

    pub fn is_borrowed(&self) -> bool {
        self.is_borrowed
    }

    /// Differs after any change to the sessions, parsed or reported.
    pub fn sessions_stamp(&self) -> Result<Stamp> {
        Ok(Stamp::of(self.fact::<SessionsChanged>()?.map(|changed| changed.0)))
    }

    pub(crate) fn folder(&self) -> &Path {
        files::folder_of(&self.path)
    }

    /// Takes a lock that belongs to the memory, wherever the checkout is.
    pub fn lock(&self, name: &str, patience: Duration) -> Result<Lock> {
        if self.is_borrowed {
            return Ok(Lock::needless());
        }
        Lock::acquire(&self.path.with_file_name(format!("{name}.lock")), patience)
    }

    fn transaction<T, E: From<Error>>(
        &self,
        behavior: TransactionBehavior,
        work: impl FnOnce() -> Result<T, E>,
    ) -> Result<T, E> {
        let transaction = self.run(|_| Transaction::new_unchecked(&self.connection, behavior))?;
        let (changes, outcome) = (self.connection.total_changes(), work()?);
        if self.connection.total_changes() != changes {
            self.set_fact(&SessionsChanged(crate::random_bytes()))?;
        }
        self.run(|_| transaction.commit())?;
        Ok(outcome)
    }

    fn run<T>(&self, work: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Result<T> {
        work(&self.connection).map_err(|cause| Error::Database { path: self.path.clone(), cause })
    }

    fn write(&self, work: impl FnOnce(&Connection) -> rusqlite::Result<()>) -> Result<()> {
        self.run(|db| {
            let transaction = Transaction::new_unchecked(db, TransactionBehavior::Immediate)?;
            work(&transaction)?;
            transaction.commit()
        })
    }
}

pub(crate) fn to_json(value: &impl Serialize) -> rusqlite::Result<String> {
    serde_json::to_string(value).map_err(|error| rusqlite::Error::ToSqlConversionFailure(error.into()))
}

pub(crate) fn json_in<T: DeserializeOwned>(row: &rusqlite::Row, column: usize) -> rusqlite::Result<T> {
    serde_json::from_str(row.get_ref(column)?.as_str()?).map_err(|error| unreadable(column, error))
}

fn unreadable(column: usize, error: impl std::error::Error + Send + Sync + 'static) -> rusqlite::Error {
    rusqlite::Error::FromSqlConversionFailure(column, rusqlite::types::Type::Text, error.into())
}
