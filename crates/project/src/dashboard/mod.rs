//! What the dashboard shows of this project. Each answer costs in proportion to what is shown, not to the store.

mod activity;
mod agents;
mod pages;
mod sessions;
mod waiting;

use std::path::Path;

pub use activity::{Activity, Series};
pub use agents::{AgentState, Gap};
use jiff::ZonedDateTime;
pub use pages::{LocalPage, PageState};
pub use sessions::{Conversation, Opened, Place, Sessions};
pub(crate) use waiting::Unsynced;
pub use waiting::{Concern, Waiting};

use crate::catalog::Card;
use crate::doctor::Finding;
use crate::library::{Paged, Subject, Window};
use crate::recall::{Brief, Reader};
use crate::sessions::Session;
use crate::wiring::Machine;
use crate::{Project, Result};

const LATEST: usize = 5;
const WAITING: usize = 4;

pub struct Overview {
    pub brief: Brief,
    pub is_paused: bool,
    pub has_remote: bool,
    /// The latest few of each.
    pub pages: Paged<Card>,
    pub sessions: Paged<Session>,
    pub activity: Activity,
    pub concerns: Vec<(Concern, Paged<Waiting>)>,
    /// Those that are installed, or have sessions here.
    pub agents: Vec<AgentState>,
    /// The problems that belong to none of them.
    pub problems: Vec<Finding>,
}

impl Project {
    /// The project as someone who works in `folder` finds it.
    pub fn overview(&self, folder: &Path, machine: Machine) -> Result<Overview> {
        // This scans the agents' stores, so all that follows sees the latest turn.
        let (health, mut findings) = self.diagnose_agents(machine);
        let (sessions, now) = (self.known_sessions()?, ZonedDateTime::now());
        let concern = |concern| Ok((concern, self.waiting(folder, concern, Window::first(WAITING))?));
        Ok(Overview {
            concerns: Concern::ALL.into_iter().map(concern).collect::<Result<_>>()?,
            brief: self.brief(folder, Reader::Patient)?,
            is_paused: self.layout.is_paused(),
            has_remote: self.has_remote(),
            pages: self.library(|library| library.cards(Subject::Any, None, Window::first(LATEST)))?,
            sessions: Paged { items: sessions.iter().take(LATEST).cloned().collect(), total: sessions.len() },
            activity: Activity::of(sessions.iter().map(|it| (it.harness(), it.last_active())), &now),
            agents: agents::states(health, &mut findings, &sessions, now.timestamp()),
            problems: findings.problems,
        })
    }

    pub fn has_remote(&self) -> bool {
        ctx_store::Config::load(&self.layout).is_ok_and(|config| config.server_url.is_some())
    }
}
