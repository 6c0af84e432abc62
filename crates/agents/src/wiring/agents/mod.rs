//! One module for each agent.

mod claude;
mod codex;
mod cursor;

use super::Profile;
use crate::Agent;

impl Profile {
    pub fn of(agent: Agent) -> &'static Profile {
        match agent {
            Agent::Claude => &claude::PROFILE,
            Agent::Codex => &codex::PROFILE,
            Agent::Cursor => &cursor::PROFILE,
        }
    }
}
