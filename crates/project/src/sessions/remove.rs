//! Erases sessions, when asked to or when they have outlived the retention period.

use std::collections::BTreeMap;
use std::num::NonZeroU32;

use ctx_store::Config;
use ctx_store::brought::is_brought;
use ctx_store::buffers::{Buffers, Fence, SessionId};
use jiff::{SignedDuration, Timestamp};

use super::Reread;
use super::read::pick;
use crate::{Project, Result};

#[derive(Clone, Copy, PartialEq)]
enum Cause {
    /// The session never comes back.
    Asked,
    /// What it holds never comes back, but it may be resumed.
    Age,
}

impl Project {
    /// Erases the session with this id, or the only one whose id starts with it, and returns its id.
    pub fn remove_session(&self, id: &str) -> Result<String> {
        self.scan_sessions(Reread::Changed)?;
        let id = pick(self.last_activity()?.into_keys().collect(), id.trim(), |id| id)?;
        self.erase_sessions(std::slice::from_ref(&id), Cause::Asked)?;
        Ok(id)
    }

    /// Erases the sessions that were last active before `time`, and returns their ids.
    pub fn remove_sessions_before(&self, time: Timestamp) -> Result<Vec<String>> {
        self.scan_sessions(Reread::Changed)?;
        self.erase_before(time, Cause::Asked)
    }

    /// For how many days a session is kept after its last activity. `None` is for ever.
    pub fn retention_days(&self) -> Result<Option<NonZeroU32>> {
        Ok(Config::load(&self.layout)?.retention_days)
    }

    /// The period, for telling a person. One that is set and would not be applied is an error.
    pub fn retention_in_force(&self) -> Result<Option<NonZeroU32>> {
        let file = self.layout.config_file();
        match self.retention_days()? {
            Some(_) if is_brought(&file) => Err(crate::Error::CommittedRetention(file)),
            days => Ok(days),
        }
    }

    /// Returns how many sessions that erased at once.
    pub fn set_retention_days(&self, days: Option<NonZeroU32>) -> Result<usize> {
        self.change_config(|config| config.retention_days = days)?;
        Ok(self.scan_sessions(Reread::Changed)?.expired)
    }

    pub(super) fn expire_sessions(&self) -> Result<usize> {
        let period =
            self.retention_days()?.map(|days| SignedDuration::from_hours(24 * i64::from(days.get())));
        let Some(cutoff) = period.and_then(|period| Timestamp::now().checked_sub(period).ok()) else {
            return Ok(0);
        };
        Ok(self.erase_before(cutoff, Cause::Age)?.len())
    }

    fn erase_before(&self, time: Timestamp, cause: Cause) -> Result<Vec<String>> {
        let old: Vec<_> = self
            .last_activity()?
            .into_iter()
            .filter(|(_, active)| *active < time)
            .map(|(id, _)| id)
            .collect();
        // A pull of the code can replace the settings, and whoever committed them has no say over the memory.
        if !old.is_empty() && cause == Cause::Age && is_brought(&self.layout.config_file()) {
            return Ok(Vec::new());
        }
        if !old.is_empty() {
            self.erase_sessions(&old, cause)?;
        }
        Ok(old)
    }

    /// Of every session by its id, including those that only a hook has seen.
    fn last_activity(&self) -> Result<BTreeMap<String, Timestamp>> {
        let mut buffered = Buffers::new(&self.layout).last_writes()?;
        let mut activity = BTreeMap::new();
        for session in self.stored_sessions()? {
            let written = buffered.remove(&SessionId::new(&session.id)).and_then(|time| time.try_into().ok());
            let active = session.last_active().max(written.unwrap_or(Timestamp::MIN));
            // Of two sessions with one id, the later comes first.
            activity.entry(session.id).or_insert(active);
        }
        activity.extend(
            buffered.into_iter().map(|(id, time)| (id.to_string(), time.try_into().unwrap_or_default())),
        );
        Ok(activity)
    }

    /// The parsed session goes last, so that a removal which is cut short can be asked for again.
    fn erase_sessions(&self, ids: &[String], cause: Cause) -> Result<()> {
        let (memory, buffers, _lock) = (self.memory()?, Buffers::new(&self.layout), self.lock_sessions()?);
        for session in ids.iter().map(|id| SessionId::new(id)) {
            if cause == Cause::Asked {
                buffers.set_fence(&session, Fence::Removed)?;
            }
            buffers.erase(&session)?;
        }
        let revisions = memory.read_reports(|reports| {
            let mut revisions = Vec::new();
            for id in ids {
                for report in reports.named(id)? {
                    revisions.extend(reports.revisions(&report.id)?);
                }
            }
            Ok::<_, ctx_store::Error>(revisions)
        })?;
        // One person's retention period does not edit the team's pages.
        if cause == Cause::Asked && !revisions.is_empty() {
            self.withdraw_from_pages(&revisions)?;
        }
        let names = revisions.iter().flat_map(|revision| revision.session.names());
        memory.recall_files().erase_given(&ids.iter().cloned().chain(names).collect::<Vec<_>>())?;
        memory.change_reports(|reports| {
            revisions.iter().try_for_each(|revision| reports.remove_with_thread(&revision.session.id))
        })?;
        memory.change_parsed(|store| {
            for id in ids {
                match cause {
                    Cause::Asked => store.remove(id)?,
                    Cause::Age => {
                        store.with_id(id)?.iter().try_for_each(|session| store.expire(session.number))?
                    }
                }
            }
            store.forget_bookmarks()
        })?;
        Ok(memory.erase_free_space()?)
    }
}
