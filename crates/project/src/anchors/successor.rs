//! Follows `superseded_by` to the page that counts now.

use ctx_pages::links::Link;
use ctx_pages::{Meta, PagePath, PageType, Slug};
use ctx_store::PageFiles;
use ctx_store::index::Index;

use crate::catalog::{Card, read_redacted};
use crate::read::{PageInfo, PageName};
use crate::{Error, Project, Result};

/// Finds a few pages by name, without reading the others.
pub(crate) trait Lookup {
    fn named(&self, slug: &Slug) -> Vec<Card>;

    /// The page that `target`, a link in another page, leads to. Of namesakes, one of type `kind` comes first.
    fn linked(&self, target: &str, kind: PageType) -> Option<Card> {
        let link = Link::parse(target)?;
        let pages = self.named(&link.slug).into_iter().filter(|page| link.may_lead_to(&page.path));
        pages.min_by_key(|page| page.path.kind != kind)
    }

    /// The pages that replace `page` in turn, up to one that is missing. `None` if they go round in a circle.
    fn successors(&self, page: &PagePath, meta: &Meta) -> Option<Vec<Card>> {
        let mut chain: Vec<Card> = Vec::new();
        let (mut name, mut kind) = (meta.superseded_by.clone(), page.kind);
        while let Some(next) = name.and_then(|name| self.linked(&name, kind)) {
            if next.path == *page || chain.iter().any(|earlier| earlier.path == next.path) {
                return None;
            }
            (name, kind) = (next.meta.superseded_by.clone(), next.path.kind);
            chain.push(next);
        }
        Some(chain)
    }

    /// The page to read instead of `page`, if it is retired and its successor is here.
    fn successor(&self, page: &PagePath, meta: &Meta) -> Option<Card> {
        self.successors(page, meta)?.pop()
    }
}

impl Lookup for Index {
    fn named(&self, slug: &Slug) -> Vec<Card> {
        self.namesakes(slug).unwrap_or_default()
    }
}

impl Lookup for PageFiles {
    fn named(&self, slug: &Slug) -> Vec<Card> {
        let paths = PageType::ALL.map(|kind| self.namesake(&PagePath { kind, slug: slug.clone() }));
        paths.into_iter().flatten().map(|path| card(self, path)).collect()
    }
}

pub(super) fn card(files: &PageFiles, path: &PagePath) -> Card {
    let file = files.file(path);
    let (hash, page) = read_redacted(&file);
    Card::of(path.clone(), files.display(&file), hash, &page, || None)
}

impl Project {
    /// The page to read instead of `page`, if it is retired and its successor is here.
    pub fn successor(&self, page: &PageInfo) -> Result<Option<PagePath>> {
        if page.meta.superseded_by.is_none() {
            return Ok(None);
        }
        Ok(self.page_files()?.successor(&page.path, &page.meta).map(|last| last.path))
    }

    /// The value of `superseded_by` that retires `page` in favour of `name`. An empty name brings it back.
    pub fn superseding(&self, page: &PagePath, name: &str) -> Result<String> {
        if name.trim().is_empty() {
            return Ok(String::new());
        }
        let next = self.read(&PageName::new(name, None))?.info;
        let later = self.page_files()?.successors(&next.path, &next.meta);
        match next.path == *page || later.is_none_or(|later| later.iter().any(|it| it.path == *page)) {
            true => Err(Error::SupersedesItself),
            false => Ok(next.slug.to_string()),
        }
    }
}
