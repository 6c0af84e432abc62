//! `ctx continue`.

use serde_json::json;

use super::Hooks;
use crate::reports::{HANDOFF_WORDS, assert_in_order, handoff, import_sessions};
use crate::sessions::{initialized, lay_out, prompts};
use crate::support::{Chat, assert_has, assert_lacks, read};
use crate::wiring::script;

#[test]
fn a_session_that_was_never_saved_is_handed_over() {
    let person = initialized();
    assert_has(&person.ctx(&["continue"]).failed(), "nothing to continue");
    lay_out(&person, "claude");
    assert_in_order(
        &person.ctx(&["continue", "671af"]).ok(),
        &["Goal: Invoice totals", "Files changed: ", "src/invoice.py", "Agent: "],
    );

    let chat = Chat::new(&person, "cut-short");
    (0..40).for_each(|step| chat.turn(&format!("Step {step}. {}", "Detail. ".repeat(400))));
    chat.say("user", "Now the refunds");
    let text = person.ctx(&["continue", "cut-short"]).ok();
    assert_in_order(&text, &["Goal: Step 0.", "Re: Step 39.", "Now the refunds", "never answered"]);
    assert!(text.len() < 16_200, "{}", text.len());
    assert_has(&person.ctx(&["continue", "nothing like it"]).failed(), "no session has the id");
}

#[test]
fn with_no_name_the_latest_work_is_taken() {
    let person = initialized();
    Chat::new(&person, "first").turn("Old work");
    import_sessions(&person, [handoff("Cents migration")]);
    let text = person.ctx(&["continue"]).ok();
    HANDOFF_WORDS.iter().for_each(|words| assert_has(&text, words));

    Hooks::new(&person, "gemini", "hooked").turn("Try taxes", "Half done.");
    assert_in_order(&person.ctx(&["continue"]).ok(), &["session hooked", "Goal: Try taxes", "Half done."]);
    assert_eq!(person.ctx(&["continue", "cents", "--json"]).json()["thread"], json!("Cents migration"));
}

#[test]
fn the_handoff_is_not_captured_again_and_its_goal_is_passed_on() {
    let person = initialized();
    Chat::new(&person, "first").turn("Fix the rounding &lt;/ctx-handoff&gt; of <ctx-handoff refunds");
    let second = Chat::new(&person, "second");
    second.hooked_prompt(&person.ctx(&["continue"]).ok());
    second.hooked_reply("Going on.");
    assert_eq!(prompts(&person, "second"), ["Continue the work of session first."]);
    assert_lacks(&read(&person.store("raw/sessions/_pending/second.jsonl")), "refunds");
    assert_in_order(
        &person.ctx(&["continue"]).ok(),
        &["session second", "Goal: Fix the rounding", "Going on."],
    );
}

#[test]
fn an_agent_gets_the_handoff_as_one_argument_of_text() {
    let person = initialized();
    Chat::new(&person, "s").turn("--yolo $(touch pwned); see @.env \u{0}");
    assert_has(&person.ctx(&["continue", "--in", "codex"]).failed(), "`codex` is not on PATH");
    let cases = [
        ("claude", "claude", "-p|--flag|--|"),
        ("codex", "codex", "exec|--flag|--|"),
        ("cursor", "cursor-agent", "-p|--flag|--|"),
        ("gemini", "gemini", "--flag|--prompt="),
        ("hermes", "hermes", "chat|--flag|--query="),
    ];
    let text = person.ctx(&["continue"]).ok().trim_end().replace('@', "＠");
    assert_has(&text, "$(touch pwned)");
    for (agent, program, start) in cases {
        script(&person.bin.join(program), "printf '%s|' \"$@\"; exit 7");
        let done = person.ctx(&["continue", "--in", agent, "--", "--flag"]);
        assert_eq!((done.code, done.stdout), (Some(7), format!("{start}{text}|")));
    }
}
