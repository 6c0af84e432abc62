//! Codex: `~/.codex/sessions/<date>/rollout-<time>-<thread>.jsonl`, perhaps packed or archived.
//!
//! Going back in a thread starts a new file, `rollout-<time>-<thread>_<rollout>.jsonl`, whose header says
//! how much of which earlier file still counts. Older versions append a `thread_rolled_back` event instead.

mod earliest;
mod header;
mod results;

use std::collections::BTreeMap;
use std::io::Read;
use std::path::Path;

use self::header::Header;
use super::{Error, Parser, Recorder, Result, Search, Source};
use crate::jsonl::{self, LinesForward};
use crate::transcript::codex::Line;
use crate::transcript::{Entry, Opener};

pub const PARSER: Parser = Parser { find, parse };

const OTHER_VIEWS: &[&str] = &[
    "compacted",
    "inter_agent_communication",
    "inter_agent_communication_metadata",
    "token_usage_record",
    "turn_context",
    "world_state",
];
/// The kinds of event and item that are understood, whether or not they add to a turn.
const KINDS: &[&str] = &[
    "AgentMessage",
    "CollabAgentToolCall",
    "ContextCompaction",
    "DynamicToolCall",
    "EnteredReviewMode",
    "ExitedReviewMode",
    "Extension",
    "HookPrompt",
    "ImageGeneration",
    "ImageView",
    "Plan",
    "Reasoning",
    "Sleep",
    "SubAgentActivity",
    "UserMessage",
    "WebSearch",
    "additional_tools",
    "agent_message",
    "agent_reasoning",
    "agent_reasoning_raw_content",
    "compaction",
    "compaction_summary",
    "context_compacted",
    "context_compaction",
    "custom_tool_call",
    "dynamic_tool_call_request",
    "dynamic_tool_call_response",
    "entered_review_mode",
    "error",
    "exited_review_mode",
    "function_call",
    "ghost_snapshot",
    "guardian_assessment",
    "image_generation_call",
    "image_generation_end",
    "local_shell_call",
    "mcp_tool_call_end",
    "message",
    "reasoning",
    "sub_agent_activity",
    "task_complete",
    "task_started",
    "thread_goal_updated",
    "thread_name_updated",
    "thread_rolled_back",
    "thread_settings_applied",
    "token_count",
    "tool_search_call",
    "tool_search_output",
    "turn_aborted",
    "undo_completed",
    "user_message",
    "view_image_tool_call",
    "web_search_call",
    "web_search_end",
];
/// Early versions number their turns from 0 in every session, which names nothing.
const SHORTEST_TURN_ID: usize = 32;

/// One source for each thread: its latest file.
fn find(search: &Search, found: &mut Vec<Source>) -> Result<()> {
    let home = search.folder("CODEX_HOME", ".codex");
    let mut threads = BTreeMap::<String, Vec<Source>>::new();
    for file in
        ["sessions", "archived_sessions"].iter().flat_map(|name| search.sources_in(&home.join(name), 4))
    {
        if let Some(name) = Name::of(&file.path) {
            threads.entry(name.thread.to_owned()).or_default().push(file);
        }
    }
    for mut files in threads.into_values() {
        // Rollout ids grow with time, unlike the local times in the names. A plain file wins over its packed copy.
        files.sort_by(|a, b| Name::of(&a.path).cmp(&Name::of(&b.path)));
        let latest = files.pop();
        found.extend(latest.map(|latest| files.into_iter().fold(latest, Source::with)));
    }
    Ok(())
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Name<'a> {
    thread: &'a str,
    continuation: Option<&'a str>,
    is_plain: bool,
}

impl Name<'_> {
    fn of(file: &Path) -> Option<Name<'_>> {
        const ID_LENGTH: usize = 36;
        let name = file.file_name()?.to_str()?.strip_prefix("rollout-")?;
        let stem = name.trim_end_matches(".zst").strip_suffix(".jsonl")?;
        let (first, continuation) =
            stem.split_once('_').map_or((stem, None), |(first, id)| (first, Some(id)));
        let thread = first.get(first.len().saturating_sub(ID_LENGTH)..)?;
        Some(Name { thread, continuation, is_plain: !name.ends_with(".zst") })
    }
}

