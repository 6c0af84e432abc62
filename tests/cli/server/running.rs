//! Starting and stopping the server, its settings, and what it leaves on disk.

use std::fs;
use std::io::Write;
use std::os::unix::fs::PermissionsExt;

use super::raw::{begin, status_of};
use super::*;
use crate::support::{Person, assert_lacks, run, write};

#[test]
fn a_signal_lets_the_push_under_way_finish() {
    for name in ["TERM", "INT"] {
        let (mut server, owner) = start();
        let body = json!({"files": [file("trials", "Text", "")]}).to_string();
        let framing = format!("Content-Length: {}\r\nExpect: 100-continue", body.len());
        let mut stream = begin(&server, &owner, &format!("{REPO}/sync/push"), &framing);
        assert_eq!(status_of(&mut stream), 100);
        server.signal(name);
        stream.write_all(body.as_bytes()).unwrap();
        assert_eq!(status_of(&mut stream), 200);
        assert_eq!(server.process.wait().unwrap().code(), Some(0));
        server.restart();
        assert_eq!(owner.paths(), [path("trials")]);
    }
}

#[test]
fn secrets_reach_neither_the_disk_nor_the_log() {
    let (mut server, owner) = start();
    owner.write("trials", "Confidential", "");
    let secrets = [owner.token.clone().unwrap(), owner.mint_invite()];
    for secret in &secrets {
        owner.delete(&format!("/v1/pats/{secret}?key={secret}")).text(404);
        owner.post("sync/push", json!({"files": secret})).text(400);
    }
    server.stop();

    let log = server.log();
    assert_has(
        &log,
        "user=owner@example.com repo=billing}: method=POST route=/v1/repos/{repo}/sync/push status=200",
    );
    assert_lacks(&log, "Confidential");
    assert!(secrets.iter().all(|secret| !log.contains(secret) && !server.stores(secret)));
}

#[test]
fn only_its_owner_can_read_the_data_root() {
    let server = Server::on(None);
    Client::new(&server, "owner").write("trials", "Confidential", "");
    for entry in fs::read_dir(&server.data_root).unwrap().map(Result::unwrap) {
        assert_eq!(entry.metadata().unwrap().permissions().mode() & 0o077, 0, "{entry:?}");
    }
}

#[test]
fn the_default_data_root_is_in_the_users_data_folder() {
    let administrator = Person::new("administrator");
    let first = administrator.ctx(&["admin", "token", "--email", "owner@example.com"]);
    let folder = administrator.home.join(".local/share/ctx-memory/server");
    assert_has(&first.stderr, &format!("started a new database in {}", folder.display()));
    assert!(first.ok().starts_with("ctxp_"));
    assert!(folder.join("server.db").is_file());
}

#[test]
fn it_refuses_to_start_on_what_it_cannot_use() {
    let server = Server::start();
    let serve = |flags: &[&str], url: &str| {
        let mut command = server.ctx();
        command.env("CONTEXO_LISTEN_ADDR", "127.0.0.1:0").env("CONTEXO_DATABASE_URL", url);
        run(command.arg("serve").args(flags), b"").failed()
    };
    assert_has(&serve(&["--listen-addr", server.address()], ""), "choose another address with --listen-addr");

    let refusal = serve(&[], "mysql://ctx:hunter2@localhost/ctx");
    assert_has(&refusal, "write it as postgres://");
    assert_lacks(&refusal, "hunter2");

    let damaged = server.data_root.join("damaged");
    write(&damaged.join("server.db"), "This is not a database.");
    assert_has(
        &serve(&["--data-root", damaged.to_str().unwrap()], ""),
        "damaged/server.db: file is not a database",
    );
}

#[test]
fn a_newer_format_is_neither_opened_nor_written_to() {
    let (server, owner) = start();
    server.database().run_either("PRAGMA user_version = 99", "INSERT INTO ctx_migrations VALUES (99)");
    let refusal = run(server.ctx().args(["serve", "--listen-addr", "127.0.0.1:0"]), b"").failed();
    assert_has(&refusal, "written by a newer ctx (format 99)");
    owner.push(&[file("trials", "Text", "")], &[]).assert_error(503, "try again");
}
