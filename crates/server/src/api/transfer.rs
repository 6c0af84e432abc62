//! The push and pull routes.

use axum::Json;
use axum::body::Body;
use axum::http::StatusCode;
use ctx_sync::wire::{MAX_PUSH_BYTES, MAX_PUSH_FILES, PullQuery, PushReply, PushRequest, User};

use super::Reply;
use super::caller::InRepo;
use super::input::{Query, discard, parse_json, receive};
use crate::db::{Sql, off_thread};
use crate::error::Refusal;
use crate::{Result, repo};

pub async fn push(admitted: Result<InRepo>, body: Body) -> Reply {
    let InRepo { caller, id } = match admitted {
        Ok(admitted) => admitted,
        Err(refusal) => {
            discard(body);
            return Err(refusal);
        }
    };
    let bytes = receive(body, MAX_PUSH_BYTES).await?;
    let request: PushRequest = off_thread(move || parse_json(&bytes)).await?;
    if request.files.len() + request.deleted.len() > MAX_PUSH_FILES {
        return Err(Refusal::TooManyFiles(MAX_PUSH_FILES).into());
    }
    let is_only_a_check = repo::is_only_a_check(&request);
    let work = move |sql: Sql, user: &User| {
        repo::push(sql, user, &id, &request).map(|reply| (status_of(&reply), Json(reply)))
    };
    if is_only_a_check { caller.read(work).await } else { caller.write(work).await }
}

fn status_of(reply: &PushReply) -> StatusCode {
    if reply.reset || !reply.conflicts.is_empty() {
        StatusCode::CONFLICT
    } else if reply.error.is_some() {
        StatusCode::BAD_REQUEST
    } else {
        StatusCode::OK
    }
}

pub async fn pull(repo: InRepo, Query(query): Query<PullQuery>) -> Reply {
    repo.read(move |repo| repo.pull(&query).map(Json)).await
}
