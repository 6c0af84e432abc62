//! The routes. A handler reaches the database only through [`caller::Caller`] or [`caller::InRepo`].

mod accounts;
mod caller;
mod failure;
mod history;
mod input;
mod team;
mod transfer;

use std::time::Instant;

use axum::extract::{MatchedPath, Request};
use axum::middleware::{self, Next};
use axum::response::Response;
use axum::routing::{delete, get, post};
use axum::{Json, Router};
use tracing::{Instrument, field};

use crate::error::Refusal;
use crate::{Database, Error};

type Reply = crate::Result<Response>;

pub fn router(database: Database) -> Router {
    let in_repo = Router::new()
        .route("/sync/push", post(transfer::push))
        .route("/sync/pull", get(transfer::pull))
        .route("/pages", get(history::pages))
        .route("/pages/{*path}", get(history::page))
        .route("/versions/{sha}/{*path}", get(history::version))
        .route("/timeline", get(history::timeline))
        .route("/history/{*path}", get(history::history))
        .route("/diff/{*path}", get(history::diff))
        .route("/evolution/{*path}", get(history::evolution))
        .route("/activity", get(team::activity))
        .route("/invite-keys", get(team::invites).post(team::mint_invite))
        .route("/invite-keys/{id}", delete(team::revoke_invite))
        .route("/members", get(team::members))
        .route("/members/{id}", delete(team::remove_member));
    Router::new()
        .route("/health", get(async || Json(serde_json::json!({"status": "ok"}))))
        .route("/v1/me", get(accounts::me))
        .route("/v1/pats", get(accounts::tokens).post(accounts::mint_token))
        .route("/v1/pats/{id}", delete(accounts::revoke_token))
        .route("/v1/repos", get(accounts::repos).post(accounts::create_repo))
        .route("/v1/repos/join", post(accounts::join))
        .nest("/v1/repos/{repo}", in_repo)
        .fallback(async || Error::from(Refusal::NoRoute))
        .method_not_allowed_fallback(async || Error::from(Refusal::WrongMethod))
        .layer(middleware::from_fn(log))
        .with_state(database)
}

/// One line for each request. It has the route's pattern and not the URL, which could hold anything.
async fn log(request: Request, next: Next) -> Response {
    let route = request.extensions().get::<MatchedPath>().map_or("(no route)", MatchedPath::as_str);
    if route == "/health" {
        return next.run(request).await;
    }
    let call = format!("{} {route}", request.method());
    let span = tracing::info_span!("request", user = field::Empty, repo = field::Empty);
    let started = Instant::now();
    let response = next.run(request).instrument(span.clone()).await;
    let (status, ms) = (response.status().as_u16(), started.elapsed().as_millis());
    span.in_scope(|| tracing::info!(status, ms, "{call}"));
    response
}
