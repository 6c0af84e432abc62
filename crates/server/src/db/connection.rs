//! What a database must do to hold a server's data.

use std::ops::ControlFlow;

use super::value::{Param, Params, Row};
use crate::Result;

#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    Read,
    /// Alone among writers.
    Write,
    /// Alone among writers, but for those that have another number.
    WriteWithin(i64),
    /// As `Write`, but whatever the stored format is, and before there is one.
    Migrate,
}

pub type Visit<'a> = &'a mut dyn FnMut(&Row) -> Result<ControlFlow<()>>;

pub trait Connection: Send {
    fn begin(&self, access: Access) -> Result<()>;
    /// Lifts the time limits of this transaction.
    fn lift_deadline(&self) -> Result<()>;
    fn commit(&self) -> Result<()>;
    /// A connection on which this fails is not used again.
    fn roll_back(&self) -> Result<()>;

    /// The number of rows changed.
    fn execute(&self, statement: &str, params: Params) -> Result<u64>;
    /// As `execute`, but it may be sent with a later statement, which then reports its failure.
    fn queue(&self, statement: &str, params: Params) -> Result<()>;
    /// For rows that all fit in memory.
    fn query(&self, query: &str, params: Params, visit: Visit) -> Result<()>;
    /// For any number of rows.
    fn scan(&self, query: &str, params: Params, visit: Visit) -> Result<()>;
    /// Shows the first row, if any, for each list of parameters, with the list's position.
    fn query_each(
        &self,
        query: &str,
        lists: &[Vec<Param>],
        visit: &mut dyn FnMut(usize, &Row) -> Result<()>,
    ) -> Result<()>;

    /// Deletes every row of these tables, of which none is referred to by a later one.
    fn empty(&self, tables: &[&str]) -> Result<()>;
    /// Outside any transaction. Returns where deleted text may still be, if anywhere.
    fn erase_deleted(&self) -> Result<Option<&'static str>>;

    /// How many migrations have run.
    fn version(&self) -> Result<u32>;
    /// Runs a migration, which is in SQLite's spelling.
    fn migrate(&self, script: &str, version: u32) -> Result<()>;
}
