//! How often in a day one person may do what costs the operator money, or holds everyone else up.
//!
//! Uses are counted in the journal, so a limit holds across tokens and replicas. Anyone with an account can
//! invite any number of made-up addresses, so the unverified accounts also have one limit between them.

use ctx_sync::wire::User;

use super::DAY_SECONDS;
use super::journal::{self, Happening};
use crate::Result;
use crate::db::{Sql, params};

/// How many people's rations all unverified accounts have together.
const UNVERIFIED_SHARES: usize = 5;

#[derive(Clone, Copy)]
pub struct Ration {
    what: Happening,
    /// 0 means no limit.
    per_day: u32,
}

/// Nothing is left for this many seconds.
pub struct Wait(pub u64);

impl Ration {
    /// A purge's rewrite of the database stops every repo's writes.
    pub const REWRITES: Ration = Ration { what: Happening::RewriteDatabase, per_day: 10 };

    pub fn model_calls(per_day: u32) -> Ration {
        Ration { what: Happening::CallModel, per_day }
    }

    /// Counts one use, if there is one left.
    pub fn spend(self, sql: Sql, user: &User) -> Result<Result<(), Wait>> {
        if let Some(last) = self.last_use_over_limit(sql, user)? {
            return Ok(Err(Wait((last + DAY_SECONDS - sql.now).unsigned_abs())));
        }
        journal::record(sql, user, self.what, "").map(Ok)
    }

    /// The time of the use that must be a day old before there can be another.
    fn last_use_over_limit(self, sql: Sql, user: &User) -> Result<Option<i64>> {
        let Some(earlier) = (self.per_day as usize).checked_sub(1) else { return Ok(None) };
        // With an unverified user's own uses come those of all the others.
        let uses: Vec<(bool, i64)> = sql.all(
            "SELECT user_id = ?3, account_events.created_at FROM account_events JOIN users ON id = user_id
             WHERE action = ?1 AND account_events.created_at > ?2
               AND (user_id = ?3 OR is_verified + (SELECT is_verified FROM users WHERE id = ?3) = 0)
             ORDER BY account_events.created_at DESC",
            params![self.what.name(), sql.now - DAY_SECONDS, user.id],
            |row| Ok((row.get(0)?, row.get(1)?)),
        )?;
        let own = uses.iter().filter(|(is_own, _)| *is_own).nth(earlier);
        let shared = uses.get((earlier + 1) * UNVERIFIED_SHARES - 1);
        Ok(own.into_iter().chain(shared).map(|(_, time)| *time).max())
    }
}
