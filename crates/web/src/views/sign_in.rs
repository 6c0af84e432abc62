//! The ways in, and the page that says why something did not work.

use askama::Template;
use axum::http::StatusCode;
use axum::response::Response;
use ctx_sync::wire::User;

use crate::parts::Sentence;
use crate::{Site, View, words};

#[derive(Template)]
#[template(path = "login.html")]
pub struct Login<'a> {
    pub user: Option<User>,
    /// Where a sign-in through the provider starts, if there is one.
    pub start: Option<String>,
    pub next: &'a str,
    /// Why the last try failed.
    pub trouble: Option<&'a str>,
}

impl View for Login<'_> {
    const TAB: &'static str = "Sign in";
}

#[derive(Template)]
#[template(path = "terminal.html")]
pub struct Terminal<'a> {
    pub user: &'a User,
    pub label: &'a str,
    pub is_retry: bool,
}

impl View for Terminal<'_> {
    const TAB: &'static str = "Log in a terminal";
}

#[derive(Template)]
#[template(path = "notice.html")]
pub struct Notice<'a> {
    pub heading: &'a str,
    pub text: &'a str,
    pub has_way_back: bool,
}

impl View for Notice<'_> {
    const TAB: &'static str = "";

    fn title(&self) -> String {
        self.heading.to_owned()
    }
}

impl Site {
    /// An error, as a page.
    pub fn refuse(&self, status: StatusCode, text: &str) -> Response {
        let heading = if status == StatusCode::NOT_FOUND { "Not found" } else { "That did not work" };
        self.show_as(status, &Notice { heading, text: &words::capitalized(text), has_way_back: true })
    }
}
