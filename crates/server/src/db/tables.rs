//! The tables of a stored format, read from its migrations so that none can be forgotten.

use super::value::{Param, Row};
use super::{Sql, schema};
use crate::Result;

pub struct Table {
    pub name: String,
    columns: Vec<Column>,
    parents: Vec<String>,
}

struct Column {
    name: String,
    declared_type: String,
}

/// Each table comes after those that it refers to.
pub fn of_version(version: u32) -> Result<Vec<Table>> {
    let model = rusqlite::Connection::open_in_memory()?;
    schema::up_to(version).try_for_each(|(migration, _)| model.execute_batch(migration))?;
    let names = |query: &str| -> rusqlite::Result<Vec<String>> {
        model.prepare(query)?.query_map([], |row| row.get(0))?.collect()
    };
    let mut waiting = Vec::new();
    for name in names("SELECT name FROM sqlite_schema WHERE type = 'table' ORDER BY rowid")? {
        let columns = model
            .prepare("SELECT name, type FROM pragma_table_info(?1)")?
            .query_map([&name], |row| Ok(Column { name: row.get(0)?, declared_type: row.get(1)? }))?
            .collect::<rusqlite::Result<_>>()?;
        let parents = names(&format!("SELECT \"table\" FROM pragma_foreign_key_list('{name}')"))?;
        waiting.push(Table { name, columns, parents });
    }
    let mut ordered = Vec::new();
    while !waiting.is_empty() {
        let is_ready = |table: &Table| !waiting.iter().any(|other| table.parents.contains(&other.name));
        ordered.push(waiting.remove(waiting.iter().position(is_ready).unwrap_or(0)));
    }
    Ok(ordered)
}

impl Table {
    pub fn is_empty(&self, sql: Sql) -> Result<bool> {
        Ok(!sql.exists(&format!("SELECT 1 FROM {} LIMIT 1", self.name), &[])?)
    }

    /// Returns the number of rows.
    pub fn copy(&self, from: Sql, to: Sql) -> Result<usize> {
        let names = self.columns.iter().map(|column| &*column.name).collect::<Vec<_>>().join(", ");
        let places = (1..=self.columns.len()).map(|place| format!("?{place}")).collect::<Vec<_>>().join(", ");
        let insert = format!("INSERT INTO {} ({names}) VALUES ({places})", self.name);
        let mut rows = 0;
        from.scan::<()>(&format!("SELECT {names} FROM {}", self.name), &[], |row| {
            let cells = self.columns.iter().enumerate().map(|(position, column)| column.read(row, position));
            to.queue(&insert, &cells.collect::<Result<Vec<_>>>()?)?;
            rows += 1;
            Ok(std::ops::ControlFlow::Continue(()))
        })?;
        Ok(rows)
    }
}

impl Column {
    fn read(&self, row: &Row, position: usize) -> Result<Param<'static>> {
        Ok(match &*self.declared_type {
            "INTEGER" => Param::Integer(row.get(position)?),
            "BLOB" => Param::Blob(row.get::<_, Option<Vec<u8>>>(position)?.map(Into::into)),
            _ => Param::Text(row.get::<_, Option<String>>(position)?.map(Into::into)),
        })
    }
}
