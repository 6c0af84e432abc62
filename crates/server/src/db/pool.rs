//! A bounded number of connections, opened when needed and kept while they work.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::timeout;
use tracing::Span;

use super::connection::{Access, Connection};
use super::{Sql, Work, off_thread};
use crate::{Error, Result};

/// Shorter than a client's patience, so that it hears why it has to try again.
const MAX_WAIT: Duration = Duration::from_secs(20);

#[derive(Clone)]
pub struct Pool {
    connect: Arc<dyn Fn() -> Result<Box<dyn Connection>> + Send + Sync>,
    idle: Arc<Mutex<Vec<Box<dyn Connection>>>>,
    turns: Arc<Semaphore>,
}

/// The right to use one connection.
pub struct Turn {
    pool: Pool,
    _permit: OwnedSemaphorePermit,
}

impl Pool {
    pub fn new(
        size: usize,
        connect: impl Fn() -> Result<Box<dyn Connection>> + Send + Sync + 'static,
    ) -> Pool {
        Pool { connect: Arc::new(connect), idle: Arc::default(), turns: Arc::new(Semaphore::new(size)) }
    }

    /// Turns are given in the order in which they were asked for.
    pub async fn turn(&self) -> Result<Turn> {
        let asked = Instant::now();
        let permit = timeout(MAX_WAIT, self.turns.clone().acquire_owned()).await;
        metrics::histogram!("ctx_database_wait_seconds").record(asked.elapsed());
        match permit {
            Ok(Ok(permit)) => Ok(Turn { pool: self.clone(), _permit: permit }),
            _ => Err(Error::Unavailable(format!("no connection came free in {MAX_WAIT:?}"))),
        }
    }

    /// Blocks, and waits for no turn. A panic drops the connection, which undoes the transaction.
    pub fn transact<T>(&self, access: Access, work: impl FnOnce(Sql) -> Result<T>) -> Result<T> {
        self.with_connection(|connection| {
            connection.begin(access)?;
            let outcome = work(Sql::new(connection))?;
            connection.commit().map(|()| outcome)
        })
    }

    pub fn with_connection<T>(&self, work: impl FnOnce(&dyn Connection) -> Result<T>) -> Result<T> {
        let idle = self.idle().pop();
        let connection = idle.map_or_else(|| (self.connect)(), Ok)?;
        let outcome = work(&*connection);
        if outcome.is_ok() || connection.roll_back().is_ok() {
            self.idle().push(connection);
        }
        outcome
    }

    fn idle(&self) -> MutexGuard<'_, Vec<Box<dyn Connection>>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Turn {
    pub async fn transact<T: Send + 'static>(self, access: Access, work: impl Work<T>) -> Result<T> {
        self.run(move |pool| pool.transact(access, work)).await
    }

    pub async fn run<T: Send + 'static>(
        self,
        work: impl FnOnce(&Pool) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let span = Span::current();
        off_thread(move || {
            // The turn lasts as long as the work, even if the request is abandoned.
            let turn = self;
            span.in_scope(|| work(&turn.pool))
        })
        .await
    }
}
