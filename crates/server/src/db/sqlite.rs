//! SQLite: one file, whose write-ahead log gives each reader a snapshot.

use std::ops::ControlFlow;
use std::path::Path;

use ctx_store::IoContext;
use ctx_store::files::{self, Lock};
use rusqlite::ErrorCode;
use rusqlite::types::{Assign, Null, ValueRef};
use rusqlite::{ToSql, params_from_iter};

use super::connection::{Access, Connection, Visit};
use super::pool::Pool;
use super::value::{Cells, Param, Params, Row, Value};
use super::{PATIENCE, schema};
use crate::{Error, Result};

pub const FILE_NAME: &str = "server.db";

struct Sqlite(rusqlite::Connection);

/// Makes an empty database in `folder`, if there is none.
pub fn create(folder: &Path) -> Result<()> {
    files::create_private_dir(folder)?;
    // SQLite does not wait for a second process while it turns the write-ahead log on.
    let _opening = Lock::acquire(&folder.join("open.lock"), PATIENCE)?;
    let path = folder.join(FILE_NAME);
    if !path.exists() {
        // SQLite gives its other files the mode of this one.
        files::private_file().create(true).append(true).open(&path).during("create", &path)?;
    }
    open(&path)
        .and_then(|connection| {
            connection.execute_batch("PRAGMA page_size = 8192; PRAGMA journal_mode = WAL;")
        })
        .map_err(|cause| match cause.into() {
            Error::Database(cause) => Error::Open { path: path.clone(), cause },
            Error::Damaged(cause) => Error::Damaged(format!("{}: {cause}", path.display())),
            other => other,
        })
}

pub fn pool(path: &Path, access: Access, size: usize) -> Pool {
    let path = path.to_owned();
    Pool::new(size, move || connect(&path, access))
}

fn connect(path: &Path, access: Access) -> Result<Box<dyn Connection>> {
    let connection = open(path)?;
    connection.execute_batch(if access == Access::Read {
        "PRAGMA query_only = ON;"
    } else {
        // FULL syncs the log at every commit, and on macOS only `fullfsync` reaches the disk.
        "PRAGMA synchronous = FULL;
         PRAGMA fullfsync = ON;
         PRAGMA foreign_keys = ON;
         PRAGMA cache_size = -32768;
         PRAGMA journal_size_limit = 67108864;"
    })?;
    Ok(Box::new(Sqlite(connection)))
}

fn open(path: &Path) -> rusqlite::Result<rusqlite::Connection> {
    let connection = rusqlite::Connection::open(path)?;
    connection.busy_timeout(PATIENCE)?;
    connection.set_prepared_statement_cache_capacity(128);
    Ok(connection)
}

impl Connection for Sqlite {
    fn begin(&self, access: Access) -> Result<()> {
        self.queue(if access == Access::Read { "BEGIN" } else { "BEGIN IMMEDIATE" }, &[])?;
        match access {
            Access::Write | Access::WriteWithin(_) => schema::refuse_newer(self.version()?),
            Access::Read | Access::Migrate => Ok(()),
        }
    }

    fn lift_deadline(&self) -> Result<()> {
        Ok(())
    }

    fn commit(&self) -> Result<()> {
        self.queue("COMMIT", &[])
    }

    fn roll_back(&self) -> Result<()> {
        self.queue("ROLLBACK", &[])
    }

    fn execute(&self, statement: &str, params: Params) -> Result<u64> {
        Ok(self.0.prepare_cached(statement)?.execute(params_from_iter(params))? as u64)
    }

    fn queue(&self, statement: &str, params: Params) -> Result<()> {
        self.execute(statement, params).map(drop)
    }

    fn query(&self, query: &str, params: Params, visit: Visit) -> Result<()> {
        let mut statement = self.0.prepare_cached(query)?;
        let mut rows = statement.query(params_from_iter(params))?;
        while let Some(row) = rows.next()?
            && visit(&Row(row))?.is_continue()
        {}
        Ok(())
    }

    fn scan(&self, query: &str, params: Params, visit: Visit) -> Result<()> {
        self.query(query, params, visit)
    }

    fn query_each(
        &self,
        query: &str,
        lists: &[Vec<Param>],
        visit: &mut dyn FnMut(usize, &Row) -> Result<()>,
    ) -> Result<()> {
        lists.iter().enumerate().try_for_each(|(position, params)| {
            self.query(query, params, &mut |row| visit(position, row).map(ControlFlow::Break))
        })
    }

    fn empty(&self, tables: &[&str]) -> Result<()> {
        tables.iter().try_for_each(|table| self.queue(&format!("DELETE FROM {table}"), &[]))
    }

    fn erase_deleted(&self) -> Result<Option<&'static str>> {
        self.0.execute_batch("VACUUM")?;
        let is_blocked = self.0.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get(0))?;
        if is_blocked { Err(Error::Unavailable("a long read keeps its log in use".into())) } else { Ok(None) }
    }

    fn version(&self) -> Result<u32> {
        Ok(self.0.prepare_cached("PRAGMA user_version")?.query_row([], |row| row.get(0))?)
    }

    fn migrate(&self, script: &str, version: u32) -> Result<()> {
        self.0.execute_batch(script)?;
        Ok(self.0.pragma_update(None, "user_version", version)?)
    }
}

impl ToSql for Param<'_> {
    fn to_sql(&self, slot: Assign<'_>) -> rusqlite::Result<()> {
        match self.value() {
            Value::Null => Null.to_sql(slot),
            Value::Integer(number) => number.to_sql(slot),
            Value::Text(text) => text.to_sql(slot),
            Value::Blob(bytes) => bytes.to_sql(slot),
        }
    }
}

impl Cells for rusqlite::Row<'_> {
    fn position(&self, name: &str) -> Option<usize> {
        self.as_ref().column_index(name).ok()
    }

    fn value(&self, position: usize) -> Option<Value<'_>> {
        match self.get_ref(position).ok()? {
            ValueRef::Null => Some(Value::Null),
            ValueRef::Integer(number) => Some(Value::Integer(number)),
            ValueRef::Text(text) => str::from_utf8(text).ok().map(Value::Text),
            ValueRef::Blob(bytes) => Some(Value::Blob(bytes)),
            ValueRef::Real(_) => None,
        }
    }
}

impl From<rusqlite::Error> for Error {
    fn from(cause: rusqlite::Error) -> Error {
        match cause.sqlite_error_code() {
            Some(ErrorCode::DatabaseBusy | ErrorCode::DiskFull) => Error::Unavailable(cause.to_string()),
            Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase) => Error::Damaged(cause.to_string()),
            _ => Error::Database(cause.to_string()),
        }
    }
}
