use std::os::unix::fs::PermissionsExt;

use super::*;
use crate::support::{assert_has, assert_lacks, read};

#[test]
fn init_reads_past_sessions_and_leaves_the_stores_as_they_were() {
    let person = Person::new("dev");
    lay_out(&person, "claude");
    lay_out(&person, "codex");
    let stores = || {
        let files = [".claude", ".codex"]
            .into_iter()
            .flat_map(|folder| files_in(&person.home.join(folder), usize::MAX));
        files.map(|file| (fs::metadata(&file).unwrap().modified().unwrap(), file)).collect::<Vec<_>>()
    };
    let before = stores();
    let said = person.ctx(&["init", "--no-hooks", "--no-mcp"]).ok();
    assert_has(&said, "Read 9 past session(s) of this project (Claude Code 4, Codex 5)");
    assert_eq!(stores(), before);

    let turns = &shown(&person, &PARENT[..8])["turns"];
    assert_eq!(turns[0]["assistant"], "Fixed: total_cents truncated with int(); it now rounds half-even.");
    assert_eq!(
        (&turns[0]["tools"], &turns[0]["files"]),
        (&json!(["Read", "Edit"]), &json!([person.project.join("src/invoice.py")]))
    );
    assert_eq!(column(turns, "copy_of"), ["", "", "", ""]);
    assert_eq!(column(&shown(&person, FORK)["turns"], "copy_of"), [PARENT, ""]);
    assert_has(
        &person.ctx(&["sessions", "show", PARENT]).ok(),
        "Ran:    ls CHANGELOG.md\nFailed: Exit code 2\n        ls: cannot",
    );
    assert_has(&person.ctx(&["sessions", "show", "01a2"]).failed(), "5 sessions start with");
    assert_has(&person.ctx(&["sessions", "show", "nope"]).failed(), "`ctx sessions list`");
}

#[test]
fn subfolders_and_worktrees_count_and_other_projects_do_not() {
    let person = initialized();
    let (project, work) = (&person.project, person.project.parent().unwrap());
    let nested = project.join("vendor/other");
    fs::create_dir_all(nested.join(".contexo")).unwrap();
    let folders = [
        ("root", project.clone()),
        ("sub", project.join("src/deep_er.v2")),
        ("tree", work.join("billing àpi-fix/src")),
        ("sibling", work.join("billing àpi-old")),
        ("namesake", work.join("clients/billing àpi")),
        ("nested", nested),
    ];
    for (id, cwd) in folders {
        Chat { cwd, ..Chat::new(&person, id) }.turn(id);
    }
    assert_eq!(ids(&person), ["root", "sub"]);
    person.git(&["worktree", "add", "--quiet", "--detach", "../billing àpi-fix"]);
    assert_eq!(ids(&person), ["root", "sub", "tree"]);
    assert!(!is_kept(&person, "Re: sibling"));
}

