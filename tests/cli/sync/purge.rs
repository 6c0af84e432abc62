//! `ctx purge`, and what it does to the server and to every copy.

use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

use crate::support::relay::{Relay, Treatment};
use crate::support::team::BILLING;
use crate::support::{
    CTX, Mcp, Person, Run, Server, Team, assert_has, assert_lacks, is_anywhere_in, read, run, write,
};

/// Looks like no known secret, which is how it got past the push.
const SECRET: &str = "plum\"orchard\\7é-tango";
/// Survives any escaping, so it shows in the bytes of a file that holds the secret.
const TRACE: &str = "orchard";

fn purge(person: &Person, flags: &[&str], stdin: &[u8]) -> Run {
    run(person.command(CTX).arg("purge").args(flags), stdin)
}

fn leak(owner: &Person) {
    owner.edit("billing", "- amounts", &format!("- the door opens to {SECRET}\n- amounts"));
    owner.ctx(&["push", "--yes", "-m", &format!("Add {SECRET}")]).ok();
}

fn has_copy(person: &Person) -> bool {
    is_anywhere_in(&person.home, TRACE) || is_anywhere_in(&person.project, TRACE)
}

fn call(server: &Server, route: &str, body: Option<Value>) -> (u16, String) {
    let agent: ureq::Agent =
        ureq::Agent::config_builder().proxy(None).http_status_as_error(false).build().into();
    let (url, token) =
        (format!("{}/v1/repos/acme/{route}", server.url), format!("Bearer {}", server.token("teammate")));
    let reply = match body {
        Some(body) => agent.post(url).header("authorization", token).send_json(body),
        None => agent.get(url).header("authorization", token).call(),
    };
    let mut reply = reply.unwrap();
    (reply.status().as_u16(), reply.body_mut().read_to_string().unwrap())
}

#[test]
fn a_purged_secret_is_nowhere_and_no_other_word_is_lost() {
    let Team { owner, teammate, server } = Team::new();
    leak(&owner);
    write(&owner.concept("gone"), format!("{SECRET}\n{}", "A long page.\n".repeat(3000)));
    write(&owner.concept("old-name"), format!("Renamed {SECRET}\n"));
    owner.push().ok();
    teammate.pull().ok();
    owner.ctx(&["rm", "gone"]).ok();
    owner.ctx(&["mv", "old-name", "new-name"]).ok();
    owner.edit("billing", "7 days", "14 days");
    owner.push().ok();
    owner.ctx(&["invite", "mint", "--label", SECRET]).ok();
    // The teammate has edited the very line, and has it in a page of their own and in a removed one's draft.
    teammate.edit("billing", "the door", "the back door");
    write(&teammate.concept("mine"), format!("My words, and {SECRET}.\n"));
    write(&teammate.concept("dropped"), format!("Second thoughts, and {SECRET}.\n"));
    teammate.ctx(&["rm", "dropped"]).ok();
    teammate.ctx(&["search", "door"]).ok();
    let start =
        json!({"hook_event_name": "SessionStart", "session_id": "s", "source": "startup"}).to_string();
    let mut hook = teammate.command(CTX);
    hook.args(["recall", "hook", "--agent", "claude"]).env("CONTEXO_REFRESH_DISABLE", "1");
    assert_has(&run(&mut hook, start.as_bytes()).ok(), TRACE);
    assert!(server.stores(TRACE) && is_anywhere_in(&teammate.home, TRACE));

    let said = purge(&owner, &["--yes"], format!("\u{feff}{SECRET}\r\n").as_bytes());
    assert_lacks(&format!("{said:?}"), TRACE);
    assert_has(&said.ok(), "Purged from 5 version(s) of 4 page(s), and 2 message(s)");
    assert!(!server.stores(TRACE) && !server.log().contains(TRACE) && !has_copy(&owner));
    assert_has(&owner.ctx(&["status"]).ok(), "nothing to push");
    assert_has(&owner.ctx(&["activity"]).ok(), "purge");

    assert_has(&teammate.pull().ok(), "purged    wiki/concepts/mine.md");
    assert!(!has_copy(&teammate) && !teammate.concept("gone").exists());
    teammate.ctx(&["restore", "dropped"]).ok();
    teammate.push().ok();
    owner.pull().ok();
    let billing = BILLING
        .replace("7 days", "14 days")
        .replace("- amounts", "- the back door opens to [PURGED]\n- amounts");
    assert_eq!(read(&owner.concept("billing")), billing);
    assert_eq!(read(&owner.concept("mine")), "My words, and [PURGED].\n");
    assert_eq!(read(&owner.concept("dropped")), "Second thoughts, and [PURGED].\n");
    assert_has(&owner.ctx(&["evolution", "new-name"]).ok(), "Renamed [PURGED]");
}

