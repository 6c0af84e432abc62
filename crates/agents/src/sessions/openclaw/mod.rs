//! OpenClaw: `~/.openclaw/agents/<agent>/agent/openclaw-agent.sqlite`, and `sessions/<id>.jsonl` before it.
//!
//! The same store holds the person's chats on WhatsApp and the like. A session is read only if its
//! workspace is the project and it was held in OpenClaw's own terminal or web interface.

mod words;

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use rusqlite::Row;
use serde::Deserialize;

use self::words::{DIALECT, is_own_channel};
use super::entry_tree::{self, Entries, Header};
use super::lookup::{Membership, folders_in, json_in, name_of};
use super::rows::{bytes, columns, optional_text, text};
use super::sqlite::open_read_only;
use super::{Error, Parser, Recorder, Result, Search, Source, Stamp, files_in};
use crate::jsonl;

pub const PARSER: Parser = Parser { find, parse };

const DATABASE: &str = "openclaw-agent.sqlite";
/// The schema's limit for an unpacked entry.
const LARGEST_ENTRY: usize = 4 * 1024 * 1024;

fn find(search: &Search, found: &mut Vec<Source>) -> Result<()> {
    let mut result = Ok(());
    for agent in state_folders(search).iter().flat_map(|state| folders_in(&state.join("agents"))) {
        let mut private = HashSet::new();
        let database = agent.join("agent").join(DATABASE);
        if database.is_file() {
            result = result.and(find_rows(search, &database, &mut private, found));
        }
        find_files(&agent.join("sessions"), private, found);
    }
    result
}

fn state_folders(search: &Search) -> BTreeSet<PathBuf> {
    if let Some(state) = search.variable("OPENCLAW_STATE_DIR") {
        return [search.expand(state.as_ref())].into();
    }
    let home = search.folder("OPENCLAW_HOME", "");
    let profile = search.variable("OPENCLAW_PROFILE").map(|name| format!(".openclaw-{}", name.display()));
    let names = profile.as_deref().into_iter().chain([".openclaw", ".clawdbot"]);
    // The folder under the earlier name is often a link to the new one.
    names.filter_map(|name| dunce::canonicalize(home.join(name)).ok()).collect()
}

/// Whether a session with this key, such as `agent:main:telegram:direct:42`, is a person's at this machine.
fn is_local(key: &str, channel: Option<&str>) -> bool {
    let name = key.strip_prefix("agent:").and_then(|rest| rest.split_once(':')).map_or(key, |(_, name)| name);
    name.split_once(':')
        .is_none_or(|(kind, _)| ["dashboard", "explicit"].contains(&kind) || is_own_channel(kind))
        && channel.is_none_or(is_own_channel)
}

fn find_rows(
    search: &Search,
    path: &Path,
    private: &mut HashSet<String>,
    found: &mut Vec<Source>,
) -> Result<()> {
    let database = open_read_only(path)?;
    let wanted = ["session_id", "session_key", "channel", "spawned_by", "transcript_updated_at"];
    // Releases that kept sessions in files already had this database.
    let Some(windows) = columns(&database, "session_windows", &wanted)? else { return Ok(()) };
    let mut query = database.prepare(&format!(
        "SELECT w.*, event_json, event_zstd,
            (SELECT max(seq) FROM transcript_events WHERE session_id = w.session_id)
                || '@' || ifnull(transcript_updated_at, '') AS stamp
         FROM (SELECT {windows} FROM session_windows) w
         LEFT JOIN transcript_events e ON e.session_id = w.session_id
            AND seq = (SELECT min(seq) FROM transcript_events WHERE session_id = w.session_id)"
    ))?;
    let (mut rows, mut project) = (query.query([])?, Membership::of(&search.project));
    while let Some(row) = rows.next()? {
        let id = text(row, "session_id");
        let is_spawned = !bytes(row, "spawned_by").is_empty();
        if is_spawned || !is_local(&text(row, "session_key"), optional_text(row, "channel").as_deref()) {
            private.insert(id.into_owned());
        } else if jsonl::parse::<Header>(&entry_in(row)).is_some_and(|header| project.contains(header.cwd)) {
            found.push(Source::new(path, Stamp::of(text(row, "stamp"))).of_session(id));
        }
    }
    Ok(())
}

/// A value in `sessions.json`, which has the current session of each key.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Listed {
    session_id: Option<String>,
    channel: Option<String>,
    last_channel: Option<String>,
}

fn find_files(folder: &Path, mut private: HashSet<String>, found: &mut Vec<Source>) {
    let index: HashMap<String, Listed> = json_in(&folder.join("sessions.json")).unwrap_or_default();
    for (key, listed) in index {
        if !is_local(&key, listed.channel.or(listed.last_channel).as_deref()) {
            private.extend(listed.session_id);
        }
    }
    for file in files_in(folder, 1) {
        // `/new` renames a transcript. Names with more parts are checkpoints, traces and chat topics.
        let Some((id, ending)) = name_of(&file).split_once('.') else { continue };
        if (ending == "jsonl" || ending.starts_with("jsonl.reset."))
            && !id.contains("-topic-")
            && !private.contains(id)
        {
            found.extend(Source::file(&file).map(|source| source.of_session(id)));
        }
    }
}

fn parse(source: &Source, out: &mut Recorder) -> Result<()> {
    if name_of(&source.path) != DATABASE {
        if Header::of_file(source)?.is_some_and(|header| start(header, source, out)) {
            entry_tree::record_file(source, &DIALECT, out)?;
        }
        return Ok(());
    }
    let database = open_read_only(&source.path)?;
    // One snapshot serves both readings of the entries.
    let database = database.unchecked_transaction()?;
    let select = "SELECT event_json, event_zstd FROM transcript_events WHERE session_id = ?1 ORDER BY seq";
    let header = database.query_row(select, [&source.session], |row| Ok(jsonl::parse(&entry_in(row))))?;
    if !start(header.ok_or(Error::Malformed("the first entry is not a session header"))?, source, out) {
        return Ok(());
    }
    let entries: Entries = &|visit| {
        let mut query = database.prepare(select)?;
        let mut rows = query.query([&source.session])?;
        while let Some(row) = rows.next()? {
            visit(&entry_in(row));
        }
        Ok(())
    };
    entry_tree::record(entries, &DIALECT, out)
}

/// The assistant's own workspace is no project, even when a repository of the home folder contains it.
fn start(header: Header, source: &Source, out: &mut Recorder) -> bool {
    let is_state = |folder: &Path| {
        name_of(folder).starts_with(".openclaw") || source.path.ancestors().nth(4) == Some(folder)
    };
    !header.cwd.ancestors().any(is_state) && out.start(header.into_session())
}

fn entry_in(row: &Row) -> Vec<u8> {
    match bytes(row, "event_zstd") {
        [] => bytes(row, "event_json").to_vec(),
        packed => zstd::bulk::decompress(packed, LARGEST_ENTRY).unwrap_or_default(),
    }
}
