//! Browses pages by time, tag and link: this machine's, or in a [`Mirror`] those of a repo on the server.

mod mirror;

use std::collections::BTreeMap;

use ctx_pages::links::{self, Link};
use ctx_pages::{Page, PagePath, PageType};
use ctx_store::index::Index;
pub use ctx_store::index::{Paged, Subject, Window};
pub use mirror::{Mirror, Stored};

use crate::catalog::Card;
use crate::{Error, Project, Result};

const TAGS_SHOWN: u32 = 24;
const BACKLINKS_SHOWN: usize = 8;
const SOURCES_SHOWN: usize = 5;

/// The pages as they are at one instant.
pub struct Library<'a>(pub(crate) &'a Index);

/// A page to be read. Its secrets are redacted.
pub struct Reading {
    pub card: Card,
    pub page: Page,
    /// Each of its links to a page, with that page if there is one.
    pub links: BTreeMap<String, Option<Card>>,
}

/// A page among its neighbours.
pub struct Article {
    pub reading: Reading,
    pub backlinks: Paged<Card>,
    /// The source pages that hold the reasoning behind it, the newest first.
    pub trail: Paged<Reading>,
}

impl Reading {
    /// The other pages that it links to, each once.
    pub fn linked(&self) -> Vec<&Card> {
        let others = self.links.values().flatten().filter(|card| card.path != self.card.path);
        BTreeMap::from_iter(others.map(|card| (&card.path, card))).into_values().collect()
    }

    /// Its links that lead to no page.
    pub fn broken(&self) -> impl Iterator<Item = &str> {
        self.links.iter().filter(|(_, card)| card.is_none()).map(|(target, _)| target.as_str())
    }

    pub fn successor(&self) -> Option<&Card> {
        self.links.get(self.card.meta.superseded_by.as_ref()?)?.as_ref()
    }
}

impl Library<'_> {
    /// The newest first.
    pub fn cards(&self, subject: Subject, kind: Option<PageType>, window: Window) -> Result<Paged<Card>> {
        Ok(self.0.page_cards(subject, kind, window)?)
    }

    pub fn card(&self, path: &PagePath) -> Result<Option<Card>> {
        Ok(self.0.namesakes::<Card>(&path.slug)?.into_iter().find(|card| card.path.kind == path.kind))
    }

    /// The most used tags, with how many pages have each.
    pub fn tags(&self) -> Result<Vec<(String, u32)>> {
        Ok(self.0.common_tags(TAGS_SHOWN)?)
    }

    /// `None` if there is no such page. `text_of` gives a page's text.
    pub fn article<E: From<Error>>(
        &self,
        path: &PagePath,
        text_of: impl Fn(&Card) -> Result<String, E>,
    ) -> Result<Option<Article>, E> {
        let Some(card) = self.card(path)? else { return Ok(None) };
        let read = |card: Card| Ok::<_, E>(self.reading(&text_of(&card)?, card)?);
        let reading = read(card)?;
        let mut sources = reading.linked();
        sources.retain(|card| card.path.kind == PageType::Source);
        sources.sort_by_key(|card| std::cmp::Reverse(card.time));
        let Paged { items, total } = Window::first(SOURCES_SHOWN).of(sources);
        let trail = Paged { items: items.into_iter().cloned().map(read).collect::<Result<_, E>>()?, total };
        let backlinks =
            self.cards(Subject::LinkingTo(&reading.card.path), None, Window::first(BACKLINKS_SHOWN))?;
        Ok(Some(Article { reading, backlinks, trail }))
    }

    fn reading(&self, text: &str, card: Card) -> Result<Reading> {
        let (page, mut links) = (Page::parse(&ctx_redact::redact(text)), BTreeMap::new());
        for target in links::targets(&page) {
            let Some(link) = Link::parse(&target) else { continue };
            let kind = if card.meta.sources.contains(&target) { PageType::Source } else { card.path.kind };
            let meant =
                self.0.namesakes::<Card>(&link.slug)?.into_iter().filter(|it| link.may_lead_to(&it.path));
            let best = meant.min_by_key(|other| (other.path == card.path, other.path.kind != kind));
            links.insert(target, best);
        }
        Ok(Reading { card, page, links })
    }
}

impl Project {
    /// Runs `work` on the pages as they are now.
    pub fn library<T>(&self, work: impl Fn(&Library) -> Result<T>) -> Result<T> {
        self.with_pages_indexed(|index| index.read(|| work(&Library(index))))
    }
}
