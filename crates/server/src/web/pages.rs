//! A repo's pages, their history, and search.

use axum::response::{IntoResponse, Redirect, Response};
use ctx_pages::{PagePath, PageType, Slug};
use ctx_project::history::VERSION_DEPTH;
use ctx_sync::history::{self, Versions};
use ctx_web::views::{ArticleView, History, PageList, SearchView};
use serde::Deserialize;

use super::visit::RepoVisit;
use crate::Error;
use crate::api::Path;
use crate::error::Refusal;

#[derive(Deserialize)]
pub struct Named {
    kind: String,
    slug: String,
}

impl Named {
    fn path(&self) -> crate::Result<PagePath> {
        let (kind, slug) = (self.kind.parse::<PageType>(), self.slug.parse::<Slug>());
        Ok(PagePath { kind: kind.map_err(Refusal::malformed)?, slug: slug.map_err(Refusal::malformed)? })
    }
}

pub async fn home(visit: RepoVisit) -> Response {
    visit.read(|_, site, _| Ok(Redirect::to(&site.url("/pages")).into_response())).await
}

pub async fn list(visit: RepoVisit) -> Response {
    visit.browse(|_, library, site, fields| Ok(site.show(&PageList::new(site, fields, library)?))).await
}

pub async fn show(visit: RepoVisit, Path(named): Path<Named>) -> Response {
    visit
        .browse(move |repo, library, site, _| {
            let path = named.path()?;
            let article = library.article(&path, |card| Ok::<_, Error>(repo.latest(&card.path)?.0))?;
            let article = article.ok_or(Refusal::NoPage(path))?;
            let (_, stamp) = repo.latest(&article.reading.card.path)?;
            Ok(site.show(&ArticleView::new(site, &article, Some(&stamp))))
        })
        .await
}

pub async fn history(visit: RepoVisit, Path(named): Path<Named>) -> Response {
    visit
        .read(move |repo, site, fields| {
            let path = named.path()?;
            let commits = repo.changes(&path, None, VERSION_DEPTH)?;
            let chosen = History::choose(&path, fields, &commits, false)
                .map_err(|_| Refusal::NoVersion(path.clone()))?;
            let diff =
                chosen.map(|commit| history::diff(repo, &path, None, Some(commit.sha), false)).transpose()?;
            Ok(site.show(&History::new(site, &path, fields, &commits, chosen, diff.flatten())))
        })
        .await
}

pub async fn search(visit: RepoVisit) -> Response {
    visit
        .browse(|repo, library, site, fields| {
            let results = SearchView::run(fields, |search| {
                library
                    .search(search, |card| repo.latest(&card.path).map(|(text, stamp)| (text, stamp.author)))
            })?;
            Ok(SearchView::respond(site, fields, library, results.as_ref())?)
        })
        .await
}
