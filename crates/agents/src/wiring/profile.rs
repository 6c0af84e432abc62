//! The description of an agent's settings that the rest of the wiring works from.

use std::ffi::OsString;
use std::fmt;
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde_json::{Value, json};

use super::approval::Consent;
use super::{Companion, Syntax};

/// How one agent is found and wired.
#[derive(Debug)]
pub struct Profile {
    /// The agent is installed if one of these is on PATH, or if it has its folder.
    pub programs: &'static [&'static str],
    /// The agent's folder in the home.
    pub folder: &'static str,
    /// The variables that move that folder, strongest first, each with the path from its value to the folder.
    pub folder_variables: &'static [(&'static str, &'static str)],
    /// An app started from the desktop lacks the shell's PATH, so it gets an absolute path.
    pub desktop_app: bool,
    pub hooks: HookStyle,
    pub servers: ServerStyle,
    /// Every place from which the agent loads hooks or servers. Personal wiring takes the first that it may.
    pub sites: fn(&Places) -> Vec<Site>,
}

#[derive(Debug)]
pub struct HookStyle {
    /// The events that run the capture hook.
    pub events: &'static [&'static str],
    /// The events that run the recall hook, each with the tools that it is for unless it is for all.
    pub recall: &'static [(&'static str, Option<&'static str>)],
    /// The words after the hook's own.
    pub flags: &'static str,
    /// In the agent's own unit.
    pub timeout: u32,
    pub layout: HookLayout,
    /// A command that two files spell alike runs once.
    pub merges_equal_commands: bool,
    /// For an agent that runs only the hooks that the user has approved.
    pub consent: Option<Consent>,
}

/// What a hook of ctx is for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    /// It records turns, and prints nothing. A plugin counts as this, and does both.
    Capture,
    /// It gives the agent text.
    Recall,
}

impl Role {
    pub const ALL: [Role; 2] = [Role::Capture, Role::Recall];

    /// The words after the program.
    pub fn words(self) -> [&'static str; 2] {
        match self {
            Role::Capture => ["capture", "turn"],
            Role::Recall => ["recall", "hook"],
        }
    }
}

/// One of the hooks that an agent needs.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Slot {
    pub role: Role,
    pub event: &'static str,
    pub matcher: Option<&'static str>,
}

impl HookStyle {
    pub fn slots(&self) -> impl Iterator<Item = Slot> {
        let capture = self.events.iter().map(|&event| Slot { role: Role::Capture, event, matcher: None });
        capture.chain(self.recall.iter().map(|&(event, matcher)| Slot { role: Role::Recall, event, matcher }))
    }

    pub(super) const fn plugin(flags: &'static str, script: &'static str) -> HookStyle {
        HookStyle {
            events: &["plugin"],
            recall: &[],
            flags,
            timeout: 10_000,
            layout: HookLayout::Plugin { script },
            merges_equal_commands: false,
            consent: None,
        }
    }
}

#[derive(Debug)]
pub struct ServerStyle {
    /// The entry that runs `mcp` with this program. It approves no tool in advance, because `ctx_push`
    /// publishes to teammates.
    pub(super) entry: fn(&str) -> Value,
    /// What the user must do before the agent starts a server that was added with this reach.
    pub advice: fn(Reach) -> Option<&'static str>,
}

impl ServerStyle {
    pub(super) const PLAIN: ServerStyle =
        ServerStyle { entry: |program| json!({"command": program, "args": ["mcp"]}), advice: |_| None };

    /// For an agent that hides credentials from a server unless the entry asks for them.
    pub(super) const WITH_CREDENTIALS: ServerStyle = ServerStyle {
        entry: |program| {
            let env = json!({"CONTEXO_TOKEN": "${CONTEXO_TOKEN}", "SSH_AUTH_SOCK": "${SSH_AUTH_SOCK}"});
            json!({"command": program, "args": ["mcp"], "env": env})
        },
        ..ServerStyle::PLAIN
    };
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum HookLayout {
    /// `{"hooks": {EVENT: [{"hooks": [HANDLER]}]}}`
    Grouped,
    /// `{"version": 1, "hooks": {EVENT: [HANDLER]}}`
    Flat,
    /// The same, with a `type`, and with a committed command under `bash`, since it is for that shell alone.
    Typed,
    /// `{"hooks": {EVENT: [HANDLER]}}`
    Unversioned,
    /// A whole file of JavaScript, which counts as one hook. `script` is the part that is this agent's own.
    Plugin { script: &'static str },
}

/// The folders that an agent's files are relative to.
#[derive(Debug, Clone)]
pub struct Places {
    pub home: PathBuf,
    /// The agent's own folder.
    pub folder: PathBuf,
    /// Whether `folder` came from the agent's variable.
    pub folder_was_moved: bool,
    /// The top of the main checkout, or the project's folder when it is not in git.
    pub main_checkout: PathBuf,
    /// The project's folder in the working tree at hand.
    pub project: PathBuf,
    /// Looks up an environment variable.
    pub variable: fn(&str) -> Option<OsString>,
}

impl Places {
    /// The sites in the agent's own folder, then those in the project's folder of this name.
    pub(super) fn in_both(&self, name: &str, sites: impl Fn(Reach, &Path) -> Vec<Site>) -> Vec<Site> {
        [sites(Reach::User, &self.folder), sites(Reach::Shared, &self.project.join(name))].concat()
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Part {
    Hooks,
    Mcp,
}

impl Part {
    pub const ALL: [Part; 2] = [Part::Hooks, Part::Mcp];

    /// The word after `ctx` in the commands for this part.
    pub fn subcommand(self) -> &'static str {
        match self {
            Part::Hooks => "hooks",
            Part::Mcp => "mcp",
        }
    }
}

impl fmt::Display for Part {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Part::Hooks => "hooks",
            Part::Mcp => "MCP server",
        })
    }
}

/// Whom an entry affects.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Reach {
    /// This user, in every worktree of this repository.
    Repository,
    /// This user, in every project.
    User,
    /// Everyone who checks the file out.
    Shared,
}

/// One table of hooks or servers in one file.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Site {
    pub part: Part,
    pub reach: Reach,
    pub file: PathBuf,
    pub syntax: Syntax,
    /// The keys that lead to the table.
    pub keys: Vec<String>,
    /// The folder that the agent creates while it rewrites the file.
    pub lock: Option<PathBuf>,
    pub companions: Vec<Companion>,
}

impl Site {
    pub(super) fn hooks(reach: Reach, file: PathBuf, syntax: Syntax) -> Site {
        Site {
            part: Part::Hooks,
            reach,
            file,
            syntax,
            keys: vec!["hooks".to_owned()],
            lock: None,
            companions: Vec::new(),
        }
    }

    pub(super) fn servers(reach: Reach, file: PathBuf, syntax: Syntax, keys: &[&str]) -> Site {
        let keys = keys.iter().map(|&key| key.to_owned()).collect();
        Site { part: Part::Mcp, reach, file, syntax, keys, lock: None, companions: Vec::new() }
    }
}

/// A path with forward slashes, which is how agents and their shells want it on Windows too.
pub(super) fn portable(path: &Path) -> String {
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}
