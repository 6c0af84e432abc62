//! Members and their roles. Writers run one at a time, so two owners cannot each leave the repo to the other.

use ctx_sync::wire::{EventDetail, Member, RepoId, Role, User};

use super::activity::Action;
use super::{Repo, is_verified, key_of, membership, read_role};
use crate::Result;
use crate::accounts::fold_email;
use crate::db::{Sql, params};
use crate::error::Refusal;

impl Repo<'_> {
    /// Owners first, then by when they joined.
    pub fn members(&self) -> Result<Vec<Member>> {
        self.sql.all(
            "SELECT user_id, email, name, role, added_at, is_vouched, is_blocked FROM members JOIN users ON id = user_id
             WHERE repo = ?1 ORDER BY role <> 'owner', added_at, folded_email",
            params![self.key],
            |row| {
                Ok(Member {
                    user_id: row.get("user_id")?,
                    email: row.get("email")?,
                    name: row.get("name")?,
                    role: read_role(row)?,
                    added_at: row.get("added_at")?,
                    unverified: !row.get::<_, bool>("is_vouched")?,
                    blocked: row.get("is_blocked")?,
                })
            },
        )
    }

    /// Removes the member with this user id or e-mail address. Anyone but the last owner may remove themselves.
    pub fn remove_member(&self, who: &str) -> Result<()> {
        let is_leaving = is_named(who, &self.user.id, &self.user.email);
        if !is_leaving {
            self.require_owner()?;
        }
        let member = self.member(who)?;
        self.step_down(&member)?;
        self.sql
            .run("DELETE FROM members WHERE repo = ?1 AND user_id = ?2", params![self.key, member.user_id])?;
        if is_leaving {
            return self.record(Action::Leave, EventDetail::default());
        }
        self.bar_from_invites(&member.user_id, None)?;
        self.record(Action::RemoveMember, EventDetail { member: Some(member.email), ..Default::default() })
    }

    /// Gives a role to the member with this user id or e-mail address.
    pub fn set_role(&self, who: &str, role: Role) -> Result<Member> {
        self.require_owner()?;
        self.assign(self.member(who)?, role, Action::SetRole)
    }

    fn assign(&self, member: Member, role: Role, action: Action) -> Result<Member> {
        if role < member.role {
            self.step_down(&member)?;
            self.bar_from_invites(&member.user_id, Some(role))?;
        }
        if role != member.role {
            self.sql.run(
                "UPDATE members SET role = ?3 WHERE repo = ?1 AND user_id = ?2",
                params![self.key, member.user_id, role.name()],
            )?;
            self.record(
                action,
                EventDetail { member: Some(member.email.clone()), role: Some(role), ..Default::default() },
            )?;
        }
        Ok(Member { role, ..member })
    }

    fn member(&self, who: &str) -> Result<Member> {
        let named = self.members()?.into_iter().find(|member| is_named(who, &member.user_id, &member.email));
        Ok(named.ok_or_else(|| Refusal::NoSuchMember(self.id.clone()))?)
    }

    /// Comes before a member loses their role.
    fn step_down(&self, member: &Member) -> Result<()> {
        if member.role == Role::Owner && !self.has_owner_besides(&member.user_id)? {
            return Err(Refusal::LastOwner(self.id.clone()).into());
        }
        self.end_invites_of(&member.user_id)
    }

    fn has_owner_besides(&self, user_id: &str) -> Result<bool> {
        self.sql.exists(
            "SELECT 1 FROM members JOIN users ON id = user_id
             WHERE repo = ?1 AND role = 'owner' AND user_id <> ?2 AND is_blocked = 0 LIMIT 1",
            params![self.key, user_id],
        )
    }
}

/// For the operator, who needs no role of their own.
pub fn grant(sql: Sql, user: &User, id: &RepoId, role: Role) -> Result<()> {
    let key = key_of(sql, id)?.ok_or_else(|| Refusal::NoRepo(id.clone()))?;
    let repo = Repo { sql, key, id: id.clone(), user, role, is_vouched: is_verified(sql, user)? };
    match membership(sql, key, user)? {
        Some(_) => repo.assign(repo.member(&user.id)?, role, Action::Grant).map(drop),
        // Anyone with an account can make an invite, and with it take an address that is still free.
        None if !repo.is_vouched => Err(Refusal::UnprovenAddress(user.email.clone()).into()),
        None => repo.enrol(Action::Grant, EventDetail { role: Some(role), ..Default::default() }).map(drop),
    }
}

/// Bars a blocked user from the keys of their repos, and returns those that have no other owner.
pub fn shut_out(sql: Sql, user: &User) -> Result<Vec<RepoId>> {
    let mut orphans = Vec::new();
    for repo in Repo::all_of(sql, user)? {
        repo.bar_from_invites(&user.id, None)?;
        orphans.extend((!repo.has_owner_besides(&user.id)?).then_some(repo.id));
    }
    Ok(orphans)
}

fn is_named(who: &str, user_id: &str, email: &str) -> bool {
    who == user_id || fold_email(who) == fold_email(email)
}
