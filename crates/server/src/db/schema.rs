//! Brings a database up to the stored format that this build uses.

use std::path::Path;

use rusqlite::{Connection, TransactionBehavior};

use crate::Result;

/// The format's version is the number of these that have run. A released one is never edited.
const MIGRATIONS: [&str; 1] = [include_str!("../../migrations/001_initial.sql")];

pub fn migrate(connection: &mut Connection, path: &Path) -> Result<()> {
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    let found: u32 = transaction.pragma_query_value(None, "user_version", |row| row.get(0))?;
    let too_new = || ctx_store::Error::TooNew { path: path.to_owned(), found };
    let pending = MIGRATIONS.get(found as usize..).ok_or_else(too_new)?;
    for (migration, version) in pending.iter().zip(found + 1..) {
        transaction.execute_batch(migration)?;
        transaction.pragma_update(None, "user_version", version)?;
    }
    Ok(transaction.commit()?)
}
