//! Invite keys. One admits people until it expires, is used up or is revoked.

use ctx_sync::wire::{
    EventDetail, INVITE_PREFIX, Invite, Joined, MintedInvite, NewInvite, RepoId, Role, User,
};

use super::activity::Action;
use super::{Repo, is_verified, membership, read_repo_id, read_role};
use crate::Result;
use crate::accounts::{Email, days_from_now, fold_email};
use crate::db::{Sql, params};
use crate::error::Refusal;
use crate::line::{self, MAX_NAME_BYTES};
use crate::secret::{SecretHash, new_id, new_secret};

const USUAL_DAYS: u32 = 7;
const MAX_DAYS: u32 = 90;

impl Repo<'_> {
    pub fn mint_invite(&self, wanted: &NewInvite) -> Result<MintedInvite> {
        self.require_owner()?;
        let email =
            wanted.email.as_deref().map(str::parse::<Email>).transpose().map_err(Refusal::malformed)?;
        if wanted.role == Role::Owner && email.is_none() {
            return Err(
                Refusal::malformed("an owner's invite is for one person; name them with --email").into()
            );
        }
        let days = wanted.days.map_or(USUAL_DAYS, Into::into);
        if days > MAX_DAYS {
            return Err(Refusal::TooManyDays(MAX_DAYS).into());
        }
        let token = new_secret(INVITE_PREFIX)?;
        let key = Invite {
            id: new_id()?,
            label: line::bounded(&wanted.label, MAX_NAME_BYTES),
            created_at: self.sql.now,
            expires_at: days_from_now(self.sql, days),
            role: wanted.role,
            uses_left: if email.is_some() { Some(1) } else { wanted.uses.map(Into::into) },
            email: email.as_ref().map(Email::to_string),
        };
        self.sql.run(
            "INSERT INTO invites (id, repo, hash, label, created_at, expires_at, created_by, role, email, uses_left)
             VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10)",
            params![
                key.id, self.key, SecretHash::of(&token).0, key.label, key.created_at, key.expires_at,
                self.user.id, key.role.name(), key.email, key.uses_left
            ],
        )?;
        let detail = EventDetail { member: key.email.clone(), role: Some(key.role), ..about(&key.id) };
        self.record(Action::Invite, detail)?;
        Ok(MintedInvite { key, token })
    }

    /// The keys that still admit people, newest first.
    pub fn invites(&self) -> Result<Vec<Invite>> {
        self.require_owner()?;
        self.sql.all(
            "SELECT id, label, created_at, expires_at, role, email, uses_left FROM invites
             WHERE repo = ?1 AND expires_at > ?2 AND coalesce(uses_left, 1) > 0 ORDER BY created_at DESC, id",
            params![self.key, self.sql.now],
            |row| {
                Ok(Invite {
                    id: row.get("id")?,
                    label: row.get("label")?,
                    created_at: row.get("created_at")?,
                    expires_at: row.get("expires_at")?,
                    role: read_role(row)?,
                    email: row.get("email")?,
                    uses_left: row.get("uses_left")?,
                })
            },
        )
    }

    pub fn revoke_invite(&self, id: &str) -> Result<()> {
        self.require_owner()?;
        if !self.sql.run("DELETE FROM invites WHERE repo = ?1 AND id = ?2", params![self.key, id])? {
            return Err(Refusal::NoSuchInviteId(self.id.clone()).into());
        }
        self.record(Action::RevokeInvite, about(id))
    }

    /// Keeps someone from regaining more than `kept` with a key that they may know.
    pub(super) fn bar_from_invites(&self, user_id: &str, kept: Option<Role>) -> Result<()> {
        for role in Role::ALL.into_iter().filter(|role| Some(*role) > kept) {
            self.sql.run(
                "INSERT INTO barred_invites (invite_id, user_id) SELECT id, ?2 FROM invites WHERE repo = ?1 AND role = ?3
                 ON CONFLICT DO NOTHING",
                params![self.key, user_id, role.name()],
            )?;
        }
        Ok(())
    }

    /// An invite lasts only while its maker is an owner.
    pub(super) fn end_invites_of(&self, user_id: &str) -> Result<()> {
        self.sql
            .run("DELETE FROM invites WHERE repo = ?1 AND created_by = ?2", params![self.key, user_id])
            .map(drop)
    }
}

