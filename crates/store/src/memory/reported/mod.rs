//! Sessions that agents reported, with every revision, and their threads.

mod records;

use rusqlite::{OptionalExtension, Params, TransactionBehavior, params};
use serde::de::DeserializeOwned;

use super::parsed::Parsed;
use super::{Memory, json_in, to_json};
use crate::recall::Shelf;
use crate::{Error, Result};
pub use records::{Artifact, Digest, Door, ReportedSession, Reporter, Revision, Thread, Trigger};

/// A session's row points at its latest revision. The transcript comes last, so a listing never reads it.
pub(super) const TABLES: &str = "
    CREATE TABLE reported_sessions (
        id TEXT PRIMARY KEY, revision INTEGER NOT NULL, updated INTEGER NOT NULL,
        session_id TEXT NOT NULL, native_id TEXT, continues_from TEXT, thread TEXT
    ) STRICT;
    CREATE INDEX reported_by_time ON reported_sessions (updated, id);
    CREATE INDEX reported_by_session_id ON reported_sessions (session_id);
    CREATE INDEX reported_by_native_id ON reported_sessions (native_id);
    CREATE INDEX reported_by_predecessor ON reported_sessions (continues_from);
    CREATE INDEX reported_by_thread ON reported_sessions (thread, updated, id);
    CREATE TABLE reported_revisions (
        id TEXT NOT NULL, revision INTEGER NOT NULL, json TEXT NOT NULL, transcript TEXT,
        PRIMARY KEY (id, revision)
    ) STRICT;
    CREATE TABLE threads (key TEXT PRIMARY KEY, json TEXT NOT NULL) STRICT;
";

/// The reported sessions as they are at one instant. Every list of sessions has the newest first.
pub struct Reports<'a> {
    memory: &'a Memory,
}

impl Memory {
    pub fn read_reports<T, E: From<Error>>(
        &self,
        work: impl FnOnce(&Reports) -> Result<T, E>,
    ) -> Result<T, E> {
        self.transaction(TransactionBehavior::Deferred, || work(&Reports { memory: self }))
    }

    /// Runs `work` with no other writer in between. If it fails, nothing has changed.
    pub fn change_reports<T, E: From<Error>>(
        &self,
        work: impl FnOnce(&Reports) -> Result<T, E>,
    ) -> Result<T, E> {
        let outcome = self.transaction(TransactionBehavior::Immediate, || work(&Reports { memory: self }))?;
        self.outdate(Shelf::Reports)?;
        Ok(outcome)
    }
}

