//! Where personal wiring goes, and when it goes away.

use serde_json::json;

use super::*;
use crate::support::{assert_has, assert_lacks};

#[test]
fn init_wires_every_agent_and_leaves_the_checkout_clean() {
    let person = equipped();
    let printed = install(&person, &[]);
    for expected in
        ["added to .claude/settings.local.json", "added to ~/.codex/config.toml", "Restart", "approve"]
    {
        assert_has(&printed, expected);
    }

    let grouped = |flags: &str, editors: &str, shells: &str| {
        let hooks =
            |words| json!([{"type": "command", "command": format!("ctx {words}{flags}"), "timeout": 10}]);
        let (capture, recall) = (hooks("capture turn"), hooks("recall hook"));
        json!({"hooks": {
            "UserPromptSubmit": [{"hooks": capture}, {"hooks": recall}],
            "Stop": [{"hooks": capture}],
            "SessionStart": [{"hooks": recall}],
            "PreToolUse": [{"matcher": editors, "hooks": recall}],
            "PostToolUse": [{"matcher": shells, "hooks": recall}],
        }})
    };
    let mut claude = grouped("", "Edit|MultiEdit|Write", "Bash|PowerShell");
    claude["hooks"]["SessionEnd"] = claude["hooks"]["Stop"].clone();
    assert_eq!(json(&person.project.join(LOCAL_SETTINGS)), claude);
    assert_eq!(claude_servers(&person), json!({"ctx": {"command": "ctx", "args": ["mcp"]}}));
    assert_eq!(
        json(&person.home.join(".codex/hooks.json")),
        grouped(" --agent codex", "apply_patch", "Bash")
    );
    let config = read(&person.home.join(".codex/config.toml"));
    assert_has(
        &config,
        "[mcp_servers.ctx]\ncommand = \"ctx\"\nargs = [\"mcp\"]\nenv_vars = [\"CONTEXO_TOKEN\",",
    );
    assert_has(&config, "\"SSH_AUTH_SOCK\"");
    assert_lacks(&config, "approv");

    let program = person.bin.join("ctx").display().to_string();
    let [capture, recall] = ["capture turn", "recall hook"]
        .map(|words| json!({"command": format!("{program} {words} --agent cursor"), "timeout": 10}));
    assert_eq!(
        json(&person.home.join(".cursor/hooks.json")),
        json!({"version": 1, "hooks": {"beforeSubmitPrompt": [capture, recall], "afterAgentResponse": [capture],
            "sessionStart": [recall], "afterFileEdit": [recall], "postToolUse": [recall], "preCompact": [recall]}})
    );
    assert_eq!(json(&person.home.join(".cursor/mcp.json"))["mcpServers"]["ctx"]["command"], program);
    assert_eq!(person.git(&["status", "--porcelain"]), "");
}

#[test]
fn only_the_agents_found_or_named_are_wired() {
    let person = Person::with_store("author");
    let untouched = snapshot(&person);
    assert_has(&install(&person, &[]), "No agent found");
    assert_eq!(snapshot(&person), untouched);

    fs::create_dir(person.home.join(".codex")).unwrap();
    assert_lacks(&install(&person, &["--no-mcp"]), "Claude");
    assert!(
        person.home.join(".codex/hooks.json").exists() && !person.home.join(".codex/config.toml").exists()
    );

    person.ctx(&["hooks", "install", "--tool", "cursor"]).ok();
    let cursor = status(&person, "hooks", "cursor");
    assert_eq!((&cursor["state"], &cursor["installed"]), (&json!("wired"), &json!(false)));
}

#[test]
fn the_agents_variables_move_their_files() {
    let person = equipped();
    let (claude, codex) = (person.home.join("c1"), person.home.join("c2"));
    let mut init = person.command(CTX);
    run(init.arg("init").env("CLAUDE_CONFIG_DIR", &claude).env("CODEX_HOME", &codex), b"").ok();
    assert!(claude.join(".claude.json").exists() && codex.join("hooks.json").exists());
    assert!(!person.home.join(".claude.json").exists() && !person.home.join(".codex").exists());
}

#[test]
fn hermes_is_wired_in_the_profile_that_is_in_use() {
    let person = Person::with_store("author");
    let [usual, chosen] =
        [".hermes", ".hermes/profiles/work"].map(|it| person.home.join(it).join("config.yaml"));
    write(&person.home.join(".hermes/active_profile"), "work\n");
    write(&chosen, "");
    install(&person, &[]);
    assert_has(&read(&chosen), "ctx recall hook --agent hermes");
    assert!(!usual.exists());
}

