//! Stores turns, withholds them, and deletes sessions.

use std::collections::BTreeSet;

use ctx_agents::Agent;
use ctx_agents::sessions::{Session, Turn};
use ctx_pages::ContentHash;
use ctx_pages::text::{clip, one_line};
use jiff::Timestamp;
use rusqlite::params;

use super::{Parsed, SessionNumber, Slot, count_in};
use crate::Result;
use crate::memory::{json_in, to_json};

const OPENING_BYTES: usize = 120;

impl Parsed<'_> {
    /// The session's number, which is new if the session is.
    pub fn admit(&self, agent: Agent, id: &str) -> Result<SessionNumber> {
        let find = || {
            self.rows(
                "SELECT number FROM parsed_sessions WHERE id = ? AND agent = ?",
                [id, agent.id()],
                |row| row.get(0),
            )
        };
        if let Some(number) = find()?.pop() {
            return Ok(SessionNumber(number));
        }
        self.execute("INSERT INTO parsed_sessions (id, agent) VALUES (?, ?)", [id, agent.id()])?;
        Ok(SessionNumber(self.memory.connection.last_insert_rowid()))
    }

    /// How many stored turns come before the first one that the agent still has.
    ///
    /// `first` is that turn's key, when the reading starts there.
    pub fn shift(&self, session: SessionNumber, first: Option<ContentHash>) -> Result<usize> {
        if let Some(key) = first {
            let update = "UPDATE parsed_sessions SET shift = coalesce(
                (SELECT min(position) FROM parsed_turns WHERE session = ?1 AND key = ?2), shift) WHERE number = ?1";
            self.execute(update, params![session.0, key.0])?;
        }
        Ok(self.rows("SELECT shift FROM parsed_sessions WHERE number = ?", [session.0], |row| {
            count_in(row, 0)
        })?[0])
    }

    /// How many stored turns the agent has lost just before this one, going by where it is stored.
    /// They are kept, and the session's shift grows by as many.
    pub fn skip_lost(&self, slot: Slot) -> Result<usize> {
        let select = "SELECT position - ?3 FROM parsed_turns WHERE key = ?2 AND +session = ?1 AND position >= ?3 ORDER BY 1";
        let values = params![slot.session.0, slot.key.0, slot.position as i64];
        let lost = self.rows(select, values, |row| count_in(row, 0))?.first().copied().unwrap_or(0);
        if lost > 0 {
            self.execute(
                "UPDATE parsed_sessions SET shift = shift + ? WHERE number = ?",
                [lost as i64, slot.session.0],
            )?;
        }
        Ok(lost)
    }

    pub fn holds(&self, slot: Slot, turn: &Turn) -> Result<bool> {
        let select = "SELECT json FROM parsed_turns WHERE session = ? AND position = ? AND key = ?";
        let stored = self.rows(select, params![slot.session.0, slot.position as i64, slot.key.0], |row| {
            json_in::<Turn>(row, 0)
        })?;
        Ok(stored.first() == Some(turn))
    }

    pub fn has_tombstone(&self, key: ContentHash) -> Result<bool> {
        self.exists("SELECT 1 FROM turn_tombstones WHERE key = ?", [key.0])
    }

    pub fn put(&self, slot: Slot, turn: &Turn) -> Result<()> {
        self.vacate(slot)?;
        let insert = "INSERT INTO parsed_turns (session, position, key, json, revision)
            VALUES (?1, ?2, ?3, ?4, (SELECT revision FROM parsed_sessions WHERE number = ?1))
            ON CONFLICT DO UPDATE SET json = ?4, revision = excluded.revision";
        self.execute(
            insert,
            params![slot.session.0, slot.position as i64, slot.key.0, self.memory.run(|_| to_json(turn))?],
        )?;
        for (files, is_written) in [(&turn.files_read, false), (&turn.files_written, true)] {
            for file in files {
                let values = params![slot.session.0, slot.position as i64, file, is_written];
                self.execute("REPLACE INTO touched_files VALUES (?, ?, ?, ?)", values)?;
            }
        }
        self.revise_holders(slot.key.0)
    }

    /// Makes sure that the turn is never written. What was stored of it earlier stays as it is.
    pub fn withhold(&self, slot: Slot) -> Result<()> {
        self.vacate(slot)?;
        self.execute("INSERT OR IGNORE INTO turn_tombstones VALUES (?)", [slot.key.0])?;
        // The agent may name the session after what was withheld, so its title is fixed from here on.
        self.execute("UPDATE parsed_sessions SET has_gaps = TRUE WHERE number = ?", [slot.session.0])
            .map(drop)
    }

    /// Deletes the turns from `position` on.
    pub fn truncate(&self, session: SessionNumber, position: usize) -> Result<()> {
        self.delete_turns("session = ? AND position >= ?", [session.0, position as i64])
    }

    /// Stores what is known of the session itself. `seen` stands in for its last activity if its turns have no times.
    pub fn describe(&self, number: SessionNumber, session: &Session, seen: Option<Timestamp>) -> Result<()> {
        let update = "UPDATE parsed_sessions SET cwd = ?2, created = ?3, forked_from = ?4,
            title = iif(has_gaps, title, coalesce(?5, title)), started = coalesce(?3, started, ?6), active = coalesce(?6, active, ?3)
            WHERE number = ?1";
        let [created, seen] = [session.started, seen].map(|time| time.map(Timestamp::as_microsecond));
        let cwd = session.cwd.to_string_lossy();
        self.execute(update, params![number.0, cwd, created, session.forked_from, session.title, seen])?;
        self.summarize(number)
    }

    pub fn mark_distilled(&self, session: SessionNumber, through_turn: usize) -> Result<()> {
        let update = "UPDATE parsed_turns SET is_distilled = TRUE WHERE session = ? AND position < ? AND NOT is_distilled";
        self.execute(update, [session.0, through_turn as i64]).map(drop)
    }

    /// Deletes a session for good: its id is never taken in again, and its own turns leave its forks too.
    pub fn remove(&self, id: &str) -> Result<()> {
        let latest = "SELECT coalesce(max(number), 0) FROM parsed_sessions";
        self.execute(&format!("INSERT OR IGNORE INTO removed_sessions VALUES (?, ({latest}))"), [id])?;
        for number in self.rows("SELECT number FROM parsed_sessions WHERE id = ?", [id], |row| {
            row.get(0).map(SessionNumber)
        })? {
            self.erase_keys(&self.own_keys(number)?)?;
            self.delete_session(number)?;
        }
        Ok(())
    }

    /// Deletes what a session holds now. Its forks keep their copies, and turns that it gains later are new.
    pub fn expire(&self, session: SessionNumber) -> Result<()> {
        self.execute(
            "INSERT OR IGNORE INTO turn_tombstones SELECT key FROM parsed_turns WHERE session = ?",
            [session.0],
        )?;
        self.delete_session(session)
    }

    pub fn is_removed(&self, id: &str) -> Result<bool> {
        self.exists("SELECT 1 FROM removed_sessions WHERE id = ?", [id])
    }

    pub fn removed(&self) -> Result<Vec<String>> {
        self.rows("SELECT id FROM removed_sessions", [], |row| row.get(0))
    }

    /// Keeps a turn of a removed session out of that session's forks. True if one of them had it already.
    ///
    /// A session that was here at the removal and still has the turn is where the removed one got it from.
    pub fn disown(&self, removed_id: &str, key: ContentHash) -> Result<bool> {
        let holders =
            "SELECT session <= latest_number FROM parsed_turns, removed_sessions WHERE key = ? AND id = ?";
        let are_older: Vec<bool> = self.rows(holders, params![key.0, removed_id], |row| row.get(0))?;
        if are_older.contains(&true) {
            return Ok(false);
        }
        self.erase_keys(&[key.0])?;
        Ok(!are_older.is_empty())
    }

    fn erase_keys(&self, keys: &[[u8; 16]]) -> Result<()> {
        let update = "UPDATE parsed_sessions SET has_gaps = TRUE, title = NULL, revision = revision + 1
            WHERE number IN (SELECT session FROM parsed_turns WHERE key = ?) RETURNING number";
        let mut holders = BTreeSet::new();
        for key in keys {
            self.execute("INSERT OR IGNORE INTO turn_tombstones VALUES (?)", [key])?;
            holders.extend(self.rows(update, [key], |row| row.get(0).map(SessionNumber))?);
            self.execute("DELETE FROM parsed_turns WHERE key = ?", [key])?;
        }
        holders.into_iter().try_for_each(|holder| self.summarize(holder))
    }

    fn delete_session(&self, session: SessionNumber) -> Result<()> {
        self.truncate(session, 0)?;
        self.execute("DELETE FROM parsed_sessions WHERE number = ?", [session.0]).map(drop)
    }

    /// Deletes whichever other turn is in the slot.
    fn vacate(&self, slot: Slot) -> Result<()> {
        self.delete_turns(
            "session = ? AND position = ? AND key != ?",
            params![slot.session.0, slot.position as i64, slot.key.0],
        )
    }

    // These two run for every turn, and `RETURNING` or `IN` would build a temporary table each time.

    fn delete_turns(&self, condition: &str, values: impl rusqlite::Params) -> Result<()> {
        let select = format!("SELECT rowid, key FROM parsed_turns WHERE {condition}");
        for (row, key) in self.rows(&select, values, |row| Ok((row.get::<_, i64>(0)?, row.get(1)?)))? {
            self.revise_holders(key)?;
            self.execute("DELETE FROM parsed_turns WHERE rowid = ?", [row])?;
        }
        Ok(())
    }

    fn revise_holders(&self, key: [u8; 16]) -> Result<()> {
        for session in
            self.rows("SELECT session FROM parsed_turns WHERE key = ?", [key], |row| row.get::<_, i64>(0))?
        {
            self.execute("UPDATE parsed_sessions SET revision = revision + 1 WHERE number = ?", [session])?;
        }
        Ok(())
    }

    /// Copies into the session's row what a listing needs from its turns.
    fn summarize(&self, session: SessionNumber) -> Result<()> {
        let end = |order| {
            let select =
                format!("SELECT json FROM parsed_turns WHERE session = ? ORDER BY position {order} LIMIT 1");
            self.rows(&select, [session.0], |row| json_in::<Turn>(row, 0))
                .map(|mut turn| turn.pop().unwrap_or_default())
        };
        let (first, last) = (end("ASC")?, end("DESC")?);
        let update = "UPDATE parsed_sessions SET turns = (SELECT count(*) FROM parsed_turns WHERE session = ?1),
            opening = ?2, branch = ?3, started = coalesce(?4, started), active = coalesce(?5, active) WHERE number = ?1";
        let [started, active] = [first.started, last.ended].map(|time| time.map(Timestamp::as_microsecond));
        let opening = clip(&one_line(&first.prompt), OPENING_BYTES).into_owned();
        self.execute(update, params![session.0, opening, last.branch, started, active]).map(drop)
    }
}
