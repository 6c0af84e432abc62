//! A browser's cookies, and the guard against requests that another site makes it send.
//!
//! The API never reads a cookie, and a cookie never works as a bearer token.

use std::sync::Arc;

use axum::extract::FromRequestParts;
use axum::http::HeaderMap;
use axum::http::header::{HOST, HeaderName, ORIGIN, SET_COOKIE};
use axum::http::request::Parts;

use super::Problem;
use crate::api::{Caller, settings_of};
use crate::db::Sql;
use crate::error::Refusal;
use crate::secret::SecretHash;
use crate::{Database, Error, Result, Settings, accounts};

pub const SESSION: &str = "ctx_session";
/// Ties a sign-in to the browser that began it.
pub const SIGN_IN: &str = "ctx_sign_in";
const HOST_ONLY: &str = "__Host-";

/// Whoever is asking for a page. There is none for a request that changes something and comes from another site.
pub struct Browser {
    pub database: Database,
    pub settings: Arc<Settings>,
    headers: HeaderMap,
}

impl Browser {
    /// The signed-in user, with the same access as on the API.
    pub async fn caller(&self) -> Result<Option<Caller>> {
        let Some(session) = self.cookie(SESSION).map(SecretHash::of) else { return Ok(None) };
        match self.database.read(move |sql: Sql| accounts::authenticate_browser(sql, &session)).await {
            Ok(user) => {
                let (database, settings) = (self.database.clone(), self.settings.clone());
                Ok(Some(Caller { database, settings, user, credential: session }))
            }
            Err(Error::Refused(Refusal::UnknownToken | Refusal::ExpiredToken)) => Ok(None),
            Err(fault) => Err(fault),
        }
    }

    pub fn cookie(&self, name: &str) -> Option<&str> {
        cookie_in(&self.headers, self.prefix(), name)
    }

    /// Lax, since the provider's redirect must bring the cookies along.
    pub fn set_cookie(&self, name: &str, value: &str, seconds: i64) -> [(HeaderName, String); 1] {
        let is_secure =
            self.is_https() || self.header(ORIGIN).is_some_and(|origin| origin.starts_with("https:"));
        let (prefix, secure) = (self.prefix(), if is_secure { "; Secure" } else { "" });
        [(
            SET_COOKIE,
            format!("{prefix}{name}={value}; Path=/; Max-Age={seconds}; HttpOnly; SameSite=Lax{secure}"),
        )]
    }

    /// Keeps a neighbouring subdomain from planting a cookie of that name.
    fn prefix(&self) -> &'static str {
        if self.is_https() { HOST_ONLY } else { "" }
    }

    fn is_https(&self) -> bool {
        self.settings.public_url.to_string().starts_with("https:")
    }

    fn is_same_origin(&self) -> bool {
        match (self.header(HeaderName::from_static("sec-fetch-site")), self.header(ORIGIN)) {
            (Some(site), _) => site == "same-origin",
            (None, Some(origin)) => {
                origin == self.settings.public_url.to_string()
                    || origin.split_once("://").is_some_and(|(_, host)| Some(host) == self.header(HOST))
            }
            (None, None) => false,
        }
    }

    fn header(&self, name: HeaderName) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }
}

impl FromRequestParts<Database> for Browser {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, database: &Database) -> Result<Browser, Problem> {
        let browser = Browser {
            database: database.clone(),
            settings: settings_of(parts),
            headers: parts.headers.clone(),
        };
        if parts.method.is_safe() || browser.is_same_origin() {
            Ok(browser)
        } else {
            Err(Refusal::CrossSite.into())
        }
    }
}

/// The session that a request claims, under either of the cookie's names. It is for counting requests.
pub fn session_in(headers: &HeaderMap) -> Option<&str> {
    [HOST_ONLY, ""].into_iter().find_map(|prefix| cookie_in(headers, prefix, SESSION))
}

fn cookie_in<'a>(headers: &'a HeaderMap, prefix: &str, name: &str) -> Option<&'a str> {
    let mut pairs = ctx_web::cookies(headers);
    pairs.find(|(key, _)| key.strip_prefix(prefix) == Some(name)).map(|(_, value)| value)
}
