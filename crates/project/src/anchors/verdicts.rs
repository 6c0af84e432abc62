//! Each page's verdict, worked out again only where the page or its code has changed.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use std::time::SystemTime;

use ctx_anchors::{Anchor, Anchors, Citation, Finding, Tree, Verdict};
use ctx_pages::{ContentHash, PagePath, PageType, Slug};
use ctx_store::Fact;
use serde::{Deserialize, Serialize};

use super::ledger::{Entry, Judged, Ledger};
use crate::catalog::{Card, read_redacted};
use crate::read::{PageName, Shown};
use crate::workplace::Workplace;
use crate::{Project, Result};

#[derive(Debug, Clone, Serialize)]
pub struct CheckedAnchor {
    pub cited: Citation,
    #[serde(flatten)]
    pub finding: Finding,
    /// The range was typed by hand, so what it held is known only from this checkout.
    pub is_inferred: bool,
    /// With a base: the change since then is what outdates it.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_undermined: bool,
}

#[derive(Debug, Clone, Serialize)]
pub struct CheckedPage {
    pub slug: Slug,
    #[serde(rename = "type")]
    pub kind: PageType,
    pub path: PagePath,
    pub summary: String,
    pub verdict: Verdict,
    pub superseded_by: Option<String>,
    pub anchors: Vec<CheckedAnchor>,
    pub problems: Vec<String>,
}

/// The pages that cite code.
pub type Verdicts = BTreeMap<PagePath, CheckedPage>;

/// Which findings are worked out again.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Effort<'a> {
    /// None, so git is never asked for history.
    None,
    /// Those of one page that may be out of date.
    Page(&'a PagePath),
    /// All that may be out of date.
    Stale,
    /// Those too that history decided.
    Thorough,
}

/// What hand-typed ranges held when they were first seen, as entries of `fingerprints`.
/// Without this, each edit of such a page would pass for a confirmation.
#[derive(Default, Serialize, Deserialize)]
struct Inferred(BTreeMap<PagePath, Vec<String>>);

impl Fact for Inferred {
    const NAME: &'static str = "inferred_anchors";
}

impl Project {
    /// The verdicts for someone working in `folder`, as of this moment.
    pub fn verdicts(&self, folder: &Path) -> Result<Verdicts> {
        Ok(checked(self.ledger(&self.workplace(folder), Effort::Stale)?.entries))
    }

    /// `None` if the page cites no code.
    pub fn verdict(&self, folder: &Path, shown: &Shown) -> Result<Option<CheckedPage>> {
        let page = &shown.info;
        if page.meta.files.is_empty() {
            return Ok(None);
        }
        self.checked(folder, &page.path, ContentHash::of(&shown.content), &ctx_redact::redact(&page.summary))
    }

    /// [`Project::verdict`] for a page of the catalog.
    pub(crate) fn verdict_of(&self, folder: &Path, card: &Card) -> Result<Option<CheckedPage>> {
        if card.meta.files.is_empty() {
            return Ok(None);
        }
        self.checked(folder, &card.path, card.hash, &card.summary)
    }

    /// The page's last verdict, if neither it nor its code has changed since.
    pub(crate) fn kept_verdict(&self, folder: &Path, card: &Card) -> Option<Verdict> {
        Some(Ledger::valid_entry(self, &self.workplace(folder), &card.path, card.hash)?.checked().verdict)
    }

    fn checked(
        &self,
        folder: &Path,
        path: &PagePath,
        hash: ContentHash,
        summary: &str,
    ) -> Result<Option<CheckedPage>> {
        let at = self.workplace(folder);
        let entry = match Ledger::valid_entry(self, &at, path, hash) {
            None => {
                self.ledger(&at, Effort::Page(path))?.entries.into_iter().find(|entry| entry.path == *path)
            }
            kept => kept,
        };
        Ok(entry.map(|entry| Entry { summary: summary.to_owned(), ..entry }.checked()))
    }

    /// The pages that were doubtful when verdicts were last worked out. This reads one line of one file.
    pub fn cached_doubts(&self, folder: &Path) -> BTreeMap<PagePath, Verdict> {
        Ledger::doubts(self, &self.workplace(folder))
    }

