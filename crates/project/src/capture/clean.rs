//! Makes an agent's text fit to store. Everything that reaches a buffer comes through here.

use ctx_agents::hook::MOST_TOOLS;
use ctx_agents::transcript::{redact_and_cut, strip_injected};

/// A person's words, from which ctx's own blocks are already gone.
pub fn prompt(words: &str) -> String {
    redact_and_cut(words, 2 * 1024)
}

pub fn reply(text: &str) -> String {
    redact_and_cut(strip_injected(text).trim(), 4 * 1024)
}

/// A tool's name or a turn's id.
pub fn name(text: &str) -> String {
    redact_and_cut(text, 128)
}

/// Each tool once, in the order of first use.
pub fn tools(calls: &[String]) -> Vec<String> {
    let mut seen = std::collections::HashSet::new();
    calls.iter().filter(|tool| seen.insert(*tool)).take(MOST_TOOLS).map(|tool| name(tool)).collect()
}
