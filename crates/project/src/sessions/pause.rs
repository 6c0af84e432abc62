//! Switches ctx off and on for a project, and keeps what happened meanwhile out for good.
//!
//! The switch is a file, because hooks open no database. Agents go on writing their own stores, so the
//! times of each pause are kept. Turns that have no times are caught by a scan at each end of the pause:
//! the first stores all that came before, and the second gives a tombstone to all that is new.

use std::fs;

use ctx_agents::sessions::{Session, Turn};
use ctx_store::buffers::{Buffers, Fence, SessionId};
use ctx_store::{Fact, files};
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use crate::{Project, Result, capture};

/// Some agents round their times down to the minute.
const ROUNDING: SignedDuration = SignedDuration::from_mins(1);

#[derive(Debug, Default, Clone, PartialEq, Serialize, Deserialize)]
pub struct Pauses {
    past: Vec<Pause>,
    open_since: Option<Timestamp>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
struct Pause {
    from: Timestamp,
    to: Timestamp,
}

impl Fact for Pauses {
    const NAME: &'static str = "pauses";
}

impl Pauses {
    pub fn is_open(&self) -> bool {
        self.open_since.is_some()
    }

    /// Whether some of a turn that is not stored yet may have happened during a pause.
    ///
    /// `unread_since` is when its source came to be, if no scan has read that whole.
    pub fn hide(&self, turn: &Turn, session: &Session, unread_since: Option<Timestamp>) -> bool {
        if self
            .open_since
            .is_some_and(|since| turn.ended.is_none_or(|ended| since.duration_since(ended) < ROUNDING))
        {
            return true;
        }
        self.past.iter().any(|pause| match (turn.started, turn.ended) {
            (Some(started), ended) => started < pause.to && ended.unwrap_or(started) >= pause.from,
            // The scan that ended the pause missed this source.
            _ => unread_since
                .zip(session.started)
                .is_some_and(|(source, session)| source.max(session) < pause.to),
        })
    }
}

impl Project {
    /// False if the project was paused already.
    pub fn pause(&self) -> Result<bool> {
        if self.layout.is_paused() {
            return Ok(false);
        }
        // First the file, so that hooks stop even if the rest fails.
        let since = Timestamp::now();
        self.write_pause_file()?;
        let (lock, pauses) = (self.lock_sessions()?, self.pauses()?);
        if !pauses.is_open() {
            self.memory()?.set_fact(&Pauses { open_since: Some(since), ..pauses.clone() })?;
            self.catch_up(&lock, &pauses)?;
        }
        Ok(true)
    }

    /// False if the project was not paused.
    pub fn resume(&self) -> Result<bool> {
        let lock = self.lock_sessions()?;
        let mut pauses = self.pauses()?;
        let file_time =
            || Timestamp::try_from(fs::metadata(self.layout.pause_file()).ok()?.modified().ok()?).ok();
        let Some(from) = pauses.open_since.or_else(file_time) else { return Ok(false) };
        pauses.open_since = Some(from);
        for session in capture::settle_waiting(&self.layout)? {
            // No transcript is that long. The scan moves the fence of each session that it knows.
            Buffers::new(&self.layout).set_fence(&session, Fence::At(u64::MAX))?;
        }
        self.catch_up(&lock, &pauses)?;
        pauses.past.push(Pause { from, to: Timestamp::now() });
        self.memory()?.set_fact(&Pauses { open_since: None, ..pauses })?;
        files::remove(&self.layout.pause_file())?;
        Ok(true)
    }

    /// Writes again the files by which hooks know of a pause and of removed sessions, as after `git clean`.
    pub(crate) fn restore_switches(&self) -> Result<()> {
        for id in self.memory()?.read_parsed(|store| store.removed())? {
            Buffers::new(&self.layout).set_fence(&SessionId::new(&id), Fence::Removed)?;
        }
        if self.pauses()?.is_open() && !self.layout.is_paused() { self.write_pause_file() } else { Ok(()) }
    }

    pub(super) fn pauses(&self) -> Result<Pauses> {
        Ok(self.memory()?.fact()?.unwrap_or_default())
    }

    fn write_pause_file(&self) -> Result<()> {
        Ok(files::write_own(&self.layout.pause_file(), b"ctx is off for this project until `ctx resume`.\n")?)
    }
}
