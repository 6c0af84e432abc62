//! Sessions that are both parsed and reported, and their way through an export.

use super::*;
use crate::support::{Mcp, assert_has, assert_lacks};

fn report(id: &str) -> Value {
    json!({"harness": "claude-code", "session_id": id, "summary": "Fixed the walrus", "thread": "Rounding", "key_decisions": ["Round once"]})
}

fn export(person: &Person) -> String {
    person.ctx(&["export", "--profile", "full", "--stdout"]).ok()
}

fn import(person: &Person, export: &str) -> String {
    run(person.command(CTX).args(["import", "-"]), export.as_bytes()).ok()
}

#[test]
fn a_parser_and_a_digest_make_one_session_in_either_order() {
    let person = initialized();
    let mut mcp = Mcp::start(&person);
    mcp.call("save_session", report("reported-first"));
    ["reported-first", "parsed-first"].iter().for_each(|id| Chat::new(&person, id).turn("one"));
    ids(&person);
    mcp.call("save_session", report("parsed-first"));
    assert_eq!(ids(&person), ["parsed-first", "reported-first"]);

    let context: Value = serde_json::from_str(&mcp.call("get_context", json!({}))).unwrap();
    assert_eq!(context["sessions"].as_array().unwrap().len(), 2);
    for (index, id) in ["parsed-first", "reported-first"].into_iter().enumerate() {
        let (session, digest) = (shown(&person, id), &context["sessions"][index]);
        assert_eq!((&session["thread"], &session["turns"][0]["user"]), (&json!("Rounding"), &json!("one")));
        assert_eq!(digest["turnCount"], 1);
        for text in [digest["digest"].as_str().unwrap(), &mcp.call("ctx_read", json!({"slug": id}))] {
            assert!(text.contains("Round once") && text.contains("Re: one"), "{text}");
        }
    }
}

#[test]
fn removal_takes_the_digest_and_no_report_or_import_brings_it_back() {
    let person = initialized();
    Chat::new(&person, "chat").turn("walrus");
    let mut mcp = Mcp::start(&person);
    mcp.call("save_session", report("chat"));
    let exported = export(&person);
    person.ctx(&["sessions", "rm", "chat"]).ok();
    assert!(!is_kept(&person, "walrus") && !is_kept(&person, "Rounding"));

    assert_has(&mcp.refused("save_session", report("chat")), "was erased");
    assert_has(&import(&person, &exported), "Left out 1 session(s)");
    assert_eq!(ids(&person), [""; 0]);
    assert!(!is_kept(&person, "walrus"));
}

#[test]
fn a_full_export_carries_parsed_sessions_and_a_repo_safe_one_does_not() {
    let (here, there) = (initialized(), initialized());
    lay_out(&here, "claude");
    let chat = Chat::new(&here, "chat");
    chat.turn(&"long ".repeat(9000));
    Mcp::start(&here).call("save_session", report(PARENT));
    assert_lacks(&here.ctx(&["export", "--stdout"]).ok(), "total_cents");

    assert_has(&import(&there, &export(&here)), "Imported 5 new session(s), 0 updated, 0 already here");
    chat.turn("more");
    assert_has(&import(&there, &export(&here)), "Imported 0 new session(s), 1 updated, 4 already here");
    for id in ids(&here) {
        assert_eq!(shown(&there, &id), shown(&here, &id));
    }
}

#[test]
fn an_edited_export_is_redacted_or_refused() {
    let (here, there) = (initialized(), initialized());
    Chat::new(&here, "chat").turn("walrus");
    let mut exported: Value =
        serde_json::from_str(&export(&here).replace("walrus", "DB_PASSWORD=hunter2xyzzy")).unwrap();
    import(&there, &exported.to_string());
    assert_eq!(prompts(&there, "chat"), ["DB_PASSWORD=[REDACTED:password]"]);
    assert!(!is_kept(&there, "hunter2xyzzy"));

    exported["parsed"]["version"] = json!(2);
    assert_has(
        &run(there.command(CTX).args(["import", "-"]), exported.to_string().as_bytes()).failed(),
        "upgrade ctx",
    );
}
