//! The push and pull routes.

use std::time::{Duration, Instant};

use axum::body::Body;
use axum::http::StatusCode;
use axum::response::IntoResponse;
use axum::{Extension, Json};
use ctx_sync::wire::{MAX_PUSH_BYTES, MAX_PUSH_FILES, PullQuery, PushReply, PushRequest};

use super::Reply;
use super::caller::InRepo;
use super::input::{Query, ROOM, parse_json, receive_within};
use super::push_queue::PushQueue;
use crate::db::{Sql, off_thread};
use crate::error::Refusal;
use crate::repo::{self, Push};

/// A smaller body is parsed sooner than another thread could be woken for it.
const QUICK_BYTES: usize = 64 * 1024;
/// The token may have been revoked while such a body was arriving.
const SLOW_BODY: Duration = Duration::from_millis(250);

pub async fn push(
    InRepo { caller, id }: InRepo,
    Extension(queue): Extension<PushQueue>,
    body: Body,
) -> Reply {
    let started = Instant::now();
    let (bytes, _share) = receive_within(body, MAX_PUSH_BYTES, &ROOM).await?;
    if started.elapsed() > SLOW_BODY {
        caller.confirm().await?;
    }
    let request: PushRequest = if bytes.len() < QUICK_BYTES {
        parse_json(&bytes)?
    } else {
        off_thread(move || parse_json(&bytes)).await?
    };
    let push = Push { user: caller.user, request, repo_cap: caller.settings.max_repos_per_user };
    let reply = match push.file_count() {
        // It can change nothing, and so need not queue with the writers.
        0 => caller.database.read(move |sql: Sql| repo::push(sql, &id, &push)).await?,
        1..=MAX_PUSH_FILES => queue.push(&caller.database, &id, push).await?,
        _ => return Err(Refusal::TooManyFiles(MAX_PUSH_FILES).into()),
    };
    Ok((status_of(&reply), Json(reply)).into_response())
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
