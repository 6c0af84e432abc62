//! Whatever goes wrong, the agent sees exit code 0 and an empty stdout.

use std::process::Stdio;

use serde_json::json;

use super::{harmless, hook, pending, prompt, send, stop, transcript, turns, with};
use crate::support::savings::SAVINGS;
use crate::support::{CTX, Person, assert_has, assert_lacks, run, write};

#[test]
fn each_problem_is_one_line_on_stderr() {
    let person = Person::with_store("dev");
    let cases: [(&[&str], &str, &str); 5] = [
        (&[], "", "capture: empty transcript path"),
        (&[], r#"{"session_id":"s","transcript_pa"#, "capture: empty transcript path"),
        (&["--transcript", "missing\n.jsonl"], "garbage", "capture: open transcript: missing .jsonl: "),
        (&["--transcript", "."], "[]", "capture: open transcript: .: not a regular file"),
        (&["--agent", "clod"], "{}", "unknown agent \"clod\"; use one of claude, codex"),
    ];
    for (flags, payload, expected) in cases {
        let warning = hook(&person, flags, payload);
        assert!(warning.starts_with(&format!("ctx capture turn: {expected}")), "{warning}");
        assert_eq!(warning.lines().count(), 1);
    }
    assert_eq!(hook(&person, &["--agent", "codex"], "garbage"), "");
    assert!(!pending(&person, "").exists());

    write(&person.store("raw"), "a file where a folder should be");
    assert_has(&hook(&person, &[], stop("A")), "ctx capture turn: append: cannot ");
}

#[test]
fn an_unreadable_transcript_costs_only_what_the_payload_lacks() {
    let person = Person::with_store("dev");
    send(&person, [prompt("a")]);
    assert_has(&hook(&person, &[], with(stop("A"), "transcript_path", "missing")), "open transcript");
    assert_eq!(turns(&person), ["a -> A"]);
}

#[test]
fn unknown_flags_and_byte_order_marks_do_not_stop_a_turn() {
    let person = Person::with_store("dev");
    assert_eq!(
        hook(&person, &["--new", "value", "-x", "--agent"], format!("\u{feff}\u{feff}{}", stop("A"))),
        ""
    );
    assert_eq!(turns(&person), [" -> A"]);
}

#[test]
fn a_payload_is_read_in_whatever_encoding_the_shell_gave_it() {
    let person = Person::with_store("dev");
    for (name, save) in SAVINGS {
        let payload = save(&format!("{:#}\n", stop(&format!("Größe {name}"))));
        assert_eq!(harmless(run(person.command(CTX).args(["capture", "turn"]), &payload)), "");
    }
    assert_eq!(turns(&person), SAVINGS.map(|(name, _)| format!(" -> Größe {name}")));
}

#[test]
fn copilot_running_claudes_hooks_records_nothing() {
    let person = Person::with_store("dev");
    send(&person, [with(stop("A"), "transcript_path", "/session-state/s/events.jsonl")]);
    let mut under_copilot = person.command(CTX);
    under_copilot.env("COPILOT_CLI", "1").args(["capture", "turn"]);
    assert_eq!(harmless(run(&mut under_copilot, prompt("a").to_string().as_bytes())), "");
    assert!(!pending(&person, "").exists());
}

#[test]
fn closed_streams_do_no_harm() {
    let person = Person::with_store("dev");
    let path = transcript(&person, "a", "", "A");
    let script = r#""$0" capture turn --session s --transcript "$1" <&- >&- 2>&-"#;
    harmless(run(person.command("/bin/sh").args(["-c", script, CTX, &path]), b""));
    assert_eq!(turns(&person), ["a -> A"]);

    let (reader, broken_pipe) = std::io::pipe().unwrap();
    drop(reader);
    let warned =
        person.command(CTX).args(["capture", "turn"]).stdin(Stdio::null()).stderr(broken_pipe).status();
    assert_eq!(warned.unwrap().code(), Some(0));
}

#[test]
fn other_events_are_ignored() {
    let person = Person::with_store("dev");
    send(
        &person,
        ["SubagentStop", "PreToolUse", "New"].map(|name| with(stop("A"), "hook_event_name", json!(name))),
    );
    assert!(!pending(&person, "").exists());
}

#[test]
fn the_hook_is_hidden_but_explains_itself() {
    let person = Person::new("dev");
    assert_lacks(&person.ctx(&["capture", "--help"]).ok(), "  turn");
    assert_has(&person.ctx(&["capture", "turn", "--help"]).ok(), "--transcript <FILE>");
}
