//! One working tree's verdicts, by page and by what a page mentions. Nothing in it is the only copy.
//!
//! It is a file of its own, so that the hook before an edit opens little and never waits for indexing.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use ctx_pages::{ContentHash, PagePath};
use rusqlite::params;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Index, Stamp};
use crate::memory::{json_in, to_json};
use crate::{Error, Result};

/// Raise it when the same page and code would give another entry.
const FORMAT: u32 = 1;
/// After this, doing another process's work again beats waiting for it.
const PATIENCE: Duration = Duration::from_millis(200);

/// A page's `stamp` is that of its file, or null if it was read outside a pass over all pages.
const TABLES: &[&str] = &["
    CREATE TABLE basis (id INTEGER PRIMARY KEY, folders INTEGER, pages INTEGER NOT NULL);
    CREATE TABLE pages (path TEXT PRIMARY KEY, stamp INTEGER, hash BLOB, doubt TEXT, entry TEXT) WITHOUT ROWID;
    CREATE INDEX doubts ON pages (doubt) WHERE doubt IS NOT NULL;
    CREATE TABLE mentions (page TEXT, name TEXT, PRIMARY KEY (page, name)) WITHOUT ROWID;
    CREATE INDEX mentions_by_name ON mentions (name);
"];

pub struct LedgerFile(Index);

/// The state of the pages when all were last looked at.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Basis {
    /// `None` if they could have changed unnoticed.
    pub folders: Option<Stamp>,
    pub pages: Stamp,
}

pub struct LedgerRow<'a, Entry, Doubt> {
    pub page: &'a PagePath,
    pub stamp: Option<Stamp>,
    pub hash: ContentHash,
    pub doubt: Option<Doubt>,
    pub entry: Option<&'a Entry>,
    pub mentions: Vec<String>,
}

impl LedgerFile {
    /// With no file, it is only in this process's memory.
    pub fn open(file: Option<PathBuf>, root: &Path) -> Result<LedgerFile> {
        let version = Stamp::of((FORMAT, env!("CARGO_PKG_VERSION"), TABLES, root)).0 as i32;
        let index = Index { tables: TABLES, version, ..Index::connect(file, root, PATIENCE)? };
        // One that is damaged refuses this, and is emptied next.
        index.run(|db| db.execute_batch("PRAGMA secure_delete = ON; PRAGMA synchronous = OFF")).ok();
        index.prepare()?;
        Ok(LedgerFile(index))
    }

    pub fn clear(&self) -> Result<()> {
        self.0.clear()
    }

    pub fn write<T, E: From<Error>>(&self, work: impl FnOnce() -> Result<T, E>) -> Result<T, E> {
        self.0.write(work)
    }

    pub fn basis(&self) -> Result<Option<Basis>> {
        self.0.first("SELECT folders, pages FROM basis", [], |row| {
            Ok(Basis { folders: row.get::<_, Option<_>>(0)?.map(Stamp), pages: Stamp(row.get(1)?) })
        })
    }

    pub fn set_basis(&self, Basis { folders, pages }: Basis) -> Result<()> {
        self.0.execute("REPLACE INTO basis VALUES (0, ?, ?)", params![folders.map(|it| it.0), pages.0])
    }

    pub fn stamps(&self) -> Result<HashMap<String, Option<Stamp>>> {
        self.0.rows("SELECT path, stamp FROM pages", [], |row| {
            Ok((row.get(0)?, row.get::<_, Option<_>>(1)?.map(Stamp)))
        })
    }

    /// A row with no stamp keeps that of the same text. If there is none, all pages must be looked at again.
    pub fn put(&self, row: &LedgerRow<impl Serialize, impl Serialize>) -> Result<()> {
        let page = row.page.to_string();
        let doubt = self.0.run(|_| row.doubt.as_ref().map(to_json).transpose())?;
        let entry = self.0.run(|_| row.entry.map(to_json).transpose())?;
        self.0.execute(
            "REPLACE INTO pages VALUES (?1, coalesce(?2, (SELECT stamp FROM pages WHERE path = ?1 AND hash = ?3)), ?3, ?4, ?5)",
            params![page, row.stamp.map(|it| it.0), row.hash.0, doubt, entry],
        )?;
        self.0
            .execute("DELETE FROM basis WHERE (SELECT stamp FROM pages WHERE path = ?) IS NULL", [&page])?;
        self.0.execute("DELETE FROM mentions WHERE page = ?", [&page])?;
        let mention = |name| self.0.execute("INSERT OR IGNORE INTO mentions VALUES (?, ?)", [&page, name]);
        row.mentions.iter().try_for_each(mention)
    }

    pub fn remove(&self, page: &str) -> Result<()> {
        self.0.execute("DELETE FROM pages WHERE path = ?", [page])?;
        self.0.execute("DELETE FROM mentions WHERE page = ?", [page])
    }

    pub fn entry<Entry: DeserializeOwned>(&self, page: &PagePath) -> Result<Option<Entry>> {
        let select = "SELECT entry FROM pages WHERE path = ? AND entry IS NOT NULL";
        self.0.first(select, [page.to_string()], |row| json_in(row, 0))
    }

    pub fn entries<Entry: DeserializeOwned>(&self) -> Result<Vec<Entry>> {
        self.0.rows("SELECT entry FROM pages WHERE entry IS NOT NULL", [], |row| json_in(row, 0))
    }

    pub fn mentioning(&self, name: &str) -> Result<Vec<PagePath>> {
        self.0.rows("SELECT json_quote(page) FROM mentions WHERE name = ?", [name], |row| json_in(row, 0))
    }

    /// The doubts about the pages `among`, or about all.
    pub fn doubts<Doubt: DeserializeOwned>(
        &self,
        among: Option<&[&PagePath]>,
    ) -> Result<Vec<(PagePath, Doubt)>> {
        let all = "SELECT json_quote(path), doubt FROM pages WHERE doubt IS NOT NULL";
        let read = |row: &rusqlite::Row| Ok((json_in(row, 0)?, json_in(row, 1)?));
        let Some(pages) = among else { return self.0.rows(all, [], read) };
        let some = format!("{all} AND path IN (SELECT value FROM json_each(?))");
        self.0.rows(&some, [self.0.run(|_| to_json(&pages))?], read)
    }
}
