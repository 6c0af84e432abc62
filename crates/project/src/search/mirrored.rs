//! Searches the pages of a [`Mirror`](crate::library::Mirror), ranked as a project's are.

use ctx_pages::Page;
use ctx_store::index::Located;

use super::hit::page_snippet;
use super::{Candidate, Found, Hit, Results, Search, Standing, State};
use crate::Error;
use crate::catalog::Card;
use crate::library::Library;

impl Library<'_> {
    /// `pushed` gives a page's text, and who pushed it.
    pub fn search<E: From<Error>>(
        &self,
        search: &Search,
        pushed: impl Fn(&Card) -> Result<(String, String), E>,
    ) -> Result<Results, E> {
        let stand = |pages: Vec<(&mut Card, &mut Standing)>| {
            pages.into_iter().for_each(|(card, it)| it.superseded_by.clone_from(&card.meta.superseded_by));
        };
        let (ranking, best) = search.best(self.0, &search.query()?, &search.criteria(), stand)?;
        let mut hits = Vec::new();
        for (ranked, candidate) in best.into_iter().take(search.limit()) {
            let Candidate::Page(card, standing) = candidate else { continue };
            let (Located { place, .. }, (text, who)) =
                (self.0.locate(&ranked).map_err(Error::from)?, pushed(&card)?);
            let page = Page::parse(&ctx_redact::redact(&text));
            let (snippet, marks) = page_snippet(&ranking.snippet, place, &card, &page, &standing);
            let Card { path, summary, meta, time, .. } = *card;
            hits.push(Hit {
                id: path.slug.to_string(),
                found: Found::Page { kind: path.kind, path, tags: meta.tags, state: State::Pushed, standing },
                title: summary,
                snippet,
                marks,
                who,
                agent: meta.agent,
                time,
                score: ranked.score,
            });
        }
        Ok(Results { hits, total: ranking.hits.len(), warning: None })
    }
}