#[test]
fn a_client_never_sends_it_again_even_to_be_refused() {
    let Team { owner, server, .. } = Team::new();
    leak(&owner);
    let relay = Relay::to(server.address());
    let teammate = owner.invite("watched", &server, &relay.url);
    teammate.edit("billing", "7 days", "14 days");
    purge(&owner, &["--yes"], SECRET.as_bytes()).ok();
    let sent = Arc::new(Mutex::new(String::new()));
    let seen = sent.clone();
    relay.set(move |request| {
        seen.lock().unwrap().push_str(request);
        Treatment::Pass
    });

    assert_has(&Mcp::start(&teammate).call("ctx_push", json!({"message": SECRET})), "Pushed 1 page(s)");
    // An editor that still had the page open saves it, after the sync state and its spare copy were lost.
    teammate.edit("billing", "[PURGED]", SECRET);
    assert_has(&teammate.push().failed(), "line 12 holds a secret that the repo's owner has purged");
    std::fs::remove_file(teammate.store(".sync/state.json")).unwrap();
    std::fs::remove_dir_all(teammate.home.join(".local/share")).unwrap();
    teammate.push().ok();
    assert_has(&sent.lock().unwrap(), "14 days");
    assert_lacks(&sent.lock().unwrap(), TRACE);
}

#[test]
fn only_a_push_with_text_spends_a_request_on_learning_of_purges() {
    let Team { owner, server, .. } = Team::new();
    leak(&owner);
    let relay = Relay::to(server.address());
    let cases: [(&str, &[&str], usize); 3] = [
        ("puller", &["pull"], 0),
        ("idler", &["push", "--message", SECRET], 0),
        ("editor", &["push", "--yes"], 1),
    ];
    let people = cases.map(|(name, ..)| owner.invite(name, &server, &relay.url));
    people[2].edit("billing", "7 days", "14 days");
    purge(&owner, &["--yes"], SECRET.as_bytes()).ok();
    for (person, (name, command, expected)) in people.iter().zip(cases) {
        let (sender, requests) = std::sync::mpsc::channel();
        relay.set(move |request| sender.send(request.to_owned()).map(|()| Treatment::Pass).unwrap());
        assert_has(&person.ctx(command).ok(), "purged    wiki/concepts/billing.md");
        let requests: Vec<_> = requests.try_iter().collect();
        let asked = requests.iter().filter(|request| request.contains("/purges")).count();
        assert_eq!(asked, expected, "{name}");
        assert!(asked > 0 || requests.len() == 1, "{name}: {requests:?}");
        assert!(!requests.concat().contains(TRACE) && !has_copy(person), "{name}");
    }
}

#[test]
fn a_backup_from_before_the_purge_does_not_bring_the_secret_back() {
    let Team { owner, teammate, server } = Team::new();
    leak(&owner);
    let admin = |arguments: &[&str]| run(server.ctx().arg("admin").args(arguments), b"").ok();
    admin(&["backup", "before.db"]);
    purge(&owner, &["--yes"], SECRET.as_bytes()).ok();
    admin(&["backup", "after.db"]);
    assert_lacks(&admin(&["restore", "after.db", "--replace"]), "purge");
    assert_has(&admin(&["restore", "before.db", "--replace"]), "Repeated 1 purge(s)");
    assert!(!server.stores(TRACE));
    for person in [&owner, &teammate] {
        person.pull().ok();
        assert_has(&read(&person.concept("billing")), "opens to [PURGED]");
        assert!(!has_copy(person));
    }
}

#[test]
fn past_the_days_rewrites_a_purge_still_holds_and_says_what_is_left() {
    let Team { owner, server, .. } = Team::new();
    leak(&owner);
    for seq in 1000..1010 {
        server.database().run(&format!(
            "INSERT INTO account_events SELECT {seq}, id, 'rewrite_database', '', created_at FROM users WHERE name = 'owner'"
        ));
    }
    assert_has(&purge(&owner, &["--yes"], SECRET.as_bytes()).stderr, "same purge again tomorrow");
    assert_has(&call(&server, "pages/wiki/concepts/billing.md", None).1, "opens to [PURGED]");

    server.database().run("UPDATE account_events SET created_at = created_at - 86400");
    assert_lacks(&purge(&owner, &["--yes"], SECRET.as_bytes()).stderr, "tomorrow");
    assert!(!server.stores(TRACE));
}

