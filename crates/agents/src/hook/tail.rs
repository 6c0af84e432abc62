//! Finds the latest turn by reading a transcript from its end, so the cost does not grow with the session.

use std::fs::{self, File};
use std::io::{self, Read, Seek};
use std::mem;
use std::ops::Range;
use std::path::Path;

use crate::Agent;
use crate::jsonl::{self, LinesBackward};
use crate::transcript::{self, Entry, Opener};

/// The limits of one walk, for a file that is not the transcript it was said to be.
const MOST_BYTES: u64 = 256 * 1024 * 1024;
const MOST_EXCHANGES: usize = 16;
/// How many different tools are kept of one turn.
pub const MOST_TOOLS: usize = 64;

/// What started a turn, and what the agent did about it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Exchange {
    pub opener: Opener,
    /// Where the opener's line starts.
    pub offset: u64,
    /// The last thing that the agent said.
    pub reply: Option<String>,
    /// Each tool once, in the order of first use.
    pub tools: Vec<String>,
}

/// The last exchange, after any before it that were interrupted or that it cut into. Oldest first.
pub fn latest_exchanges(agent: Agent, transcript: &Path) -> io::Result<Vec<Exchange>> {
    // Opening a pipe would wait for ever.
    if !fs::metadata(transcript)?.is_file() {
        return Err(io::Error::other("not a regular file"));
    }
    walk_back(agent, LinesBackward::new(File::open(transcript)?)?)
}

fn walk_back(agent: Agent, mut lines: LinesBackward<impl Read + Seek>) -> io::Result<Vec<Exchange>> {
    let mut walk = Walk::default();
    while lines.visited() < MOST_BYTES
        && let Some(place) = lines.previous()?
    {
        for entry in entries_at(agent, &mut lines, place.clone())?.into_iter().rev() {
            if walk.ends_at(&entry) {
                return Ok(walk.finish());
            }
            walk.take(entry, place.start);
        }
    }
    Ok(walk.finish())
}

fn entries_at(
    agent: Agent,
    lines: &mut LinesBackward<impl Read + Seek>,
    place: Range<u64>,
) -> io::Result<Vec<Entry>> {
    let start = place.start..place.end.min(place.start + transcript::LINE_START as u64);
    if transcript::is_bulk(agent, &lines.read(start)?) {
        return Ok(Vec::new());
    }
    if place.end - place.start <= jsonl::LONGEST_STRING as u64 {
        return Ok(transcript::entries(agent, &lines.read(place)?));
    }
    Ok(jsonl::abridge(lines.stream(place)?)?
        .map(|line| transcript::entries(agent, &line))
        .unwrap_or_default())
}

/// Gathers entries, newest first, into exchanges.
#[derive(Default)]
struct Walk {
    exchanges: Vec<Exchange>,
    // The rest is of the exchange whose opener has not been reached yet.
    reply: Option<String>,
    tools: Vec<String>,
    interrupted: bool,
}

impl Walk {
    /// An earlier exchange that ends in a reply has had its own Stop.
    fn ends_at(&self, entry: &Entry) -> bool {
        let ends_in_reply = matches!(entry, Entry::Reply(_)) && self.tools.is_empty() && !self.interrupted;
        (ends_in_reply && !self.exchanges.is_empty()) || self.exchanges.len() == MOST_EXCHANGES
    }

    fn take(&mut self, entry: Entry, offset: u64) {
        match entry {
            Entry::Opener(opener) => self.close(opener, offset),
            Entry::Reply(reply) => self.reply = self.reply.take().or(Some(reply)),
            Entry::Tool(name) => {
                self.tools.retain(|later| *later != name);
                self.tools.insert(0, name);
                self.tools.truncate(MOST_TOOLS);
            }
            Entry::Interrupted => self.interrupted = true,
            Entry::Read(_) | Entry::Wrote(_) | Entry::Ran(_) | Entry::Failed(_) => {}
        }
    }

    fn close(&mut self, opener: Opener, offset: u64) {
        let (reply, tools) = (self.reply.take(), mem::take(&mut self.tools));
        self.interrupted = false;
        // The last opener was answered, even if the answer is not in the transcript yet.
        let answered = self.exchanges.is_empty() || reply.is_some() || !tools.is_empty();
        if answered || matches!(opener, Opener::Prompt(_)) {
            self.exchanges.push(Exchange { opener, offset, reply, tools });
        }
    }

    fn finish(mut self) -> Vec<Exchange> {
        if self.exchanges.is_empty() && self.reply.is_some() {
            // No opener was found, but a reply is still worth having.
            self.close(Opener::Notice, 0);
        }
        self.exchanges.reverse();
        self.exchanges
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    /// A Claude Code transcript from steps such as `u:prompt`, `a:reply`, `t:tool` and `r:result`.
    fn transcript(steps: &[&str]) -> io::Cursor<String> {
        let line = |step: &&str| {
            let (role, block) = match step.split_once(':').unwrap() {
                ("u", text) => ("user", json!({"type": "text", "text": text})),
                ("a", text) => ("assistant", json!({"type": "text", "text": text})),
                ("t", name) => ("assistant", json!({"type": "tool_use", "name": name})),
                (_, result) => ("user", json!({"content": result, "type": "tool_result"})),
            };
            format!("{}\n", json!({"message": {"content": [block]}, "type": role}))
        };
        io::Cursor::new(steps.iter().map(line).collect())
    }

    fn summary(exchange: &Exchange) -> String {
        let reply = exchange.reply.as_deref().unwrap_or_default();
        format!("{:.4}|{reply}|{}", exchange.opener.words(), exchange.tools.join(","))
    }

    #[test]
    fn finds_what_the_last_stop_is_about() {
        let (huge_result, huge_prompt) =
            (format!("r:{}", "x".repeat(600_000)), format!("u:{}", "y".repeat(600_000)));
        let cases: [(&[&str], &[&str]); 9] = [
            (&[], &[]),
            (&["u:old", "a:done", "u:new", "a:wait", "t:A", "r:", "t:B", "t:A", "a:end"], &["new|end|A,B"]),
            (&["u:old", "a:done", "u:new"], &["new||"]),
            (&["u:old", "a:done", "u:one", "t:A", "r:", "u:two", "a:end"], &["one||A", "two|end|"]),
            (
                &["u:one", "a:so", "u:[Request interrupted by user]", "u:two", "a:end"],
                &["one|so|", "two|end|"],
            ),
            (&["u:<command-name>/model</command-name>", "u:new", "a:end"], &["new|end|"]),
            (&["u:old", "a:wait", "u:<task-notification>x</task-notification>", "a:end"], &["|end|"]),
            (&["a:end"], &["|end|"]),
            (&[&huge_prompt, "t:A", &huge_result, "a:end"], &["yyyy|end|A"]),
        ];
        for (steps, expected) in cases {
            let exchanges = walk_back(Agent::Claude, LinesBackward::new(transcript(steps)).unwrap()).unwrap();
            assert_eq!(exchanges.iter().map(summary).collect::<Vec<_>>(), expected);
        }
    }

    #[test]
    fn leaves_earlier_turns_unread() {
        let mut steps = ["u:old", "t:A", "r:result", "a:done"].repeat(2000);
        steps.extend(["u:new", "a:end"]);
        let mut source = transcript(&steps);
        walk_back(Agent::Claude, LinesBackward::new(&mut source).unwrap()).unwrap();
        // A second read would have left the position further back.
        assert_eq!(source.position(), source.get_ref().len() as u64);
    }
}
