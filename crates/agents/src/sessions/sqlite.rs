//! Opens an agent's database without changing its folder or making the agent wait.
//!
//! A plain read-only connection would create the `-wal` and `-shm` files, and write to the second.

use std::io;
use std::path::{Path, PathBuf};

use rusqlite::{Connection, OpenFlags};
use url::Url;

use super::Result;

const LOCKLESS: &str = if cfg!(windows) { "vfs=win32-none" } else { "vfs=unix-none" };

pub fn open_read_only(path: &Path) -> Result<Connection> {
    let (has_log, has_index) = (beside(path, "-wal").is_file(), beside(path, "-shm").is_file());
    let options = match (has_log, has_index) {
        // Everything is in the main file. If a writer comes meanwhile, the stamp changes and it is read again.
        (false, _) => "immutable=1",
        // The agent may be running. A reader of a write-ahead log holds up no writer.
        (true, true) => "readonly_shm=1",
        // A log was left behind alone, so its index is built in memory.
        (true, false) => LOCKLESS,
    };
    let mut address = Url::from_file_path(std::path::absolute(path)?)
        .map_err(|()| io::Error::from(io::ErrorKind::InvalidInput))?;
    address.set_query(Some(options));
    let flags =
        OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    let connection = Connection::open_with_flags(address.as_str(), flags)?;
    if options == LOCKLESS {
        connection.pragma_update(None, "locking_mode", "EXCLUSIVE")?;
    }
    Ok(connection)
}

/// SQLite keeps its other files beside the database itself, and not beside a link to it.
pub(super) fn beside(database: &Path, suffix: &str) -> PathBuf {
    let mut path = dunce::canonicalize(database).unwrap_or_else(|_| database.to_owned()).into_os_string();
    path.push(suffix);
    path.into()
}

// Windows lets nobody copy the files that a writer has locked.
#[cfg(all(test, unix))]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn sees_the_latest_rows_and_changes_no_file() {
        let (live, copy) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
        let check = |folder: &Path| {
            let files =
                || super::super::files_in(folder, 1).map(|file| fs::read(file).unwrap()).collect::<Vec<_>>();
            let before = files();
            let rows = open_read_only(&folder.join("a #%.db")).unwrap().query_row(
                "SELECT count(*) FROM t",
                [],
                |row| row.get(0),
            );
            assert_eq!(rows, Ok(1));
            assert!(files() == before);
        };
        let writer = Connection::open(live.path().join("a #%.db")).unwrap();
        writer
            .execute_batch("PRAGMA journal_mode = WAL; CREATE TABLE t (a); INSERT INTO t VALUES (1)")
            .unwrap();
        for name in ["a #%.db", "a #%.db-wal", "a #%.db-shm"] {
            fs::copy(live.path().join(name), copy.path().join(name)).unwrap();
        }
        check(copy.path());
        fs::remove_file(copy.path().join("a #%.db-shm")).unwrap();
        check(copy.path());
        drop(writer);
        check(live.path());
    }

    #[test]
    fn finds_the_log_of_a_linked_database() {
        let folder = tempfile::tempdir().unwrap();
        let (file, link) = (folder.path().join("moved.db"), folder.path().join("state.db"));
        std::os::unix::fs::symlink(&file, &link).unwrap();
        let writer = Connection::open(&link).unwrap();
        writer.execute_batch("PRAGMA journal_mode = WAL; CREATE TABLE t (a)").unwrap();
        let before = super::super::Stamp::of_database(&link);
        writer.execute_batch("INSERT INTO t VALUES (1)").unwrap();
        assert_ne!(super::super::Stamp::of_database(&link), before);
        assert_eq!(open_read_only(&link).unwrap().query_row("SELECT a FROM t", [], |row| row.get(0)), Ok(1));
    }
}
