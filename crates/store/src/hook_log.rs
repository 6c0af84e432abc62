//! Notes, for each agent, when its hook last ran and what last went wrong, and whether it is switched off.
//!
//! The times are those of empty files, so a hook pays for no lock, no parsing and no write to a block.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use ctx_agents::Agent;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::json_file::{self, Format};
use crate::{IoContext, Layout, Result, files, platform};

const FIRED: &str = "fired";
const SUCCEEDED: &str = "succeeded";
const FAILED: &str = "failed.json";
const RECALLS: &str = "recalls";
const OFF: &str = "off";

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct HookFailure {
    pub at: Timestamp,
    pub message: String,
    /// A turn has been recorded since.
    pub is_past: bool,
}

#[derive(Serialize, Deserialize)]
struct StoredFailure {
    version: Format,
    at: Timestamp,
    message: String,
}

/// The notes on one agent's hooks in one project.
pub struct HookLog<'a> {
    layout: &'a Layout,
    agent: Agent,
}

impl HookLog<'_> {
    pub fn new(layout: &Layout, agent: Agent) -> HookLog<'_> {
        HookLog { layout, agent }
    }

    pub fn note_fired(&self, now: SystemTime) -> Result<()> {
        self.touch(FIRED, now)
    }

    /// The end of a turn was handled with no problem.
    pub fn note_success(&self, now: SystemTime) -> Result<()> {
        self.touch(SUCCEEDED, now)
    }

    /// `message` must be redacted already.
    pub fn note_failure(&self, now: SystemTime, message: String) -> Result<()> {
        let at = Timestamp::try_from(now).unwrap_or_default();
        let note = serde_json::to_vec(&StoredFailure { version: Format::default(), at, message });
        files::write_own(&self.file(FAILED), &note.expect("a note has only string keys"))
    }

    pub fn last_fired(&self) -> Option<Timestamp> {
        self.time_of(FIRED)
    }

    /// A note that cannot be read counts as none: the next failure replaces it.
    pub fn last_failure(&self) -> Option<HookFailure> {
        let StoredFailure { at, message, .. } = json_file::load(&self.file(FAILED), "").ok()??;
        Some(HookFailure { at, message, is_past: self.time_of(SUCCEEDED) > Some(at) })
    }

    /// The recall hook has been installed, or has run.
    pub fn note_recalls(&self) -> Result<()> {
        if self.layout.store().is_dir() { self.touch(RECALLS, SystemTime::now()) } else { Ok(()) }
    }

    /// Whether the agent gets its brief from a hook.
    pub fn recalls(&self) -> bool {
        self.file(RECALLS).exists() && !self.is_off()
    }

    /// Hooks in the user's own settings run in every project, so a project that has left them says so here.
    pub fn is_off(&self) -> bool {
        self.file(OFF).exists()
    }

    pub fn set_off(&self, is_off: bool) -> Result<()> {
        match is_off {
            true if self.layout.store().is_dir() => self.touch(OFF, SystemTime::now()),
            _ => files::remove(&self.file(OFF)),
        }
    }

    fn file(&self, note: &str) -> PathBuf {
        self.layout.sync_dir().join(format!("hook-{}.{note}", self.agent.id()))
    }

    fn time_of(&self, note: &str) -> Option<Timestamp> {
        fs::metadata(self.file(note)).ok()?.modified().ok()?.try_into().ok()
    }

    fn touch(&self, note: &str, now: SystemTime) -> Result<()> {
        let path = self.file(note);
        let open = |path: &Path| files::own_file().create(true).write(true).truncate(false).open(path);
        let file = open(&path).or_else(|error| {
            if error.kind() == ErrorKind::NotFound {
                // Not recursive, so that a deleted store stays deleted. If it fails, so does the next line.
                let _ = platform::private_dir().create(self.layout.sync_dir());
            }
            open(&path)
        });
        file.and_then(|file| file.set_modified(now)).during("write", &path)
    }
}
