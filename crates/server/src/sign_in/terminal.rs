//! `ctx login`: the terminal waits while its user signs in with a browser, on any machine.
//!
//! The person types the terminal's code into the page. A link alone therefore gives nobody a token,
//! and the provider needs no device flow of its own.

use ctx_sync::wire::{LoginOffer, LoginRequest, MintedToken};

use super::{PATIENCE_SECONDS, provider};
use crate::accounts::{self, Grant};
use crate::db::{Sql, params};
use crate::error::Refusal;
use crate::line::{self, MAX_MESSAGE_BYTES, MAX_NAME_BYTES};
use crate::repo::InviteKey;
use crate::secret::{SecretHash, new_id, new_secret, random};
use crate::{Result, Settings};

/// No vowels, so no words, and no digits to mistake for letters.
const LETTERS: &[u8; 16] = b"BCDFGHJKLMNPQRST";

/// A terminal that nobody has approved yet.
pub struct Waiting {
    /// What it calls itself.
    pub label: String,
    pub invite: Option<SecretHash>,
    code: String,
}

pub fn page_of(id: &str) -> String {
    format!("/auth/cli/{id}")
}

pub fn start(sql: Sql, settings: &Settings, request: &LoginRequest) -> Result<LoginOffer> {
    provider(settings)?;
    let invite = request.invite.as_deref().map(SecretHash::of);
    // A dead key is reported now, before anyone goes to a browser.
    invite.as_ref().map(|key| InviteKey::find(sql, key)).transpose()?;
    let code: String =
        random::<8>()?.iter().map(|byte| char::from(LETTERS[usize::from(byte & 15)])).collect();
    let (id, secret) = (new_id()? + &new_id()?, new_secret("")?);
    sql.queue("DELETE FROM cli_logins WHERE expires_at <= ?1", params![sql.now])?;
    sql.queue(
        "INSERT INTO cli_logins (id, hash, code, label, invite, expires_at) VALUES (?1, ?2, ?3, ?4, ?5, ?6)",
        params![
            id,
            SecretHash::of(&secret).0,
            code,
            line::bounded(&request.label, MAX_NAME_BYTES),
            invite.as_ref().map(|key| key.0),
            sql.now + PATIENCE_SECONDS
        ],
    )?;
    let url = format!("{}{}", settings.public_url, page_of(&id));
    Ok(LoginOffer { url, code: format!("{}-{}", &code[..4], &code[4..]), secret })
}

pub fn find(sql: Sql, id: &str) -> Result<Waiting> {
    let found = sql.first(
        "SELECT label, invite, code FROM cli_logins WHERE id = ?1 AND expires_at > ?2 AND approved_by IS NULL AND refusal IS NULL",
        params![id, sql.now],
        |row| {
            let invite: Option<[u8; 32]> = row.get("invite")?;
            Ok(Waiting { label: row.get("label")?, invite: invite.map(SecretHash), code: row.get("code")? })
        },
    )?;
    Ok(found.ok_or(Refusal::StaleLogin)?)
}

/// Lets the terminal have a token of `session`'s user, if `typed` is its code. Returns whether it was.
pub fn approve(sql: Sql, id: &str, typed: &str, session: &SecretHash) -> Result<bool> {
    let letters: String = typed.chars().filter(char::is_ascii_alphanumeric).collect();
    let is_right = find(sql, id)?.code.eq_ignore_ascii_case(&letters);
    Ok(is_right && sql.run("UPDATE cli_logins SET approved_by = ?2 WHERE id = ?1", params![id, session.0])?)
}

/// Tells the terminal why it need wait no longer.
pub fn refuse(sql: Sql, id: &str, reason: &str) -> Result<()> {
    let statement = "UPDATE cli_logins SET refusal = ?2 WHERE id = ?1 AND approved_by IS NULL";
    sql.queue(statement, params![id, line::bounded(reason, MAX_MESSAGE_BYTES)])
}

/// The session that has approved the terminal with this secret, if one has.
pub fn approver(sql: Sql, secret: &SecretHash) -> Result<Option<SecretHash>> {
    let found: Option<(Option<[u8; 32]>, Option<String>)> = sql.first(
        "SELECT approved_by, refusal FROM cli_logins WHERE hash = ?1 AND expires_at > ?2",
        params![secret.0, sql.now],
        |row| Ok((row.get(0)?, row.get(1)?)),
    )?;
    match found.ok_or(Refusal::StaleLogin)? {
        (_, Some(reason)) => Err(Refusal::LoginRefused(reason).into()),
        (session, None) => Ok(session.map(SecretHash)),
    }
}

/// The token is made only now, so it is never stored, and only once.
pub fn claim(sql: Sql, settings: &Settings, secret: &SecretHash) -> Result<MintedToken> {
    let grant = Grant::of(sql, &approver(sql, secret)?.ok_or(Refusal::StaleLogin)?)?;
    let label: String =
        sql.one("DELETE FROM cli_logins WHERE hash = ?1 RETURNING label", params![secret.0], |row| {
            row.get(0)
        })?;
    accounts::mint_token(sql, &grant, &label, settings.token_days)
}
