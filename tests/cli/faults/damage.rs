//! Databases that are damaged, and a store that cannot be written.

use std::fs;
use std::path::{Path, PathBuf};

use super::import;
use crate::support::team::BILLING;
use crate::support::{Person, Server, Team, assert_has, assert_lacks, read, run, write};

const SQLITE_PAGE: usize = 4096;

type Damage = fn(&mut Vec<u8>);

const DAMAGES: [(&str, Damage); 3] = [
    ("no header", |bytes| bytes[..100].fill(b'x')),
    ("cut short", |bytes| bytes.truncate(SQLITE_PAGE + 100)),
    ("overwritten", |bytes| bytes[SQLITE_PAGE..].fill(0xA5)),
];

fn damage(file: &Path, how: Damage) {
    rusqlite::Connection::open(file).unwrap().execute_batch("PRAGMA wal_checkpoint(TRUNCATE)").unwrap();
    let mut bytes = fs::read(file).unwrap();
    how(&mut bytes);
    fs::write(file, bytes).unwrap();
}

fn database(person: &Person, name: &str) -> PathBuf {
    let mut projects = fs::read_dir(person.home.join(".local/share/ctx-memory/projects")).unwrap();
    projects.next().unwrap().unwrap().path().join(name)
}

#[test]
fn a_damaged_index_is_built_again() {
    for (name, how) in DAMAGES {
        let person = Person::with_store("dev");
        write(&person.concept("billing"), BILLING);
        import(&person, "Trials were halved.").ok();
        let found = person.ctx(&["search", "trials"]).ok();
        damage(&database(&person, "index.db"), how);
        assert_eq!(person.ctx(&["search", "trials"]).ok(), found, "{name}");
    }
}

#[test]
fn a_damaged_memory_is_named_and_left_alone_and_costs_no_page() {
    for (name, how) in DAMAGES {
        let Team { owner, teammate, server: _server } = Team::new();
        owner.edit("billing", "7 days", "8 days");
        let file = database(&owner, "memory.db");
        damage(&file, how);
        let damaged = fs::read(&file).unwrap();

        assert_has(&owner.ctx(&["show", "billing"]).ok(), "8 days");
        assert_has(&owner.ctx(&["status"]).ok(), "modified");
        for failure in
            [owner.push(), owner.ctx(&["rm", "billing"]), import(&owner, "Lost?"), owner.ctx(&["doctor"])]
        {
            let said = failure.failed();
            assert!(said.contains("memory.db") && said.contains("move it away"), "{name}: {said}");
        }
        assert!(fs::read(&file).unwrap() == damaged, "{name}");

        fs::remove_file(&file).unwrap();
        owner.push().ok();
        teammate.pull().ok();
        assert_has(&read(&teammate.concept("billing")), "8 days");
    }
}

#[test]
fn a_damaged_database_of_the_servers_is_named_and_left_alone() {
    for (name, how) in DAMAGES {
        let mut server = Server::on(None);
        server.token("owner");
        server.stop();
        let file = server.data_root.join("server.db");
        damage(&file, how);
        let damaged = fs::read(&file).unwrap();
        let said = run(server.ctx().args(["admin", "token", "--email", "a@example.com", "--name", "a"]), b"")
            .failed();
        assert!(said.contains("ctx admin restore"), "{name}: {said}");
        assert_lacks(&said, "panicked");
        assert!(fs::read(&file).unwrap() == damaged, "{name}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_read_only_store_is_read_and_each_write_says_why_not() {
    use std::os::unix::fs::MetadataExt;

    use crate::support::CTX;

    let Team { owner, teammate, server: _server } = Team::new();
    teammate.edit("billing", "7 days", "14 days");
    teammate.push().ok();
    import(&owner, "Trials were halved.").ok();
    write(&owner.concept("tax"), "VAT.\n");
    let chmod = |mode| {
        let folders = [owner.store(""), owner.home.join(".local")];
        run(owner.command(which::which("chmod").unwrap()).args(["-R", mode]).args(folders), b"").ok()
    };
    let ctx = |line: &str, input: &str| {
        let mut command = owner.command(which::which("setpriv").unwrap());
        // Root obeys a file's mode once it has given up the right not to.
        if owner.home.metadata().unwrap().uid() == 0 {
            command.args(["--bounding-set=-all", "--inh-caps=-all"]);
        }
        run(command.arg(CTX).args(line.split(' ')), input.as_bytes())
    };

    chmod("a-w");
    for (line, expected) in
        [("list", "tax"), ("status", "tax"), ("search trials", "halved"), ("ingest list", "halved")]
    {
        assert_has(&ctx(line, "").ok(), expected);
    }
    let report = ctx("ingest list", "").ok()[..12].to_owned();
    for line in [
        &format!("ingest rm {report}"),
        &format!("sessions rm {report}"),
        "new plans",
        "rm tax",
        "mv tax vat",
        "push --yes",
        "pull",
        "pause",
        "import -",
    ] {
        assert_has(&ctx(line, &super::report("More.")).failed(), "permissions");
    }
    let hook = ctx("capture turn", &super::stop("Done."));
    assert_has(&hook.stderr, "permissions");
    assert_eq!(hook.ok(), "");

    chmod("u+w");
    owner.pull().ok();
    assert_has(&owner.push().ok(), "Pushed 1 page(s)");
}
