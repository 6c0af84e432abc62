//! `ctx admin backup` and `restore`. With PostgreSQL these also move data between the two databases.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;

use tempfile::TempDir;

use super::*;
use crate::support::database::Session;
use crate::support::{Run, run, write};

fn admin(server: &Server, verb: &str, file: &Path, flags: &[&str]) -> Run {
    run(server.ctx().args(["admin", verb]).arg(file).args(flags), b"")
}

fn tables(database: &mut Session) -> Vec<String> {
    database.column("SELECT name FROM sqlite_schema WHERE type = 'table' ORDER BY name")
}

/// Every cell of a SQLite database, with its type.
fn cells(database: &mut Session) -> Vec<(String, Vec<String>)> {
    let tables = tables(database);
    let dump = |table: String| {
        let columns =
            database.column(&format!("SELECT 'quote(' || name || ')' FROM pragma_table_info('{table}')"));
        let rows =
            database.column(&format!("SELECT {} FROM {table} ORDER BY 1", columns.join(" || ' ' || ")));
        (table, rows)
    };
    tables.into_iter().map(dump).collect()
}

#[test]
fn no_table_or_column_is_left_out() {
    let (source, middle, scratch) = (Server::on(None), Server::start(), TempDir::new().unwrap());
    let mut database = source.database();
    // All values of a type are equal, so every reference finds its row.
    database.run("BEGIN; PRAGMA defer_foreign_keys = ON");
    for table in tables(&mut database) {
        let values = database.column(&format!(
            "SELECT CASE type WHEN 'INTEGER' THEN '5000000000' WHEN 'BLOB' THEN 'x''00ff''' ELSE '''é\\?''' END
             FROM pragma_table_info('{table}')"
        ));
        database.run(&format!("INSERT INTO {table} VALUES ({})", values.join(", ")));
    }
    database.run("COMMIT");

    let [there, back] = ["there", "back"].map(|name| scratch.path().join(name));
    admin(&source, "backup", &there, &[]).ok();
    admin(&middle, "restore", &there, &[]).ok();
    admin(&middle, "backup", &back, &[]).ok();
    let mut returned = Session::Sqlite(rusqlite::Connection::open(&back).unwrap());
    assert_eq!(cells(&mut returned), cells(&mut database));
    assert_eq!(fs::metadata(&back).unwrap().permissions().mode() & 0o077, 0);
    assert_eq!(fs::read_dir(&scratch).unwrap().count(), 2);
}

#[test]
fn a_backup_taken_under_load_has_whole_pushes_and_serves_the_same_tokens() {
    let ((server, owner), scratch) = (start(), TempDir::new().unwrap());
    let (backup, is_done) = (scratch.path().join("backup"), AtomicBool::new(false));
    let halves = |name: usize| ["a", "b"].map(|half| file(&format!("{name}-{half}"), "Text", ""));
    let head = owner.commit(&(0..150).flat_map(halves).collect::<Vec<_>>(), &[]);
    let outcome = thread::scope(|scope| {
        let names = (150..).take_while(|_| !is_done.load(Ordering::Relaxed));
        scope.spawn(|| names.for_each(|name| drop(owner.commit(&halves(name), &[]))));
        let outcome = admin(&server, "backup", &backup, &[]);
        is_done.store(true, Ordering::Relaxed);
        outcome
    });
    assert_has(&outcome.ok(), "Backed up 1 user(s), 1 repo(s) and ");

    let other = Server::on(None);
    assert_has(&admin(&other, "restore", &backup, &[]).ok(), "Restored 1 user(s), 1 repo(s) and ");
    let owner = Client::with_token(&other, owner.token.as_deref());
    let commits: usize = other.database().column("SELECT count(*) FROM commits")[0].parse().unwrap();
    assert_eq!(owner.paths().len(), 300 + (commits - 1) * 2);
    owner.write("0-a", "Edited", &head);
}

#[test]
fn replacing_the_data_of_a_running_server_must_be_asked_for_and_is_noticed() {
    let ((server, owner), scratch) = (start(), TempDir::new().unwrap());
    let backup = scratch.path().join("backup");
    owner.write("trials", "Text", "");
    admin(&server, "backup", &backup, &[]).ok();
    let later = owner.write("later", "Text", "");

    assert_has(&admin(&server, "restore", &backup, &[]).failed(), "add --replace");
    assert_eq!(owner.paths().len(), 2);
    admin(&server, "restore", &backup, &["--replace"]).ok();
    assert_eq!(owner.paths(), [path("trials")]);
    assert_eq!(owner.get(&format!("sync/pull?since={later}")).json(200)["reset"], true);
    owner.post("/v1/repos", json!({"id": "another"})).json(201);
}

#[test]
fn what_is_not_a_whole_backup_replaces_nothing() {
    let ((server, owner), scratch) = (start(), TempDir::new().unwrap());
    let (backup, bad) = (scratch.path().join("backup"), scratch.path().join("bad"));
    owner.write("trials", &"Text\n".repeat(10_000), "");
    admin(&server, "backup", &backup, &[]).ok();
    let whole = fs::read(&backup).unwrap();
    let edited = |statements: &str| {
        write(&bad, &whole);
        rusqlite::Connection::open(&bad).unwrap().execute_batch(statements).unwrap();
        fs::read(&bad).unwrap()
    };
    let cases = [
        (Vec::new(), "is not a whole backup"),
        (b"Some notes, and no database at all.".to_vec(), "is not a whole backup"),
        (whole[..whole.len() / 2].to_vec(), "is not a whole backup"),
        (whole[..whole.len() - 100].to_vec(), "is not a whole backup"),
        (edited("DROP TABLE events"), "is not a whole backup"),
        (edited("PRAGMA user_version = 99"), "a newer ctx (format 99)"),
        (edited("PRAGMA foreign_keys = OFF; DELETE FROM commits"), "constraint"),
    ];
    for (bytes, words) in cases {
        write(&bad, bytes);
        assert_has(&admin(&server, "restore", &bad, &["--replace"]).failed(), words);
        assert_eq!(owner.paths(), [path("trials")]);
    }
    assert_has(&admin(&server, "restore", &scratch.path().join("absent"), &[]).failed(), "absent");
    assert_has(&admin(&server, "backup", &backup, &[]).failed(), "exists already");
    assert_eq!(fs::read(&backup).unwrap(), whole);
}

#[test]
fn a_command_with_the_wrong_settings_fails_and_creates_nothing() {
    let administrator = crate::support::Person::new("administrator");
    let commands: [&[&str]; 4] = [
        &["backup", "out"],
        &["export", "billing", "out"],
        &["users"],
        &["block", "--email", "a@example.com"],
    ];
    for command in commands {
        assert_has(&administrator.ctx(&[&["admin"], command].concat()).failed(), "holds no server's data");
        assert!(!administrator.project.join("out").exists() && !administrator.home.join(".local").exists());
    }
}
