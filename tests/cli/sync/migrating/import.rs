//! `ctx admin import`, on a data folder laid out as Contexo's server does.

use std::fs;
use std::path::PathBuf;

use rusqlite::Connection;
use serde_json::json;
use sha2::{Digest, Sha256};

use super::{add_contexo_user, contexo_token};
use crate::support::team::BILLING;
use crate::support::{CTX, Person, Run, Server, assert_has, read, run, write};

const PAGE: &str = "wiki/concepts/billing.md";
const INVITE: &str = "ctxi_aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa";

struct DataFolder {
    host: Person,
    path: PathBuf,
    /// Left open, so that its rows are still in the log.
    database: Connection,
}

impl DataFolder {
    /// An owner and a teammate share the repo `acme.shop`, whose folder lacks the dot.
    fn new() -> DataFolder {
        let host = Person::new("server");
        let path = host.home.join("contexo-data");
        fs::create_dir(&path).unwrap();
        let database = Connection::open(path.join("contexo.db")).unwrap();
        let invite = hex::encode(Sha256::digest(INVITE));
        let tables = format!(
            "PRAGMA journal_mode = WAL;
             CREATE TABLE users (id, email, name, created_at);
             CREATE TABLE personal_access_tokens (id, user_id, token_hash, label, created_at);
             CREATE TABLE repo_members (repo_id, user_id, role, added_at);
             CREATE TABLE repo_invite_keys (repo_id, key_hash, label, created_at, expires_at);
             INSERT INTO repo_members VALUES ('acme.shop', 'id-owner', 'owner', 1), ('acme.shop', 'id-teammate', 'member', 2);
             INSERT INTO repo_invite_keys VALUES ('acme.shop', '{invite}', '', 1, 99999999999), ('acme.shop', '{:064}', '', 1, 0);",
            0
        );
        database.execute_batch(&tables).unwrap();
        ["owner", "teammate", "stranger"].iter().for_each(|name| add_contexo_user(&database, name));
        DataFolder { host, path, database }
    }

    /// Gives the commit's id.
    fn commit(&self, repo: &str, path: &str, text: &str) -> String {
        let folder = self.path.join(repo);
        write(&folder.join(path), text);
        let git =
            |arguments: &[&str]| self.host.git(&[&["-C", folder.to_str().unwrap()], arguments].concat());
        git(&["init", "--quiet", "--initial-branch=main"]);
        git(&["add", "--", path]);
        git(&["commit", "--quiet", "--author=writer <writer@example.com>", "--message=ctx push"]);
        git(&["rev-parse", "HEAD"]).trim().to_owned()
    }

    fn import(&self, server: &Server, flags: &[&str]) -> Run {
        server.admin_with_git(&[&["import"], flags].concat(), &self.path)
    }
}

/// Someone whose store is as Contexo's client left it.
fn veteran(name: &str, server: &Server) -> Person {
    let person = Person::with_store(name);
    write(
        &person.store("config.json"),
        json!({"repo_id": "acme.shop", "server_url": server.url}).to_string(),
    );
    write(
        &person.store("credentials.json"),
        json!({"token": contexo_token(name), "server_url": server.url}).to_string(),
    );
    person
}

#[test]
fn commit_ids_tokens_members_and_invites_all_carry_over() {
    let (data, server) = (DataFolder::new(), Server::start());
    let first = data.commit("acmeshop", PAGE, BILLING);
    let second = data.commit("acmeshop", "wiki/concepts/請求.md", "Tax.\n");
    assert_eq!(
        data.import(&server, &[]).ok(),
        "acme.shop: 2 new commit(s)\nAdded 3 user(s), 3 token(s), 2 membership(s) and 1 invite key(s)\n"
    );
    let [owner, teammate, stranger] = ["owner", "teammate", "stranger"].map(|name| veteran(name, &server));
    let log = teammate.ctx(&["log", "--json"]).json();
    assert_eq!([&log[0]["sha"], &log[1]["sha"], &log[1]["author"]], [&*second, &first, "writer"]);
    assert_has(&teammate.pull().ok(), "Pulled 2 page(s)");
    teammate.ctx(&["invite", "mint"]).failed();
    owner.ctx(&["invite", "mint"]).ok();
    assert_has(&stranger.pull().failed(), "not a member");
    stranger.ctx(&["join", INVITE]).ok();
    stranger.pull().ok();
}

/// Contexo's server tells its client that a page which a push left unchanged is at the head.
#[test]
fn sync_state_stays_valid_even_where_it_names_a_commit_that_left_the_page_alone() {
    let (data, server) = (DataFolder::new(), Server::start());
    data.commit("acmeshop", PAGE, BILLING);
    let head = data.commit("acmeshop", "wiki/concepts/tax.md", "Tax.\n");
    data.import(&server, &[]).ok();
    let edits = [("7 days", "14 days"), ("cents", "euro cents"), ("# Billing", "# Invoicing")];
    let people = edits.map(|(old, new)| {
        let person = veteran("teammate", &server);
        write(
            &person.store(".sync/state.json"),
            json!({"last_pull_sha": head, "page_shas": {PAGE: head}}).to_string(),
        );
        write(&person.concept("billing"), BILLING.replace(old, new));
        person
    });
    assert_has(&people[0].push().ok(), "Pushed 1 page(s)");
    people[1].push().ok();
    assert_has(&people[2].pull().ok(), "Pulled 1 page(s)");
    let all = edits.iter().fold(BILLING.to_owned(), |text, (old, new)| text.replace(old, new));
    assert_eq!(read(&people[2].concept("billing")), all);
}

