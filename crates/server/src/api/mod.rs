//! The routes. A handler reaches the database only through [`caller::Caller`] or [`caller::InRepo`].

mod accounts;
mod caller;
mod distill;
mod failure;
mod history;
mod input;
mod purge;
mod push_queue;
mod team;
mod transfer;

use std::sync::Arc;

use axum::response::Response;
use axum::routing::{delete, get, post};
use axum::{Extension, Router};
pub use caller::{Caller, bearer_token, settings_of};
pub use input::{FormBody, Id, Path, Query};

use crate::error::Refusal;
use crate::operations::probes;
use crate::{Database, Error, Settings, web};

type Reply = crate::Result<Response>;

pub fn router(database: Database, settings: Settings) -> Router {
    routes()
        .fallback(async || Error::from(Refusal::NoRoute))
        .method_not_allowed_fallback(async || Error::from(Refusal::WrongMethod))
        .layer(Extension(Arc::new(settings)))
        .with_state(database)
}

/// Every path that the server answers, so that a test can insist on trying each. Axum tells only through `Debug`.
pub fn route_patterns() -> Vec<String> {
    let described = format!("{:?} {:?}", routes(), probes::routes());
    let quoted = described.split('"').skip(1).step_by(2);
    quoted
        .filter(|path| path.len() > 1 && path.starts_with('/') && !path.contains("__private__"))
        .map(str::to_owned)
        .collect()
}

fn routes() -> Router<Database> {
    let in_repo = Router::new()
        .route("/sync/push", post(transfer::push).layer(Extension(push_queue::PushQueue::default())))
        .route("/sync/pull", get(transfer::pull))
        .route("/sync/distill", post(distill::distill))
        .route("/purges", get(purge::purges).post(purge::purge))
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
        .route("/members/{id}", delete(team::remove_member))
        .route("/members/{id}/role", post(team::set_role));
    Router::new()
        .route("/v1/auth", get(accounts::entrance))
        .route("/v1/auth/register", post(accounts::register))
        .route("/v1/auth/logins", post(accounts::start_login))
        .route("/v1/auth/logins/claim", post(accounts::claim_login))
        .route("/v1/me", get(accounts::me))
        .route("/v1/pats", get(accounts::tokens).post(accounts::mint_token))
        .route("/v1/pats/{id}", delete(accounts::revoke_token))
        .route("/v1/repos", get(accounts::repos).post(accounts::create_repo))
        .route("/v1/repos/join", post(accounts::join))
        .nest("/v1/repos/{repo}", in_repo)
        .merge(web::routes())
}
