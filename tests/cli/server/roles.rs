//! Roles, the limits on invites, tokens and repos, and what the operator can do.

use std::io::Write;
use std::thread;
use std::time::Duration;

use super::*;
use crate::support::{Run, run};

fn admin(server: &Server, command: &str) -> Run {
    run(server.ctx().arg("admin").args(command.split(' ')), b"")
}

impl Client {
    fn set_role(&self, name: &str, role: &str) -> Reply {
        self.post(&format!("members/{name}@example.com/role"), json!({"role": role}))
    }

    fn mint(&self, wanted: Value) -> String {
        text(&self.post("invite-keys", wanted).json(201)["token"])
    }
}

#[test]
fn the_last_owner_stays_whichever_replicas_race() {
    let (server, first) = start();
    let replica = server.replica();
    let second = Client::new(&replica, "second");
    first.write("trials", "Text", "");
    let ways: [fn(&Client, &str, &str) -> Reply; 4] = [
        |client, own, _| client.delete(&format!("members/{own}@example.com")),
        |client, _, other| client.delete(&format!("members/{other}@example.com")),
        |client, own, _| client.set_role(own, "writer"),
        |client, _, other| client.set_role(other, "reader"),
    ];
    for (round, way) in ways.iter().cycle().take(12).enumerate() {
        for name in ["owner", "second"] {
            admin(&server, &format!("grant --repo billing --role owner --email {name}@example.com")).ok();
        }
        let statuses = thread::scope(|scope| {
            let racers = [
                scope.spawn(|| way(&first, "owner", "second")),
                scope.spawn(|| way(&second, "second", "owner")),
            ];
            racers.map(|racer| racer.join().unwrap().status)
        });
        assert_eq!(statuses.iter().filter(|status| **status < 300).count(), 1, "round {round}: {statuses:?}");
        assert_eq!(server.database().column("SELECT count(*) FROM members WHERE role = 'owner'"), ["1"]);
    }
}

#[test]
fn a_key_for_one_person_admits_one_whichever_replicas_race() {
    let (server, owner) = start();
    let replica = server.replica();
    owner.write("trials", "Text", "");
    let key = owner.mint(json!({"uses": 1}));
    let mut statuses: Vec<_> = thread::scope(|scope| {
        let register = |number: usize| {
            let client = Client::with_token([&server, &replica][number % 2], None);
            let request = json!({"key": key, "email": format!("new{number}@example.com")});
            scope.spawn(move || client.post("/v1/auth/register", request).status)
        };
        (0..6).map(register).collect::<Vec<_>>().into_iter().map(|racer| racer.join().unwrap()).collect()
    });
    statuses.sort_unstable();
    assert_eq!(statuses, [201, 410, 410, 410, 410, 410]);
    assert_eq!(server.database().column("SELECT count(*) FROM users"), ["2"]);
}

#[test]
fn what_is_revoked_on_one_replica_stops_on_another_at_once() {
    let (server, owner) = start();
    let replica = server.replica();
    owner.write("trials", "Text", "");
    let (token, invite) =
        (owner.post("/v1/pats", json!({})).json(201), owner.post("invite-keys", json!({})).json(201));
    let elsewhere = Client::with_token(&replica, token["token"].as_str());
    let teammate = Client::new(&replica, "teammate");
    elsewhere.get("pages").json(200);
    teammate.join(&text(&invite["token"])).json(200);

    owner.delete(&format!("/v1/pats/{}", text(&token["pat"]["id"]))).text(204);
    elsewhere.get("pages").assert_error(401, "revoked");
    owner.delete(&format!("invite-keys/{}", text(&invite["key"]["id"]))).text(204);
    Client::new(&replica, "late").join(&text(&invite["token"])).assert_error(404, "revoked");
    owner.set_role("teammate", "reader").json(200);
    teammate.push(&[file("new", "Text", "")], &[]).assert_error(403, "you are a reader");
}

