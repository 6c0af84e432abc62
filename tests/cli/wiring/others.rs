//! Gemini CLI, OpenCode, OpenClaw, Hermes, Copilot CLI, pi and Aider.

use serde_json::json;

use self::Place::{Linked, Plain};
use super::*;
use crate::support::savings::SAVINGS;
use crate::support::{assert_has, assert_lacks};

const WIRED: [&str; 6] = ["gemini", "opencode", "openclaw", "hermes", "copilot", "pi"];
const PI_PLUGIN: &str = ".pi/agent/extensions/ctx-memory.js";
const OPENCLAW: &str = ".openclaw/openclaw.json";

/// Settings as people keep them, each with a hook or server of their own.
const SETTINGS: [(&str, &str); 6] = [
    (
        ".gemini/settings.json",
        "{\n\t// mine\n\t\"hooks\": {\"AfterAgent\": [{\"hooks\": [{\"command\": \"mine\"}]}]},\n\t\"mcpServers\": {}\n}",
    ),
    (
        ".config/opencode/opencode.jsonc",
        "{\n  \"mcp\": {\n    \"mine\": {\"command\": [\"mine\"]}, // é\n  },\n}\n",
    ),
    (OPENCLAW, "// mine\n{\n  gateway: { port: 0x10, bind: 'loopback', },\n  plugins: { entries: {} },\n}\n"),
    (
        ".hermes/config.yaml",
        "# mine\nmodel:\n  default: é  # c\nhooks:\n  pre_llm_call:\n  - command: mine\nmcp_servers: {}\n\n# end\n",
    ),
    (".copilot/mcp-config.json", "{\"mcpServers\":{\"mine\":{\"command\":\"mine\"}}}"),
    (".pi/agent/mcp.json", "{\n    \"mcpServers\": {\n        \"mine\": {\"url\": \"mine\"}\n    }\n}\n"),
];

fn with_agents(agents: &[&str]) -> Person {
    let person = Person::with_store("author");
    agents.iter().for_each(|agent| script(&person.bin.join(agent), "exit 0"));
    symlink(CTX, person.bin.join("ctx")).unwrap();
    person
}

#[derive(Clone, Copy)]
enum Place {
    Plain,
    /// Kept among the person's dotfiles, with a mode of its own.
    Linked,
}

impl Place {
    fn write(self, person: &Person, name: &str, bytes: Vec<u8>) {
        let (file, kept) = (person.home.join(name), person.home.join("dotfiles").join(name));
        write(&file, &bytes);
        if let Linked = self {
            write(&kept, bytes);
            fs::set_permissions(&kept, fs::Permissions::from_mode(0o640)).unwrap();
            fs::remove_file(&file).and_then(|()| symlink(kept, file)).unwrap();
        }
    }
}

fn states(person: &Person, part: &str) -> [Value; 6] {
    WIRED.map(|agent| status(person, part, agent)["state"].clone())
}

#[test]
fn every_file_comes_back_byte_for_byte() {
    for (saving, place) in
        SAVINGS.map(Some).into_iter().chain([None]).zip([Linked, Plain].into_iter().cycle())
    {
        let person = with_agents(&WIRED);
        for ((file, text), (_, save)) in SETTINGS.into_iter().filter_map(|settings| Some((settings, saving?)))
        {
            place.write(&person, file, save(text));
        }
        let before = snapshot(&person);
        install(&person, &[]);
        let waiting = "needs_approval";
        if saving.is_some_and(|(name, _)| name.starts_with("UTF-16")) {
            assert_eq!(states(&person, "mcp"), ["broken"; 6]);
        } else {
            assert_eq!(states(&person, "hooks"), [waiting, "wired", "wired", waiting, "wired", "wired"]);
            assert_eq!(states(&person, "mcp"), ["wired"; 6]);
        }
        assert_eq!(person.git(&["status", "--porcelain", "--", ":!.contexo"]), "");

        let wired = snapshot(&person);
        assert_lacks(&install(&person, &[]), "added to");
        assert_eq!(snapshot(&person), wired);
        detach(&person);
        assert_eq!(snapshot(&person), before);
    }
}

