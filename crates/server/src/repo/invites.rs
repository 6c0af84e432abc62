//! Invite keys. One key admits any number of people until it expires or is revoked.

use ctx_sync::wire::{EventDetail, INVITE_PREFIX, Invite, Joined, MintedInvite, Role, User};

use super::activity::Action;
use super::{Repo, read_repo_id, role_in};
use crate::Result;
use crate::db::{Sql, params};
use crate::error::Refusal;
use crate::line::{self, MAX_NAME_BYTES};
use crate::secret::{SecretHash, new_id, new_secret};

const LIFETIME_SECONDS: i64 = 7 * 24 * 60 * 60;

impl Repo<'_> {
    pub fn mint_invite(&self, label: &str) -> Result<MintedInvite> {
        self.require_owner()?;
        let token = new_secret(INVITE_PREFIX)?;
        let key = Invite {
            id: new_id()?,
            label: line::bounded(label, MAX_NAME_BYTES),
            created_at: self.sql.now,
            expires_at: self.sql.now + LIFETIME_SECONDS,
        };
        self.sql.run(
            "INSERT INTO invites (id, repo, hash, label, created_at, expires_at) VALUES (?1, ?2, ?3, ?4, ?5, ?6)",
            params![key.id, self.key, SecretHash::of(&token).0, key.label, key.created_at, key.expires_at],
        )?;
        self.record(Action::Invite, EventDetail::default())?;
        Ok(MintedInvite { key, token })
    }

    /// The keys that still admit people, newest first.
    pub fn invites(&self) -> Result<Vec<Invite>> {
        self.require_owner()?;
        self.sql.all(
            "SELECT id, label, created_at, expires_at FROM invites
             WHERE repo = ?1 AND expires_at > ?2 ORDER BY created_at DESC, id",
            params![self.key, self.sql.now],
            |row| {
                Ok(Invite {
                    id: row.get("id")?,
                    label: row.get("label")?,
                    created_at: row.get("created_at")?,
                    expires_at: row.get("expires_at")?,
                })
            },
        )
    }

    pub fn revoke_invite(&self, id: &str) -> Result<()> {
        self.require_owner()?;
        if !self.sql.run("DELETE FROM invites WHERE repo = ?1 AND id = ?2", params![self.key, id])? {
            return Err(Refusal::NoSuchInviteId(self.id.clone()).into());
        }
        self.record(Action::RevokeInvite, EventDetail::default())
    }

    /// Keeps a removed member from returning with a key that they may know. It still admits everyone else.
    pub(super) fn bar_from_invites(&self, user_id: &str) -> Result<()> {
        self.sql.run(
            "INSERT INTO barred_invites (invite_id, user_id) SELECT id, ?2 FROM invites WHERE repo = ?1
             ON CONFLICT DO NOTHING",
            params![self.key, user_id],
        )?;
        Ok(())
    }
}

/// Makes `user` a member of the key's repo. Someone who already is one keeps their role.
pub fn join(sql: Sql, user: &User, invite: &SecretHash) -> Result<Joined> {
    let found = sql.first(
        "SELECT repo, name, expires_at <= ?2 AS is_expired,
                EXISTS (SELECT 1 FROM barred_invites WHERE invite_id = invites.id AND user_id = ?3) AS is_barred
         FROM invites JOIN repos ON repos.id = repo WHERE hash = ?1",
        params![invite.0, sql.now, user.id],
        |row| Ok((row.get("repo")?, read_repo_id(row)?, row.get("is_expired")?, row.get("is_barred")?)),
    )?;
    let (key, id, is_expired, is_barred) = found.ok_or(Refusal::UnknownInvite)?;
    if is_expired {
        return Err(Refusal::ExpiredInvite.into());
    }
    if let Some(role) = role_in(sql, key, user)? {
        return Ok(Joined { repo_id: id, role });
    }
    if is_barred {
        return Err(Refusal::BarredInvite(id).into());
    }
    let repo = Repo { sql, key, id, user, role: Role::Member }.enrol(Action::Join)?;
    Ok(Joined { repo_id: repo.id, role: repo.role })
}
