//! A browser's trip to the provider and back.

use std::sync::Arc;

use ctx_sync::wire::MintedToken;

use super::provider::Proof;
use super::{PATIENCE_SECONDS, provider, terminal};
use crate::db::{Sql, off_thread, params};
use crate::error::Refusal;
use crate::secret::{SecretHash, new_secret};
use crate::{Database, Error, Result, Settings, accounts};

pub const CALLBACK: &str = "/auth/callback";

/// Why the browser is signing in.
pub struct Errand {
    /// The path on this server to go on to.
    pub next: String,
    /// The `ctx login` that is waiting for it.
    pub login: Option<String>,
}

/// The provider's answer, as the browser brings it.
pub struct Answer {
    pub state: String,
    /// The code, or the provider's reason for giving none.
    pub code: Result<String, String>,
}

/// Returns where to send the browser. `browser` is its cookie, without which nobody can finish.
pub async fn begin(
    database: &Database,
    settings: &Arc<Settings>,
    browser: SecretHash,
    errand: Errand,
) -> Result<String> {
    let (state, settings) = (new_secret("")?, settings.clone());
    let (state_hash, proof) =
        (SecretHash::of(&state), Proof { nonce: new_secret("")?, verifier: new_secret("")? });
    let (url, proof) = off_thread(move || {
        Ok((provider(&settings)?.authorization_url(&callback(&settings), &state, &proof)?, proof))
    })
    .await?;
    let keep = move |sql: Sql| {
        sql.queue("DELETE FROM sign_ins WHERE expires_at <= ?1", params![sql.now])?;
        sql.queue(
            "INSERT INTO sign_ins (state, browser, nonce, verifier, next, login, expires_at) VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)",
            params![state_hash.0, browser.0, proof.nonce, proof.verifier, errand.next, errand.login, sql.now + PATIENCE_SECONDS],
        )
    };
    database.write(keep).await.map(|()| url)
}

/// Returns the new session, and the path to go on to. An answer works once.
pub async fn finish(
    database: &Database,
    settings: &Arc<Settings>,
    browser: SecretHash,
    answer: Answer,
) -> Result<(MintedToken, String)> {
    let state = SecretHash::of(&answer.state);
    let take = move |sql: Sql| {
        sql.first(
            "DELETE FROM sign_ins WHERE state = ?1 AND browser = ?2 AND expires_at > ?3 RETURNING nonce, verifier, next, login",
            params![state.0, browser.0, sql.now],
            |row| {
                let proof = Proof { nonce: row.get("nonce")?, verifier: row.get("verifier")? };
                Ok((proof, Errand { next: row.get("next")?, login: row.get("login")? }))
            },
        )
    };
    let (proof, Errand { next, login }) = database.write(take).await?.ok_or(Refusal::StaleSignIn)?;
    let outcome = open_session(database, settings, answer.code, proof, login.clone()).await;
    if let (Err(Error::Refused(refusal)), Some(id)) = (&outcome, login) {
        let reason = refusal.to_string();
        database.write(move |sql: Sql| terminal::refuse(sql, &id, &reason)).await?;
    }
    Ok((outcome?, next))
}

async fn open_session(
    database: &Database,
    settings: &Arc<Settings>,
    code: Result<String, String>,
    proof: Proof,
    login: Option<String>,
) -> Result<MintedToken> {
    let code = code.map_err(Refusal::Declined)?;
    let (for_provider, settings) = (settings.clone(), settings.clone());
    let identity =
        off_thread(move || provider(&for_provider)?.identify(&callback(&for_provider), &code, &proof))
            .await?;
    let admit = move |sql: Sql| {
        let invite = login.map(|id| terminal::find(sql, &id)).transpose()?.and_then(|waiting| waiting.invite);
        accounts::open_session(sql, &accounts::admit(sql, &settings, &identity, invite.as_ref())?)
    };
    database.write(admit).await
}

fn callback(settings: &Settings) -> String {
    format!("{}{CALLBACK}", settings.public_url)
}
