//! Wiring that is committed for the whole team.

use super::*;
use crate::support::{assert_has, assert_lacks};

const FILES: [&str; 6] = [
    ".claude/settings.json",
    ".mcp.json",
    ".codex/hooks.json",
    ".codex/config.toml",
    ".cursor/hooks.json",
    ".cursor/mcp.json",
];

#[test]
fn shared_files_are_ordinary_files_with_no_path_from_this_machine() {
    let person = equipped();
    fs::remove_file(person.bin.join("ctx")).unwrap();
    let ordinary = person.project.join("README.md");
    write(&ordinary, "");
    write(&person.project.join(".claude/settings.json"), "{\"model\": \"x\"}\n");
    commit_all(&person);
    let before = snapshot(&person);

    let printed = install(&person, &["--shared"]);
    assert_has(&printed, "Commit .claude/settings.json, .mcp.json");
    assert_has(&printed, "Put this program on PATH");
    for path in FILES.map(|file| person.project.join(file)) {
        assert_lacks(&read(&path).replace("/dev/null", ""), "/");
        assert_eq!(path.metadata().unwrap().permissions(), ordinary.metadata().unwrap().permissions());
    }
    assert!(!person.home.join(".claude.json").exists() && !person.home.join(".codex").exists());
    detach(&person);
    assert_eq!(snapshot(&person), before);
}

#[test]
fn shared_hooks_are_harmless_without_this_ctx() {
    let person = equipped();
    install(&person, &["--shared"]);
    let command = &commands(&person.project.join(".claude/settings.json"), "Stop")[0];
    let fire = || {
        let payload = br#"{"session_id": "s", "hook_event_name": "Stop", "last_assistant_message": "Done."}"#;
        let fired = run(person.command("/bin/sh").args(["-c", command]), payload);
        assert_eq!((fired.code, fired.stdout + &fired.stderr), (Some(0), String::new()));
    };
    fire();
    assert_has(&read(&person.store("raw/sessions/_pending/s.jsonl")), "Done.");
    script(&person.bin.join("ctx"), "echo usage; echo unknown command >&2; exit 2");
    fire();
    fs::remove_file(person.bin.join("ctx")).unwrap();
    fire();
}

#[test]
fn a_teammates_own_wiring_neither_doubles_nor_removes_the_teams() {
    let person = equipped();
    install(&person, &["--shared"]);
    commit_all(&person);
    // A teammate has the same files, and no record of having written them.
    fs::remove_file(person.home.join(".local/share/ctx-memory/wiring.json")).unwrap();

    install(&person, &[]);
    let stop = |file| commands(&person.project.join(file), "Stop");
    assert_eq!(stop(LOCAL_SETTINGS), stop(".claude/settings.json"));
    assert!(!person.home.join(".codex/hooks.json").exists());
    assert_has(&detach(&person), "ctx hooks uninstall --shared");
    assert_eq!(person.git(&["status", "--porcelain"]), "");

    person.ctx(&["hooks", "uninstall", "--shared"]).ok();
    person.ctx(&["mcp", "uninstall", "--shared"]).ok();
    assert!(FILES.iter().all(|file| !person.project.join(file).exists()));
}

#[test]
fn sharing_later_respells_the_personal_hooks_so_that_claude_runs_one() {
    let person = equipped();
    install(&person, &[]);
    person.ctx(&["hooks", "install", "--shared", "--tool", "claude"]).ok();
    let stop = |file| commands(&person.project.join(file), "Stop");
    assert_eq!(stop(LOCAL_SETTINGS), stop(".claude/settings.json"));
}

#[test]
fn shared_files_go_in_the_worktree_at_hand() {
    let person = equipped();
    let worktree = person.project.with_file_name("feature");
    person.git(&["worktree", "add", "--quiet", worktree.to_str().unwrap()]);
    ctx_in(&person, &worktree, &["mcp", "install", "--shared"]).ok();
    assert!(worktree.join(".mcp.json").exists() && !person.project.join(".mcp.json").exists());
}

#[test]
fn the_claude_code_plugin_has_the_shared_hooks_and_this_version() {
    let person = equipped();
    install(&person, &["--shared"]);
    let plugin = Path::new(env!("CARGO_MANIFEST_DIR")).join("plugin");
    assert_eq!(json(&plugin.join("hooks/hooks.json")), json(&person.project.join(".claude/settings.json")));
    assert_eq!(json(&plugin.join(".claude-plugin/plugin.json"))["version"], env!("CARGO_PKG_VERSION"));
}
