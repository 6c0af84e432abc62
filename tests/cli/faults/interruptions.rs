//! A kill, or a full disk, at each system call that changes something. `strace` injects both.
//!
//! `EVERY_CALL=1` tries every call, where the suite tries the first few of each kind and then ever fewer.

use std::fs::{self, File};
use std::process::Stdio;

use serde_json::json;

use super::{report, stop};
use crate::support::{CTX, Chat, Person, Run, Team, assert_has, assert_lacks, read, run, write};

const KILL: &str = "signal=KILL";
const FULL_DISK: &str = "error=ENOSPC";
/// A `?` marks those that some architectures lack.
const CALLS: [&str; 9] =
    ["write", "pwrite64", "fsync", "?renameat", "renameat2", "?unlink", "?mkdir", "ftruncate", "recvfrom"];

/// One try, in which the nth call of one kind meets the fault.
struct Round {
    /// Differs from round to round, so that each has new work to lose.
    word: String,
    injection: String,
    has_struck: bool,
}

impl Round {
    fn ctx(&mut self, person: &Person, line: &str, input: &str) -> Run {
        let (log, (call, _)) = (person.home.join("strace.log"), self.injection.split_once(':').unwrap());
        let mut strace = person.command(which::which("strace").expect("these tests need strace"));
        strace.arg("-o").arg(&log).args([format!("--trace={call}"), format!("--inject={}", self.injection)]);
        // Tools run on threads of their own.
        strace.args((line == "mcp").then_some("--follow-forks"));
        let run = run(strace.arg(CTX).args(line.split(' ')), input.as_bytes());
        self.has_struck |= ["INJECTED", "killed by SIGKILL"].iter().any(|sign| read(&log).contains(sign));
        if self.injection.contains(FULL_DISK) {
            assert!(matches!(run.code, Some(0 | 1)), "{}: {run:#?}", self.injection);
            assert_lacks(&run.stderr, "move it away");
        }
        run
    }
}

/// Plays rounds until each kind of call has run out.
fn at_each_call(mut play: impl FnMut(&mut Round)) {
    let (is_thorough, mut rounds, mut strikes) = (std::env::var_os("EVERY_CALL").is_some(), 0, 0);
    let faults = CALLS.iter().flat_map(|call| [(call, KILL), (call, FULL_DISK)]);
    for (call, fault) in faults.filter(|(call, fault)| (**call, *fault) != ("recvfrom", FULL_DISK)) {
        let is_rename = call.contains("rename") && fault == KILL;
        if !is_thorough && !is_rename && !["pwrite64", "write"].contains(call) {
            continue;
        }
        let next = |nth: &u32| Some(if is_thorough || is_rename { nth + 1 } else { nth * 4 });
        for nth in std::iter::successors(Some(1), next) {
            rounds += 1;
            let injection = format!("{call}:{fault}:when={nth}");
            println!("{injection}");
            let mut round = Round { word: format!("word{rounds}x"), injection, has_struck: false };
            play(&mut round);
            if !round.has_struck {
                break;
            }
            strikes += 1;
        }
    }
    println!("{strikes} faults");
    assert!(strikes >= 2);
}

#[test]
#[ignore = "needs strace"]
fn a_push_and_a_pull_lose_no_edit() {
    let Team { owner, teammate, server: _server } = Team::new();
    for line in ["push --yes", "pull"] {
        at_each_call(|round| {
            let word = round.word.clone() + &line[..4];
            teammate.edit("billing", "## Trials\n", &format!("## Trials\n\ntheir {word}\n"));
            teammate.push().ok();
            owner.edit("billing", "## Notes\n\n", &format!("## Notes\n\n- our {word}\n"));
            round.ctx(&owner, line, "");
            owner.push().ok();
            teammate.pull().ok();
            let page = read(&teammate.concept("billing"));
            assert_eq!(["their", "our"].map(|side| page.matches(&format!("{side} {word}")).count()), [1, 1]);
            assert_eq!(read(&owner.concept("billing")), page);
        });
    }
}

#[test]
#[ignore = "needs strace"]
fn a_rename_and_a_removal_happen_whole_or_not_at_all() {
    let Team { owner, teammate, server: _server } = Team::new();
    at_each_call(|round| {
        let (old, new) = (round.word.clone(), format!("{}-new", round.word));
        write(&owner.concept(&old), "Pushed.\n");
        owner.push().ok();
        write(&owner.concept(&old), "Pushed.\nUnpushed.\n");
        round.ctx(&owner, &format!("mv {old} {new}"), "");
        let kept = if owner.concept(&new).exists() { &new } else { &old };
        round.ctx(&owner, &format!("rm {kept}"), "");
        if !owner.concept(kept).exists() {
            owner.ctx(&["restore", kept]).ok();
        }
        owner.push().ok();
        teammate.pull().ok();
        assert_has(&read(&teammate.concept(kept)), "Pushed.\nUnpushed.\n");
        assert_ne!(teammate.concept(&old).exists(), teammate.concept(&new).exists());
    });
}

