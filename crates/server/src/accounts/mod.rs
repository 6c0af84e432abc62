//! Users, and how they come to have an account.
//!
//! An address is *verified* once the operator or the provider has vouched for it. A newcomer with
//! an invite may give any address that is free, so theirs is not, and it yields to whoever proves it.

mod admission;
mod email;
mod journal;
pub mod operator;
mod ration;
mod revocation;
mod tokens;

pub use admission::{Identity, admit, register};
use ctx_sync::wire::User;
pub use email::{Email, NotAnEmail, fold_email};
pub use journal::AccountEvent;
use journal::Happening;
pub use ration::{Ration, Wait};
pub use revocation::{end_session, revoke_token, spare, spare_minted};
pub use tokens::{
    Grant, authenticate, authenticate_browser, mint_own_token, mint_token, open_session, tokens,
};

use crate::Result;
use crate::db::{Row, Sql, params};
use crate::line::{self, MAX_NAME_BYTES};
use crate::secret::new_id;

pub const USUAL_TOKEN_DAYS: u32 = 365;
const DAY_SECONDS: i64 = 24 * 60 * 60;

pub fn days_from_now(sql: Sql, days: u32) -> i64 {
    sql.now + i64::from(days) * DAY_SECONDS
}

/// The account of an address that the operator vouches for, and whether it is new.
pub fn vouched_user(sql: Sql, email: &Email, name: &str) -> Result<(User, bool)> {
    match Account::with_address(sql, email)? {
        Some(account) => account.vouch(sql).map(|()| (account.user, false)),
        None => Ok((Account::create(sql, email, Some(name), true)?, true)),
    }
}

struct Account {
    user: User,
    is_verified: bool,
    is_blocked: bool,
}

impl Account {
    fn with_address(sql: Sql, email: &Email) -> Result<Option<Account>> {
        sql.first("SELECT * FROM users WHERE folded_email = ?1", params![email.folded()], Account::read)
    }

    fn create(sql: Sql, email: &Email, name: Option<&str>, is_verified: bool) -> Result<User> {
        let address = email.to_string();
        let user =
            User { id: new_id()?, name: tidy(name).unwrap_or_else(|| address.clone()), email: address };
        sql.run(
            "INSERT INTO users (id, email, folded_email, name, is_verified, created_at) VALUES (?1, ?2, ?3, ?4, ?5, ?6)",
            params![user.id, user.email, email.folded(), user.name, is_verified, sql.now],
        )?;
        journal::record(sql, &user, Happening::Create, if is_verified { "" } else { "unverified" })?;
        Ok(user)
    }

    fn read(row: &Row) -> Result<Account> {
        Ok(Account {
            user: read_user(row)?,
            is_verified: row.get("is_verified")?,
            is_blocked: row.get("is_blocked")?,
        })
    }

    /// Hands the account to the address's proven holder. Whoever gave it unproven loses every way in.
    fn vouch(&self, sql: Sql) -> Result<()> {
        if !self.is_verified {
            self.cut_off(sql)?;
            sql.run("DELETE FROM identities WHERE user_id = ?1", params![self.user.id])?;
            self.mark_verified(sql)?;
        }
        Ok(())
    }

    fn mark_verified(&self, sql: Sql) -> Result<()> {
        sql.run("UPDATE users SET is_verified = 1 WHERE id = ?1", params![self.user.id])?;
        sql.run("UPDATE members SET is_vouched = 1 WHERE user_id = ?1", params![self.user.id])?;
        journal::record(sql, &self.user, Happening::Verify, "")
    }

    /// Ends its tokens and sessions, and the invites that it made.
    fn cut_off(&self, sql: Sql) -> Result<()> {
        sql.run("DELETE FROM tokens WHERE user_id = ?1", params![self.user.id])?;
        sql.run("DELETE FROM invites WHERE created_by = ?1", params![self.user.id]).map(drop)
    }

    /// A name replaces the one that it has.
    fn renamed(mut self, sql: Sql, name: Option<&str>) -> Result<User> {
        if let Some(name) = tidy(name) {
            sql.run("UPDATE users SET name = ?2 WHERE id = ?1", params![self.user.id, name])?;
            self.user.name = name;
        }
        Ok(self.user)
    }
}

fn tidy(name: Option<&str>) -> Option<String> {
    name.map(|name| line::bounded(name, MAX_NAME_BYTES)).filter(|name| !name.is_empty())
}

pub fn read_user(row: &Row) -> Result<User> {
    Ok(User { id: row.get("id")?, email: row.get("email")?, name: row.get("name")? })
}
