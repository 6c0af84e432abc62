//! The desktop's `globalStorage/state.vscdb`: one database for all projects, often of gigabytes.
//!
//! Only `composerHeaders` and single keys of `cursorDiskKV` are read. Its `ItemTable` has the access token.

use std::cell::LazyCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

use rusqlite::{Connection, OptionalExtension};
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::Value;
use serde_json::value::RawValue;
use url::Url;

use super::Stored;
use crate::jsonl;
use crate::sessions::lookup::{Membership, folders_in, json_in, name_of};
use crate::sessions::rows::{bytes, columns, text};
use crate::sessions::sqlite::open_read_only;
use crate::sessions::text::Time;
use crate::sessions::{Error, Recorder, Result, Search, Session, Source, Stamp};
use crate::transcript::{Arguments, Opener};

pub const DATABASE: &str = "state.vscdb";

/// What Cursor calls a composer.
#[derive(Deserialize, Default)]
#[serde(default, rename_all = "camelCase")]
struct Chat {
    name: Option<String>,
    created_at: Time,
    created_on_branch: Option<String>,
    workspace_identifier: Value,
    subagent_info: Option<IgnoredAny>,
    /// The table also has messages that were edited away, so only these count.
    full_conversation_headers_only: Vec<BubbleHeader>,
    /// Early releases have the messages here.
    conversation: Vec<Box<RawValue>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct BubbleHeader {
    bubble_id: String,
}

impl Chat {
    /// Empty for a folder on another machine.
    fn folder(&self) -> Option<PathBuf> {
        let uri = &self.workspace_identifier["uri"];
        let is_local = uri["scheme"].as_str().is_none_or(|scheme| scheme == "file");
        uri["fsPath"].as_str().map(|path| if is_local { path.into() } else { PathBuf::new() })
    }
}

pub fn find(search: &Search, stored: &mut Stored) -> Result<()> {
    let bases = [
        search.folder("XDG_CONFIG_HOME", ".config"),
        search.home.join("Library/Application Support"),
        search.folder("APPDATA", "AppData/Roaming"),
    ];
    let users = bases.iter().map(|base| base.join("Cursor/User"));
    users.map(|user| find_in(search, &user, stored)).fold(Ok(()), Result::and)
}

fn find_in(search: &Search, user: &Path, stored: &mut Stored) -> Result<()> {
    let path = user.join("globalStorage").join(DATABASE);
    if !path.is_file() {
        return Ok(());
    }
    let database = open_read_only(&path)?;
    if columns(&database, "cursorDiskKV", &["key"])?.is_none() {
        return Ok(());
    }
    let wanted = ["composerId", "workspaceId", "lastUpdatedAt", "isSubagent", "value"];
    let headers = match columns(&database, "composerHeaders", &wanted)? {
        Some(list) => format!("SELECT {list} FROM composerHeaders"),
        None => format!("SELECT {}", wanted.map(|column| format!("NULL AS {column}")).join(", ")),
    };
    // Replacing a value gives its row a new id, and a length is known without reading the value.
    let mut query = database.prepare(&format!(
        "SELECT substr(key, 14) AS id, workspaceId, isSubagent, h.value AS header,
            concat_ws(' ', kv.rowid, octet_length(kv.value), lastUpdatedAt) AS stamp
         FROM cursorDiskKV kv LEFT JOIN ({headers}) h ON composerId = substr(key, 14)
         WHERE key > 'composerData:' AND key < 'composerData;' AND typeof(kv.value) != 'null'"
    ))?;
    let workspaces = LazyCell::new(|| our_workspaces(search, user));
    let listed = LazyCell::new(|| chats_of(user, &workspaces));
    let (mut rows, mut project) = (query.query([])?, Membership::of(&search.project));
    while let Some(row) = rows.next()? {
        let id = text(row, "id").into_owned();
        let header: Chat = jsonl::parse(bytes(row, "header")).unwrap_or_default();
        let cwd = header
            .folder()
            .or_else(|| workspaces.get(&*text(row, "workspaceId")).or_else(|| listed.get(&id)).cloned());
        let is_subagent = row.get("isSubagent") == Ok(1) || id.starts_with("task-");
        // With no folder so far, the chat's own record may still name one.
        let may_be_ours = !is_subagent && cwd.as_ref().is_none_or(|cwd| project.contains(cwd));
        let source = Source { cwd, ..Source::new(&path, Stamp::of(text(row, "stamp"))).of_session(&id) };
        stored.insert(id, may_be_ours.then_some(source));
    }
    Ok(())
}

/// The project's folders by the id that Cursor gave them.
fn our_workspaces(search: &Search, user: &Path) -> HashMap<String, PathBuf> {
    #[derive(Deserialize)]
    struct Workspace {
        folder: String,
    }
    let ours = |storage: PathBuf| {
        let workspace: Workspace = json_in(&storage.join("workspace.json"))?;
        let folder =
            Url::parse(&workspace.folder).ok().filter(|url| url.scheme() == "file")?.to_file_path().ok()?;
        search.project.contains(&folder).then(|| (name_of(&storage).to_owned(), folder))
    };
    folders_in(&user.join("workspaceStorage")).into_iter().filter_map(ours).collect()
}

/// The folder of each chat that a workspace's own database lists, which is how releases before 3.0 tell.
fn chats_of(user: &Path, workspaces: &HashMap<String, PathBuf>) -> HashMap<String, PathBuf> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct List {
        all_composers: Vec<Listed>,
    }
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Listed {
        composer_id: String,
    }
    let list = |workspace: &str| {
        let path = Some(user.join("workspaceStorage").join(workspace).join(DATABASE))
            .filter(|path| path.is_file())?;
        value::<List>(&open_read_only(&path).ok()?, "ItemTable", "composer.composerData").ok()?
    };
    let mut chats = HashMap::new();
    for (workspace, folder) in workspaces {
        let listed = list(workspace).into_iter().flat_map(|list| list.all_composers);
        chats.extend(listed.map(|chat| (chat.composer_id, folder.clone())));
    }
    chats
}

