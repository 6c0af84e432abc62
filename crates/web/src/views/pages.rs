//! Lists of pages.

use askama::Template;
use askama::filters::HtmlSafe;
use ctx_pages::{PagePath, PageType};
use ctx_project::catalog::Card;
use ctx_project::dashboard::{Concern, PageState, Waiting};
use ctx_project::library::{Library, Paged, Subject};

use super::{KINDS, ROWS};
use crate::parts::{Choice, Label, Pager, Sentence, When};
use crate::{Fields, Site, View, words};

const TAGS_IN_A_ROW: usize = 4;

#[derive(Template)]
#[template(path = "parts/page_row.html")]
pub(crate) struct PageRow<'a> {
    site: &'a Site,
    path: PagePath,
    /// `None` for a page that has been removed.
    card: Option<Card>,
    labels: Vec<Label>,
}

impl HtmlSafe for PageRow<'_> {}

impl<'a> PageRow<'a> {
    pub fn new(site: &'a Site, card: Card) -> PageRow<'a> {
        let labels = Vec::from_iter(Label::caution(None, card.meta.superseded_by.as_deref()));
        PageRow { site, path: card.path.clone(), card: Some(card), labels }
    }

    pub fn waiting(site: &'a Site, Waiting { path, card, state }: Waiting, has_remote: bool) -> PageRow<'a> {
        let mut row = PageRow { site, path, card, labels: Vec::new() };
        row.label(&state, has_remote);
        row
    }

    fn label(&mut self, state: &PageState, has_remote: bool) {
        let successor = self.card.as_ref().and_then(|card| card.meta.superseded_by.as_deref());
        let labels = [Label::standing(state.standing, has_remote), Label::caution(state.doubt, successor)];
        self.labels = labels.into_iter().flatten().collect();
    }
}

#[derive(Template)]
#[template(path = "pages.html")]
pub struct PageList<'a> {
    site: &'a Site,
    heading: String,
    is_narrowed: bool,
    rows: Vec<PageRow<'a>>,
    total: usize,
    pager: Pager,
    kinds: Vec<Choice>,
    tags: Vec<(Choice, u32)>,
    concern: Option<Concern>,
    /// The page that the reader has just removed.
    pub(crate) removed: Option<PagePath>,
}

impl View for PageList<'_> {
    const TAB: &'static str = "Pages";

    fn pager(&self) -> Option<&Pager> {
        Some(&self.pager)
    }
}

impl<'a> PageList<'a> {
    /// The pages that the fields `type`, and `tag` or `to`, choose.
    pub fn new(site: &'a Site, fields: &Fields, library: &Library) -> ctx_project::Result<PageList<'a>> {
        let kind = fields.get("type").map(str::parse::<PageType>).transpose()?;
        let target = fields.get("to").map(str::parse::<PagePath>).transpose()?;
        let (subject, heading) = match (fields.get("tag"), &target) {
            (Some(tag), _) => (Subject::Tagged(tag), format!("Pages tagged {tag}")),
            (None, Some(path)) => (Subject::LinkingTo(path), format!("Pages that link to {}", path.slug)),
            (None, None) => (Subject::Any, "Pages".to_owned()),
        };
        let Paged { items, total } = library.cards(subject, kind, fields.window(ROWS))?;
        let rows = items.into_iter().map(|card| PageRow::new(site, card)).collect();
        let kinds = [("", "All")].into_iter().chain(KINDS);
        let fields = &fields.without("removed");
        Ok(PageList {
            is_narrowed: kind.is_some() || !matches!(subject, Subject::Any),
            kinds: kinds.map(|(kind, name)| Choice::of(fields, "type", kind, name)).collect(),
            ..PageList::of(site, fields, library, heading, Paged { items: rows, total })?
        })
    }

    pub(crate) fn waiting(
        site: &'a Site,
        fields: &Fields,
        library: &Library,
        concern: Concern,
    ) -> ctx_project::Result<PageList<'a>> {
        let nothing = Paged { items: Vec::new(), total: 0 };
        Ok(PageList {
            concern: Some(concern),
            ..PageList::of(site, fields, library, heading(&concern).into(), nothing)?
        })
    }

    fn of(
        site: &'a Site,
        fields: &Fields,
        library: &Library,
        heading: String,
        rows: Paged<PageRow<'a>>,
    ) -> ctx_project::Result<PageList<'a>> {
        let others = fields.without("to").without("state");
        let tag = |(tag, pages): (String, u32)| {
            let choice = Choice::of(&others, "tag", &tag, &tag);
            (
                Choice { url: if choice.is_chosen { others.with("tag", "") } else { choice.url }, ..choice },
                pages,
            )
        };
        Ok(PageList {
            site,
            heading,
            is_narrowed: true,
            pager: Pager::new(fields, fields.window(ROWS), rows.total),
            total: rows.total,
            rows: rows.items,
            kinds: Vec::new(),
            tags: library.tags()?.into_iter().map(tag).collect(),
            concern: None,
            removed: None,
        })
    }

    pub(crate) fn fill(&mut self, fields: &Fields, waiting: Paged<Waiting>, has_remote: bool) {
        (self.total, self.pager) = (waiting.total, Pager::new(fields, fields.window(ROWS), waiting.total));
        self.rows =
            waiting.items.into_iter().map(|page| PageRow::waiting(self.site, page, has_remote)).collect();
    }

    pub(crate) fn pages(&self) -> impl Iterator<Item = (&PagePath, Option<&Card>)> {
        self.rows.iter().map(|row| (&row.path, row.card.as_ref()))
    }

    /// `states` has one for each of [`PageList::pages`].
    pub(crate) fn label(&mut self, states: &[PageState], has_remote: bool) {
        self.rows.iter_mut().zip(states).for_each(|(row, state)| row.label(state, has_remote));
    }
}

pub(super) fn heading(concern: &Concern) -> &'static str {
    match concern {
        Concern::Conflict => "In conflict",
        Concern::Stale => "Stale",
        Concern::Unpushed => "Unpushed",
    }
}

pub(super) fn advice(concern: &Concern) -> &'static str {
    match concern {
        Concern::Conflict => "You and a teammate changed the same lines. Choose what stays.",
        Concern::Stale => "The code that they cite has changed or gone. Mend them, then run `ctx cite`.",
        Concern::Unpushed => "Only this machine has these changes. `ctx push` shares them.",
    }
}