/// A key that has not expired.
pub struct InviteKey {
    id: String,
    repo: i64,
    repo_id: RepoId,
    role: Role,
    pub email: Option<String>,
    is_used_up: bool,
    /// It names nobody, and someone who may know it has lost their place. They could return under a new name.
    is_tainted: bool,
}

impl InviteKey {
    pub fn find(sql: Sql, key: &SecretHash) -> Result<InviteKey> {
        let found = sql.first(
            "SELECT invites.id, repo, name, role, email, uses_left, expires_at,
                    (SELECT count(*) FROM barred_invites WHERE invite_id = invites.id) AS barred
             FROM invites JOIN repos ON repos.id = repo WHERE hash = ?1",
            params![key.0],
            |row| {
                let email: Option<String> = row.get("email")?;
                let key = InviteKey {
                    id: row.get("id")?,
                    repo: row.get("repo")?,
                    repo_id: read_repo_id(row)?,
                    role: read_role(row)?,
                    is_used_up: row.get::<_, Option<i64>>("uses_left")? == Some(0),
                    is_tainted: email.is_none() && row.get("barred")?,
                    email,
                };
                Ok((key, row.get::<_, i64>("expires_at")?))
            },
        )?;
        let (key, expires_at) = found.ok_or(Refusal::UnknownInvite)?;
        if expires_at > sql.now { Ok(key) } else { Err(Refusal::ExpiredInvite.into()) }
    }

    pub fn offer(&self) -> Joined {
        Joined { repo_id: self.repo_id.clone(), role: self.role }
    }

    pub fn require_open_to_newcomers(&self) -> Result<()> {
        match self {
            InviteKey { is_used_up: true, .. } => Err(Refusal::UsedInvite.into()),
            InviteKey { is_tainted: true, .. } => Err(Refusal::TaintedInvite(self.repo_id.clone()).into()),
            _ => Ok(()),
        }
    }

    /// Makes `user` a member of the key's repo. Someone who already is one keeps their role.
    pub fn admit(&self, sql: Sql, user: &User) -> Result<Joined> {
        if let Some((role, _)) = membership(sql, self.repo, user)? {
            return Ok(Joined { role, ..self.offer() });
        }
        let barred = "SELECT 1 FROM barred_invites WHERE invite_id = ?1 AND user_id = ?2";
        if sql.exists(barred, params![self.id, user.id])? {
            return Err(Refusal::BarredInvite(self.repo_id.clone()).into());
        }
        let is_verified = is_verified(sql, user)?;
        if self.is_used_up || !is_verified {
            self.require_open_to_newcomers()?;
        }
        if self.email.as_ref().is_some_and(|email| fold_email(email) != fold_email(&user.email)) {
            return Err(Refusal::SomeoneElsesInvite(user.email.clone()).into());
        }
        sql.run("UPDATE invites SET uses_left = uses_left - 1 WHERE id = ?1", params![self.id])?;
        // An owner who hands a key to one address vouches for whoever brings it.
        let is_vouched = is_verified || self.email.is_some();
        let repo = Repo { sql, key: self.repo, id: self.repo_id.clone(), user, role: self.role, is_vouched };
        repo.enrol(Action::Join, EventDetail { role: Some(self.role), ..about(&self.id) })?;
        Ok(self.offer())
    }
}

fn about(invite_id: &str) -> EventDetail {
    EventDetail { invite: Some(invite_id.to_owned()), ..EventDetail::default() }
}
