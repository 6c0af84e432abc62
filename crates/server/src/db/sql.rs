//! The only way in which the rest of the server talks to the database.
//!
//! A statement is written once, in the SQL that SQLite and PostgreSQL share, with `?1`, `?2` for its
//! parameters. Text compares byte by byte on both. What differs, and so must be avoided:
//!
//! - A condition is not a number. Store a `bool` as INTEGER and test it with `= 1`.
//! - NULL sorts first on one and last on the other, and `LIKE` and `lower` treat case differently.
//! - `sum` needs `CAST(… AS BIGINT)`. There is no rowid, `OR IGNORE`, or two-argument `max`.
//! - In `DO UPDATE`, name a column with its table or `excluded`.
//! - After a statement fails, the transaction can only be undone. Use `ON CONFLICT`.

use std::ops::ControlFlow;

use jiff::Timestamp;

use super::connection::Connection;
use super::value::{Param, Params, Row};
use crate::error::Refusal;
use crate::{Error, Result};

/// An open transaction. Every statement is prepared once per connection.
#[derive(Clone, Copy)]
pub struct Sql<'t> {
    pub(super) connection: &'t dyn Connection,
    /// When the transaction began, in Unix seconds. All that it writes carries this time.
    pub now: i64,
}

impl<'t> Sql<'t> {
    pub(super) fn new(connection: &'t dyn Connection) -> Sql<'t> {
        Sql { connection, now: Timestamp::now().as_second() }
    }

    pub(crate) fn without_deadline(self) -> Result<Sql<'t>> {
        self.connection.lift_deadline().map(|()| self)
    }

    /// Runs a statement, and says whether it changed any row.
    pub fn run(self, statement: &str, params: Params) -> Result<bool> {
        Ok(self.connection.execute(statement, storable(params)?)? > 0)
    }

    /// `run` without a round trip. Later statements see its effect, and they or the commit report its failure.
    pub fn queue(self, statement: &str, params: Params) -> Result<()> {
        self.connection.queue(statement, storable(params)?)
    }

    /// The row of a query that always has one.
    pub fn one<T>(self, query: &str, params: Params, read: impl FnOnce(&Row) -> Result<T>) -> Result<T> {
        self.first(query, params, read)?.ok_or_else(|| Error::Database("a query gave no row".to_owned()))
    }

    /// Give the query a `LIMIT 1` if many rows could match.
    pub fn first<T>(
        self,
        query: &str,
        params: Params,
        read: impl FnOnce(&Row) -> Result<T>,
    ) -> Result<Option<T>> {
        let (mut read, mut first) = (Some(read), None);
        self.connection.query(query, storable(params)?, &mut |row| {
            first = read.take().map(|read| read(row)).transpose()?;
            Ok(ControlFlow::Break(()))
        })?;
        Ok(first)
    }

    /// `first` for each list of parameters, without a round trip for each.
    pub fn first_of_each<T>(
        self,
        query: &str,
        lists: &[Vec<Param>],
        mut read: impl FnMut(&Row) -> Result<T>,
    ) -> Result<Vec<Option<T>>> {
        let mut found =
            lists.iter().map(|params| storable(params).map(|_| None)).collect::<Result<Vec<_>>>()?;
        self.connection.query_each(query, lists, &mut |position, row| {
            found[position] = Some(read(row)?);
            Ok(())
        })?;
        Ok(found)
    }

    pub fn exists(self, query: &str, params: Params) -> Result<bool> {
        Ok(self.first(query, params, |_| Ok(()))?.is_some())
    }

    pub fn all<T>(
        self,
        query: &str,
        params: Params,
        mut read: impl FnMut(&Row) -> Result<T>,
    ) -> Result<Vec<T>> {
        let mut all = Vec::new();
        self.connection.query(query, storable(params)?, &mut |row| {
            all.push(read(row)?);
            Ok(ControlFlow::Continue(()))
        })?;
        Ok(all)
    }

    /// Shows rows to `visit` until they run out or it breaks with a value. Few are in memory at a time.
    pub fn scan<T>(
        self,
        query: &str,
        params: Params,
        mut visit: impl FnMut(&Row) -> Result<ControlFlow<T>>,
    ) -> Result<Option<T>> {
        let mut outcome = None;
        self.connection.scan(query, storable(params)?, &mut |row| {
            Ok(visit(row)?.map_break(|value| outcome = Some(value)))
        })?;
        Ok(outcome)
    }
}

/// PostgreSQL's text cannot hold NUL, so neither database is given one.
fn storable<'a>(params: Params<'a>) -> Result<Params<'a>> {
    if params.iter().any(|param| matches!(param, Param::Text(Some(text)) if text.contains('\0'))) {
        return Err(
            Refusal::malformed("the request has a NUL character in a name or an id; remove it").into()
        );
    }
    Ok(params)
}
