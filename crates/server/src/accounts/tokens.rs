//! Tokens and browser sessions. Each request looks its own up, so one that is revoked stops at once.

use ctx_sync::wire::{MintedToken, NewToken, TOKEN_PREFIX, Token, User};

use super::journal::{self, Happening};
use super::revocation::drop_expired;
use super::{days_from_now, read_user};
use crate::Result;
use crate::db::{Sql, params};
use crate::error::Refusal;
use crate::line::{self, MAX_NAME_BYTES};
use crate::secret::{SecretHash, new_id, new_secret};

const SESSION_DAYS: u32 = 7;
const MAX_TOKENS_PER_USER: i64 = 1000;

/// The right to make a token.
pub struct Grant {
    pub(super) user: User,
    /// After a sign-in through the provider, when the person must go through it again. Every token
    /// passes this on, so that nobody outlasts the provider's word by minting one from another.
    pub(super) horizon: Option<i64>,
    /// The token or session that gives the right.
    pub(super) parent: Option<Parent>,
}

pub(super) struct Parent {
    id: String,
    expires_at: i64,
}

impl Grant {
    /// What the holder of a token or session may pass on.
    pub fn of(sql: Sql, credential: &SecretHash) -> Result<Grant> {
        Ok(find(sql, credential)?.0)
    }
}

/// The holder of a bearer token.
pub fn authenticate(sql: Sql, token: &SecretHash) -> Result<User> {
    holder(sql, token, false)
}

/// The holder of a session cookie.
pub fn authenticate_browser(sql: Sql, cookie: &SecretHash) -> Result<User> {
    holder(sql, cookie, true)
}

fn holder(sql: Sql, credential: &SecretHash, wants_browser: bool) -> Result<User> {
    let (grant, is_browser) = find(sql, credential)?;
    if is_browser == wants_browser { Ok(grant.user) } else { Err(Refusal::UnknownToken.into()) }
}

/// Also says whether it is a browser's.
fn find(sql: Sql, credential: &SecretHash) -> Result<(Grant, bool)> {
    let found = sql.first(
        "SELECT users.id, email, name, tokens.id AS token_id, expires_at, horizon, is_browser
         FROM tokens JOIN users ON users.id = user_id WHERE hash = ?1 AND is_blocked = 0",
        params![credential.0],
        |row| {
            let parent = Parent { id: row.get("token_id")?, expires_at: row.get("expires_at")? };
            Ok((read_user(row)?, row.get("horizon")?, parent, row.get("is_browser")?))
        },
    )?;
    let (user, horizon, parent, is_browser) = found.ok_or(Refusal::UnknownToken)?;
    if parent.expires_at <= sql.now {
        return Err(Refusal::ExpiredToken.into());
    }
    Ok((Grant { user, horizon, parent: Some(parent) }, is_browser))
}

pub fn mint_token(sql: Sql, grant: &Grant, label: &str, days: u32) -> Result<MintedToken> {
    let minted = store(sql, grant, label, days_from_now(sql, days), false)?;
    journal::record(sql, &grant.user, Happening::MintToken, &minted.pat.id)?;
    Ok(minted)
}

/// A token that the holder of `credential` makes for themselves.
pub fn mint_own_token(
    sql: Sql,
    credential: &SecretHash,
    wanted: &NewToken,
    most_days: u32,
) -> Result<MintedToken> {
    match wanted.days.map_or(most_days, Into::into) {
        days if days <= most_days => mint_token(sql, &Grant::of(sql, credential)?, &wanted.label, days),
        _ => Err(Refusal::TooManyDays(most_days).into()),
    }
}

/// The value of a session cookie. A session that was opened with a token ends with that token.
pub fn open_session(sql: Sql, grant: &Grant) -> Result<MintedToken> {
    let until = grant.parent.as_ref().map_or(i64::MAX, |parent| parent.expires_at);
    let minted = store(sql, grant, "browser", days_from_now(sql, SESSION_DAYS).min(until), true)?;
    journal::record(sql, &grant.user, Happening::SignIn, &minted.pat.id)?;
    Ok(minted)
}

fn store(sql: Sql, grant: &Grant, label: &str, until: i64, is_browser: bool) -> Result<MintedToken> {
    let Grant { user, horizon, parent } = grant;
    drop_expired(sql, user)?;
    let held: i64 =
        sql.one("SELECT count(*) FROM tokens WHERE user_id = ?1", params![user.id], |row| row.get(0))?;
    if held >= MAX_TOKENS_PER_USER && parent.is_some() {
        return Err(Refusal::TooManyTokens(MAX_TOKENS_PER_USER).into());
    }
    let token = new_secret(TOKEN_PREFIX)?;
    let pat = Token {
        id: new_id()?,
        label: line::bounded(label, MAX_NAME_BYTES),
        created_at: sql.now,
        expires_at: Some(until.min(horizon.unwrap_or(i64::MAX))),
        browser: is_browser,
        current: false,
    };
    let made_with = parent.as_ref().map(|parent| &parent.id);
    sql.run(
        "INSERT INTO tokens (id, user_id, hash, label, created_at, expires_at, horizon, is_browser, made_with)
         VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9)",
        params![pat.id, user.id, SecretHash::of(&token).0, pat.label, sql.now, pat.expires_at, *horizon, is_browser, made_with],
    )?;
    Ok(MintedToken { pat, token })
}

/// The user's tokens and sessions that still work, newest first. `current` is the one in use.
pub fn tokens(sql: Sql, user: &User, current: &SecretHash) -> Result<Vec<Token>> {
    sql.all(
        "SELECT id, label, created_at, expires_at, is_browser, hash FROM tokens
         WHERE user_id = ?1 AND expires_at > ?2 ORDER BY created_at DESC, id",
        params![user.id, sql.now],
        |row| {
            Ok(Token {
                id: row.get("id")?,
                label: row.get("label")?,
                created_at: row.get("created_at")?,
                expires_at: row.get("expires_at")?,
                browser: row.get("is_browser")?,
                current: row.get::<_, [u8; 32]>("hash")? == current.0,
            })
        },
    )
}
