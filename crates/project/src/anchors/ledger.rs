//! One working tree's anchors and findings, kept between commands. Losing it costs only time.

use std::path::{Path, PathBuf};

use ctx_anchors::{Citation, Tree, Verdict};
use ctx_pages::{ContentHash, Meta, PagePath, Slug};
use ctx_store::index::{Basis, LedgerFile, LedgerRow, Stamp};
use ctx_store::recall::RecallFiles;
use ctx_store::{Error as StoreError, PageText};

use super::basis::{State, digest, page_folders};
use super::entry::{Entry, Judged};
use super::reading::Reader;
use crate::catalog::read_redacted;
use crate::warm::Files;
use crate::workplace::Workplace;
use crate::{Error, Project, Result};

pub(super) struct Ledger<'a> {
    project: &'a Project,
    at: &'a Workplace,
    pub tree: Tree,
    file: LedgerFile,
    reader: Reader<'a>,
}

/// Which findings are worked out again.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Effort {
    /// Those that may be out of date.
    Stale,
    /// Those too that history decided.
    Thorough,
}

impl Project {
    /// Runs `work` on the ledger. It runs again on an empty one if that turns out to be damaged, and on one in
    /// this process's memory if the disk cannot be written.
    pub(super) fn with_ledger<'a, T>(
        &'a self,
        at: &'a Workplace,
        work: impl Fn(&Ledger<'a>) -> Result<T>,
    ) -> Result<T> {
        let open = |file| -> Result<Ledger<'a>> {
            let file = LedgerFile::open(file, &at.root)?;
            Ok(Ledger { project: self, at, tree: at.tree(), file, reader: Reader::new(self) })
        };
        let on_disk = open(self.ledger_path(at)).and_then(|ledger| match work(&ledger) {
            Err(Error::Store(StoreError::IndexDamaged(_))) => {
                ledger.file.clear()?;
                work(&ledger)
            }
            outcome => outcome,
        });
        if matches!(on_disk, Err(Error::Store(_))) { work(&open(None)?) } else { on_disk }
    }

    /// `None` where a sandbox hides the user's data folder.
    pub(super) fn ledger_path(&self, at: &Workplace) -> Option<PathBuf> {
        Some(RecallFiles::open(&self.layout, &self.environment.user).ok()?.ledger_file(digest(&at.root)))
    }
}

