//! A line of commits, indexed by page. Texts stay in git until they are needed.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;

use ctx_pages::{ContentHash, PagePath, Sha, ShaPrefix};
use ctx_sync::accept::{self, Current, Snapshot};
use ctx_sync::history::{self, Line, Seq, Versions};
use ctx_sync::wire::{Commit, MAX_PULL_BYTES, PullFile, PullQuery, PullReply, Stamp};

use crate::blobs::Blobs;
use crate::repository::Repository;
use crate::{Entry, Error, Result};

/// What one commit did to a page.
struct Version {
    seq: Seq,
    /// Of its text, or of the text that was removed.
    blob: Sha,
    is_removed: bool,
    moved_to: Option<PagePath>,
}

pub struct Ledger {
    repository: Repository,
    entries: Vec<Entry>,
    seqs: HashMap<Sha, Seq>,
    /// By path, oldest first.
    pages: HashMap<String, Vec<Version>>,
    /// By new path: the old path and the commit, oldest first.
    renames: HashMap<String, Vec<(String, Seq)>>,
    /// The pages that are not removed, by their folded path.
    names: OnceCell<HashMap<String, PagePath>>,
    blobs: RefCell<Option<Blobs>>,
}

impl Ledger {
    pub(crate) fn new(repository: Repository, entries: Vec<Entry>) -> Ledger {
        let (mut pages, mut renames) = (HashMap::<_, Vec<Version>>::new(), HashMap::<_, Vec<_>>::new());
        for (seq, entry) in (1..).zip(&entries) {
            for change in entry.changes.iter().filter(|change| change.path.parse::<PagePath>().is_ok()) {
                let last = pages.get(&change.path).and_then(|versions| versions.last());
                let live = last.filter(|last| !last.is_removed).map(|last| last.blob);
                let Some(blob) = change.blob.or(live) else { continue };
                let moved_to: Option<PagePath> = change.moved_to.as_ref().and_then(|to| to.parse().ok());
                if let Some(target) = &moved_to {
                    renames.entry(target.to_string()).or_default().push((change.path.clone(), seq));
                }
                let version = Version { seq, blob, is_removed: change.blob.is_none(), moved_to };
                pages.entry(change.path.clone()).or_default().push(version);
            }
        }
        let seqs = entries.iter().map(|entry| entry.commit.sha).zip(1..).collect();
        let (names, blobs) = Default::default();
        Ledger { repository, entries, seqs, pages, renames, names, blobs }
    }

    /// Oldest first.
    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    pub fn read(&self, blob: Sha) -> Result<String> {
        let mut blobs = self.blobs.take().map_or_else(|| Blobs::open(&self.repository), Ok)?;
        let text = blobs.text(blob)?;
        self.blobs.replace(Some(blobs));
        Ok(text)
    }

    pub(crate) fn tip(&self) -> Option<Sha> {
        self.entries.last().map(|entry| entry.commit.sha)
    }

    pub(crate) fn has(&self, sha: Sha) -> bool {
        self.seqs.contains_key(&sha)
    }

    pub(crate) fn starting_with(&self, prefix: &ShaPrefix) -> Vec<Sha> {
        match prefix.as_str().parse() {
            Ok(whole) => Vec::from_iter(self.has(whole).then_some(whole)),
            Err(_) => self.seqs.keys().copied().filter(|sha| prefix.matches(*sha)).collect(),
        }
    }

    /// Each path's current state, oldest change first. `next` is the commit and the path that were left out.
    pub(crate) fn pull(&self, query: &PullQuery) -> Result<PullReply> {
        let seq_of = |sha: Sha| self.seqs.get(&sha).copied();
        let start = match &query.after {
            Some(after) => {
                after.split_once(' ').and_then(|(sha, path)| Some((seq_of(sha.parse().ok()?)?, path)))
            }
            None => query.since.map_or(Some(0), seq_of).map(|seq| (seq + 1, "")),
        };
        let start =
            start.filter(|_| query.since.into_iter().chain(query.known_head).all(|sha| self.has(sha)));
        let mut reply = PullReply { new_head: self.tip(), reset: start.is_none(), ..PullReply::default() };
        let latest = self.pages.iter().filter_map(|(path, versions)| Some((path.as_str(), versions.last()?)));
        let mut due: Vec<_> = latest.filter(|(path, last)| Some((last.seq, *path)) >= start).collect();
        due.sort_unstable_by_key(|(path, last)| (last.seq, *path));

        let mut bytes = 0;
        for (sent, (path, version)) in due.iter().enumerate() {
            let (sha, stamp) = (self.commit(version).sha, self.stamp(version));
            if query.limit.is_some_and(|limit| sent >= limit || bytes >= MAX_PULL_BYTES) {
                (reply.next, reply.remaining) = (Some(format!("{sha} {path}")), Some(due.len() - sent));
                break;
            }
            let content = self.read(version.blob)?;
            bytes += content.len();
            if version.is_removed {
                let (page, hash) = (path.parse().map_err(|_| Error::Unreadable)?, ContentHash::of(&content));
                reply.deleted.push(accept::tombstone(&page, sha, Some(hash), version.moved_to.as_ref()));
            } else {
                reply.files.push(PullFile { path: path.to_string(), content, sha, pushed_by: Some(stamp) });
            }
        }
        Ok(reply)
    }

