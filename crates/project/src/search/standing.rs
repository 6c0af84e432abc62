//! How a page's code and its successors bear on a search. Only the hits are looked up.

use std::path::Path;

use ctx_store::index::Index;

use crate::Project;
use crate::anchors::{Lookup, Verdict};
use crate::catalog::Card;

/// A page whose code has changed, gone or not landed is still found, after its sound rivals.
const DOUBTFUL_PAGE: f32 = 0.5;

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

impl Project {
    /// Puts each retired page's successor in its place, and judges all together, so that git is asked once.
    pub(super) fn stand(
        &self,
        index: &Index,
        folder: Option<&Path>,
        mut pages: Vec<(&mut Card, &mut Standing)>,
    ) {
        for (card, standing) in &mut pages {
            if let Some(successor) = index.successor(&card.path, &card.meta) {
                standing.supersedes = Some(card.path.slug.to_string());
                **card = successor;
            }
            standing.superseded_by.clone_from(&card.meta.superseded_by);
        }
        let citing = pages.iter().map(|(card, _)| card).filter(|card| !card.meta.files.is_empty());
        let citing: Vec<_> = citing.map(|card| (&card.path, self.layout.store().join(&card.file))).collect();
        if !citing.is_empty() {
            let at = self.workplace(folder.unwrap_or(self.layout.root()));
            let verdicts = self.verdicts_among(&at, &citing).unwrap_or_default();
            pages
                .into_iter()
                .for_each(|(card, standing)| standing.verdict = verdicts.get(&card.path).copied());
        }
    }
}
