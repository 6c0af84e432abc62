//! Status tells an entry that is written from one that will run.

use super::*;
use crate::support::assert_has;

/// Approves a hook as Codex does.
fn approve(person: &Person, event: &str, group: usize, hash: &str) {
    let (hooks, config) = (person.home.join(".codex/hooks.json"), person.home.join(".codex/config.toml"));
    let key = format!("{}:{event}:{group}:0", hooks.display());
    write(&config, format!("{}\n[hooks.state.'{key}']\ntrusted_hash = 'sha256:{hash}'\n", read(&config)));
}

#[test]
fn codex_hooks_are_written_before_they_are_approved() {
    let person = equipped();
    assert_has(
        &person.ctx(&["hooks", "status"]).ok(),
        "Codex: not wired\n  Run `ctx hooks install --tool codex`.",
    );
    install(&person, &[]);
    assert_has(&person.ctx(&["hooks", "status"]).ok(), "Codex: written, but not approved");

    // These hashes are Codex's own. If they stop matching, a release has voided every user's approval.
    let hashes = [
        ("user_prompt_submit", 0, "0aef4223cd55d438f01a73131be993a3d2d6f3aca269e9b674a0281f359369ba"),
        ("stop", 0, "5b28697ccbec78e262d7a925568bc5ba860cc2323ef9c0d92455132098364c77"),
        ("user_prompt_submit", 1, "29ff417f5e6fff742469f230f8c45e956911dd0a7574b1281f512fed0ebbb58d"),
        ("session_start", 0, "f89f4fa6d16ab739494d7f17197d3506a063e048d7338c2182e1012ad0b55d37"),
        ("pre_tool_use", 0, "8fc7c6b2a1e4fcf0eb5ab79f29f22323977e79b48244a6091ee59b1910ee6ad5"),
        ("post_tool_use", 0, "f9fbe07e9cf8cc683699c4c7cfcc338bdf661b3b46eb551f525dc7f383b29966"),
    ];
    for (event, group, hash) in hashes {
        assert_eq!(status(&person, "hooks", "codex")["state"], "needs_approval");
        approve(&person, event, group, hash);
    }
    assert_eq!(status(&person, "hooks", "codex")["state"], "wired");
    assert!(!install(&person, &[]).contains("approve"));
}

#[test]
fn uninstalling_keeps_a_later_hook_in_its_approved_place() {
    let person = equipped();
    install(&person, &[]);
    let hooks = person.home.join(".codex/hooks.json");
    write(&hooks, hooks_file("Stop", &["ctx capture turn --agent codex", "notify"]));
    approve(&person, "stop", 1, "00");
    detach(&person);
    assert_eq!(commands(&hooks, "Stop"), ["notify"]);
    assert_eq!(json(&hooks)["hooks"]["Stop"][1]["hooks"][0]["command"], "notify");
}

#[test]
fn a_file_that_the_agent_itself_rejects_is_pointed_out() {
    let person = equipped();
    write(&person.project.join(LOCAL_SETTINGS), "{\n  // mine\n}\n");
    write(&person.home.join(".codex/hooks.json"), "\u{feff}{}");
    let printed = install(&person, &[]);
    assert_has(
        &printed,
        "Claude Code ignores .claude/settings.local.json until you mend it: line 2, column 3",
    );
    assert_has(&printed, "Codex ignores ~/.codex/hooks.json until you mend it");
    assert_eq!(status(&person, "hooks", "claude")["state"], "broken");
}

#[test]
fn a_missing_event_is_reported_and_status_writes_nothing() {
    let person = equipped();
    write(&person.project.join(LOCAL_SETTINGS), hooks_file("Stop", &["ctx capture turn"]));
    let before = snapshot(&person);
    let claude = status(&person, "hooks", "claude");
    assert_eq!(claude["state"], "incomplete");
    assert_eq!(claude["locations"][0]["entries"][0]["runs"], "this_program");
    assert_eq!(snapshot(&person), before);
}
