//! One module for each agent.

mod aider;
mod claude;
mod codex;
mod codex_approvals;
mod copilot;
mod cursor;
mod gemini;
mod hermes;
mod openclaw;
mod opencode;
mod pi;

pub use claude::plugin_switch;

use super::Profile;
use crate::Agent;

impl Profile {
    pub fn of(agent: Agent) -> &'static Profile {
        match agent {
            Agent::Claude => &claude::PROFILE,
            Agent::Codex => &codex::PROFILE,
            Agent::Cursor => &cursor::PROFILE,
            Agent::Gemini => &gemini::PROFILE,
            Agent::OpenCode => &opencode::PROFILE,
            Agent::Aider => &aider::PROFILE,
            Agent::OpenClaw => &openclaw::PROFILE,
            Agent::Hermes => &hermes::PROFILE,
            Agent::Copilot => &copilot::PROFILE,
            Agent::Pi => &pi::PROFILE,
        }
    }
}
