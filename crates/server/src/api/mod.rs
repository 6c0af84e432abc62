//! The routes. A handler reaches the database only through [`caller::Caller`] or [`caller::InRepo`].

mod accounts;
mod caller;
mod failure;
mod history;
mod input;
mod push_queue;
mod team;
mod transfer;

use axum::response::Response;
use axum::routing::{delete, get, post};
use axum::{Extension, Router};
pub use caller::bearer_token;
pub use input::discard;

use crate::error::Refusal;
use crate::{Database, Error};

type Reply = crate::Result<Response>;

pub fn router(database: Database) -> Router {
    let in_repo = Router::new()
        .route("/sync/push", post(transfer::push).layer(Extension(push_queue::PushQueue::default())))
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
        .route("/v1/me", get(accounts::me))
        .route("/v1/pats", get(accounts::tokens).post(accounts::mint_token))
        .route("/v1/pats/{id}", delete(accounts::revoke_token))
        .route("/v1/repos", get(accounts::repos).post(accounts::create_repo))
        .route("/v1/repos/join", post(accounts::join))
        .nest("/v1/repos/{repo}", in_repo)
        .fallback(async || Error::from(Refusal::NoRoute))
        .method_not_allowed_fallback(async || Error::from(Refusal::WrongMethod))
        .with_state(database)
}
