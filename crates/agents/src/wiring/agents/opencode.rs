//! OpenCode runs no commands as hooks, but loads every script in its `plugins` folders.

use serde_json::json;

use crate::wiring::{HookStyle, Places, Profile, Reach, ServerStyle, Site, Syntax};

pub static PROFILE: Profile = Profile {
    programs: &["opencode"],
    folder: ".config/opencode",
    folder_variables: &[("XDG_CONFIG_HOME", "opencode")],
    desktop_app: true,
    hooks: HookStyle::plugin("--agent opencode", include_str!("../plugin/opencode.js")),
    servers: ServerStyle {
        entry: |program| json!({"type": "local", "command": [program, "mcp"], "enabled": true}),
        ..ServerStyle::PLAIN
    },
    sites,
};

fn sites(places: &Places) -> Vec<Site> {
    places.in_both(".opencode", |reach, folder| {
        let configs = if reach == Reach::Shared { &places.project } else { folder };
        let servers = |name| Site::servers(reach, configs.join(name), Syntax::JsonWithComments, &["mcp"]);
        vec![
            Site::hooks(reach, folder.join("plugins").join("ctx-memory.js"), Syntax::Script),
            servers("opencode.json"),
            servers("opencode.jsonc"),
        ]
    })
}
