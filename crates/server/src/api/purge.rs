//! The routes that purge a secret, and that tell clients what has been purged.

use axum::Json;
use axum::response::IntoResponse;
use ctx_pages::purge::Secret;
use ctx_sync::wire::{PurgeReply, PurgeRequest, Purges};
use serde::Deserialize;

use super::Reply;
use super::caller::InRepo;
use super::input::{Query, SecretBody};
use crate::Result;
use crate::db::Sql;
use crate::error::Refusal;
use crate::repo::Repo;

#[derive(Deserialize)]
pub struct Known {
    known: Option<String>,
}

pub async fn purges(repo: InRepo, Query(Known { known }): Query<Known>) -> Reply {
    repo.read(move |repo| {
        let purges = repo.purges()?;
        let is_news = purges.last().map(|latest| &latest.id) != known.as_ref();
        Ok(Json(if is_news { Purges { purges } } else { Purges::default() }))
    })
    .await
}

pub async fn purge(repo: InRepo, SecretBody(request): SecretBody<PurgeRequest>) -> Reply {
    // In a task of its own, so that a client which stops waiting does not stop the erasure.
    let reply = tokio::spawn(run(repo, request)).await.map_err(|_| crate::Error::Interrupted)??;
    Ok(Json(reply).into_response())
}

async fn run(
    InRepo { caller, id }: InRepo,
    PurgeRequest { secret, dry_run }: PurgeRequest,
) -> Result<PurgeReply> {
    let (database, who) = (caller.database, (caller.user, id));
    let (user, id) = who.clone();
    let seek =
        move |sql: Sql| Repo::open(sql, &user, &id)?.seek(&Secret::new(&secret).map_err(Refusal::malformed)?);
    let found = database.read(seek).await?;
    if dry_run {
        return Ok(found.summary());
    }
    let (user, id) = who.clone();
    let purge = move |sql: Sql| {
        let repo = Repo::open(sql, &user, &id)?;
        Ok((repo.purge(found)?, repo.unerased_purge()?))
    };
    let (mut reply, unerased) = database.write(purge).await?;
    if let Some(seq) = unerased {
        let caveat = database.erase_deleted().await.map_err(|fault| {
            tracing::warn!("{fault}");
            Refusal::NotErased
        })?;
        reply.caveat = caveat.map(str::to_owned);
        let (user, id) = who;
        database.write(move |sql: Sql| Repo::open(sql, &user, &id)?.mark_erased(seq)).await?;
    }
    Ok(reply)
}
