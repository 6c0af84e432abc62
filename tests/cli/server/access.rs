//! Who may call each route.

use super::*;
use crate::support::assert_lacks;

/// Every route under a repo, with what a member who is not an owner gets.
fn repo_routes(sha: &str) -> Vec<(&'static str, String, u16)> {
    let page = path("trials");
    vec![
        ("POST", "sync/push".into(), 200),
        ("GET", "sync/pull".into(), 200),
        ("GET", "pages".into(), 200),
        ("GET", format!("pages/{page}"), 200),
        ("GET", format!("versions/{sha}/{page}"), 200),
        ("GET", "timeline".into(), 200),
        ("GET", format!("history/{page}"), 200),
        ("GET", format!("diff/{page}"), 200),
        ("GET", format!("evolution/{page}"), 200),
        ("GET", "activity".into(), 200),
        ("GET", "members".into(), 200),
        ("DELETE", "members/owner@example.com".into(), 403),
        ("GET", "invite-keys".into(), 403),
        ("POST", "invite-keys".into(), 403),
        ("DELETE", "invite-keys/any".into(), 403),
    ]
}

const ACCOUNT_ROUTES: [(&str, &str); 7] = [
    ("GET", "/v1/me"),
    ("GET", "/v1/pats"),
    ("POST", "/v1/pats"),
    ("DELETE", "/v1/pats/any"),
    ("GET", "/v1/repos"),
    ("POST", "/v1/repos"),
    ("POST", "/v1/repos/join"),
];

#[test]
fn every_route_checks_who_is_calling() {
    let (server, owner) = start();
    let sha = owner.write("trials", "Fourteen days.", "");
    let member = owner.invite(&server, "member");
    let removed = owner.invite(&server, "removed");
    owner.delete("members/removed@example.com").text(204);
    let stranger = Client::new(&server, "stranger");
    stranger.post("/v1/repos", json!({"id": "their-own"})).json(201);
    let minted = owner.post("/v1/pats", json!({})).json(201);
    let revoked = Client::with_token(&server, minted["token"].as_str());
    revoked.get("pages").json(200);
    owner.delete(&format!("/v1/pats/{}", text(&minted["pat"]["id"]))).text(204);
    let anonymous = Client::with_token(&server, None);
    let invited = Client::with_token(&server, Some(&owner.mint_invite()));

    let unauthenticated = [("revoked", &revoked), ("anonymous", &anonymous), ("invite key", &invited)];
    for (method, route, for_member) in repo_routes(&sha) {
        assert_eq!(member.send(method, &route, b"{}").status, for_member, "member: {method} {route}");
        let outsiders = [("stranger", &stranger), ("removed", &removed)].map(|caller| (caller, 403));
        for ((who, client), status) in
            outsiders.into_iter().chain(unauthenticated.map(|caller| (caller, 401)))
        {
            let reply = client.send(method, &route, b"{}");
            assert_eq!(reply.status, status, "{who}: {method} {route}");
            assert_lacks(&reply.text, "Fourteen");
            reply.assert_error(status, if status == 403 { "ctx join" } else { "ctx login" });
        }
        if route != "sync/push" {
            owner
                .send(method, &format!("/v1/repos/absent/{route}"), b"{}")
                .assert_error(404, "no repo absent");
        }
    }
    for (method, route) in ACCOUNT_ROUTES {
        for (who, client) in unauthenticated {
            let reply = client.send(method, route, b"{}");
            assert_eq!(reply.status, 401, "{who}: {method} {route}");
            assert_eq!(reply.headers["www-authenticate"], "Bearer");
        }
    }
    assert_eq!(anonymous.get("/health").json(200), json!({"status": "ok"}));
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
