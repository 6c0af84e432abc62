//! Anchors a page to code, or confirms that it still describes its code.

use std::path::Path;

use ctx_anchors::{Anchor, Anchors, Citation, Content, Tree};
use ctx_pages::text::clip;
use ctx_pages::{Edit, Page, PagePath};
use ctx_store::PageText;
use jiff::Timestamp;

use super::reading::{MOST_CHECKED, too_many};
use crate::read::{PageName, Shown};
use crate::workplace::Workplace;
use crate::write::Writer;
use crate::{Error, Project, Result};

const MOST_CITATIONS: usize = 50;
const MOST_PUSHED_READ: usize = 50;

#[derive(Debug, Default)]
pub struct Cited {
    pub citations: Vec<Citation>,
    pub notes: Vec<String>,
}

impl Project {
    /// Makes `edit` anchor the page to exactly `files`, or else to those that its body's frontmatter brings.
    pub fn cite_in(
        &self,
        edit: &mut Edit,
        folder: &Path,
        page: &PagePath,
        files: Option<Vec<String>>,
    ) -> Result<Cited> {
        if files.is_none() && edit.body.as_ref().is_none_or(|body| !body.trim_start().starts_with("---")) {
            return Ok(Cited::default());
        }
        let old = self.stored_anchors(page)?;
        let supplied = || Some(Page::parse(edit.body.as_ref()?).meta().files);
        let is_news =
            |files: &Vec<String>| !files.is_empty() && Anchors::read(files, &[]).files() != old.files();
        let Some(files) = files.or_else(|| supplied().filter(is_news)) else { return Ok(Cited::default()) };
        let at = self.workplace(folder);
        let citations = parse(&at, &files, [&at.root, folder])?;
        fill(edit, &at.tree(), &citations, old, Vec::new())
    }

    /// Adds `files` to a page's citations. With none, cites its code again wherever that is now.
    pub fn cite(&self, folder: &Path, name: &PageName, files: &[String]) -> Result<(PagePath, Cited)> {
        let (at, Shown { info, file, .. }) = (self.workplace(folder), self.read(name)?);
        if info.meta.files.len() > MOST_CHECKED {
            return Err(Error::Citations(vec![too_many()]));
        }
        let (page, old) = (info.path.clone(), self.stored_anchors(&info.path)?);
        let pages = [(&info.path, file)];
        let entry = self.with_ledger(&at, |ledger| ledger.some(&pages))?.pop();
        let judged = entry.map(|entry| entry.anchors).unwrap_or_default();
        // What only this machine can read, such as an absolute path, is cited properly. The rest is refused.
        let misspelt = Vec::from_iter(old.faults.iter().map(|(typed, _)| typed.clone()));
        let mut citations = parse(&at, &misspelt, [&at.root; 2])?;
        citations.extend(parse(&at, files, [folder, &at.root])?);
        let (mut kept, mut lost) = (Vec::new(), Vec::new());
        for (anchor, judged) in old.anchors.iter().zip(&judged) {
            let place = judged.finding.at.as_ref();
            if files.is_empty() && (place.is_some() || anchor.is_bare()) {
                citations.push(place.unwrap_or(&anchor.citation).clone());
            } else if files.is_empty() {
                lost.push(format!(
                    "{} is {} here, so it was not confirmed",
                    anchor.citation,
                    judged.finding.verdict.name()
                ));
                kept.push(anchor.clone());
            } else if !citations.iter().any(|new| replaces(new, anchor, place)) {
                kept.push(anchor.clone());
            }
        }
        if citations.is_empty() {
            lost.iter_mut().for_each(|line| *line += "; give its new place, or remove it from `files`");
            return Err(if lost.is_empty() { Error::CitesNothing(page) } else { Error::Citations(lost) });
        }
        let mut edit = Edit::default();
        let mut cited = fill(&mut edit, &at.tree(), &citations, old, kept)?;
        cited.notes.extend(lost);
        self.write(&page, edit, &Writer::default())?;
        Ok((page, cited))
    }

