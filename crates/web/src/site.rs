//! Where a view is shown, the addresses there, and the frame around it.

use askama::Template;
use axum::http::StatusCode;
use axum::response::{Html, IntoResponse, Redirect, Response};
use ctx_pages::PagePath;
use ctx_sync::wire::{RepoId, Role, User};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use crate::assets;
use crate::parts::Pager;

const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');

#[derive(Debug, Clone)]
pub enum Site {
    /// `ctx ui`, in the project with this name.
    Project(String),
    /// For someone who has not been let in.
    Door,
    /// The team server, outside any repo.
    Server(User),
    Repo(User, RepoId, Role),
}

/// The middle of a page.
pub trait View: Template {
    /// The name of the tab that it is under.
    const TAB: &'static str;
    /// Its form sends a file's text back, so characters that hide or reorder words must stay in it.
    const IS_VERBATIM: bool = false;

    fn title(&self) -> String {
        Self::TAB.to_owned()
    }

    /// That of its list, if it has one.
    fn pager(&self) -> Option<&Pager> {
        None
    }
}

#[derive(Template)]
#[template(path = "frame.html")]
struct Frame<'a, V: View> {
    site: &'a Site,
    view: &'a V,
    tab: &'a str,
    version: &'a str,
}

impl Site {
    /// Whoever is past the end of a list, which may have shrunk, is sent to its last page.
    pub fn show(&self, view: &impl View) -> Response {
        match view.pager().and_then(Pager::way_back) {
            Some(last) => Redirect::to(last).into_response(),
            None => self.show_as(StatusCode::OK, view),
        }
    }

    pub fn show_as<V: View>(&self, status: StatusCode, view: &V) -> Response {
        match (Frame { site: self, view, tab: V::TAB, version: &assets::VERSION }).render() {
            Ok(html) if V::IS_VERBATIM => (status, Html(html)).into_response(),
            Ok(html) => (status, legible(&html)).into_response(),
            Err(_) => StatusCode::INTERNAL_SERVER_ERROR.into_response(),
        }
    }

    /// The address of `path`, which starts with a slash, in this project or repo.
    pub fn url(&self, path: &str) -> String {
        match self {
            Site::Repo(_, repo, _) => format!("/repos/{repo}{path}"),
            _ => path.to_owned(),
        }
    }

    pub(crate) fn page(&self, path: &PagePath) -> String {
        self.url(&format!("/pages/{}/{}", path.kind, encode(path.slug.as_str())))
    }

    pub(crate) fn tagged(&self, tag: &str) -> String {
        self.url(&format!("/pages?tag={}", encode(tag)))
    }

    pub(crate) fn is_local(&self) -> bool {
        matches!(self, Site::Project(_))
    }

    pub(crate) fn is_owner(&self) -> bool {
        matches!(self, Site::Repo(_, _, Role::Owner))
    }

    pub(crate) fn name(&self) -> Option<&str> {
        match self {
            Site::Project(name) => Some(name),
            Site::Repo(_, repo, _) => Some(repo.as_str()),
            Site::Door | Site::Server(_) => None,
        }
    }

    pub(crate) fn user(&self) -> Option<&User> {
        match self {
            Site::Server(user) | Site::Repo(user, ..) => Some(user),
            Site::Door | Site::Project(_) => None,
        }
    }

    /// Each tab's name and address.
    fn tabs(&self) -> Vec<(&'static str, String)> {
        let names: &[_] = match self {
            Site::Project(_) => &["Overview", "Pages", "Sessions", "Threads", "Search"],
            Site::Door => &[],
            Site::Server(_) => &["Repos", "Tokens"],
            Site::Repo(_, _, Role::Owner) => &["Pages", "Activity", "Members", "Invites", "Search"],
            Site::Repo(..) => &["Pages", "Activity", "Members", "Search"],
        };
        let path = |name: &str| match name {
            "Overview" | "Repos" => "/".to_owned(),
            name => format!("/{}", name.to_lowercase()),
        };
        names.iter().map(|name| (*name, self.url(&path(name)))).collect()
    }
}

/// Without the characters that would let a text read as another, as for a terminal and for agents.
pub(crate) fn legible(html: &str) -> Html<String> {
    Html(ctx_pages::text::inert(html).into_owned())
}

pub(crate) fn encode(text: &str) -> String {
    utf8_percent_encode(text, RESERVED).to_string()
}

/// An id may hold anything, so it goes in the query.
pub(crate) fn session_url(id: &str) -> String {
    format!("/session?id={}", encode(id))
}

pub(crate) fn thread_url(title: &str) -> String {
    format!("/thread?title={}", encode(title))
}
