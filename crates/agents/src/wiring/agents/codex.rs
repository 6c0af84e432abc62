//! Codex does not load the main checkout's untracked files in a linked worktree, so personal wiring
//! is the user's own. That also means one approval for all projects.

use crate::wiring::{HookLayout, HookStyle, Places, Profile, Reach, Site, Syntax};

const CONFIG: &str = "config.toml";

pub static PROFILE: Profile = Profile {
    programs: &["codex"],
    folder: ".codex",
    folder_variable: Some("CODEX_HOME"),
    desktop_app: false,
    hooks: HookStyle {
        events: &["UserPromptSubmit", "Stop"],
        arguments: "capture turn --agent codex",
        timeout: 10,
        layout: HookLayout::Grouped,
        merges_equal_commands: false,
        approvals_file: Some(CONFIG),
    },
    filters_server_environment: true,
    server_advice: |reach| {
        (reach == Reach::Shared)
            .then_some("Codex reads .codex/ only in a project that you have told it to trust.")
    },
    sites,
};

fn sites(places: &Places) -> Vec<Site> {
    let folders = [(Reach::User, places.folder.clone()), (Reach::Shared, places.project.join(".codex"))];
    let in_folder = |(reach, folder): (Reach, std::path::PathBuf)| {
        [
            Site::hooks(reach, folder.join("hooks.json"), Syntax::JsonWithoutBom),
            Site::servers(reach, folder.join(CONFIG), Syntax::Toml, &["mcp_servers"]),
        ]
    };
    folders.into_iter().flat_map(in_folder).collect()
}