fn value<T: DeserializeOwned>(database: &Connection, table: &str, key: &str) -> Result<Option<T>> {
    let mut query = database.prepare_cached(&format!("SELECT value FROM {table} WHERE key = ?1"))?;
    Ok(query.query_row([key], |row| Ok(jsonl::parse(bytes(row, "value")))).optional()?.flatten())
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Bubble {
    /// 1 for the person, 2 for the model.
    #[serde(rename = "type")]
    kind: u8,
    bubble_id: Option<String>,
    text: Option<String>,
    #[serde(default)]
    created_at: Time,
    /// Cursor wrote it, as when a background task ends.
    is_simulated_msg: Option<bool>,
    is_thought: Option<bool>,
    tool_former_data: Option<Call>,
}

#[derive(Deserialize, Default)]
#[serde(default, rename_all = "camelCase")]
struct Call {
    name: Option<String>,
    params: Arguments,
    raw_args: Arguments,
    /// These two are JSON in a string.
    result: Value,
    error: Value,
}

pub fn parse(source: &Source, out: &mut Recorder) -> Result<()> {
    let database = open_read_only(&source.path)?;
    let id = source.session.as_deref().unwrap_or_default();
    let chat: Chat = value(&database, "cursorDiskKV", &format!("composerData:{id}"))?
        .ok_or(Error::Malformed("the record of a chat is damaged"))?;
    let cwd = chat.folder().or(source.cwd.clone()).unwrap_or_default();
    let session = Session { title: chat.name, started: chat.created_at.0, ..Session::new(id, cwd) };
    if chat.subagent_info.is_some() || !out.start(session) {
        return Ok(());
    }
    chat.created_on_branch.inspect(|branch| out.on_branch(branch));
    if chat.full_conversation_headers_only.is_empty() {
        chat.conversation.iter().for_each(|bubble| record(jsonl::parse(bubble.get().as_bytes()), out));
    }
    for header in chat.full_conversation_headers_only {
        record(value(&database, "cursorDiskKV", &format!("bubbleId:{id}:{}", header.bubble_id))?, out);
    }
    Ok(())
}

fn record(bubble: Option<Bubble>, out: &mut Recorder) {
    let Some(bubble) = bubble.filter(|bubble| matches!(bubble.kind, 1 | 2)) else {
        return out.not_understood();
    };
    out.at(bubble.created_at.0);
    let text = bubble.text.unwrap_or_default();
    match bubble.kind {
        1 if bubble.is_simulated_msg == Some(true) => out.open(Opener::Notice, None),
        1 => out.prompt(&text, bubble.bubble_id.as_deref()),
        _ if bubble.is_thought == Some(true) => {}
        _ => out.reply(&text),
    }
    if let Some(Call { name: Some(tool), params, raw_args, result, error }) = bubble.tool_former_data {
        out.call(&tool, if params.is_empty() { raw_args } else { params });
        failure(&result, &error).inspect(|output| out.failed(output));
    }
}

fn failure(result: &Value, error: &Value) -> Option<String> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Outcome {
        model_visible_error_message: Option<String>,
        client_visible_error_message: Option<String>,
        output: Option<String>,
        exit_code: Option<i64>,
        exit_code_v2: Option<i64>,
    }
    let outcome = |json: &Value| jsonl::parse::<Outcome>(json.as_str()?.as_bytes());
    if let Some(error) = outcome(error) {
        return error.model_visible_error_message.or(error.client_visible_error_message);
    }
    let result = outcome(result)?;
    result.output.filter(|_| result.exit_code_v2.or(result.exit_code).is_some_and(|code| code != 0))
}
