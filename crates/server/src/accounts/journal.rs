//! What has happened to accounts, for the operator. What happens in a repo is in its own activity.

use ctx_sync::wire::User;
use serde::Serialize;

use super::Email;
use crate::Result;
use crate::db::{Sql, params};

#[derive(Clone, Copy)]
pub(super) enum Happening {
    Create,
    Verify,
    ChangeAddress,
    SignIn,
    MintToken,
    RevokeToken,
    Block,
    Unblock,
    Unlink,
    CallModel,
    RewriteDatabase,
}

impl Happening {
    pub(super) fn name(self) -> &'static str {
        match self {
            Happening::Create => "create",
            Happening::Verify => "verify",
            Happening::ChangeAddress => "change_address",
            Happening::SignIn => "sign_in",
            Happening::MintToken => "mint_token",
            Happening::RevokeToken => "revoke_token",
            Happening::Block => "block",
            Happening::Unblock => "unblock",
            Happening::Unlink => "unlink",
            Happening::CallModel => "call_model",
            Happening::RewriteDatabase => "rewrite_database",
        }
    }
}

#[derive(Serialize)]
pub struct AccountEvent {
    pub email: String,
    pub action: String,
    pub detail: String,
    pub created_at: i64,
}

pub(super) fn record(sql: Sql, user: &User, what: Happening, detail: &str) -> Result<()> {
    sql.queue(
        "INSERT INTO account_events (seq, user_id, action, detail, created_at)
         VALUES ((SELECT coalesce(max(seq), 0) + 1 FROM account_events), ?1, ?2, ?3, ?4)",
        params![user.id, what.name(), detail, sql.now],
    )
}

/// Newest first.
pub(super) fn latest(sql: Sql, of: Option<&Email>, limit: u32) -> Result<Vec<AccountEvent>> {
    sql.all(
        "SELECT email, action, detail, account_events.created_at FROM account_events JOIN users ON id = user_id
         WHERE folded_email = coalesce(?1, folded_email) ORDER BY seq DESC LIMIT ?2",
        params![of.map(Email::folded), limit],
        |row| {
            Ok(AccountEvent {
                email: row.get("email")?,
                action: row.get("action")?,
                detail: row.get("detail")?,
                created_at: row.get("created_at")?,
            })
        },
    )
}
