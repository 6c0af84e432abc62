//! A newcomer's one command, roles and tokens, on a server without a provider.

use crate::support::team::BILLING;
use crate::support::{CTX, Person, Run, Server, Team, assert_has, assert_lacks, read, run, write};

fn join(person: &Person, server: &Server, key: &str, flags: &[&str]) -> Run {
    person.ctx(&[&["join", key.trim(), "--server", &server.url], flags].concat())
}

#[test]
fn a_newcomer_gets_an_account_a_store_and_the_pages_with_one_command() {
    let Team { owner, server, .. } = Team::new();
    let minted = owner.ctx(&["invite", "mint", "--email", "hire@example.com"]);
    assert_has(&minted.stderr, &format!("ctx join KEY --server {}", server.url));
    let (key, newcomer) = (minted.ok(), Person::new("newcomer"));
    let said = join(&newcomer, &server, &key, &["--email", "owner@example.com"]).ok();
    for words in
        ["as newcomer <hire@example.com>", "Created the store", "Joined acme as writer", "Pulled 1 page(s)"]
    {
        assert_has(&said, words);
    }
    assert_eq!(read(&newcomer.concept("billing")), BILLING);
    newcomer.edit("billing", "7 days", "14 days");
    newcomer.push().ok();
    assert_eq!(owner.ctx(&["log", "--json"]).json()[0]["author"], "newcomer");

    join(&newcomer, &server, &key, &[]).ok();
    let second = Person::new("second");
    assert_has(&join(&second, &server, &key, &[]).failed(), "has been used");
    assert!(!second.store("").exists());
}

#[test]
fn an_invite_lets_nobody_claim_anothers_identity() {
    let Team { owner, server, .. } = Team::new();
    let (key, impostor) = (owner.ctx(&["invite", "mint"]).ok(), Person::new("impostor"));
    assert_has(
        &join(&impostor, &server, &key, &["--email", "OWNER@example.com"]).failed(),
        "has an account already",
    );
    let addressed = owner.ctx(&["invite", "mint", "--email", "teammate@example.com"]).ok();
    assert_has(&join(&impostor, &server, &addressed, &[]).failed(), "has an account already");

    // A free address can be given, but it is shown as unproven, and yields to its real holder.
    join(&impostor, &server, &key, &["--email", "chief@example.com", "--name", "owner"]).ok();
    write(&impostor.concept("orders"), "Obey.\n");
    impostor.push().ok();
    assert_eq!(owner.ctx(&["log", "--json"]).json()[0]["author"], "owner (unverified)");
    assert_has(&owner.ctx(&["members"]).ok(), "(unverified address)");
    let chief = Person::logged_in("chief", &server, &server.url);
    assert_has(&impostor.pull().failed(), "did not accept the token");
    assert_lacks(&chief.ctx(&["members"]).ok(), "unverified");
}

#[test]
fn roles_change_and_members_leave() {
    let Team { owner, server, .. } = Team::new();
    let reader = Person::new("reader");
    let key = owner.ctx(&["invite", "mint", "--role", "reader", "--uses", "2", "--days", "1"]).ok();
    assert_has(&join(&reader, &server, &key, &[]).ok(), "as reader");
    assert_has(&owner.ctx(&["invite", "list"]).ok(), "reader  one person");
    assert_has(&reader.push().ok(), "Nothing to push");
    reader.edit("billing", "7 days", "14 days");
    assert_has(&reader.push().failed(), "you are a reader");

    assert_has(&owner.ctx(&["members", "leave"]).failed(), "last owner");
    owner.ctx(&["members", "role", "Reader@example.com", "owner"]).ok();
    assert_has(&reader.push().ok(), "Pushed 1 page(s)");
    owner.ctx(&["members", "leave"]).ok();
    assert_has(&owner.pull().failed(), "not a member");
    assert_has(&reader.ctx(&["activity"]).ok(), "set_role  reader@example.com, as owner");
}

#[test]
fn tokens_are_minted_listed_renewed_and_revoked() {
    let Team { owner, server, .. } = Team::new();
    let minted = owner.ctx(&["token", "mint", "--label", "ci", "--days", "2", "--json"]).json();
    let pat = &minted["pat"];
    assert_eq!(pat["expires_at"].as_i64(), pat["created_at"].as_i64().map(|now| now + 2 * 86_400));
    let as_ci =
        || run(owner.command(CTX).env("CONTEXO_TOKEN", minted["token"].as_str().unwrap()).arg("pull"), b"");
    as_ci().ok();
    assert_has(&owner.ctx(&["token", "list"]).ok(), "admin  (in use here)");
    owner.ctx(&["token", "revoke", pat["id"].as_str().unwrap()]).ok();
    assert_has(&as_ci().failed(), "expired or been revoked");

    // The operator's token may be in use elsewhere, so only those that ctx got itself are revoked.
    let held = || {
        server
            .database()
            .column("SELECT count(*) FROM tokens JOIN users ON users.id = user_id WHERE name = 'owner'")
    };
    for _ in 0..2 {
        owner.ctx(&["token", "renew"]).ok();
        assert_eq!(held(), ["2"]);
    }
    assert_has(&owner.ctx(&["auth", "status"]).ok(), ", until ");
    owner.ctx(&["logout"]).ok();
    assert_eq!(held(), ["1"]);
    assert_has(&owner.ctx(&["login", "--no-browser"]).failed(), "no single sign-on");
}