#[test]
fn reads_are_never_stale_and_count_what_they_cannot_understand() {
    let person = initialized();
    let chat = Chat::new(&person, "chat");
    let report = || {
        let scan = person.ctx(&["sessions", "scan", "--json"]).json();
        ["sessions", "updated", "not_understood"].map(|count| scan["agents"][0][count].as_u64().unwrap())
    };
    chat.turn("one");
    assert_eq!((report(), report()), ([1, 1, 0], [1, 0, 0]));
    chat.append("{\"type\":\"never-seen\"}\n");
    chat.turn("two");
    chat.append(r#"{"type":"user","message":{"con"#);
    assert_eq!((prompts(&person, "chat").concat(), report()), ("onetwo".into(), [1, 0, 2]));
    chat.append("tent\":\"three\"}}\n");
    assert_eq!((prompts(&person, "chat").concat(), report()), ("onetwothree".into(), [1, 0, 1]));

    write(&person.home.join(".codex/sessions/rollout-x.jsonl.zst"), "not packed");
    let said = person.ctx(&["sessions", "scan"]).ok();
    assert_has(&said, "1 record(s) not understood");
    assert_has(&said, "rollout-x.jsonl.zst: Unknown frame");
}

#[test]
fn only_what_is_new_is_read_until_a_rebuild() {
    let person = initialized();
    let chat = Chat::new(&person, "chat");
    chat.turn("one");
    chat.turn("two");
    ids(&person);
    write(&chat.file(), read(&chat.file()).replace("one", "uno"));
    chat.turn("three");
    assert_eq!(prompts(&person, "chat"), ["one", "two", "three"]);
    person.ctx(&["sessions", "scan", "--rebuild"]).ok();
    assert_eq!(prompts(&person, "chat"), ["uno", "two", "three"]);
}

#[test]
fn sessions_outlive_the_agents_clean_up_a_rebuild_and_git_clean() {
    let person = initialized();
    let [gone, emptied, trimmed] = ["gone", "emptied", "trimmed"].map(|id| Chat::new(&person, id));
    for chat in [&gone, &emptied, &trimmed] {
        chat.turn("one");
        chat.turn("two");
    }
    ids(&person);
    fs::remove_file(gone.file()).unwrap();
    write(&emptied.file(), "");
    write(&trimmed.file(), read(&trimmed.file()).split_inclusive('\n').skip(2).collect::<String>());
    trimmed.turn("three");
    person.ctx(&["sessions", "scan", "--rebuild"]).ok();
    person.git(&["clean", "-xfdq"]);
    person.ctx(&["init", "--no-hooks", "--no-mcp"]).ok();
    assert_eq!(
        ["gone", "emptied", "trimmed"].map(|id| prompts(&person, id).concat()),
        ["onetwo", "onetwo", "onetwothree"]
    );
}

#[test]
fn secrets_and_our_own_text_are_never_stored_and_text_cannot_drive_the_terminal() {
    let person = initialized();
    let chat = Chat::new(&person, "chat");
    let secret = "DB_PASSWORD=hunter2xyzzy";
    chat.turn(&format!("<ctx-brief>\nrecalled words\n</ctx-brief>Try {secret} \x1b[2J"));
    let call = json!([{"type": "tool_use", "name": "Bash", "input": {"command": secret}}]);
    let result = json!([{"type": "tool_result", "is_error": true, "content": secret}]);
    chat.append(&format!("{}\n", json!({"type": "assistant", "message": {"content": call}})));
    chat.append(&format!("{}\n", json!({"type": "user", "message": {"content": result}})));
    chat.append(&format!("{}\n", json!({"type": "custom-title", "customTitle": secret})));
    let said = person.ctx(&["sessions", "show", "chat"]).ok();
    assert_eq!(said.matches("[REDACTED:password]").count(), 5, "{said}");
    assert_lacks(&said, "\x1b");
    assert!(!is_kept(&person, "hunter2xyzzy") && !is_kept(&person, "recalled words"));
    let memory = fs::read_dir(person.home.join(".local/share/ctx-memory/projects")).unwrap().next().unwrap();
    assert_eq!(memory.unwrap().metadata().unwrap().permissions().mode() & 0o077, 0);
}

#[test]
fn scans_at_once_store_each_turn_once() {
    let person = initialized();
    let names: Vec<_> = (0..40).map(|number| format!("chat-{number:02}")).collect();
    for name in &names {
        (0..5).for_each(|turn| Chat::new(&person, name).turn(&format!("turn {turn}")));
    }
    std::thread::scope(|scope| (0..6).for_each(|_| drop(scope.spawn(|| assert_eq!(ids(&person), names)))));
    assert_eq!(prompts(&person, "chat-39").len(), 5);
}

#[test]
fn damage_to_a_transcript_takes_no_turn_that_was_stored() {
    let damages: [fn(&str) -> String; 3] = [
        |text| text[..text.len() / 2 - 20].to_owned(),
        |text| {
            text.lines()
                .map(|line| if line.contains("\"two\"") { "X\n".to_owned() } else { format!("{line}\n") })
                .collect()
        },
        |text| text.replace("\"three\"", "\"three"),
    ];
    for damage in damages {
        let person = initialized();
        let chat = Chat::new(&person, "s");
        ["one", "two", "three"].into_iter().for_each(|prompt| chat.turn(prompt));
        assert_eq!(prompts(&person, "s").len(), 3);
        write(&chat.file(), damage(&read(&chat.file())));
        for scan in [&["sessions", "scan"][..], &["sessions", "scan", "--rebuild"]] {
            person.ctx(scan).ok();
            assert_eq!(prompts(&person, "s"), ["one", "two", "three"]);
        }
    }
}

#[test]
fn a_record_that_follows_a_torn_one_on_its_line_is_read() {
    let person = initialized();
    let chat = Chat::new(&person, "s");
    chat.turn("one");
    chat.append(r#"{"type":"user","mess"#);
    chat.turn("two");
    assert_eq!(prompts(&person, "s"), ["one", "two"]);
}
