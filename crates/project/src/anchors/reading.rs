//! Reads a page's anchors, and works out what the ranges that were typed by hand held.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use ctx_anchors::{Anchor, Anchors, Tree};
use ctx_pages::{ContentHash, Meta, PagePath};
use ctx_store::{Fact, SyncState};
use serde::{Deserialize, Serialize};

use super::entry::{Entry, Judged};
use crate::Project;

/// Bounds what a pulled page can cost. It is above what may be cited at once, since lists merge.
pub(super) const MOST_CHECKED: usize = 200;
const MOST_PRINTS: usize = 16;

/// What hand-typed ranges held when they were first seen, as entries of `fingerprints`.
/// Without this, each edit of such a page would pass for a confirmation.
#[derive(Default, Serialize, Deserialize)]
struct Inferred(BTreeMap<PagePath, Vec<String>>);

impl Fact for Inferred {
    const NAME: &'static str = "inferred_anchors";
}

/// Loads what it needs once, however many pages it reads, and saves what it has inferred when it is dropped.
pub(super) struct Reader<'a> {
    project: &'a Project,
    kept: OnceCell<Inferred>,
    news: RefCell<Inferred>,
    synced: OnceCell<Option<Arc<SyncState>>>,
}

impl Reader<'_> {
    pub fn new(project: &Project) -> Reader<'_> {
        Reader { project, kept: OnceCell::new(), news: RefCell::default(), synced: OnceCell::new() }
    }

    /// The page's anchors, not yet judged, and what is wrong with them.
    pub fn entry(&self, tree: &Tree, page: &PagePath, file: &Path, hash: ContentHash, meta: &Meta) -> Entry {
        let (files, ignored) = meta.files.split_at(meta.files.len().min(MOST_CHECKED));
        let Anchors { mut anchors, faults, unreadable } = Anchors::read(files, &meta.fingerprints);
        let mut problems: Vec<_> =
            faults.iter().map(|(typed, fault)| format!("`files` has {typed:?}, but {fault}")).collect();
        if !ignored.is_empty() {
            problems.push(too_many());
        }
        anchors.iter_mut().for_each(|anchor| anchor.prints.truncate(MOST_PRINTS));
        let is_sealed = |anchor: &Anchor| unreadable.iter().any(|(cited, _)| *cited == anchor.citation);
        let bare = anchors.iter().filter(|it| it.is_bare() && !is_sealed(it));
        let bare: Vec<_> = bare.map(|it| it.citation.to_string()).collect();
        let written = || self.written_at(page, file, hash);
        let inferred = if bare.is_empty() { Vec::new() } else { self.inferred(tree, page, &bare, written) };
        let mut judged = Vec::new();
        for anchor in &anchors {
            let (cited, guess) =
                (&anchor.citation, inferred.iter().find(|it| it.citation == anchor.citation));
            if anchor.is_bare() && is_sealed(anchor) {
                problems.push(format!(
                    "the fingerprint of {cited} is damaged or from a newer ctx; update ctx, or cite it again"
                ));
            } else if tree.is_forbidden(&cited.path) {
                problems.push(format!("{cited} may hold secrets, so it is never opened"));
            } else if guess.is_some_and(Anchor::is_bare) {
                problems.push(format!(
                    "nothing here shows what {cited} held when it was typed; check the path and lines, then run `ctx cite {}`",
                    page.slug
                ));
            }
            judged.push(Judged::new(guess.unwrap_or(anchor), guess.is_some()));
        }
        Entry {
            path: page.clone(),
            file: file.strip_prefix(self.project.layout.store()).unwrap_or(file).to_string_lossy().into(),
            hash,
            superseded_by: meta.superseded_by.clone(),
            anchors: judged,
            problems,
            is_unsaved: true,
        }
    }

    fn inferred(
        &self,
        tree: &Tree,
        page: &PagePath,
        bare: &[String],
        written: impl Fn() -> SystemTime,
    ) -> Vec<Anchor> {
        // A sandbox may hide the memory, and then each look infers them anew.
        let load = || self.project.memory().ok()?.fact::<Inferred>().ok()?;
        let kept = self.kept.get_or_init(|| load().unwrap_or_default()).0.get(page);
        let kept = kept.map_or(&[][..], Vec::as_slice);
        let mut read = Anchors::read(bare, kept);
        for anchor in read.anchors.iter_mut().filter(|anchor| anchor.is_bare()) {
            anchor.prints.extend(tree.infer(&anchor.citation, written()));
        }
        if read.fingerprints() != kept {
            self.news.borrow_mut().0.insert(page.clone(), read.fingerprints());
        }
        read.anchors
    }

    /// When the page's text was written. A pulled page's file is younger than that.
    fn written_at(&self, page: &PagePath, file: &Path, hash: ContentHash) -> SystemTime {
        let saved = file.metadata().and_then(|file| file.modified()).ok();
        let synced = self.synced.get_or_init(|| self.project.sync_state().ok());
        let is_pushed = synced.as_ref().is_some_and(|state| state.page_hashes.get(page) == Some(&hash));
        // A remote's times are cut to the second.
        let pushed = is_pushed.then(|| self.project.pushed_by(page)).flatten().map(|stamp| {
            SystemTime::UNIX_EPOCH + Duration::from_secs(stamp.time.as_second().max(0) as u64 + 1)
        });
        saved.into_iter().chain(pushed).min().unwrap_or_else(SystemTime::now)
    }
}

impl Drop for Reader<'_> {
    fn drop(&mut self) {
        let Inferred(news) = self.news.take();
        if !news.is_empty()
            && let Ok(memory) = self.project.memory()
        {
            memory.update_fact(|all: &mut Inferred| all.0.extend(news)).ok();
        }
    }
}

pub(super) fn too_many() -> String {
    format!("only the first {MOST_CHECKED} entries of `files` are checked; cite folders, or split the page")
}
