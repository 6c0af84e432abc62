//! The only way in which the rest of the server talks to the database.

use std::ops::ControlFlow;

use jiff::Timestamp;
use rusqlite::types::{FromSql, FromSqlError};
use rusqlite::{Connection, OptionalExtension, Row, ToSql};

use crate::Result;

pub type RowResult<T> = rusqlite::Result<T>;
type Params<'a> = &'a [&'a dyn ToSql];

/// An open transaction. Every statement is prepared once per connection.
#[derive(Clone, Copy)]
pub struct Sql<'t> {
    connection: &'t Connection,
    /// When the transaction began, in Unix seconds. All that it writes carries this time.
    pub now: i64,
}

impl<'t> Sql<'t> {
    pub(super) fn new(connection: &'t Connection) -> Sql<'t> {
        Sql { connection, now: Timestamp::now().as_second() }
    }

    /// Runs a statement, and says whether it changed any row.
    pub fn run(self, statement: &str, params: Params) -> Result<bool> {
        Ok(self.connection.prepare_cached(statement)?.execute(params)? > 0)
    }

    /// The row of a query that always has one.
    pub fn one<T>(self, query: &str, params: Params, read: impl FnOnce(&Row) -> RowResult<T>) -> Result<T> {
        Ok(self.connection.prepare_cached(query)?.query_row(params, read)?)
    }

    pub fn first<T>(
        self,
        query: &str,
        params: Params,
        read: impl FnOnce(&Row) -> RowResult<T>,
    ) -> Result<Option<T>> {
        Ok(self.connection.prepare_cached(query)?.query_row(params, read).optional()?)
    }

    pub fn exists(self, query: &str, params: Params) -> Result<bool> {
        Ok(self.connection.prepare_cached(query)?.exists(params)?)
    }

    pub fn all<T>(
        self,
        query: &str,
        params: Params,
        read: impl FnMut(&Row) -> RowResult<T>,
    ) -> Result<Vec<T>> {
        Ok(self.connection.prepare_cached(query)?.query_map(params, read)?.collect::<RowResult<_>>()?)
    }

    /// Shows rows to `visit` until they run out or it breaks with a value.
    pub fn scan<T>(
        self,
        query: &str,
        params: Params,
        mut visit: impl FnMut(&Row) -> RowResult<ControlFlow<T>>,
    ) -> Result<Option<T>> {
        let mut statement = self.connection.prepare_cached(query)?;
        let mut rows = statement.query(params)?;
        while let Some(row) = rows.next()? {
            if let ControlFlow::Break(value) = visit(row)? {
                return Ok(Some(value));
            }
        }
        Ok(None)
    }
}

/// A column as a checked type. A value that fails the check means that the database is damaged.
pub fn converted<Stored: FromSql, T, E: std::error::Error + Send + Sync + 'static>(
    row: &Row,
    column: &str,
    convert: impl FnOnce(Stored) -> Result<T, E>,
) -> RowResult<T> {
    convert(row.get(column)?).map_err(|cause| FromSqlError::other(cause).into())
}
