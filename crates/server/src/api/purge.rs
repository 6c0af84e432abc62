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
use crate::accounts::{Grant, Ration};
use crate::db::Sql;
use crate::error::Refusal;
use crate::repo::Repo;

const NO_REWRITE_LEFT: &str = "the text may still be in the database's free space, since today's rewrites of the \
                               database are used up; run the same purge again tomorrow";

#[derive(Deserialize)]
pub struct Known {
    #[serde(default)]
    known: String,
}

pub async fn purges(repo: InRepo, Query(Known { known }): Query<Known>) -> Reply {
    repo.read(move |repo| Ok(Json(Purges { purges: repo.purges_unless(Some(&known))? }))).await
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
    let (database, credential, who) = (caller.database, caller.credential, (caller.user, id));
    let (user, id) = who.clone();
    let seek =
        move |sql: Sql| Repo::open(sql, &user, &id)?.seek(&Secret::new(&secret).map_err(Refusal::malformed)?);
    let found = database.read(seek).await?;
    if dry_run {
        return Ok(found.summary());
    }
    let (user, id) = who.clone();
    let purge = move |sql: Sql| {
        // The search may have outlasted the token.
        Grant::of(sql, &credential)?;
        let repo = Repo::open(sql, &user, &id)?;
        let (mut reply, mut unerased) = (repo.purge(found)?, repo.unerased_purge()?);
        if unerased.is_some() && Ration::REWRITES.spend(sql, &user)?.is_err() {
            (reply.caveat, unerased) = (Some(NO_REWRITE_LEFT.to_owned()), None);
        }
        Ok((reply, unerased))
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
