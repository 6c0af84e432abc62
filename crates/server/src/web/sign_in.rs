//! The pages for signing in and out, and for approving a terminal.

use axum::http::StatusCode;
use axum::response::{IntoResponse, Redirect, Response};
use ctx_sync::wire::{MintedToken, User};
use ctx_web::Site;
use ctx_web::views::{Login, Notice, Terminal};
use serde::Deserialize;
use url::form_urlencoded::byte_serialize;

use super::session::{Browser, SESSION, SIGN_IN};
use super::{LOGIN, Page};
use crate::Error;
use crate::accounts::{self, Grant};
use crate::api::{FormBody, Id, Path, Query};
use crate::db::Sql;
use crate::error::Refusal;
use crate::secret::{SecretHash, new_secret};
use crate::sign_in::browser::{self, Answer, Errand};
use crate::sign_in::{PATIENCE_SECONDS, terminal};

const MAX_NEXT_BYTES: usize = 2000;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Onward {
    next: String,
    token: String,
}

impl Onward {
    /// A path on this server, so that a link cannot use the sign-in to send someone elsewhere.
    fn path(&self) -> &str {
        let is_local = self.next.strip_prefix('/').is_some_and(|rest| !rest.starts_with('/'))
            && self.next.len() <= MAX_NEXT_BYTES
            && self.next.bytes().all(|byte| byte.is_ascii_graphic() && byte != b'\\');
        if is_local { &self.next } else { "/" }
    }
}

fn login_page<'a>(browser: &Browser, next: &'a str) -> Login<'a> {
    let start = |_| format!("/auth/start?next={}", byte_serialize(next.as_bytes()).collect::<String>());
    Login { user: None, start: browser.settings.provider.as_ref().map(start), next, trouble: None }
}

pub async fn login(browser: Browser, Query(onward): Query<Onward>) -> Page {
    let user = browser.caller().await?.map(|caller| caller.user);
    Ok(Site::Door.show(&Login { user, ..login_page(&browser, onward.path()) }))
}

pub async fn with_token(browser: Browser, FormBody(onward): FormBody<Onward>) -> Page {
    let token = SecretHash::of(&onward.token);
    let open = move |sql: Sql| {
        accounts::authenticate(sql, &token)?;
        accounts::open_session(sql, &Grant::of(sql, &token)?)
    };
    match browser.database.write(open).await {
        Ok(session) => Ok(enter(&browser, &session, onward.path())),
        Err(Error::Refused(Refusal::UnknownToken | Refusal::ExpiredToken)) => {
            let trouble = Some("That token is mistyped, has expired or was revoked.");
            Ok(Site::Door
                .show_as(StatusCode::UNAUTHORIZED, &Login { trouble, ..login_page(&browser, onward.path()) }))
        }
        Err(error) => Err(error.into()),
    }
}

pub async fn start(browser: Browser, Query(onward): Query<Onward>) -> Page {
    to_provider(&browser, Errand { next: onward.path().to_owned(), login: None }).await
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Callback {
    state: String,
    code: Option<String>,
    error: String,
}

pub async fn callback(browser: Browser, Query(Callback { state, code, error }): Query<Callback>) -> Page {
    let cookie = browser.cookie(SIGN_IN).map(SecretHash::of).ok_or(Refusal::StaleSignIn)?;
    let answer = Answer { state, code: code.ok_or(error) };
    let (session, next) = browser::finish(&browser.database, &browser.settings, cookie, answer).await?;
    Ok(enter(&browser, &session, &next))
}

pub async fn terminal(browser: Browser, Path(Id { id }): Path<Id>) -> Page {
    let errand = Errand { next: terminal::page_of(&id), login: Some(id.clone()) };
    let waiting = browser.database.read(move |sql: Sql| terminal::find(sql, &id)).await?;
    match browser.caller().await? {
        Some(caller) => Ok(Site::Door.show_as(
            StatusCode::OK,
            &Terminal { user: &caller.user, label: &waiting.label, is_retry: false },
        )),
        None => to_provider(&browser, errand).await,
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Approval {
    code: String,
}

pub async fn approve(
    browser: Browser,
    Path(Id { id }): Path<Id>,
    FormBody(Approval { code }): FormBody<Approval>,
) -> Page {
    let caller = browser.caller().await?.ok_or(Refusal::StaleSignIn)?;
    let session = caller.credential;
    let work = move |sql: Sql, user: &User| {
        let label = terminal::find(sql, &id)?.label;
        Ok(if terminal::approve(sql, &id, &code, &session)? {
            Site::Door.show_as(
                StatusCode::OK,
                &Notice {
                    has_way_back: false,
                    heading: "You are logged in",
                    text: "Close this page and return to your terminal.",
                },
            )
        } else {
            Site::Door.show_as(StatusCode::BAD_REQUEST, &Terminal { user, label: &label, is_retry: true })
        })
    };
    Ok(caller.write(work).await?)
}

pub async fn logout(browser: Browser) -> Page {
    if let Some(session) = browser.cookie(SESSION).map(SecretHash::of) {
        browser.database.write(move |sql: Sql| accounts::end_session(sql, &session)).await?;
    }
    Ok((browser.set_cookie(SESSION, "", 0), Redirect::to(LOGIN)).into_response())
}

async fn to_provider(browser: &Browser, errand: Errand) -> Page {
    // Two tabs that sign in at once share the cookie.
    let cookie = browser.cookie(SIGN_IN).map_or_else(|| new_secret(""), |kept| Ok(kept.to_owned()))?;
    let url = browser::begin(&browser.database, &browser.settings, SecretHash::of(&cookie), errand).await?;
    Ok((browser.set_cookie(SIGN_IN, &cookie, PATIENCE_SECONDS), Redirect::to(&url)).into_response())
}

fn enter(browser: &Browser, session: &MintedToken, next: &str) -> Response {
    let seconds = session.pat.expires_at.unwrap_or_default() - session.pat.created_at;
    (browser.set_cookie(SESSION, &session.token, seconds), Redirect::to(next)).into_response()
}
