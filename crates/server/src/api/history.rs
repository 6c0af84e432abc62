//! The routes that read pages and their past.

use axum::Json;
use axum::http::header::{CONTENT_TYPE, X_CONTENT_TYPE_OPTIONS};
use axum::response::IntoResponse;
use ctx_pages::{PagePath, Sha};
use ctx_sync::history::{self, Versions};
use ctx_sync::wire::{Commits, PageList};
use serde::Deserialize;

use super::Reply;
use super::caller::InRepo;
use super::input::{Bounds, Path, Query};
use crate::Result;
use crate::error::Refusal;
use crate::repo::Repo;

const COMMITS: Bounds = Bounds { default: 50, max: 1000 };
/// Each entry carries a diff, which may be as large as the page.
const EVOLUTION: Bounds = Bounds { default: 20, max: 100 };

#[derive(Deserialize)]
pub struct Page {
    path: PagePath,
}

#[derive(Deserialize)]
pub struct Version {
    sha: String,
    path: PagePath,
}

#[derive(Deserialize)]
pub struct ListQuery {
    limit: Option<u64>,
    #[serde(default, deserialize_with = "super::input::switch")]
    blame: bool,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct DiffQuery {
    from: String,
    to: String,
    #[serde(deserialize_with = "super::input::switch")]
    blame: bool,
}

pub async fn pages(repo: InRepo) -> Reply {
    repo.read(|repo| Ok(Json(PageList { pages: repo.pages()? }))).await
}

pub async fn page(repo: InRepo, Path(Page { path }): Path<Page>) -> Reply {
    repo.read(move |repo| Ok(markdown(repo, &path, None)?.ok_or(Refusal::NoPage(path))?)).await
}

pub async fn version(repo: InRepo, Path(Version { sha, path }): Path<Version>) -> Reply {
    repo.read(move |repo| {
        Ok(markdown(repo, &path, Some(commit(repo, &sha)?))?.ok_or(Refusal::NoVersion(path))?)
    })
    .await
}

pub async fn timeline(repo: InRepo, Query(query): Query<ListQuery>) -> Reply {
    repo.read(move |repo| Ok(Json(Commits { commits: repo.timeline(COMMITS.apply(query.limit))? }))).await
}

pub async fn history(repo: InRepo, Path(Page { path }): Path<Page>, Query(query): Query<ListQuery>) -> Reply {
    let limit = COMMITS.apply(query.limit) as usize;
    repo.read(move |repo| Ok(Json(Commits { commits: repo.changes(&path, None, limit)? }))).await
}

pub async fn diff(repo: InRepo, Path(Page { path }): Path<Page>, Query(query): Query<DiffQuery>) -> Reply {
    repo.read(move |repo| {
        let end = |digits: &str| (!digits.is_empty()).then(|| commit(repo, digits)).transpose();
        let (from, to) = (end(&query.from)?, end(&query.to)?);
        let absent = if from.or(to).is_some() { Refusal::NoVersion } else { Refusal::NoPage };
        Ok(Json(history::diff(repo, &path, from, to, query.blame)?.ok_or_else(|| absent(path))?))
    })
    .await
}

pub async fn evolution(
    repo: InRepo,
    Path(Page { path }): Path<Page>,
    Query(query): Query<ListQuery>,
) -> Reply {
    let limit = EVOLUTION.apply(query.limit) as usize;
    repo.read(move |repo| {
        Ok(Json(history::evolution(repo, &path, limit, query.blame)?.ok_or(Refusal::NoPage(path))?))
    })
    .await
}

fn commit(repo: &Repo, digits: &str) -> Result<Sha> {
    repo.resolve(&digits.parse().map_err(Refusal::malformed)?)
}

/// The page as of `until`, or of now, if it existed then.
fn markdown(repo: &Repo, path: &PagePath, until: Option<Sha>) -> Result<Option<impl IntoResponse + use<>>> {
    let Some(change) = repo.changes(path, until, 1)?.pop() else { return Ok(None) };
    let headers = [(CONTENT_TYPE, "text/markdown; charset=utf-8"), (X_CONTENT_TYPE_OPTIONS, "nosniff")];
    Ok(repo.text(path, &change)?.map(|text| (headers, [("x-page-sha", change.sha.to_string())], text)))
}
