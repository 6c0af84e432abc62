//! What sets agents apart when ctx gives them text: when they listen, and how each is started with a prompt.

use std::fs::{self, File};
use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use crate::Agent;

/// How Gemini CLI's summary starts in its transcript. Within anyone's words the quote would be escaped.
const GEMINI_SUMMARY: &[u8] = br#":"<state_snapshot>"#;
/// How far back a summary is looked for. That is many turns, and the hook looks before each one.
const SUMMARY_REACH: u64 = 1024 * 1024;

/// A command line that starts an agent with a first prompt.
#[derive(Debug, PartialEq, Eq)]
pub struct Launch {
    pub program: &'static str,
    pub arguments: Vec<String>,
}

impl Agent {
    /// Whether the brief must come with the first prompt. Hermes ignores what its start hook prints, and
    /// Gemini CLI, once resumed, forgets a prompt that its start hook added to.
    pub fn is_briefed_on_prompt(self) -> bool {
        matches!(self, Agent::Gemini | Agent::Hermes | Agent::Pi)
    }

    /// Whether its hooks can give text after a tool has run.
    pub fn listens_after_tools(self) -> bool {
        !matches!(self, Agent::Hermes | Agent::OpenClaw | Agent::Aider)
    }

    /// Whether the session was compacted after its transcript had `offset` bytes, for an agent that has no
    /// event to say so. Gemini CLI's fires before every request, compacting or not.
    pub fn has_compacted_since(self, transcript: &Path, offset: u64) -> bool {
        let search = || {
            let (mut file, mut bytes) = (File::open(transcript).ok()?, Vec::new());
            let start = offset.max(file.metadata().ok()?.len().saturating_sub(SUMMARY_REACH));
            file.seek(SeekFrom::Start(start)).and_then(|_| file.read_to_end(&mut bytes)).ok()?;
            memchr::memmem::find(&bytes, GEMINI_SUMMARY)
        };
        self == Agent::Gemini && search().is_some()
    }

    /// The folder that stands in for `folder` after `hermes profile use`, and has settings of its own.
    pub fn chosen_profile(self, folder: &Path) -> Option<PathBuf> {
        let name =
            (self == Agent::Hermes).then(|| fs::read_to_string(folder.join("active_profile")))?.ok()?;
        let name = name.trim();
        (!["", "default"].contains(&name)).then(|| folder.join("profiles").join(name))
    }

    /// Starts a conversation on a terminal, and without one runs a single turn. `flags` are the user's own.
    pub fn launch(self, prompt: &str, has_terminal: bool, flags: &[String]) -> Launch {
        // Columns: the words before the flags, and the option that takes the prompt unless it follows `--`.
        let (start, option): (&[&str], _) = match (self, has_terminal) {
            (Agent::Claude | Agent::Codex | Agent::Cursor | Agent::Pi, true) => (&[], None),
            (Agent::Claude | Agent::Cursor | Agent::Pi, false) => (&["-p"], None),
            (Agent::Codex, false) => (&["exec"], None),
            (Agent::OpenCode, false) => (&["run"], None),
            (Agent::Gemini, true) => (&[], Some("--prompt-interactive")),
            (Agent::Copilot, true) => (&[], Some("--interactive")),
            (Agent::OpenCode, true) | (Agent::Gemini | Agent::Copilot, false) => (&[], Some("--prompt")),
            (Agent::Hermes, _) => (&["chat"], Some("--query")),
            (Agent::OpenClaw, true) => (&["chat"], Some("--message")),
            (Agent::OpenClaw, false) => (&["agent", "--local"], Some("--message")),
            (Agent::Aider, _) => (&[], Some("--message")),
        };
        // Most agents attach the file that `@path` names, and no escape works in all of them.
        let prompt = prompt.replace('@', "\u{ff20}");
        let mut arguments: Vec<_> = start.iter().map(|&word| word.to_owned()).chain(flags.to_vec()).collect();
        match option {
            Some(option) => arguments.push(format!("{option}={prompt}")),
            None => arguments.extend(["--".to_owned(), prompt]),
        }
        Launch { program: if self == Agent::Cursor { "cursor-agent" } else { self.id() }, arguments }
    }
}