#[test]
fn every_hook_runs_though_the_program_the_home_and_the_project_have_awkward_names() {
    let agents = ["claude", "codex", "cursor", "gemini", "hermes", "copilot", "pi", "opencode", "openclaw"];
    let mut person = with_agents(&agents);
    fs::remove_file(person.bin.join("ctx")).unwrap();
    person.home = person.home.join("Zoë O'Neil (work)");
    let program = person.home.join("my tööls/$bin/ctx");
    fs::create_dir_all(program.parent().unwrap()).and_then(|()| symlink(CTX, &program)).unwrap();
    run(person.command(&program).arg("init"), b"").ok();
    for agent in agents {
        for part in ["hooks", "mcp"] {
            let status = status(&person, part, agent);
            let entries = status["locations"]
                .as_array()
                .unwrap()
                .iter()
                .flat_map(|at| at["entries"].as_array().unwrap());
            let commands = Vec::from_iter(entries.map(|entry| entry["command"].as_str().unwrap()));
            assert!(!commands.is_empty(), "{status}");
            for command in commands {
                // Only ctx itself would describe its flags.
                let said = run(person.command("/bin/sh").args(["-c", &format!("{command} --help")]), b"");
                assert_has(&said.ok(), "Usage: ctx ");
            }
        }
    }
}

#[test]
fn nothing_that_is_written_replaces_an_agents_own_instructions() {
    let person = with_agents(&[&WIRED[..], &["claude", "codex", "cursor"]].concat());
    install(&person, &[]);
    person.ctx(&["init", "--shared"]);
    // The settings and files with which each agent's built-in prompt is replaced.
    let replacing = [
        "instructions",
        "systemprompt",
        "system_prompt",
        "system.md",
        "outputstyle",
        "\"prompt\":",
        "system =",
        "system.splice",
    ];
    let written = snapshot(&person);
    assert!(written.len() > 30, "{written:?}");
    for (path, content) in written {
        let all = format!("{} {content}", path.display()).to_lowercase().replace('\\', "");
        replacing.iter().for_each(|setting| assert_lacks(&all, setting));
    }
}

#[test]
fn each_entry_is_in_its_agents_own_terms() {
    let person = with_agents(&WIRED);
    write(&person.home.join(SETTINGS[3].0), SETTINGS[3].1);
    install(&person, &[]);
    let file = |name: &str| json(&person.home.join(name));
    assert_eq!(file(".gemini/settings.json")["hooks"]["AfterAgent"][0]["hooks"][0]["timeout"], 10_000);
    let hook = |words| json!([{"type": "command", "command": format!("ctx {words} --agent copilot"), "timeoutSec": 10}]);
    let recall = hook("recall hook");
    assert_eq!(
        file(".copilot/hooks/ctx-memory.json"),
        json!({"version": 1, "hooks": {"agentStop": hook("capture turn"), "sessionStart": recall,
            "userPromptSubmitted": recall, "postToolUse": recall, "preCompact": recall}})
    );
    let path = person.bin.join("ctx");
    assert_eq!(file(".config/opencode/opencode.json")["mcp"]["ctx"]["command"], json!([path, "mcp"]));
    assert_eq!(file(".pi/agent/mcp.json")["mcpServers"]["ctx"]["exposure"], "direct");
    assert_eq!(
        read(&person.home.join(".hermes/config.yaml")),
        r#"# mine
model:
  default: é  # c
hooks:
  pre_llm_call:
  - command: mine
  - command: "ctx capture turn --agent hermes"
    timeout: 10
  - command: "ctx recall hook --agent hermes"
    timeout: 10
  post_llm_call:
    - command: "ctx capture turn --agent hermes"
      timeout: 10
  pre_tool_call:
    - matcher: "patch|write_file"
      command: "ctx recall hook --agent hermes"
      timeout: 10
mcp_servers:
  ctx:
    command: "ctx"
    args: ["mcp"]
    env:
      CONTEXO_TOKEN: "${CONTEXO_TOKEN}"
      SSH_AUTH_SOCK: "${SSH_AUTH_SOCK}"

# end
"#
    );
}

