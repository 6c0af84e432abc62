//! Contexo's own programs against ours.
//!
//! `CONTEXO_CLIENT=PATH CONTEXO_SERVER=PATH cargo test --test cli real_contexo -- --ignored`

use std::net::{TcpListener, TcpStream};
use std::path::PathBuf;
use std::process::{Child, Stdio};
use std::time::Duration;
use std::{env, thread};

use serde_json::json;

use super::{add_contexo_user, contexo_token};
use crate::support::{CTX, Mcp, Person, Run, Server, assert_has, assert_lacks, read, run, write};

fn page(slug: &str) -> String {
    format!(
        "---\nschema: ctx.page.v1\nslug: {slug}\ntype: concept\nauthor: someone\ncreated: 2026-01-01T00:00:00Z\n\
         updated: 2026-01-01T00:00:00Z\n---\n## Trials\n\nTrials last 7 days.\n\n## Notes\n\n- amounts are cents\n"
    )
}

fn program(variable: &str) -> PathBuf {
    env::var_os(variable).unwrap_or_else(|| panic!("{variable} must name Contexo's program")).into()
}

impl Person {
    /// Always names the server, since the client's default is a public one.
    fn on_contexo(name: &str, url: &str, token: &str) -> Person {
        let person = Person::with_store(name);
        person.contexo(&["auth", "login", "--server", url, "--token", token, "--repo", "acme"]).ok();
        person
    }

    fn contexo(&self, arguments: &[&str]) -> Run {
        run(self.command(program("CONTEXO_CLIENT")).env("CONTEXO_NO_UPDATE_CHECK", "1").args(arguments), b"")
    }

    /// It answers notifications too, which `Mcp` does not allow.
    fn contexo_mcp(&self, method: &str, params: serde_json::Value) -> String {
        let request = json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params});
        run(self.command(program("CONTEXO_CLIENT")).arg("mcp"), format!("{request}\n").as_bytes()).ok()
    }

    fn contexo_invite(&self) -> String {
        let printed = self.contexo(&["invite", "mint"]).ok();
        printed.split_whitespace().find(|word| word.starts_with("ctxi_")).unwrap().to_owned()
    }
}

/// Contexo's server on loopback, with the users `owner` and `teammate`.
struct Theirs {
    url: String,
    data: PathBuf,
    process: Child,
    host: Person,
}

impl Theirs {
    fn start() -> Theirs {
        let host = Person::new("server");
        let address = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
        let (data, mut command) = (host.home.join("data"), host.command(program("CONTEXO_SERVER")));
        command.env("CONTEXO_DATA_ROOT", &data).env("CONTEXO_LISTEN_ADDR", address.to_string());
        let mut process = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        while TcpStream::connect(address).is_err() {
            assert_eq!(process.try_wait().unwrap(), None);
            thread::sleep(Duration::from_millis(20));
        }
        let database = rusqlite::Connection::open(data.join("contexo.db")).unwrap();
        ["owner", "teammate"].iter().for_each(|name| add_contexo_user(&database, name));
        Theirs { url: format!("http://{address}"), data, process, host }
    }
}

impl Drop for Theirs {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}

#[test]
#[ignore = "needs Contexo's programs"]
fn real_contexo_client_is_held_to_its_role_and_to_a_purge() {
    let server = Server::start();
    let ours = Person::logged_in("owner", &server, &server.url);
    write(&ours.concept("billing"), page("billing") + "- the door opens to plum-orchard\n");
    ours.push().ok();
    let theirs = Person::on_contexo("teammate", &server.url, &server.token("teammate"));
    let key = ours.ctx(&["invite", "mint", "--role", "reader"]).ok();
    assert_has(&theirs.contexo(&["join", key.trim()]).ok(), "as reader");
    theirs.contexo(&["pull"]).ok();
    assert_has(&theirs.contexo(&["push", "--yes"]).failed(), "you are a reader");

    ours.ctx(&["members", "role", "teammate@example.com", "writer"]).ok();
    run(ours.command(CTX).args(["purge", "--yes"]), b"plum-orchard").ok();
    assert_has(&theirs.contexo(&["push", "--yes"]).failed(), "has purged");
    theirs.contexo(&["pull"]).ok();
    assert_has(&read(&theirs.concept("billing")), "opens to [PURGED]");
    theirs.edit("billing", "7 days", "14 days");
    theirs.contexo(&["push", "--yes"]).ok();
    assert_has(&theirs.contexo(&["activity"]).ok(), "purge");
    assert!(!server.stores("orchard"));
}

