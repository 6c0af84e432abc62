//! What several parsers need in order to find their stores.

use std::collections::HashMap;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use walkdir::WalkDir;

use super::ProjectFolders;
use crate::jsonl;

/// The folders directly in `folder`, in order of name. A missing folder is empty.
pub fn folders_in(folder: &Path) -> Vec<PathBuf> {
    let is_folder = |entry: &fs::DirEntry| {
        entry.file_type().is_ok_and(|kind| kind.is_dir() || kind.is_symlink() && entry.path().is_dir())
    };
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut folders: Vec<_> = entries.filter(is_folder).map(|entry| entry.path()).collect();
    folders.sort_unstable_by(|a, b| a.as_os_str().cmp(b.as_os_str()));
    folders
}

pub fn name_of(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
}

/// The bytes of a file that holds one record, abridged if it is huge.
pub fn record_in(path: &Path) -> Option<Vec<u8>> {
    let size = fs::metadata(path).ok().filter(fs::Metadata::is_file)?.len();
    if size <= 16 * jsonl::LONGEST_STRING as u64 {
        return fs::read(path).ok();
    }
    jsonl::abridge(File::open(path).ok()?).ok()?
}

pub fn json_in<T: DeserializeOwned>(path: &Path) -> Option<T> {
    jsonl::parse(&record_in(path)?)
}

/// The project's folders by the hash of their path, for agents that store nothing else about them.
///
/// It goes two levels down, which reaches the packages of a monorepo and keeps a search quick.
pub fn folders_by_hash(project: &ProjectFolders, hash: fn(&[u8]) -> String) -> HashMap<String, PathBuf> {
    const MOST_ENTRIES: usize = 1000;
    let is_source = |name: &str| !name.starts_with('.') && !["node_modules", "target"].contains(&name);
    let walk = |root| {
        let entries = WalkDir::new(root).max_depth(2).into_iter();
        let entries = entries.filter_entry(|entry| entry.depth() == 0 || is_source(name_of(entry.path())));
        entries.flatten().take(MOST_ENTRIES).filter(|entry| entry.file_type().is_dir())
    };
    let below = project.roots().iter().flat_map(walk).map(|entry| entry.into_path());
    let folders = project.roots().iter().cloned().chain(below);
    folders.map(|folder| (hash(folder.to_string_lossy().as_bytes()), folder)).collect()
}

/// Remembers [`ProjectFolders::contains`], which asks the file system: a database names few folders, often.
pub struct Membership<'a> {
    project: &'a ProjectFolders,
    known: HashMap<PathBuf, bool>,
}

impl<'a> Membership<'a> {
    pub fn of(project: &'a ProjectFolders) -> Membership<'a> {
        Membership { project, known: HashMap::new() }
    }

    pub fn contains(&mut self, folder: impl AsRef<Path>) -> bool {
        let folder = folder.as_ref();
        self.known
            .get(folder)
            .copied()
            .unwrap_or_else(|| *self.known.entry(folder.to_owned()).or_insert(self.project.contains(folder)))
    }
}
