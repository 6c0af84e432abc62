//! Searches pages, digests and sessions together.

mod hit;
mod mirrored;
mod pointers;
mod sessions;
mod standing;

use std::path::PathBuf;
use std::str::FromStr;

use ctx_agents::Agent;
use ctx_pages::PageType;
use ctx_pages::text::clip;
use ctx_search::{MAX_QUERY_BYTES, Query, Ranked, Ranking, rank};
use ctx_store::index::{Corpus, Criteria, Index, Within};
use jiff::{Timestamp, ZonedDateTime};
use serde::Serialize;

use crate::catalog::{Card, Pace};
use crate::ingest::Harness;
use crate::sessions::Reread;
use crate::{Error, Project, Result};
use hit::Presenter;
pub use hit::{Found, Hit, State};
pub use pointers::Pointers;
pub use standing::Standing;

pub const DEFAULT_LIMIT: usize = 10;
/// A source page holds the reasoning behind the pages that state a conclusion, so those come first.
const SOURCE_PAGE: f32 = 0.85;
/// The asker's own session has the query's words because it is asking.
const OWN_SESSION: f32 = 0.5;

/// What may be found.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Scope {
    Sessions,
    Pages(Option<PageType>),
}

impl FromStr for Scope {
    type Err = Error;

    fn from_str(name: &str) -> Result<Scope> {
        match name.trim().to_lowercase().as_str() {
            "session" | "sessions" => Ok(Scope::Sessions),
            "page" | "pages" => Ok(Scope::Pages(None)),
            kind => kind
                .parse()
                .map(|kind| Scope::Pages(Some(kind)))
                .map_err(|_| Error::NoSuchScope(clip(name, 40).into())),
        }
    }
}

/// A filter that is left out matches everything.
#[derive(Debug, Clone, Default)]
pub struct Search {
    pub query: String,
    /// How many of the best hits are passed over.
    pub skip: usize,
    pub limit: Option<usize>,
    pub scope: Option<Scope>,
    pub tag: Option<String>,
    pub agent: Option<String>,
    pub since: Option<Timestamp>,
    /// The id of the session that asks.
    pub asker: Option<String>,
    /// Where the asker works, which decides the verdicts. The default is the main checkout.
    pub folder: Option<PathBuf>,
}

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

/// The same for all of an agent's names: `claude`, `claude-code` and `Claude Code`.
pub(crate) fn agent_key(name: &str) -> String {
    let name = name.trim().trim_start_matches("custom:");
    let known = name.parse::<Agent>().map_or(name, |agent| agent.harness());
    Harness::of_client(known.trim_start_matches("custom:")).to_string()
}

/// Reads `--since` and its like: a date, a number of days such as `7d`, or words such as "last week".
pub fn since(text: &str) -> Result<Timestamp> {
    let days = text.trim().strip_suffix(['d', 'D']).filter(|days| days.parse::<u16>().is_ok());
    let words = days.map_or(format!("since {text}"), |days| format!("{days} days ago"));
    let named = || Query::new(&words, ZonedDateTime::now).earliest();
    ctx_pages::dates::parse(text.trim()).or_else(named).ok_or_else(|| Error::NotATime(clip(text, 40).into()))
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
    fn query(&self) -> Result<Query> {
        if self.query.len() > MAX_QUERY_BYTES {
            return Err(Error::LongQuery(self.query.len()));
        }
        if self.query.trim().is_empty() {
            return Err(Error::EmptyQuery);
        }
        Ok(Query::new(&self.query, ZonedDateTime::now))
    }

    fn limit(&self) -> usize {
        self.limit.unwrap_or(DEFAULT_LIMIT)
    }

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

    pub fn no_match(&self) -> &'static str {
        match self.criteria() == Criteria::default() {
            true => "No match: nothing here has any of these words.",
            false => "No match among what the filters let through; try without them.",
        }
    }

    fn criteria(&self) -> Criteria<'_> {
        let given = |text: &&str| !text.trim().is_empty();
        let tag = self.tag.as_deref().filter(given);
        let (corpus, kind) = match self.scope {
            Some(Scope::Sessions) => (Some(Corpus::Sessions), None),
            Some(Scope::Pages(kind)) => (Some(Corpus::Pages), kind.map(PageType::name)),
            None => (tag.map(|_| Corpus::Pages), None),
        };
        Criteria {
            corpus,
            kind,
            tag,
            agent: self.agent.as_deref().filter(given).map(agent_key),
            since: self.since,
        }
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
