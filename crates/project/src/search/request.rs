//! What a search asks for: its words and its filters.

use std::path::PathBuf;
use std::str::FromStr;

use ctx_agents::Agent;
use ctx_pages::PageType;
use ctx_pages::text::clip;
use ctx_search::{MAX_QUERY_BYTES, Query};
use ctx_store::index::{Corpus, Criteria};
use jiff::{Timestamp, ZonedDateTime};

use crate::ingest::Harness;
use crate::{Error, Result};

pub const DEFAULT_LIMIT: usize = 10;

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

impl Search {
    pub(super) fn query(&self) -> Result<Query> {
        if self.query.len() > MAX_QUERY_BYTES {
            return Err(Error::LongQuery(self.query.len()));
        }
        if self.query.trim().is_empty() {
            return Err(Error::EmptyQuery);
        }
        Ok(Query::new(&self.query, ZonedDateTime::now))
    }

    pub(super) fn limit(&self) -> usize {
        self.limit.unwrap_or(DEFAULT_LIMIT)
    }

    pub fn no_match(&self) -> &'static str {
        match self.criteria() == Criteria::default() {
            true => "No match: nothing here has any of these words.",
            false => "No match among what the filters let through; try without them.",
        }
    }

    pub(super) fn criteria(&self) -> Criteria<'_> {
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
