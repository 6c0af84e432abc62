//! The routes about the caller: their tokens and their repos.

use axum::Json;
use axum::http::StatusCode;
use ctx_sync::wire::{JoinRequest, Label, NewRepo, RepoId, Repos, Tokens, User};

use super::Reply;
use super::caller::Caller;
use super::input::{Id, JsonBody, Path};
use crate::error::Refusal;
use crate::repo::{self, Repo};
use crate::secret::SecretHash;
use crate::{Result, accounts};

pub async fn me(caller: Caller) -> Json<User> {
    Json(caller.user)
}

pub async fn tokens(caller: Caller) -> Reply {
    caller.read(|sql, user| Ok(Json(Tokens { pats: accounts::tokens(sql, user)? }))).await
}

pub async fn mint_token(caller: Caller, JsonBody(Label { label }): JsonBody<Label>) -> Reply {
    caller
        .write(move |sql, user| Ok((StatusCode::CREATED, Json(accounts::mint_token(sql, user, &label)?))))
        .await
}

pub async fn revoke_token(caller: Caller, Path(Id { id }): Path<Id>) -> Reply {
    caller
        .write(move |sql, user| accounts::revoke_token(sql, user, &id).map(|()| StatusCode::NO_CONTENT))
        .await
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
    let id = RepoId::try_from(id).map_err(Refusal::malformed)?;
    caller
        .write(move |sql, user| Ok((StatusCode::CREATED, Json(Repo::create(sql, user, &id)?.summary()?))))
        .await
}

pub async fn join(caller: Caller, JsonBody(JoinRequest { key }): JsonBody<JoinRequest>) -> Reply {
    caller.write(move |sql, user| repo::join(sql, user, &SecretHash::of(&key)).map(Json)).await
}
