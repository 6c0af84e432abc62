//! Gemini CLI: `~/.gemini/tmp/<project>/chats/session-<time>-<start of id>.jsonl`, formerly `.json`.

mod document;
mod journal;
mod message;

use std::cell::LazyCell;
use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use serde::Deserialize;
use sha2::{Digest, Sha256};

use super::lookup::{folders_by_hash, folders_in, json_in, name_of, record_in};
use super::text::Time;
use super::{Parser, Recorder, Result, Search, Session, Source, files_in};

pub use self::message::typed_words;

pub const PARSER: Parser = Parser { find, parse };

#[derive(Deserialize, Default)]
struct Registry {
    /// The name of each project's folder in `tmp`.
    projects: BTreeMap<PathBuf, String>,
}

fn find(search: &Search, found: &mut Vec<Source>) -> Result<()> {
    let home = search.folder("GEMINI_CLI_HOME", "");
    // The second is used inside the sandbox on macOS.
    for state in [home.join(".gemini"), home.join(".cache/.gemini")] {
        // A migration copies a folder and converts a file, so a name can be there three times. The last wins.
        let mut by_name = BTreeMap::new();
        for (folder, cwd) in project_folders(search, &state) {
            for file in files_in(&folder.join("chats"), 1) {
                if let Some((stem, "json" | "jsonl")) = name_of(&file).rsplit_once('.')
                    && let Some(source) = Source::file(&file).filter(|_| stem.starts_with("session-"))
                {
                    let start_of_id = stem.get(stem.len().saturating_sub(8)..).unwrap_or(stem);
                    by_name.insert(((cwd.clone(), start_of_id.to_owned()), stem.to_owned()), source);
                }
            }
        }
        // Earlier releases go on in a new file after each compaction.
        let mut sessions = BTreeMap::<_, Source>::new();
        for ((session, _), source) in by_name {
            let whole = sessions.remove(&session).map_or(source.clone(), |first| first.with(source));
            sessions.insert(session, whole);
        }
        found.extend(sessions.into_iter().map(|((cwd, _), source)| source.in_folder(cwd)));
    }
    Ok(())
}

/// Gemini's folders for this project, each with the path that it stands for. Those named by a hash come first.
fn project_folders(search: &Search, state: &Path) -> Vec<(PathBuf, PathBuf)> {
    let hash = |path: &[u8]| hex::encode(Sha256::digest(path));
    let registry: Registry = json_in(&state.join("projects.json")).unwrap_or_default();
    let mut registered = HashMap::new();
    for (path, name) in registry.projects {
        registered.extend([(hash(path.to_string_lossy().as_bytes()), path.clone()), (name, path)]);
    }
    let hashed = LazyCell::new(|| folders_by_hash(&search.project, hash));
    let is_hash = |folder: &Path| name_of(folder).len() == 64;
    let path_of = |folder: &Path| {
        let marker =
            || record_in(&folder.join(".project_root")).and_then(|path| String::from_utf8(path).ok());
        let known =
            marker().map(|path| path.trim().into()).or_else(|| registered.get(name_of(folder)).cloned());
        known.or_else(|| is_hash(folder).then(|| hashed.get(name_of(folder)).cloned())?)
    };
    let mut folders = folders_in(&state.join("tmp"));
    folders.sort_by_key(|folder| !is_hash(folder));
    let named = folders.into_iter().filter_map(|folder| Some((folder.clone(), path_of(&folder)?)));
    named.filter(|(_, cwd)| search.project.contains(cwd)).collect()
}

#[derive(Deserialize, Default)]
#[serde(default, rename_all = "camelCase")]
struct Header {
    session_id: String,
    start_time: Time,
    kind: Option<String>,
    summary: Option<String>,
}

/// Starts a session for each file, unless the file goes on with the one before it.
struct Files<'a> {
    cwd: &'a Path,
    current: Option<String>,
}

impl Files<'_> {
    fn start(&mut self, header: Header, out: &mut Recorder) -> bool {
        if header.kind.as_deref() == Some("subagent") {
            return false;
        }
        if self.current.as_ref() != Some(&header.session_id) {
            let session =
                Session { started: header.start_time.0, ..Session::new(&header.session_id, self.cwd) };
            self.current = out.start(session).then_some(header.session_id);
        }
        header.summary.inspect(|summary| out.set_title(summary));
        self.current.is_some()
    }
}

fn parse(source: &Source, out: &mut Recorder) -> Result<()> {
    let mut files = Files { cwd: source.cwd.as_deref().unwrap_or(Path::new("")), current: None };
    let mut result = Ok(());
    for file in std::iter::once(source).chain(&source.others) {
        let parse = if name_of(&file.path).ends_with(".json") { document::parse } else { journal::parse };
        result = result.and(parse(file, &mut files, out));
    }
    result
}
