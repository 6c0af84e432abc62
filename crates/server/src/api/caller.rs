//! Who is calling, and which repo they may reach. Both are settled before a request's body is read.

use std::sync::Arc;

use axum::extract::FromRequestParts;
use axum::http::header::AUTHORIZATION;
use axum::http::request::Parts;
use axum::response::IntoResponse;
use ctx_sync::wire::{RepoId, User};
use serde::Deserialize;
use tracing::Span;
use tracing::field::display;

use super::Reply;
use super::input::Path;
use crate::accounts::Grant;
use crate::db::Sql;
use crate::error::Refusal;
use crate::repo::Repo;
use crate::secret::SecretHash;
use crate::{Database, Error, Result, Settings, accounts};

/// The holder of a valid token. Replies are encoded inside `read` and `write`, off the async threads.
pub struct Caller {
    pub database: Database,
    pub settings: Arc<Settings>,
    pub user: User,
    /// The token, or the browser's session.
    pub credential: SecretHash,
}

impl Caller {
    pub async fn read<T: IntoResponse>(
        self,
        work: impl FnOnce(Sql, &User) -> Result<T> + Send + 'static,
    ) -> Reply {
        self.database.read(move |sql: Sql| work(sql, &self.user).map(T::into_response)).await
    }

    pub async fn write<T: IntoResponse>(
        self,
        work: impl FnOnce(Sql, &User) -> Result<T> + Send + 'static,
    ) -> Reply {
        // The token may have been revoked while the body was arriving.
        let checked = move |sql: Sql| Grant::of(sql, &self.credential).and_then(|_| work(sql, &self.user));
        self.database.write(move |sql: Sql| checked(sql).map(T::into_response)).await
    }

    /// Checks again that the token works.
    pub async fn confirm(&self) -> Result<()> {
        let credential = self.credential;
        self.database.read(move |sql: Sql| Grant::of(sql, &credential).map(drop)).await
    }

    /// Also checks, in the same transaction, that they are no stranger to `repo`.
    async fn admit(parts: &Parts, database: &Database, repo: Option<RepoId>) -> Result<Caller> {
        let token = bearer_token(parts).map(SecretHash::of).ok_or(Refusal::NoToken)?;
        let span = Span::current();
        let check = move |sql: Sql| {
            let user = accounts::authenticate(sql, &token)?;
            span.record("user", display(&user.email));
            if let Some(id) = &repo {
                span.record("repo", display(id));
                Repo::find(sql, &user, id)?;
            }
            Ok(user)
        };
        let user = database.read(check).await?;
        Ok(Caller { database: database.clone(), settings: settings_of(parts), user, credential: token })
    }
}

impl FromRequestParts<Database> for Caller {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, database: &Database) -> Result<Caller> {
        Caller::admit(parts, database, None).await
    }
}

pub fn settings_of(parts: &Parts) -> Arc<Settings> {
    parts.extensions.get::<Arc<Settings>>().expect("the router adds the settings to every request").clone()
}

pub fn bearer_token(parts: &Parts) -> Option<&str> {
    let (scheme, token) = parts.headers.get(AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then_some(token)
}

/// A caller under `/v1/repos/{repo}`, who is a member of that repo if it exists.
pub struct InRepo {
    pub caller: Caller,
    pub id: RepoId,
}

impl InRepo {
    pub async fn read<T: IntoResponse>(
        self,
        work: impl FnOnce(&Repo) -> Result<T> + Send + 'static,
    ) -> Reply {
        self.caller.read(move |sql, user| work(&Repo::open(sql, user, &self.id)?)).await
    }

    pub async fn write<T: IntoResponse>(
        self,
        work: impl FnOnce(&Repo) -> Result<T> + Send + 'static,
    ) -> Reply {
        self.caller.write(move |sql, user| work(&Repo::open(sql, user, &self.id)?)).await
    }
}

impl FromRequestParts<Database> for InRepo {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, database: &Database) -> Result<InRepo> {
        #[derive(Deserialize)]
        struct Named {
            repo: RepoId,
        }
        let id = Path::<Named>::from_request_parts(parts, database).await.map(|Path(named)| named.repo);
        // A missing token is reported ahead of a bad URL.
        let caller = Caller::admit(parts, database, id.as_ref().ok().cloned()).await?;
        Ok(InRepo { caller, id: id? })
    }
}
