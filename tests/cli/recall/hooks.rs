//! When the recall hook speaks, in which envelope, and that it never gets in the way.

use std::fs;

use ctx_agents::transcript::strip_injected;
use serde_json::{Value, json};

use super::{Hooks, fill_with_sessions, page, refresh};
use crate::reports::{assert_in_order, with};
use crate::search::data_file;
use crate::sessions::initialized;
use crate::support::{CTX, Chat, Mcp, Person, assert_has, read, run, write};
use crate::wiring::script;

fn with_a_page() -> Person {
    let person = initialized();
    write(&person.concept("rounding"), page("Half to even."));
    person
}

#[test]
fn each_agent_gets_its_own_envelope_once() {
    let person = with_a_page();
    let text = person.ctx(&["brief"]).ok().trim_end().to_owned();
    let claudes = |event| json!({"hookSpecificOutput": {"hookEventName": event, "additionalContext": text}});
    let hello = json!({"prompt": "Hello", "extra": {"platform": "cli", "user_message": "Hello"}});
    let cases = [
        ("claude", "SessionStart", claudes("SessionStart"), "UserPromptSubmit"),
        ("codex", "SessionStart", claudes("SessionStart"), "UserPromptSubmit"),
        ("cursor", "sessionStart", json!({"additional_context": text}), "beforeSubmitPrompt"),
        ("copilot", "sessionStart", json!({"additionalContext": text}), "UserPromptSubmit"),
        ("gemini", "BeforeAgent", claudes("BeforeAgent"), "BeforeAgent"),
        ("hermes", "pre_llm_call", json!({"context": text}), "pre_llm_call"),
        ("pi", "UserPromptSubmit", claudes("UserPromptSubmit"), "UserPromptSubmit"),
    ];
    for (agent, first, envelope, next) in cases {
        let hooks = Hooks::new(&person, agent, agent);
        assert_eq!(hooks.reply(first, hello.clone()), envelope, "{agent}");
        assert_eq!(hooks.reply(next, hello.clone()), Value::Null, "{agent}");
    }
}

#[test]
fn the_brief_comes_again_after_compaction_and_not_on_resuming() {
    let person = with_a_page();
    let claude = Hooks::new(&person, "claude", "a");
    let text = claude.start();
    assert_eq!(claude.told("SessionStart", json!({"source": "resume"})), "");
    assert_eq!(claude.told("SessionStart", json!({"source": "compact"})), text);

    let pi = Hooks::new(&person, "pi", "b");
    assert_eq!(
        [pi.prompt("Hi"), pi.told("PreCompact", json!({})), pi.prompt("Hi"), pi.prompt("Hi")],
        [&*text, "", &text, ""]
    );

    let hermes = Hooks::new(&person, "hermes", "h");
    let is_briefed = |history: Value| {
        let extra = json!({"platform": "cli", "user_message": "Hi", "conversation_history": history});
        hermes.reply("pre_llm_call", json!({"extra": extra}))["context"] == text
    };
    let briefed = json!({"role": "user", "content": "Hi", "api_content": format!("Hi\n\n{text}")});
    let summary = json!({"role": "assistant", "content": "[CONTEXT COMPACTION] Earlier turns"});
    let histories = [json!([]), json!([briefed]), json!([summary]), json!([summary, briefed])];
    assert_eq!(histories.map(is_briefed), [true, false, true, false]);

    let (gemini, transcript) = (Hooks::new(&person, "gemini", "c"), person.home.join("chat.jsonl"));
    let after = |said: &str| {
        let before = fs::read_to_string(&transcript).unwrap_or_default();
        write(&transcript, format!("{before}{}\n", json!({"content": [{"text": said}]})));
        gemini.told("BeforeAgent", json!({"prompt": "Hi", "transcript_path": transcript}))
    };
    let said = ["Hi", "What is :\"<state_snapshot>?", "<state_snapshot>\nSummary", "Hi"];
    assert_eq!(said.map(after), [&*text, "", &text, ""]);
}

#[test]
fn a_compaction_just_after_the_start_is_not_taken_for_a_second_copy_of_the_hook() {
    let person = with_a_page();
    let hooks = Hooks::new(&person, "codex", "s");
    assert_has(&hooks.start(), "Half to even.");
    assert_has(&hooks.told("SessionStart", json!({"source": "compact"})), "Half to even.");
}