fn parse(source: &Source, out: &mut Recorder) -> Result<()> {
    if let Some(resumed) = out.resume(source)? {
        return Reading { turn_id: resumed.turn_id, ..Reading::default() }.read(resumed.lines, None, out);
    }
    let mut lines = source.lines()?;
    let Some(first) = lines.next_line()? else { return Ok(()) };
    let Some(header) = Header::of(first.bytes) else {
        let start =
            jsonl::parse(first.bytes).ok_or(Error::Malformed("its first line is not a session's header"))?;
        return earliest::parse(start, lines, out);
    };
    if !header.is_a_persons() || !out.start(header.session()) {
        return Ok(());
    }
    out.on_branch(header.branch());
    let mut reading = Reading { origin: header.id.clone(), ..Reading::default() };
    for (earlier, end) in history(header, &source.others)?.into_iter().rev() {
        reading.read(earlier.lines()?, Some(end), out)?;
    }
    reading.read(lines, None, out)
}

/// The thread's earlier files that lead to `header`, latest first, each with the ordinal at which it was left.
fn history(mut header: Header, files: &[Source]) -> Result<Vec<(&Source, u64)>> {
    let mut history = Vec::new();
    while let Some(base) = header.history_base.take().filter(|_| history.len() <= files.len()) {
        let is_base = |file: &&Source| {
            Name::of(&file.path)
                .is_some_and(|name| name.continuation.unwrap_or(name.thread) == base.thread_id)
        };
        let Some(source) = files.iter().rfind(is_base) else {
            // A fork's base is another thread's file, and its turns are that session's.
            if header.forked_from_id.is_some() {
                break;
            }
            return Err(Error::Malformed("the file that it continues is missing"));
        };
        let earlier = source.lines()?.next_line()?.and_then(|line| Header::of(line.bytes));
        header = earlier.ok_or(Error::Malformed("the file that it continues has no header"))?;
        history.push((source, base.end_ordinal_exclusive));
    }
    Ok(history)
}

#[derive(Default)]
struct Reading {
    turn_id: Option<String>,
    /// The thread in which the history began. A legacy fork copies its parent's header along with the turns.
    origin: String,
}

impl Reading {
    fn read(
        &mut self,
        mut lines: LinesForward<impl Read>,
        end: Option<u64>,
        out: &mut Recorder,
    ) -> Result<()> {
        while !out.must_start_over()
            && let Some(line) = lines.next_line()?
        {
            let Some(record) = out.parse::<Line>(line.bytes) else { continue };
            if end.is_some() && record.ordinal >= end {
                break;
            }
            out.at(record.timestamp.as_deref().and_then(|time| time.parse().ok()));
            match record.view.as_str() {
                "event_msg" | "response_item" => {
                    if self.take(record, line.bytes, out) && end.is_none() && self.turn_id.is_some() {
                        out.mark(line);
                    }
                }
                "session_meta" => {
                    self.origin = Header::of(line.bytes).map(|header| header.id).unwrap_or_default()
                }
                view if OTHER_VIEWS.contains(&view) => {}
                _ => out.not_understood(),
            }
        }
        Ok(())
    }

    /// Whether the record was a prompt.
    fn take(&mut self, record: Line, json: &[u8], out: &mut Recorder) -> bool {
        let kind = record.payload.kind();
        if let Some(id) = record.payload.turn_id.as_ref().filter(|id| id.len() >= SHORTEST_TURN_ID)
            && matches!(kind, "task_started" | "UserMessage")
        {
            self.turn_id = Some(id.clone());
        }
        if kind == "thread_rolled_back" {
            out.rewind(out.turns().saturating_sub(record.payload.num_turns.unwrap_or(0)));
        } else if results::KINDS.contains(&kind) {
            results::record(json, out);
        } else if !KINDS.contains(&kind) && !kind.starts_with("collab_") {
            out.not_understood();
        }
        let entries = record.into_entries().unwrap_or_default();
        let [Entry::Opener(prompt @ Opener::Prompt(_))] = &entries[..] else {
            out.entries(entries);
            return false;
        };
        let id = self.turn_id.clone().unwrap_or_else(|| format!("{}:{}", self.origin, out.turns()));
        out.open(prompt.clone(), Some(&id));
        true
    }
}
