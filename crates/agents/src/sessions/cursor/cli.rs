//! The CLI's `~/.cursor/chats/<MD5 of the folder>/<id>/store.db`: messages as blobs, named by their hash.

use std::cell::LazyCell;
use std::collections::HashSet;
use std::path::{Path, PathBuf};

use md5::{Digest, Md5};
use rusqlite::{Connection, OptionalExtension};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

use super::{Stored, open_within_minute, typed};
use crate::jsonl;
use crate::sessions::lookup::{folders_by_hash, folders_in, json_in, name_of};
use crate::sessions::rows::bytes;
use crate::sessions::sqlite::open_read_only;
use crate::sessions::text::{Time, before};
use crate::sessions::{Recorder, Result, Search, Session, Source, Stamp};
use crate::transcript::content::Content;
use crate::transcript::cursor::without_thinking;

pub const DATABASE: &str = "store.db";

// Numbers of the protobuf fields that list blobs. An archive lists the messages that a compaction replaced.
const MESSAGES: u64 = 1;
const ARCHIVES: u64 = 13;

/// `meta.json`, beside the database.
#[derive(Deserialize)]
struct Place {
    cwd: PathBuf,
}

pub fn find(search: &Search, stored: &mut Stored) {
    let moved = search.variable("CURSOR_CONFIG_DIR").map(PathBuf::from);
    let homes = [search.home.join(".cursor"), search.folder("XDG_CONFIG_HOME", ".config").join("cursor")];
    let hashed = LazyCell::new(|| folders_by_hash(&search.project, |path| hex::encode(Md5::digest(path))));
    let stated = |chat: &PathBuf| json_in::<Place>(&chat.join("meta.json")).map(|place| place.cwd);
    let mut add = |chats: &[PathBuf], cwd: Option<PathBuf>| {
        let Some(cwd) = cwd else { return };
        let is_ours = search.project.contains(&cwd);
        for chat in chats {
            let (id, path) = (name_of(chat), chat.join(DATABASE));
            if !is_ours {
                stored.entry(id.to_owned()).or_insert(None);
            } else if let Some(stamp) = Stamp::of_database(&path) {
                stored.insert(id.to_owned(), Some(Source::new(path, stamp).of_session(id).in_folder(&cwd)));
            }
        }
    };
    for home in homes.into_iter().chain(moved) {
        for workspace in folders_in(&home.join("chats")) {
            let chats = folders_in(&workspace);
            add(
                &chats,
                chats.iter().take(3).find_map(stated).or_else(|| hashed.get(name_of(&workspace)).cloned()),
            );
        }
        for chat in folders_in(&home.join("acp-sessions")) {
            add(std::slice::from_ref(&chat), stated(&chat));
        }
    }
}

#[derive(Deserialize, Default)]
#[serde(default, rename_all = "camelCase")]
struct Chat {
    name: Option<String>,
    created_at: Time,
    latest_root_blob_id: String,
    subagent_info: Option<IgnoredAny>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Message {
    role: String,
    content: Content,
    #[serde(default)]
    provider_options: Value,
}

pub fn parse(source: &Source, out: &mut Recorder) -> Result<()> {
    let database = open_read_only(&source.path)?;
    let chat = database.query_row("SELECT value FROM meta WHERE key = '0'", [], |row| {
        Ok(hex::decode(bytes(row, "value")).ok().and_then(|json| jsonl::parse::<Chat>(&json)))
    });
    let chat = chat.optional()?.flatten().unwrap_or_default();
    let session = Session {
        title: chat.name.filter(|name| name != "New Agent"),
        started: chat.created_at.0,
        ..Session::new(
            source.session.as_deref().unwrap_or_default(),
            source.cwd.as_deref().unwrap_or(Path::new("")),
        )
    };
    if chat.subagent_info.is_some() || !out.start(session) {
        return Ok(());
    }
    for id in message_ids(&database, &chat.latest_root_blob_id)? {
        record(&blob(&database, &id)?, out);
    }
    Ok(())
}

/// The root lists the messages that have not been rewound. Without it, the order of writing has to do.
fn message_ids(database: &Connection, root: &str) -> Result<Vec<String>> {
    let root = blob(database, root)?;
    if root.is_empty() {
        let mut query = database
            .prepare("SELECT id FROM blobs WHERE CAST(substr(data, 1, 2) AS TEXT) = '{\"' ORDER BY rowid")?;
        return Ok(query.query_map([], |row| row.get(0))?.flatten().collect());
    }
    let (mut ids, mut earlier) = (Vec::new(), HashSet::new());
    let archives = references(&root, ARCHIVES).into_iter().map(|archive| blob(database, &archive));
    for list in archives.chain([Ok(root)]) {
        let listed = references(&list?, MESSAGES);
        ids.extend(listed.iter().filter(|id| !earlier.contains(*id)).cloned());
        earlier.extend(listed);
    }
    Ok(ids)
}

/// Empty if it is missing.
fn blob(database: &Connection, id: &str) -> Result<Vec<u8>> {
    let mut query = database.prepare_cached("SELECT data FROM blobs WHERE id = ?1")?;
    Ok(query.query_row([id], |row| Ok(bytes(row, "data").to_vec())).optional()?.unwrap_or_default())
}

/// The hashes in one field of a protobuf message, as far as that can be read.
fn references(mut message: &[u8], field: u64) -> Vec<String> {
    fn number(bytes: &mut &[u8]) -> Option<u64> {
        let digits = bytes.split_off(..=bytes.iter().take(10).position(|byte| byte & 0x80 == 0)?)?;
        Some(digits.iter().rev().fold(0, |value, digit| value << 7 | u64::from(digit & 0x7f)))
    }
    let fields = std::iter::from_fn(|| {
        let tag = number(&mut message)?;
        let length = match tag & 7 {
            0 => number(&mut message).map(|_| 0)?,
            1 => 8,
            2 => usize::try_from(number(&mut message)?).ok()?,
            5 => 4,
            _ => return None,
        };
        Some((tag >> 3, message.split_off(..length)?))
    });
    fields
        .filter(|&(number, value)| number == field && value.len() == 32)
        .map(|(_, hash)| hex::encode(hash))
        .collect()
}

fn record(json: &[u8], out: &mut Recorder) {
    let Some(message) = out.parse::<Message>(json) else { return };
    let notes = &message.provider_options["cursor"];
    match message.role.as_str() {
        _ if notes["isSummary"] == true => {}
        "user" => {
            let text = message.content.text();
            if let Some(opener) = typed(&text) {
                open_within_minute(opener, &text, out);
            }
        }
        "assistant" => out.entries(message.content.into_entries(without_thinking)),
        "tool" => record_results(json, notes["highLevelToolCallResult"]["isError"] == true, out),
        "system" => {}
        _ => out.not_understood(),
    }
}

fn record_results(json: &[u8], is_error: bool, out: &mut Recorder) {
    #[derive(Deserialize)]
    struct Results {
        content: Vec<Value>,
    }
    for block in jsonl::parse::<Results>(json).into_iter().flat_map(|results| results.content) {
        let output = block["result"].as_str().unwrap_or_default();
        let code = output.strip_prefix("Exit code: ").map(|rest| before(rest, "\n"));
        if is_error || block["isError"] == true || code.is_some_and(|code| code != "0") {
            out.failed(output);
        }
    }
}
