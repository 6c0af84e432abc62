//! Someone who is signed in, and the repo that they are looking at. Anyone else is sent to sign in.

use std::sync::{Arc, Mutex, PoisonError};

use axum::Extension;
use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use axum::response::{IntoResponse, Redirect, Response};
use ctx_project::library::Library;
use ctx_sync::wire::{RepoId, User};
use ctx_web::{Fields, Site};
use serde::Deserialize;
use url::form_urlencoded::byte_serialize;

use super::session::Browser;
use super::{LOGIN, Problem};
use crate::api::{Caller, Path};
use crate::db::Sql;
use crate::repo::{Repo, RepoIndex};
use crate::{Database, Error, Result};

/// Each takes about as much memory as its pages.
const REPOS_INDEXED: usize = 32;

type Slot = Arc<tokio::sync::Mutex<Option<RepoIndex>>>;

/// This replica's indexes of the repos that were last looked at, the latest last.
#[derive(Clone, Default)]
pub struct Indexes(Arc<Mutex<Vec<(RepoId, Slot)>>>);

impl Indexes {
    fn of(&self, repo: &RepoId) -> Slot {
        let mut kept = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let known = kept.iter().position(|(id, _)| id == repo);
        let slot = known.map(|at| kept.remove(at).1).unwrap_or_default();
        if kept.len() == REPOS_INDEXED {
            kept.remove(0);
        }
        kept.push((repo.clone(), slot.clone()));
        slot
    }
}

/// Marks the reply to a request with no session that works.
#[derive(Clone)]
pub struct SignedOut;

pub struct Visit {
    pub caller: Caller,
    pub fields: Fields,
    site: Site,
}

impl Visit {
    pub async fn read(
        self,
        work: impl FnOnce(Sql, &User, &Site, &Fields) -> Result<Response> + Send + 'static,
    ) -> Response {
        let Visit { caller, fields, site } = self;
        let shown = site.clone();
        or_refusal(&site, caller.read(move |sql, user| work(sql, user, &shown, &fields)).await)
    }

    pub async fn write(
        self,
        work: impl FnOnce(Sql, &User, &Site, &Fields) -> Result<Response> + Send + 'static,
    ) -> Response {
        let Visit { caller, fields, site } = self;
        let shown = site.clone();
        or_refusal(&site, caller.write(move |sql, user| work(sql, user, &shown, &fields)).await)
    }
}

fn or_refusal(site: &Site, outcome: Result<Response>) -> Response {
    outcome.unwrap_or_else(|error| {
        let (status, text) = error.explain();
        site.refuse(status, &text)
    })
}

impl FromRequestParts<Database> for Visit {
    type Rejection = Response;

    async fn from_request_parts(parts: &mut Parts, database: &Database) -> Result<Visit, Response> {
        let browser = Browser::from_request_parts(parts, database).await.map_err(Problem::into_response)?;
        let Some(caller) = browser.caller().await.map_err(|error| Problem(error).into_response())? else {
            let here = parts
                .uri
                .path_and_query()
                .filter(|_| parts.method.is_safe())
                .map_or("/", |here| here.as_str());
            let next: String = byte_serialize(here.as_bytes()).collect();
            return Err((Extension(SignedOut), Redirect::to(&format!("{LOGIN}?next={next}"))).into_response());
        };
        let fields = Fields::parse(parts.uri.query().unwrap_or_default().as_bytes());
        Ok(Visit { site: Site::Server(caller.user.clone()), caller, fields })
    }
}

/// A visit under `/repos/{repo}`, by one of its members.
pub struct RepoVisit {
    pub visit: Visit,
    id: RepoId,
    indexes: Indexes,
}

impl RepoVisit {
    pub async fn read(
        self,
        work: impl FnOnce(&Repo, &Site, &Fields) -> Result<Response> + Send + 'static,
    ) -> Response {
        self.visit
            .read(move |sql, user, site, fields| work(&Repo::open(sql, user, &self.id)?, site, fields))
            .await
    }

    pub async fn write(
        self,
        work: impl FnOnce(&Repo, &Site, &Fields) -> Result<Response> + Send + 'static,
    ) -> Response {
        self.visit
            .write(move |sql, user, site, fields| work(&Repo::open(sql, user, &self.id)?, site, fields))
            .await
    }

    pub async fn browse(
        self,
        work: impl FnOnce(&Repo, &Library, &Site, &Fields) -> Result<Response> + Send + 'static,
    ) -> Response {
        // Whoever waits for another's indexing holds no connection meanwhile.
        let mut index = self.indexes.of(&self.id).lock_owned().await;
        self.read(move |repo, site, fields| work(repo, &repo.library(&mut index)?, site, fields)).await
    }
}

impl FromRequestParts<Database> for RepoVisit {
    type Rejection = Response;

    async fn from_request_parts(parts: &mut Parts, database: &Database) -> Result<RepoVisit, Response> {
        #[derive(Deserialize)]
        struct Named {
            repo: RepoId,
        }
        let visit = Visit::from_request_parts(parts, database).await?;
        let refuse = |error: Error| or_refusal(&visit.site, Err(error));
        let Path(Named { repo: id }) = Path::from_request_parts(parts, database).await.map_err(refuse)?;
        let (user, repo) = (visit.caller.user.clone(), id.clone());
        let admit =
            move |sql: Sql| Ok(Site::Repo(user.clone(), repo.clone(), Repo::open(sql, &user, &repo)?.role()));
        let site = database.read(admit).await.map_err(refuse)?;
        let indexes =
            parts.extensions.get::<Indexes>().expect("the router adds them to every request").clone();
        Ok(RepoVisit { visit: Visit { site, ..visit }, id, indexes })
    }
}
