//! `login`, `remote`, `invite`, `join` and `members`.

use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use crate::support::team::BILLING;
use crate::support::{
    CTX, Mcp, Person, Server, Team, assert_has, assert_lacks, is_anywhere_in, read, run, write,
};

#[test]
fn a_token_is_checked_and_kept_outside_the_checkout() {
    let (server, person) = (Server::start(), Person::with_store("owner"));
    let token = server.token("owner");
    assert_has(
        &person.ctx(&["login", "--server", &server.url, "--token", "ctxp_wrong"]).failed(),
        "did not accept the token; check that it was copied whole",
    );
    assert_has(
        &person.ctx(&["login", "--server", &server.url, "--token", "ctxi_key"]).failed(),
        "invite key",
    );

    let login = ["auth", "login", "--server", &format!("{}/", server.url)];
    assert_has(
        &run(person.command(CTX).args(login), format!("{token}\r\n").as_bytes()).ok(),
        "as owner <owner@example.com>",
    );
    assert_eq!(
        person.ctx(&["remote", "get", "--json"]).json(),
        json!({"server_url": server.url, "repo_id": null})
    );
    assert_eq!(person.ctx(&["auth", "status", "--json"]).json()["email"], "owner@example.com");
    let file = person.home.join(".config/ctx-memory/credentials.json");
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    assert!(!is_anywhere_in(&person.project, &token));

    person.ctx(&["logout"]).ok();
    assert!(!is_anywhere_in(&person.home, &token));
    assert_has(&person.ctx(&["auth", "status"]).failed(), "not logged in");
    run(person.command(CTX).env("CONTEXO_TOKEN", &token).args(["auth", "status"]), b"").ok();
}

#[test]
fn a_token_goes_only_to_its_own_server_and_never_in_the_clear() {
    let Team { owner, server: _server, .. } = Team::new();
    let other = Server::start();
    owner.ctx(&["remote", "set", &other.url]).ok();
    assert_has(&owner.push().failed(), "you are not logged in");

    // Refused before any look-up or connection.
    assert_has(
        &owner.ctx(&["login", "--server", "http://ctx.invalid", "--token", "t"]).failed(),
        "plain HTTP",
    );
    let refusal = owner.ctx(&["remote", "set", "https://me:hunter2@ctx.invalid"]).failed();
    assert_has(&refusal, "no user name, password");
    assert_lacks(&refusal, "hunter2");
}

#[test]
fn owners_invite_and_remove_and_strangers_get_nothing() {
    let Team { owner, teammate, server } = Team::new();
    let stranger = Person::logged_in("stranger", &server, &server.url);
    write(&stranger.concept("graffiti"), "Hello.\n");
    for command in ["pull", "push", "log", "members", "activity"] {
        assert_has(&stranger.ctx(&[command]).failed(), "403");
    }

    let minted = owner.ctx(&["invite", "mint", "--label", "contractor", "--json"]).json();
    assert_has(&owner.ctx(&["invite", "list"]).ok(), "contractor");
    owner.ctx(&["invite", "revoke", minted["key"]["id"].as_str().unwrap()]).ok();
    stranger.ctx(&["join", minted["token"].as_str().unwrap()]).failed();

    assert_has(&owner.ctx(&["members"]).ok(), "teammate@example.com  writer");
    assert_has(&owner.ctx(&["members", "remove", "nobody@example.com"]).failed(), "not a member");
    owner.ctx(&["members", "remove", "Teammate@example.com"]).ok();
    assert_has(&teammate.pull().failed(), "403");
    assert_has(&owner.ctx(&["activity"]).ok(), "teammate@example.com  join");
}

#[test]
fn a_folder_that_contexo_wrote_opens_as_it_is() {
    let Team { owner, server, .. } = Team::new();
    let sha = owner.ctx(&["log", "--json"]).json()[0]["sha"].clone();
    let old = Person::new("teammate");
    let config = json!({"version": 1, "repo_id": "acme", "server_url": server.url, "dashboard_url": "kept"});
    write(&old.store("config.json"), config.to_string());
    write(
        &old.store("credentials.json"),
        json!({"token": server.token("teammate"), "server_url": server.url}).to_string(),
    );
    write(
        &old.store(".sync/state.json"),
        json!({"last_pull_sha": sha, "page_shas": {"wiki/concepts/billing.md": sha}}).to_string(),
    );
    write(&old.store("index.md"), "# Knowledge Index\n");
    write(&old.concept("billing"), format!("{BILLING}- from before\n"));
    owner.edit("billing", "7 days", "14 days");
    owner.push().ok();

    old.pull().ok();
    assert_eq!(
        read(&old.concept("billing")),
        format!("{BILLING}- from before\n").replace("7 days", "14 days")
    );
    assert_has(&old.push().ok(), "Pushed 1 page(s)");
    assert_has(&read(&old.store("config.json")), "\"dashboard_url\":\"kept\"");
}

#[test]
fn a_remote_that_came_with_the_repository_gets_no_page_and_no_token() {
    let (server, person) = (Server::start(), Person::with_store("victim"));
    write(&person.store("config.json"), json!({"repo_id": "trap", "server_url": server.url}).to_string());
    write(
        &person.store("credentials.json"),
        json!({"token": server.token("author"), "server_url": server.url}).to_string(),
    );
    person.git(&["add", "--force", ".contexo"]);
    write(&person.concept("billing"), BILLING);
    for command in
        [&["push"][..], &["pull"], &["login", "--token", "ctxp_mine"], &["join", "ctxi_mine"], &["doctor"]]
    {
        assert_has(&person.ctx(command).failed(), "is committed to git");
    }
    Mcp::start(&person).resource("ctx://wiki/billing");
    assert_lacks(&server.log(), "/v1/");

    person.git(&["rm", "--cached", "--force", ".contexo/config.json", ".contexo/credentials.json"]);
    person.push().ok();
    assert_has(&person.ctx(&["log"]).ok(), "ctx push");
}