#[test]
#[ignore = "needs Contexo's programs"]
fn real_contexo_client_works_with_our_server() {
    let server = Server::start();
    let theirs = Person::on_contexo("owner", &server.url, &server.token("owner"));
    ["billing", "tax"].iter().for_each(|slug| write(&theirs.concept(slug), page(slug)));
    assert_has(&theirs.contexo(&["push"]).ok(), "Pushed 2 page(s)");
    let ours = Person::logged_in("teammate", &server, &server.url);
    ours.ctx(&["join", &theirs.contexo_invite()]).ok();
    ours.pull().ok();
    ours.edit("billing", "type: concept\n", "type: concept\nreviewed: true\n");
    ours.edit("billing", "7 days", "14 days");
    ours.push().ok();

    assert_has(&theirs.contexo_mcp("resources/read", json!({"uri": "ctx://wiki/billing"})), "DRIFT_NOTICE");
    theirs.edit("billing", "7 days", "30 days");
    assert_has(&theirs.contexo(&["push", "--yes"]).failed(), "1 conflict(s)");
    let directive =
        theirs.contexo_mcp("tools/call", json!({"name": "ctx_push", "arguments": {"no_distill": true}}));
    ["MERGE_REQUIRED", "7 days", "14 days", "30 days"].iter().for_each(|part| assert_has(&directive, part));
    theirs.contexo(&["pull"]).ok();
    theirs.edit("billing", "cents", "euro cents");
    theirs.contexo(&["push", "--yes"]).ok();
    ours.pull().ok();
    ["reviewed: true", "14 days", "euro cents"]
        .iter()
        .for_each(|part| assert_has(&read(&ours.concept("billing")), part));

    ours.ctx(&["rm", "tax"]).ok();
    ours.push().ok();
    theirs.contexo(&["push", "--yes"]).ok();
    assert_eq!(ours.ctx(&["log"]).ok().lines().count(), 4, "its stale copies change nothing");

    let newcomer = Person::on_contexo("newcomer", &server.url, &server.token("newcomer"));
    newcomer.contexo(&["join", &theirs.contexo_invite()]).ok();
    assert_has(&newcomer.contexo(&["pull"]).ok(), "Pulled 1 page(s)");
    let commands: [(&[&str], _); 9] = [
        (&["log"], "teammate"),
        (&["history", "billing"], "teammate"),
        (&["diff", "billing", "--blame"], "~ ## Notes (2 lines changed)"),
        (&["evolution", "billing"], "Trials"),
        (&["activity"], "teammate@example.com"),
        (&["members"], "newcomer@example.com"),
        (&["invite", "list"], "xpires"),
        (&["status"], "acme"),
        (&["members", "remove", "newcomer@example.com"], "newcomer@example.com"),
    ];
    for (command, expected) in commands {
        assert_has(&theirs.contexo(command).ok(), expected);
    }
    newcomer.contexo(&["pull"]).failed();
}

