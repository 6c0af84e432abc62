//! Every page's verdict, the pages that a branch undermines, and the links that lead nowhere.

use std::collections::HashMap;
use std::path::Path;

use ctx_anchors::{Tree, Verdict};
use ctx_pages::links::{self, Link};
use ctx_pages::{Page, PagePath, PageType};
use ctx_store::PageFiles;
use serde::Serialize;

use super::CheckedPage;
use super::ledger::Effort;
use super::successor::Lookup;
use crate::status::Problem;
use crate::{Error, Project, Result};

#[derive(Debug, Serialize)]
pub struct Check {
    /// The worst first.
    pub pages: Vec<CheckedPage>,
    /// The commit that the branch's change starts from.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub base: Option<String>,
    pub broken_links: Vec<BrokenLink>,
    /// Frontmatter that cannot be read, and so may hide citations.
    pub problems: Vec<Problem>,
}

#[derive(Debug, Serialize)]
pub struct BrokenLink {
    pub page: PagePath,
    pub target: String,
    #[serde(skip)]
    pub is_private: bool,
}

impl CheckedPage {
    pub fn is_undermined(&self) -> bool {
        self.anchors.iter().any(|anchor| anchor.is_undermined)
    }
}

impl Project {
    pub fn check(&self, folder: &Path, base: Option<&str>) -> Result<Check> {
        let at = self.workplace(folder);
        let tree = at.tree();
        let base = base
            .map(|name| merge_base(&tree, name).ok_or_else(|| Error::NoBase(name.to_owned())))
            .transpose()?;
        let (entries, files) = self.with_ledger(&at, |ledger| ledger.all(Effort::Thorough))?;
        let mut suspects = Vec::new();
        for (page, entry) in entries.iter().enumerate() {
            // A retired page and a session's record are about the past, which no branch changes.
            let is_live =
                base.is_some() && entry.superseded_by.is_none() && entry.path.kind != PageType::Source;
            let lost =
                entry.anchors.iter().enumerate().filter(|(_, it)| is_live && !it.finding.verdict.holds());
            suspects.extend(lost.map(|(index, judged)| (page, index, judged.anchor())));
        }
        let mut pages: Vec<_> = entries.into_iter().map(|entry| entry.checked(String::new())).collect();
        let anchors = Vec::from_iter(suspects.iter().map(|(_, _, anchor)| anchor));
        let before = base.as_ref().map(|base| tree.at(base).judge(&anchors)).unwrap_or_default();
        for ((page, index, _), before) in suspects.iter().zip(before) {
            let page = &mut pages[*page];
            let anchor = &mut page.anchors[*index];
            // However shallow the clone, lines that the base has and this tree lacks were removed.
            if before.at.is_some() && anchor.finding.verdict == Verdict::Unknown {
                anchor.finding.verdict = Verdict::Gone;
            }
            anchor.is_undermined =
                anchor.finding.verdict.is_outdated() && anchor.finding.verdict > before.verdict;
            page.verdict = page.verdict.max(anchor.finding.verdict);
        }
        pages.sort_by_key(|page| std::cmp::Reverse((page.superseded_by.is_none(), page.verdict)));
        Ok(Check { pages, base, broken_links: Vec::new(), problems: Vec::new() }.with_texts(&files))
    }
}

impl Check {
    /// Adds what only the pages' texts say.
    fn with_texts(mut self, files: &PageFiles) -> Check {
        let mut citing: HashMap<_, _> = self.pages.iter_mut().map(|page| (page.path.clone(), page)).collect();
        let mut by_slug = HashMap::<_, Vec<_>>::new();
        files.paths().for_each(|path| by_slug.entry(path.slug.folded()).or_default().push(path));
        let is_broken = |target: &String| {
            Link::parse(target).is_some_and(|link| {
                !by_slug
                    .get(&link.slug.folded())
                    .is_some_and(|paths| paths.iter().any(|path| link.may_lead_to(path)))
            })
        };
        // `ctx list` names the pages that cannot be read.
        for (path, text) in files.paths().filter_map(|path| Some((path, files.read(path).ok()??.text))) {
            let page = Page::parse(&ctx_redact::redact(&text));
            let meta = page.meta();
            let targets = links::targets(&page).into_iter().filter(is_broken);
            self.broken_links.extend(targets.map(|target| BrokenLink {
                page: path.clone(),
                target,
                is_private: meta.private,
            }));
            let is_circular = files.successors(path, &meta).is_none();
            let circle = is_circular.then(|| {
                "its `superseded_by` leads round in a circle; remove it from the page that holds".to_owned()
            });
            let problems = page.problems(path).into_iter().chain(circle);
            self.problems.extend(problems.map(|problem| Problem { file: path.to_string(), problem }));
            if let Some(checked) = citing.remove(path) {
                (checked.summary, checked.is_private) = (page.summary(), meta.private);
            }
        }
        self
    }
}

fn merge_base(tree: &Tree, name: &str) -> Option<String> {
    Some(tree.git()?.text(["merge-base", "--end-of-options", name, "HEAD"]).ok()?.trim().to_owned())
}
