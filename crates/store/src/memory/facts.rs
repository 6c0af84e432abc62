//! Values that the memory holds once, each under its name.

use rusqlite::{Connection, OptionalExtension};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Memory, json_in, to_json};
use crate::{Result, SyncState};

/// A value that the memory holds once.
pub trait Fact: Serialize + DeserializeOwned {
    const NAME: &'static str;
}

/// A copy of the state, from which a store that was deleted is rebuilt.
impl Fact for SyncState {
    const NAME: &'static str = "sync_state";
}

impl Memory {
    pub fn fact<F: Fact>(&self) -> Result<Option<F>> {
        self.run(|db| read_fact(db))
    }

    pub fn set_fact<F: Fact>(&self, fact: &F) -> Result<()> {
        self.run(|db| write_fact(db, fact))
    }

    /// Changes a fact with no other writer in between.
    pub fn update_fact<F: Fact + Default>(&self, change: impl FnOnce(&mut F)) -> Result<()> {
        self.write(|db| {
            let mut fact = read_fact(db)?.unwrap_or_default();
            change(&mut fact);
            write_fact(db, &fact)
        })
    }
}

fn read_fact<F: Fact>(db: &Connection) -> rusqlite::Result<Option<F>> {
    db.query_row("SELECT json FROM facts WHERE name = ?", [F::NAME], |row| json_in(row, 0)).optional()
}

pub(super) fn write_fact<F: Fact>(db: &Connection, fact: &F) -> rusqlite::Result<()> {
    // An update writes only the pages of a large value that differ.
    db.execute(
        "INSERT INTO facts VALUES (?1, ?2) ON CONFLICT DO UPDATE SET json = ?2",
        [F::NAME, &to_json(fact)?],
    )
    .map(drop)
}
