//! The session format of pi, which OpenClaw shares: a header, then entries that form a tree.
//!
//! Only the path from the root to the latest entry is the conversation; the rest was abandoned. So the
//! entries are read twice, first for their links and then for the words on that path.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Deserializer};
use serde_json::Value;

use super::text::Time;
use super::{Error, Recorder, Result, Session, Source};
use crate::jsonl;
use crate::transcript::content::Content;

/// Gives a visitor each entry of a session, the header included, in the order that they were written.
pub type Entries<'a> = &'a dyn Fn(&mut dyn FnMut(&[u8])) -> Result<()>;

/// What differs between the agents that use this format.
pub struct Dialect {
    /// The person's words in a message of the user's role. `None` leaves out the message and its answer.
    pub words: fn(&Message) -> Option<String>,
    /// A reply without the agent's own markup.
    pub tidy: fn(&str) -> &str,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Header {
    id: String,
    pub cwd: PathBuf,
    #[serde(default)]
    timestamp: Time,
    /// The path of the session that this one was forked from.
    #[serde(alias = "branchedFrom")]
    parent_session: Option<PathBuf>,
}

impl Header {
    /// `None` for a file that is still empty.
    pub fn of_file(source: &Source) -> Result<Option<Header>> {
        let header = source.lines()?.next_line()?.map(|line| jsonl::parse(line.bytes));
        header
            .map(|header| header.ok_or(Error::Malformed("the first line is not a session header")))
            .transpose()
    }

