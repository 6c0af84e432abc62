//! The name of the tool in which a session ran.

use std::borrow::Cow;
use std::fmt;
use std::str::FromStr;

use ctx_agents::Agent;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::Deserialize;

use crate::contract;

/// A name that holds another comes before it.
const KNOWN: [&str; 13] = [
    "claude-code",
    "cursor",
    "codex",
    "opencode",
    "gemini-cli",
    "aider",
    "openclaw",
    "hermes",
    "chatgpt",
    "claude",
    "grok",
    "perplexity",
    "le-chat",
];
/// Clients whose own name does not hold their product's.
const ALIASES: [(&str, &str); 3] =
    [("gemini", "gemini-cli"), ("connectors-manager", "grok"), ("mcp-remote", "claude")];
const MOST_CUSTOM_LETTERS: usize = 32;

/// One of the known names, or `custom:` and any other.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
pub struct Harness(String);

impl Harness {
    /// The harness behind the name that an MCP client gives itself, which may be a program's path.
    pub fn of_client(client: &str) -> Harness {
        let program =
            client.rsplit(['/', '\\']).find(|part| !part.is_empty()).unwrap_or_default().to_lowercase();
        let words =
            program.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
        let name = words.collect::<Vec<_>>().join("-");
        let mut names = KNOWN.into_iter().map(|known| (known, known)).chain(ALIASES);
        Harness(match names.find(|(hint, _)| format!("-{name}-").contains(&format!("-{hint}-"))) {
            Some((_, known)) => known.to_owned(),
            None if name.is_empty() => "custom:unknown-client".to_owned(),
            None => format!("custom:{}", name[..name.len().min(MOST_CUSTOM_LETTERS)].trim_end_matches('-')),
        })
    }

    /// The agent, if it is one whose sessions ctx can parse.
    pub fn agent(&self) -> Option<Agent> {
        Agent::ALL.into_iter().find(|agent| agent.harness() == self.0)
    }

    fn choices() -> String {
        format!("one of {}, or custom:<name> in lowercase letters, digits and hyphens", KNOWN.join(", "))
    }
}

impl fmt::Display for Harness {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(&self.0)
    }
}

impl FromStr for Harness {
    type Err = String;

    fn from_str(name: &str) -> Result<Harness, String> {
        let of_agent = |_| name.parse().map(|agent: Agent| Harness(agent.harness().to_owned()));
        contract::parse(name.into())
            .or_else(of_agent)
            .map_err(|_| format!("a harness is {}", Harness::choices()))
    }
}

impl JsonSchema for Harness {
    fn schema_name() -> Cow<'static, str> {
        "Harness".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        let pattern =
            format!("^({}|custom:[a-z0-9][a-z0-9-]{{0,{}}})$", KNOWN.join("|"), MOST_CUSTOM_LETTERS - 1);
        json_schema!({"type": "string", "pattern": pattern, "description": Harness::choices()})
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tells_the_agent_from_the_client() {
        let clients = [
            "claude-code",
            "codex-mcp-client",
            "cursor-vscode",
            "gemini-cli-mcp-client",
            "opencode",
            "aider",
            "openclaw-bundle-mcp",
            "hermes",
            "copilot-cli",
            "pi",
        ];
        assert_eq!(clients.map(|client| Harness::of_client(client).agent()), Agent::ALL.map(Some));
        assert_eq!(Harness::of_client("claude-ai").agent(), None);
        assert_eq!("copilot".parse(), Ok(Harness::of_client("copilot-cli")));
    }

    #[test]
    fn tells_the_harness_from_the_client() {
        let cases = [
            ("claude-code", "claude-code"),
            ("C:\\tools\\Claude Code.EXE", "claude-code"),
            ("claude-ai", "claude"),
            ("codex-mcp-client", "codex"),
            ("gemini-cli-mcp-client", "gemini-cli"),
            ("cursor-vscode", "cursor"),
            ("connectors-manager", "grok"),
            ("Raider", "custom:raider"),
            ("My Agent (beta)", "custom:my-agent-beta"),
            ("a-client-with-a-very-long-name1-indeed", "custom:a-client-with-a-very-long-name1"),
            ("助手", "custom:unknown-client"),
        ];
        for (client, expected) in cases {
            assert_eq!(Ok(Harness::of_client(client)), expected.parse(), "{client}");
        }
    }
}