#[test]
#[ignore = "needs Contexo's programs"]
fn real_contexo_server_works_with_our_client() {
    let server = Theirs::start();
    let [owner, teammate] = ["owner", "teammate"].map(|name| {
        let person = Person::with_store(name);
        let printed = person.ctx(&["login", "--server", &server.url, "--token", &contexo_token(name)]).ok();
        assert_has(&printed, &format!("{name}@example.com"));
        person
    });
    owner.ctx(&["remote", "set-repo", "acme"]).ok();
    ["billing", "tax"].iter().for_each(|slug| write(&owner.concept(slug), page(slug)));
    owner.push().ok();
    teammate.ctx(&["join", owner.ctx(&["invite", "mint"]).ok().trim()]).ok();
    write(&teammate.concept("tax"), page("tax"));
    teammate.push().ok();
    teammate.pull().ok();

    let first = owner.ctx(&["history", "billing"]).ok()[..8].to_owned();
    owner.edit("billing", "7 days", "14 days");
    owner.push().ok();
    assert_has(&Mcp::start(&teammate).resource("ctx://wiki/billing"), "owner: ~ ## Trials");
    teammate.edit("billing", "cents", "euro cents");
    teammate.push().ok();
    owner.edit("billing", "cents", "pence");
    assert_has(&owner.push().failed(), "changed the same lines");
    owner.pull().failed();
    assert_has(&read(&owner.concept("billing")), "euro cents");

    let commands: [(&[&str], _); 7] = [
        (&["log"], "teammate"),
        (&["diff", "billing", "--blame"], "+ - amounts are euro cents"),
        (&["evolution", "billing"], "+ Trials last 14 days."),
        (&["activity"], "teammate@example.com"),
        (&["members"], "teammate@example.com"),
        (&["invite", "list"], "until"),
        (&["auth", "status"], "acme"),
    ];
    for (command, expected) in commands {
        assert_has(&owner.ctx(command).ok(), expected);
    }
    assert_has(
        &owner.ctx(&["restore", "billing", "--force", "--to", &first]).failed(),
        "cannot give old versions",
    );
    owner.ctx(&["restore", "billing", "--force"]).ok();
    owner.ctx(&["rm", "tax"]).ok();
    assert_has(&owner.push().failed(), "cannot remove pages");

    write(&teammate.concept("請求"), page("請求"));
    teammate.push().ok();
    owner.pull().ok();
    assert!(!owner.concept("請求").exists(), "it passes over the names that git quotes");
    server.host.git(&["config", "--global", "core.quotePath", "false"]);
    owner.ctx(&["pull", "--full"]).ok();
    assert!(owner.concept("請求").exists());
    owner.ctx(&["members", "remove", "teammate@example.com"]).ok();
    assert_has(&teammate.pull().failed(), "not a member");
}

#[test]
#[ignore = "needs Contexo's programs"]
fn real_contexo_data_is_imported_and_its_clients_go_on() {
    let (old, new) = (Theirs::start(), Server::start());
    let [owner, teammate] =
        ["owner", "teammate"].map(|name| Person::on_contexo(name, &old.url, &contexo_token(name)));
    ["billing", "tax"].iter().for_each(|slug| write(&owner.concept(slug), page(slug)));
    owner.contexo(&["push"]).ok();
    teammate.contexo(&["join", &owner.contexo_invite()]).ok();
    teammate.contexo(&["pull"]).ok();
    owner.edit("tax", "7 days", "14 days");
    owner.contexo(&["push", "--yes"]).ok();
    let log = owner.contexo(&["log"]).ok();

    let printed = new.admin_with_git(&["import"], &old.data).ok();
    assert_eq!(
        printed,
        "acme: 3 new commit(s)\nAdded 2 user(s), 2 token(s), 2 membership(s) and 1 invite key(s)\n"
    );
    for person in [&owner, &teammate] {
        for file in ["config.json", "credentials.json"].map(|name| person.store(name)) {
            write(&file, read(&file).replace(&old.url, &new.url));
        }
    }
    drop(old);
    assert_eq!(owner.contexo(&["log"]).ok(), log);
    assert_has(&teammate.contexo(&["pull"]).ok(), "Pulled 1 page(s)");
    owner.edit("billing", "7 days", "30 days");
    owner.contexo(&["push", "--yes"]).ok();

    teammate.edit("billing", "cents", "euro cents");
    assert_lacks(&teammate.push().ok(), "compared by content");
    owner.contexo(&["pull"]).ok();
    ["30 days", "euro cents"].iter().for_each(|part| assert_has(&read(&owner.concept("billing")), part));
}