#[test]
fn a_second_import_adds_only_what_is_new_and_undoes_nothing() {
    let (data, server) = (DataFolder::new(), Server::start());
    data.commit("acmeshop", PAGE, BILLING);
    data.import(&server, &[]).ok();
    let owner = veteran("owner", &server);
    owner.ctx(&["members", "remove", "teammate@example.com"]).ok();
    let keys = owner.ctx(&["invite", "list", "--json"]).json();
    owner.ctx(&["invite", "revoke", keys[0]["id"].as_str().unwrap()]).ok();

    data.commit("acmeshop", PAGE, "Later.\n");
    add_contexo_user(&data.database, "latecomer");
    assert_eq!(
        data.import(&server, &[]).ok(),
        "acme.shop: 1 new commit(s)\nAdded 1 user(s), 1 token(s), 0 membership(s) and 0 invite key(s)\n"
    );
    assert_has(&veteran("teammate", &server).pull().failed(), "not a member");
    owner.pull().ok();
    owner.edit("billing", "Later", "Here");
    owner.push().ok();
    assert_has(&data.import(&server, &[]).ok(), "0 new commit(s)");
    data.commit("acmeshop", PAGE, "There.\n");
    assert_has(&data.import(&server, &[]).failed(), "another history");
}

#[test]
fn one_bad_repo_undoes_the_whole_import() {
    let (data, server) = (DataFolder::new(), Server::start());
    data.commit("acmeshop", PAGE, BILLING);
    data.commit("zoo", PAGE, "Made with the shared key.\n");
    let fails = |flags: &[&str], expected| {
        assert_has(&data.import(&server, flags).failed(), expected);
        assert_eq!(server.database().column("SELECT name FROM repos UNION SELECT email FROM users"), [""; 0]);
    };
    fails(&[], "nothing was imported: zoo has no owner");
    fails(&["--repo", "other"], "has no repo other");

    let blob = data.host.git(&["-C", data.path.join("zoo").to_str().unwrap(), "hash-object", PAGE]);
    fs::remove_file(data.path.join("zoo/.git/objects").join(&blob[..2]).join(blob[2..].trim())).unwrap();
    fails(&["--owner", "heir@example.com"], "missing or damaged");
    write(&data.path.join("zoo/.git/refs/heads/main"), "");
    fails(&["--owner", "heir@example.com"], "cannot read");
    assert_has(
        &server.admin_with_git(&["import"], &data.host.project).failed(),
        "neither Contexo's data folder",
    );

    fs::remove_dir_all(data.path.join("zoo/.git")).unwrap();
    assert_has(&data.import(&server, &["--repo", "acme.shop"]).ok(), "Added 2 user(s)");
}

#[test]
fn a_repo_of_the_same_name_is_not_handed_the_pages() {
    let (data, server) = (DataFolder::new(), Server::start());
    data.commit("acme", PAGE, BILLING);
    let squatter = Person::logged_in("squatter", &server, &server.url);
    write(&squatter.concept("mine"), "Mine.\n");
    squatter.push().ok();
    assert_has(&data.import(&server, &["--owner", "heir@example.com"]).failed(), "another history");
}

#[test]
fn files_that_cannot_be_pages_are_named_and_the_rest_is_taken() {
    let (data, server) = (DataFolder::new(), Server::start());
    let unfit = [("notes.txt", "x"), ("wiki/concepts/a b.md", "x"), ("wiki/concepts/nul.md", "\0")];
    unfit.iter().for_each(|(path, text)| drop(data.commit("acmeshop", path, text)));
    data.commit("acmeshop", PAGE, BILLING);
    let warnings = data.import(&server, &[]).stderr;
    unfit.iter().for_each(|(path, _)| assert_has(&warnings, &format!("left out {path} in acme.shop")));
    let owner = veteran("owner", &server);
    assert_has(&owner.pull().ok(), "Pulled 1 page(s)");
    assert_eq!(owner.ctx(&["log"]).ok().lines().count(), 4);
}

#[test]
fn a_later_import_brings_no_purged_secret() {
    let (data, server) = (DataFolder::new(), Server::start());
    data.commit("acmeshop", PAGE, BILLING);
    data.import(&server, &[]).ok();
    let owner = veteran("owner", &server);
    run(owner.command(CTX).args(["purge", "--yes"]), b"plum-orchard").ok();
    data.commit("acmeshop", "wiki/concepts/plum-orchard.md", "Text.\n");
    data.commit("acmeshop", PAGE, "The key is plum-orchard.\n");
    let folder = data.path.join("acmeshop");
    data.host.git(&["-C", folder.to_str().unwrap(), "commit", "--amend", "--message=Add plum-orchard"]);

    assert_has(&data.import(&server, &[]).stderr, "[PURGED].md in acme.shop: its name holds a purged secret");
    assert!(!server.stores("orchard"));
    owner.pull().ok();
    assert_eq!(read(&owner.concept("billing")), "The key is [PURGED].\n");
}
