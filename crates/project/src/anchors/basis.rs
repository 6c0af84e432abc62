//! Tells, without git, whether a finding still stands.

use std::collections::HashMap;
use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::SystemTime;

use ctx_anchors::{Finding, Verdict};
use ctx_pages::PageType;
use ctx_store::Checkout;
use ctx_store::FileStamp;
use ctx_store::index::Stamp;

use super::entry::Judged;
use crate::Project;
use crate::workplace::Workplace;

/// The working tree as it is now, each file looked at once.
pub(super) struct State<'a> {
    at: &'a Workplace,
    started: SystemTime,
    files: HashMap<String, Option<u64>>,
    head: Option<u64>,
}

impl State<'_> {
    pub fn new(at: &Workplace) -> State<'_> {
        State { at, started: SystemTime::now(), files: HashMap::new(), head: at.checkout.as_ref().map(head) }
    }

    pub fn confirms(&mut self, judged: &Judged) -> bool {
        judged.basis.is_some() && judged.basis == self.basis(judged)
    }

    pub fn basis(&mut self, judged: &Judged) -> Option<u64> {
        let mut files = Vec::new();
        for path in judged.paths() {
            if !self.files.contains_key(path) {
                self.files.insert(path.to_owned(), settled(&self.at.root.join(path), self.started));
            }
            files.push(self.files[path]?);
        }
        match judged.finding {
            Finding { at: Some(_), .. } => Some(digest(files)),
            // Lines that were cut may be pasted into any file at any moment.
            Finding { verdict: Verdict::Gone, commit: None, .. } => None,
            _ => Some(digest((files, self.head?))),
        }
    }
}

/// Stands for the state of a file or its absence, unless it could change unnoticed.
fn settled(file: &std::path::Path, since: SystemTime) -> Option<u64> {
    let stamp = FileStamp::at(file);
    (!stamp.is_some_and(|stamp| stamp.may_hide_change(since))).then(|| digest(stamp))
}

/// Changes whenever ctx, or an editor that replaces files, writes or removes a page.
pub(super) fn page_folders(project: &Project) -> Option<Stamp> {
    let folders =
        PageType::ALL.map(|kind| settled(&project.layout.store().join(kind.folder()), SystemTime::now()));
    folders.iter().all(Option::is_some).then(|| Stamp::of(folders))
}

/// Changes whenever the checkout's history does, and needs no git.
fn head(checkout: &Checkout) -> u64 {
    let (own, common) = (checkout.own_git_dir(), &checkout.git_dir);
    let branch = checkout.branch().map(|name| common.join("refs/heads").join(name));
    let tables = [&own, common].map(|folder| folder.join("reftable/tables.list"));
    let texts: Vec<_> =
        branch.into_iter().chain(tables).chain([own.join("HEAD")]).map(|file| fs::read(file).ok()).collect();
    digest((texts, ["packed-refs", "shallow"].map(|name| FileStamp::at(&common.join(name)))))
}

pub(super) fn digest(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