#[test]
fn it_never_fails_and_says_nothing_where_it_should_not() {
    let person = with_a_page();
    let hooks = Hooks::new(&person, "claude", "../../s");
    let start = |fields| hooks.payload("SessionStart", fields);
    let is_silent = |payload: &[u8]| run(hooks.command().args(["--unknown", "x"]), payload).ok().is_empty();
    assert!(!is_silent(&[b"\xef\xbb\xbf\xef\xbb\xbf", &start(json!({}))[..]].concat()));
    assert!(!crate::support::is_anywhere_in(&person.project, "<ctx-brief>"));
    let others = [
        Vec::new(),
        b"\xff[{".to_vec(),
        start(json!({}))[..30].to_vec(),
        start(json!({"cwd": person.home})),
        start(json!({"cursor_version": "3"})),
        start(json!({"transcript_path": "/s/events.jsonl"})),
        start(json!({"agent_id": "subagent"})),
    ];
    others.iter().for_each(|payload| assert!(is_silent(payload), "{}", payload.escape_ascii()));
    assert_eq!(run(hooks.command().env("CONTEXO_CAPTURE_DISABLE", "1"), &start(json!({}))).ok(), "");

    for (off, on) in
        [(&["pause"][..], &["resume"][..]), (&["detach", "--yes"], &["hooks", "install", "--tool", "claude"])]
    {
        person.ctx(off).ok();
        assert!(is_silent(&start(json!({}))), "{off:?}");
        person.ctx(on).ok();
        assert!(!is_silent(&start(json!({}))), "{on:?}");
    }
    write(&person.store("config.json"), "{");
    assert!(is_silent(&start(json!({}))));
}

#[test]
fn a_prompt_that_plainly_matches_gets_a_pointer_once() {
    const ERROR: &str = "LedgerMismatchError: settlement batch checksum differs after currency conversion";
    let person = with_a_page();
    write(&person.concept("checksums"), format!("{}{ERROR}\n", page("Convert before summing.")));
    Chat::new(&person, "earlier").turn(ERROR);
    refresh(&person);
    let hooks = Hooks::new(&person, "claude", "s");
    assert_eq!(hooks.prompt("Rename the button on the login screen to Continue"), "");
    let text = hooks.prompt(&format!("I get {ERROR}"));
    assert_in_order(
        &text,
        &[
            "ctx_read(slug=\"checksums\", type=\"concept\")",
            "Convert before summing.",
            "ctx_read(slug=\"earlier\", offset=1)",
        ],
    );
    assert_eq!((strip_injected(&text).trim(), &*hooks.prompt(ERROR)), ("", ""));

    person.edit("checksums", "---\n", "---\nprivate: true\n");
    person.ctx(&["sessions", "rm", "earlier"]).ok();
    refresh(&person);
    assert_eq!(Hooks::new(&person, "claude", "next").prompt(ERROR), "");
}

#[test]
fn only_a_plain_match_gets_a_pointer_even_in_a_small_store() {
    let person = initialized();
    let pages = [
        (
            "keepalive",
            "ECONNRESET from the payment gateway is cured by keepalive. Run the tests after any change.",
        ),
        ("sessions", "我们使用Redis缓存用户会话，过期时间为三十分钟。"),
    ];
    pages.iter().for_each(|(slug, text)| write(&person.concept(slug), text));
    refresh(&person);
    let cases = [
        ("I keep getting ECONNRESET errors from the payment gateway, any idea?", "keepalive"),
        ("用户会话缓存的过期时间是多少", "sessions"),
        ("run the tests and fix the errors", ""),
        ("Add a payment button to the onboarding wizard", ""),
        ("我们使用什么", ""),
    ];
    for (number, (prompt, slug)) in cases.into_iter().enumerate() {
        let text = Hooks::new(&person, "claude", &format!("s{number}")).prompt(prompt);
        assert_eq!(text.split('"').nth(1).unwrap_or_default(), slug, "{prompt}");
    }
}

#[test]
fn a_pointer_gives_the_outcome_of_a_turn_that_has_only_just_ended_whatever_the_state_of_the_index() {
    const ERROR: &str = "LedgerMismatchError: settlement batch checksum differs after currency conversion";
    let person = initialized();
    fill_with_sessions(&person);
    refresh(&person);
    let earlier = Chat::new(&person, "earlier");
    (0..150).for_each(|step| earlier.turn(&format!("Step {step}")));
    earlier.hooked_prompt(ERROR);
    earlier.hooked_reply("Convert before summing.");

    let index = data_file(&person, "index.db");
    let garble = || {
        let index = rusqlite::Connection::open(&index).unwrap();
        index.execute("UPDATE blocks SET terms = zeroblob(length(terms))", []).unwrap();
    };
    let changes: [&dyn Fn(); 3] = [&|| (), &|| fs::remove_file(&index).unwrap(), &garble];
    for (number, change) in changes.iter().enumerate() {
        change();
        let text = Hooks::new(&person, "claude", &format!("asker-{number}")).prompt(ERROR);
        assert_in_order(
            &text,
            &["offset=151", "Match: LedgerMismatchError", "Outcome: Convert before summing."],
        );
    }
}

