//! Who gets in. Loopback keeps other machines out, the token keeps this machine's other users out, and the checks
//! on Host and Origin keep web pages out.

use std::sync::{Arc, Mutex, PoisonError};

use axum::extract::{Request, State};
use axum::http::header::{HOST, ORIGIN, SET_COOKIE};
use axum::http::{HeaderMap, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Redirect, Response};
use ctx_pages::ContentHash;
use subtle::ConstantTimeEq;

use crate::views::Notice;
use crate::{Fields, Site, cookies};

const HOSTS: [&str; 3] = ["127.0.0.1", "localhost", "[::1]"];

pub struct Guard {
    port: u16,
    token: String,
    token_for_one_visit: Mutex<Option<String>>,
    cookie: String,
}

impl Guard {
    pub fn new(port: u16) -> Guard {
        Guard { port, token: secret(), token_for_one_visit: Mutex::new(None), cookie: secret() }
    }

    pub fn url(&self) -> String {
        self.url_with(&self.token)
    }

    pub fn url_for_one_visit(&self) -> String {
        self.url_with(
            self.token_for_one_visit.lock().unwrap_or_else(PoisonError::into_inner).insert(secret()),
        )
    }

    fn url_with(&self, token: &str) -> String {
        format!("http://127.0.0.1:{}/?token={token}", self.port)
    }

    /// Cookies ignore ports, so each dashboard needs a name of its own.
    fn cookie_name(&self) -> String {
        format!("ctx_ui_{}", self.port)
    }

    fn redeem(&self, token: &str) -> bool {
        let mut single = self.token_for_one_visit.lock().unwrap_or_else(PoisonError::into_inner);
        is_same(token, &self.token) || single.take_if(|single| is_same(token, single)).is_some()
    }

    fn has_cookie(&self, headers: &HeaderMap) -> bool {
        cookies(headers).any(|(name, value)| name == self.cookie_name() && is_same(value, &self.cookie))
    }
}

pub async fn admit(
    State(guard): State<Arc<Guard>>,
    fields: Fields,
    request: Request,
    next: Next,
) -> Response {
    let (headers, is_safe) = (request.headers(), request.method().is_safe());
    if let Some(reason) = foreign(headers, is_safe) {
        return Site::Door.refuse(StatusCode::FORBIDDEN, reason);
    }
    if is_safe && fields.get("token").is_some_and(|token| guard.redeem(token)) {
        // The redirect takes the token out of the address bar.
        let cookie = format!("{}={}; Path=/; HttpOnly; SameSite=Lax", guard.cookie_name(), guard.cookie);
        return ([(SET_COOKIE, cookie)], Redirect::to("/")).into_response();
    }
    if guard.has_cookie(headers) || (is_safe && request.uri().path().starts_with("/assets/")) {
        return next.run(request).await;
    }
    let text = "The address that `ctx ui` printed in its terminal holds the key to this dashboard. \
        Each time that it starts, it prints a new one.";
    Site::Door.show_as(
        StatusCode::UNAUTHORIZED,
        &Notice { heading: "Open the link in your terminal", text, has_way_back: false },
    )
}

/// Why the request is not from one of our own pages, or from the person themselves.
fn foreign(headers: &HeaderMap, is_safe: bool) -> Option<&'static str> {
    let header = |name: &str| headers.get(name).map(|value| value.to_str().unwrap_or_default());
    let host = header(HOST.as_str()).unwrap_or_default();
    // Any port will do, since a tunnel may present another.
    let name =
        host.rsplit_once(':').filter(|(_, port)| port.parse::<u16>().is_ok()).map_or(host, |(name, _)| name);
    if !HOSTS.iter().any(|own| own.eq_ignore_ascii_case(name)) {
        return Some("This dashboard answers only at 127.0.0.1 and localhost.");
    }
    let is_own_origin =
        header(ORIGIN.as_str()).map_or(is_safe, |origin| origin.strip_prefix("http://") == Some(host));
    // Another site may link here, and no more. A server on another port of this machine is another site too.
    let is_link = is_safe && header("sec-fetch-dest") == Some("document");
    let is_own_site =
        header("sec-fetch-site").is_none_or(|site| matches!(site, "same-origin" | "none") || is_link);
    (!is_own_origin || !is_own_site).then_some("The request came from another site, so nothing was done.")
}

fn secret() -> String {
    hex::encode([ctx_store::random_bytes(), ctx_store::random_bytes()].concat())
}

/// Hashes are all of one length, so not even a secret's length shows in the time taken.
fn is_same(given: &str, secret: &str) -> bool {
    ContentHash::of(given).0.ct_eq(&ContentHash::of(secret).0).into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_token_that_a_command_line_shows_works_once() {
        let guard = Guard::new(4747);
        let [lasting, single] =
            [guard.url(), guard.url_for_one_visit()].map(|url| url.split_once('=').unwrap().1.to_owned());
        assert_eq!(
            [&single, &single, &lasting, &lasting].map(|token| guard.redeem(token)),
            [true, false, true, true]
        );
    }
}
