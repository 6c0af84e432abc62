//! What only the team server has: repos, activity, members, invites and tokens.

use askama::Template;
use ctx_pages::PagePath;
use ctx_project::library::Paged;
use ctx_sync::wire::{Activity, Event, Invite, Member, MintedInvite, MintedToken, Repo, Role, Token, User};

use super::ROWS;
use crate::parts::{Copyable, Pager, When};
use crate::site::encode;
use crate::{Fields, Site, View, words};

/// A push names this many of its pages.
const PAGES_NAMED: usize = 6;

fn paged<T>(fields: &Fields, all: Vec<T>) -> (Vec<T>, Pager) {
    let window = fields.window(ROWS);
    let Paged { items, total } = window.of(all);
    (items, Pager::new(fields, window, total))
}

#[derive(Template)]
#[template(path = "repos.html")]
pub struct Repos<'a> {
    user: &'a User,
    repos: Vec<Repo>,
    pager: Pager,
    server: &'a str,
}

impl View for Repos<'_> {
    const TAB: &'static str = "Repos";

    fn pager(&self) -> Option<&Pager> {
        Some(&self.pager)
    }
}

impl<'a> Repos<'a> {
    /// `repos` is the window of [`ROWS`] that the fields ask for. `server` is the server's public address.
    pub fn new(user: &'a User, fields: &Fields, repos: Paged<Repo>, server: &'a str) -> Repos<'a> {
        Repos {
            user,
            pager: Pager::new(fields, fields.window(ROWS), repos.total),
            repos: repos.items,
            server,
        }
    }
}

#[derive(Template)]
#[template(path = "activity.html")]
pub struct ActivityView<'a> {
    site: &'a Site,
    events: Vec<Event>,
    pager: Pager,
}

impl View for ActivityView<'_> {
    const TAB: &'static str = "Activity";

    fn pager(&self) -> Option<&Pager> {
        Some(&self.pager)
    }
}

impl<'a> ActivityView<'a> {
    /// `activity` is the window of [`ROWS`] that the fields ask for.
    pub fn new(site: &'a Site, fields: &Fields, Activity { events, total }: Activity) -> ActivityView<'a> {
        ActivityView { site, events, pager: Pager::new(fields, fields.window(ROWS), total as usize) }
    }
}

fn deed(Event { action, detail, .. }: &Event) -> String {
    let (member, role) = (detail.member.as_deref(), detail.role.unwrap_or_default());
    match action.as_str() {
        "create" => "created the repo".to_owned(),
        "push" => format!("pushed {}", words::count(detail.count.unwrap_or(detail.paths.len()), "page")),
        "invite" => format!("invited {} as {role}", member.unwrap_or("anyone with the key")),
        "revoke_invite" => "revoked an invite".to_owned(),
        "join" => format!("joined as {role}"),
        "leave" => "left".to_owned(),
        "remove_member" => format!("removed {}", member.unwrap_or("a member")),
        "set_role" => format!("gave {} the role {role}", member.unwrap_or("a member")),
        "grant" => format!("was given the role {role} by the operator"),
        "purge" => format!("purged a secret from {}", words::count(detail.count.unwrap_or(0), "version")),
        other => other.replace('_', " "),
    }
}

fn pages_of(event: &Event) -> Vec<PagePath> {
    event.detail.paths.iter().filter_map(|path| path.parse().ok()).take(PAGES_NAMED).collect()
}

#[derive(Template)]
#[template(path = "members.html")]
pub struct Members<'a> {
    site: &'a Site,
    members: Vec<Member>,
    pager: Pager,
}

impl View for Members<'_> {
    const TAB: &'static str = "Members";

    fn pager(&self) -> Option<&Pager> {
        Some(&self.pager)
    }
}

impl<'a> Members<'a> {
    pub fn new(site: &'a Site, fields: &Fields, members: Vec<Member>) -> Members<'a> {
        let (members, pager) = paged(fields, members);
        Members { site, members, pager }
    }

    fn is_me(&self, member: &Member) -> bool {
        self.site.user().is_some_and(|user| user.id == member.user_id)
    }
}

#[derive(Template)]
#[template(path = "invites.html")]
pub struct Invites<'a> {
    site: &'a Site,
    invites: Vec<Invite>,
    pager: Pager,
    /// What the holder of an invite that was just made runs.
    command: Option<String>,
}

impl View for Invites<'_> {
    const TAB: &'static str = "Invites";

    fn pager(&self) -> Option<&Pager> {
        Some(&self.pager)
    }
}

impl<'a> Invites<'a> {
    pub fn new(site: &'a Site, fields: &Fields, invites: Vec<Invite>) -> Invites<'a> {
        let (invites, pager) = paged(fields, invites);
        Invites { site, invites, pager, command: None }
    }

    pub fn with_new(self, minted: &MintedInvite, server: &str) -> Invites<'a> {
        Invites { command: Some(format!("ctx join {} --server {server}", minted.token)), ..self }
    }
}

#[derive(Template)]
#[template(path = "tokens.html")]
pub struct Tokens {
    tokens: Vec<Token>,
    pager: Pager,
    most_days: u32,
    /// A token that was just made, and the server's address.
    minted: Option<(String, String)>,
}

impl View for Tokens {
    const TAB: &'static str = "Tokens";

    fn pager(&self) -> Option<&Pager> {
        Some(&self.pager)
    }
}

impl Tokens {
    pub fn new(fields: &Fields, tokens: Vec<Token>, most_days: u32) -> Tokens {
        let (tokens, pager) = paged(fields, tokens);
        Tokens { tokens, pager, most_days, minted: None }
    }

    pub fn with_new(self, minted: MintedToken, server: &str) -> Tokens {
        Tokens { minted: Some((minted.token, server.to_owned())), ..self }
    }
}
