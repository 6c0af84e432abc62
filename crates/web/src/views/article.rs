//! One page, with its reasoning, its code and its neighbours.

use askama::Template;
use ctx_pages::PagePath;
use ctx_project::anchors::{CheckedAnchor, describe};
use ctx_project::catalog::Card;
use ctx_project::dashboard::LocalPage;
use ctx_project::library::Article;
use ctx_project::status::Standing;
use ctx_store::Stamp;

use crate::markdown::Prose;
use crate::parts::{Code, Label, Sentence, When};
use crate::site::encode;
use crate::{Site, View, words};

/// The picture has room for this many pages on each side.
const NEIGHBOURS: usize = 8;
/// As in the style sheet.
const ROW_REM: f32 = 2.25;

#[derive(Template)]
#[template(path = "article.html")]
pub struct ArticleView<'a> {
    site: &'a Site,
    article: &'a Article,
    card: &'a Card,
    prose: Prose,
    pushed_by: Option<&'a Stamp>,
    linked: Vec<&'a Card>,
    local: Option<&'a LocalPage>,
    labels: Vec<Label>,
}

/// An anchor, with today's code and how many of its lines are left out.
struct Cited<'a> {
    anchor: &'a CheckedAnchor,
    code: Option<(Code<'a>, usize)>,
}

impl View for ArticleView<'_> {
    const TAB: &'static str = "Pages";

    fn title(&self) -> String {
        self.card.title.clone()
    }
}

impl<'a> ArticleView<'a> {
    pub fn new(site: &'a Site, article: &'a Article, pushed_by: Option<&'a Stamp>) -> ArticleView<'a> {
        let reading = &article.reading;
        let (prose, linked) = (Prose::page(site, reading, true), reading.linked());
        ArticleView {
            site,
            article,
            card: &reading.card,
            prose,
            pushed_by,
            linked,
            local: None,
            labels: Vec::new(),
        }
    }

    pub(crate) fn local(site: &'a Site, page: &'a LocalPage, has_remote: bool) -> ArticleView<'a> {
        let verdict = page.checked.as_ref().map(|checked| checked.verdict);
        let labels = [Label::standing(page.state.standing, has_remote), Label::caution(verdict, None)];
        let labels = labels.into_iter().flatten().collect();
        ArticleView {
            local: Some(page),
            labels,
            ..ArticleView::new(site, &page.article, page.pushed_by.as_ref())
        }
    }

    fn cited(&self) -> Vec<Cited<'a>> {
        let Some(LocalPage { checked: Some(checked), excerpts, .. }) = self.local else { return Vec::new() };
        let cited = |(at, anchor): (usize, &'a CheckedAnchor)| {
            let found = excerpts.get(at).and_then(Option::as_ref).zip(anchor.finding.at.as_ref());
            let code =
                found.map(|(it, place)| (Code::new(&it.text, &place.path, Some(it.first_line)), it.left_out));
            Cited { anchor, code }
        };
        checked.anchors.iter().enumerate().map(cited).collect()
    }

    /// What its author should mend.
    fn problems(&self) -> Vec<String> {
        let Some(local) = self.local else { return Vec::new() };
        let hold = local.state.hold.iter().filter(|_| local.state.standing == Standing::Held);
        let anchors = local.checked.iter().flat_map(|checked| checked.problems.clone());
        let own = self.article.reading.page.problems(&self.card.path).into_iter().chain(anchors);
        let held = hold.map(|why| format!("A push leaves this page behind: {why}."));
        held.chain(own.map(|problem| format!("{}.", words::capitalized(&problem)))).collect()
    }

    fn is_in_conflict(&self) -> bool {
        self.local.is_some_and(|local| local.state.standing == Standing::Conflict)
    }

    fn nearest(&self) -> &[&Card] {
        &self.linked[..self.linked.len().min(NEIGHBOURS)]
    }

    fn backlinks_url(&self) -> String {
        self.site.url(&format!("/pages?to={}", encode(&PagePath::to_string(&self.card.path))))
    }

    /// Of `count` rows of the picture.
    fn height(&self, count: usize) -> String {
        format!("{}rem", count as f32 * ROW_REM)
    }

    /// The path of a line from the middle of one edge of a 100 by 100 box to each of `count` rows at the other.
    fn fan(&self, count: usize) -> Vec<String> {
        let row = |at: usize| (at as f32 + 0.5) * 100.0 / count as f32;
        (0..count).map(row).map(|height| format!("M0 50C55 50 45 {height:.1} 100 {height:.1}")).collect()
    }
}
