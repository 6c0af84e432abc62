//! `ctx search`.

use std::process::ExitCode;

use anyhow::Result;
use ctx_pages::text::{inert, one_line};
use ctx_project::search::{self, DEFAULT_LIMIT, Found, Hit, Scope};
use jiff::Timestamp;

use super::{Context, Format};
use crate::output::{self, say};

#[derive(clap::Args)]
pub struct Search {
    /// Any text: a question, an error message, a path, an identifier or part of one
    #[arg(allow_hyphen_values = true)]
    query: String,
    /// More words, for a query that is not in quotes
    #[arg(hide = true)]
    more: Vec<String>,
    /// How many hits to show
    #[arg(long, short = 'n', value_name = "N", default_value_t = DEFAULT_LIMIT as u32, value_parser = clap::value_parser!(u32).range(1..=1000))]
    limit: u32,
    /// Only session, page, concept, entity, analysis or source
    #[arg(long = "type", value_name = "TYPE")]
    scope: Option<Scope>,
    /// Only pages with this tag
    #[arg(long)]
    tag: Option<String>,
    /// Only what this agent wrote, such as claude or codex
    #[arg(long)]
    agent: Option<String>,
    /// Only what has changed since then: 2027-01-24, 7d or "last week"
    #[arg(long, value_name = "DATE", value_parser = search::since)]
    since: Option<Timestamp>,
    #[command(flatten)]
    format: Format,
}

impl Search {
    pub fn run(self, context: &Context) -> Result<ExitCode> {
        let Search { query, more, limit, scope, tag, agent, since, format } = self;
        let (query, limit) = ([vec![query], more].concat().join(" "), Some(limit as usize));
        let search = search::Search {
            skip: 0,
            query,
            limit,
            scope,
            tag,
            agent,
            since,
            asker: None,
            folder: Some(context.folder()?),
        };
        let results = context.project()?.search(&search)?;
        results.warning.iter().for_each(output::warning);
        if format.json {
            output::json(&results)?;
        } else if let Some(first) = results.hits.first() {
            results.hits.iter().for_each(print);
            let more = if results.total > results.hits.len() { "; --limit shows more" } else { "" };
            say!(
                "{} of {} match(es){more}. Open the first with `{}`.",
                results.hits.len(),
                results.total,
                opener(first)
            );
        } else {
            say!("{}", search.no_match());
        }
        Ok(ExitCode::SUCCESS)
    }
}

fn print(hit: &Hit) {
    let (id, origin) = (one_line(&hit.id), one_line(&hit.origin()));
    let heading =
        output::marked(&format!("{id}  {origin}"), std::slice::from_ref(&(0..id.len())), output::GOOD);
    let title = hit.distinct_title().map(|title| format!("  About: {}\n", inert(&one_line(title))));
    let snippet = output::marked(&hit.snippet, &hit.marks, output::MATCH);
    output::print(format_args!("{heading}\n{}  {snippet}\n", title.unwrap_or_default()));
}

fn opener(hit: &Hit) -> String {
    let id = shell_words::quote(&hit.id);
    match &hit.found {
        // Pages of two types can share a slug.
        Found::Page { path, .. } => format!("ctx show {}", shell_words::quote(&path.to_string())),
        Found::Session { turn: Some(turn), is_reported: false, .. } => {
            format!("ctx sessions show {id} --from {turn}")
        }
        Found::Session { is_reported: true, turn: Some(_), .. } => format!("ctx ingest show {id}"),
        Found::Session { .. } => format!("ctx sessions show {id}"),
    }
}
