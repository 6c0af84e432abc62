//! Puts ctx into the settings of the user's agents, takes it out again, and says how things stand.
//!
//! What each agent's files look like is known to `ctx_agents::wiring`. This module chooses among
//! those files, decides which entries are ours, and does the reading and writing. A file that
//! cannot be edited costs only itself: its error is part of the result.

mod agent;
mod config_file;
mod git;
mod install;
mod machine;
mod program;
mod record;
mod status;
mod uninstall;

use std::path::{Path, PathBuf};

use ctx_agents::Agent;
use ctx_agents::wiring::{Flaw, Part, Reach, Site};
use ctx_store::{Checkout, Layout};

use self::agent::AgentWiring;
pub use self::machine::Machine;
pub use self::program::Runs;
use self::record::Record;
pub use self::status::{Entry, Location, State, Status};

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot understand {}: {flaw}. It is unchanged; mend it, then run this again", path.display())]
    Flawed { path: PathBuf, flaw: Flaw },
    #[error("{} is read-only. It is unchanged; make it writable, then run this again", path.display())]
    ReadOnly { path: PathBuf },
    #[error("{} is held by the agent as it saves its settings; run this again", lock.display())]
    Locked { lock: PathBuf },
    #[error("other MCP servers are called {}; rename one, then run this again", names.join(" and "))]
    NamesTaken { names: &'static [&'static str] },
    #[error("cannot tell where this program is: {0}")]
    NoProgram(std::io::Error),
    #[error(transparent)]
    Store(#[from] ctx_store::Error),
}

/// Whom the wiring is for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    /// This user. Installing changes no tracked file.
    Personal,
    /// Everyone who checks the project out.
    Shared,
}

/// What happened to one part of one agent's wiring, in one file.
#[derive(Debug)]
pub struct Change {
    pub agent: Agent,
    pub part: Part,
    pub file: PathBuf,
    pub reach: Reach,
    pub outcome: Result<Outcome>,
}

impl Change {
    fn at(agent: Agent, site: &Site, outcome: Result<Outcome>) -> Change {
        Change { agent, part: site.part, file: site.file.clone(), reach: site.reach, outcome }
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Outcome {
    Added,
    /// Entries of ours were there, but some were missing or ran the wrong program.
    Updated,
    AlreadyThere,
    /// The hooks were there for other projects, and now run in this one again.
    SwitchedOn,
    Removed,
    Kept(KeptBecause),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum KeptBecause {
    /// These other projects rely on the same entries.
    UsedBy(Vec<PathBuf>),
    /// The file is tracked, and this user did not put the entries there.
    Committed,
    /// The user wrote or extended the entry.
    Handwritten,
}

/// The wiring of one project on one machine.
#[derive(Debug)]
pub struct Wiring {
    layout: Layout,
    checkout: Option<Checkout>,
    machine: Machine,
}

impl Wiring {
    pub fn new(layout: &Layout, machine: Machine) -> Wiring {
        Wiring { layout: layout.clone(), checkout: git::repository_of(layout.root()), machine }
    }

    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    pub fn machine(&self) -> &Machine {
        &self.machine
    }

    /// The agents that are on this machine.
    pub fn installed_agents(&self) -> Result<Vec<Agent>> {
        let record = Record::read(&self.machine.dirs)?;
        Ok(Agent::ALL.into_iter().filter(|&agent| self.of(agent).is_installed(&record)).collect())
    }

    pub fn install(&self, agents: &[Agent], parts: &[Part], scope: Scope) -> Result<Vec<Change>> {
        if !agents.is_empty() && !parts.is_empty() {
            let _lock = Record::lock(&self.machine.dirs)?;
            self.machine.programs.keep_own()?;
        }
        self.change(agents, parts, |agent, part, record| agent.install(part, scope, record))
    }

    /// The personal scope also covers project files that are not tracked, or that this user wired. Hooks
    /// that have to stay, for other projects or people, stop recording here.
    pub fn uninstall(&self, agents: &[Agent], parts: &[Part], scope: Scope) -> Result<Vec<Change>> {
        if scope == Scope::Personal && parts.contains(&Part::Hooks) {
            agents.iter().try_for_each(|&agent| self.of(agent).log().set_off(true))?;
        }
        self.change(agents, parts, |agent, part, record| agent.uninstall(part, scope, record))
    }

    /// Whether the agent has anywhere to put this part, for these people.
    pub fn can_wire(&self, agent: Agent, part: Part, scope: Scope) -> bool {
        self.of(agent).target(part, scope).is_some()
    }

    pub fn status(&self, agents: &[Agent], part: Part) -> Result<Vec<Status>> {
        let record = Record::read(&self.machine.dirs)?;
        Ok(agents.iter().map(|&agent| self.of(agent).status(part, &record)).collect())
    }

    fn change(
        &self,
        agents: &[Agent],
        parts: &[Part],
        step: impl Fn(&AgentWiring, Part, &mut Record) -> Vec<Change>,
    ) -> Result<Vec<Change>> {
        let _lock = Record::lock(&self.machine.dirs)?;
        let mut record = Record::read(&self.machine.dirs)?;
        let mut changes = Vec::new();
        for agent in agents.iter().map(|&agent| self.of(agent)) {
            changes.extend(parts.iter().flat_map(|&part| step(&agent, part, &mut record)));
            record.save(&self.machine.dirs)?;
        }
        Ok(changes)
    }

    fn of(&self, agent: Agent) -> AgentWiring<'_> {
        AgentWiring::new(self, agent)
    }

    /// The project's folder in the working tree that the user is in, where files to commit belong.
    fn working_folder(&self) -> PathBuf {
        let here = Checkout::around(&self.machine.current_dir);
        let Some((here, own)) = here.zip(self.checkout.as_ref()).filter(|(here, own)| here.main == own.main)
        else {
            return self.layout.root().to_owned();
        };
        here.top.iter().chain(self.layout.root().strip_prefix(&own.top).into_iter().flatten()).collect()
    }
}

/// The nearest project at or above `start` that was wired, whether or not it still has its store.
pub fn wired_project(start: &Path, machine: &Machine) -> Result<Option<Layout>> {
    let record = Record::read(&machine.dirs)?;
    let start = dunce::canonicalize(start).unwrap_or_else(|_| start.to_owned());
    let start = Checkout::around(&start).map_or_else(|| start.clone(), |checkout| checkout.in_main(&start));
    let layout = start.ancestors().find(|folder| record.knows(folder)).map(Layout::at);
    Ok(layout.filter(|layout| layout.check_links().is_ok()))
}
