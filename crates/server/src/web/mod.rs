//! What a browser sees. The views are those of `ctx-web`, and the rules those of the API.

mod pages;
mod session;
mod sign_in;
mod team;
mod visit;

use axum::middleware::map_response;
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Extension, Router};
use ctx_web::{ASSET_ROUTE, Site, asset, harden};
pub use session::session_in;
pub use visit::SignedOut;

use crate::sign_in::browser::CALLBACK;
use crate::{Database, Error};

const LOGIN: &str = "/auth/login";

type Page = Result<Response, Problem>;

pub fn routes() -> Router<Database> {
    Router::new()
        .route(LOGIN, get(sign_in::login).post(sign_in::with_token))
        .route("/auth/start", get(sign_in::start))
        .route(CALLBACK, get(sign_in::callback))
        .route("/auth/cli/{id}", get(sign_in::terminal).post(sign_in::approve))
        .route("/auth/logout", post(sign_in::logout))
        .route(ASSET_ROUTE, get(asset))
        .route("/", get(team::repos))
        .route("/repos", get(team::repos).post(team::create_repo))
        .route("/join", post(team::join))
        .route("/tokens", get(team::tokens).post(team::mint_token))
        .route("/tokens/{id}/revoke", post(team::revoke_token))
        .route("/repos/{repo}", get(pages::home))
        .route("/repos/{repo}/pages", get(pages::list))
        .route("/repos/{repo}/pages/{kind}/{slug}", get(pages::show))
        .route("/repos/{repo}/pages/{kind}/{slug}/history", get(pages::history))
        .route("/repos/{repo}/search", get(pages::search))
        .route("/repos/{repo}/activity", get(team::activity))
        .route("/repos/{repo}/members", get(team::members))
        .route("/repos/{repo}/members/{id}/role", post(team::set_role))
        .route("/repos/{repo}/members/{id}/remove", post(team::remove_member))
        .route("/repos/{repo}/invites", get(team::invites).post(team::mint_invite))
        .route("/repos/{repo}/invites/{id}/revoke", post(team::revoke_invite))
        .layer(Extension(visit::Indexes::default()))
        .layer(map_response(harden))
}

/// An error, as a page.
pub struct Problem(Error);

impl<E: Into<Error>> From<E> for Problem {
    fn from(error: E) -> Problem {
        Problem(error.into())
    }
}

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        let (status, text) = self.0.explain();
        Site::Door.refuse(status, &text)
    }
}
