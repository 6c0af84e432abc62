//! pi runs no commands as hooks, but loads every script in its `extensions` folders.

use serde_json::json;

use crate::wiring::{HookStyle, Places, Profile, Reach, ServerStyle, Site, Syntax};

pub static PROFILE: Profile = Profile {
    programs: &["pi"],
    folder: ".pi/agent",
    folder_variables: &[("PI_CODING_AGENT_DIR", "")],
    desktop_app: false,
    hooks: HookStyle::plugin("--agent pi", include_str!("../plugin/pi.js")),
    servers: ServerStyle {
        // With any other exposure the model is not told of the tools.
        entry: |program| json!({"command": program, "args": ["mcp"], "exposure": "direct"}),
        advice: |reach| (reach == Reach::Shared).then_some("pi reads .pi/ only in a project that you trust."),
    },
    sites,
};

fn sites(places: &Places) -> Vec<Site> {
    places.in_both(".pi", |reach, folder| {
        vec![
            Site::hooks(reach, folder.join("extensions").join("ctx-memory.js"), Syntax::Script),
            Site::servers(reach, folder.join("mcp.json"), Syntax::Json, &["mcpServers"]),
        ]
    })
}