    /// The first of the pages just `pushed` that has a range with no fingerprint. Of a large push, only a few are read.
    pub(crate) fn first_unconfirmed(&self, pushed: impl Iterator<Item = PagePath>) -> Option<PagePath> {
        pushed.take(MOST_PUSHED_READ).find(|page| {
            // A page under another file name only goes without the hint.
            let text = PageText::read(&self.layout.store().join(page.to_string()));
            let meta = Page::parse(&text.map(|page| page.text).unwrap_or_default()).meta();
            let read = Anchors::read(&meta.files, &meta.fingerprints);
            read.unreadable.is_empty() && read.anchors.iter().any(Anchor::is_bare)
        })
    }

    fn stored_anchors(&self, page: &PagePath) -> Result<Anchors> {
        let text = self.page_files()?.read(page)?.map(|page| page.text).unwrap_or_default();
        let meta = Page::parse(&text).meta();
        Ok(Anchors::read(&meta.files, &meta.fingerprints))
    }
}

/// Whether `new` is about the code of `old`, which is now at `place`.
fn replaces(new: &Citation, old: &Anchor, place: Option<&Citation>) -> bool {
    new == &old.citation
        || place.map_or(new.path == old.citation.path, |place| place.path == new.path && place.overlaps(new))
}

fn parse(at: &Workplace, files: &[String], starts: [&Path; 2]) -> Result<Vec<Citation>> {
    if files.len() > MOST_CITATIONS {
        let limit = format!(
            "a page may cite {MOST_CITATIONS} places, not {}; cite folders, or split the page",
            files.len()
        );
        return Err(Error::Citations(vec![limit]));
    }
    all_or_faults(files.iter().map(|typed| at.citation(typed, starts).map_err(|fault| refusal(typed, fault))))
}

/// Puts `kept` and fresh anchors for `citations` in `edit`.
fn fill(
    edit: &mut Edit,
    tree: &Tree,
    citations: &[Citation],
    old: Anchors,
    kept: Vec<Anchor>,
) -> Result<Cited> {
    let (now, mut cited) = (Timestamp::now().as_second(), Cited::default());
    let replaced: Vec<_> = old.anchors.iter().filter(|anchor| !kept.contains(anchor)).collect();
    let findings = tree.judge(&replaced);
    let anchors = all_or_faults(citations.iter().map(|citation| {
        let anchor = tree
            .cite_again(citation, &replaced, &findings, now)
            .map_err(|fault| refusal(&citation.to_string(), fault))?;
        // A hash of a short secret would let a reader test guesses.
        if holds_secret(tree, &anchor.citation) {
            cited.notes.push(format!(
                "{citation} seems to hold a secret, so the page cites the file and not those lines"
            ));
            return Ok(Anchor { citation: Citation::whole(&anchor.citation.path), prints: Vec::new() });
        }
        Ok(anchor)
    }))?;
    let mut new = Anchors { anchors: kept, unreadable: old.unreadable, faults: Vec::new() };
    for anchor in anchors {
        if new.anchors.iter().all(|other| other.citation != anchor.citation) {
            cited.citations.push(anchor.citation.clone());
            new.anchors.push(anchor);
        }
    }
    (edit.files, edit.fingerprints) = (Some(new.files()), Some(new.fingerprints()));
    Ok(cited)
}

fn holds_secret(tree: &Tree, citation: &Citation) -> bool {
    let Some(lines) = citation.lines else { return false };
    let Content::Text(text) = tree.read(&citation.path) else { return false };
    !ctx_redact::find(&lines.of(&text).join("\n")).is_empty()
}

fn refusal(typed: &str, fault: impl std::fmt::Display) -> String {
    format!("cannot cite {:?}: {fault}", clip(&ctx_redact::redact(typed), 200))
}

fn all_or_faults<T>(results: impl Iterator<Item = Result<T, String>>) -> Result<Vec<T>> {
    let mut faults = Vec::new();
    let all = results.filter_map(|result| result.map_err(|fault| faults.push(fault)).ok()).collect();
    if faults.is_empty() { Ok(all) } else { Err(Error::Citations(faults)) }
}
