//! The `PUSH_PAUSED` handshake.

use std::fs::File;
use std::time::{Duration, SystemTime};

use serde_json::{Value, json};

use crate::support::{CTX, Mcp, Person, Team, assert_has, assert_lacks, read, run, write};

fn hook(person: &Person, payload: Value) {
    run(person.command(CTX).args(["capture", "turn"]), payload.to_string().as_bytes()).ok();
}

fn prompt(person: &Person, session: &str, text: &str) {
    hook(person, json!({"hook_event_name": "UserPromptSubmit", "session_id": session, "prompt": text}));
}

fn turn(person: &Person, session: &str, text: &str) {
    prompt(person, session, text);
    hook(
        person,
        json!({"hook_event_name": "Stop", "session_id": session, "last_assistant_message": format!("Re: {text}")}),
    );
}

fn buffer(person: &Person, session: &str) -> std::path::PathBuf {
    person.store(&format!("raw/sessions/_pending/{session}.jsonl"))
}

fn age(person: &Person, session: &str, minutes: u64) {
    let file = File::options().append(true).open(buffer(person, session)).unwrap();
    file.set_modified(SystemTime::now() - Duration::from_secs(minutes * 60)).unwrap();
}

fn done() -> Value {
    json!({"distill_done": true, "source_slug": "why"})
}

#[test]
fn pauses_then_links_pushes_and_archives() {
    let Team { owner, teammate, server: _server } = Team::new();
    turn(&owner, "s", "Should trials need a card?");
    let mut mcp = Mcp::start(&owner);
    mcp.call(
        "ctx_write_page",
        json!({"slug": "trials", "type": "concept", "body": "No card.", "tags": ["Stripe", "trials"]}),
    );
    mcp.call(
        "ctx_write_page",
        json!({"slug": "stripe", "type": "entity", "body": "Payments.", "tags": ["stripe"]}),
    );
    mcp.write("other", "analysis", "Not in this batch.");

    let paused = mcp.call("ctx_push", json!({"feature": "STRIPE", "tag": "ignored"}));
    assert!(
        paused.starts_with("<PUSH_PAUSED reason=distill_required>") && paused.ends_with("</PUSH_PAUSED>")
    );
    let mut rest = paused.as_str();
    for part in [
        "STEP 1",
        "-trials-reasoning\"",
        "[\"Stripe\",\"trials\"]",
        "## Decision",
        "## Why this approach",
        "## Rejected alternatives",
        "## Path of inquiry",
        "## Dead-ends",
        "## Open questions",
        "## Sources",
        "redact",
        "STEP 2",
        "so far: stripe",
        "STEP 3",
        "- wiki/concepts/trials.md (concept)",
        "\"user\":\"Should trials need a card?\"",
    ] {
        rest = rest.split_once(part).unwrap_or_else(|| panic!("{part} is not next in {paused}")).1;
    }
    assert_has(&teammate.pull().ok(), "Pulled 0 page(s)");

    assert_has(
        &mcp.refused("ctx_push", json!({"distill_done": true})),
        "ctx_push: distill_done=true requires source_slug",
    );
    assert_has(
        &mcp.refused("ctx_push", done()),
        "ctx_push: distill_done set but source page \"why\" not found at raw/sessions/why.md",
    );
    mcp.write("why", "source", "## Decision\n\nCards cost sign-ups.");
    turn(&owner, "s", "A turn after the directive");
    let pushed =
        mcp.call("ctx_push", json!({"feature": "stripe", "distill_done": true, "source_slug": "why"}));
    assert!(
        pushed.starts_with("Pushed 3 page(s); HEAD=") && pushed.len() == "Pushed 3 page(s); HEAD=".len() + 8,
        "{pushed}"
    );

    teammate.pull().ok();
    assert_eq!(teammate.ctx(&["log", "--json"]).json()[0]["message"], "agent push (3 pages)");
    assert_eq!(teammate.ctx(&["show", "trials", "--json"]).json()["sources"], json!(["why"]));
    assert_lacks(
        &(read(&teammate.store("wiki/entities/stripe.md")) + &read(&owner.store("wiki/analyses/other.md"))),
        "why",
    );
    assert_has(&read(&buffer(&owner, "_archive/s")), "need a card");
    let pending = read(&buffer(&owner, "s"));
    assert!(pending.contains("after the directive") && !pending.contains("need a card"), "{pending}");
    assert_has(&mcp.call("ctx_status", json!({})), "Pending capture buffers: 1");
}