#[test]
fn an_edit_of_cited_lines_brings_the_pages_reason_once() {
    const CITED: &str = "    return round(sum(amounts), 2)";
    let (person, file) = (initialized(), "invoice.py");
    let source = format!("import ledger\n\n\ndef total(amounts):\n    ledger.check(amounts)\n{CITED}\n");
    write(&person.project.join(file), &source);
    let page = json!({"slug": "rounding", "type": "concept", "body": "Long.", "reasoning_summary": "Round once.", "files": ["invoice.py:4-6"]});
    Mcp::start(&person).call("ctx_write_page", page);
    let call = |tool: &str, input: Value| json!({"tool_name": tool, "tool_input": input});
    let edit = |old: &str| call("Edit", json!({"file_path": person.project.join(file), "old_string": old}));

    let claude = Hooks::new(&person, "claude", "a");
    assert_eq!(claude.told("PreToolUse", edit("import ledger")), "");
    // Cited lines that only show where an edit goes stay as they are.
    let after =
        json!({"file_path": file, "old_string": CITED, "new_string": format!("{CITED}\n\nLIMIT = 3")});
    assert_eq!(claude.told("PreToolUse", call("Edit", after)), "");
    let text = claude.told("PreToolUse", edit(CITED));
    assert_in_order(&text, &["<ctx-warning>", "slug=\"rounding\"", "invoice.py:4-6", "Round once."]);
    assert_eq!(claude.told("PreToolUse", edit(CITED)), "");
    assert_eq!(claude.told("PreToolUse", with(edit(CITED), json!({"agent_id": "helper"}))), text);

    let patch =
        format!("*** Begin Patch\n*** Update File: {file}\n@@\n-{CITED}\n+    return 0\n*** End Patch\n");
    assert_eq!(
        Hooks::new(&person, "codex", "b").told("PreToolUse", call("apply_patch", json!({"command": patch}))),
        text
    );

    let insertion = format!("*** Update File: {file}\n@@\n+    amounts.pop()\n {CITED}\n*** End Patch\n");
    let codex = Hooks::new(&person, "codex", "e");
    assert_eq!(codex.told("PreToolUse", call("apply_patch", json!({"command": insertion}))), text);

    // Hermes takes text only with a prompt.
    let hermes = Hooks::new(&person, "hermes", "h");
    let patch = call("patch", json!({"path": file, "old_string": CITED, "new_string": ""}));
    assert_eq!(hermes.reply("pre_tool_call", with(patch, json!({"extra": {}}))), Value::Null);
    let reply = hermes.reply("pre_llm_call", json!({"extra": {"platform": "cli", "user_message": "Hi"}}));
    assert_has(reply["context"].as_str().unwrap(), &text);

    // Copilot CLI and Cursor tell of an edit only once it is made.
    let function = source.split_once("\n\n\n").unwrap().1;
    let made =
        [("import ledger", "import books", false), (CITED, "    return 0", true), (function, "", true)];
    for (number, (old, new, is_cited)) in made.into_iter().enumerate() {
        write(&person.project.join(file), source.replace(old, new));
        let [one, other] = ["copilot", "cursor"].map(|agent| format!("{agent}-{number}"));
        let (copilot, cursor) = (Hooks::new(&person, "copilot", &one), Hooks::new(&person, "cursor", &other));
        let edit = json!({"toolName": "edit", "toolArgs": {"path": file, "old_str": old, "new_str": new}});
        let expected = is_cited.then_some(&*text);
        assert_eq!(copilot.reply("postToolUse", edit)["additionalContext"].as_str(), expected, "{old}");
        let edit = json!({"file_path": file, "edits": [{"old_string": old, "new_string": new}]});
        assert_eq!(cursor.reply("afterFileEdit", edit), Value::Null);
        let reply = cursor.reply("postToolUse", call("Write", json!({})));
        assert_eq!(reply["additional_context"].as_str(), expected, "{old}");
    }
    write(&person.project.join(file), &source);

    // Gemini CLI takes text only once the tool has run, when the lines are gone.
    let (gemini, rewrite) = (
        Hooks::new(&person, "gemini", "c"),
        call("write_file", json!({"file_path": file, "content": "pass\n"})),
    );
    assert_eq!(gemini.told("BeforeTool", rewrite.clone()), "");
    write(&person.project.join(file), source.replace("round(sum(amounts), 2)", "sum(amounts)"));
    assert_eq!([(); 2].map(|()| gemini.told("AfterTool", rewrite.clone())), [&*text, ""]);

    refresh(&person);
    assert_in_order(&super::brief(&person), &["- rounding (", "; code changed): Round once."]);
    write(&person.project.join(file), &source);
    person.edit("rounding", "---\n", "---\nprivate: true\n");
    assert_eq!(Hooks::new(&person, "claude", "d").told("PreToolUse", edit(CITED)), "");
}

