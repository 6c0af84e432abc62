//! How far each source has been read. It changes together with the turns, so a scan that is killed loses nothing.

use std::collections::HashMap;

use ctx_agents::Agent;
use ctx_agents::sessions::Bookmark;
use rusqlite::params;

use super::{Parsed, count_in};
use crate::Result;
use crate::memory::to_json;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct SourceState {
    pub stamp: String,
    pub not_understood: usize,
    pub damage: Option<String>,
}

impl Parsed<'_> {
    /// By name.
    pub fn sources(&self, agent: Agent) -> Result<HashMap<String, SourceState>> {
        let select = "SELECT name, stamp, not_understood, damage FROM scanned_sources WHERE agent = ?";
        let rows = self.rows(select, [agent.id()], |row| {
            Ok((
                row.get(0)?,
                SourceState { stamp: row.get(1)?, not_understood: count_in(row, 2)?, damage: row.get(3)? },
            ))
        })?;
        Ok(HashMap::from_iter(rows))
    }

    /// A bookmark is only a shortcut, so one that cannot be understood is none.
    pub fn bookmark(&self, agent: Agent, name: &str) -> Result<Option<Bookmark>> {
        let select = "SELECT bookmark FROM scanned_sources WHERE agent = ? AND name = ?";
        let json: Vec<Option<String>> = self.rows(select, [agent.id(), name], |row| row.get(0))?;
        Ok(json.iter().flatten().find_map(|json| serde_json::from_str(json).ok()))
    }

    pub fn put_source(
        &self,
        agent: Agent,
        name: &str,
        state: &SourceState,
        bookmark: Option<&Bookmark>,
    ) -> Result<()> {
        let bookmark = self.memory.run(|_| bookmark.map(to_json).transpose())?;
        let values =
            params![agent.id(), name, state.stamp, state.not_understood as i64, state.damage, bookmark];
        self.execute("REPLACE INTO scanned_sources VALUES (?, ?, ?, ?, ?, ?)", values).map(drop)
    }

    /// A bookmark names its session's folder and branch.
    pub fn forget_bookmarks(&self) -> Result<()> {
        self.execute("UPDATE scanned_sources SET bookmark = NULL", []).map(drop)
    }
}
