//! The route by which the server's model writes a reasoning page.

use axum::Json;
use axum::body::Body;
use axum::response::IntoResponse;
use ctx_sync::wire::{DistillRequest, MAX_DISTILL_BYTES};

use super::Reply;
use super::caller::InRepo;
use super::input::{parse_secret_json, receive};
use crate::accounts::{Grant, Wait};
use crate::db::{Sql, off_thread};
use crate::error::Refusal;
use crate::repo::{self, Repo};

pub async fn distill(InRepo { caller, id }: InRepo, body: Body) -> Reply {
    let bytes = receive(body, MAX_DISTILL_BYTES).await?;
    let (settings, user, credential) = (caller.settings.clone(), caller.user, caller.credential);
    let check = move |sql: Sql| {
        // The token may have been revoked while the body was arriving.
        Grant::of(sql, &credential)?;
        // The push that follows may be the one that creates the repo.
        let purges = match Repo::find(sql, &user, &id)? {
            Some(repo) => repo.require_writer().and_then(|()| repo.purges())?,
            None => repo::require_room(sql, &user, &id, settings.max_repos_per_user).map(|()| Vec::new())?,
        };
        let ration = settings.model.as_ref().ok_or(Refusal::NoModel)?.ration();
        ration.spend(sql, &user)?.map_err(|Wait(seconds)| Refusal::NoModelCallLeft { seconds })?;
        Ok(purges)
    };
    let purges = caller.database.write(check).await?;
    let reply = off_thread(move || {
        let model = caller.settings.model.as_ref().ok_or(Refusal::NoModel)?;
        model.distill(&parse_secret_json::<DistillRequest>(&bytes)?, &purges)
    });
    Ok(Json(reply.await?).into_response())
}
