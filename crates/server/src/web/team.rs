//! Repos, their people, and the visitor's tokens. Each does what its twin in the API does.

use std::num::NonZeroU32;

use axum::response::{IntoResponse, Redirect, Response};
use ctx_project::library::Paged;
use ctx_sync::wire::{JoinRequest, NewInvite, NewRepo, NewRole, NewToken, RepoId};
use ctx_web::views::{ActivityView, Invites, Members, ROWS, Repos, Tokens};
use serde::Deserialize;

use super::visit::{RepoVisit, Visit};
use crate::api::{FormBody, Id, Path};
use crate::error::Refusal;
use crate::repo::{InviteKey, Repo};
use crate::secret::SecretHash;
use crate::{Result, accounts};

/// A browser sends a field that was left blank as an empty one.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Wanted {
    label: String,
    role: String,
    email: String,
    days: String,
    uses: String,
}

fn number(name: &str, text: &str) -> Result<Option<NonZeroU32>> {
    let parsed = Some(text.trim()).filter(|text| !text.is_empty()).map(str::parse).transpose();
    Ok(parsed
        .map_err(|_| Refusal::malformed(format!("the number of {name} must be 1 or more, or left blank")))?)
}

fn go_to(url: &str) -> Result<Response> {
    Ok(Redirect::to(url).into_response())
}

pub async fn repos(visit: Visit) -> Response {
    let server = visit.caller.settings.public_url.to_string();
    visit
        .read(move |sql, user, site, fields| {
            let Paged { items, total } = fields.window(ROWS).of(Repo::all_of(sql, user)?);
            let items = items.iter().map(Repo::summary).collect::<Result<_>>()?;
            Ok(site.show(&Repos::new(user, fields, Paged { items, total }, &server)))
        })
        .await
}

pub async fn create_repo(visit: Visit, FormBody(NewRepo { id }): FormBody<NewRepo>) -> Response {
    let cap = visit.caller.settings.max_repos_per_user;
    visit
        .write(move |sql, user, _, _| {
            let id: RepoId = id.trim().parse().map_err(Refusal::malformed)?;

            Repo::create(sql, user, &id, cap)?;
            go_to(&format!("/repos/{id}/pages"))
        })
        .await
}

pub async fn join(visit: Visit, FormBody(JoinRequest { key }): FormBody<JoinRequest>) -> Response {
    visit
        .write(move |sql, user, _, _| {
            let joined = InviteKey::find(sql, &SecretHash::of(&key))?.admit(sql, user)?;
            go_to(&format!("/repos/{}/pages", joined.repo_id))
        })
        .await
}

pub async fn activity(visit: RepoVisit) -> Response {
    visit
        .read(|repo, site, fields| {
            let activity = repo.activity(ROWS as u32, fields.window(ROWS).skip as u32)?;
            Ok(site.show(&ActivityView::new(site, fields, activity)))
        })
        .await
}

pub async fn members(visit: RepoVisit) -> Response {
    visit.read(|repo, site, fields| Ok(site.show(&Members::new(site, fields, repo.members()?)))).await
}

pub async fn set_role(
    visit: RepoVisit,
    Path(Id { id }): Path<Id>,
    FormBody(NewRole { role }): FormBody<NewRole>,
) -> Response {
    visit
        .write(move |repo, site, _| repo.set_role(&id, role).and_then(|_| go_to(&site.url("/members"))))
        .await
}

pub async fn remove_member(visit: RepoVisit, Path(Id { id }): Path<Id>) -> Response {
    let is_leaving = id == visit.visit.caller.user.id;
    visit
        .write(move |repo, site, _| {
            repo.remove_member(&id)?;
            if is_leaving { go_to("/") } else { go_to(&site.url("/members")) }
        })
        .await
}

pub async fn invites(visit: RepoVisit) -> Response {
    visit.read(|repo, site, fields| Ok(site.show(&Invites::new(site, fields, repo.invites()?)))).await
}

pub async fn mint_invite(visit: RepoVisit, FormBody(form): FormBody<Wanted>) -> Response {
    let server = visit.visit.caller.settings.public_url.to_string();
    visit
        .write(move |repo, site, fields| {
            let minted = repo.mint_invite(&NewInvite {
                role: form.role.parse().map_err(Refusal::malformed)?,
                email: Some(form.email.trim().to_owned()).filter(|email| !email.is_empty()),
                days: number("days", &form.days)?,
                uses: number("uses", &form.uses)?,
                label: form.label,
            })?;
            Ok(site.show(&Invites::new(site, fields, repo.invites()?).with_new(&minted, &server)))
        })
        .await
}

pub async fn revoke_invite(visit: RepoVisit, Path(Id { id }): Path<Id>) -> Response {
    visit
        .write(move |repo, site, _| repo.revoke_invite(&id).and_then(|()| go_to(&site.url("/invites"))))
        .await
}

pub async fn tokens(visit: Visit) -> Response {
    let (session, most_days) = (visit.caller.credential, visit.caller.settings.token_days);
    visit
        .read(move |sql, user, site, fields| {
            Ok(site.show(&Tokens::new(fields, accounts::tokens(sql, user, &session)?, most_days)))
        })
        .await
}

pub async fn mint_token(visit: Visit, FormBody(form): FormBody<Wanted>) -> Response {
    let (session, settings) = (visit.caller.credential, visit.caller.settings.clone());
    visit
        .write(move |sql, user, site, fields| {
            let wanted = NewToken { days: number("days", &form.days)?, label: form.label };
            let minted = accounts::mint_own_token(sql, &session, &wanted, settings.token_days)?;
            let view = Tokens::new(fields, accounts::tokens(sql, user, &session)?, settings.token_days);
            Ok(site.show(&view.with_new(minted, &settings.public_url.to_string())))
        })
        .await
}

pub async fn revoke_token(visit: Visit, Path(Id { id }): Path<Id>) -> Response {
    visit
        .write(move |sql, user, _, _| accounts::revoke_token(sql, user, &id).and_then(|()| go_to("/tokens")))
        .await
}
