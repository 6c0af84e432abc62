//! One network connection, which sends many statements without waiting for the answer to each.
//!
//! It has a runtime of its own, which the calling thread drives. Sharing the server's would cost two
//! thread switches for each round trip.

use std::borrow::Cow;
use std::collections::HashMap;
use std::error::Error as _;
use std::time::Duration;

use bytes::BytesMut;
use futures_util::future::maybe_done;
use futures_util::{FutureExt, TryStreamExt};
use tokio::runtime::{self, Runtime};
use tokio_postgres::error::Severity;
use tokio_postgres::types::{FromSql, IsNull, ToSql, Type, to_sql_checked};
use tokio_postgres::{Client, Row, Statement};

use super::{DatabaseUrl, dialect};
use crate::db::value::{Cells, Param, Params, Value};
use crate::{Error, Result};

/// Longer than `statement_timeout`, so it ends only the wait for a database that has gone silent.
const MAX_SILENCE: Duration = Duration::from_secs(70);

/// - A replica that freezes while it has the writers' lock loses it.
/// - An acknowledged push is on disk, whatever the database's default.
/// - Every query follows keys. Left to statistics, a plan made while a table was small would read all of
///   it for as long as the plan is kept.
const SESSION: &str = "
    SET statement_timeout = '60s';
    SET idle_in_transaction_session_timeout = '15s';
    SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off';
    SET plan_cache_mode = force_generic_plan;
    SET enable_seqscan = off;
    SET enable_bitmapscan = off;
    SET enable_hashjoin = off;
    SET enable_mergejoin = off;
    SET jit = off;";

pub struct Link {
    client: Client,
    statements: HashMap<String, Statement>,
    runtime: Driver,
    was_closed: bool,
    pub has_deadline: bool,
}

pub struct Call<'a> {
    text: Cow<'a, str>,
    params: Vec<Param<'a>>,
    kind: Kind,
}

#[derive(PartialEq)]
enum Kind {
    Prepared,
    Unprepared,
    Script,
}

pub struct Answer {
    pub rows: Vec<Row>,
    pub changed: u64,
}

impl<'a> Call<'a> {
    pub fn new(text: &'a str, params: Params<'a>) -> Call<'a> {
        Call { text: text.into(), params: params.into(), kind: Kind::Prepared }
    }

    /// For a statement whose columns differ from one use to the next.
    pub fn unprepared(text: &'a str) -> Call<'a> {
        Call { kind: Kind::Unprepared, ..Call::new(text, &[]) }
    }

    /// For several statements, whose rows are not wanted.
    pub fn script(text: &'a str) -> Call<'a> {
        Call { kind: Kind::Script, ..Call::new(text, &[]) }
    }

    pub fn bytes(&self) -> usize {
        let size = |param: &Param| match param.value() {
            Value::Text(text) => text.len(),
            Value::Blob(bytes) => bytes.len(),
            Value::Null | Value::Integer(_) => 8,
        };
        self.params.iter().map(size).sum()
    }

    pub fn into_owned(self) -> Call<'static> {
        let params = self.params.into_iter().map(Param::into_owned).collect();
        Call { text: self.text.into_owned().into(), params, kind: self.kind }
    }
}

impl Link {
    pub fn open(url: &DatabaseUrl) -> Result<Link> {
        let runtime = runtime::Builder::new_current_thread().enable_all().build().map_err(Error::Runtime)?;
        let runtime = Driver(Some(runtime));
        let connect = async {
            let (client, connection) = url.config.connect(url.tls.clone()).await?;
            let encoding = connection.parameter("server_encoding").unwrap_or_default().to_owned();
            tokio::spawn(connection);
            client.batch_execute(SESSION).await?;
            Ok((client, encoding))
        };
        let (client, encoding) = runtime
            .finish(Some(url.connect_deadline()), connect)?
            .map_err(|cause| Error::Unavailable(describe(&cause)))?;
        if !matches!(&*encoding, "UTF8" | "SQL_ASCII") {
            let problem =
                format!("its encoding, {encoding}, cannot hold every page; create it with ENCODING 'UTF8'");
            return Err(Error::Database(problem));
        }
        metrics::counter!("ctx_database_connections_opened_total").increment(1);
        Ok(Link { client, statements: HashMap::new(), runtime, was_closed: false, has_deadline: true })
    }

    /// Runs `calls` in order, and fails with the first of them that does.
    pub fn exchange(&mut self, calls: &[Call]) -> Result<Vec<Answer>> {
        let Link { client, statements, runtime, .. } = self;
        let exchange = async {
            for call in calls.iter().filter(|call| call.kind == Kind::Prepared) {
                if !statements.contains_key(&*call.text) {
                    let types: Vec<Type> = call.params.iter().map(type_of).collect();
                    let statement = client.prepare_typed(&dialect::statement(&call.text), &types).await?;
                    statements.insert(call.text.to_string(), statement);
                }
            }
            let start = |call| Box::pin(maybe_done(answer(client, statements, call)));
            let mut pending: Vec<_> = calls.iter().map(start).collect();
            // A call is sent when it is first polled.
            for call in &mut pending {
                call.now_or_never();
            }
            let mut answers = Vec::with_capacity(calls.len());
            for mut call in pending {
                call.as_mut().await;
                answers.extend(call.as_mut().take_output().transpose()?);
            }
            Ok(answers)
        };
        let answers = runtime.finish(self.has_deadline.then_some(MAX_SILENCE), exchange)?;
        self.was_closed = answers.as_ref().is_err_and(is_disconnection);
        Ok(answers?)
    }

