//! A team server's data, as each release left it.

use super::fixture::{Fixture, SERVER, load};
use super::making::PURGED;
use super::store::assert_has_the_history;
use crate::support::{Person, Server, assert_has, read, run, write};

/// The token, the members, the history and the purge hold, and a client goes on from where it was.
fn assert_goes_on(fixture: &Fixture, server: &Server) {
    let owner = fixture.person(&server.url);
    assert_has(&owner.ctx(&["auth", "status"]).ok(), "dev <dev@example.com>");
    let teammate = Person::logged_in("teammate", server, &server.url);
    teammate.pull().ok();
    assert_has_the_history(&teammate);
    assert_eq!(read(&teammate.concept("tax")), "Ask at [PURGED].\n");

    teammate.edit("billing", "14 days", "30 days");
    teammate.push().ok();
    assert_has(&owner.push().ok(), "merged");
    teammate.pull().ok();
    assert_has(
        &read(&teammate.concept("billing")),
        "30 days.\n\n## Notes\n\n- Größe is kept in øre\n- not pushed yet\n",
    );
    assert!(!teammate.concept("old").exists() && !teammate.concept("diary").exists());

    write(&teammate.concept("leak"), PURGED);
    assert_has(&teammate.push().failed(), "has purged");
    assert!(!server.stores(PURGED));
}

#[test]
fn a_sqlite_database_is_served_as_it_was_left() {
    Fixture::all().iter().for_each(|fixture| assert_goes_on(fixture, &fixture.server()));
}

/// `tests/postgres.sh` runs this on PostgreSQL.
#[test]
fn a_backup_is_restored() {
    for fixture in Fixture::all() {
        let (server, scratch) = (Server::start(), tempfile::tempdir().unwrap());
        let backup = scratch.path().join("backup");
        load(&backup, &fixture.text(SERVER));
        run(server.ctx().args(["admin", "restore"]).arg(backup), b"").ok();
        assert_goes_on(&fixture, &server);
    }
}
