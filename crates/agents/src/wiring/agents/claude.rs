//! Claude Code loads the main checkout's local settings in every subfolder and linked worktree.

use crate::wiring::approval::{Approval, Consent, Evidence};
use crate::wiring::hooks::Hook;
use crate::wiring::profile::portable;
use crate::wiring::{
    Document, HookLayout, HookStyle, Part, Places, Profile, Reach, ServerStyle, Site, Syntax,
};

pub static PROFILE: Profile = Profile {
    programs: &["claude"],
    folder: ".claude",
    folder_variables: &[("CLAUDE_CONFIG_DIR", "")],
    desktop_app: false,
    hooks: HookStyle {
        events: &["UserPromptSubmit", "Stop", "SessionEnd"],
        recall: &[
            ("SessionStart", None),
            ("UserPromptSubmit", None),
            ("PreToolUse", Some("Edit|MultiEdit|Write")),
            ("PostToolUse", Some("Bash|PowerShell")),
        ],
        flags: "",
        timeout: 10,
        layout: HookLayout::Grouped,
        merges_equal_commands: true,
        consent: Some(Consent {
            of: approval,
            advice: "runs no hook while `disableAllHooks` is on: take it out of its settings.",
            is_asked_for: false,
            covers_command: false,
            covers_position: false,
        }),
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
        Site::hooks(Reach::Repository, local_settings, Syntax::JsonOrUtf16Le),
        Site::hooks(Reach::User, places.folder.join("settings.json"), Syntax::JsonOrUtf16Le),
        Site::hooks(
            Reach::Shared,
            places.project.join(".claude").join("settings.json"),
            Syntax::JsonOrUtf16Le,
        ),
        in_state(Reach::Repository, &["projects", &portable(&places.main_checkout), "mcpServers"]),
        in_state(Reach::User, &["mcpServers"]),
        Site::servers(Reach::Shared, places.project.join(".mcp.json"), Syntax::Json, &["mcpServers"]),
    ]
}

/// The narrowest settings that have the switch decide.
fn approval(evidence: &Evidence, _: &Hook) -> Approval {
    let sites = sites(evidence.places);
    let switch = [Reach::Repository, Reach::Shared, Reach::User].into_iter().find_map(|reach| {
        let site = sites.iter().find(|site| site.part == Part::Hooks && site.reach == reach)?;
        evidence.settings(&site.file, site.syntax)["disableAllHooks"].as_bool()
    });
    if switch == Some(true) { Approval::Disabled } else { Approval::Approved }
}

/// Whether these settings of Claude Code's switch ctx's plugin on or off, if they name it.
pub fn plugin_switch(settings: &Document) -> Option<bool> {
    settings.value().ok()??["enabledPlugins"]["ctx@ctx-memory"].as_bool()
}