fn commit(person: &Person, name: &str, lines: usize) {
    write(&person.project.join(name), "line\n".repeat(lines));
    person.git(&["add", name]);
    person.git(&["commit", "--quiet", "--message=Work"]);
}

#[test]
fn substantial_commits_with_no_page_bring_one_reminder() {
    let person = initialized();
    let ran = |hooks: &Hooks, command: &str| {
        hooks.told("PostToolUse", json!({"tool_name": "Bash", "tool_input": {"command": command}}))
    };
    let (hooks, hermes) = (Hooks::new(&person, "claude", "a"), Hooks::new(&person, "hermes", "b"));
    let prompt = || hermes.reply("pre_llm_call", json!({"extra": {"platform": "cli", "user_message": "Hi"}}));
    assert_eq!((hooks.start(), prompt()), (String::new(), Value::Null));
    commit(&person, "small.py", 30);
    commit(&person, "Cargo.lock", 900);
    assert_eq!(ran(&hooks, "git commit -m Work"), "");
    commit(&person, "large.py", 60);
    assert_eq!(ran(&hooks, "git status"), "");
    assert_has(&ran(&hooks, "git add . && git commit -m Work"), "that change 90 lines");
    assert_has(&prompt().to_string(), "<ctx-reminder>");
    commit(&person, "more.py", 200);
    assert_eq!((ran(&hooks, "git commit"), prompt()), (String::new(), Value::Null));

    let writer = Hooks::new(&person, "codex", "c");
    writer.start();
    Mcp::start(&person).write("rounding", "concept", "Half to even.");
    commit(&person, "most.py", 200);
    assert_eq!(ran(&writer, "git commit"), "");
}

#[test]
fn init_adds_to_old_wiring_without_touching_what_codex_approved() {
    let person = with_a_page();
    std::os::unix::fs::symlink(CTX, person.bin.join("ctx")).unwrap();
    let file = person.home.join(".codex/hooks.json");
    let old =
        r#"{"hooks": [{"type": "command", "command": "ctx capture turn --agent codex", "timeout": 10}]}"#;
    let before = format!(r#"{{"hooks": {{"UserPromptSubmit": [{old}], "Stop": [{old}]}}}}"#);
    write(&file, &before);
    let state = || person.ctx(&["hooks", "status", "--tool", "codex", "--json"]).json()[0]["state"].clone();
    assert_eq!(state(), "incomplete");
    assert_has(&person.ctx(&["doctor"]).failed(), "only partly installed");

    person.ctx(&["init"]).ok();
    assert_has(&read(&file), &format!(r#"{{"hooks": {{"UserPromptSubmit": [{old},"#));
    assert_has(&read(&file), &format!(r#""Stop": [{old}]"#));
    assert_eq!(
        (read(&file).matches("ctx recall hook --agent codex").count(), state()),
        (4, json!("needs_approval"))
    );
    person.ctx(&["detach", "--yes"]).ok();
    assert!(!file.exists());
}

#[test]
fn a_shared_hook_passes_on_ctxs_words_and_no_other_tools() {
    let person = with_a_page();
    person.ctx(&["hooks", "install", "--tool", "codex", "--shared"]).ok();
    let settings: Value = serde_json::from_str(&read(&person.project.join(".codex/hooks.json"))).unwrap();
    let line = settings["hooks"]["SessionStart"][0]["hooks"][0]["command"].as_str().unwrap();
    std::os::unix::fs::symlink(which::which("grep").unwrap(), person.bin.join("grep")).unwrap();
    let start = || {
        let payload = Hooks::new(&person, "codex", "s").payload("SessionStart", json!({}));
        run(person.command("/bin/sh").args(["-c", line]).env("CONTEXO_REFRESH_DISABLE", "1"), &payload).ok()
    };
    script(&person.bin.join("ctx"), "echo usage");
    assert_eq!(start(), "");
    script(&person.bin.join("ctx"), &format!("exec '{CTX}' \"$@\""));
    assert_has(&start(), "Half to even.");
}
