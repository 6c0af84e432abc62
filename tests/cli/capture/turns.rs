//! What ends up in a buffer.

use std::fs::{self, File};
use std::time::{Duration, SystemTime};

use ctx_store::Layout;
use ctx_store::buffers::{Buffers, SessionId};
use serde_json::json;

use super::{hook, pending, prompt, records, send, stop, transcript, turns, with};
use crate::support::{Person, assert_has, assert_lacks, read, write};

#[test]
fn text_is_cut_between_characters() {
    let person = Person::with_store("dev");
    send(&person, [prompt(&"語".repeat(400_000)), stop(&"語".repeat(2000))]);
    assert_eq!(turns(&person), [format!("{}... -> {}...", "語".repeat(2048 / 3), "語".repeat(4096 / 3))]);
}

#[test]
fn secrets_never_reach_the_disk_even_in_part() {
    let person = Person::with_store("dev");
    let token = format!("ghp_{}", "Zq8mK2xV7nB4".repeat(3));
    let across_the_cut = format!("{} {token}", "x".repeat(2030));
    send(&person, [prompt(&across_the_cut)]);
    assert_lacks(&read(&pending(&person, "s.prompt")), "Zq8m");

    let path = transcript(&person, &across_the_cut, "", &format!("Use {token}"));
    write(path.as_ref(), read(path.as_ref()).replace("Bash", &token));
    send(&person, [with(stop(""), "transcript_path", path)]);
    let buffer = read(&pending(&person, "s.jsonl"));
    assert_lacks(&buffer, "Zq8m");
    assert_has(&buffer, r#""assistant":"Use [REDACTED"#);
    assert_has(&buffer, r#""tools":["[REDACTED"#);
}

#[test]
fn recalled_text_and_notices_are_not_the_users_words() {
    let person = Person::with_store("dev");
    send(
        &person,
        [prompt("<ctx-brief>\nold\n</ctx-brief>Why?"), stop("So &lt;ctx-page&gt;old&lt;/ctx-page&gt;")],
    );
    send(&person, [prompt("<task-notification>done</task-notification>"), stop("It passed.")]);
    assert_eq!(turns(&person), ["Why? -> So", " -> It passed."]);
}

#[test]
fn a_huge_tool_result_does_not_lose_the_prompt() {
    let person = Person::with_store("dev");
    let path = transcript(&person, "Run it", &"a line of \"output\"\n".repeat(300_000), "Done");
    assert_eq!(hook(&person, &["--session", "s", "--transcript", &path], ""), "");
    assert_eq!(turns(&person), ["Run it -> Done"]);
    assert_eq!(records(&person, "s")[0]["tools"], json!(["Bash"]));
}

#[test]
#[cfg(target_os = "linux")]
fn a_transcript_of_many_gigabytes_takes_little_memory_and_is_read_only_at_its_end() {
    use std::os::unix::fs::FileExt;

    use crate::support::{CTX, run};

    let person = Person::with_store("dev");
    let path = transcript(&person, "Run it", &"output ".repeat(3_500_000), "Done");
    let turn = format!("\n{}", read(path.as_ref()));
    let earlier = json!({"type": "assistant", "message": {"content": "Before"}});
    // The hole takes no space, and reading it would outlast the limit on processor time.
    File::create(&path).unwrap().write_all_at(format!("\n{earlier}{turn}").as_bytes(), 200 << 30).unwrap();
    let script = r#"ulimit -d 16000; ulimit -t 20; exec "$0" capture turn --session s --transcript "$1""#;
    assert_eq!(super::harmless(run(person.command("/bin/sh").args(["-c", script, CTX, &path]), b"")), "");
    assert_eq!(turns(&person), ["Run it -> Done"]);
}

#[test]
fn a_payload_with_comments_and_trailing_commas_is_captured() {
    use crate::support::{CTX, run};

    let person = Person::with_store("dev");
    for fields in [
        r#""hook_event_name": "UserPromptSubmit", "prompt": "See http://a/*b*/""#,
        r#""hook_event_name": "Stop", "last_assistant_message": "Done", "tools": ["Bash",]"#,
    ] {
        let payload = format!("// from a script\r\n{{/* ours */ \"session_id\": \"s\", {fields},}}");
        run(person.command(CTX).args(["capture", "turn"]), payload.as_bytes()).ok();
    }
    assert_eq!(turns(&person), ["See http://a/*b*/ -> Done"]);
}

#[test]
fn sixteen_hooks_at_once_lose_nothing() {
    let person = Person::with_store("dev");
    std::thread::scope(|scope| {
        for index in 0..16 {
            let (person, id) = (&person, index.to_string());
            scope.spawn(move || send(person, [prompt(&id), stop(&id)].map(|p| with(p, "prompt_id", &id))));
        }
    });
    let turns = turns(&person);
    assert!((0..16).all(|index| turns.contains(&format!("{index} -> {index}"))), "{turns:?}");
    let numbers: Vec<_> = records(&person, "s").iter().map(|record| record["turn"].clone()).collect();
    assert_eq!(numbers, (1..=16).collect::<Vec<_>>());
}

#[test]
fn a_reply_that_comes_late_joins_its_own_prompt() {
    let person = Person::with_store("dev");
    let events =
        [(prompt("a"), "1"), (prompt("b"), "2"), (stop("B"), "2"), (prompt("c"), "3"), (stop("A"), "1")];
    send(&person, events.map(|(payload, id)| with(payload, "prompt_id", id)));
    send(&person, [with(stop("C"), "prompt_id", "3")]);
    assert_eq!(turns(&person), ["a -> A", "b -> B", "c -> C"]);
}

#[test]
fn a_stop_repeated_after_archiving_is_still_a_repeat() {
    let person = Person::with_store("dev");
    send(&person, [prompt("a"), stop("A")]);
    Buffers::new(&Layout::at(&person.project)).archive(&SessionId::new("s"), 1).unwrap();
    send(&person, [stop("A"), prompt("b"), stop("B")]);
    assert_eq!(turns(&person), ["b -> B"]);
    assert_eq!(records(&person, "s")[0]["turn"], 2);
}

#[test]
fn clearing_keeps_the_last_prompt_and_supersedes_the_session_until_it_resumes() {
    let person = Person::with_store("dev");
    let is_superseded = || Buffers::new(&Layout::at(&person.project)).is_superseded(&SessionId::new("s"));
    send(
        &person,
        [prompt("a"), json!({"hook_event_name": "SessionEnd", "session_id": "s", "reason": "clear"})],
    );
    assert_eq!(turns(&person), ["a -> "]);
    assert!(is_superseded());

    send(&person, [prompt("b"), stop("B")]);
    assert!(!is_superseded());
    let mut left: Vec<_> =
        fs::read_dir(pending(&person, "")).unwrap().map(|e| e.unwrap().file_name()).collect();
    left.sort();
    assert_eq!(left, [".lock", "s.jsonl"]);
}

#[test]
fn prompts_that_no_stop_follows_do_not_pile_up() {
    let person = Person::with_store("dev");
    send(&person, (0..51).map(|index| prompt(&index.to_string())));
    assert_eq!(turns(&person).len(), 50);
    assert_eq!(read(&pending(&person, "s.prompt")).lines().count(), 1);
}

#[test]
fn a_turn_caps_its_buffer_and_prunes_abandoned_ones() {
    let person = Person::with_store("dev");
    write(
        &pending(&person, "s.jsonl"),
        (1..=500).map(|turn| format!("{{\"turn\":{turn}}}\n")).collect::<String>(),
    );
    let abandoned = File::create(pending(&person, "old.jsonl")).unwrap();
    abandoned.set_modified(SystemTime::now() - Duration::from_hours(31 * 24)).unwrap();

    send(&person, [stop("A")]);
    let records = records(&person, "s");
    assert_eq!(records[0]["truncated"], json!({"dropped": 100, "reason": "buffer_cap"}));
    assert_eq!([&records[1]["turn"], &records[401]["turn"]], [101, 501]);
    assert!(!pending(&person, "old.jsonl").exists());
}
