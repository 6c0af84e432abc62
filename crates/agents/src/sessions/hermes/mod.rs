//! Hermes Agent: `~/.hermes/state.db`, and the same file in each profile.
//!
//! A session of a chat gateway or a scheduled job has no folder, so it belongs to no project.

mod copies;
mod message;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use rusqlite::{Connection, Row};
use serde::Deserialize;
use serde::de::IgnoredAny;

use self::copies::Copies;
use self::message::{Message, time};
use super::lookup::{Membership, folders_in};
use super::rows::{bytes, columns, optional_text, text};
use super::sqlite::open_read_only;
use super::{Error, Parser, Recorder, Result, Search, Session, Source, Stamp};
use crate::jsonl;

pub use self::message::{is_summary, typed};

pub const PARSER: Parser = Parser { find, parse };

const SESSION_COLUMNS: &[&str] = &[
    "id",
    "cwd",
    "git_branch",
    "title",
    "started_at",
    "end_reason",
    "parent_session_id",
    "model_config",
    "message_count",
    "rewind_count",
];

/// A row of `sessions`.
struct Segment {
    id: String,
    cwd: Option<String>,
    title: Option<String>,
    branch: Option<String>,
    started: f64,
    parent: Option<String>,
    origin: Origin,
    was_compacted: bool,
    counts: [Option<i64>; 2],
}

#[derive(Deserialize, Default)]
struct Origin {
    #[serde(rename = "_branched_from")]
    branched: Option<IgnoredAny>,
    #[serde(rename = "_delegate_from")]
    delegated: Option<IgnoredAny>,
}

impl Segment {
    fn of(row: &Row) -> rusqlite::Result<Segment> {
        Ok(Segment {
            id: text(row, "id").into_owned(),
            cwd: optional_text(row, "cwd"),
            title: optional_text(row, "title"),
            branch: optional_text(row, "git_branch"),
            started: row.get("started_at").unwrap_or_default(),
            parent: optional_text(row, "parent_session_id"),
            origin: jsonl::parse(bytes(row, "model_config")).unwrap_or_default(),
            was_compacted: text(row, "end_reason") == "compression",
            counts: ["message_count", "rewind_count"].map(|count| row.get(count).ok()),
        })
    }

    /// A compaction can end a session and go on in a child. For the person it is one session.
    fn continues(&self, earlier: &Segment) -> bool {
        earlier.was_compacted && self.origin.branched.is_none() && self.origin.delegated.is_none()
    }

    /// Any other child is a subagent's, or continues its parent.
    fn starts_a_session(&self) -> bool {
        self.origin.delegated.is_none() && (self.parent.is_none() || self.origin.branched.is_some())
    }
}

struct Store {
    database: Connection,
    select_sessions: String,
}

impl Store {
    fn open(path: &Path) -> Result<Store> {
        let database = open_read_only(path)?;
        let list = columns(&database, "sessions", SESSION_COLUMNS)?;
        let list = list.ok_or(Error::Malformed("the database has no table of sessions"))?;
        Ok(Store { database, select_sessions: format!("SELECT {list} FROM sessions") })
    }

    fn segments(&self, condition: &str, values: impl rusqlite::Params) -> Result<Vec<Segment>> {
        let mut query = self.database.prepare(&format!("{} {condition}", self.select_sessions))?;
        Ok(query.query_map(values, Segment::of)?.collect::<Result<_, _>>()?)
    }

    /// `first` and those that continue it.
    fn chain(&self, first: Segment) -> Result<Vec<Segment>> {
        let mut chain = vec![first];
        while let Some(last) = chain.last().filter(|last| last.was_compacted) {
            let children =
                self.segments("WHERE parent_session_id = ?1 ORDER BY started_at DESC", [&last.id])?;
            match children.into_iter().find(|child| child.continues(last) && child.id != chain[0].id) {
                Some(next) => chain.push(next),
                None => break,
            }
        }
        Ok(chain)
    }

    fn each_message(&self, session: &str, mut visit: impl FnMut(Message)) -> Result<()> {
        let list = columns(&self.database, "messages", message::COLUMNS)?;
        let list = list.ok_or(Error::Malformed("the database has no table of messages"))?;
        // Sorting the ids alone keeps the texts out of the sorter.
        let mut query = self.database.prepare(&format!(
            "SELECT {list} FROM messages WHERE id IN (SELECT id FROM messages WHERE session_id = ?1) ORDER BY id"
        ))?;
        let mut rows = query.query([session])?;
        while let Some(row) = rows.next()? {
            Message::of(row).map(&mut visit);
        }
        Ok(())
    }
}

fn find(search: &Search, found: &mut Vec<Source>) -> Result<()> {
    let mut homes = vec![search.folder("HERMES_HOME", ".hermes")];
    homes.extend(search.variable("LOCALAPPDATA").map(|data| Path::new(data).join("hermes")));
    let profiles: Vec<_> = homes.iter().flat_map(|home| folders_in(&home.join("profiles"))).collect();
    let databases =
        homes.iter().chain(&profiles).map(|home| home.join("state.db")).filter(|path| path.is_file());
    databases.map(|path| find_in(search, path, found)).fold(Ok(()), Result::and)
}

fn find_in(search: &Search, path: PathBuf, found: &mut Vec<Source>) -> Result<()> {
    let store = Store::open(&path)?;
    let mut newest = store.database.prepare("SELECT max(timestamp) FROM messages WHERE session_id = ?1")?;
    let mut project = Membership::of(&search.project);
    let mut folders = HashMap::new();
    let mut segments = store.segments("", [])?;
    segments.sort_by(|a, b| a.started.total_cmp(&b.started));
    for segment in segments {
        // A branch may have no folder of its own.
        let inherited = || folders.get(segment.parent.as_ref()?).cloned();
        let Some(cwd) = segment.cwd.clone().or_else(inherited).filter(|cwd| project.contains(cwd)) else {
            continue;
        };
        folders.insert(segment.id.clone(), cwd.clone());
        if segment.starts_a_session() {
            let chain = store.chain(segment)?;
            let last = &chain[chain.len() - 1];
            let time: Option<f64> = newest.query_row([&last.id], |row| row.get(0)).unwrap_or_default();
            let stamp =
                Stamp::of(format_args!("{:?}", (chain.len(), last.counts, time, last.title.is_some())));
            found.push(Source::new(&path, stamp).of_session(&chain[0].id).in_folder(cwd));
        }
    }
    Ok(())
}

fn parse(source: &Source, out: &mut Recorder) -> Result<()> {
    let store = Store::open(&source.path)?;
    let Some(first) = store.segments("WHERE id = ?1", [&source.session])?.pop() else { return Ok(()) };
    let session = Session {
        started: time(first.started),
        forked_from: first.parent.clone(),
        ..Session::new(&first.id, source.cwd.clone().unwrap_or_default())
    };
    if !out.start(session) {
        return Ok(());
    }
    for segment in store.chain(first)? {
        segment.title.inspect(|title| out.set_title(title));
        segment.branch.inspect(|branch| out.on_branch(branch));
        let mut copies = Copies::default();
        if let Some(parent) = &segment.parent {
            store.each_message(parent, |message| copies.inherit(&message, segment.started))?;
        }
        store.each_message(&segment.id, |message| copies.note_compaction(&message))?;
        store.each_message(&segment.id, |message| {
            if copies.is_original(&message) {
                message.record(out);
            }
        })?;
    }
    Ok(())
}
