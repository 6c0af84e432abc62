//! The route by which the server's model writes a reasoning page.

use axum::Json;
use axum::body::Body;
use axum::response::IntoResponse;
use ctx_sync::wire::{DistillRequest, MAX_DISTILL_BYTES};

use super::Reply;
use super::caller::InRepo;
use super::input::{discard, parse_secret_json, receive};
use crate::Result;
use crate::db::{Sql, off_thread};
use crate::error::Refusal;
use crate::repo::{self, Repo};

pub async fn distill(admitted: Result<InRepo>, body: Body) -> Reply {
    let InRepo { caller, id } = match admitted {
        Ok(admitted) => admitted,
        Err(refusal) => {
            discard(body);
            return Err(refusal);
        }
    };
    let bytes = receive(body, MAX_DISTILL_BYTES).await?;
    let (settings, user) = (caller.settings, caller.user);
    let cap = settings.max_repos_per_user;
    // The push that follows may be the one that creates the repo.
    let check = move |sql: Sql| match Repo::find(sql, &user, &id)? {
        Some(repo) => repo.require_writer().and_then(|()| repo.purges()),
        None => repo::require_room(sql, &user, &id, cap).map(|()| Vec::new()),
    };
    let purges = caller.database.read(check).await?;
    let reply = off_thread(move || {
        let model = settings.model.as_ref().ok_or(Refusal::NoModel)?;
        model.distill(&parse_secret_json::<DistillRequest>(&bytes)?, &purges)
    });
    Ok(Json(reply.await?).into_response())
}
