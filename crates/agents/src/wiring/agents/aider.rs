//! Aider has neither hooks nor MCP. It is here so that it is found, and people are told so.

use crate::wiring::{HookLayout, HookStyle, Profile, ServerStyle};

pub static PROFILE: Profile = Profile {
    programs: &["aider"],
    folder: ".aider",
    folder_variables: &[],
    desktop_app: false,
    hooks: HookStyle {
        events: &[],
        recall: &[],
        flags: "",
        timeout: 0,
        layout: HookLayout::Unversioned,
        merges_equal_commands: false,
        consent: None,
    },
    servers: ServerStyle::PLAIN,
    sites: |_| Vec::new(),
};
