//! Runs each piece of work in one transaction, off the async threads, on SQLite or on PostgreSQL.
//!
//! Both behave alike: a reader has a snapshot that no write disturbs, and a writer runs alone, among
//! all the processes that share the database. So a check followed by a write needs no further lock,
//! and no transaction is ever retried. Work that waits for its turn holds no thread.

mod backup;
mod connection;
mod pool;
mod postgres;
mod schema;
mod sql;
mod sqlite;
mod tables;
mod value;

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

pub use backup::{Backup, Contents, back_up};
use connection::Access;
use pool::Pool;
pub use postgres::{BadDatabaseUrl, DatabaseUrl};
use sha2::{Digest, Sha256};
pub use sql::Sql;
pub(crate) use value::params;
pub use value::{Param, Row, ToParam, converted};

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
    repo_writers: Pool,
    is_new: bool,
}

impl Database {
    /// Opens the database, creating or upgrading its tables as needed.
    pub fn open(location: &Location) -> Result<Database> {
        if let Location::Folder(folder) = location {
            sqlite::create(folder)?;
        }
        let database = Database::unchecked(location);
        let found = database.writer.transact(Access::Migrate, schema::migrate);
        Ok(Database { is_new: found.map_err(|error| location.cannot_open(error))? == 0, ..database })
    }

    /// `open`, for work that would be pointless on a new database. It creates nothing.
    pub fn open_existing(location: &Location) -> Result<Database> {
        Database::with_data(location).and_then(|_| Database::open(location))
    }

    /// A database that a server has used, in whatever format it has.
    fn with_data(location: &Location) -> Result<Database> {
        let no_data = || Error::NoData(location.to_string());
        if matches!(location, Location::Folder(folder) if !folder.join(sqlite::FILE_NAME).exists()) {
            return Err(no_data());
        }
        let database = Database::unchecked(location);
        let version = database.writer.transact(Access::Migrate, |sql| sql.connection.version());
        if version.map_err(|error| location.cannot_open(error))? == 0 { Err(no_data()) } else { Ok(database) }
    }

    /// Connects only when it is used.
    fn unchecked(location: &Location) -> Database {
        match location {
            Location::Folder(folder) => {
                let path = folder.join(sqlite::FILE_NAME);
                let writer = sqlite::pool(&path, Access::Write, 1);
                let readers = sqlite::pool(&path, Access::Read, SQLITE_READERS);
                Database { readers, repo_writers: writer.clone(), writer, is_new: false }
            }
            Location::Postgres(url) => {
                let pool = |size| {
                    let url = url.clone();
                    Pool::new(size, move || postgres::connect(&url))
                };
                // Separate pools, so that writers who wait for a lock leave connections for readers.
                let for_repos = url.connections() / 3;
                let readers = pool(url.connections() - for_repos - 1);
                Database { readers, writer: pool(1), repo_writers: pool(for_repos), is_new: false }
            }
        }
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

    /// `write`, for work that changes only the rows of one repo. Such work on other repos may run beside it.
    pub(crate) async fn write_within<T: Send + 'static>(&self, repo: &str, work: impl Work<T>) -> Result<T> {
        let lock = Sha256::digest(repo)[..8].iter().fold(0, |lock, byte| lock << 8 | i64::from(*byte));
        self.repo_writers.turn().await?.transact(Access::WriteWithin(lock), work).await
    }

    /// Whether the database answers, in a format that this build knows.
    pub(crate) async fn check(&self) -> Result<()> {
        self.read(|sql: Sql| schema::refuse_newer(sql.connection.version()?)).await
    }

    /// Takes deleted text out of the database's files. Returns where it may still be, if anywhere.
    pub async fn erase_deleted(&self) -> Result<Option<&'static str>> {
        self.writer
            .turn()
            .await?
            .run(|pool| pool.with_connection(|connection| connection.erase_deleted()))
            .await
    }

    /// `erase_deleted`, for callers outside the async runtime.
    pub(crate) fn erase_deleted_blocking(&self) -> Result<Option<&'static str>> {
        self.writer.with_connection(|connection| connection.erase_deleted())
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
    fn cannot_open(&self, error: Error) -> Error {
        let (Error::Database(cause) | Error::Unavailable(cause)) = error else { return error };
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
