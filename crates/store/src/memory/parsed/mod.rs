//! The sessions that parsers read from agents' stores. Agents delete theirs, so this copy is the one that lasts.
//!
//! A turn has a key, which a fork's copy of it shares. A key with a tombstone is never written again.

mod read;
mod sources;
mod write;

use ctx_pages::ContentHash;
use jiff::Timestamp;
use rusqlite::{Params, Row, TransactionBehavior};

use super::{Memory, unreadable};
use crate::recall::Shelf;
use crate::{Error, Result};
pub use read::{ParsedSession, StoredTurn, Touch};
pub use sources::SourceState;

/// Times are in microseconds. A turn's revision is its session's when it was written. Its text comes last, so that what counts and sorts turns never reads it.
pub(super) const TABLES: &str = "
    CREATE TABLE parsed_sessions (
        number INTEGER PRIMARY KEY AUTOINCREMENT, agent TEXT NOT NULL, id TEXT NOT NULL,
        revision INTEGER NOT NULL DEFAULT 0, cwd TEXT, created INTEGER, forked_from TEXT,
        title TEXT, has_gaps INTEGER NOT NULL DEFAULT 0, shift INTEGER NOT NULL DEFAULT 0,
        turns INTEGER NOT NULL DEFAULT 0, opening TEXT, branch TEXT, started INTEGER, active INTEGER,
        UNIQUE (id, agent)
    ) STRICT;
    CREATE INDEX parsed_by_time ON parsed_sessions (active);
    CREATE TABLE parsed_turns (
        session INTEGER NOT NULL, position INTEGER NOT NULL, key BLOB NOT NULL,
        is_distilled INTEGER NOT NULL DEFAULT 0, revision INTEGER NOT NULL, json TEXT NOT NULL,
        PRIMARY KEY (session, position)
    ) STRICT;
    CREATE INDEX parsed_by_key ON parsed_turns (key, session);
    CREATE TABLE touched_files (
        session INTEGER NOT NULL, position INTEGER NOT NULL, file TEXT NOT NULL, is_written INTEGER NOT NULL,
        PRIMARY KEY (session, position, file)
    ) STRICT, WITHOUT ROWID;
    CREATE INDEX touched_by_file ON touched_files (file, is_written);
    CREATE TRIGGER forget_touched AFTER DELETE ON parsed_turns BEGIN
        DELETE FROM touched_files WHERE session = old.session AND position = old.position;
    END;
    CREATE TABLE turn_tombstones (key BLOB PRIMARY KEY) STRICT, WITHOUT ROWID;
    CREATE TABLE removed_sessions (id TEXT PRIMARY KEY, latest_number INTEGER NOT NULL) STRICT;
    CREATE TABLE scanned_sources (
        agent TEXT NOT NULL, name TEXT NOT NULL, stamp TEXT NOT NULL, not_understood INTEGER NOT NULL,
        damage TEXT, bookmark TEXT, PRIMARY KEY (agent, name)
    ) STRICT;
";

/// Names a parsed session in this memory. It is never used for another.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SessionNumber(pub i64);

/// A turn's place in its session, and what it is known by everywhere.
#[derive(Debug, Clone, Copy)]
pub struct Slot {
    pub session: SessionNumber,
    pub position: usize,
    pub key: ContentHash,
}

/// The parsed sessions as they are at one instant.
pub struct Parsed<'a> {
    pub(super) memory: &'a Memory,
}

impl Memory {
    pub fn read_parsed<T, E: From<Error>>(&self, work: impl FnOnce(&Parsed) -> Result<T, E>) -> Result<T, E> {
        self.transaction(TransactionBehavior::Deferred, || work(&Parsed { memory: self }))
    }

    /// Runs `work` with no other writer in between. If it fails, nothing has changed.
    pub fn change_parsed<T, E: From<Error>>(
        &self,
        work: impl FnOnce(&Parsed) -> Result<T, E>,
    ) -> Result<T, E> {
        let outcome = self.transaction(TransactionBehavior::Immediate, || work(&Parsed { memory: self }))?;
        self.outdate(Shelf::Sessions)?;
        Ok(outcome)
    }
}

impl Parsed<'_> {
    /// Returns how many rows changed.
    fn execute(&self, sql: &str, values: impl Params) -> Result<usize> {
        self.memory.run(|db| db.prepare_cached(sql)?.execute(values))
    }

    fn rows<T>(
        &self,
        sql: &str,
        values: impl Params,
        read: impl FnMut(&Row) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        self.memory.run(|db| db.prepare_cached(sql)?.query_map(values, read)?.collect())
    }

    fn exists(&self, sql: &str, values: impl Params) -> Result<bool> {
        self.memory.run(|db| db.prepare_cached(sql)?.exists(values))
    }
}

fn time_in(row: &Row, column: usize) -> rusqlite::Result<Timestamp> {
    Timestamp::from_microsecond(row.get::<_, Option<i64>>(column)?.unwrap_or(0))
        .map_err(|error| unreadable(column, error))
}

fn count_in(row: &Row, column: usize) -> rusqlite::Result<usize> {
    row.get::<_, u32>(column).map(|count| count as usize)
}
