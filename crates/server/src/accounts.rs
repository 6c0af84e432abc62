//! Users and their tokens.

use std::str::FromStr;

use ctx_pages::text::{clip, inert};
use ctx_sync::wire::{MintedToken, TOKEN_PREFIX, Token, User};

use crate::Result;
use crate::db::{Database, Row, RowResult, Sql, params};
use crate::error::Refusal;
use crate::line::{self, MAX_NAME_BYTES};
use crate::secret::{SecretHash, new_id, new_secret};

const MAX_EMAIL_BYTES: usize = 254;

/// The address that identifies a user. The server sends no mail, so only its shape is checked.
#[derive(Debug, Clone)]
pub struct Email(String);

#[derive(Debug, thiserror::Error)]
#[error("{:?} is not an e-mail address; give one like owner@example.com", clip(.0, 80))]
pub struct NotAnEmail(String);

impl Email {
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl FromStr for Email {
    type Err = NotAnEmail;

    fn from_str(given: &str) -> Result<Email, NotAnEmail> {
        let address = given.trim();
        let is_valid = address.len() <= MAX_EMAIL_BYTES
            && address.split_once('@').is_some_and(|(name, host)| !name.is_empty() && !host.is_empty())
            && !address.contains(char::is_whitespace)
            && inert(address) == address;
        if is_valid { Ok(Email(address.to_owned())) } else { Err(NotAnEmail(given.to_owned())) }
    }
}

/// Equal for addresses that differ only in case.
pub fn fold_email(address: &str) -> String {
    address.to_lowercase()
}

/// A new token for the user with this address, who is created if need be. A name replaces the one they had.
pub fn issue_token(database: &Database, email: &Email, name: Option<&str>, label: &str) -> Result<String> {
    let Email(address) = email;
    let name = name.map(|name| line::bounded(name, MAX_NAME_BYTES)).filter(|name| !name.is_empty());
    database.write_blocking(|sql| {
        let user = sql.one(
            "INSERT INTO users (id, email, folded_email, name, created_at)
             VALUES (?1, ?2, ?3, coalesce(?4, ?2), ?5)
             ON CONFLICT (folded_email) DO UPDATE SET name = coalesce(?4, users.name)
             RETURNING id, email, name",
            params![new_id()?, address, fold_email(address), name, sql.now],
            read_user,
        )?;
        Ok(mint_token(sql, &user, label)?.token)
    })
}

pub fn authenticate(sql: Sql, token: &SecretHash) -> Result<User> {
    let holder = sql.first(
        "SELECT users.id, email, name FROM tokens JOIN users ON users.id = user_id WHERE hash = ?1",
        params![token.0],
        read_user,
    )?;
    Ok(holder.ok_or(Refusal::UnknownToken)?)
}

pub fn mint_token(sql: Sql, user: &User, label: &str) -> Result<MintedToken> {
    let token = new_secret(TOKEN_PREFIX)?;
    let pat = Token { id: new_id()?, label: line::bounded(label, MAX_NAME_BYTES), created_at: sql.now };
    sql.run(
        "INSERT INTO tokens (id, user_id, hash, label, created_at) VALUES (?1, ?2, ?3, ?4, ?5)",
        params![pat.id, user.id, SecretHash::of(&token).0, pat.label, pat.created_at],
    )?;
    Ok(MintedToken { pat, token })
}

pub fn tokens(sql: Sql, user: &User) -> Result<Vec<Token>> {
    sql.all(
        "SELECT id, label, created_at FROM tokens WHERE user_id = ?1 ORDER BY created_at DESC, id",
        params![user.id],
        |row| Ok(Token { id: row.get("id")?, label: row.get("label")?, created_at: row.get("created_at")? }),
    )
}

pub fn revoke_token(sql: Sql, user: &User, id: &str) -> Result<()> {
    let was_theirs = sql.run("DELETE FROM tokens WHERE id = ?1 AND user_id = ?2", params![id, user.id])?;
    if was_theirs { Ok(()) } else { Err(Refusal::NoSuchTokenId.into()) }
}

pub fn read_user(row: &Row) -> RowResult<User> {
    Ok(User { id: row.get("id")?, email: row.get("email")?, name: row.get("name")? })
}
