//! Reads rows from databases whose columns come and go between releases.

use std::borrow::Cow;

use rusqlite::{Connection, Row};

use super::Result;

/// A list for `SELECT` in which the columns that `table` lacks are NULL. `None` if there is no such table.
pub fn columns(database: &Connection, table: &str, wanted: &[&str]) -> Result<Option<String>> {
    let mut query = database.prepare("SELECT name FROM pragma_table_info(?1)")?;
    let present: Vec<String> = query.query_map([table], |row| row.get(0))?.collect::<Result<_, _>>()?;
    let column = |name: &&str| match present.iter().any(|column| column == name) {
        true => (*name).to_owned(),
        false => format!("NULL AS {name}"),
    };
    Ok((!present.is_empty()).then(|| wanted.iter().map(column).collect::<Vec<_>>().join(", ")))
}

/// Text or a blob as it is stored. Anything else is empty.
pub fn bytes<'a>(row: &'a Row, column: &str) -> &'a [u8] {
    row.get_ref(column).ok().and_then(|value| value.as_bytes().ok()).unwrap_or_default()
}

pub fn text<'a>(row: &'a Row, column: &str) -> Cow<'a, str> {
    String::from_utf8_lossy(bytes(row, column))
}

pub fn optional_text(row: &Row, column: &str) -> Option<String> {
    Some(text(row, column).into_owned()).filter(|text| !text.is_empty())
}
