//! Puts a backup in place of a server's data, without bringing back the secrets that were purged since.

use std::path::Path;

use crate::db::Backup;
use crate::{Contents, Database, Location, Result, repo};

pub struct Restored {
    pub contents: Contents,
    /// How many purges the replaced data had and the backup lacked. They have been carried out again.
    pub purges: usize,
    /// What the database could not be made to forget.
    pub caveat: Option<String>,
}

/// Fills the database from `file` in one transaction. One that holds anything is refused unless `replace`.
pub fn restore(location: &Location, file: &Path, replace: bool) -> Result<Restored> {
    let (backup, database) = (Backup::open(file)?, Database::open(location)?);
    let (contents, purges) = database.write_blocking(|sql| {
        let purges = repo::every_purge(sql)?;
        Ok((backup.copy_to(sql, location, replace)?, repo::purge_again(sql, purges)?))
    })?;
    let caveat = match (purges > 0).then(|| database.erase_deleted_blocking()).transpose() {
        Ok(caveat) => caveat.flatten().map(str::to_owned),
        Err(fault) => {
            Some(format!("purged text may be in the database's free space until the next purge: {fault}"))
        }
    };
    Ok(Restored { contents, purges, caveat })
}
