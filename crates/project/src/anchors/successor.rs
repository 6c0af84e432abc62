//! Follows `superseded_by` to the page that counts now.

use ctx_pages::links::Link;
use ctx_pages::{Meta, PagePath, PageType};

use crate::catalog::Card;
use crate::read::{PageInfo, PageName};
use crate::{Error, Project, Result};

/// The page that `target`, a link in another page, leads to. Of namesakes, one of type `kind` comes first.
pub(super) fn linked<'a>(pages: &'a [Card], target: &str, kind: PageType) -> Option<&'a Card> {
    let link = Link::parse(target)?;
    pages.iter().filter(|page| link.may_lead_to(&page.path)).min_by_key(|page| page.path.kind != kind)
}

/// The pages that replace `page` in turn, up to one that is missing or comes round again.
pub(crate) fn successors<'a>(pages: &'a [Card], page: &PagePath, meta: &Meta) -> Vec<&'a Card> {
    let mut chain: Vec<&Card> = Vec::new();
    let (mut name, mut kind) = (meta.superseded_by.as_ref(), page.kind);
    while let Some(next) = name.and_then(|name| linked(pages, name, kind))
        && next.path != *page
        && chain.iter().all(|earlier| earlier.path != next.path)
    {
        chain.push(next);
        (name, kind) = (next.meta.superseded_by.as_ref(), next.path.kind);
    }
    chain
}

impl Project {
    /// The page to read instead of `page`, if it is retired and its successor is here.
    pub fn successor(&self, page: &PageInfo) -> Result<Option<PagePath>> {
        if page.meta.superseded_by.is_none() {
            return Ok(None);
        }
        Ok(successors(&self.catalog()?, &page.path, &page.meta).last().map(|last| last.path.clone()))
    }

    /// The value of `superseded_by` that retires `page` in favour of `name`. An empty name brings it back.
    pub fn superseding(&self, page: &PagePath, name: &str) -> Result<String> {
        if name.trim().is_empty() {
            return Ok(String::new());
        }
        let (pages, next) = (self.catalog()?, self.read(&PageName::new(name, None))?.info);
        match next.path == *page
            || successors(&pages, &next.path, &next.meta).iter().any(|later| later.path == *page)
        {
            true => Err(Error::SupersedesItself),
            false => Ok(next.slug.to_string()),
        }
    }
}
