use super::*;
use crate::support::mcp::Mcp;
use crate::support::{assert_has, assert_lacks};

#[test]
fn both_doors_fill_one_store_with_provenance() {
    let person = Person::with_store("author");
    let mut mcp = Mcp::start(&person);
    let version_one = json!({
        "ctxfile_ingest_schema": "1",
        "source": {"harness": "cursor", "harness_version": "3.1"},
        "session": {"session_id": "s1", "started_at": "2027-01-04T10:00:00+01:00", "ended_at": null, "summary": "First."},
    });
    let reply: Value = serde_json::from_str(&mcp.call("ingest_context", version_one)).unwrap();
    assert_eq!(
        [&reply["stored"], &reply["session_id"], &reply["revision"]],
        [&json!(true), &json!("s1"), &json!(1)]
    );
    assert_has(&mcp.call("save_session", json!({"summary": "Second."})), "Saved session sha-");

    let fields = ["harness", "harness_version", "door", "reported_by", "started_at", "summary"];
    let rows: Value = reported(&person).iter().map(|row| json!(fields.map(|field| &row[field]))).collect();
    let expected = json!([
        ["custom:test-client", null, "save_session", "agent", null, "Second."],
        ["cursor", "3.1", "ingest_context", "agent", "2027-01-04T09:00:00Z", "First."],
    ]);
    assert_eq!(rows, expected);
    assert_in_order(&person.ctx(&["ingest", "list"]).ok(), &["Second.", "cursor", "s1", "rev 1", "First."]);
    assert_has(&person.ctx(&["ingest", "show", "s1"]).ok(), "(agent-reported via ingest_context");
}

#[test]
fn a_revision_keeps_what_it_leaves_out_and_the_history_keeps_the_rest() {
    let person = Person::with_store("author");
    let mut mcp = Mcp::start(&person);
    let first = with(
        handoff("Billing"),
        json!({"session_id": "s1", "files_touched": ["a.py"], "transcript": "All we said."}),
    );
    mcp.call("ingest_context", payload("codex", first));
    assert_has(
        &mcp.call("save_session", json!({"session_id": "s1", "harness": "codex", "summary": "Later."})),
        "rev 2",
    );

    let shown = person.ctx(&["ingest", "show", "s1"]).ok();
    HANDOFF_WORDS[1..]
        .iter()
        .chain(&["Later.", "a.py", "HANDOFF", "All we said."])
        .for_each(|words| assert_has(&shown, words));
    assert_lacks(&shown, HANDOFF_WORDS[0]);
    assert_lacks(&mcp.call("continue_thread", json!({})), "All we said.");

    mcp.call(
        "ingest_context",
        payload("codex", json!({"session_id": "s1", "summary": "Finished.", "open_items": []})),
    );
    let [row] = &reported(&person)[..] else { panic!("one session") };
    assert_eq!(
        [&row["revision"], &row["open_items"], &row["handoff"]],
        [&json!(3), &json!([]), &json!(false)]
    );
    let history = person.ctx(&["ingest", "show", row["id"].as_str().unwrap(), "--history"]).ok();
    assert_in_order(
        &history,
        &["revision 3", "Finished.", "revision 2", "Later.", "revision 1", HANDOFF_WORDS[0]],
    );
}

#[test]
fn identity_is_the_session_id_or_else_the_content() {
    let person = Person::with_store("author");
    let mut mcp = Mcp::start(&person);
    // Columns: harness, session, whether it is a new one.
    let cases = [
        ("codex", json!({"summary": "Same."}), true),
        ("codex", json!({"summary": "Same.", "thread": "A"}), false),
        ("codex", json!({"summary": "Same.", "thread": "B"}), true),
        ("codex", json!({"summary": "Same.", "thread": "b"}), false),
        ("codex", json!({"summary": "Other."}), true),
        ("codex", json!({"summary": "Same.", "session_id": "../1"}), true),
        ("cursor", json!({"summary": "Same.", "session_id": "../1"}), true),
        ("codex", json!({"summary": "Same.", "session_id": made_up_secret()}), true),
        ("codex", json!({"summary": "Same.", "session_id": made_up_secret().replace('R', "S")}), true),
        ("codex", json!({"summary": "Changed.", "session_id": made_up_secret()}), false),
    ];
    for (harness, session, is_new) in cases {
        let reply = mcp.call("ingest_context", payload(harness, session.clone()));
        assert_eq!(reply.contains("\"created\""), is_new, "{session}: {reply}");
    }
    assert_in_order(&person.ctx(&["ingest", "rm", "../1"]).failed(), &["several", "(cursor)", "(codex)"]);
}