impl Reports<'_> {
    /// The parsed sessions, at the same instant.
    pub fn parsed(&self) -> Parsed<'_> {
        Parsed { memory: self.memory }
    }

    pub fn newest(&self, most: usize) -> Result<Vec<ReportedSession>> {
        self.sessions("TRUE", most, [])
    }

    pub fn session(&self, id: &str) -> Result<Option<ReportedSession>> {
        Ok(self.sessions("id = ?", 1, [id])?.pop())
    }

    /// The sessions that go by `name`, as our id or as their harness's.
    pub fn named(&self, name: &str) -> Result<Vec<ReportedSession>> {
        self.sessions("id = ?1 OR session_id = ?1 OR native_id = ?1", usize::MAX, [name])
    }

    /// The sessions that say they continue this one.
    pub fn successors(&self, of: &ReportedSession) -> Result<Vec<ReportedSession>> {
        self.sessions("continues_from IN (?, ?, ?)", usize::MAX, params![of.id, of.session_id, of.native_id])
    }

    pub fn in_thread(&self, title: &str, most: usize) -> Result<Vec<ReportedSession>> {
        self.sessions("thread = ?", most, [Thread::key(title)])
    }

    pub fn count_in_thread(&self, title: &str) -> Result<usize> {
        let count = "SELECT count(*) FROM reported_sessions WHERE thread = ?";
        self.memory
            .run(|db| db.prepare_cached(count)?.query_row([Thread::key(title)], |row| row.get::<_, u32>(0)))
            .map(|count| count as usize)
    }

    /// Oldest first.
    pub fn revisions(&self, id: &str) -> Result<Vec<Revision>> {
        self.memory.run(|db| {
            db.prepare_cached(
                "SELECT json, transcript FROM reported_revisions WHERE id = ? ORDER BY revision",
            )?
            .query_map([id], |row| Ok(Revision { session: json_in(row, 0)?, transcript: row.get(1)? }))?
            .collect()
        })
    }

    /// The transcript that came last.
    pub fn transcript(&self, id: &str) -> Result<Option<String>> {
        let select = "SELECT transcript FROM reported_revisions WHERE id = ? AND transcript IS NOT NULL ORDER BY revision DESC";
        self.memory.run(|db| db.query_row(select, [id], |row| row.get(0)).optional())
    }

    /// Stores `session` as its latest revision. One that is stored again keeps its transcript.
    pub fn put(&self, session: &ReportedSession, transcript: Option<&str>) -> Result<()> {
        let ReportedSession { id, revision, session_id, native_id, continues_from, .. } = session;
        self.execute(
            "INSERT INTO reported_revisions VALUES (?1, ?2, ?3, ?4) ON CONFLICT DO UPDATE SET json = ?3",
            params![id, revision, self.memory.run(|_| to_json(session))?, transcript],
        )?;
        let (updated, thread) =
            (session.updated_at.as_microsecond(), session.thread.as_deref().map(Thread::key));
        self.execute(
            "REPLACE INTO reported_sessions VALUES (?, ?, ?, ?, ?, ?, ?)",
            params![id, revision, updated, session_id, native_id, continues_from, thread],
        )
    }

    /// Deletes a session with its revisions. The bytes go with [`Memory::erase_free_space`].
    pub fn remove(&self, id: &str) -> Result<()> {
        self.execute("DELETE FROM reported_revisions WHERE id = ?", [id])?;
        self.execute("DELETE FROM reported_sessions WHERE id = ?", [id])
    }

    /// Also deletes its thread, if no other session is in it.
    pub fn remove_with_thread(&self, id: &str) -> Result<()> {
        let thread = self.session(id)?.and_then(|session| session.thread);
        self.remove(id)?;
        thread.map_or(Ok(()), |title| self.remove_thread_if_empty(&title))
    }

    pub fn threads(&self) -> Result<Vec<Thread>> {
        self.select("SELECT json FROM threads ORDER BY key", [])
    }

    pub fn thread(&self, title: &str) -> Result<Option<Thread>> {
        Ok(self.select("SELECT json FROM threads WHERE key = ?", [Thread::key(title)])?.pop())
    }

    pub fn put_thread(&self, thread: &Thread) -> Result<()> {
        let json = self.memory.run(|_| to_json(thread))?;
        self.execute("REPLACE INTO threads VALUES (?, ?)", [Thread::key(&thread.title), json])
    }

    pub fn remove_thread_if_empty(&self, title: &str) -> Result<()> {
        let delete = "DELETE FROM threads WHERE key = ?1 AND NOT EXISTS (SELECT 1 FROM reported_sessions WHERE thread = ?1)";
        self.execute(delete, [Thread::key(title)])
    }

    fn sessions(&self, condition: &str, most: usize, values: impl Params) -> Result<Vec<ReportedSession>> {
        let most = i64::try_from(most).unwrap_or(i64::MAX);
        let select = format!(
            "SELECT json FROM reported_sessions JOIN reported_revisions USING (id, revision)
             WHERE {condition} ORDER BY updated DESC, id DESC LIMIT {most}"
        );
        self.select(&select, values)
    }

    fn select<T: DeserializeOwned>(&self, sql: &str, values: impl Params) -> Result<Vec<T>> {
        self.memory.run(|db| db.prepare_cached(sql)?.query_map(values, |row| json_in(row, 0))?.collect())
    }

    fn execute(&self, sql: &str, values: impl Params) -> Result<()> {
        self.memory.run(|db| db.prepare_cached(sql)?.execute(values).map(drop))
    }
}
