//! Brings a database up to the stored format that this build uses.

use super::Sql;
use crate::{Error, Result};

/// The format's version is the number of these that have run. A released one is never edited.
const MIGRATIONS: &[&str] = &[include_str!("../../migrations/001_initial.sql")];

pub const VERSION: u32 = MIGRATIONS.len() as u32;

/// Returns the version that it found.
pub fn migrate(sql: Sql) -> Result<u32> {
    let found = sql.connection.version()?;
    refuse_newer(found)?;
    for (migration, version) in up_to(VERSION).skip(found as usize) {
        sql.connection.migrate(migration, version)?;
    }
    Ok(found)
}

/// The migrations that lead to `version`, each with the version that it makes.
pub fn up_to(version: u32) -> impl Iterator<Item = (&'static str, u32)> {
    MIGRATIONS.iter().copied().zip(1..=version)
}

pub fn refuse_newer(found: u32) -> Result<()> {
    if found > VERSION { Err(Error::TooNew { found }) } else { Ok(()) }
}
