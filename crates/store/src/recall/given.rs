//! What each session was given, which also tells the hook what not to say twice.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::RecallFiles;
use crate::buffers::{SessionId, lines};
use crate::files::{self, Lock, entries};
use crate::{FileStamp, IoContext, Result};

/// Its name holds the version of the format.
const FOLDER: &str = "given-1";
/// Well under the timeout of the installed hooks.
const PATIENCE: Duration = Duration::from_secs(2);

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Brief,
    Pointer,
    Warning,
    Reminder,
    /// Not a text: the agent has lost its brief, and is owed another.
    Compaction,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Given {
    pub at: Timestamp,
    pub kind: Kind,
    /// Zero when there was nothing to say.
    pub bytes: usize,
    /// `None` once a session that it quotes has been removed, or a secret purged.
    pub text: Option<String>,
    /// The ids of the sessions that it quotes.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub sessions: Vec<String>,
    /// The paths of the pages that it names.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub pages: Vec<String>,
    /// Who got it, if not the session's main agent.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub subagent: Option<String>,
    /// How long the agent's transcript was.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub offset: Option<u64>,
    /// It makes up for what a compaction dropped.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub follows_compaction: bool,
    /// It waits for a moment at which the agent takes text.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_held: bool,
    /// It went through the hook of a plugin, and not one in the agent's settings.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_from_plugin: bool,
}

impl Given {
    pub fn new(kind: Kind, text: String) -> Given {
        Given {
            at: Timestamp::now(),
            kind,
            bytes: text.len(),
            text: Some(text),
            sessions: Vec::new(),
            pages: Vec::new(),
            subagent: None,
            offset: None,
            follows_compaction: false,
            is_held: false,
            is_from_plugin: false,
        }
    }
}

/// One session's record, held for writing.
pub struct GivenLog {
    path: PathBuf,
    /// Oldest first.
    pub earlier: Vec<Given>,
    _lock: Lock,
}

impl GivenLog {
    pub fn add(&self, given: &[Given]) -> Result<()> {
        if given.is_empty() { Ok(()) } else { lines::append(&self.path, given).map(drop) }
    }

    /// Marks what was held as given, and returns it.
    pub fn release(&mut self) -> Result<Vec<Given>> {
        let held: Vec<_> = self.earlier.iter().filter(|given| given.is_held).cloned().collect();
        if !held.is_empty() {
            self.earlier.iter_mut().for_each(|given| given.is_held = false);
            lines::replace(&self.path, &self.earlier)?;
        }
        Ok(held)
    }
}

impl RecallFiles {
    /// Oldest first.
    pub fn given(&self, session: &SessionId) -> Result<Vec<Given>> {
        lines::read_all(&self.given_file(session))
    }

    pub fn given_log(&self, session: &SessionId) -> Result<GivenLog> {
        let _lock = self.lock(FOLDER, PATIENCE)?;
        Ok(GivenLog { path: self.given_file(session), earlier: self.given(session)?, _lock })
    }

    /// Deletes what these sessions were given, and their words from what others were.
    pub fn erase_given(&self, ids: &[String]) -> Result<()> {
        // Once this has had the lock, no hook is still adding to their records.
        self.erase_quotes(ids)?;
        ids.iter().try_for_each(|id| files::remove(&self.given_file(&SessionId::new(id))))
    }

    /// Deletes every text that quotes one of these sessions, and keeps its size.
    pub fn erase_quotes(&self, ids: &[String]) -> Result<()> {
        let erased: std::collections::HashSet<_> = ids.iter().collect();
        self.erase_texts(|given| given.sessions.iter().any(|id| erased.contains(id)))
    }

    /// Deletes the text of each record that is chosen, and keeps its size.
    pub fn erase_texts(&self, is_chosen: impl Fn(&Given) -> bool) -> Result<()> {
        if !self.exist() {
            return Ok(());
        }
        let _lock = self.lock(FOLDER, 15 * PATIENCE)?;
        for path in entries(&self.given_folder())?.iter().map(fs::DirEntry::path) {
            let mut records: Vec<Given> = lines::read_all(&path)?;
            let quoting = records.iter_mut().filter(|given| is_chosen(given));
            if quoting.filter_map(|given| given.text.take()).count() > 0 {
                lines::replace(&path, &records)?;
            }
        }
        Ok(())
    }

    /// Deletes the records that were last added to before `time`, unless their session `is_kept`.
    pub fn prune_given(&self, time: SystemTime, is_kept: impl Fn(&SessionId) -> bool) -> Result<()> {
        let is_stale = |path: &Path| {
            FileStamp::at(path).is_some_and(|stamp| stamp.modified < time)
                && !is_kept(&SessionId::new(&path.file_stem().unwrap_or_default().to_string_lossy()))
        };
        let paths = entries(&self.given_folder())?.into_iter().map(|entry| entry.path());
        paths
            .filter(|path| is_stale(path))
            .try_for_each(|path| fs::remove_file(&path).during("remove", &path))
    }

    pub(super) fn given_folder(&self) -> PathBuf {
        self.folder.join(FOLDER)
    }

    fn given_file(&self, session: &SessionId) -> PathBuf {
        self.given_folder().join(format!("{session}.jsonl"))
    }
}
