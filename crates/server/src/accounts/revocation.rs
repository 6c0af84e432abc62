//! Ends tokens. Whoever steals one can mint another, so what was made with a token ends with it.
//!
//! One that merely retires or expires hands what it minted to its own maker. So no chain of tokens gets
//! out of reach by losing a link.

use ctx_sync::wire::User;

use super::journal::{self, Happening};
use crate::Result;
use crate::db::{Sql, params};
use crate::error::Refusal;
use crate::secret::SecretHash;

/// Token `?1` of user `?2`, and all that stems from it.
const LINE: &str = "WITH RECURSIVE line (id) AS (
         SELECT id FROM tokens WHERE id = ?1 AND user_id = ?2
         UNION SELECT tokens.id FROM tokens JOIN line ON made_with = line.id WHERE user_id = ?2
     ) SELECT id FROM line";
const MAKER: &str = "SELECT made_with FROM tokens WHERE id = ?1";

/// Ends a token or a session, and every one that stems from it.
pub fn revoke_token(sql: Sql, user: &User, id: &str) -> Result<()> {
    if !sql.run(&format!("DELETE FROM tokens WHERE id IN ({LINE})"), params![id, user.id])? {
        return Err(Refusal::NoSuchTokenId.into());
    }
    journal::record(sql, user, Happening::RevokeToken, id)
}

/// Lets `token` outlive the revocation of `id`, so that a new token can end the one that it replaces.
pub fn spare(sql: Sql, user: &User, id: &str, token: &SecretHash) -> Result<()> {
    let statement = format!("UPDATE tokens SET made_with = ({MAKER}) WHERE hash = ?3 AND id IN ({LINE})");
    sql.run(&statement, params![id, user.id, token.0]).map(drop)
}

pub fn end_session(sql: Sql, cookie: &SecretHash) -> Result<()> {
    let query = "SELECT user_id, id FROM tokens WHERE hash = ?1 AND is_browser = 1";
    let found = sql.first(query, params![cookie.0], |row| Ok((row.get(0)?, row.get(1)?)))?;
    found.map_or(Ok(()), |(user_id, id): (String, String)| retire(sql, &user_id, &id))
}

pub(super) fn drop_expired(sql: Sql, user: &User) -> Result<()> {
    let query = "SELECT id FROM tokens WHERE user_id = ?1 AND expires_at <= ?2";
    let expired: Vec<String> = sql.all(query, params![user.id, sql.now], |row| row.get(0))?;
    expired.iter().try_for_each(|id| retire(sql, &user.id, id))
}

fn retire(sql: Sql, user_id: &str, id: &str) -> Result<()> {
    spare_minted(sql, user_id, id)?;
    sql.queue("DELETE FROM tokens WHERE user_id = ?2 AND ?1 IN (id, made_with)", params![id, user_id])
}

/// Lets the tokens that were minted with `id`, or in a session that it opened, outlive it.
pub fn spare_minted(sql: Sql, user_id: &str, id: &str) -> Result<()> {
    let statement = format!(
        "UPDATE tokens SET made_with = ({MAKER}) WHERE user_id = ?2 AND is_browser = 0
           AND made_with IN (SELECT id FROM tokens WHERE user_id = ?2 AND (id = ?1 OR made_with = ?1 AND is_browser = 1))"
    );
    sql.queue(&statement, params![id, user_id])
}