#[test]
fn shared_files_name_no_path_and_agents_without_any_say_so() {
    let person = with_agents(&[&WIRED[..], &["aider"]].concat());
    let before = snapshot(&person);
    let printed = install(&person, &["--shared"]);
    assert_has(&printed, "Aider\n  has neither hooks nor MCP");
    assert_has(&printed, "Hermes\n  has no project files to share");
    assert_has(&printed, "OpenClaw\n  has no project files to share");
    assert_eq!(status(&person, "hooks", "aider")["state"], "unsupported");

    commit_all(&person);
    let files = person.git(&["ls-files"]);
    let expected = [
        ".gemini/settings.json",
        ".github/hooks/ctx-memory.json",
        ".github/mcp.json",
        ".opencode/plugins/ctx-memory.js",
        ".pi/extensions/ctx-memory.js",
        ".pi/mcp.json",
        "opencode.json",
    ];
    assert_eq!(files.lines().collect::<Vec<_>>(), expected);
    for file in expected {
        assert_lacks(&read(&person.project.join(file)), person.bin.to_str().unwrap());
    }
    detach(&person);
    assert_eq!(snapshot(&person), before);
}

#[test]
fn a_program_that_moved_is_mended_everywhere() {
    let person = with_agents(&WIRED);
    fs::remove_file(person.bin.join("ctx")).unwrap();
    let old = person.home.join("it's: #1 \"é\"/ctx");
    fs::create_dir(old.parent().unwrap()).unwrap();
    symlink(CTX, &old).unwrap();
    run(person.command(&old).arg("init"), b"").ok();
    assert_eq!(states(&person, "mcp"), ["wired"; 6]);
    fs::remove_file(&old).unwrap();
    assert_eq!([states(&person, "hooks"), states(&person, "mcp")], [["broken"; 6]; 2]);

    assert_eq!(install(&person, &[]).matches("updated in").count(), 12);
    assert!(!states(&person, "hooks").contains(&json!("broken")));
    assert_eq!(states(&person, "mcp"), ["wired"; 6]);
}

#[test]
fn a_plugin_that_the_user_edited_or_wrote_is_never_touched() {
    let person = with_agents(&["pi"]);
    let plugin = person.home.join(PI_PLUGIN);
    write(&plugin, "export default 1;\n");
    assert_has(&person.ctx(&["hooks", "install"]).failed(), "not the script that ctx writes");
    detach(&person);
    assert_eq!(read(&plugin), "export default 1;\n");

    fs::remove_file(&plugin).unwrap();
    install(&person, &[]);
    let edited = read(&plugin) + "// mine\n";
    write(&plugin, &edited);
    install(&person, &[]);
    assert_has(&detach(&person), "written by hand");
    assert_eq!(read(&plugin), edited);
}

#[test]
fn openclaws_plugin_is_whole_or_absent() {
    let person = with_agents(&["openclaw"]);
    write(&person.home.join(OPENCLAW), "{\n  a: ,\n}");
    let before = snapshot(&person);
    assert_has(&person.ctx(&["hooks", "install"]).failed(), "openclaw.json: line 2");
    assert_eq!(snapshot(&person), before);

    write(&person.home.join(OPENCLAW), "{}");
    install(&person, &[]);
    write(&person.home.join(OPENCLAW), "{}");
    assert_eq!(status(&person, "hooks", "openclaw")["state"], "incomplete");
    install(&person, &[]);
    assert_eq!(status(&person, "hooks", "openclaw")["state"], "wired");
}