#[test]
fn a_client_that_knows_nothing_of_purges_is_refused_and_pulls_the_clean_page() {
    let Team { owner, server, .. } = Team::new();
    leak(&owner);
    let (dirty, head) =
        (read(&owner.concept("billing")), owner.ctx(&["log", "--json"]).json()[0]["sha"].clone());
    purge(&owner, &["--yes"], SECRET.as_bytes()).ok();

    let stale = json!({"path": "wiki/concepts/billing.md", "content": dirty, "parent_sha": head});
    let (status, refusal) = call(&server, "sync/push", Some(json!({"files": [stale]})));
    assert!(status == 400 && refusal.contains("has purged"), "{refusal}");
    let both =
        json!({"message": SECRET, "files": [stale, {"path": "wiki/concepts/b.md", "content": "Fine."}]});
    assert_eq!(call(&server, "sync/push", Some(both)).0, 200);
    assert_has(
        &call(&server, &format!("sync/pull?since={}", head.as_str().unwrap()), None).1,
        "opens to [PURGED]",
    );
    assert!(!server.stores(TRACE));
}

#[test]
fn nothing_is_purged_without_an_owners_clear_word() {
    let Team { owner, teammate, server } = Team::new();
    leak(&owner);
    let utf16: Vec<_> = format!("\u{feff}{SECRET}\r\n").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_has(
        &purge(&owner, &["--dry-run"], &utf16).ok(),
        "It is in 1 version(s) of 1 page(s), and 1 message(s)",
    );
    let cases: [(&Person, &[&str], &str, &str); 5] = [
        (&owner, &[], SECRET, "--yes"),
        (&owner, &["--yes", SECRET], "", "command line"),
        (&owner, &["--yes"], "short", "8 bytes or more"),
        (&owner, &["--yes"], &"long text\n".repeat(3000), "24 KiB"),
        (&teammate, &["--yes"], SECRET, "only an owner"),
    ];
    for (person, flags, stdin, words) in cases {
        let refusal = purge(person, flags, stdin.as_bytes()).failed();
        assert_has(&refusal, words);
        assert_lacks(&refusal, TRACE);
    }
    assert_has(&call(&server, "pages/wiki/concepts/billing.md", None).1, SECRET);
}

#[test]
fn a_secret_in_a_name_is_reported_and_can_be_renamed_away() {
    let Team { owner, server: _server, .. } = Team::new();
    write(&owner.concept("key-plum-orchard"), "Text.\n");
    owner.push().ok();
    assert_has(&purge(&owner, &["--yes"], b"plum-orchard").failed(), "in the name of 1 page(s)");
    assert_lacks(&owner.ctx(&["activity"]).ok(), TRACE);
    owner.ctx(&["mv", "key-plum-orchard", "key"]).ok();
    owner.push().ok();
}

#[test]
fn on_a_git_remote_it_says_what_to_do_and_that_works() {
    let person = Person::with_store("owner");
    let bare = person.home.join("pages.git");
    let address = bare.to_str().unwrap();
    person.git(&["init", "--quiet", "--bare", address]);
    person.ctx(&["remote", "set", address]).ok();
    write(&person.concept("billing"), BILLING);
    leak(&person);
    let advice = purge(&person, &["--yes"], SECRET.as_bytes()).failed();
    assert_has(&advice, "git push REMOTE --delete refs/ctx/pages");
    assert_has(&person.ctx(&["push", "--fallback-server"]).failed(), "needs a team server");

    person.edit("billing", SECRET, "the keeper");
    person.push().ok();
    person.git(&["push", "--quiet", address, "--delete", "refs/ctx/pages"]);
    person.push().ok();
    let history = person.git(&["--git-dir", address, "log", "--all", "--patch"]);
    assert!(history.contains("the keeper") && !history.contains(TRACE), "{history}");
}

#[test]
#[ignore = "needs PostgreSQL"]
fn postgres_keeps_it_in_the_file_of_no_table() {
    let Team { owner, server, .. } = Team::new();
    leak(&owner);
    let holders = || {
        let mut database = server.database();
        database.run("CHECKPOINT");
        database.column(&format!(
            "SELECT relname FROM pg_class WHERE pg_relation_filepath(oid) IS NOT NULL
               AND position('{TRACE}'::bytea IN pg_read_binary_file(pg_relation_filepath(oid))) > 0"
        ))
    };
    server.database().run("ANALYZE");
    assert!(holders().contains(&"versions".to_owned()));
    assert_has(&purge(&owner, &["--yes"], SECRET.as_bytes()).stderr, "write-ahead log");
    assert_eq!(holders(), [""; 0]);
}
