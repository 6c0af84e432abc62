//! Claude Code: `~/.claude/projects/<slug>/<session>.jsonl`.
//!
//! The file only grows, and its records form a tree. A prompt that follows the same message as an
//! earlier prompt is a rewind, which undoes that one and all after it.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::hash::{BuildHasher, RandomState};

use jiff::Timestamp;
use memchr::memmem;
use serde::Deserialize;

use super::{Parser, Recorder, Result, Search, Session, Source};
use crate::transcript::claude::Line;
use crate::transcript::content::Content;
use crate::transcript::{self, Entry, Opener};
use crate::{Agent, jsonl};

pub const PARSER: Parser = Parser { find, parse };

/// The kinds of record that say nothing about a turn.
const BOOKKEEPING: &[&str] = &[
    "agent-color",
    "agent-name",
    "agent-setting",
    "atis-latch",
    "attribution-snapshot",
    "bridge-session",
    "call-started",
    "content-replacement",
    "cost-state",
    "file-history-delta",
    "file-history-snapshot",
    "last-prompt",
    "mode",
    "permission-mode",
    "pr-link",
    "queue-operation",
    "speculation-accept",
    "summary",
    "tag",
    "task-summary",
    "tools-used",
    "worktree-state",
];
const BOOKKEEPING_FAMILIES: &[&str] = &["api-request", "marble-origami"];
/// How many records back a repeat or a rewind is recognised. This bounds the memory.
const REMEMBERED: usize = 200_000;

fn find(search: &Search, found: &mut Vec<Source>) -> Result<()> {
    let projects = search.folder("CLAUDE_CONFIG_DIR", ".claude").join("projects");
    if !projects.is_dir() {
        return Ok(());
    }
    for folder in fs::read_dir(projects)?.flatten() {
        if search.project.may_be_named(&folder.file_name().to_string_lossy()) {
            let files = search.sources_in(&folder.path(), 1).into_iter();
            found.extend(files.filter(|file| file.path.extension().is_some_and(|end| end == "jsonl")));
        }
    }
    Ok(())
}

fn parse(source: &Source, out: &mut Recorder) -> Result<()> {
    let id = source.path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    let mut lines = out.resume(source)?.map_or_else(|| source.lines(), |resumed| Ok(resumed.lines))?;
    let mut reading = Reading { id, ..Reading::default() };
    while !out.must_start_over()
        && let Some(line) = lines.next_line()?
    {
        record_failures(line.bytes, out);
        // A resumed reading needs every record's id, to tell a rewind from an ordinary next prompt.
        let start = &line.bytes[..line.bytes.len().min(transcript::LINE_START)];
        if !out.is_resumed()
            && line.bytes.trim_ascii_end().ends_with(b"}")
            && transcript::is_bulk(Agent::Claude, start)
        {
            continue;
        }
        if let Some(record) = out.parse(line.bytes)
            && !reading.take(record, line, out)
        {
            return Ok(());
        }
    }
    if let Some(title) = reading.chosen_title.or(reading.generated_title) {
        out.set_title(&title);
    }
    Ok(())
}

#[derive(Default)]
struct Reading {
    id: String,
    chosen_title: Option<String>,
    generated_title: Option<String>,
    /// When the first record of this reading was written.
    began: Option<Timestamp>,
    tree: Tree,
}

impl Reading {
    /// False once the session turns out to be another project's.
    fn take(&mut self, mut record: Line, line: jsonl::Line, out: &mut Recorder) -> bool {
        match record.kind.as_str() {
            "user" | "assistant" | "attachment" | "system" | "progress" if record.is_sidechain => {}
            "user" | "assistant" | "attachment" | "system" | "progress" => {
                let time = record.timestamp.as_deref().and_then(|time| time.parse().ok());
                if out.session.is_none()
                    && let Some(cwd) = &record.cwd
                    && !out.start(Session { started: time, ..Session::new(&self.id, cwd) })
                {
                    return false;
                }
                out.at(time);
                self.message(&mut record, time, line, out);
            }
            "custom-title" => self.chosen_title = record.custom_title,
            "ai-title" => self.generated_title = record.custom_title,
            kind if BOOKKEEPING.contains(&kind)
                || BOOKKEEPING_FAMILIES.iter().any(|family| kind.starts_with(family)) => {}
            _ => out.not_understood(),
        }
        true
    }

