//! `ctx doctor` finds each fault, and the command that it names mends it.

use std::net::TcpListener;

use serde_json::json;

use super::*;
use crate::support::{Server, assert_has, assert_lacks};

/// A project in which Claude Code is wired, and nothing is wrong.
fn healthy() -> Person {
    let person = Person::new("author");
    script(&person.bin.join("claude"), "exit 0");
    symlink(CTX, person.bin.join("ctx")).unwrap();
    install(&person, &[]);
    person
}

fn diagnosis(person: &Person) -> Value {
    let run = person.ctx(&["doctor", "--json"]);
    let found: Value = serde_json::from_str(&run.stdout).unwrap();
    assert_eq!(run.code, Some(i32::from(found["problems"] != json!([]))), "{run:#?}");
    found
}

/// The subject and the fix of the only problem, whose message must hold `words`.
#[track_caller]
fn only_problem(person: &Person, words: &str) -> (String, String) {
    let found = diagnosis(person);
    let [problem] = &found["problems"].as_array().unwrap()[..] else { panic!("{:#}", found["problems"]) };
    let text = |key: &str| problem[key].as_str().unwrap().to_owned();
    assert_has(&text("message"), words);
    assert_has(&person.ctx(&["doctor"]).failed(), &text("fix"));
    (text("subject"), text("fix"))
}

fn write_transcript(person: &Person, lines: &[Value]) {
    let slug = person.project.to_str().unwrap().replace(|letter: char| !letter.is_ascii_alphanumeric(), "-");
    let text: String = lines.iter().map(|line| format!("{line}\n")).collect();
    write(&person.home.join(format!(".claude/projects/{slug}/s.jsonl")), text);
}

fn fire(person: &Person, transcript: Option<&str>) {
    let stop =
        json!({"hook_event_name": "Stop", "last_assistant_message": "r", "transcript_path": transcript});
    run(person.command(CTX).args(["capture", "turn"]), stop.to_string().as_bytes()).ok();
}

#[test]
fn a_healthy_project_shows_what_was_captured() {
    let person = healthy();
    assert_has(&person.ctx(&["doctor"]).ok(), "last fired  never");
    let prompt = json!({"type": "user", "uuid": "u", "sessionId": "s", "cwd": person.project,
        "timestamp": "2027-01-04T00:00:00Z", "message": {"content": "p"}});
    write_transcript(&person, &[prompt, json!("torn")]);
    fire(&person, None);

    let found = diagnosis(&person);
    let claude = &found["agents"][0];
    assert_eq!(found["problems"], json!([]));
    assert_eq!(
        json!([claude["installed"], claude["hooks"]["state"], claude["mcp"]["state"], claude["command"]]),
        json!([true, "wired", "wired", "this_program"])
    );
    assert_eq!([&claude["sessions"], &claude["not_understood"]], [1, 1]);
    assert!(claude["hooks"]["last_fired"].is_string());
    assert_has(&person.ctx(&["doctor"]).ok(), "Not installed: Codex, Cursor, Gemini CLI");
}

#[test]
fn the_command_that_comes_with_a_problem_mends_it() {
    type Fault = fn(&Person);
    let cases: [(&str, Fault); 7] = [
        ("no ctx project", |it| fs::remove_dir_all(it.store("")).unwrap()),
        ("not installed: ctx's hooks", |it| write(&it.project.join(LOCAL_SETTINGS), "{}")),
        ("not installed: ctx's MCP server", |it| write(&it.home.join(".claude.json"), "{}")),
        ("only partly", |it| {
            write(&it.project.join(LOCAL_SETTINGS), hooks_file("Stop", &["ctx capture turn"]))
        }),
        ("no such program", |it| {
            let file = it.project.join(LOCAL_SETTINGS);
            write(&file, read(&file).replace("ctx capture", "/gone/ctx capture"));
        }),
        ("detached", |it| drop(detach(it))),
        ("paused", |it| drop(it.ctx(&["pause"]).ok())),
    ];
    for (words, fault) in cases {
        let person = healthy();
        fault(&person);
        let (_, fix) = only_problem(&person, words);
        let command: Vec<_> = fix.split('`').nth(1).unwrap().split(' ').skip(1).collect();
        person.ctx(&command).ok();
        assert_eq!(diagnosis(&person)["problems"], json!([]), "{words}");
    }
}

#[test]
fn what_only_the_user_can_mend_is_explained() {
    type Fault = fn(&Person);
    // Columns: words of the message, subject, words of the fix, the fault.
    let cases: [(&str, &str, &str, Fault); 7] = [
        ("not approved", "codex", "/hooks", |it| {
            script(&it.bin.join("codex"), "exit 0");
            install(it, &[]);
        }),
        ("not approved", "claude", "disableAllHooks", |it| {
            write(&it.home.join(".claude/settings.json"), r#"{"disableAllHooks": true}"#);
        }),
        ("line 1", "claude", "ctx hooks install", |it| write(&it.project.join(LOCAL_SETTINGS), "{,")),
        ("open transcript", "claude", "ctx sessions scan", |it| fire(it, Some("/missing.jsonl"))),
        ("not understood", "claude", "`ctx ingest prompt claude-code`", |it| {
            write_transcript(it, &[json!(7)])
        }),
        ("config.json is damaged", "store", "ctx init", |it| write(&it.store("config.json"), "{")),
        ("_pending", "store", "read and write", |it| write(&it.store("raw/sessions/_pending"), "")),
    ];
    for (words, subject, advice, fault) in cases {
        let person = healthy();
        fault(&person);
        let (found, fix) = only_problem(&person, words);
        assert_eq!(found, subject);
        assert_has(&fix, advice);
    }
}

#[test]
fn the_off_switch_in_the_environment_is_a_problem() {
    let person = healthy();
    let printed = run(person.command(CTX).env("CONTEXO_CAPTURE_DISABLE", "1").arg("doctor"), b"").failed();
    assert_has(&printed, "`unset CONTEXO_CAPTURE_DISABLE`");
}

#[test]
fn outside_a_project_nothing_is_created() {
    let person = Person::new("author");
    only_problem(&person, "no ctx project");
    assert!(!person.store("").exists() && !person.home.join(".local").exists());
}

#[test]
fn the_remote_and_the_token_are_tried() {
    let (person, mut server) = (healthy(), Server::start());
    person.ctx(&["remote", "set", &server.url]).ok();
    person.ctx(&["remote", "set-repo", "billing"]).ok();
    assert_has(&only_problem(&person, "not logged in").1, &format!("`ctx login --server {}`", server.url));

    let token = server.token("author");
    person.ctx(&["login", "--server", &server.url, "--token", &token]).ok();
    let found = diagnosis(&person);
    assert_eq!([&found["problems"], &found["remote"]["token"]], [&json!([]), &json!("accepted")]);
    assert_lacks(&found.to_string(), &token);
    let refused = run(person.command(CTX).env("CONTEXO_TOKEN", "ctxp_wrong").arg("doctor"), b"").failed();
    assert_has(&refused, "`unset CONTEXO_TOKEN`");

    server.kill();
    assert_eq!(only_problem(&person, "no answer").0, "remote");
}

#[test]
fn a_server_that_accepts_and_never_answers_is_given_up_on() {
    let (person, silent) = (healthy(), TcpListener::bind("127.0.0.1:0").unwrap());
    person.ctx(&["remote", "set", &format!("http://{}", silent.local_addr().unwrap())]).ok();
    let printed = run(person.command(CTX).env("CONTEXO_TOKEN", "ctxp_any").arg("doctor"), b"").failed();
    assert_has(&printed, "does not answer");
}
