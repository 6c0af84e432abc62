//! What agents' transcripts say, in terms that are the same for all of them.
//!
//! Each agent's module turns one line into [`Entry`] values, and needs no other line to do so. That
//! lets a transcript be read in either direction. Lines of unknown types give no entries.

mod call;
pub(crate) mod claude;
pub(crate) mod codex;
pub(crate) mod content;
pub(crate) mod cursor;
mod injected;
mod opener;

pub use call::{Arguments, command_line};
pub use injected::strip_injected;
pub use opener::Opener;

use crate::Agent;

/// One step of a conversation. Thinking, tool results and injected context are not among them.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Entry {
    /// A turn starts.
    Opener(Opener),
    /// The agent says something.
    Reply(String),
    /// The agent calls the tool with this name.
    Tool(String),
    /// The call before this reads the file at this path, which may be relative.
    Read(String),
    /// The call before this edits, creates or deletes the file at this path.
    Wrote(String),
    /// The call before this runs this shell command.
    Ran(String),
    /// A call fails with this output.
    Failed(String),
    /// The person stops the turn.
    Interrupted,
}

/// At most `limit` bytes of `text`, fit to store.
///
/// Cutting first could leave the front of a secret that no rule recognises any more.
pub fn redact_and_cut(text: &str, limit: usize) -> String {
    // What was cut before has grown by its ellipsis, and must not change again.
    let limit =
        if text.strip_suffix("...").is_some_and(|kept| kept.len() <= limit) { limit + 3 } else { limit };
    ctx_pages::text::clip(&ctx_redact::redact_prefix(text, limit + 1), limit).into_owned()
}

/// How many bytes of a line [`is_bulk`] wants to see.
pub const LINE_START: usize = 320;

/// The entries in one line of `agent`'s transcript, in order.
pub fn entries(agent: Agent, line: &[u8]) -> Vec<Entry> {
    let entries = match agent {
        Agent::Claude => claude::entries(line),
        Agent::Codex => codex::entries(line),
        Agent::Cursor => cursor::entries(line),
        _ => None,
    };
    entries.unwrap_or_default()
}

/// Whether a line that starts like this is known to have no entries.
///
/// Most of a transcript's bytes are in such lines. This is only a shortcut: should an agent lay them out
/// differently, they are parsed and found empty.
pub fn is_bulk(agent: Agent, line_start: &[u8]) -> bool {
    let signs = match agent {
        Agent::Claude => claude::BULK,
        Agent::Codex => codex::BULK,
        _ => &[],
    };
    signs.iter().any(|sign| memchr::memmem::find(line_start, sign.as_bytes()).is_some())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cutting_twice_changes_nothing() {
        for limit in 0..12 {
            let once = redact_and_cut("密密密密", limit);
            assert_eq!(redact_and_cut(&once, limit), once);
        }
    }

    #[test]
    fn reads_each_agents_lines() {
        use Agent::{Claude, Codex, Cursor};
        let prompt = |text: &str| Entry::Opener(Opener::Prompt(text.to_owned()));
        let tool = |name: &str| Entry::Tool(name.to_owned());
        let reply = |text: &str| Entry::Reply(text.to_owned());
        let cases = [
            (Claude, r#"{"type":"user","message":{"content":"Hi \ud83d"}}"#, vec![prompt("Hi \u{fffd}")]),
            (
                Claude,
                r#"{"type":"user","message":{"content":[{"type":"image"},{"type":"text","text":"See"}]}}"#,
                vec![prompt("See")],
            ),
            (Claude, r#"{"type":"user","message":{"content":[{"type":"image"}]}}"#, vec![prompt("[Image]")]),
            (
                Claude,
                r#"{"type":"user","message":{"content":[{"type":"tool_result"},{"type":"text","text":"x"}]}}"#,
                vec![],
            ),
            (Claude, r#"{"type":"user","isMeta":true,"message":{"content":"x"}}"#, vec![]),
            (Claude, r#"{"type":"user","isSidechain":true,"message":{"content":"x"}}"#, vec![]),
            (Claude, r#"{"type":"user","isCompactSummary":true,"message":{"content":"x"}}"#, vec![]),
            (
                Claude,
                r#"{"type":"user","origin":{"kind":"task-notification"},"message":{"content":"x"}}"#,
                vec![Entry::Opener(Opener::Notice)],
            ),
            (
                Claude,
                r#"{"type":"user","message":{"content":"[Request interrupted by user]"}}"#,
                vec![Entry::Interrupted],
            ),
            (Claude, r#"{"type":"some-new-type","message":{"role":"user","content":"x"}}"#, vec![]),
            (
                Claude,
                r#"{"type":"assistant","message":{"content":[{"type":"thinking","thinking":"t"},
                {"type":"text","text":"a"},{"type":"text","text":"b"},{"type":"tool_use","name":"Read"}]}}"#,
                vec![reply("a\n\nb"), tool("Read")],
            ),
            (
                Codex,
                r#"{"type":"event_msg","payload":{"type":"user_message","message":"Hi"}}"#,
                vec![prompt("Hi")],
            ),
            (
                Codex,
                r#"{"type":"event_msg","payload":{"type":"agent_message","message":"a"}}"#,
                vec![reply("a")],
            ),
            (Codex, r#"{"type":"response_item","payload":{"type":"agent_message","message":"a"}}"#, vec![]),
            (
                Codex,
                r#"{"type":"response_item","payload":{"type":"custom_tool_call","name":"exec",
                "input":"await tools.a({cmd: 'cat tools.py; devtools.open()'}); tools.b_2 (1)"}}"#,
                vec![tool("a"), tool("b_2")],
            ),
            (
                Cursor,
                r#"{"role":"assistant","message":{"content":[{"type":"text","text":"a\n\n[REDACTED]"}]}}"#,
                vec![reply("a")],
            ),
            (Cursor, r#"{"type":"turn_ended","status":"aborted"}"#, vec![Entry::Interrupted]),
        ];
        for (agent, line, expected) in cases {
            assert_eq!(entries(agent, line.as_bytes()), expected, "{line}");
        }
    }
}
