//! The routes about a repo's people: invites, members and activity.

use axum::Json;
use axum::http::StatusCode;
use ctx_sync::wire::{Invites, Members, NewInvite, NewRole};
use serde::Deserialize;

use super::Reply;
use super::caller::InRepo;
use super::input::{Bounds, Id, JsonBody, Path, Query};

const EVENTS: Bounds = Bounds { default: 50, max: 1000 };

pub async fn invites(repo: InRepo) -> Reply {
    repo.read(|repo| Ok(Json(Invites { keys: repo.invites()? }))).await
}

pub async fn mint_invite(repo: InRepo, JsonBody(wanted): JsonBody<NewInvite>) -> Reply {
    repo.write(move |repo| Ok((StatusCode::CREATED, Json(repo.mint_invite(&wanted)?)))).await
}

pub async fn revoke_invite(repo: InRepo, Path(Id { id }): Path<Id>) -> Reply {
    repo.write(move |repo| repo.revoke_invite(&id).map(|()| StatusCode::NO_CONTENT)).await
}

pub async fn members(repo: InRepo) -> Reply {
    repo.read(|repo| Ok(Json(Members { members: repo.members()? }))).await
}

pub async fn remove_member(repo: InRepo, Path(Id { id }): Path<Id>) -> Reply {
    repo.write(move |repo| repo.remove_member(&id).map(|()| StatusCode::NO_CONTENT)).await
}

pub async fn set_role(
    repo: InRepo,
    Path(Id { id }): Path<Id>,
    JsonBody(NewRole { role }): JsonBody<NewRole>,
) -> Reply {
    repo.write(move |repo| repo.set_role(&id, role).map(Json)).await
}

#[derive(Deserialize)]
pub struct ActivityQuery {
    limit: Option<u64>,
    #[serde(default)]
    offset: u32,
}

pub async fn activity(repo: InRepo, Query(query): Query<ActivityQuery>) -> Reply {
    repo.read(move |repo| repo.activity(EVENTS.apply(query.limit), query.offset).map(Json)).await
}
