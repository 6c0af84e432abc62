//! Each page's verdict, worked out again only where the page or its code has changed.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use ctx_anchors::{Citation, Finding, Verdict};
use ctx_pages::{Meta, PagePath, PageType, Slug};
use ctx_store::index::LedgerFile;
use serde::Serialize;

use super::entry::Entry;
use super::ledger::Effort;
use crate::catalog::Card;
use crate::read::Shown;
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
    #[serde(skip)]
    pub is_private: bool,
    pub verdict: Verdict,
    pub superseded_by: Option<String>,
    pub anchors: Vec<CheckedAnchor>,
    pub problems: Vec<String>,
}

/// Of the pages that cite code.
pub type Verdicts = BTreeMap<PagePath, Verdict>;

impl Project {
    /// The verdicts for someone working in `folder`, as of this moment.
    pub fn verdicts(&self, folder: &Path) -> Result<Verdicts> {
        self.with_ledger(&self.workplace(folder), |ledger| Ok(verdicts(ledger.all(Effort::Stale)?.0)))
    }

    /// [`Project::verdicts`] for a few pages and their files, at a cost that does not grow with the store.
    pub(crate) fn verdicts_among(&self, at: &Workplace, pages: &[(&PagePath, PathBuf)]) -> Result<Verdicts> {
        if pages.is_empty() {
            return Ok(Verdicts::new());
        }
        self.with_ledger(at, |ledger| ledger.some(pages).map(verdicts))
    }

    /// `None` if the page cites no code.
    pub fn verdict(&self, folder: &Path, Shown { info, file, .. }: &Shown) -> Result<Option<CheckedPage>> {
        self.checked(folder, (&info.path, file.clone()), &info.meta, &ctx_redact::redact(&info.summary))
    }

    /// [`Project::verdict`] for a page of the catalog.
    pub(crate) fn verdict_of(&self, folder: &Path, card: &Card) -> Result<Option<CheckedPage>> {
        self.checked(folder, (&card.path, self.layout.store().join(&card.file)), &card.meta, &card.summary)
    }

    fn checked(
        &self,
        folder: &Path,
        page: (&PagePath, PathBuf),
        meta: &Meta,
        summary: &str,
    ) -> Result<Option<CheckedPage>> {
        if meta.files.is_empty() {
            return Ok(None);
        }
        let pages = [page];
        let entry = self.with_ledger(&self.workplace(folder), |ledger| ledger.some(&pages))?.pop();
        Ok(entry.map(|entry| CheckedPage { is_private: meta.private, ..entry.checked(summary.to_owned()) }))
    }

    /// The pages that were doubtful when they were last judged. No page or code is read.
    pub fn cached_doubts(&self, folder: &Path) -> Verdicts {
        self.doubts(folder, None).unwrap_or_default()
    }

    /// [`Project::cached_doubts`] about a few pages, for a hook.
    pub(crate) fn cached_doubts_among(&self, folder: &Path, pages: &[&PagePath]) -> Verdicts {
        (!pages.is_empty()).then(|| self.doubts(folder, Some(pages))).flatten().unwrap_or_default()
    }

    fn doubts(&self, folder: &Path, among: Option<&[&PagePath]>) -> Option<Verdicts> {
        let at = self.workplace(folder);
        let file = self.ledger_path(&at).filter(|file| file.exists())?;
        Some(LedgerFile::open(Some(file), &at.root).ok()?.doubts(among).ok()?.into_iter().collect())
    }
}

fn verdicts(entries: Vec<Entry>) -> Verdicts {
    entries.iter().map(|entry| (entry.path.clone(), entry.verdict())).collect()
}
