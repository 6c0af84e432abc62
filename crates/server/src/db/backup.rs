//! Backs up and restores either database while servers use it.
//!
//! A backup is a SQLite file with the server's own tables. So it has a version, the migrations that
//! upgrade a server also upgrade an old backup, and data can move from either database to the other.

use std::path::Path;

use ctx_store::IoContext;
use tempfile::TempDir;

use super::connection::Access;
use super::pool::Pool;
use super::tables::{self, Table};
use super::{Database, Location, Sql, params, schema, sqlite};
use crate::{Error, Result};

/// What a backup holds.
#[derive(Default)]
pub struct Contents {
    pub users: usize,
    pub repos: usize,
    pub commits: usize,
}

/// Writes one snapshot to `file`, which appears whole or not at all. The database is not changed, or
/// even upgraded.
pub fn back_up(location: &Location, file: &Path) -> Result<Contents> {
    if file.symlink_metadata().is_ok() {
        return Err(Error::BackupExists(file.to_owned()));
    }
    let database = Database::with_data(location)?;
    let folder = file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let draft = tempfile::Builder::new().prefix(".ctx-backup-").tempfile_in(folder).during("write", file)?;
    let contents = database.read_blocking(|from| copy_to_file(from, draft.path()))?;
    draft.persist_noclobber(file).map_err(|failure| failure.error).during("write", file)?;
    ctx_platform::sync_dir(folder).during("write", file)?;
    Ok(contents)
}

/// A backup that is whole, in the current format.
pub struct Backup {
    rows: Pool,
    /// An old backup is upgraded in a copy, and stays as it is.
    _upgraded: Option<TempDir>,
}

impl Backup {
    pub fn open(file: &Path) -> Result<Backup> {
        let bytes = file.metadata().during("read", file)?.len();
        let bad_backup = |error| match error {
            Error::Database(cause) | Error::Damaged(cause) => {
                Error::BadBackup { path: file.to_owned(), cause }
            }
            other => other,
        };
        let mut rows = sqlite::pool(file, Access::Read, 1);
        let version = rows.transact(Access::Read, |backup| check(backup, bytes)).map_err(bad_backup)?;
        let upgraded =
            (version < schema::VERSION).then(tempfile::tempdir).transpose().during("copy", file)?;
        if let Some(folder) = &upgraded {
            rows.transact(Access::Read, |from| copy_to_file(from, &folder.path().join(sqlite::FILE_NAME)))?;
            rows = Database::open(&Location::Folder(folder.path().to_owned()))?.readers;
        }
        Ok(Backup { rows, _upgraded: upgraded })
    }

    /// Fills the database at `location`. One that holds anything is refused unless `replace`.
    pub fn copy_to(&self, to: Sql, location: &Location, replace: bool) -> Result<Contents> {
        let tables = tables::of_version(schema::VERSION)?;
        if replace {
            to.connection.empty(&tables.iter().rev().map(|table| &*table.name).collect::<Vec<_>>())?;
        }
        for table in &tables {
            if !table.is_empty(to)? {
                return Err(Error::NotEmpty(location.to_string()));
            }
        }
        self.rows.transact(Access::Read, |from| copy(&tables, from, to))
    }
}

/// The version of a backup that is whole.
fn check(backup: Sql, bytes: u64) -> Result<u32> {
    let version = backup.connection.version()?;
    schema::refuse_newer(version)?;
    if version == 0 {
        return Err(Error::Database("it has no format version".to_owned()));
    }
    if backup.one("PRAGMA integrity_check(1)", params![], |row| row.get::<_, String>(0))? != "ok" {
        return Err(Error::Database("it fails SQLite's integrity check".to_owned()));
    }
    // SQLite reads a last page that was cut short as if it ended in zeros.
    let pragma = |name| backup.one(&format!("PRAGMA {name}"), params![], |row| row.get::<_, u64>(0));
    if !bytes.is_multiple_of(pragma("page_size")?) {
        return Err(Error::Database("it is cut short".to_owned()));
    }
    tables::of_version(version)?.iter().try_for_each(|table| table.is_empty(backup).map(drop))?;
    Ok(version)
}

fn copy_to_file(from: Sql, file: &Path) -> Result<Contents> {
    let version = from.connection.version()?;
    schema::refuse_newer(version)?;
    sqlite::pool(file, Access::Write, 1).transact(Access::Migrate, |to| {
        schema::up_to(version).try_for_each(|(script, version)| to.connection.migrate(script, version))?;
        copy(&tables::of_version(version)?, from, to)
    })
}

fn copy(tables: &[Table], from: Sql, to: Sql) -> Result<Contents> {
    let mut contents = Contents::default();
    for table in tables {
        let rows = table.copy(from, to)?;
        match &*table.name {
            "users" => contents.users = rows,
            "repos" => contents.repos = rows,
            "commits" => contents.commits = rows,
            _ => {}
        }
    }
    Ok(contents)
}