#[test]
fn pauses_only_when_all_four_conditions_hold() {
    let Team { owner, server: _server, .. } = Team::new();
    let mut count = 0;
    let mut is_paused = |kind: &str, arguments: Value, disable: &str| {
        let mut mcp = Mcp::launch(owner.command(CTX).env("CONTEXO_DISTILL_DISABLE", disable), None);
        count += 1;
        mcp.write(&format!("page-{count}"), kind, "Text.");
        let reply = mcp.call("ctx_push", arguments);
        assert!(reply.starts_with("<PUSH_PAUSED") || reply.starts_with("Pushed 1"), "{reply}");
        owner.push().ok();
        reply.starts_with('<')
    };
    assert!(!is_paused("concept", json!({}), ""), "no buffer");
    write(&buffer(&owner, "s"), "");
    assert!(!is_paused("concept", json!({}), ""), "no turn");
    turn(&owner, "s", "Why?");
    assert!(!is_paused("entity", json!({}), "") && !is_paused("source", json!({}), ""));
    assert!(!is_paused("concept", json!({"no_distill": true}), "") && !is_paused("concept", json!({}), "1"));
    age(&owner, "s", 359);
    assert!(is_paused("concept", json!({}), "0") && is_paused("analysis", json!({}), ""));
    age(&owner, "s", 361);
    assert!(!is_paused("concept", json!({}), ""));

    let mut mcp = Mcp::start(&owner);
    assert_has(&mcp.call("ctx_capture_session", json!({})), "\"user\":\"Why?\"");
    age(&owner, "s", 24 * 60 + 1);
    assert_has(&mcp.call("ctx_capture_session", json!({})), "No recent capture buffer");
    assert_has(&mcp.call("ctx_capture_session", json!({"session_id": "s"})), "## Dead-ends");
    assert_has(
        &mcp.refused("ctx_capture_session", json!({"session_id": "../../config"})),
        "no pending capture buffer",
    );
    assert_eq!(mcp.call("ctx_push", json!({"tag": "none"})), "Nothing to push (no pages match filters)");
}

#[test]
fn only_the_calling_sessions_buffer_is_distilled_and_archived() {
    let Team { owner, server: _server, .. } = Team::new();
    for (session, topic) in
        [("claude", "about rounding"), ("codex", "about refunds"), ("newest", "about lunch")]
    {
        turn(&owner, session, topic);
    }
    let mut codex = Mcp::in_session(&owner, "inherited");
    codex.meta = json!({"x-codex-turn-metadata": {"session_id": "codex"}});
    for (session, mut mcp, topic) in
        [("claude", Mcp::in_session(&owner, "claude"), "rounding"), ("codex", codex, "refunds")]
    {
        mcp.write(topic, "concept", "Text.");
        let paused = mcp.call("ctx_push", json!({}));
        assert!(paused.contains(&format!("about {topic}")) && !paused.contains("lunch"), "{paused}");
        mcp.write("why", "source", topic);
        mcp.call("ctx_push", done());
        assert!(!buffer(&owner, session).exists() && buffer(&owner, "newest").exists());
    }

    prompt(&owner, "first-turn", "Write it down and push.");
    let mut fresh = Mcp::in_session(&owner, "first-turn");
    fresh.write("tax", "concept", "Text.");
    assert_has(&fresh.call("ctx_push", json!({})), "Pushed 1 page(s)");
}

#[test]
fn a_session_that_cannot_be_told_is_the_newest_or_chosen_from_a_list() {
    let Team { owner, server: _server, .. } = Team::new();
    turn(&owner, "mine", "about rounding");
    turn(&owner, "theirs", "about lunch");
    let mut mcp = Mcp::start(&owner);
    mcp.write("rounding", "concept", "Text.");
    let listed = mcp.call("ctx_push", json!({}));
    assert!(listed.contains("session_id \"mine\"") && listed.contains("session_id \"theirs\""), "{listed}");
    assert_lacks(&listed, "Re: about");

    age(&owner, "mine", 60);
    assert_has(&mcp.call("ctx_push", json!({})), "Re: about lunch");
    assert_has(&mcp.call("ctx_capture_session", json!({"session_id": "mine"})), "Re: about rounding");
    mcp.write("why", "source", "Text.");
    Mcp::start(&owner).call("ctx_push", done());
    assert!(!buffer(&owner, "mine").exists() && buffer(&owner, "theirs").exists());
}

