//! One module for each agent.

mod claude;
mod codex;
mod cursor;

use super::Profile;
use crate::Agent;

impl Profile {
    /// `None` for an agent that ctx does not wire.
    pub fn of(agent: Agent) -> Option<&'static Profile> {
        match agent {
            Agent::Claude => Some(&claude::PROFILE),
            Agent::Codex => Some(&codex::PROFILE),
            Agent::Cursor => Some(&cursor::PROFILE),
            _ => None,
        }
    }
}