    pub fn into_session(self) -> Session {
        // A file is named `<time>_<id>` by pi and `<id>` by OpenClaw.
        let id_of = |file: &Path| {
            let stem = file.file_stem()?.to_str()?;
            Some(stem.split_once("Z_").map_or(stem, |(_, id)| id).to_owned())
        };
        let forked_from = self.parent_session.as_deref().and_then(id_of);
        Session { started: self.timestamp.0, forked_from, ..Session::new(self.id, self.cwd) }
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Link {
    #[serde(rename = "type")]
    kind: Kind,
    id: Option<String>,
    /// Absent in version 1, which is a plain list, and null for a root.
    #[serde(default, deserialize_with = "present")]
    parent_id: Option<Option<String>>,
    target_id: Option<String>,
    append_mode: Option<String>,
    name: Option<String>,
}

fn present<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Option<String>>, D::Error> {
    Option::deserialize(deserializer).map(Some)
}

#[derive(Deserialize, Clone, Copy, PartialEq)]
#[serde(rename_all = "snake_case")]
enum Kind {
    Session,
    Message,
    SessionInfo,
    /// OpenClaw's `/new`. The turns before it still happened.
    Reset,
    /// OpenClaw moves the end of the conversation to the entry that this one names.
    Leaf,
    #[serde(alias = "branch_summary", alias = "compaction", alias = "context_edit", alias = "custom_message")]
    #[serde(alias = "label", alias = "model_change", alias = "thinking_level_change", alias = "usage")]
    Custom,
    #[serde(other)]
    Unknown,
}

#[derive(Deserialize)]
struct MessageEntry {
    id: Option<String>,
    #[serde(default)]
    timestamp: Time,
    message: Message,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Message {
    role: Role,
    #[serde(default)]
    pub content: Content,
    model: Option<String>,
    is_error: Option<bool>,
    #[serde(default)]
    details: Value,
    /// OpenClaw's account of who sent a message, and by which way.
    #[serde(default)]
    pub provenance: Value,
    #[serde(default, rename = "__openclaw")]
    pub delivery: Value,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum Role {
    User,
    Assistant,
    ToolResult,
    #[serde(alias = "bashExecution", alias = "branchSummary", alias = "compactionSummary")]
    #[serde(alias = "hookMessage", alias = "system")]
    Custom,
    #[serde(other)]
    Unknown,
}

/// The "models" under which OpenClaw files copies of what it has sent, and its own notices.
const NOT_MODELS: &[&str] = &["delivery-mirror", "gateway-injected"];

pub fn record_file(source: &Source, dialect: &Dialect, out: &mut Recorder) -> Result<()> {
    let entries: Entries = &|visit| {
        let mut lines = source.lines()?;
        while let Some(line) = lines.next_line()? {
            visit(line.bytes);
        }
        Ok(())
    };
    record(entries, dialect, out)
}

/// Records the turns of the session that `out` has started.
pub fn record(entries: Entries, dialect: &Dialect, out: &mut Recorder) -> Result<()> {
    let mut tree = Tree::default();
    let damage = entries(&mut |json| tree.add(json, out));
    let mut live = tree.live_messages();
    let (mut position, mut is_left_out) = (0, false);
    entries(&mut |json| {
        position += 1;
        if live.pop_if(|next| *next == position - 1).is_none() {
            return;
        }
        let Some(MessageEntry { id, timestamp, message }) = out.parse(json) else { return };
        out.at(timestamp.0);
        match message.role {
            Role::User => {
                let words = (dialect.words)(&message);
                is_left_out = words.is_none();
                // An id of eight digits is unique only within its file.
                let id = id.zip(timestamp.0).map(|(id, time)| format!("{id}@{}", time.as_millisecond()));
                out.prompt(&words.unwrap_or_default(), id.as_deref());
            }
            Role::Unknown => out.not_understood(),
            _ if is_left_out || message.model.as_deref().is_some_and(|model| NOT_MODELS.contains(&model)) => {
            }
            Role::Assistant => out.entries(message.content.into_entries(dialect.tidy)),
            Role::ToolResult => drop(message.failure().inspect(|output| out.failed(output))),
            Role::Custom => {}
        }
    })?;
    damage
}

impl Message {
    fn failure(&self) -> Option<String> {
        let has_failed = self.is_error == Some(true)
            || self.details["status"] == "error"
            || self.details["exitCode"].as_i64().is_some_and(|code| code != 0);
        has_failed.then(|| self.details["error"].as_str().map_or_else(|| self.content.text(), str::to_owned))
    }
}

/// Entries go by their position. A parent always comes before its children, so there are no cycles.
#[derive(Default)]
struct Tree {
    nodes: Vec<Node>,
    /// Where the children of the entry with this id hang.
    anchors: HashMap<String, Option<usize>>,
    leaf: Option<usize>,
    has_reset: bool,
}

#[derive(Default)]
struct Node {
    parent: Option<usize>,
    is_message: bool,
}

impl Tree {
    fn add(&mut self, json: &[u8], out: &mut Recorder) {
        let position = self.nodes.len();
        self.nodes.push(Node::default());
        let Some(link) = out.parse::<Link>(json) else { return };
        match link.kind {
            Kind::Session => return,
            Kind::SessionInfo => out.set_title(link.name.as_deref().unwrap_or_default()),
            Kind::Reset => self.has_reset = true,
            Kind::Unknown => out.not_understood(),
            Kind::Message | Kind::Leaf | Kind::Custom => {}
        }
        if link.kind == Kind::Leaf {
            self.leaf = self.find(link.target_id);
        } else if link.append_mode.as_deref() != Some("side") {
            let parent = link.parent_id.map_or(self.leaf, |id| self.find(id));
            self.nodes[position] = Node { parent, is_message: link.kind == Kind::Message };
            self.leaf = Some(position);
        }
        self.anchors.extend(link.id.map(|id| (id, self.leaf)));
    }

    /// An entry that was lost is taken to have been the latest, so that it does not take its ancestors along.
    fn find(&self, id: Option<String>) -> Option<usize> {
        match id {
            Some(id) => self.anchors.get(&id).copied().unwrap_or(self.leaf),
            None => self.leaf.filter(|_| self.has_reset),
        }
    }

    /// From the last to the first.
    fn live_messages(self) -> Vec<usize> {
        let path = std::iter::successors(self.leaf, |&position| self.nodes[position].parent);
        path.filter(|&position| self.nodes[position].is_message).collect()
    }
}