impl<'a> Ledger<'a> {
    /// Reads the pages that have changed, and returns the listing that it went by.
    pub fn catch_up(&self) -> Result<Files<'a>> {
        let folders = page_folders(self.project);
        let mut files = self.project.page_files()?;
        let basis = Basis { folders, pages: files.stamp_of_all() };
        if self.file.basis()? == Some(basis) {
            return Ok(files);
        }
        self.file.write(|| -> Result<()> {
            let mut known = self.file.stamps()?;
            for (path, stamp) in files.stamps() {
                if known.remove(&path.to_string()) != Some(Some(stamp)) {
                    let (entry, meta) = self.read(path, &files.file(path), self.file.entry(path)?.as_ref());
                    let sources = if meta.files.is_empty() { &meta.sources[..] } else { &[] };
                    self.put(&entry, Some(stamp), sources)?;
                }
            }
            known.keys().try_for_each(|gone| self.file.remove(gone))?;
            Ok(self.file.set_basis(basis)?)
        })?;
        Ok(files)
    }

    /// Every page that cites code, judged.
    pub fn all(&self, effort: Effort) -> Result<(Vec<Entry>, Files<'a>)> {
        let files = self.catch_up()?;
        Ok((self.judge(self.file.entries()?, effort), files))
    }

    /// Those of `pages` that cite code, judged. No other page is looked at.
    pub fn some(&self, pages: &[(&PagePath, PathBuf)]) -> Result<Vec<Entry>> {
        let mut entries = Vec::new();
        for (path, file) in pages {
            let hash = PageText::read(file).ok().map(|page| ContentHash::of(&page.text));
            entries.push(match self.file.entry::<Entry>(path)? {
                Some(kept) if Some(kept.hash) == hash => kept,
                old => self.read(path, file, old.as_ref()).0,
            });
        }
        entries.retain(cites_code);
        Ok(self.judge(entries, Effort::Stale))
    }

    /// The pages that cite the file or folder of `place`, or whose code may have moved there, judged.
    pub fn around(&self, place: &Citation) -> Result<Vec<Entry>> {
        let (whole, source) = (Citation::whole(&place.path), self.tree.source(&place.path));
        let mut state = State::new(self.at);
        let mut may_be_here = |judged: &Judged| {
            let is_recognised = || match (&source, judged.cited.lines) {
                (Some(source), Some(_)) => judged.anchor().is_recognised_in(source),
                _ => true,
            };
            // In a file that was renamed, history finds lines that are past recognising.
            let has_vanished = || {
                let last = judged.finding.at.as_ref().or(judged.basis.is_none().then_some(&judged.cited));
                last.is_some_and(|last| !self.at.root.join(&last.path).exists())
            };
            judged.paths().any(|path| Citation::whole(path).overlaps(&whole))
                || (!state.confirms(judged) && (is_recognised() || has_vanished()))
        };
        let mut entries: Vec<Entry> = self.file.entries()?;
        entries.retain(|entry| entry.anchors.iter().any(&mut may_be_here));
        Ok(self.judge(entries, Effort::Stale))
    }

    /// The pages whose code was last seen in the file `path`. Unless the page folders have changed, no page is looked at.
    pub fn last_seen_in(&self, path: &str) -> Result<Vec<Entry>> {
        let folders = self.file.basis()?.and_then(|basis| basis.folders);
        if folders.is_none() || folders != page_folders(self.project) {
            self.catch_up()?;
        }
        let pages = self.file.mentioning(path)?;
        Ok(pages.iter().filter_map(|page| self.file.entry(page).transpose()).collect::<Result<_, _>>()?)
    }

    /// The pages that name `source` as theirs, and cite nothing themselves.
    pub fn drawn_from(&self, source: &Slug) -> Result<Vec<PagePath>> {
        Ok(self.file.mentioning(&source_mention(source.as_str()))?)
    }

    fn judge(&self, mut entries: Vec<Entry>, effort: Effort) -> Vec<Entry> {
        let mut state = State::new(self.at);
        let mut stale = Vec::new();
        for (page, entry) in entries.iter_mut().enumerate() {
            // A commit that has arrived may show what a typed range held.
            if !entry.is_unsaved && entry.anchors.iter().any(|it| it.is_unexplained() && !state.confirms(it))
            {
                *entry =
                    self.read(&entry.path, &self.project.layout.store().join(&entry.file), Some(entry)).0;
            }
            for (index, judged) in entry.anchors.iter().enumerate() {
                let is_doubted = effort == Effort::Thorough && judged.finding.verdict != Verdict::Current;
                if is_doubted || !state.confirms(judged) {
                    stale.push((page, index, judged.anchor()));
                }
            }
        }
        let findings = self.tree.judge(&Vec::from_iter(stale.iter().map(|(_, _, anchor)| anchor)));
        for ((page, index, _), finding) in stale.into_iter().zip(findings) {
            let entry = &mut entries[page];
            let judged = &mut entry.anchors[index];
            let before = (std::mem::replace(&mut judged.finding, finding), judged.basis);
            judged.basis = state.basis(judged).filter(|_| !self.tree.has_gaps());
            entry.is_unsaved |= (&before.0, before.1) != (&judged.finding, judged.basis);
        }
        entries.retain(cites_code);
        let mut unsaved = entries.iter().filter(|entry| entry.is_unsaved).peekable();
        if unsaved.peek().is_some() {
            // Without it the next command is only slower.
            self.file.write(|| unsaved.try_for_each(|entry| self.put(entry, None, &[]))).ok();
        }
        entries
    }

    fn read(&self, path: &PagePath, file: &Path, old: Option<&Entry>) -> (Entry, Meta) {
        let (hash, page) = read_redacted(file);
        let meta = page.meta();
        let mut entry = self.reader.entry(&self.tree, path, file, hash, &meta);
        old.into_iter().for_each(|old| entry.inherit(old));
        (entry, meta)
    }

    fn put(&self, entry: &Entry, stamp: Option<Stamp>, sources: &[String]) -> Result<()> {
        let paths = entry.anchors.iter().flat_map(Judged::paths).map(str::to_owned);
        Ok(self.file.put(&LedgerRow {
            page: &entry.path,
            stamp,
            hash: entry.hash,
            doubt: Some(entry.verdict()).filter(|verdict| verdict.is_doubtful()),
            entry: Some(entry).filter(|entry| cites_code(entry)),
            mentions: paths.chain(sources.iter().map(|name| source_mention(name))).collect(),
        })?)
    }
}

fn cites_code(entry: &Entry) -> bool {
    !(entry.anchors.is_empty() && entry.problems.is_empty())
}

/// No cited path starts with a slash.
fn source_mention(slug: &str) -> String {
    format!("/{slug}")
}
