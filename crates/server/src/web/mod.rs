//! What a browser sees: the sign-in pages, and the session that other pages build on.

mod session;
mod sign_in;

use askama::Template;
use axum::Router;
use axum::http::header::{
    CACHE_CONTROL, CONTENT_SECURITY_POLICY, CONTENT_TYPE, REFERRER_POLICY, X_CONTENT_TYPE_OPTIONS,
};
use axum::http::{HeaderValue, StatusCode};
use axum::middleware::map_response;
use axum::response::{Html, IntoResponse, Response};
use axum::routing::{get, post};

use crate::sign_in::browser::CALLBACK;
use crate::{Database, Error};

const LOGIN: &str = "/auth/login";
const POLICY: &str =
    "default-src 'none'; style-src 'self'; form-action 'self'; frame-ancestors 'none'; base-uri 'none'";

type Page = Result<Response, Problem>;

pub fn routes() -> Router<Database> {
    let style = async || ([(CONTENT_TYPE, "text/css")], include_str!("../../templates/style.css"));
    Router::new()
        .route(LOGIN, get(sign_in::login).post(sign_in::with_token))
        .route("/auth/start", get(sign_in::start))
        .route(CALLBACK, get(sign_in::callback))
        .route("/auth/cli/{id}", get(sign_in::terminal).post(sign_in::approve))
        .route("/auth/logout", post(sign_in::logout))
        .route("/auth/style.css", get(style))
        .layer(map_response(harden))
}

async fn harden(mut response: Response) -> Response {
    let headers = [
        (CONTENT_SECURITY_POLICY, POLICY),
        (X_CONTENT_TYPE_OPTIONS, "nosniff"),
        // With `no-referrer`, browsers would hide the origin of our own forms too.
        (REFERRER_POLICY, "same-origin"),
        (CACHE_CONTROL, "no-store"),
    ];
    response.headers_mut().extend(headers.map(|(name, value)| (name, HeaderValue::from_static(value))));
    response
}

fn render(status: StatusCode, page: &impl Template) -> Response {
    match page.render() {
        Ok(html) => (status, Html(html)).into_response(),
        Err(_) => StatusCode::INTERNAL_SERVER_ERROR.into_response(),
    }
}

#[derive(Template)]
#[template(path = "notice.html")]
struct Notice<'a> {
    title: &'a str,
    text: &'a str,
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
        render(status, &Notice { title: "That did not work", text: &text })
    }
}