    fn commit(&self, version: &Version) -> &Commit {
        &self.entries[version.seq as usize - 1].commit
    }

    fn stamp(&self, version: &Version) -> Stamp {
        let Commit { author, email, time, .. } = self.commit(version);
        Stamp { author: author.clone(), email: email.clone(), time: *time }
    }

    /// The versions of `path` up to and including commit `newest`, and those after it.
    fn split(&self, path: &str, newest: Seq) -> (&[Version], &[Version]) {
        let versions = self.pages.get(path).map_or(&[][..], Vec::as_slice);
        versions.split_at(versions.partition_point(|version| version.seq <= newest))
    }

    fn text_written(&self, path: &str, sha: Sha) -> Result<Option<String>> {
        let Some(&seq) = self.seqs.get(&sha) else { return Ok(None) };
        let version = self.split(path, seq).0.last().filter(|last| last.seq == seq && !last.is_removed);
        version.map(|version| self.read(version.blob)).transpose()
    }
}

impl Snapshot for Ledger {
    type Error = Error;

    fn head(&self) -> Result<Option<Sha>> {
        Ok(self.tip())
    }

    fn has_commit(&self, sha: Sha) -> Result<bool> {
        Ok(self.has(sha))
    }

    fn current(&self, path: &PagePath) -> Result<Option<Current>> {
        let Some(version) = self.split(&path.to_string(), Seq::MAX).0.last() else { return Ok(None) };
        Ok(Some(Current {
            sha: self.commit(version).sha,
            hash: ContentHash::of(&self.read(version.blob)?),
            is_removed: version.is_removed,
            moved_to: version.moved_to.clone(),
            pushed_by: self.stamp(version),
        }))
    }

    fn text(&self, path: &PagePath, sha: Sha) -> Result<Option<String>> {
        self.text_written(&path.to_string(), sha)
    }

    fn namesake(&self, path: &PagePath) -> Result<Option<PagePath>> {
        let names = self.names.get_or_init(|| {
            let live =
                self.pages.iter().filter(|(_, versions)| versions.last().is_some_and(|v| !v.is_removed));
            let paths = live.filter_map(|(path, _)| path.parse::<PagePath>().ok());
            paths.map(|path| (path.folded(), path)).collect()
        });
        Ok(names.get(&path.folded()).cloned())
    }
}

impl Line for Ledger {
    type Error = Error;

    fn place_of(&self, sha: Sha) -> Result<Option<Seq>> {
        Ok(self.seqs.get(&sha).copied())
    }

    fn changes_at(&self, path: &str, oldest: Seq, newest: Seq, limit: usize) -> Result<Vec<Commit>> {
        let versions = self.split(path, newest).0.iter().rev().take_while(|version| version.seq >= oldest);
        let describe = |version: &Version| {
            let text = (!version.is_removed).then(|| self.read(version.blob)).transpose()?;
            let hash = text.as_deref().map(ContentHash::of);
            Ok(Commit { hash, removed: version.is_removed, ..self.commit(version).clone() })
        };
        versions.take(limit).map(describe).collect()
    }

    fn renames_to(&self, path: &str, newest: Seq) -> Result<Vec<(String, Seq)>> {
        let end = self.split(path, newest).1.first().map_or(Seq::MAX, |next| next.seq);
        let renames = self.renames.get(path).into_iter().flatten();
        Ok(renames.rev().filter(|(_, seq)| *seq < end).cloned().collect())
    }

    fn live_version(&self, path: &str, seq: Seq) -> Result<Option<Seq>> {
        Ok(self.split(path, seq).0.last().filter(|last| !last.is_removed).map(|last| last.seq))
    }
}

impl Versions for Ledger {
    type Error = Error;

    fn changes(&self, path: &PagePath, until: Option<Sha>, limit: usize) -> Result<Vec<Commit>> {
        history::follow(self, path, until, limit)
    }

    fn text(&self, path: &PagePath, change: &Commit) -> Result<Option<String>> {
        self.text_written(&change.former_path.clone().unwrap_or_else(|| path.to_string()), change.sha)
    }
}
