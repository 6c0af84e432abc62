//! The routes about the caller: how they get a token, their tokens and their repos.

use std::sync::Arc;

use axum::extract::State;
use axum::http::StatusCode;
use axum::response::IntoResponse;
use axum::{Extension, Json};
use ctx_sync::wire::{
    Entrance, JoinRequest, LoginClaim, LoginRequest, NewRepo, NewToken, Registration, RepoId, Repos, Tokens,
    User,
};
use serde::Deserialize;

use super::Reply;
use super::caller::Caller;
use super::input::{Id, JsonBody, Path, Query, switch};
use crate::accounts;
use crate::db::Sql;
use crate::error::Refusal;
use crate::repo::{InviteKey, Repo};
use crate::secret::SecretHash;
use crate::sign_in::terminal;
use crate::{Database, Result, Settings};

type Shared = Extension<Arc<Settings>>;

pub async fn entrance(settings: Shared) -> Json<Entrance> {
    Json(Entrance { provider: settings.provider.is_some() })
}

pub async fn register(
    State(database): State<Database>,
    settings: Shared,
    JsonBody(request): JsonBody<Registration>,
) -> Reply {
    let registered = database.write(move |sql: Sql| accounts::register(sql, &settings, &request)).await?;
    Ok((StatusCode::CREATED, Json(registered)).into_response())
}

pub async fn start_login(
    State(database): State<Database>,
    settings: Shared,
    JsonBody(request): JsonBody<LoginRequest>,
) -> Reply {
    let offer = database.write(move |sql: Sql| terminal::start(sql, &settings, &request)).await?;
    Ok((StatusCode::CREATED, Json(offer)).into_response())
}

pub async fn claim_login(
    State(database): State<Database>,
    settings: Shared,
    JsonBody(claim): JsonBody<LoginClaim>,
) -> Reply {
    let secret = SecretHash::of(&claim.secret);
    // A terminal asks again and again, so it queues with the writers only once it has been approved.
    if database.read(move |sql: Sql| terminal::approver(sql, &secret)).await?.is_none() {
        return Ok(StatusCode::NO_CONTENT.into_response());
    }
    let minted = database.write(move |sql: Sql| terminal::claim(sql, &settings, &secret)).await?;
    Ok((StatusCode::CREATED, Json(minted)).into_response())
}

pub async fn me(caller: Caller) -> Json<User> {
    Json(caller.user)
}

pub async fn tokens(caller: Caller) -> Reply {
    let current = caller.credential;
    caller.read(move |sql, user| Ok(Json(Tokens { pats: accounts::tokens(sql, user, &current)? }))).await
}

pub async fn mint_token(caller: Caller, JsonBody(wanted): JsonBody<NewToken>) -> Reply {
    let (credential, most_days) = (caller.credential, caller.settings.token_days);
    let mint = move |sql: Sql| accounts::mint_own_token(sql, &credential, &wanted, most_days);
    caller.write(move |sql, _| Ok((StatusCode::CREATED, Json(mint(sql)?)))).await
}

#[derive(Deserialize)]
pub struct Revocation {
    #[serde(default, deserialize_with = "switch")]
    keep_minted: bool,
}

pub async fn revoke_token(
    caller: Caller,
    Path(Id { id }): Path<Id>,
    Query(query): Query<Revocation>,
) -> Reply {
    let credential = caller.credential;
    let revoke = move |sql: Sql, user: &User| {
        if query.keep_minted {
            accounts::spare_minted(sql, &user.id, &id)?;
        }
        accounts::spare(sql, user, &id, &credential)?;
        accounts::revoke_token(sql, user, &id).map(|()| StatusCode::NO_CONTENT)
    };
    caller.write(revoke).await
}

pub async fn repos(caller: Caller) -> Reply {
    caller
        .read(|sql, user| {
            let repos = Repo::all_of(sql, user)?.iter().map(Repo::summary).collect::<Result<_>>()?;
            Ok(Json(Repos { repos }))
        })
        .await
}

pub async fn create_repo(caller: Caller, JsonBody(NewRepo { id }): JsonBody<NewRepo>) -> Reply {
    let (id, cap) = (RepoId::try_from(id).map_err(Refusal::malformed)?, caller.settings.max_repos_per_user);
    caller
        .write(move |sql, user| {
            Ok((StatusCode::CREATED, Json(Repo::create(sql, user, &id, cap)?.summary()?)))
        })
        .await
}

pub async fn join(caller: Caller, JsonBody(JoinRequest { key }): JsonBody<JoinRequest>) -> Reply {
    caller
        .write(move |sql, user| InviteKey::find(sql, &SecretHash::of(&key))?.admit(sql, user).map(Json))
        .await
}