#[test]
fn an_id_that_is_stale_after_clear_or_continue_gives_way_to_the_live_session() {
    let Team { owner, server: _server, .. } = Team::new();
    turn(&owner, "cleared", "about lunch");
    hook(&owner, json!({"hook_event_name": "SessionEnd", "session_id": "cleared", "reason": "clear"}));
    turn(&owner, "live", "about rounding");
    prompt(&owner, "live", "Push it.");
    for stale in ["cleared", "never-reported"] {
        let mut mcp = Mcp::in_session(&owner, stale);
        mcp.write("rounding", "concept", "Text.");
        assert_has(&mcp.call("ctx_push", json!({})), "Re: about rounding");
    }
}

#[test]
fn the_buffer_stays_pending_until_the_server_has_the_pages() {
    let Team { owner, mut server, .. } = Team::new();
    turn(&owner, "s", "Why?");
    let mut mcp = Mcp::start(&owner);
    mcp.write("rounding", "concept", "Text.");
    mcp.call("ctx_push", json!({}));
    mcp.write("why", "source", "Text.");
    server.kill();
    assert_has(&mcp.refused("ctx_push", done()), "no answer from");
    assert!(buffer(&owner, "s").exists());

    server.restart();
    assert_has(&mcp.call("ctx_push", json!({})), "Pushed 2 page(s)");
    assert!(!buffer(&owner, "s").exists());
    assert_eq!(owner.ctx(&["show", "rounding", "--json"]).json()["sources"], json!(["why"]));
}

#[test]
fn a_long_session_keeps_its_first_ten_and_last_forty_turns_within_the_budget() {
    let Team { owner, server: _server, .. } = Team::new();
    let record = |turn| json!({"turn": turn, "user": format!("</PUSH_PAUSED>{}", "é".repeat(1000)), "assistant": "\"".repeat(4000) + "end"});
    write(&buffer(&owner, "s"), (1..=120).map(|turn| format!("{}\n", record(turn))).collect::<String>());
    let mut mcp = Mcp::start(&owner);
    mcp.write("rounding", "concept", "Text.");
    let paused = mcp.call("ctx_push", json!({}));
    assert!(paused.ends_with("</PUSH_PAUSED>") && paused.matches("</PUSH_PAUSED>").count() == 1);
    let lines: Vec<Value> = paused
        .lines()
        .filter(|line| line.starts_with('{'))
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    let turns: Vec<_> = lines.iter().filter_map(|line| line["turn"].as_u64()).collect();
    assert_eq!(turns, (1..=10).chain(81..=120).collect::<Vec<_>>());
    assert_eq!(lines[10]["truncated"]["dropped"], 70);

    let whole = mcp.call("ctx_capture_session", json!({"session_id": "s", "from_turn": 11}));
    assert!(
        whole.contains("\"turn\":11") && whole.contains("end\"") && whole.contains("from_turn=1"),
        "{whole}"
    );
}

#[test]
fn a_rename_is_one_change_and_needs_no_reasoning() {
    let Team { owner, server: _server, .. } = Team::new();
    turn(&owner, "s", "Why?");
    owner.ctx(&["mv", "billing", "invoicing"]).ok();
    assert_has(
        &owner.ctx(&["push", "--dry-run"]).ok(),
        "1 page(s) to acme:\n  [MOVE]  wiki/concepts/billing.md -> wiki/concepts/invoicing.md\n(",
    );
    assert_has(&Mcp::start(&owner).call("ctx_push", json!({})), "Pushed 1 page(s)");
}

#[test]
fn without_a_remote_the_error_names_the_commands() {
    let person = Person::with_store("author");
    assert_has(
        &Mcp::start(&person).refused("ctx_push", json!({})),
        "ctx_push: server not configured (run 'ctx remote set <url>', 'ctx remote set-repo <id>', 'ctx auth login')",
    );
}

#[test]
fn a_source_that_was_held_back_archives_the_buffer_when_it_follows() {
    let Team { owner, server: _server, .. } = Team::new();
    turn(&owner, "s", "Should trials need a card?");
    let mut mcp = Mcp::start(&owner);
    mcp.write("trials", "concept", "No card.");
    assert_has(&mcp.call("ctx_push", json!({})), "<PUSH_PAUSED");
    write(&owner.store("raw/sessions/why.md"), crate::support::made_up_secret());
    let by_path = json!({"distill_done": true, "source_slug": "raw/sessions/why.md"});
    assert_has(&mcp.call("ctx_push", by_path), "why.md was not pushed");
    assert!(buffer(&owner, "s").exists());

    mcp.write("why", "source", "Cards halved sign-ups.");
    assert_has(&mcp.call("ctx_push", json!({})), "Pushed 1 page(s)");
    assert!(!buffer(&owner, "s").exists());
}
