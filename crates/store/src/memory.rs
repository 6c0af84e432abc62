//! `memory.db`: what must outlive the checkout's ignored files.
//!
//! It lives in the user's data folder, because `git clean -xfd` deletes `.contexo` and because
//! SQLite's WAL is unsafe on the folders that containers share with their host.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use ctx_pages::PagePath;
use rusqlite::{Connection, OptionalExtension, Transaction, TransactionBehavior, params};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::files::{self, Lock};
use crate::{DraftMark, Error, PageRecord, Result, SyncState};

const PATIENCE: Duration = Duration::from_secs(30);

/// Each entry takes the database from the format at its index to the next. Released ones never change.
const MIGRATIONS: [&str; 1] = ["
    CREATE TABLE facts (name TEXT PRIMARY KEY, json TEXT NOT NULL) STRICT;
    CREATE TABLE pages (path TEXT PRIMARY KEY, draft_mark TEXT, json TEXT NOT NULL) STRICT;
    CREATE INDEX drafts ON pages (path, draft_mark) WHERE draft_mark IS NOT NULL;
"];

/// A value that the memory holds once.
pub trait Fact: Serialize + DeserializeOwned {
    const NAME: &'static str;
}

/// A copy of the state, from which a store that was deleted is rebuilt.
impl Fact for SyncState {
    const NAME: &'static str = "sync_state";
}

pub struct Memory {
    connection: Connection,
    path: PathBuf,
}

impl Memory {
    /// Opens the memory in `folder`, creating both if need be.
    pub fn open(folder: &Path) -> Result<Memory> {
        files::create_private_dir(folder)?;
        let path = folder.join("memory.db");
        let connection =
            Connection::open(&path).map_err(|cause| Error::Database { path: path.clone(), cause })?;
        let memory = Memory { connection, path };
        // Two processes that switch a new database to WAL at once fail without waiting, so they queue here.
        let _lock = Lock::acquire(&folder.join("open.lock"), PATIENCE)?;
        let found = memory.run(|db| {
            db.busy_timeout(PATIENCE)?;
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

    pub fn fact<F: Fact>(&self) -> Result<Option<F>> {
        self.run(|db| read_fact(db))
    }

    pub fn set_fact<F: Fact>(&self, fact: &F) -> Result<()> {
        self.run(|db| write_fact(db, fact))
    }

    /// Changes a fact with no other writer in between.
    pub fn update_fact<F: Fact + Default>(&self, change: impl FnOnce(&mut F)) -> Result<()> {
        self.write(|db| {
            let mut fact = read_fact(db)?.unwrap_or_default();
            change(&mut fact);
            write_fact(db, &fact)
        })
    }

    pub fn record(&self, path: &PagePath) -> Result<PageRecord> {
        self.run(|db| read_record(db, path))
    }

    /// Changes one record with no other writer in between.
    pub fn update_record(&self, path: &PagePath, change: impl FnOnce(&mut PageRecord)) -> Result<()> {
        self.write(|db| {
            let mut record = read_record(db, path)?;
            change(&mut record);
            write_record(db, path, &record)
        })
    }

    /// Stores the records together with the state that they belong to.
    pub fn save(&self, records: &BTreeMap<PagePath, PageRecord>, state: &SyncState) -> Result<()> {
        self.write(|db| {
            records.iter().try_for_each(|(path, record)| write_record(db, path, record))?;
            write_fact(db, state)
        })
    }

    pub fn paths(&self) -> Result<Vec<PagePath>> {
        self.run(|db| db.prepare("SELECT path FROM pages")?.query_map([], path_in)?.collect())
    }

    pub fn draft_marks(&self) -> Result<BTreeMap<PagePath, DraftMark>> {
        self.run(|db| {
            let mut marks = db.prepare("SELECT path, draft_mark FROM pages WHERE draft_mark IS NOT NULL")?;
            marks.query_map([], |row| Ok((path_in(row)?, json_in(row, 1)?)))?.collect()
        })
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

fn read_fact<F: Fact>(db: &Connection) -> rusqlite::Result<Option<F>> {
    db.query_row("SELECT json FROM facts WHERE name = ?", [F::NAME], |row| json_in(row, 0)).optional()
}

fn write_fact<F: Fact>(db: &Connection, fact: &F) -> rusqlite::Result<()> {
    db.execute("REPLACE INTO facts VALUES (?, ?)", [F::NAME, &to_json(fact)?]).map(drop)
}

fn read_record(db: &Connection, path: &PagePath) -> rusqlite::Result<PageRecord> {
    let mut select = db.prepare_cached("SELECT json FROM pages WHERE path = ?")?;
    Ok(select.query_row([path.to_string()], |row| json_in(row, 0)).optional()?.unwrap_or_default())
}

fn write_record(db: &Connection, path: &PagePath, record: &PageRecord) -> rusqlite::Result<()> {
    let mark = record.draft.as_ref().map(|draft| to_json(&draft.mark)).transpose()?;
    let mut replace = db.prepare_cached("REPLACE INTO pages VALUES (?, ?, ?)")?;
    replace.execute(params![path.to_string(), mark, to_json(record)?]).map(drop)
}

fn to_json(value: &impl Serialize) -> rusqlite::Result<String> {
    serde_json::to_string(value).map_err(|error| rusqlite::Error::ToSqlConversionFailure(error.into()))
}

fn json_in<T: DeserializeOwned>(row: &rusqlite::Row, column: usize) -> rusqlite::Result<T> {
    serde_json::from_str(row.get_ref(column)?.as_str()?).map_err(|error| unreadable(column, error))
}

fn path_in(row: &rusqlite::Row) -> rusqlite::Result<PagePath> {
    row.get_ref(0)?.as_str()?.parse().map_err(|error| unreadable(0, error))
}

fn unreadable(column: usize, error: impl std::error::Error + Send + Sync + 'static) -> rusqlite::Error {
    rusqlite::Error::FromSqlConversionFailure(column, rusqlite::types::Type::Text, error.into())
}
