//! Merge bases, and the last seen text of unpushed pages.

use std::collections::BTreeMap;
use std::panic::resume_unwind;
use std::thread;

use ctx_pages::PagePath;
use rusqlite::{Connection, OptionalExtension, Transaction, TransactionBehavior, params};

use super::facts::write_fact;
use super::{Memory, json_in, to_json, unreadable};
use crate::{DraftMark, PageRecord, Result, SyncState};

impl Memory {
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

    pub fn remove_record(&self, path: &PagePath) -> Result<()> {
        self.run(|db| db.execute("DELETE FROM pages WHERE path = ?", [path.to_string()]).map(drop))
    }

    /// Stores the records together with the state that they belong to, once `first` has succeeded. It runs meanwhile.
    pub fn save(
        &self,
        records: &BTreeMap<PagePath, PageRecord>,
        state: &SyncState,
        first: impl FnOnce() -> Result<()> + Send,
    ) -> Result<()> {
        thread::scope(|scope| {
            let first = scope.spawn(first);
            let transaction =
                self.run(|_| Transaction::new_unchecked(&self.connection, TransactionBehavior::Immediate))?;
            self.run(|db| records.iter().try_for_each(|(path, record)| write_record(db, path, record)))?;
            self.run(|db| write_fact(db, state))?;
            first.join().unwrap_or_else(|panic| resume_unwind(panic))?;
            self.run(|_| transaction.commit())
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

fn path_in(row: &rusqlite::Row) -> rusqlite::Result<PagePath> {
    row.get_ref(0)?.as_str()?.parse().map_err(|error| unreadable(0, error))
}
