//! Which program the entries name, and which entries count as ours.

use serde_json::json;

use super::*;
use crate::support::assert_has;

/// A separate copy of the binary. `cp` makes it, since a file that this process has had open for
/// writing can be busy when another test forks.
fn copy_of_ctx(path: &Path) -> PathBuf {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    run(std::process::Command::new("cp").arg(CTX).arg(path), b"").ok();
    path.to_owned()
}

#[test]
fn an_awkward_path_is_quoted_for_the_shell_only_and_stays_the_stable_link() {
    let person = equipped();
    script(&person.bin.join("ctx"), "exit 2");
    let link = person.home.join("my tööls/it's/ctx");
    fs::create_dir_all(link.parent().unwrap()).unwrap();
    symlink(CTX, &link).unwrap();
    run(person.command(&link).arg("init"), b"").ok();
    assert_eq!(claude_servers(&person)["ctx"]["command"], link.to_str().unwrap());

    let command = &commands(&person.project.join(LOCAL_SETTINGS), "Stop")[0];
    assert_has(command, "my tööls");
    let payload = json!({"session_id": "s", "hook_event_name": "Stop", "last_assistant_message": "Done."});
    run(person.command("/bin/sh").args(["-c", command]), payload.to_string().as_bytes()).ok();
    assert_has(&read(&person.store("raw/sessions/_pending/s.jsonl")), "Done.");
    assert!(status(&person, "hooks", "claude")["last_fired"].is_string());
}

#[test]
fn a_program_in_a_python_environment_is_named_by_a_path_that_lasts() {
    // Columns: the folder that is tagged as a cache, and the program that agents get.
    for (tagged, expected) in
        [("tools/env", "tools/env/bin/ctx"), ("tools", ".local/share/ctx-memory/bin/ctx")]
    {
        let person = equipped();
        fs::remove_file(person.bin.join("ctx")).unwrap();
        let program = copy_of_ctx(&person.home.join("tools/env/bin/ctx"));
        write(&person.home.join("tools/env/pyvenv.cfg"), "");
        write(&person.home.join(tagged).join("CACHEDIR.TAG"), "");
        let active = std::env::join_paths([program.parent().unwrap(), &person.bin]).unwrap();
        run(person.command(&program).env("PATH", active).arg("init"), b"").ok();

        let expected = person.home.join(expected);
        assert_eq!(claude_servers(&person)["ctx"]["command"], expected.to_str().unwrap());
        assert_eq!(status(&person, "hooks", "claude")["state"], "wired");
        run(person.command(expected).arg("--version"), b"").ok();
    }
}

#[test]
fn a_codex_entry_is_rewritten_only_when_it_no_longer_works() {
    let person = equipped();
    fs::remove_file(person.bin.join("ctx")).unwrap();
    let old = copy_of_ctx(&person.home.join("old/ctx"));
    let (hooks, config) = (person.home.join(".codex/hooks.json"), person.home.join(".codex/config.toml"));
    write(&hooks, hooks_file("Stop", &["notify"]));
    run(person.command(&old).arg("init"), b"").ok();
    let approved = (read(&hooks), read(&config));

    symlink(CTX, person.bin.join("ctx")).unwrap();
    install(&person, &[]);
    assert_eq!((read(&hooks), read(&config)), approved);
    assert_eq!(commands(&person.project.join(LOCAL_SETTINGS), "Stop"), ["ctx capture turn"]);

    fs::remove_file(old).unwrap();
    assert_eq!(status(&person, "hooks", "codex")["state"], "broken");
    assert_has(&person.ctx(&["mcp", "status"]).ok(), "no such program");
    assert_has(&install(&person, &[]), "updated in ~/.codex/hooks.json");
    assert_eq!(commands(&hooks, "Stop"), ["notify", "ctx capture turn --agent codex"]);
    assert_has(&read(&config), "command = \"ctx\"");
}

#[test]
fn contexos_entries_are_taken_over_and_nothing_runs_twice() {
    let person = equipped();
    let before = snapshot(&person);
    let server = json!({"mcpServers": {"contexo": {"command": "ctx", "args": ["mcp"]}}});
    let hook = json!({"type": "command", "command": "ctx capture turn", "_contexo": "contexo-capture-turn"});
    let codex = json!([{"hooks": [{"type": "command", "command": "ctx capture turn --agent codex"}]}]);
    let config = "[mcp_servers.contexo]\ncommand = \"ctx\"\nargs = [\"mcp\"]\n";
    for (file, content) in [
        (".mcp.json", server),
        (".claude/settings.json", json!({"hooks": {"Stop": [{"matcher": "", "hooks": [hook]}]}})),
        (".codex/hooks.json", json!({"hooks": {"Stop": codex, "UserPromptSubmit": codex}})),
    ] {
        write(&person.project.join(file), content.to_string());
    }
    write(&person.home.join(".codex/config.toml"), config);

    install(&person, &[]);
    assert!(!read(&person.home.join(".codex/hooks.json")).contains("capture"));
    assert_eq!(read(&person.home.join(".codex/config.toml")), config);
    // Claude Code runs a command that two files spell alike once, and one server of each name.
    assert_eq!(commands(&person.project.join(LOCAL_SETTINGS), "Stop"), ["ctx capture turn"]);
    assert_eq!(claude_servers(&person), json!({"contexo": {"command": "ctx", "args": ["mcp"]}}));

    detach(&person);
    let files = |all: BTreeMap<PathBuf, _>| all.into_keys().filter(|path| path.is_file()).collect::<Vec<_>>();
    assert_eq!(files(snapshot(&person)), files(before));
}

#[test]
fn somebody_elses_server_called_ctx_is_left_alone() {
    let servers = [
        json!({"command": "npx", "args": ["ctx-server"]}),
        json!({"url": "https://example.com/mcp"}),
        json!({"command": "ctx", "args": ["mcp"]}),
    ];
    for theirs in servers {
        let person = equipped();
        script(&person.bin.join("ctx"), "exit 2");
        let file = json!({"mcpServers": {"ctx": theirs}}).to_string();
        write(&person.home.join(".cursor/mcp.json"), &file);
        write(&person.home.join(".claude.json"), &file);
        let before = snapshot(&person);

        install(&person, &[]);
        install(&person, &[]);
        let ours = json!({"command": CTX, "args": ["mcp"]});
        assert_eq!(
            json(&person.home.join(".cursor/mcp.json"))["mcpServers"],
            json!({"ctx": theirs, "ctx-memory": ours})
        );
        assert_eq!(claude_servers(&person), json!({"ctx-memory": ours}));
        detach(&person);
        assert_eq!(snapshot(&person), before);
    }
}

#[test]
fn a_hook_that_the_user_extended_counts_but_is_never_edited() {
    let person = equipped();
    let path = person.project.join(LOCAL_SETTINGS);
    let mine = ["ctx status > notes.txt", "ctx capture turn && say done"];
    write(&path, hooks_file("Stop", &mine));
    install(&person, &[]);
    assert_eq!(commands(&path, "Stop"), mine);
    assert_has(&detach(&person), "written by hand");
    assert_eq!(read(&path), hooks_file("Stop", &mine));
}
