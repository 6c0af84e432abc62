//! Changes one session's files, under the lock.

use std::fs::{self, File};
use std::path::PathBuf;

use super::{Buffers, PROMPTS, Record, SUPERSEDED, SessionId, TURNS, Truncation, lines};
use crate::files::{self, Lock, own_file};
use crate::{IoContext, Result};

const MOST_RECORDS: usize = 500;
const DROPPED_AT_ONCE: usize = 100;

/// A session's buffer and sidecars, held for writing.
#[derive(Debug)]
pub struct Buffer<'a> {
    buffers: &'a Buffers,
    session: &'a SessionId,
    _lock: Lock,
}

impl<'a> Buffer<'a> {
    pub(super) fn new(buffers: &'a Buffers, session: &'a SessionId, lock: Lock) -> Self {
        Buffer { buffers, session, _lock: lock }
    }

    /// The turns that have a prompt and no reply yet, oldest first.
    pub fn waiting(&self) -> Result<Vec<Record>> {
        lines::read_all(&self.file(PROMPTS))
    }

    pub fn add_waiting(&self, prompt: Record) -> Result<()> {
        lines::append(&self.file(PROMPTS), &[prompt]).map(drop)
    }

    pub fn set_waiting(&self, prompts: &[Record]) -> Result<()> {
        lines::replace(&self.file(PROMPTS), prompts)
    }

    pub fn set_superseded(&self, superseded: bool) -> Result<()> {
        let path = self.file(SUPERSEDED);
        if superseded {
            own_file().write(true).create(true).truncate(true).open(&path).map(drop).during("write", &path)
        } else {
            files::remove(&path)
        }
    }

    /// The session's latest turn, pending or archived.
    pub fn last(&self) -> Result<Option<Record>> {
        match lines::find_last(&self.file(TURNS), 1, |_| true)? {
            None => self.buffers.last_archived(self.session),
            last => Ok(last),
        }
    }

    /// The latest of the last `reach` pending turns that has this id.
    pub fn find_recent(&self, turn_id: &str, reach: usize) -> Result<Option<Record>> {
        lines::find_last(&self.file(TURNS), reach, |record| record.turn_id.as_deref() == Some(turn_id))
    }

    /// Adds `turns`, numbered on from `last`, which is what [`Buffer::last`] gave.
    pub fn append(&self, last: Option<&Record>, mut turns: Vec<Record>) -> Result<()> {
        if turns.is_empty() {
            return Ok(());
        }
        let mut number = last.map_or(0, |last| last.turn);
        for record in &mut turns {
            number = number.saturating_add(1);
            record.turn = number;
        }
        let path = self.file(TURNS);
        if !self.would_overflow(number)? {
            return lines::append(&path, &turns).map(drop);
        }
        let mut records = lines::read_all(&path)?;
        records.append(&mut turns);
        while records.len() > MOST_RECORDS {
            drop_oldest(&mut records);
        }
        lines::replace(&path, &records)
    }

    /// Replaces the pending record that has the same turn number. This rewrites the file.
    pub fn amend(&self, amended: Record) -> Result<()> {
        let path = self.file(TURNS);
        let mut records: Vec<Record> = lines::read_all(&path)?;
        if let Some(record) = records.iter_mut().rfind(|record| record.turn == amended.turn) {
            *record = amended;
        }
        lines::replace(&path, &records)
    }

    pub(super) fn archive(&self, through_turn: u64) -> Result<()> {
        let path = self.file(TURNS);
        let (moved, kept): (Vec<_>, Vec<_>) =
            lines::read_all::<Record>(&path)?.into_iter().partition(|record| record.turn <= through_turn);
        if moved.is_empty() {
            return Ok(());
        }
        let modified = fs::metadata(&path).and_then(|file| file.modified()).during("read", &path)?;

        // A process that was killed between the two writes below has copied some of these already.
        let last_archived = self.buffers.last_archived(self.session)?;
        let copied = moved.iter().position(|record| Some(record) == last_archived.as_ref());
        let archive = self.buffers.archive_file(self.session);
        self.buffers.create_in_store(&self.buffers.archive_folder())?;
        let appended = lines::append(&archive, &moved[copied.map_or(0, |index| index + 1)..])?;
        appended.sync_all().during("write", &archive)?;
        lines::replace(&path, &kept)?;

        if kept.is_empty() {
            return Ok(());
        }
        // A buffer's age is that of its last turn.
        let file = File::options().write(true).open(&path);
        file.and_then(|file| file.set_modified(modified)).during("write", &path)
    }

    /// Turns are numbered in order, so the two ends of a buffer tell its size without reading it all.
    fn would_overflow(&self, last_turn: u64) -> Result<bool> {
        if last_turn < MOST_RECORDS as u64 {
            return Ok(false);
        }
        let start = lines::read_start(&self.file(TURNS))?;
        let Some(markers) = start.iter().position(Record::is_turn) else { return Ok(false) };
        Ok(last_turn.saturating_sub(start[markers].turn) >= (MOST_RECORDS - markers) as u64)
    }

    fn file(&self, extension: &str) -> PathBuf {
        self.buffers.file(self.session, extension)
    }
}

/// Replaces the oldest turns, and any marker before them, with one marker.
fn drop_oldest(records: &mut Vec<Record>) {
    let markers = records.iter().take_while(|record| !record.is_turn()).count();
    let end = records.len().min(markers + DROPPED_AT_ONCE);
    let turns_in = |record: &Record| record.truncated.as_ref().map_or(1, |earlier| earlier.dropped);
    let dropped = records[..end].iter().map(turns_in).fold(0, u64::saturating_add);
    let truncated = Some(Truncation { dropped, reason: "buffer_cap".to_owned() });
    let marker = Record { ts: records[end - 1].ts, truncated, ..Record::default() };
    records.splice(..end, [marker]);
}
