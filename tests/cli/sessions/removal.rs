use jiff::SignedDuration;

use super::*;
use crate::support::assert_has;

fn days_ago(days: i64) -> Timestamp {
    Timestamp::now() - SignedDuration::from_hours(24 * days)
}

#[test]
fn a_removed_session_is_in_no_file_and_never_comes_back() {
    let person = initialized();
    let (chat, other) = (Chat::new(&person, "chat"), Chat::new(&person, "other"));
    chat.hooked_turn("walrus one");
    chat.hooked_prompt("walrus two");
    write(&person.store("raw/sessions/_pending/_archive/chat.jsonl"), "{\"user\":\"walrus zero\"}\n");
    other.hooked_turn("heron");
    chat.fork("early fork").turn("early");
    assert_eq!(prompts(&person, "early fork").len(), 3);

    assert_has(&person.ctx(&["sessions", "rm", "chat"]).ok(), "Erased session chat.");
    assert!(!is_kept(&person, "walrus") && is_kept(&person, "heron"));

    chat.hooked_reply("walrus reply");
    chat.hooked_turn("walrus three");
    chat.fork("a late fork").turn("late");
    assert_eq!(
        (prompts(&person, "early fork").concat(), prompts(&person, "a late fork").concat()),
        ("early".into(), "late".into())
    );
    assert!(!is_kept(&person, "walrus"));

    person.git(&["clean", "-xfdq"]);
    person.ctx(&["init", "--no-hooks", "--no-mcp"]).ok();
    chat.hooked_turn("walrus four");
    person.ctx(&["sessions", "scan", "--rebuild"]).ok();
    assert_eq!(ids(&person), ["a late fork", "early fork", "other"]);
    assert!(!is_kept(&person, "walrus"));
    assert_has(&person.ctx(&["sessions", "rm", "chat"]).failed(), "no session");
}

#[test]
fn removing_a_fork_leaves_its_origin_whole() {
    let person = initialized();
    lay_out(&person, "claude");
    person.ctx(&["sessions", "rm", FORK]).ok();
    person.ctx(&["sessions", "scan", "--rebuild"]).ok();
    assert_eq!(prompts(&person, PARENT).len(), 4);
    assert!(!is_kept(&person, "Try Decimal"));
}

#[test]
fn a_session_that_only_hooks_saw_can_be_removed() {
    let person = initialized();
    Chat::new(&person, "chat").hook("UserPromptSubmit", "prompt", "walrus");
    person.ctx(&["sessions", "rm", "chat"]).ok();
    assert!(!is_kept(&person, "walrus"));
}

#[test]
fn before_goes_by_the_last_activity() {
    let person = initialized();
    for (id, age) in [("old", 40), ("resumed", 40), ("resumed", 1)] {
        Chat::new(&person, id).say_at("user", id, days_ago(age));
    }
    for wrong in [
        &["sessions", "rm"][..],
        &["sessions", "rm", "--before", "01/02/2027"],
        &["sessions", "rm", "old", "--before", "2027-01-01"],
    ] {
        assert_eq!(person.ctx(wrong).code, Some(2));
    }
    let date = days_ago(10).strftime("%F").to_string();
    assert_has(&person.ctx(&["sessions", "rm", "--before", &date]).ok(), "Erased 1 session(s).");
    assert_eq!(ids(&person), ["resumed"]);
}

#[test]
fn retention_erases_old_sessions_as_they_appear() {
    let person = initialized();
    let old = Chat::new(&person, "old");
    old.say_at("user", "walrus", days_ago(40));
    Chat::new(&person, "new").turn("heron");
    assert_has(&person.ctx(&["sessions", "retention"]).ok(), "kept until you remove them");
    assert_eq!(person.ctx(&["sessions", "retention", "0"]).code, Some(2));
    assert_has(&person.ctx(&["sessions", "retention", "30"]).ok(), "Erased 1 older session(s).");
    Chat::new(&person, "older").say_at("user", "walrus", days_ago(50));
    assert_eq!(ids(&person), ["new"]);

    person.ctx(&["sessions", "retention", "off"]).ok();
    old.turn("resumed");
    person.ctx(&["sessions", "scan", "--rebuild"]).ok();
    assert_eq!(prompts(&person, "old"), ["resumed"]);
    assert!(!is_kept(&person, "walrus"));
}