    pub(super) fn ledger(&self, at: &Workplace, effort: Effort) -> Result<Ledger> {
        Ok(self.ledger_and_pages(at, effort)?.0)
    }

    pub(super) fn ledger_and_pages(&self, at: &Workplace, effort: Effort) -> Result<(Ledger, Vec<Card>)> {
        let (mut ledger, tree) = (Ledger::load(self, at), at.tree());
        let pages = self.catalog()?;
        let mut old: HashMap<_, _> =
            ledger.entries.drain(..).map(|entry| (entry.path.clone(), entry)).collect();
        for page in pages.iter().filter(|page| !page.meta.files.is_empty()) {
            let (mut entry, known) = (Entry::new(page), old.remove(&page.path));
            match known {
                Some(known) if known.hash == entry.hash && known.file == entry.file => {
                    entry = Entry { summary: entry.summary, ..known }
                }
                known => {
                    (entry.anchors, entry.problems) = self.anchors_of(page, &tree)?;
                    entry.inherit(known);
                    ledger.is_changed = true;
                }
            }
            ledger.entries.push(entry);
        }
        ledger.is_changed |= !old.is_empty();
        ledger.judge(at, &tree, effort);
        ledger.save();
        Ok((ledger, pages))
    }

    /// The page's anchors, not yet judged, and what is wrong with them.
    fn anchors_of(&self, page: &Card, tree: &Tree) -> Result<(Vec<Judged>, Vec<String>)> {
        // The catalog has no fingerprints.
        let meta = read_redacted(&self.layout.store().join(&page.file)).1.meta();
        let Anchors { anchors, faults, unreadable } = Anchors::read(&meta.files, &meta.fingerprints);
        let mut problems: Vec<_> =
            faults.iter().map(|(typed, fault)| format!("`files` has {typed:?}, but {fault}")).collect();
        let is_sealed = |anchor: &Anchor| unreadable.iter().any(|(cited, _)| *cited == anchor.citation);
        let bare: Vec<_> =
            anchors.iter().filter(|it| it.is_bare() && !is_sealed(it)).map(|it| &it.citation).collect();
        let inferred = if bare.is_empty() { Vec::new() } else { self.inferred(&page.path, &bare, tree)? };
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
                    page.path.slug
                ));
            }
            judged.push(Judged::new(guess.unwrap_or(anchor), guess.is_some()));
        }
        Ok((judged, problems))
    }

    fn inferred(&self, page: &PagePath, bare: &[&Citation], tree: &Tree) -> Result<Vec<Anchor>> {
        // A sandbox may hide the memory, and then each look infers them anew.
        let memory = self.memory().ok();
        let kept =
            memory.and_then(|memory| memory.fact::<Inferred>().ok()??.0.remove(page)).unwrap_or_default();
        let mut read = Anchors::read(&Vec::from_iter(bare.iter().map(ToString::to_string)), &kept);
        if read.anchors.iter().any(Anchor::is_bare) {
            let written = self.written_at(page)?;
            for anchor in read.anchors.iter_mut().filter(|anchor| anchor.is_bare()) {
                anchor.prints.extend(tree.infer(&anchor.citation, written));
            }
        }
        if let Some(memory) = memory.filter(|_| read.fingerprints() != kept) {
            memory
                .update_fact(|all: &mut Inferred| drop(all.0.insert(page.clone(), read.fingerprints())))
                .ok();
        }
        Ok(read.anchors)
    }

    /// When the page's text was written. A pulled page's file is younger than that.
    fn written_at(&self, page: &PagePath) -> Result<SystemTime> {
        let shown = self.read(&PageName::new(&page.to_string(), None))?;
        let saved = shown.file.metadata().and_then(|file| file.modified()).ok();
        // A remote's times are cut to the second.
        let pushed = shown
            .pushed_by
            .filter(|_| !shown.is_edited)
            .map(|stamp| stamp.time.as_second().max(0) as u64 + 1);
        let pushed = pushed.map(|seconds| SystemTime::UNIX_EPOCH + std::time::Duration::from_secs(seconds));
        Ok(saved.into_iter().chain(pushed).min().unwrap_or_else(SystemTime::now))
    }
}

pub(super) fn checked(entries: Vec<Entry>) -> Verdicts {
    entries.into_iter().map(|entry| (entry.path.clone(), entry.checked())).collect()
}