#[test]
#[ignore = "needs strace"]
fn an_agents_rewrite_lands_whole_and_keeps_what_it_replaces() {
    let person = Person::with_store("dev");
    let hello = json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "a", "version": "1"}});
    at_each_call(|round| {
        // The runtime wakes its own threads with this call.
        if round.injection.starts_with("write") {
            return;
        }
        let slug = round.word.clone();
        write(&person.concept(&slug), "Mine.\n");
        let call = json!({"name": "ctx_write_page", "arguments": {"slug": slug, "type": "concept", "body": "Theirs."}});
        let request =
            |method, params| json!({"jsonrpc": "2.0", "id": method, "method": method, "params": params});
        round.ctx(
            &person,
            "mcp",
            &format!("{}\n{}\n", request("initialize", &hello), request("tools/call", &call)),
        );
        if read(&person.concept(&slug)) != "Mine.\n" {
            person.ctx(&["restore", &slug]).ok();
            ["Mine.", "Theirs."].iter().for_each(|text| assert_has(&read(&person.concept(&slug)), text));
        }
    });
}

#[test]
#[ignore = "needs strace"]
fn a_report_and_a_scan_are_stored_once() {
    let person = Person::with_store("dev");
    let chat = Chat::new(&person, "chat");
    chat.turn("first");
    person.ctx(&["sessions", "scan"]).ok();
    at_each_call(|round| {
        let word = round.word.clone();
        chat.turn(&word);
        round.ctx(&person, "sessions scan", "");
        if round.ctx(&person, "import -", &report(&word)).code != Some(0) {
            super::import(&person, &word).ok();
        }
        let turns = person.ctx(&["sessions", "show", "chat", "--json"]).json()["turns"].take();
        assert_eq!(turns.as_array().unwrap().iter().filter(|turn| turn["user"] == word).count(), 1);
        assert_eq!(person.ctx(&["ingest", "list"]).ok().matches(&word).count(), 1);
    });
}

#[test]
#[ignore = "needs strace"]
fn a_hook_costs_at_most_its_own_turn() {
    let person = Person::with_store("dev");
    at_each_call(|round| {
        let hook = round.ctx(&person, "capture turn", &stop(&format!("struck {}", round.word)));
        assert!(matches!(hook.code, Some(0) | None), "{hook:#?}");
        run(person.command(CTX).args(["capture", "turn"]), stop(&round.word).as_bytes()).ok();
        let buffer = read(&person.store("raw/sessions/_pending/s.jsonl"));
        let last: serde_json::Value = serde_json::from_str(buffer.lines().last().unwrap()).unwrap();
        assert_eq!(last["assistant"], round.word);
    });
}

#[test]
#[ignore = "needs strace"]
fn init_and_detach_leave_settings_whole_and_can_be_repeated() {
    let settings = json!({"model": "mine"}).to_string();
    at_each_call(|round| {
        let person = Person::new("dev");
        let files = [person.home.join(".claude.json"), person.project.join(".claude/settings.local.json")];
        fs::create_dir(person.home.join(".claude")).unwrap();
        files.iter().for_each(|file| write(file, &settings));
        for (line, is_wired) in [("init", true), ("detach --yes", false)] {
            round.ctx(&person, line, "");
            // A kill leaves the agent's lock, which is taken over only after ten seconds.
            let _ = fs::remove_dir(person.home.join(".claude.json.lock"));
            run(person.command(CTX).args(line.split(' ')), b"").ok();
            for text in files.iter().map(|file| read(file)) {
                assert_eq!(serde_json::from_str::<serde_json::Value>(&text).unwrap()["model"], "mine");
                assert_eq!(text.contains("ctx"), is_wired, "{text}");
            }
        }
    });
}

#[test]
fn output_to_a_full_disk_is_an_error() {
    let person = Person::with_store("dev");
    let full = File::create("/dev/full").unwrap();
    let output = person.command(CTX).arg("status").stdout(full).stderr(Stdio::piped()).output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert_has(&String::from_utf8_lossy(&output.stderr), "No space left");
}
