//! How a page's code and its successors bear on a search. Nothing is looked up until a hit needs it.

use std::cell::OnceCell;
use std::path::Path;

use ctx_pages::links::Link;
use ctx_store::index::Index;

use crate::Project;
use crate::anchors::{Verdict, Verdicts, successors};
use crate::catalog::Card;

/// A page whose code has changed, gone or not landed is still found, after its sound rivals.
const DOUBTFUL_PAGE: f32 = 0.5;

pub(super) struct Standings<'a> {
    project: &'a Project,
    index: &'a Index,
    folder: &'a Path,
    verdicts: OnceCell<Verdicts>,
}

#[derive(Debug, Clone, Default, serde::Serialize)]
pub struct Standing {
    /// Of the code that the page cites.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub verdict: Option<Verdict>,
    /// The retired page that matched, and that this one stands in for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub supersedes: Option<String>,
    /// A successor that is not on this machine.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub superseded_by: Option<String>,
}

impl Standing {
    pub(super) fn weight(&self) -> f32 {
        if self.superseded_by.is_some() || self.verdict.is_some_and(Verdict::is_doubtful) {
            DOUBTFUL_PAGE
        } else {
            1.0
        }
    }

    /// What follows a hit's origin.
    pub(super) fn words(&self) -> String {
        let label = crate::anchors::describe::label(self.verdict, self.superseded_by.as_deref());
        let supersedes = self.supersedes.as_ref().map(|old| format!("supersedes {old}"));
        label.into_iter().chain(supersedes).map(|words| format!("; {words}")).collect()
    }
}

impl<'a> Standings<'a> {
    pub fn new(project: &'a Project, index: &'a Index, folder: Option<&'a Path>) -> Standings<'a> {
        let folder = folder.unwrap_or(project.layout.root());
        Standings { project, index, folder, verdicts: OnceCell::new() }
    }

    /// The page to show for `card`, which is its successor if it has one.
    pub fn of(&self, mut card: Card) -> (Card, Standing) {
        let mut standing = Standing::default();
        if card.meta.superseded_by.is_some() {
            let later = self.possible_successors(&card);
            if let Some(successor) = successors(&later, &card.path, &card.meta).pop() {
                standing.supersedes = Some(card.path.slug.to_string());
                card = successor.clone();
            }
        }
        if !card.meta.files.is_empty() {
            let all = || self.verdicts.get_or_init(|| self.project.verdicts(self.folder).unwrap_or_default());
            let kept = self.project.kept_verdict(self.folder, &card);
            standing.verdict = kept.or_else(|| all().get(&card.path).map(|page| page.verdict));
        }
        standing.superseded_by.clone_from(&card.meta.superseded_by);
        (card, standing)
    }

    /// Every page that `superseded_by` could lead to from `card`, in any number of steps.
    fn possible_successors(&self, card: &Card) -> Vec<Card> {
        let (mut found, mut names) = (Vec::<Card>::new(), Vec::from_iter(card.meta.superseded_by.clone()));
        while let Some(name) = names.pop() {
            let namesakes = Link::parse(&name).and_then(|link| self.index.namesakes::<Card>(&link.slug).ok());
            for next in namesakes.unwrap_or_default() {
                if found.iter().all(|known| known.path != next.path) {
                    names.extend(next.meta.superseded_by.clone());
                    found.push(next);
                }
            }
        }
        found
    }
}