#[test]
fn a_request_whose_body_outlasts_its_token_does_nothing() {
    let (server, owner) = start();
    owner.write("trials", "Text", "");
    let minted = owner.post("/v1/pats", json!({})).json(201);
    let slow = Client::with_token(&server, minted["token"].as_str());
    let body = json!({"files": [file("late", "Text", "")]}).to_string();
    let framing = format!("Expect: 100-continue\r\nContent-Length: {}", body.len());
    let mut streams = ["sync/push", "invite-keys"]
        .map(|route| raw::begin(&server, &slow, &format!("{REPO}/{route}"), &framing));
    // The server asks for a body once it has accepted the token.
    assert_eq!(streams.each_mut().map(raw::status_of), [100, 100]);
    owner.delete(&format!("/v1/pats/{}", text(&minted["pat"]["id"]))).text(204);
    thread::sleep(Duration::from_millis(300));
    for mut stream in streams {
        stream.write_all(body.as_bytes()).unwrap();
        assert_eq!(raw::status_of(&mut stream), 401);
    }
}

#[test]
fn a_lost_role_does_not_come_back_with_an_old_key() {
    let (server, owner) = start();
    owner.write("trials", "Text", "");
    let open = owner.mint_invite();
    let deputy = Client::new(&server, "deputy");
    let addressed = owner.mint(json!({"role": "owner", "email": "Deputy@example.com"}));
    Client::new(&server, "bystander").join(&addressed).assert_error(403, "another address");
    assert_eq!(deputy.join(&addressed).json(200)["role"], "owner");
    let their_own = deputy.mint(json!({"role": "owner", "email": "alias@example.com"}));

    owner.set_role("deputy", "reader").json(200);
    deputy.delete("members/deputy@example.com").text(204);
    deputy.join(&open).assert_error(403, "ask its owner for a new one");
    let register = |key| {
        Client::with_token(&server, None)
            .post("/v1/auth/register", json!({"key": key, "email": "alias@example.com"}))
    };
    register(&open).assert_error(403, "admits no new or unverified account");
    register(&their_own).assert_error(404, "revoked");
}

#[test]
fn a_bad_wish_is_refused_and_grants_nothing() {
    let (server, owner) = start();
    owner.write("trials", "Text", "");
    owner.invite(&server, "teammate");
    let cases = [
        ("invite-keys", json!({"role": "raeder"}), "not a role"),
        ("invite-keys", json!({"role": "owner"}), "--email"),
        ("invite-keys", json!({"days": 91}), "at most 90 days"),
        ("invite-keys", json!({"uses": 0}), "nonzero"),
        ("invite-keys", json!({"email": "a@b@example.com"}), "not an e-mail address"),
        ("members/teammate@example.com/role", json!({"role": "admin"}), "not a role"),
        ("members/teammate@example.com/role", json!({}), "missing field"),
        ("/v1/pats", json!({"days": 366}), "at most 365 days"),
    ];
    for (route, wish, words) in cases {
        owner.post(route, wish).assert_error(400, words);
    }
    assert_eq!(owner.get("invite-keys").json(200)["keys"].as_array().unwrap().len(), 1);
}

#[test]
fn the_cap_counts_the_repos_that_a_user_created_by_either_route() {
    let server = Server::with(&[("CONTEXO_MAX_REPOS_PER_USER", "2")]);
    let (owner, other) = (Client::new(&server, "owner"), Client::new(&server, "other"));
    let first = owner.write("trials", "Text", "");
    let statuses: Vec<_> = thread::scope(|scope| {
        let create = |number: usize| {
            let (owner, files) = (&owner, json!({"files": [file("a", "A", "")]}));
            scope.spawn(move || match number % 2 {
                0 => owner.post("/v1/repos", json!({"id": format!("r{number}")})),
                _ => owner.post(&format!("/v1/repos/r{number}/sync/push"), files),
            })
        };
        (0..6).map(create).collect::<Vec<_>>().into_iter().map(|racer| racer.join().unwrap().status).collect()
    });
    assert_eq!(statuses.iter().filter(|status| **status == 403).count(), 5, "{statuses:?}");
    owner.post("/v1/repos", json!({"id": "more"})).assert_error(403, "created 2 repo(s)");
    owner.write("trials", "Changed", &first);
    other.post("/v1/repos", json!({"id": "theirs"})).json(201);
    let key = other.post("/v1/repos/theirs/invite-keys", json!({})).json(201);
    owner.join(&text(&key["token"])).json(200);
}

