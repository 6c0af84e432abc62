//! Search. The script asks for the results alone at each keystroke; without it the form does the same.

use askama::Template;
use axum::response::{IntoResponse, Response};
use ctx_project::library::{Library, Window};
use ctx_project::search::{Found, Hit, Results, Search, since};

use super::KINDS;
use crate::parts::{Pager, Sentence};
use crate::site::{legible, session_url};
use crate::{Fields, Site, View, words};

const HITS: usize = 15;
/// Asks for the results without the rest of the page.
const ALONE: &str = "alone";

#[derive(Template)]
#[template(path = "search.html", blocks = ["results"])]
pub struct SearchView<'a> {
    site: &'a Site,
    fields: &'a Fields,
    rows: Vec<Row>,
    total: usize,
    pager: Pager,
    /// Stands for the results, or says what they lack.
    message: Option<String>,
    tags: Vec<(String, u32)>,
}

struct Row {
    url: String,
    title: String,
    origin: String,
    /// The snippet in pieces, and whether each matches the query.
    pieces: Vec<(String, bool)>,
}

impl View for SearchView<'_> {
    const TAB: &'static str = "Search";

    fn pager(&self) -> Option<&Pager> {
        Some(&self.pager)
    }
}

impl<'a> SearchView<'a> {
    /// Runs the search that the fields describe, if they hold a query.
    pub fn run<E: From<ctx_project::Error>>(
        fields: &Fields,
        run: impl FnOnce(&Search) -> Result<Results, E>,
    ) -> Result<Option<Results>, E> {
        let Some(query) = fields.get("q") else { return Ok(None) };
        let (Window { skip, take }, owned) =
            (fields.window(HITS), |name| fields.get(name).map(str::to_owned));
        let search = Search {
            query: query.to_owned(),
            skip,
            limit: Some(take),
            scope: fields.get("type").map(str::parse).transpose()?,
            tag: owned("tag"),
            agent: owned("agent"),
            since: fields.get("since").map(since).transpose()?,
            ..Search::default()
        };
        let mut results = run(&search)?;
        if results.total == 0 {
            results.warning.get_or_insert_with(|| search.no_match().to_owned());
        }
        Ok(Some(results))
    }

    pub fn respond(
        site: &'a Site,
        fields: &'a Fields,
        library: &Library,
        results: Option<&Results>,
    ) -> ctx_project::Result<Response> {
        let (total, is_alone) = (results.map_or(0, |results| results.total), fields.get(ALONE).is_some());
        let hits = results.iter().flat_map(|results| &results.hits);
        let view = SearchView {
            site,
            fields,
            rows: hits.map(|hit| Row::of(site, library, hit)).collect::<Result<_, _>>()?,
            total,
            pager: Pager::new(&fields.without(ALONE), fields.window(HITS), total),
            message: results.and_then(|results| results.warning.clone()),
            tags: if is_alone { Vec::new() } else { library.tags()? },
        };
        Ok(if is_alone { legible(&view.as_results().to_string()).into_response() } else { site.show(&view) })
    }

    fn scopes(&self) -> Vec<(&'static str, &'static str)> {
        let local = [("page", "Pages"), ("session", "Sessions")].into_iter().filter(|_| self.site.is_local());
        [("", "Everything")].into_iter().chain(local).chain(KINDS).collect()
    }

    fn periods(&self) -> [(&'static str, &'static str); 4] {
        [("", "Any time"), ("1d", "Since yesterday"), ("7d", "Last 7 days"), ("30d", "Last 30 days")]
    }
}

impl Row {
    fn of(site: &Site, library: &Library, hit: &Hit) -> ctx_project::Result<Row> {
        let (url, title) = match &hit.found {
            Found::Page { path, .. } => (site.page(path), library.card(path)?.map(|card| card.title)),
            Found::Session { turn: Some(turn), .. } => {
                (format!("{}&turn={turn}#turn-{turn}", session_url(&hit.id)), None)
            }
            Found::Session { .. } => (session_url(&hit.id), None),
        };
        let (mut pieces, mut shown) = (Vec::new(), 0);
        for mark in &hit.marks {
            let [before, marked] =
                [shown..mark.start, mark.clone()].map(|part| hit.snippet.get(part).unwrap_or_default());
            pieces.extend([(without_markup(before), false), (marked.to_owned(), true)]);
            shown = mark.end;
        }
        pieces.push((without_markup(hit.snippet.get(shown..).unwrap_or_default()), false));
        let title = title.or(Some(hit.title.clone())).filter(|title| !title.trim().is_empty());
        Ok(Row {
            url,
            title: title.unwrap_or_else(|| hit.id.clone()),
            origin: words::capitalized(&hit.origin()),
            pieces,
        })
    }
}

/// A snippet is a few lines of Markdown on one, where its marks are only noise.
fn without_markup(text: &str) -> String {
    let words = text.split(' ').filter(|word| word.is_empty() || word.contains(|letter| letter != '#'));
    ["**", "[[", "]]", "`"]
        .iter()
        .fold(words.collect::<Vec<_>>().join(" "), |text, mark| text.replace(mark, ""))
}
