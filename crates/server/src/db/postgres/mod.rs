//! PostgreSQL, shared by any number of replicas. Advisory locks make their writers take turns.

mod dialect;
mod link;
mod tls;
mod url;

use std::cell::{Cell, RefCell};
use std::sync::Arc;

use link::{Answer, Call, Link};
pub use url::{BadDatabaseUrl, DatabaseUrl};

use super::connection::{Access, Connection, Visit};
use super::schema;
use super::value::{Param, Params, Row};
use crate::{Error, Result};

/// The advisory lock that a writer holds alone, and that writers within one repo share.
const WRITERS: i64 = i64::from_be_bytes(*b"ctx-lock");
/// Emptying or rewriting a table hides its rows from older snapshots. So that waits for every reader,
/// and readers take this lock before their snapshot.
const BEGIN_READING: &str =
    "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; LOCK ctx_migrations IN ACCESS SHARE MODE";
const EXCLUDE_READERS: &str = "LOCK ctx_migrations IN ACCESS EXCLUSIVE MODE";
/// Bounds on what is sent or fetched in one round trip, and so on memory.
const MAX_CALLS: usize = 1000;
const MAX_QUEUED_BYTES: usize = 4 * 1024 * 1024;
const ROWS_PER_FETCH: usize = 100;
/// Rewriting a table stops its readers too, on every replica.
const MAX_REWRITTEN_BYTES: i64 = 512 * 1024 * 1024;

struct Postgres {
    url: Arc<DatabaseUrl>,
    link: RefCell<Link>,
    queued: RefCell<Vec<Call<'static>>>,
    queued_bytes: Cell<usize>,
    state: Cell<State>,
    open_cursors: Cell<u32>,
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    /// Nothing of this transaction has been sent, so it can move to a new connection.
    Unsent,
    Open,
    /// PostgreSQL would answer COMMIT by undoing everything, and report no error.
    Failed,
    Lost,
}

pub fn connect(url: &Arc<DatabaseUrl>) -> Result<Box<dyn Connection>> {
    Ok(Box::new(Postgres {
        url: url.clone(),
        link: Link::open(url)?.into(),
        queued: RefCell::default(),
        queued_bytes: Cell::new(0),
        state: Cell::new(State::Unsent),
        open_cursors: Cell::new(0),
    }))
}

impl Postgres {
    /// Sends what is queued and then `wanted` in one round trip, and returns the answers to `wanted`.
    fn exchange(&self, wanted: Vec<Call>) -> Result<Vec<Answer>> {
        if matches!(self.state.get(), State::Failed | State::Lost) {
            return Err(Error::Database("a transaction went on after one of its statements failed".into()));
        }
        let mut calls: Vec<Call> = self.take_queued();
        let queued = calls.len();
        calls.extend(wanted);
        let mut link = self.link.borrow_mut();
        let mut answers = link.exchange(&calls);
        // The database may have restarted while this connection was idle.
        if answers.is_err() && self.state.get() == State::Unsent && link.was_closed() {
            answers = Link::open(&self.url).and_then(|fresh| {
                *link = fresh;
                link.exchange(&calls)
            });
        }
        self.state.set(match answers {
            Ok(_) => State::Open,
            Err(Error::Unavailable(_)) => State::Lost,
            Err(_) => State::Failed,
        });
        Ok(answers?.split_off(queued))
    }

    fn send(&self, call: Call) -> Result<Answer> {
        Ok(self.exchange(vec![call])?.remove(0))
    }

    fn enqueue(&self, call: Call) -> Result<()> {
        self.queued_bytes.update(|bytes| bytes + call.bytes());
        if self.queued.borrow().len() >= MAX_CALLS || self.queued_bytes.get() > MAX_QUEUED_BYTES {
            return self.send(call).map(drop);
        }
        self.queued.borrow_mut().push(call.into_owned());
        Ok(())
    }

    fn take_queued(&self) -> Vec<Call<'static>> {
        self.queued_bytes.set(0);
        self.queued.take()
    }

    fn stored_version(&self) -> Result<u32> {
        let answer = self.send(Call::new("SELECT coalesce(max(version), 0) FROM ctx_migrations", &[]))?;
        Row(&answer.rows[0]).get(0)
    }

    fn fetch_all(&self, cursor: &str, visit: Visit) -> Result<()> {
        let fetch = format!("FETCH {ROWS_PER_FETCH} FROM {cursor}");
        loop {
            let rows = self.send(Call::unprepared(&fetch))?.rows;
            if !show(&rows, visit)? || rows.len() < ROWS_PER_FETCH {
                return Ok(());
            }
        }
    }
}

/// Whether `visit` wants more.
fn show(rows: &[tokio_postgres::Row], visit: Visit) -> Result<bool> {
    for row in rows {
        if visit(&Row(row))?.is_break() {
            return Ok(false);
        }
    }
    Ok(true)
}

