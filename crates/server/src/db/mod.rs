//! Runs each piece of work in one transaction, off the async threads, on SQLite or on PostgreSQL.
//!
//! Both behave alike: a reader has a snapshot that no write disturbs, and a writer runs alone, among
//! all the processes that share the database. So a check followed by a write needs no further lock,
//! and no transaction is ever retried. Work that waits for its turn holds no thread.

mod connection;
mod pool;
mod postgres;
mod schema;
mod sql;
mod sqlite;
mod value;

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use connection::Access;
use pool::Pool;
pub use postgres::{BadDatabaseUrl, DatabaseUrl};
pub use sql::Sql;
pub(crate) use value::params;
pub use value::{Row, RowResult, ToParam, converted};

use crate::{Error, Result};

const SQLITE_READERS: usize = 16;
/// How long to wait for another process, such as `ctx admin` or a replica, to finish writing.
const PATIENCE: Duration = Duration::from_secs(60);

/// Where a server keeps its data. It is shown without any password.
#[derive(Clone)]
pub enum Location {
    /// A folder for a SQLite file.
    Folder(PathBuf),
    Postgres(Arc<DatabaseUrl>),
}

impl fmt::Display for Location {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Location::Folder(folder) => folder.display().fmt(formatter),
            Location::Postgres(url) => url.fmt(formatter),
        }
    }
}

#[derive(Clone)]
pub struct Database {
    readers: Pool,
    writer: Pool,
    is_new: bool,
}

impl Database {
    /// Opens the database, creating or upgrading its tables as needed.
    pub fn open(location: &Location) -> Result<Database> {
        let (readers, writer) = match location {
            Location::Folder(folder) => {
                let path = sqlite::create(folder)?;
                let pool = |size, access| {
                    let path = path.clone();
                    Pool::new(size, move || sqlite::connect(&path, access))
                };
                (pool(SQLITE_READERS, Access::Read), pool(1, Access::Write))
            }
            Location::Postgres(url) => {
                let pool = |size| {
                    let url = url.clone();
                    Pool::new(size, move || postgres::connect(&url))
                };
                (pool(url.connections() - 1), pool(1))
            }
        };
        let found = writer.transact(Access::Migrate, schema::migrate).map_err(|error| match error {
            Error::Database(cause) | Error::Unavailable(cause) => location.cannot_open(cause),
            other => other,
        })?;
        Ok(Database { readers, writer, is_new: found == 0 })
    }

    /// Whether opening it created its tables.
    pub fn is_new(&self) -> bool {
        self.is_new
    }

    /// Runs `work` on one snapshot.
    pub(crate) async fn read<T: Send + 'static>(&self, work: impl Work<T>) -> Result<T> {
        self.readers.turn().await?.transact(Access::Read, work).await
    }

    /// Runs `work` alone. What it wrote is on disk when this succeeds, and undone when `work` fails.
    pub(crate) async fn write<T: Send + 'static>(&self, work: impl Work<T>) -> Result<T> {
        self.writer.turn().await?.transact(Access::Write, work).await
    }

    /// `read`, for callers outside the async runtime. It may take as long as it needs.
    pub fn read_blocking<T>(&self, work: impl FnOnce(Sql) -> Result<T>) -> Result<T> {
        self.readers.transact(Access::Read, |sql| work(sql.without_deadline()?))
    }

    /// `write`, for callers outside the async runtime. It may take as long as it needs.
    pub fn write_blocking<T>(&self, work: impl FnOnce(Sql) -> Result<T>) -> Result<T> {
        self.writer.transact(Access::Write, |sql| work(sql.without_deadline()?))
    }
}

impl Location {
    fn cannot_open(&self, cause: String) -> Error {
        match self {
            Location::Folder(folder) => Error::Open { path: folder.join(sqlite::FILE_NAME), cause },
            Location::Postgres(url) => Error::Connect { database: url.to_string(), cause },
        }
    }
}

/// The body of a transaction.
pub trait Work<T>: FnOnce(Sql) -> Result<T> + Send + 'static {}

impl<T, F: FnOnce(Sql) -> Result<T> + Send + 'static> Work<T> for F {}

/// Runs `work` where it may block. A panic costs only the request that caused it.
pub async fn off_thread<T: Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    tokio::task::spawn_blocking(work).await.map_err(|_| Error::Interrupted)?
}
