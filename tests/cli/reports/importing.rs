use super::*;
use crate::support::mcp::Mcp;
use crate::support::{assert_has, assert_lacks, write};

fn full_export(person: &Person) -> Value {
    person.ctx(&["export", "--stdout", "--profile", "full"]).json()
}

fn with_history(name: &str) -> Person {
    let person = Person::with_store(name);
    let mut mcp = Mcp::start(&person);
    mcp.call(
        "save_session",
        with(handoff("Billing"), json!({"session_id": "a", "transcript": "All we said."})),
    );
    mcp.call(
        "save_session",
        json!({"session_id": "a", "summary": format!("Revised, with {}.", made_up_secret())}),
    );
    mcp.call("ingest_context", payload("cursor", json!({"summary": "Next.", "continues_from": "a"})));
    mcp.call("ingest_context", payload("grok", json!({"summary": "Done.", "thread": "認証"})));
    person.ctx(&["threads", "close", "認証"]).ok();
    person
}

#[test]
fn a_full_export_gives_an_empty_store_the_same_and_a_second_import_changes_nothing() {
    let (origin, copy) = (with_history("origin"), Person::with_store("copy"));
    let export = full_export(&origin);
    assert_has(&import(&copy, export.to_string()).ok(), "3 new session(s)");
    assert_has(&import(&copy, export.to_string()).ok(), "0 new session(s), 0 updated, 3 already here");
    assert_eq!(full_export(&copy)["reported"], export["reported"]);
    for command in
        [&["ingest", "list", "--json"][..], &["ingest", "show", "a", "--history"], &["threads", "--json"]]
    {
        assert_eq!(copy.ctx(command).ok(), origin.ctx(command).ok());
    }
}

#[test]
fn revisions_made_in_two_stores_are_all_kept() {
    let (origin, copy) = (with_history("origin"), Person::with_store("copy"));
    let old = full_export(&origin).to_string();
    import(&copy, &old).ok();
    for person in [&copy, &origin] {
        Mcp::start(person)
            .call("save_session", json!({"session_id": "a", "summary": format!("By {}.", person.name)}));
    }
    assert_has(&import(&copy, full_export(&origin).to_string()).ok(), "1 updated");
    assert_has(&import(&copy, &old).ok(), "3 already here");
    let history = copy.ctx(&["ingest", "show", "a", "--history"]).ok();
    assert_in_order(
        &history,
        &["revision 4", "By origin.", "revision 3", "By copy.", "revision 2", "revision 1"],
    );
}

#[test]
fn an_edited_export_is_cleaned_or_refused_whole() {
    let (export, copy) = (full_export(&with_history("origin")), Person::with_store("copy"));
    let edited = |pointer: &str, value: Value| {
        let mut export = export.clone();
        *export.pointer_mut(pointer).unwrap() = value;
        export.to_string()
    };
    let cases = [
        ("/reported/version", json!(2), "upgrade ctx"),
        ("/reported/sessions/2/revisions", json!([]), "damaged"),
        ("/reported/sessions/2/revisions/0/harness", json!("a · b"), "damaged"),
        ("/reported/sessions/2/revisions/0/revision", json!(made_up_secret()), "damaged"),
    ];
    for (pointer, value, expected) in cases {
        let refusal = import(&copy, edited(pointer, value)).failed();
        assert_has(&refusal, expected);
        assert_lacks(&refusal, &made_up_secret());
    }
    assert_eq!(reported(&copy).len(), 0);
    import(&copy, edited("/reported/sessions/2/revisions/0/transcript", json!(made_up_secret()))).ok();
    assert_eq!(files_holding(&copy, &made_up_secret()), Vec::<PathBuf>::new());
}

#[test]
fn a_pasted_answer_is_imported_once_however_it_was_saved() {
    let person = Person::with_store("author");
    let json = serde_json::to_string_pretty(&payload("chatgpt", handoff("Café"))).unwrap();
    let answer = format!("Here you go:\n\n```json\n{json}\n```\n\nAnything else?\n");
    let file = person.home.join("answer.txt");
    write(&file, &answer);
    assert_has(&person.ctx(&["import", file.to_str().unwrap()]).ok(), "1 new session(s)");

    let windows = format!("\u{feff}{}", answer.replace('\n', "\r\n"));
    let utf16: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let typed = answer.replace("\"session\"", "\"Session\"").replace("\"summary\"", "// Mine.\n\"SUMMARY\"");
    let typed = typed.replace("\"chatgpt\"", "\" ChatGPT\",");
    for saved in [json.into_bytes(), windows.into_bytes(), utf16, typed.into_bytes()] {
        assert_has(&import(&person, saved).ok(), "1 already here");
    }
    let [row] = &reported(&person)[..] else { panic!("one session") };
    assert_eq!(
        [&row["revision"], &row["door"], &row["thread"]],
        [&json!(1), &json!("import"), &json!("Café")]
    );
    assert_has(&Mcp::start(&person).call("continue_thread", json!({"thread": "cafe"})), HANDOFF_WORDS[6]);
    assert_has(&import(&person, r#"{"summary": "With no envelope."}"#).ok(), "1 new session(s)");
}

#[test]
fn what_cannot_be_imported_says_why() {
    let person = Person::with_store("author");
    let half_good = json!([
        payload("codex", json!({"summary": "Fine."})),
        payload("codex", json!({"summary": "x", "open_items": [1]}))
    ]);
    let cases: [(Vec<u8>, &str); 6] = [
        (Vec::new(), "no JSON payload"),
        (b"# Context\n".into(), "no JSON payload"),
        (b"{\"summary\": \"caf\xe9\"}".into(), "not UTF-8"),
        (b"{\"summary\": \"cut".into(), "cut off"),
        (person.ctx(&["export", "--stdout"]).ok().into(), "--profile full"),
        (half_good.to_string().into(), "session.open_items[0] must be a string"),
    ];
    for (bytes, expected) in cases {
        assert_has(&import(&person, bytes).failed(), expected);
    }
    write(&person.project.join("empty.json"), "");
    assert_has(&person.ctx(&["import", "empty.json"]).failed(), "empty.json: nothing was imported");
    assert_has(&person.ctx(&["import", "missing.json"]).failed(), "cannot read missing.json");
    assert_eq!(reported(&person).len(), 0);
}

#[test]
fn a_newer_export_brings_a_thread_that_was_inherited_since() {
    let (origin, copy) = (Person::with_store("origin"), Person::with_store("copy"));
    import_sessions(&origin, [json!({"summary": "Child.", "session_id": "b", "continues_from": "a"})]);
    import(&copy, full_export(&origin).to_string()).ok();
    import_sessions(&origin, [json!({"summary": "Parent.", "session_id": "a", "thread": "Billing"})]);
    let export = full_export(&origin);
    assert_has(&import(&copy, export.to_string()).ok(), "1 new session(s), 1 updated");
    assert_eq!(full_export(&copy)["reported"], export["reported"]);
}