#[test]
fn a_worktree_wires_the_main_checkout() {
    let person = equipped();
    let worktree = person.project.with_file_name("feature");
    person.git(&["worktree", "add", "--quiet", worktree.to_str().unwrap()]);
    ctx_in(&person, &worktree, &["hooks", "install"]).ok();
    ctx_in(&person, &worktree, &["mcp", "install"]).ok();
    assert!(person.project.join(LOCAL_SETTINGS).exists() && !worktree.join(".claude").exists());
    assert_eq!(claude_servers(&person)["ctx"]["command"], "ctx");
}

#[test]
fn tracked_local_settings_are_passed_over_for_the_users_own() {
    let person = equipped();
    write(&person.project.join(LOCAL_SETTINGS), "{}\n");
    commit_all(&person);
    let before = snapshot(&person);
    assert_has(&install(&person, &[]), "added to ~/.claude/settings.json");
    assert_eq!(person.git(&["status", "--porcelain"]), "");
    detach(&person);
    assert_eq!(snapshot(&person), before);
}

#[test]
fn the_last_project_to_detach_removes_what_they_share() {
    let person = equipped();
    let before = snapshot(&person);
    let [second, vanished] = ["second", "vanished"].map(|name| person.project.with_file_name(name));
    for project in [&second, &vanished] {
        fs::create_dir_all(project.join(".contexo")).unwrap();
        ctx_in(&person, project, &["hooks", "install", "--tool", "codex"]).ok();
    }
    install(&person, &[]);
    fs::remove_dir_all(vanished).unwrap();

    let printed = detach(&person);
    assert_has(&printed, &format!("kept in ~/.codex/hooks.json for {}", second.display()));
    assert_has(&printed, "removed from ~/.codex/config.toml");
    assert!(person.store("").is_dir());
    ctx_in(&person, &second, &["detach", "--yes"]).ok();
    assert_eq!(snapshot(&person), before);
}

#[test]
fn projects_wired_at_once_all_get_their_entry() {
    let person = equipped();
    let projects: Vec<_> = (0..8).map(|number| person.project.with_file_name(format!("p{number}"))).collect();
    std::thread::scope(|scope| {
        for project in &projects {
            fs::create_dir_all(project.join(".contexo")).unwrap();
            scope.spawn(|| ctx_in(&person, project, &["mcp", "install"]).ok());
        }
    });
    assert_eq!(json(&person.home.join(".claude.json"))["projects"].as_object().unwrap().len(), 8);
    assert_has(&ctx_in(&person, &projects[0], &["mcp", "uninstall"]).ok(), "for 7 other projects");
}

#[test]
fn detach_needs_consent_but_no_store() {
    let person = equipped();
    let before = snapshot(&person);
    install(&person, &[]);
    let wired = snapshot(&person);
    assert_has(&person.ctx(&["detach"]).failed(), "--yes");
    assert_eq!(snapshot(&person), wired);

    fs::remove_dir_all(person.store("")).unwrap();
    detach(&person);
    assert_eq!(snapshot(&person), before);
    assert_has(&person.ctx(&["detach", "--yes"]).failed(), "no ctx project");
}

#[test]
fn purge_also_deletes_the_store() {
    let person = equipped();
    fs::remove_dir_all(person.store("")).unwrap();
    let before = snapshot(&person);
    person.ctx(&["init"]).ok();
    assert_has(&person.ctx(&["detach", "--yes", "--purge"]).ok(), "Deleted");
    assert!(!person.store("").exists());
    assert_eq!(snapshot(&person), before);
}

#[test]
fn settings_that_the_agent_added_since_stay_and_stay_out_of_git() {
    let person = equipped();
    install(&person, &[]);
    let path = person.project.join(LOCAL_SETTINGS);
    let mut settings = json(&path);
    settings["permissions"] = json!({"allow": ["Bash(ls)"]});
    write(&path, settings.to_string());
    detach(&person);
    assert_eq!(read(&path), r#"{"permissions":{"allow":["Bash(ls)"]}}"#);
    assert_eq!(person.git(&["status", "--porcelain"]), "");
}

#[test]
fn a_record_from_a_newer_ctx_is_not_overwritten() {
    let person = equipped();
    write(&person.home.join(".local/share/ctx-memory/wiring.json"), r#"{"version": 2, "uses": 0}"#);
    assert_has(&person.ctx(&["hooks", "install"]).failed(), "upgrade ctx");
}