impl Connection for Postgres {
    fn begin(&self, access: Access) -> Result<()> {
        self.state.set(State::Unsent);
        self.link.borrow_mut().has_deadline = true;
        let locks = match access {
            Access::Read => return self.enqueue(Call::script(BEGIN_READING)),
            Access::Write | Access::Migrate => format!("pg_advisory_xact_lock({WRITERS})"),
            Access::WriteWithin(repo) => {
                format!("pg_advisory_xact_lock_shared({WRITERS}); SELECT pg_advisory_xact_lock({repo})")
            }
        };
        // At this level each statement sees what was committed while the lock was awaited.
        self.enqueue(Call::script("BEGIN ISOLATION LEVEL READ COMMITTED"))?;
        if access == Access::Migrate {
            self.lift_deadline()?;
        }
        self.enqueue(Call::script(&format!("SELECT {locks}")))?;
        if access == Access::Migrate {
            return self.exchange(Vec::new()).map(drop);
        }
        // A newer replica may have upgraded the tables since this one started.
        schema::refuse_newer(self.stored_version()?)
    }

    fn lift_deadline(&self) -> Result<()> {
        self.link.borrow_mut().has_deadline = false;
        self.queue("SET LOCAL statement_timeout = 0", &[])?;
        self.queue("SET LOCAL idle_in_transaction_session_timeout = 0", &[])
    }

    fn commit(&self) -> Result<()> {
        self.execute("COMMIT", &[]).map(drop)
    }

    fn roll_back(&self) -> Result<()> {
        self.take_queued();
        match self.state.get() {
            State::Unsent => Ok(()),
            State::Lost => Err(Error::Unavailable("the connection is lost".into())),
            State::Open | State::Failed => {
                self.link.borrow_mut().exchange(&[Call::script("ROLLBACK")]).map(drop)
            }
        }
    }

    fn execute(&self, statement: &str, params: Params) -> Result<u64> {
        Ok(self.send(Call::new(statement, params))?.changed)
    }

    fn queue(&self, statement: &str, params: Params) -> Result<()> {
        self.enqueue(Call::new(statement, params))
    }

    fn query(&self, query: &str, params: Params, visit: Visit) -> Result<()> {
        show(&self.send(Call::new(query, params))?.rows, visit).map(drop)
    }

    fn scan(&self, query: &str, params: Params, visit: Visit) -> Result<()> {
        let depth = self.open_cursors.get();
        let cursor = format!("scan_{depth}");
        self.queue(&format!("DECLARE {cursor} NO SCROLL CURSOR FOR {query}"), params)?;
        self.open_cursors.set(depth + 1);
        let outcome = self.fetch_all(&cursor, visit);
        self.open_cursors.set(depth);
        outcome.and(self.queue(&format!("CLOSE {cursor}"), &[]))
    }

    fn query_each(
        &self,
        query: &str,
        lists: &[Vec<Param>],
        visit: &mut dyn FnMut(usize, &Row) -> Result<()>,
    ) -> Result<()> {
        for (lists, start) in lists.chunks(MAX_CALLS).zip((0..).step_by(MAX_CALLS)) {
            let answers = self.exchange(lists.iter().map(|params| Call::new(query, params)).collect())?;
            for (answer, position) in answers.iter().zip(start..) {
                answer.rows.first().map(|row| visit(position, &Row(row))).transpose()?;
            }
        }
        Ok(())
    }

    fn empty(&self, tables: &[&str]) -> Result<()> {
        self.send(Call::script(&format!("{EXCLUDE_READERS}; TRUNCATE {}", tables.join(", ")))).map(drop)
    }

    fn erase_deleted(&self) -> Result<Option<&'static str>> {
        self.state.set(State::Unsent);
        let size = self.send(Call::new("SELECT pg_database_size(current_database())", &[]))?;
        if Row(&size.rows[0]).get::<_, i64>(0)? > MAX_REWRITTEN_BYTES {
            return Ok(Some(
                "the database is too large to rewrite while in use, so its free space holds the text until the operator \
                 runs VACUUM (FULL, ANALYZE). PostgreSQL's write-ahead log holds it until that is recycled",
            ));
        }
        // Only a rewrite leaves no old row behind, and the planner's statistics hold samples of rows.
        self.send(Call::script("VACUUM (FULL, ANALYZE) versions, commits, events, invites"))?;
        self.send(Call::script("VACUUM FULL pg_statistic"))?;
        Ok(Some(
            "PostgreSQL's write-ahead log holds the text until it is recycled, as does any archive of that log",
        ))
    }

    fn version(&self) -> Result<u32> {
        let tables =
            "SELECT 1 FROM pg_tables WHERE (schemaname, tablename) = (current_schema(), 'ctx_migrations')";
        if self.send(Call::new(tables, &[]))?.rows.is_empty() { Ok(0) } else { self.stored_version() }
    }

    fn migrate(&self, script: &str, version: u32) -> Result<()> {
        let script = format!(
            "CREATE TABLE IF NOT EXISTS ctx_migrations (version BIGINT PRIMARY KEY);
             {EXCLUDE_READERS};
             INSERT INTO ctx_migrations VALUES ({version});
             {}",
            dialect::migration(script)
        );
        self.send(Call::script(&script)).map(drop)
    }
}