#[test]
fn the_operator_shuts_a_person_out_and_hands_their_repo_on() {
    let (server, owner) = start();
    owner.write("trials", "Text", "");
    let (teammate, key) = (owner.invite(&server, "teammate"), owner.mint_invite());
    let blocked = admin(&server, "block --email Owner@example.com");
    assert_has(&blocked.stderr, "ctx admin grant --repo billing");
    blocked.ok();
    owner.get("/v1/me").assert_error(401, "revoked");
    Client::new(&server, "friend").join(&key).assert_error(404, "revoked");
    assert_has(&admin(&server, "token --email owner@example.com").failed(), "is blocked");
    assert_has(&admin(&server, "block --email nobody@example.com").failed(), "no user has");
    assert_has(&admin(&server, "users").ok(), "owner@example.com     blocked");

    admin(&server, "grant --repo billing --role owner --email teammate@example.com").ok();
    assert_eq!(teammate.get("members").json(200)["members"][0]["blocked"], true);
    teammate.delete("members/teammate@example.com").assert_error(409, "last owner");
    assert_eq!(teammate.get("activity").json(200)["events"][0]["action"], "grant");

    admin(&server, "unblock --email owner@example.com").ok();
    owner.get("/v1/me").assert_error(401, "revoked");
    Client::new(&server, "owner").get("pages").json(200);
    let events = admin(&server, "activity --email owner@example.com --json").json();
    assert_eq!(column(&events, "action"), ["mint_token", "unblock", "block", "mint_token", "create"]);
}

#[test]
fn a_token_that_the_operator_has_limited_cannot_be_outlasted() {
    let server = Server::start();
    let visitor =
        Client::with_token(&server, Some(admin(&server, "token --email a@example.com --days 2").ok().trim()));
    let end = visitor.get("/v1/pats").json(200)["pats"][0]["expires_at"].clone();
    assert_eq!(visitor.post("/v1/pats", json!({"days": 300})).json(201)["pat"]["expires_at"], end);
}

#[test]
fn a_lookalike_address_is_another_user() {
    let server = Server::start();
    let ids =
        ["kate", "\u{212a}ate"].map(|name| Client::new(&server, name).get("/v1/me").json(200)["id"].clone());
    assert_ne!(ids[0], ids[1]);
}

#[test]
fn settings_that_cannot_work_are_refused() {
    let server = Server::start();
    let provider = "--oidc-client-id ctx --oidc-issuer";
    let cases = [
        ("--allowed-domains example.com".to_owned(), "only a provider can verify"),
        ("--allowed-domains *.example.com".to_owned(), "whole domains"),
        ("--oidc-client-id ctx".to_owned(), "give both"),
        (format!("{provider} http://id.invalid"), "plain HTTP"),
        (format!("{provider} https://me:hunter2@id.invalid"), "no user name, password"),
        ("--public-url https://ctx.invalid/team".to_owned(), "no path"),
        ("--model small".to_owned(), "give both"),
    ];
    for (flags, words) in cases {
        let refusal =
            run(server.ctx().args(["serve", "--listen-addr", "127.0.0.1:0"]).args(flags.split(' ')), b"")
                .failed();
        assert!(refusal.contains(words) && !refusal.contains("hunter2"), "{flags}: {refusal}");
    }
}

#[test]
fn the_operator_does_not_let_in_someone_who_only_claims_an_address() {
    let (server, owner) = start();
    owner.write("trials", "Text", "");
    let squatter = Client::new(&server, "squatter");
    squatter.post("/v1/repos", json!({"id": "decoy"})).json(201);
    let invite = squatter.post("/v1/repos/decoy/invite-keys", json!({"email": "hire@example.com"})).json(201);
    let registered =
        Client::with_token(&server, None).post("/v1/auth/register", json!({"key": invite["token"]}));
    let pretender = Client::with_token(&server, registered.json(201)["token"].as_str());

    let grant = "grant --repo billing --role reader --email hire@example.com";
    assert_has(&admin(&server, grant).failed(), "ctx admin token");
    pretender.get("pages").text(403);
    let hire = Client::new(&server, "hire");
    admin(&server, grant).ok();
    assert_eq!([&hire, &pretender].map(|client| client.get("pages").status), [200, 401]);
}