    fn message(&mut self, record: &mut Line, time: Option<Timestamp>, line: jsonl::Line, out: &mut Recorder) {
        let entries = record.take_entries().unwrap_or_default();
        let is_aside = entries.is_empty() && !matches!(record.kind.as_str(), "user" | "assistant");
        let Some(place) = self.tree.add(record, is_aside) else { return };
        let is_first = self.began.is_none();
        self.began = self.began.or(time);
        if record.kind == "assistant" && time < self.began {
            out.needs_earlier_turns();
        }
        if let Some(session) = &mut out.session {
            match record.written_in().filter(|origin| *origin != session.id) {
                Some(origin) => (session.forked_from, session.started) = (Some(origin.to_owned()), None),
                None => session.started = session.started.or(time),
            }
        }
        if let Some(branch) = &record.git_branch {
            out.on_branch(branch);
        }
        for entry in entries {
            let Entry::Opener(opener) = entry else {
                out.entries([entry]);
                continue;
            };
            if let Some(follows) = place.follows.filter(|_| record.kind == "user" && opener != Opener::Notice)
            {
                match self.tree.prompts.get(&follows) {
                    Some(&undone) => self.undo(undone, &opener, out),
                    None if !is_first && !self.tree.seen.contains(&follows) => out.needs_earlier_turns(),
                    None => {}
                }
                self.tree.prompts.insert(follows, out.turns());
            }
            let is_prompt = matches!(opener, Opener::Prompt(_));
            out.open(opener, record.uuid.as_deref());
            if is_prompt {
                out.mark(line);
            }
        }
    }

    /// A prompt that was withdrawn before any answer was still said, unless it is now being sent again.
    fn undo(&mut self, first_undone: usize, next: &Opener, out: &mut Recorder) {
        let withdrawn =
            out.open.as_ref().filter(|turn| first_undone + 1 == out.turns() && !turn.is_answered());
        if withdrawn.is_none_or(|turn| turn.prompt == next.words()) {
            out.rewind(first_undone);
            self.tree.prompts.retain(|_, position| *position < first_undone);
        }
    }
}

/// A message in the user's role that carries what tools gave back.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Results {
    #[serde(rename = "type")]
    kind: String,
    #[serde(default)]
    is_sidechain: bool,
    timestamp: Option<Timestamp>,
    message: ResultList,
}

#[derive(Deserialize)]
struct ResultList {
    content: Vec<ToolResult>,
}

#[derive(Deserialize)]
struct ToolResult {
    #[serde(default)]
    is_error: bool,
    #[serde(default)]
    content: Content,
}

fn record_failures(line: &[u8], out: &mut Recorder) {
    const FLAG: &[u8] = br#""is_error":"#;
    let mut flags = memmem::find_iter(line, FLAG).map(|at| line[at + FLAG.len()..].trim_ascii_start());
    if !flags.any(|value| value.starts_with(b"true")) {
        return;
    }
    let Some(results) =
        jsonl::parse::<Results>(line).filter(|results| results.kind == "user" && !results.is_sidechain)
    else {
        return;
    };
    out.at(results.timestamp);
    for result in results.message.content.iter().filter(|result| result.is_error) {
        out.failed(
            result
                .content
                .text()
                .trim_start_matches("<tool_use_error>")
                .trim_end_matches("</tool_use_error>"),
        );
    }
}

/// The records so far, by the hashes of their ids.
#[derive(Default)]
struct Tree {
    hasher: RandomState,
    seen: HashSet<u64>,
    /// For each attachment and system note, the message that it hangs from.
    asides: HashMap<u64, u64>,
    /// For each message that a prompt follows, the position of that prompt's turn.
    prompts: HashMap<u64, usize>,
}

struct Place {
    /// The message before this record.
    follows: Option<u64>,
}

impl Tree {
    /// `None` for a record that has been written before.
    fn add(&mut self, record: &Line, is_aside: bool) -> Option<Place> {
        if self.seen.len() >= REMEMBERED {
            *self = Tree::default();
        }
        let hash = |id: &Option<String>| id.as_ref().map(|id| self.hasher.hash_one(id));
        let (id, parent) = (hash(&record.uuid), hash(&record.parent_uuid));
        if id.is_some_and(|id| !self.seen.insert(id)) {
            return None;
        }
        let follows = parent.map(|parent| self.asides.get(&parent).copied().unwrap_or(parent));
        self.asides.extend(id.zip(follows).filter(|_| is_aside));
        Some(Place { follows })
    }
}
