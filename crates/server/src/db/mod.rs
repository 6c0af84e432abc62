//! Runs each piece of work in one SQLite transaction, off the async threads.
//!
//! Writers queue, in order, for a single connection, so they never find the database busy and hold
//! no thread while they wait. Readers have connections of their own, and the write-ahead log gives
//! each a snapshot that no write disturbs.

mod schema;
mod sql;

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use ctx_store::IoContext;
use ctx_store::files::{self, Lock};
use rusqlite::{Connection, TransactionBehavior};
pub use rusqlite::{Row, params};
pub use sql::{RowResult, Sql, converted};
use tokio::sync::Semaphore;

use crate::{Error, Result};

const FILE_NAME: &str = "server.db";
const MAX_READERS: usize = 16;
/// How long to wait for another process, such as `ctx admin`, to finish writing.
const PATIENCE: Duration = Duration::from_secs(60);

#[derive(Clone)]
pub struct Database {
    writer: Arc<tokio::sync::Mutex<Connection>>,
    readers: Arc<Readers>,
    read_turns: Arc<Semaphore>,
}

impl Database {
    pub fn exists_in(data_root: &Path) -> bool {
        data_root.join(FILE_NAME).exists()
    }

    /// Opens the database in `data_root`, creating or upgrading it as needed.
    pub fn open(data_root: &Path) -> Result<Database> {
        files::create_private_dir(data_root)?;
        // SQLite does not wait for a second process while it turns the write-ahead log on.
        let _opening = Lock::acquire(&data_root.join("open.lock"), PATIENCE)?;
        let path = data_root.join(FILE_NAME);
        if !path.exists() {
            // SQLite gives its other files the mode of this one.
            files::private_file().create(true).append(true).open(&path).during("create", &path)?;
        }
        let prepare = || {
            let mut writer = connect(&path)?;
            // FULL syncs the log at every commit, and on macOS only `fullfsync` reaches the disk.
            writer.execute_batch(
                "PRAGMA page_size = 8192;
                 PRAGMA journal_mode = WAL;
                 PRAGMA synchronous = FULL;
                 PRAGMA fullfsync = ON;
                 PRAGMA foreign_keys = ON;
                 PRAGMA cache_size = -32768;
                 PRAGMA journal_size_limit = 67108864;",
            )?;
            schema::migrate(&mut writer, &path)?;
            Ok(writer)
        };
        let writer = prepare().map_err(|error| match error {
            Error::Database(cause) => Error::Open { path: path.clone(), cause },
            other => other,
        })?;
        Ok(Database {
            writer: Arc::new(writer.into()),
            readers: Arc::new(Readers { path, idle: Mutex::default() }),
            read_turns: Arc::new(Semaphore::new(MAX_READERS)),
        })
    }

    /// Runs `work` on one snapshot.
    pub(crate) async fn read<T: Send + 'static>(&self, work: impl Work<T>) -> Result<T> {
        let turn = self.read_turns.clone().acquire_owned().await.map_err(|_| Error::Interrupted)?;
        let readers = self.readers.clone();
        off_thread(move || {
            let _turn = turn;
            let mut connection = readers.take()?;
            let outcome = transact(&mut connection, TransactionBehavior::Deferred, work);
            readers.idle().push(connection);
            outcome
        })
        .await
    }

    /// Runs `work` alone. What it wrote is on disk when this succeeds, and undone when it fails.
    pub(crate) async fn write<T: Send + 'static>(&self, work: impl Work<T>) -> Result<T> {
        let mut writer = self.writer.clone().lock_owned().await;
        off_thread(move || transact(&mut writer, TransactionBehavior::Immediate, work)).await
    }

    /// `write`, for callers outside the async runtime.
    pub(crate) fn write_blocking<T>(&self, work: impl FnOnce(Sql) -> Result<T>) -> Result<T> {
        transact(&mut self.writer.blocking_lock(), TransactionBehavior::Immediate, work)
    }
}

/// The body of a transaction.
pub trait Work<T>: FnOnce(Sql) -> Result<T> + Send + 'static {}

impl<T, F: FnOnce(Sql) -> Result<T> + Send + 'static> Work<T> for F {}

struct Readers {
    path: PathBuf,
    idle: Mutex<Vec<Connection>>,
}

impl Readers {
    fn idle(&self) -> MutexGuard<'_, Vec<Connection>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn take(&self) -> Result<Connection> {
        if let Some(connection) = self.idle().pop() {
            return Ok(connection);
        }
        let connection = connect(&self.path)?;
        connection.pragma_update(None, "query_only", true)?;
        Ok(connection)
    }
}

fn connect(path: &Path) -> Result<Connection> {
    let connection = Connection::open(path)?;
    connection.busy_timeout(PATIENCE)?;
    connection.set_prepared_statement_cache_capacity(64);
    Ok(connection)
}

fn transact<T>(
    connection: &mut Connection,
    behavior: TransactionBehavior,
    work: impl FnOnce(Sql) -> Result<T>,
) -> Result<T> {
    let transaction = connection.transaction_with_behavior(behavior)?;
    let outcome = work(Sql::new(&transaction))?;
    transaction.commit()?;
    Ok(outcome)
}

/// Runs `work` where it may block. A panic costs only the request that caused it.
pub async fn off_thread<T: Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    tokio::task::spawn_blocking(work).await.map_err(|_| Error::Interrupted)?
}