#[test]
fn approvals_are_read_as_each_agent_keeps_them() {
    let hermes = |event| json!({"event": event, "command": "ctx capture turn --agent hermes"});
    let recall = |event| json!({"event": event, "command": "ctx recall hook --agent hermes"});
    let (allowlist, trusted) = (".hermes/shell-hooks-allowlist.json", ".gemini/trustedFolders.json");
    // Columns: agent, file, its content with PROJECT for the project's path, whether the hooks run.
    let cases = [
        ("hermes", allowlist, json!({"approvals": [hermes("pre_llm_call")]}), false),
        (
            "hermes",
            allowlist,
            json!({"approvals": [hermes("pre_llm_call"), hermes("post_llm_call"), recall("pre_llm_call"), recall("pre_tool_call")]}),
            true,
        ),
        ("hermes", ".hermes/config.yaml", json!({"hooks_auto_accept": true}), true),
        ("gemini", trusted, json!({"PROJECT": "TRUST_FOLDER"}), true),
        ("gemini", trusted, json!({"PROJECT/src": "TRUST_PARENT"}), true),
        ("gemini", trusted, json!({"PROJECT-2": "TRUST_FOLDER"}), false),
        ("gemini", trusted, json!({"/": "TRUST_FOLDER", "PROJECT": "DO_NOT_TRUST"}), false),
        ("gemini", ".gemini/settings.json", json!({"security": {"folderTrust": {"enabled": false}}}), true),
        ("openclaw", OPENCLAW, json!({"plugins": {"allow": ["other"]}}), false),
        ("openclaw", OPENCLAW, json!({"plugins": {"allow": ["ctx-memory"]}}), true),
        ("openclaw", OPENCLAW, json!({"plugins": {"entries": {"ctx-memory": {"enabled": false}}}}), false),
    ];
    for (agent, file, content, runs) in cases {
        let person = with_agents(&[agent]);
        write(
            &person.home.join(file),
            content.to_string().replace("PROJECT", person.project.to_str().unwrap()),
        );
        person.ctx(&["hooks", "install"]).ok();
        let expected = if runs { "wired" } else { "needs_approval" };
        assert_eq!(status(&person, "hooks", agent)["state"], expected, "{content}");
    }
}

#[test]
fn variables_move_the_agents_folders() {
    let cases = [
        ("gemini", "GEMINI_CLI_HOME", ".gemini/settings.json"),
        ("opencode", "XDG_CONFIG_HOME", "opencode/opencode.json"),
        ("openclaw", "OPENCLAW_STATE_DIR", "openclaw.json"),
        ("openclaw", "OPENCLAW_HOME", OPENCLAW),
        ("hermes", "HERMES_HOME", "config.yaml"),
        ("copilot", "COPILOT_HOME", "mcp-config.json"),
        ("pi", "PI_CODING_AGENT_DIR", "mcp.json"),
    ];
    for (agent, variable, file) in cases {
        let person = with_agents(&[agent]);
        let moved = person.home.join("moved");
        run(person.command(CTX).env(variable, &moved).args(["mcp", "install"]), b"").ok();
        assert!(moved.join(file).is_file(), "{variable}");
    }
}

#[test]
fn a_detached_project_is_not_captured_by_hooks_that_another_keeps() {
    let person = with_agents(&["gemini"]);
    let other = person.project.with_file_name("other");
    fs::create_dir(&other).unwrap();
    ctx_in(&person, &other, &["init"]).ok();
    install(&person, &[]);
    let sessions_after_a_turn = |folder: &Path, session: &str| {
        let stop = json!({"hook_event_name": "AfterAgent", "session_id": session, "cwd": folder, "prompt_response": "r"});
        run(person.command(CTX).args(["capture", "turn", "--agent", "gemini"]), stop.to_string().as_bytes())
            .ok();
        ctx_in(&person, folder, &["capture", "status", "--json"]).json().as_array().unwrap().len()
    };
    assert_has(&detach(&person), "kept in ~/.gemini/settings.json");
    assert_eq!(status(&person, "hooks", "gemini")["state"], "detached");
    assert_eq!([sessions_after_a_turn(&person.project, "a"), sessions_after_a_turn(&other, "b")], [0, 1]);
    assert_has(&install(&person, &[]), "on again here");
    assert_eq!(sessions_after_a_turn(&person.project, "c"), 1);
}
