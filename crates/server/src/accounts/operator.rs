//! What the operator does to accounts, with the database and no token.

use ctx_sync::wire::{RepoId, Role};
use serde::Serialize;

use super::journal::{self, Happening};
use super::{Account, AccountEvent, Email, Grant, USUAL_TOKEN_DAYS, days_from_now, mint_token};
use crate::db::{Database, Sql, params};
use crate::error::Refusal;
use crate::{Result, repo};

pub struct Issued {
    pub token: String,
    /// The address had been given unproven, so the account's earlier tokens have ended.
    pub took_over: bool,
}

#[derive(Serialize)]
pub struct Standing {
    pub email: String,
    pub name: String,
    pub verified: bool,
    pub blocked: bool,
    pub created_at: i64,
}

/// A new token for the user with this address, who is created if need be. A name replaces the one they had.
/// With `days`, no token that is made from it lasts longer either.
pub fn issue_token(
    database: &Database,
    email: &Email,
    name: Option<&str>,
    label: &str,
    days: Option<u32>,
) -> Result<Issued> {
    database.write_blocking(|sql| {
        let found = Account::with_address(sql, email)?;
        let took_over = found.as_ref().is_some_and(|account| !account.is_verified);
        let user = match found {
            Some(account) if account.is_blocked => return Err(Refusal::BlockedUser(email.clone()).into()),
            Some(account) => account.vouch(sql).and_then(|()| account.renamed(sql, name))?,
            None => Account::create(sql, email, name, true)?,
        };
        let horizon = days.map(|days| days_from_now(sql, days));
        let minted =
            mint_token(sql, &Grant { user, horizon, parent: None }, label, days.unwrap_or(USUAL_TOKEN_DAYS))?;
        Ok(Issued { token: minted.token, took_over })
    })
}

pub fn users(database: &Database) -> Result<Vec<Standing>> {
    database.read_blocking(|sql| {
        sql.all("SELECT * FROM users ORDER BY folded_email", &[], |row| {
            let Account { user, is_verified: verified, is_blocked: blocked } = Account::read(row)?;
            Ok(Standing {
                email: user.email,
                name: user.name,
                verified,
                blocked,
                created_at: row.get("created_at")?,
            })
        })
    })
}

/// Shuts a person out, and returns the repos that this leaves with no owner who can act.
pub fn block(database: &Database, email: &Email) -> Result<Vec<RepoId>> {
    change(database, email, Happening::Block, |sql, account| {
        sql.run("UPDATE users SET is_blocked = 1 WHERE id = ?1", params![account.user.id])?;
        account.cut_off(sql)?;
        repo::shut_out(sql, &account.user)
    })
}

/// Lets them sign in again. Their old tokens stay revoked.
pub fn unblock(database: &Database, email: &Email) -> Result<()> {
    change(database, email, Happening::Unblock, |sql, account| {
        sql.run("UPDATE users SET is_blocked = 0 WHERE id = ?1", params![account.user.id]).map(drop)
    })
}

/// Gives the account to the next person who signs in with its address, verified.
pub fn unlink(database: &Database, email: &Email) -> Result<()> {
    change(database, email, Happening::Unlink, |sql, account| {
        account.cut_off(sql)?;
        sql.run("DELETE FROM identities WHERE user_id = ?1", params![account.user.id]).map(drop)
    })
}

/// Makes a user a member with this role, whoever owns the repo.
pub fn grant(database: &Database, email: &Email, repo: &RepoId, role: Role) -> Result<()> {
    database.write_blocking(|sql| repo::grant(sql, &existing(sql, email)?.user, repo, role))
}

/// Newest first.
pub fn activity(database: &Database, of: Option<&Email>, limit: u32) -> Result<Vec<AccountEvent>> {
    database.read_blocking(|sql| journal::latest(sql, of, limit))
}

fn change<T>(
    database: &Database,
    email: &Email,
    what: Happening,
    work: impl FnOnce(Sql, &Account) -> Result<T>,
) -> Result<T> {
    database.write_blocking(|sql| {
        let account = existing(sql, email)?;
        journal::record(sql, &account.user, what, "")?;
        work(sql, &account)
    })
}

fn existing(sql: Sql, email: &Email) -> Result<Account> {
    Ok(Account::with_address(sql, email)?.ok_or_else(|| Refusal::NoSuchUser(email.clone()))?)
}
