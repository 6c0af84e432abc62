//! Searching, through the tool and the resource alike.

use anyhow::Result;
use ctx_pages::text::{clip, one_line};
use ctx_project::read::Filter;
use ctx_project::search::{self, DEFAULT_LIMIT, Hit, Scope};
use ctx_store::Viewer;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Effect, Tool, given};
use crate::call::Call;
use crate::{quote, reading};

/// So many always fit in a reply.
const MOST_HITS: usize = 30;

#[derive(Default, Deserialize, JsonSchema)]
pub struct Search {
    query: String,
    /// session, page, or a page type
    r#type: Option<String>,
    tag: Option<String>,
    agent: Option<String>,
    /// A date, or 7d
    since: Option<String>,
    limit: Option<usize>,
}

impl Search {
    /// From what follows the `?` of `ctx://search`.
    pub fn of_parameters(parameters: &str) -> Search {
        let mut search = Search::default();
        for (name, value) in url::form_urlencoded::parse(parameters.as_bytes()).into_owned() {
            match name.as_str() {
                "q" => search.query = value,
                "type" => search.r#type = Some(value),
                "tag" => search.tag = Some(value),
                "agent" => search.agent = Some(value),
                "since" => search.since = Some(value),
                "limit" => search.limit = value.parse().ok(),
                _ => {}
            }
        }
        search
    }

    pub fn answer(self, call: &Call) -> Result<String> {
        let search = search::Search {
            query: self.query,
            skip: 0,
            limit: Some(self.limit.filter(|limit| *limit > 0).unwrap_or(DEFAULT_LIMIT).min(MOST_HITS)),
            scope: given(self.r#type).map(|name| name.parse()).transpose()?,
            tag: self.tag,
            agent: self.agent,
            since: given(self.since).as_deref().map(search::since).transpose()?,
            folder: Some(call.folder.clone()),
            asker: match &call.viewer {
                Viewer::Session(id) => Some(id.clone()),
                Viewer::Process(_) => None,
            },
        };
        if let Some(filter) = listing_asked_for(&search) {
            return reading::index(call, &filter, 0);
        }
        let results = call.project.search(&search)?;
        let mut parts = vec![search.no_match().to_owned()];
        if !results.hits.is_empty() {
            let hits: Vec<_> =
                results.hits.iter().zip(1..).map(|(hit, rank)| entry(hit, rank, &search)).collect();
            let more =
                if results.total > hits.len() { " For others, raise limit or narrow the query." } else { "" };
            parts[0] = format!("{} of {} match(es), the best first.{more}", hits.len(), results.total);
            parts.push(call.data("search hits", &hits, "Ask for fewer hits."));
        }
        parts.extend(results.warning.as_deref().map(quote::inline));
        Ok(parts.join("\n"))
    }
}

impl Tool for Search {
    const NAME: &'static str = "ctx_search";
    const DESCRIPTION: &'static str = "Search the team's pages and every agent's past sessions. Use it before you design or debug, \
        and when the user refers to earlier work. query is any text: a question, an error, a path, a name, with \"last week\" if you like.";
    const EFFECT: Effect = Effect::Reads;

    fn run(self, call: &Call) -> Result<String> {
        self.answer(call)
    }
}

/// With no words, as in `ctx://search?tag=billing`, a page's type or tag asks for the pages that have it.
fn listing_asked_for(search: &search::Search) -> Option<Filter> {
    let tag = given(search.tag.clone());
    let kind = match search.scope {
        Some(Scope::Pages(kind)) => kind,
        None if tag.is_some() => None,
        _ => return None,
    };
    let has_no_more =
        search.query.trim().is_empty() && given(search.agent.clone()).is_none() && search.since.is_none();
    has_no_more.then_some(Filter { tag, kind })
}

fn entry(hit: &Hit, rank: usize, search: &search::Search) -> String {
    let own = if search.asker.as_ref() == Some(&hit.id) { ", this session" } else { "" };
    let mut lines =
        vec![format!("{rank}. {}: {}{own}", one_line(&hit.id), clip(&one_line(&hit.origin()), 240))];
    lines.extend(hit.distinct_title().map(|title| format!("About: {}", clip(&one_line(title), 160))));
    lines.push(format!("Match: {}", hit.snippet));
    lines.push(hit.read_call());
    lines.join("\n   ")
}
