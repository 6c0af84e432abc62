//! Who may call each route.

use std::collections::BTreeSet;

use super::*;
use crate::dashboard::team::is_signed_in_page;
use crate::support::{assert_lacks, run};

/// The least that a caller needs.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Needs {
    Nothing,
    Account,
    Reader,
    Writer,
    Owner,
}

/// The method, the route, who may call it, the body, and what they then get. A route without a leading
/// slash is under a repo. The bodies are valid, so that only the caller can be the reason for a refusal.
#[rustfmt::skip]
const ROUTES: &[(&str, &str, Needs, &str, u16)] = {
    use Needs::*;
    &[
        ("GET", "/health", Nothing, "", 200),
        ("GET", "/ready", Nothing, "", 200),
        ("GET", "/v1/auth", Nothing, "", 200),
        ("POST", "/v1/auth/register", Nothing, r#"{"key": "ctxi_unknown"}"#, 404),
        ("POST", "/v1/auth/logins", Nothing, "{}", 404),
        ("POST", "/v1/auth/logins/claim", Nothing, r#"{"secret": "unknown"}"#, 410),
        // A bearer token is nothing to these, and a POST that names no origin is refused.
        ("GET", "/assets/{name}", Nothing, "", 200),
        ("GET", "/auth/login", Nothing, "", 200),
        ("POST", "/auth/login", Nothing, "", 403),
        ("POST", "/auth/logout", Nothing, "", 403),
        ("GET", "/auth/start", Nothing, "", 404),
        ("GET", "/auth/callback", Nothing, "", 400),
        ("GET", "/auth/cli/{id}", Nothing, "", 410),
        ("POST", "/auth/cli/{id}", Nothing, "", 403),
        ("GET", "/v1/me", Account, "", 200),
        ("GET", "/v1/pats", Account, "", 200),
        ("POST", "/v1/pats", Account, "{}", 201),
        ("DELETE", "/v1/pats/{id}", Account, "", 404),
        ("GET", "/v1/repos", Account, "", 200),
        ("POST", "/v1/repos", Account, r#"{"id": "billing"}"#, 409),
        ("POST", "/v1/repos/join", Account, r#"{"key": "ctxi_unknown"}"#, 404),
        ("GET", "sync/pull", Reader, "", 200),
        ("GET", "pages", Reader, "", 200),
        ("GET", "pages/{*path}", Reader, "", 200),
        ("GET", "versions/{sha}/{*path}", Reader, "", 200),
        ("GET", "timeline", Reader, "", 200),
        ("GET", "history/{*path}", Reader, "", 200),
        ("GET", "diff/{*path}", Reader, "", 200),
        ("GET", "evolution/{*path}", Reader, "", 200),
        ("GET", "activity", Reader, "", 200),
        ("GET", "members", Reader, "", 200),
        ("GET", "purges", Reader, "", 200),
        ("POST", "sync/push", Reader, "{}", 200),
        ("POST", "sync/push", Writer, r#"{"files": [{"path": "wiki/concepts/new.md", "content": "New."}]}"#, 200),
        ("POST", "sync/push", Writer, r#"{"deleted": [{"path": "wiki/concepts/old.md"}]}"#, 200),
        ("POST", "sync/distill", Writer, "{}", 501),
        ("GET", "invite-keys", Owner, "", 200),
        ("POST", "invite-keys", Owner, "{}", 201),
        ("DELETE", "invite-keys/{id}", Owner, "", 404),
        ("POST", "purges", Owner, r#"{"secret": "Fourteen", "dry_run": true}"#, 200),
        ("POST", "purges", Owner, r#"{"secret": "correct horse"}"#, 200),
        ("POST", "members/{id}/role", Owner, r#"{"role": "reader"}"#, 200),
        ("DELETE", "members/{id}", Owner, "", 204),
    ]
};

fn fill(route: &str, sha: &str) -> String {
    route
        .replace("{*path}", &path("trials"))
        .replace("{name}", "style.css")
        .replace("{sha}", sha)
        .replace("{id}", "other@example.com")
}

#[test]
fn every_route_has_a_row() {
    let (_server, owner) = start();
    let mut served = BTreeSet::new();
    // The tests of the dashboard try each of the others.
    for pattern in ctx_server::route_patterns().into_iter().filter(|route| !is_signed_in_page(route)) {
        let route = pattern.trim_start_matches("/v1/repos/{repo}/");
        // No route takes this method, so each answers with those that it does take.
        let refusal = owner.send("TRACE", &fill(route, ZEROS), b"");
        let methods =
            refusal.headers["allow"].to_str().unwrap().split(',').filter(|method| *method != "HEAD");
        served.extend(methods.map(|method| format!("{method} {route}")));
    }
    assert_eq!(served, ROUTES.iter().map(|(method, route, ..)| format!("{method} {route}")).collect());
}

#[test]
fn every_route_checks_who_is_calling() {
    let (server, owner) = start();
    let sha = owner.write("trials", "Fourteen days.", "");
    let [writer, reader, removed, blocked, _] =
        ["writer", "reader", "removed", "blocked", "other"].map(|name| owner.invite(&server, name));
    owner.post("members/reader@example.com/role", json!({"role": "reader"})).json(200);
    owner.delete("members/removed@example.com").text(204);
    run(server.ctx().args(["admin", "block", "--email", "blocked@example.com"]), b"").ok();
    let stranger = Client::new(&server, "stranger");
    stranger.post("/v1/repos", json!({"id": "their-own"})).json(201);
    let [(revoked, revoked_id), (expired, _)] = ["revoked", "expired"].map(|label| {
        let minted = owner.post("/v1/pats", json!({"label": label})).json(201);
        let client = Client::with_token(&server, minted["token"].as_str());
        client.get("pages").json(200);
        (client, text(&minted["pat"]["id"]))
    });
    owner.delete(&format!("/v1/pats/{revoked_id}")).text(204);
    server.database().run("UPDATE tokens SET expires_at = created_at WHERE label = 'expired'");
    let invited = Client::with_token(&server, Some(&owner.mint_invite()));

    let callers = [
        ("anonymous", &Client::with_token(&server, None), Needs::Nothing),
        ("revoked", &revoked, Needs::Nothing),
        ("expired", &expired, Needs::Nothing),
        ("blocked", &blocked, Needs::Nothing),
        ("an invite key", &invited, Needs::Nothing),
        ("stranger", &stranger, Needs::Account),
        ("removed", &removed, Needs::Account),
        ("reader", &reader, Needs::Reader),
        ("writer", &writer, Needs::Writer),
        ("owner", &owner, Needs::Owner),
    ];
    for (who, client, has) in callers {
        for &(method, route, needs, body, status) in ROUTES {
            let reply = client.send(method, &fill(route, &sha), body.as_bytes());
            let (status, advice) = match has {
                _ if has >= needs => (status, None),
                Needs::Nothing => (401, Some("ctx login")),
                Needs::Account => (403, Some("ctx join")),
                _ => (403, Some("ctx members")),
            };
            assert_eq!(reply.status, status, "{who}: {method} {route}: {}", reply.text);
            assert_eq!(reply.headers.contains_key("www-authenticate"), status == 401);
            if let Some(advice) = advice {
                assert_lacks(&reply.text, "Fourteen");
                reply.assert_error(status, advice);
            }
        }
        // Nothing that was refused has left a trace.
        assert_eq!(owner.paths().len(), if has >= Needs::Writer { 2 } else { 1 }, "{who}");
    }
    // A push creates its repo, and a distillation may come before that push.
    let in_repo = ROUTES.iter().filter(|(method, route, needs, ..)| {
        *needs >= Needs::Reader && !(*method == "POST" && route.starts_with("sync/"))
    });
    for (method, route, _, body, _) in in_repo {
        let route = format!("/v1/repos/absent/{}", fill(route, &sha));
        owner.send(method, &route, body.as_bytes()).assert_error(404, "no repo absent");
    }
}

#[test]
fn one_repo_shows_nothing_of_another() {
    let (server, owner) = start();
    let sha = owner.write("trials", "Fourteen days.", "");
    let invite = text(&owner.post("invite-keys", json!({})).json(201)["key"]["id"]);
    let token = text(&owner.get("/v1/pats").json(200)["pats"][0]["id"]);
    let stranger = Client::new(&server, "stranger");
    let push = |file: Value| stranger.post("/v1/repos/other/sync/push", json!({"files": [file]}));
    push(file("trials", "Their own.", "")).json(200);

    assert_eq!(
        push(file("trials", "Changed.", &sha)).json(409)["conflicts"][0]["ancestor_content"],
        Value::Null
    );
    stranger
        .get(&format!("/v1/repos/other/versions/{sha}/{}", path("trials")))
        .assert_error(404, "no commit");
    stranger.delete(&format!("/v1/repos/other/invite-keys/{invite}")).assert_error(404, "no invite key");
    stranger.delete("/v1/repos/other/members/owner@example.com").assert_error(404, "no such member");
    stranger.delete(&format!("/v1/pats/{token}")).assert_error(404, "no token with that id");
    assert_eq!(column(&stranger.get("/v1/repos").json(200)["repos"], "id"), ["other"]);
    assert_eq!(owner.page("trials").text(200), "Fourteen days.");
}
