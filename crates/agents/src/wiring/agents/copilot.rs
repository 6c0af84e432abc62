//! Copilot CLI runs the hooks of every file in its `hooks` folders, so ctx has a file to itself.

use serde_json::json;

use crate::wiring::{HookLayout, HookStyle, Places, Profile, Reach, ServerStyle, Site, Syntax};

pub static PROFILE: Profile = Profile {
    programs: &["copilot"],
    folder: ".copilot",
    folder_variables: &[("COPILOT_HOME", "")],
    desktop_app: false,
    hooks: HookStyle {
        events: &["agentStop"],
        // It refuses a tool whose hook before it fails, as it would once ctx is gone. So edits are judged afterwards.
        recall: &[
            ("sessionStart", None),
            ("userPromptSubmitted", None),
            ("postToolUse", None),
            ("preCompact", None),
        ],
        flags: "--agent copilot",
        timeout: 10,
        layout: HookLayout::Typed,
        merges_equal_commands: false,
        consent: None,
    },
    servers: ServerStyle {
        // `tools` says which the model sees. Each call still needs the user's permission.
        entry: |program| json!({"type": "local", "command": program, "args": ["mcp"], "tools": ["*"]}),
        advice: |reach| {
            (reach == Reach::Shared).then_some("Copilot CLI reads .github/ only in a folder that you trust.")
        },
    },
    sites,
};

fn sites(places: &Places) -> Vec<Site> {
    places.in_both(".github", |reach, folder| {
        let servers = if reach == Reach::Shared { "mcp.json" } else { "mcp-config.json" };
        vec![
            Site::hooks(reach, folder.join("hooks").join("ctx-memory.json"), Syntax::JsonWithComments),
            Site::servers(reach, folder.join(servers), Syntax::JsonWithComments, &["mcpServers"]),
        ]
    })
}
