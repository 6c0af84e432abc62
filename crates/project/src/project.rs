//! One project, opened for one command or tool call.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeMap;
use std::env;
use std::ffi::OsString;
use std::rc::Weak;
use std::sync::Arc;
use std::time::Duration;

use ctx_store::index::Index;
use ctx_store::{Layout, Memory, UserDirs};
use ctx_sync::{DiskReplica, Engine};

use crate::{Result, Warm};

/// Long enough for another process's push or pull of thousands of pages.
const SYNC_PATIENCE: Duration = Duration::from_secs(45);

/// What the process's environment says, read once at the edge.
#[derive(Clone)]
pub struct Environment {
    pub user: UserDirs,
    /// Agents let variables move their stores.
    pub variables: BTreeMap<OsString, OsString>,
    pub token: Option<String>,
    /// A person at a terminal can answer git's questions. Only the command line knows that.
    pub is_attended: bool,
    pub is_distill_disabled: bool,
    pub is_drift_disabled: bool,
}

impl Environment {
    pub fn from_process() -> Result<Environment> {
        let is_set = |name| env::var_os(name).is_some_and(|value| value == "1");
        Ok(Environment {
            user: UserDirs::from_environment()?,
            variables: env::vars_os().collect(),
            // Where it is not set, some agents pass on the placeholder that stands in their settings.
            token: env::var("CONTEXO_TOKEN")
                .ok()
                .filter(|token| !matches!(token.trim(), "" | "${CONTEXO_TOKEN}")),
            is_attended: false,
            is_distill_disabled: is_set("CONTEXO_DISTILL_DISABLE"),
            is_drift_disabled: is_set("CONTEXO_DRIFT_DISABLE"),
        })
    }
}

pub struct Project {
    pub(crate) layout: Layout,
    pub(crate) environment: Environment,
    pub(crate) warm: Option<Arc<Warm>>,
    /// The index that a call further up is working on.
    pub(crate) index_in_use: RefCell<Weak<Index>>,
    memory: OnceCell<Memory>,
}

impl Project {
    pub fn new(layout: Layout, environment: Environment) -> Project {
        Project { layout, environment, warm: None, index_in_use: RefCell::default(), memory: OnceCell::new() }
    }

    /// `warm` is this project's, from earlier calls.
    pub fn warmed(self, warm: Arc<Warm>) -> Project {
        Project { warm: Some(warm), ..self }
    }

    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    /// Opened on first use. Reading pages must work without it, as in an agent's sandbox.
    pub(crate) fn memory(&self) -> Result<&Memory> {
        if let Some(memory) = self.memory.get() {
            return Ok(memory);
        }
        let memory = ctx_store::open_memory(&self.layout, &self.environment.user)?;
        Ok(self.memory.get_or_init(|| memory))
    }

    /// For a call that only reads. Where the memory cannot be written, as in an agent's sandbox, this project gets
    /// a view of it whose changes are not kept.
    pub(crate) fn readable_memory(&self) -> Result<&Memory> {
        self.memory().or_else(|refusal| {
            let borrowed = ctx_store::borrow_memory(&self.layout, &self.environment.user)
                .ok()
                .flatten()
                .ok_or(refusal)?;
            Ok(self.memory.get_or_init(|| borrowed))
        })
    }

    /// The right to sync, once any other process has finished.
    pub(crate) fn engine(&self) -> Result<Engine<DiskReplica<'_>>> {
        self.engine_within(SYNC_PATIENCE)
    }

    pub(crate) fn engine_within(&self, patience: Duration) -> Result<Engine<DiskReplica<'_>>> {
        Ok(Engine::open(DiskReplica::open(&self.layout, self.memory()?, patience)?)?)
    }
}
