//! Purges a leaked secret for the team, and drops this machine's copies of those that were purged.

use std::collections::BTreeSet;

use ctx_pages::PagePath;
use ctx_store::Fact;
use ctx_store::recall::Shelf;
use ctx_sync::{DiskReplica, Engine, HttpRemote};
use serde::{Deserialize, Serialize};

use crate::{Error, Project, Result};

/// The last purge whose text is gone from the bytes of this machine's databases.
#[derive(PartialEq, Serialize, Deserialize)]
struct Erased(String);

impl Fact for Erased {
    const NAME: &'static str = "purge_erased";
}

impl Project {
    /// The remote, if it can purge.
    pub fn purging_server(&self) -> Result<HttpRemote> {
        match self.server() {
            Err(Error::NeedsServer) => Err(Error::PurgeOnGit),
            server => server,
        }
    }

    /// Drops the copies of purged secrets now, without a push or a pull. Returns the pages that were rewritten.
    pub fn drop_purged(&self) -> Result<BTreeSet<PagePath>> {
        self.syncing(&mut self.engine()?, |engine| Ok(engine.ask_for_purges(&self.server()?)?))
    }

    /// Runs `exchange`, from which the engine may learn of a purge even if it then fails.
    pub(crate) fn syncing<'r, T>(
        &self,
        engine: &mut Engine<DiskReplica<'r>>,
        exchange: impl FnOnce(&mut Engine<DiskReplica<'r>>) -> Result<T>,
    ) -> Result<T> {
        let outcome = exchange(engine);
        self.erase_purged(engine).and(outcome)
    }

    /// Takes what the engine has scrubbed out of free space and caches too.
    fn erase_purged(&self, engine: &Engine<DiskReplica>) -> Result<()> {
        let memory = self.memory()?;
        if let Some(latest) = engine.purges().last().map(|purge| Erased(purge.id.clone()))
            && memory.fact()?.as_ref() != Some(&latest)
        {
            memory.erase_free_space()?;
            let recalled = memory.recall_files();
            recalled.discard(Shelf::Pages)?;
            // A brief may have cut the secret short, so every text that drew on a page goes.
            recalled.erase_texts(|given| !given.pages.is_empty())?;
            memory.set_fact(&latest)?;
        }
        Ok(())
    }
}