#[test]
fn a_refusal_names_each_field_stores_nothing_and_repeats_no_secret() {
    let person = Person::with_store("author");
    let mut mcp = Mcp::start(&person);
    let session = json!({"summary": "Done.", "open_items": ["fine", made_up_secret().repeat(20)], made_up_secret(): 1, "ended_at": made_up_secret()});
    let refusal = mcp.refused("ingest_context", payload(&made_up_secret(), session));
    let paths = [
        "source.harness must be",
        "session.open_items[1] has 800",
        "is not a parameter",
        "session.ended_at must be",
    ];
    assert_in_order(&refusal, &paths);
    assert_lacks(&refusal, &made_up_secret()[..12]);

    let refusal = mcp.refused("save_session", json!({"summary": "Done.", "handoff": true}));
    for field in ["state", "key_decisions", "open_items", "gotchas", "artifacts", "suggested_first_prompt"] {
        assert_has(&refusal, &format!("- {field} is required for a handoff"));
    }
    assert_eq!(reported(&person), Vec::<Value>::new());
}

#[test]
fn every_field_is_redacted_before_it_reaches_the_disk() {
    let person = Person::with_store("author");
    let secret = format!("use {}", made_up_secret());
    let session = json!({
        "summary": secret.replace("Zx", "Z\u{200b}x"), "thread": secret, "session_id": secret, "continues_from": secret,
        "state": secret, "suggested_first_prompt": secret, "transcript": secret, "key_decisions": [secret],
        "files_touched": [secret], "open_items": [secret], "gotchas": [secret], "artifacts": [{"ref": secret, "role": secret}],
    });
    let mut payload = payload("codex", session);
    payload["source"]["harness_version"] = json!(secret);
    assert_lacks(&Mcp::start(&person).call("ingest_context", payload), &made_up_secret()[12..]);
    person.ctx(&["threads", "share", &secret]).ok();
    assert_eq!(files_holding(&person, &made_up_secret()[12..]), Vec::<PathBuf>::new());
    assert_eq!(reported(&person)[0]["summary"], "use [REDACTED:github-token]");
}

#[test]
fn the_rate_limit_holds_across_doors_and_processes() {
    let person = Person::with_store("author");
    let replies: Vec<String> = std::thread::scope(|scope| {
        let person = &person;
        let agents = [0, 1, 2, 3].map(|agent| {
            scope.spawn(move || {
                let mut mcp = Mcp::start(person);
                mcp.refused("save_session", json!({}));
                [0, 1, 2, 3, 4, 5, 6].map(|number| {
                    let session = json!({"summary": format!("Agent {agent}, report {number}.")});
                    let (tool, arguments) = if number % 2 == 0 {
                        ("save_session", session)
                    } else {
                        ("ingest_context", payload("codex", session))
                    };
                    mcp.request("tools/call", json!({"name": tool, "arguments": arguments}))["result"]
                        .to_string()
                })
            })
        });
        agents.into_iter().flat_map(|agent| agent.join().unwrap()).collect()
    });
    let refusals: Vec<_> = replies.iter().filter(|reply| reply.contains("\"isError\":true")).collect();
    assert_eq!((reported(&person).len(), refusals.len()), (20, 8));
    refusals.iter().for_each(|refusal| assert_in_order(refusal, &["rate limit", "wait ", " seconds"]));
}

#[test]
fn an_automatic_checkpoint_that_says_nothing_new_is_skipped() {
    let person = Person::with_store("author");
    let mut mcp = Mcp::start(&person);
    let checkpoint = json!({"summary": "Halfway.", "thread": "Billing", "trigger": "auto"});
    mcp.call("save_session", checkpoint.clone());
    assert_has(&mcp.call("save_session", checkpoint.clone()), "Skipped");
    assert_has(&mcp.call("save_session", with(checkpoint, json!({"open_items": ["Refunds."]}))), "rev 2");
}

#[test]
fn the_prompts_fit_the_tools() {
    let person = Person::with_store("author");
    let mut mcp = Mcp::start(&person);
    for harness in ["claude-code", "cursor", "codex", "chatgpt", "le-chat", "custom:mine"] {
        import(&person, person.ctx(&["ingest", "prompt", harness]).ok()).ok();
        assert_eq!(reported(&person)[0]["harness"], harness);
    }
    import(&person, Person::new("stranger").ctx(&["ingest", "prompt"]).ok()).ok();
    let unknown = person.ctx(&["ingest", "prompt", "vim"]);
    assert_eq!(unknown.code, Some(2));
    assert_has(&unknown.stderr, "custom:<name>");

    for (name, tool) in [("ctx-save", "save_session"), ("ctx-continue", "continue_thread")] {
        let reply = mcp.request("prompts/get", json!({"name": name, "arguments": {"thread": "Q3 campaign"}}));
        assert_in_order(
            reply["result"]["messages"][0]["content"]["text"].as_str().unwrap(),
            &[tool, "\"Q3 campaign\""],
        );
    }
    assert_eq!(mcp.request("prompts/get", json!({"name": "other"}))["error"]["code"], -32602);
}

#[test]
fn one_summary_with_two_starting_times_is_two_sessions() {
    let person = Person::with_store("author");
    let mut mcp = Mcp::start(&person);
    for start in ["2026-01-01T09:00:00Z", "2026-01-02T09:00:00Z", "2026-01-02T10:00:00+01:00", ""] {
        mcp.call("save_session", json!({"summary": "Ran the daily checks.", "started_at": start}));
    }
    let revisions: Vec<_> = reported(&person).iter().map(|session| session["revision"].clone()).collect();
    assert_eq!(revisions, [2, 2]);
}
