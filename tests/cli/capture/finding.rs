//! Which project and which buffer a turn goes to.

use std::fs;

use serde_json::json;

use super::{harmless, hook, pending, records, send, stop, turns, with};
use crate::support::{CTX, Person, run};

#[test]
fn subfolders_and_worktrees_share_the_main_checkouts_store() {
    let person = Person::with_store("dev");
    let (subfolder, worktree) = (person.project.join("packages/api"), person.home.join("linked tree"));
    fs::create_dir_all(&subfolder).unwrap();
    person.git(&["worktree", "add", "--quiet", "--detach", worktree.to_str().unwrap()]);
    let folders = [("a", subfolder), ("b", worktree), ("c", person.project.join("deleted since"))];
    send(&person, folders.map(|(reply, folder)| with(stop(reply), "cwd", folder)));
    assert_eq!(turns(&person), [" -> a", " -> b", " -> c"]);
}

#[test]
fn the_flag_wins_then_the_payload_and_root_is_ignored() {
    let (here, there) = (Person::with_store("dev"), Person::with_store("other"));
    let elsewhere = there.project.to_str().unwrap();
    hook(&here, &["--cwd", elsewhere], with(stop("flag"), "cwd", &here.project));
    hook(&here, &[], with(stop("payload"), "cwd", elsewhere));
    let roots = json!({"conversation_id": "s", "text": "roots", "workspace_roots": [here.home, elsewhere]});
    hook(&here, &["--agent=cursor"], roots);
    let mut rooted = here.command(CTX);
    harmless(run(rooted.args(["--root", elsewhere, "capture", "turn"]), stop("root").to_string().as_bytes()));
    assert_eq!(turns(&there), [" -> flag", " -> payload", " -> roots"]);
    assert_eq!(turns(&here), [" -> root"]);
}

#[test]
fn outside_a_project_or_switched_off_nothing_happens() {
    let person = Person::with_store("dev");
    assert_eq!(hook(&person, &[], json!({"cwd": person.home})), "");
    assert_eq!(hook(&person, &["--agent", "clod"], json!({"cwd": person.home})), "");
    let mut disabled = person.command(CTX);
    disabled.env("CONTEXO_CAPTURE_DISABLE", "1").args(["capture", "turn"]);
    assert_eq!(harmless(run(&mut disabled, stop("A").to_string().as_bytes())), "");

    // This fails unless the store is still empty.
    fs::remove_dir(person.store("")).unwrap();
    send(&person, [stop("A")]);
    assert!(!person.store("").exists());
}

#[test]
fn the_session_comes_from_the_flag_then_the_payload_then_the_date() {
    let person = Person::with_store("dev");
    let payload = json!({"conversation_id": "conversation", "last_assistant_message": "A"});
    hook(&person, &["--session", "flag"], stop("A"));
    send(&person, [with(payload.clone(), "session_id", "session"), payload]);
    for session in ["flag", "session", "conversation"] {
        assert_eq!(records(&person, session).len(), 1, "{session}");
    }

    send(&person, [json!({"last_assistant_message": "A"})]);
    let listed = person.ctx(&["capture", "status", "--json"]).json();
    let mut sessions = listed.as_array().unwrap().iter().map(|row| row["session"].as_str().unwrap());
    let unknown = sessions.find(|session| session.starts_with("unknown-")).unwrap();
    let day = records(&person, unknown)[0]["ts"].as_str().unwrap()[..10].replace('-', "");
    assert_eq!(unknown, format!("unknown-{day}"));
}

#[test]
fn a_session_id_is_never_a_path() {
    let person = Person::with_store("dev");
    let absolute = person.project.join("escaped");
    let ids = ["../../../../escaped", absolute.to_str().unwrap(), "a\0b", &"x".repeat(5000)];
    send(&person, ids.map(|id| with(stop("A"), "session_id", id)));
    assert_eq!(fs::read_dir(pending(&person, "")).unwrap().count(), ids.len() + [".lock"].len());
    assert!(!absolute.with_extension("jsonl").exists());
}
