//! Who did what in a repo. Reads are left out, since recording one would make it a durable write.

use ctx_sync::wire::{Activity, Event, EventDetail};

use super::Repo;
use crate::Result;
use crate::db::{converted, params};

#[derive(Clone, Copy)]
pub enum Action {
    Create,
    Push,
    Invite,
    RevokeInvite,
    Join,
    Leave,
    RemoveMember,
    SetRole,
    /// The operator gave a role.
    Grant,
    Purge,
}

impl Action {
    fn name(self) -> &'static str {
        match self {
            Action::Create => "create",
            Action::Push => "push",
            Action::Invite => "invite",
            Action::RevokeInvite => "revoke_invite",
            Action::Join => "join",
            Action::Leave => "leave",
            Action::RemoveMember => "remove_member",
            Action::SetRole => "set_role",
            Action::Grant => "grant",
            Action::Purge => "purge",
        }
    }
}

impl Repo<'_> {
    pub(super) fn record(&self, action: Action, detail: EventDetail) -> Result<()> {
        let detail = serde_json::json!(detail).to_string();
        self.sql.queue(
            "INSERT INTO events (repo, seq, user_id, action, detail, created_at)
             VALUES (?1, coalesce((SELECT seq FROM events WHERE repo = ?1 ORDER BY seq DESC LIMIT 1), 0) + 1,
                     ?2, ?3, ?4, ?5)",
            params![self.key, self.user.id, action.name(), detail, self.sql.now],
        )
    }

    /// At most `limit` events, newest first, after skipping `offset`.
    pub fn activity(&self, limit: u32, offset: u32) -> Result<Activity> {
        let total = self.event_count()?;
        let events = self.sql.all(
            "SELECT user_id, email, action, detail, events.created_at FROM events CROSS JOIN users ON (id = user_id)
             WHERE repo = ?1 AND seq <= ?2 ORDER BY seq DESC LIMIT ?3",
            params![self.key, total - i64::from(offset), limit],
            |row| {
                Ok(Event {
                    user_id: row.get("user_id")?,
                    email: row.get("email")?,
                    action: row.get("action")?,
                    detail: converted(row, "detail", |json: String| serde_json::from_str(&json))?,
                    created_at: row.get("created_at")?,
                })
            },
        )?;
        Ok(Activity { events, total: total.unsigned_abs() })
    }

    fn event_count(&self) -> Result<i64> {
        self.sql.one("SELECT coalesce(max(seq), 0) FROM events WHERE repo = ?1", params![self.key], |row| {
            row.get(0)
        })
    }
}