    /// Whether the last exchange failed because the other end had gone.
    pub fn was_closed(&self) -> bool {
        self.was_closed
    }
}

type Outcome<T> = Result<T, tokio_postgres::Error>;

async fn answer(
    client: &Client,
    statements: &HashMap<String, Statement>,
    call: &Call<'_>,
) -> Outcome<Answer> {
    let unchanged = |rows| Answer { rows, changed: 0 };
    let statement = match call.kind {
        Kind::Prepared => &statements[&*call.text],
        Kind::Unprepared => return client.query_typed(&call.text, &[]).await.map(unchanged),
        Kind::Script => return client.batch_execute(&call.text).await.map(|()| unchanged(Vec::new())),
    };
    let mut stream = std::pin::pin!(client.query_raw(statement, call.params.iter()).await?);
    let rows = stream.as_mut().try_collect().await?;
    Ok(Answer { rows, changed: stream.rows_affected().unwrap_or(0) })
}

/// A runtime that may be dropped on any thread. Tokio's own panics on an async one.
struct Driver(Option<Runtime>);

impl Driver {
    fn finish<T>(
        &self,
        deadline: Option<Duration>,
        work: impl Future<Output = Outcome<T>>,
    ) -> Result<Outcome<T>> {
        let deadline = deadline.unwrap_or(Duration::MAX);
        let runtime = self.0.as_ref().ok_or(Error::Interrupted)?;
        let outcome = runtime.block_on(async { tokio::time::timeout(deadline, work).await });
        outcome.map_err(|_| Error::Unavailable(format!("it gave no answer in {deadline:?}")))
    }
}

impl Drop for Driver {
    fn drop(&mut self) {
        if let Some(runtime) = self.0.take() {
            runtime.shutdown_background();
        }
    }
}

fn is_disconnection(error: &tokio_postgres::Error) -> bool {
    match error.as_db_error() {
        Some(error) => matches!(error.parsed_severity(), Some(Severity::Fatal | Severity::Panic)),
        None => error.is_closed() || error.source().is_some_and(|cause| cause.is::<std::io::Error>()),
    }
}

/// Leaves out the error's detail, which quotes rows.
fn describe(error: &tokio_postgres::Error) -> String {
    match (error.as_db_error(), error.source()) {
        (Some(error), _) => format!("{} (SQLSTATE {})", error.message(), error.code().code()),
        (None, Some(cause)) => format!("{error}: {cause}"),
        (None, None) => error.to_string(),
    }
}

impl From<tokio_postgres::Error> for Error {
    fn from(error: tokio_postgres::Error) -> Error {
        // Connection, resources, timeout or shutdown, a lock's timeout, and a primary that became a standby.
        let passing = ["08", "53", "57", "55P03", "25006"];
        let code = error.code().map_or("", |state| state.code());
        if is_disconnection(&error) || passing.iter().any(|class| code.starts_with(class)) {
            Error::Unavailable(describe(&error))
        } else {
            Error::Database(describe(&error))
        }
    }
}

fn type_of(param: &Param) -> Type {
    match param {
        Param::Integer(_) => Type::INT8,
        Param::Text(_) => Type::TEXT,
        Param::Blob(_) => Type::BYTEA,
    }
}

type Coded<T> = Result<T, Box<dyn std::error::Error + Sync + Send>>;

impl ToSql for Param<'_> {
    fn to_sql(&self, wanted: &Type, out: &mut BytesMut) -> Coded<IsNull> {
        match self.value() {
            Value::Null => Ok(IsNull::Yes),
            Value::Integer(number) => number.to_sql_checked(wanted, out),
            Value::Text(text) => text.to_sql_checked(wanted, out),
            Value::Blob(bytes) => bytes.to_sql_checked(wanted, out),
        }
    }

    fn accepts(_: &Type) -> bool {
        true
    }

    to_sql_checked!();
}

/// The driver asks for this. It shows no value, which may be a page's text.
impl std::fmt::Debug for Param<'_> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(type_of(self).name())
    }
}

impl<'a> FromSql<'a> for Value<'a> {
    fn from_sql(stored: &Type, raw: &'a [u8]) -> Coded<Value<'a>> {
        Ok(match *stored {
            Type::BOOL => Value::Integer(bool::from_sql(stored, raw)?.into()),
            Type::INT4 => Value::Integer(i32::from_sql(stored, raw)?.into()),
            Type::INT8 => Value::Integer(i64::from_sql(stored, raw)?),
            Type::BYTEA => Value::Blob(raw),
            _ => Value::Text(str::from_utf8(raw)?),
        })
    }

    fn from_sql_null(_: &Type) -> Coded<Value<'a>> {
        Ok(Value::Null)
    }

    fn accepts(stored: &Type) -> bool {
        matches!(*stored, Type::BOOL | Type::INT4 | Type::INT8 | Type::BYTEA | Type::TEXT | Type::NAME)
    }
}

impl Cells for Row {
    fn position(&self, name: &str) -> Option<usize> {
        self.columns().iter().position(|column| column.name() == name)
    }

    fn value(&self, position: usize) -> Option<Value<'_>> {
        self.try_get(position).ok()
    }
}
