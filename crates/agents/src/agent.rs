//! The list of supported agents.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Agent {
    Claude,
    Codex,
    Cursor,
    Gemini,
    OpenCode,
    Aider,
    OpenClaw,
    Hermes,
    Copilot,
    Pi,
}

struct Names {
    id: &'static str,
    harness: &'static str,
    product: &'static str,
}

impl Agent {
    pub const ALL: [Agent; 10] = [
        Agent::Claude,
        Agent::Codex,
        Agent::Cursor,
        Agent::Gemini,
        Agent::OpenCode,
        Agent::Aider,
        Agent::OpenClaw,
        Agent::Hermes,
        Agent::Copilot,
        Agent::Pi,
    ];

    /// The value of `--agent` and `--tool`.
    pub fn id(self) -> &'static str {
        self.names().id
    }

    /// The value of `source.harness` in a digest that this agent reports.
    pub fn harness(self) -> &'static str {
        self.names().harness
    }

    fn names(self) -> Names {
        let (id, harness, product) = match self {
            Agent::Claude => ("claude", "claude-code", "Claude Code"),
            Agent::Codex => ("codex", "codex", "Codex"),
            Agent::Cursor => ("cursor", "cursor", "Cursor"),
            Agent::Gemini => ("gemini", "gemini-cli", "Gemini CLI"),
            Agent::OpenCode => ("opencode", "opencode", "OpenCode"),
            Agent::Aider => ("aider", "aider", "Aider"),
            Agent::OpenClaw => ("openclaw", "openclaw", "OpenClaw"),
            Agent::Hermes => ("hermes", "hermes", "Hermes"),
            Agent::Copilot => ("copilot", "custom:copilot-cli", "Copilot CLI"),
            Agent::Pi => ("pi", "custom:pi", "pi"),
        };
        Names { id, harness, product }
    }
}

/// Prints the product's name.
impl fmt::Display for Agent {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.names().product)
    }
}

#[derive(Debug, thiserror::Error)]
#[error("unknown agent {0:?}; use one of {known}", known = Agent::ALL.map(Agent::id).join(", "))]
pub struct UnknownAgent(String);

impl FromStr for Agent {
    type Err = UnknownAgent;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        Agent::ALL
            .into_iter()
            .find(|agent| [agent.id(), agent.harness()].iter().any(|known| known.eq_ignore_ascii_case(name)))
            .ok_or_else(|| UnknownAgent(name.to_owned()))
    }
}
