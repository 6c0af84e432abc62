//! Lists parsed sessions and gives their turns.

use std::ops::ControlFlow;

use ctx_agents::Agent;
use ctx_agents::sessions::Turn;
use jiff::Timestamp;
use rusqlite::{Params, params};

use super::{Parsed, SessionNumber, count_in, time_in};
use crate::Result;
use crate::index::Stamp;
use crate::memory::{json_in, unreadable};

#[derive(Debug, Clone, PartialEq)]
pub struct ParsedSession {
    pub number: SessionNumber,
    /// Grows whenever one of its turns changes, goes, or becomes or stops being a copy.
    pub revision: i64,
    pub agent: Agent,
    /// The agent's own id.
    pub id: String,
    pub cwd: String,
    pub forked_from: Option<String>,
    /// The agent's name for the session, else the start of its first prompt.
    pub title: String,
    pub is_named: bool,
    pub branch: Option<String>,
    pub started: Timestamp,
    pub last_active: Timestamp,
    pub turns: usize,
}

#[derive(Debug, Clone, PartialEq)]
pub struct StoredTurn {
    /// Counts from 1. Turns that were withheld leave gaps.
    pub number: usize,
    /// The session that has the original, if this is a fork's copy. Whatever spans sessions leaves copies out.
    pub copy_of: Option<String>,
    pub turn: Turn,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Touch {
    pub session: SessionNumber,
    pub turn: usize,
    pub is_written: bool,
}

/// Of the sessions that hold a turn, the one in which it was said.
const ORIGIN: &str = "
    SELECT nullif(number, turn.session) FROM parsed_turns AS other JOIN parsed_sessions ON number = other.session
    WHERE other.key = turn.key ORDER BY forked_from IS NOT NULL, created IS NULL, created, number LIMIT 1";

impl Parsed<'_> {
    /// The sessions that were active at `since` or later, the latest first.
    pub fn active_since(&self, since: Timestamp, most: usize) -> Result<Vec<ParsedSession>> {
        self.sessions("active >= ?2", params![i64::try_from(most).unwrap_or(-1), since.as_microsecond()])
    }

    /// One session, unless two agents chose the same id.
    pub fn with_id(&self, id: &str) -> Result<Vec<ParsedSession>> {
        self.sessions("id = ?2", params![-1, id])
    }

    pub fn count(&self, agent: Agent) -> Result<usize> {
        let count = "SELECT count(*) FROM parsed_sessions WHERE agent = ? AND turns > 0";
        Ok(self.rows(count, [agent.id()], |row| count_in(row, 0))?[0])
    }

    /// Gives `visit` the turns from the one numbered `first` on, one at a time, until it breaks off.
    pub fn each_turn(
        &self,
        session: SessionNumber,
        first: usize,
        mut visit: impl FnMut(StoredTurn) -> ControlFlow<()>,
    ) -> Result<()> {
        let select = format!(
            "SELECT position + 1, (SELECT id FROM parsed_sessions WHERE number = ({ORIGIN})), json
             FROM parsed_turns AS turn WHERE session = ? AND position >= ? - 1 ORDER BY position"
        );
        self.memory.run(|db| {
            let mut select = db.prepare_cached(&select)?;
            let mut rows = select.query([session.0, i64::try_from(first).unwrap_or(i64::MAX)])?;
            while let Some(row) = rows.next()? {
                let turn =
                    StoredTurn { number: count_in(row, 0)?, copy_of: row.get(1)?, turn: json_in(row, 2)? };
                if visit(turn).is_break() {
                    break;
                }
            }
            Ok(())
        })
    }

    /// The numbers of the session's turns, in order.
    pub fn turn_numbers(&self, session: SessionNumber) -> Result<Vec<usize>> {
        self.rows(
            "SELECT position + 1 FROM parsed_turns WHERE session = ? ORDER BY position",
            [session.0],
            |row| count_in(row, 0),
        )
    }

    /// The number of each turn that was first said in the session, with a stamp of what it holds.
    pub fn turn_stamps(&self, session: SessionNumber) -> Result<Vec<(usize, Stamp)>> {
        let select = format!(
            "SELECT position + 1, key, revision FROM parsed_turns AS turn
             WHERE session = ? AND ({ORIGIN}) IS NULL ORDER BY position"
        );
        self.rows(&select, [session.0], |row| {
            Ok((count_in(row, 0)?, Stamp::of((row.get::<_, [u8; 16]>(1)?, row.get::<_, i64>(2)?))))
        })
    }

    /// The numbers of the turns that have not been distilled, here or in a session that shares them.
    pub fn undistilled(&self, session: SessionNumber) -> Result<Vec<usize>> {
        let select = "SELECT position + 1 FROM parsed_turns AS turn WHERE session = ?
            AND NOT EXISTS (SELECT 1 FROM parsed_turns WHERE key = turn.key AND is_distilled) ORDER BY position";
        self.rows(select, [session.0], |row| count_in(row, 0))
    }

    /// For each session that read or wrote `file` or anything below it, the turn that did so last. Writing outranks reading.
    pub fn touching(&self, file: &str) -> Result<Vec<Touch>> {
        // `0` is the character after `/`.
        let select = "SELECT session, position + 1, is_written, max(is_written * 1000000000 + position) FROM touched_files
            WHERE file = ?1 OR (file > ?1 || '/' AND file < ?1 || '0') GROUP BY session";
        self.rows(select, [file], |row| {
            Ok(Touch {
                session: SessionNumber(row.get(0)?),
                turn: count_in(row, 1)?,
                is_written: row.get(2)?,
            })
        })
    }

    pub fn numbered(&self, session: SessionNumber) -> Result<Option<ParsedSession>> {
        Ok(self.sessions("number = ?2", params![1, session.0])?.pop())
    }

    /// The keys of the turns that were first said in this session.
    pub(super) fn own_keys(&self, session: SessionNumber) -> Result<Vec<[u8; 16]>> {
        let select = format!("SELECT key FROM parsed_turns AS turn WHERE session = ? AND ({ORIGIN}) IS NULL");
        self.rows(&select, [session.0], |row| row.get(0))
    }

    fn sessions(&self, condition: &str, values: impl Params) -> Result<Vec<ParsedSession>> {
        let select = format!(
            "SELECT number, revision, agent, id, cwd, forked_from, coalesce(title, opening, ''), branch, started, active, turns,
             title IS NOT NULL
             FROM parsed_sessions WHERE turns > 0 AND {condition} ORDER BY active DESC, number DESC LIMIT ?1"
        );
        self.rows(&select, values, |row| {
            Ok(ParsedSession {
                number: SessionNumber(row.get(0)?),
                revision: row.get(1)?,
                agent: row.get_ref(2)?.as_str()?.parse().map_err(|error| unreadable(2, error))?,
                id: row.get(3)?,
                cwd: row.get(4)?,
                forked_from: row.get(5)?,
                title: row.get(6)?,
                is_named: row.get(11)?,
                branch: row.get(7)?,
                started: time_in(row, 8)?,
                last_active: time_in(row, 9)?,
                turns: count_in(row, 10)?,
            })
        })
    }
}
