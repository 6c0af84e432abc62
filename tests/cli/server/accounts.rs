//! Users, tokens, repos, invites, members and activity.

use super::*;
use crate::support::run;

#[test]
fn an_address_names_one_user_whatever_its_case() {
    let (server, owner) = start();
    let me = owner.get("/v1/me").json(200);
    assert_eq!((&me["email"], &me["name"]), (&json!("owner@example.com"), &json!("owner")));
    let me_after = |arguments: &[&str]| {
        let printed = run(server.ctx().args(["admin", "token"]).args(arguments), b"");
        assert_eq!(printed.stderr, "");
        let line = printed.ok();
        assert!(line.starts_with("ctxp_") && line.len() == "ctxp_".len() + 43 + 1, "{line:?}");
        Client::with_token(&server, Some(line.trim())).get("/v1/me").json(200)
    };
    assert_eq!(me_after(&["--email", "OWNER@Example.com"]), me);
    let renamed = me_after(&["--email", "owner@example.com", "--name", "The\nOwner\x07"]);
    assert_eq!((&renamed["id"], &renamed["name"]), (&me["id"], &json!("The Owner")));
    assert_eq!(me_after(&["--email", "new@example.com"])["name"], "new@example.com");
    let refused = run(server.ctx().args(["admin", "token", "--email", "owner"]), b"");
    assert_eq!(refused.code, Some(2));
    assert_has(&refused.stderr, "is not an e-mail address");
}

#[test]
fn a_token_is_shown_once() {
    let (_server, owner) = start();
    let minted = owner.post("/v1/pats", json!({"label": "laptop\n\x1b[2J"})).json(201);
    assert_eq!(minted["pat"]["label"], "laptop [2J");
    let listed = owner.get("/v1/pats").json(200);
    assert!(listed["pats"].as_array().unwrap().contains(&minted["pat"]));
    assert!(!listed.to_string().contains("ctxp_"));
}

#[test]
fn a_repo_can_be_created_empty() {
    let (server, owner) = start();
    let created = owner.post("/v1/repos", json!({"id": "billing"})).json(201);
    assert_eq!(created, json!({"id": "billing", "role": "owner", "page_count": 0}));
    assert_eq!(owner.get("sync/pull").json(200), json!({"new_head": "", "files": []}));
    Client::new(&server, "stranger")
        .post("/v1/repos", json!({"id": "billing"}))
        .assert_error(409, "already has");

    let first = owner.commit(&[file("a", "A", ""), file("b", "B", "")], &[]);
    let second = owner.commit(&[], &[removal("a", &first)]);
    let listed = &owner.get("/v1/repos").json(200)["repos"][0];
    assert_eq!((&listed["page_count"], &listed["last_commit"]["sha"]), (&json!(1), &json!(second)));
}

#[test]
fn an_invite_admits_people_until_it_is_revoked_or_expires() {
    let (server, owner) = start();
    owner.write("trials", "Text", "");
    let minted = owner.post("invite-keys", json!({"label": "team"})).json(201);
    let (key, listed) = (text(&minted["token"]), &minted["key"]);
    assert!(key.starts_with("ctxi_"));
    assert_eq!(listed["expires_at"].as_i64(), listed["created_at"].as_i64().map(|now| now + 7 * 86_400));
    assert_eq!(owner.get("invite-keys").json(200), json!({"keys": [listed]}));
    for name in ["first", "second", "first"] {
        assert_eq!(
            Client::new(&server, name).join(&key).json(200),
            json!({"repo_id": "billing", "role": "writer"})
        );
    }
    assert_eq!(owner.join(&key).json(200)["role"], "owner");
    assert_eq!(column(&owner.get("members").json(200)["members"], "role"), ["owner", "writer", "writer"]);

    let latecomer = Client::new(&server, "latecomer");
    owner.delete(&format!("invite-keys/{}", text(&listed["id"]))).text(204);
    latecomer.join(&key).assert_error(404, "revoked");
    let key = owner.mint_invite();
    server.database().run("UPDATE invites SET expires_at = created_at");
    latecomer.join(&key).assert_error(410, "expired");
    assert_eq!(owner.get("invite-keys").json(200), json!({"keys": []}));
}

#[test]
fn a_removed_member_needs_a_new_invite() {
    let (server, owner) = start();
    owner.write("trials", "Text", "");
    let (used, unused) = (owner.mint_invite(), owner.mint_invite());
    let teammate = Client::new(&server, "teammate");
    teammate.join(&used).json(200);
    owner.delete(&format!("members/{}", text(&teammate.get("/v1/me").json(200)["id"]))).text(204);

    teammate.join(&used).assert_error(403, "before you were removed");
    teammate.join(&unused).assert_error(403, "before you were removed");
    Client::new(&server, "newcomer").join(&used).json(200);
    teammate.join(&owner.mint_invite()).json(200);
    owner.delete("members/teammate@example.com").text(204);
}

#[test]
fn a_member_may_leave_and_return_but_the_last_owner_stays() {
    let (server, owner) = start();
    owner.write("trials", "Text", "");
    let key = owner.mint_invite();
    let teammate = owner.invite(&server, "teammate");
    owner.delete("members/owner@example.com").assert_error(409, "last owner");
    teammate.delete("members/Teammate@example.com").text(204);
    teammate.get("pages").assert_error(403, "not a member");
    teammate.join(&key).json(200);
}

#[test]
fn activity_lists_what_changed_newest_first() {
    let (server, owner) = start();
    let files: Vec<_> = (0..25).map(|number| file(&format!("page-{number}"), "Text", "")).collect();
    owner.commit(&files, &[]);
    owner.invite(&server, "leaver").delete("members/leaver@example.com").text(204);
    owner.invite(&server, "teammate").get("sync/pull").json(200);
    owner.delete("members/teammate@example.com").text(204);
    owner
        .delete(&format!("invite-keys/{}", text(&owner.get("invite-keys").json(200)["keys"][0]["id"])))
        .text(204);

    let events = &owner.get("activity").json(200)["events"];
    let actions =
        ["revoke_invite", "remove_member", "join", "invite", "leave", "join", "invite", "push", "create"];
    assert_eq!(column(events, "action"), actions);
    assert_eq!(events[1]["detail"], json!({"member": "teammate@example.com"}));
    assert_eq!(events[2]["email"], "teammate@example.com");
    assert_eq!(events[7]["detail"]["count"], 25);
    assert_eq!(events[7]["detail"]["paths"].as_array().unwrap().len(), 20);
    assert_eq!(
        owner.get("activity?limit=2&offset=1").json(200),
        json!({"events": [events[1], events[2]], "total": 9})
    );
    assert_eq!(owner.get("activity?offset=99").json(200), json!({"events": [], "total": 9}));
}
