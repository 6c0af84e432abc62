//! Codex does not load the main checkout's untracked files in a linked worktree, so personal wiring
//! is the user's own. That also means one approval for all projects.

use serde_json::json;

use crate::wiring::approval::Consent;
use crate::wiring::{HookLayout, HookStyle, Places, Profile, Reach, ServerStyle, Site, Syntax};

pub(super) const CONFIG: &str = "config.toml";
/// Codex hides its environment from a server, except for the variables that the entry names. These are ctx's
/// own, those that move the sessions which it reads, and those that it needs to reach a remote.
const VARIABLES: &str = "CONTEXO_TOKEN CONTEXO_DISTILL_DISABLE CONTEXO_DRIFT_DISABLE XDG_CONFIG_HOME XDG_DATA_HOME \
    CODEX_HOME CLAUDE_CONFIG_DIR SSH_AUTH_SOCK GIT_SSH_COMMAND SSL_CERT_FILE SSL_CERT_DIR \
    HTTPS_PROXY https_proxy NO_PROXY no_proxy";

pub static PROFILE: Profile = Profile {
    programs: &["codex"],
    folder: ".codex",
    folder_variables: &[("CODEX_HOME", "")],
    desktop_app: false,
    hooks: HookStyle {
        events: &["UserPromptSubmit", "Stop"],
        recall: &[
            ("SessionStart", None),
            ("UserPromptSubmit", None),
            ("PreToolUse", Some("apply_patch")),
            ("PostToolUse", Some("Bash")),
        ],
        flags: "--agent codex",
        timeout: 10,
        layout: HookLayout::Grouped,
        merges_equal_commands: false,
        consent: Some(Consent {
            of: super::codex_approvals::approval,
            advice: "skips hooks until you approve them: start it, and accept ctx's when it asks or in /hooks.",
            is_asked_for: true,
            covers_command: true,
            covers_position: true,
        }),
    },
    servers: ServerStyle {
        entry: |program| json!({"command": program, "args": ["mcp"], "env_vars": Vec::from_iter(VARIABLES.split(' '))}),
        advice: |reach| {
            (reach == Reach::Shared)
                .then_some("Codex reads .codex/ only in a project that you have told it to trust.")
        },
    },
    sites,
};

fn sites(places: &Places) -> Vec<Site> {
    places.in_both(".codex", |reach, folder| {
        vec![
            Site::hooks(reach, folder.join("hooks.json"), Syntax::JsonWithoutBom),
            Site::servers(reach, folder.join(CONFIG), Syntax::Toml, &["mcp_servers"]),
        ]
    })
}
