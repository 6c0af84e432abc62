//! Reads what each commit did from `git log`. People may commit by hand, so nothing is assumed of it.

use std::collections::HashMap;

use ctx_pages::Sha;
use ctx_sync::line::{self, MAX_MESSAGE_BYTES, MAX_NAME_BYTES};
use ctx_sync::wire::Commit;
use jiff::Timestamp;

use crate::stream::{FORMAT, FORMAT_IS, RENAMED, RENAMED_TO};
use crate::{Error, Result};

/// History is the line of first parents, on which a merge is one change.
pub(crate) const COMMAND: [&str; 14] = [
    "log",
    "-z",
    "--reverse",
    "--first-parent",
    "--diff-merges=first-parent",
    "--raw",
    "--root",
    "--no-abbrev",
    "--no-renames",
    "--no-color",
    "--no-notes",
    "--no-show-signature",
    "--encoding=UTF-8",
    "--format=%H%x00%P%x00%an%x00%ae%x00%at%x00%s%x00%b",
];

#[derive(Debug, Clone)]
pub struct Entry {
    pub commit: Commit,
    pub(crate) parent: Option<Sha>,
    pub changes: Vec<Change>,
    format: Option<u32>,
}

#[derive(Debug, Clone)]
pub struct Change {
    /// Of any file, whether or not it is a page.
    pub path: String,
    /// `None` if the file was removed, or became a link or a submodule.
    pub blob: Option<Sha>,
    pub moved_to: Option<String>,
}

/// Oldest first.
pub(crate) fn parse(log: &[u8]) -> Result<Vec<Entry>> {
    let entries = parse_text(&String::from_utf8_lossy(log)).ok_or(Error::Unreadable)?;
    match entries.iter().filter_map(|entry| entry.format).max() {
        Some(format) if format > FORMAT => Err(Error::TooNew(format)),
        _ => Ok(entries),
    }
}

fn parse_text(log: &str) -> Option<Vec<Entry>> {
    let (mut fields, mut entries) = (log.split_terminator('\0').peekable(), Vec::new());
    while let Some(sha) = fields.next() {
        let parent = fields.next()?.split(' ').next()?.parse().ok();
        let [author, email, time, subject, body] = [(); 5].map(|()| fields.next());
        let commit = Commit {
            sha: sha.parse().ok()?,
            author: line::bounded(author?, MAX_NAME_BYTES),
            email: line::bounded(email?, MAX_NAME_BYTES),
            time: time?.parse().ok().and_then(|time| Timestamp::from_second(time).ok()).unwrap_or_default(),
            message: line::bounded(subject?, MAX_MESSAGE_BYTES),
            hash: None,
            removed: false,
            former_path: None,
        };
        let renames: HashMap<_, _> =
            body?.lines().filter_map(|line| line.strip_prefix(RENAMED)?.split_once(RENAMED_TO)).collect();
        let format = body?.lines().find_map(|line| line.strip_prefix(FORMAT_IS)?.parse().ok());
        let mut changes = Vec::new();
        while let Some(record) = fields.next_if(|field| field.trim_start().starts_with(':')) {
            let [_, mode, _, blob, _] = record.split(' ').collect::<Vec<_>>()[..] else { return None };
            let (path, blob) = (fields.next()?, blob.parse().ok().filter(|_| mode.starts_with("100")));
            let moved_to = renames.get(path).filter(|to| blob.is_none() && **to != path);
            changes.push(Change { path: path.to_owned(), blob, moved_to: moved_to.map(|to| to.to_string()) });
        }
        entries.push(Entry { commit, parent, changes, format });
    }
    Some(entries)
}
