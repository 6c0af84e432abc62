//! Searches pages, digests and sessions together.

mod hit;
mod mirrored;
mod pointers;
mod request;
mod sessions;
mod standing;

use ctx_pages::PageType;
use ctx_search::{Query, Ranked, Ranking, rank};
use ctx_store::index::{Corpus, Criteria, Index, Within};
use serde::Serialize;

use crate::catalog::{Card, Pace};
use crate::sessions::Reread;
use crate::{Project, Result};
use hit::Presenter;
pub use hit::{Found, Hit, State};
pub use pointers::Pointers;
pub(crate) use request::agent_key;
pub use request::{DEFAULT_LIMIT, Scope, Search, since};
pub use standing::Standing;

/// A source page holds the reasoning behind the pages that state a conclusion, so those come first.
const SOURCE_PAGE: f32 = 0.85;
/// The asker's own session has the query's words because it is asking.
const OWN_SESSION: f32 = 0.5;

#[derive(Debug, Default, Serialize)]
pub struct Results {
    pub hits: Vec<Hit>,
    /// How many pages and sessions have any of the query's words.
    pub total: usize,
    /// Why some sessions may be missing.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub warning: Option<String>,
}

enum Candidate {
    Page(Box<Card>, Standing),
    Session(sessions::Card),
}

impl Project {
    /// Sees every page and transcript as it is now.
    pub fn search(&self, search: &Search) -> Result<Results> {
        let query = search.query()?;
        let mut criteria = search.criteria();
        let warning = match (criteria.corpus, self.readable_memory()) {
            (Some(Corpus::Pages), _) => None,
            (_, Ok(_)) => self
                .scan_sessions(Reread::Changed)
                .err()
                .map(|why| format!("The newest turns may be missing: {why}")),
            (Some(Corpus::Sessions), Err(why)) => return Err(why),
            (None, Err(why)) => {
                criteria.corpus = Some(Corpus::Pages);
                Some(format!("Only pages were searched: {why}"))
            }
        };
        let corpora = [Corpus::Pages, Corpus::Sessions].into_iter();
        let corpora: Vec<_> =
            corpora.filter(|corpus| criteria.corpus.is_none_or(|only| only == *corpus)).collect();
        self.with_index(|index| {
            loop {
                for corpus in &corpora {
                    match corpus {
                        Corpus::Pages => self.index_pages(index, Pace::Thorough)?,
                        Corpus::Sessions => self.index_sessions(index, Pace::Thorough)?,
                    };
                }
                let results = index.read(|| {
                    // Another process may be in the middle of indexing much. Indexing again waits for it.
                    let stamps =
                        corpora.iter().map(|corpus| index.stamp(*corpus)).collect::<Result<Vec<_>, _>>()?;
                    (!stamps.contains(&None))
                        .then(|| self.best_hits(index, &query, &criteria, search))
                        .transpose()
                })?;
                if let Some(results) = results {
                    return Ok(Results { warning: warning.clone(), ..results });
                }
            }
        })
    }

    /// Reads what is new and indexes it, so that the next search or hook finds the work done.
    pub fn refresh_index(&self) -> Result<()> {
        self.scan_sessions(Reread::Changed)?;
        self.with_pages_indexed(|index| self.index_sessions(index, Pace::Thorough)).map(drop)
    }

    fn best_hits(
        &self,
        index: &Index,
        query: &Query,
        criteria: &Criteria,
        search: &Search,
    ) -> Result<Results> {
        let (ranking, best) = search
            .best(index, query, criteria, |pages| self.stand(index, search.folder.as_deref(), pages))?;
        let presenter = Presenter { project: self, index, snippet: &ranking.snippet };
        let hits = best
            .into_iter()
            .filter_map(|(ranked, candidate)| candidate.present(&presenter, &ranked).transpose());
        Ok(Results {
            hits: hits.take(search.limit()).collect::<Result<_>>()?,
            total: ranking.hits.len(),
            warning: None,
        })
    }
}

impl Search {
    /// All that matches, and in order the best of it that is not skipped.
    fn best(
        &self,
        index: &Index,
        query: &Query,
        criteria: &Criteria,
        stand: impl Fn(Vec<(&mut Card, &mut Standing)>),
    ) -> Result<(Ranking, Vec<(Ranked, Candidate)>)> {
        let (mut ranking, wanted) =
            (rank(&Within(index, criteria.corpus), query)?, self.skip.saturating_add(self.limit()));
        if let Some(matching) = index.matching(criteria)? {
            ranking.hits.retain(|hit| matching.contains(&hit.document));
        }
        // Weights only lower a score, so the walk ends when no later hit could get in.
        let mut best = Vec::<(Ranked, Candidate)>::new();
        for round in ranking.hits.chunks(wanted.max(1)) {
            let bar = wanted.checked_sub(1).map_or(Some(f32::INFINITY), |last| Some(best.get(last)?.0.score));
            let hopeful = round.iter().take_while(|ranked| bar.is_none_or(|bar| ranked.score > bar));
            let mut candidates = Vec::new();
            for ranked in hopeful {
                let candidate = Candidate::of(index, ranked, |card| (card, Standing::default()))?;
                candidates.extend(candidate.map(|candidate| (*ranked, candidate)));
            }
            if bar.is_some() && candidates.is_empty() {
                break;
            }
            stand(candidates.iter_mut().filter_map(|(_, candidate)| candidate.page()).collect());
            for (ranked, candidate) in candidates {
                let score = ranked.score * candidate.weight(self.asker.as_deref());
                // A successor may also match by itself, or for several retired pages.
                if best.iter().any(|(_, other)| other.is_same_page(&candidate)) {
                    continue;
                }
                let mut weighed = ranked;
                weighed.score = score;
                best.insert(best.partition_point(|other| other.0.score >= score), (weighed, candidate));
            }
        }
        Ok((ranking, best.split_off(self.skip.min(best.len()))))
    }
}

impl Candidate {
    fn of(
        index: &Index,
        ranked: &Ranked,
        stand: impl Fn(Card) -> (Card, Standing),
    ) -> Result<Option<Candidate>> {
        Ok(match ranked.is_page {
            true => index
                .card(ranked.document)?
                .map(stand)
                .map(|(card, standing)| Candidate::Page(Box::new(card), standing)),
            false => index.card(ranked.document)?.map(Candidate::Session),
        })
    }

    fn page(&mut self) -> Option<(&mut Card, &mut Standing)> {
        match self {
            Candidate::Page(card, standing) => Some((card, standing)),
            Candidate::Session(_) => None,
        }
    }

    fn is_same_page(&self, other: &Candidate) -> bool {
        matches!((self, other), (Candidate::Page(own, _), Candidate::Page(other, _)) if own.path == other.path)
    }

    /// At most 1.
    fn weight(&self, asker: Option<&str>) -> f32 {
        match self {
            Candidate::Page(card, standing) if card.path.kind == PageType::Source => {
                SOURCE_PAGE * standing.weight()
            }
            Candidate::Page(_, standing) => standing.weight(),
            Candidate::Session(card) if Some(card.id.as_str()) == asker => OWN_SESSION,
            _ => 1.0,
        }
    }

    fn present(self, presenter: &Presenter, ranked: &Ranked) -> Result<Option<Hit>> {
        match self {
            Candidate::Page(card, standing) => presenter.page(ranked, *card, standing),
            Candidate::Session(card) => presenter.session(ranked, card),
        }
    }
}
