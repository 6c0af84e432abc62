//! Claude Code loads the main checkout's local settings in every subfolder and linked worktree.

use crate::wiring::profile::portable;
use crate::wiring::{HookLayout, HookStyle, Places, Profile, Reach, ServerStyle, Site, Syntax};

pub static PROFILE: Profile = Profile {
    programs: &["claude"],
    folder: ".claude",
    folder_variables: &[("CLAUDE_CONFIG_DIR", "")],
    desktop_app: false,
    hooks: HookStyle {
        events: &["UserPromptSubmit", "Stop", "SessionEnd"],
        arguments: "capture turn",
        timeout: 10,
        layout: HookLayout::Grouped,
        merges_equal_commands: true,
        consent: None,
    },
    servers: ServerStyle {
        advice: |reach| {
            (reach == Reach::Shared)
                .then_some("Claude Code asks before it uses a server from .mcp.json: say yes.")
        },
        ..ServerStyle::PLAIN
    },
    sites,
};

fn sites(places: &Places) -> Vec<Site> {
    let state_folder = if places.folder_was_moved { &places.folder } else { &places.home };
    let in_state = |reach, keys: &[&str]| Site {
        lock: Some(state_folder.join(".claude.json.lock")),
        ..Site::servers(reach, state_folder.join(".claude.json"), Syntax::Json, keys)
    };
    let local_settings = places.main_checkout.join(".claude").join("settings.local.json");
    vec![
        Site::hooks(Reach::Repository, local_settings, Syntax::Json),
        Site::hooks(Reach::User, places.folder.join("settings.json"), Syntax::Json),
        Site::hooks(Reach::Shared, places.project.join(".claude").join("settings.json"), Syntax::Json),
        in_state(Reach::Repository, &["projects", &portable(&places.main_checkout), "mcpServers"]),
        in_state(Reach::User, &["mcpServers"]),
        Site::servers(Reach::Shared, places.project.join(".mcp.json"), Syntax::Json, &["mcpServers"]),
    ]
}
