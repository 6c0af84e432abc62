//! Listing and removing members.

use ctx_sync::wire::{EventDetail, Member, Role};

use super::activity::Action;
use super::{Repo, read_role};
use crate::Result;
use crate::accounts::fold_email;
use crate::db::params;
use crate::error::Refusal;

impl Repo<'_> {
    /// Owners first, then by when they joined.
    pub fn members(&self) -> Result<Vec<Member>> {
        self.sql.all(
            "SELECT user_id, email, name, role, added_at FROM members JOIN users ON id = user_id
             WHERE repo = ?1 ORDER BY role <> 'owner', added_at, folded_email",
            params![self.key],
            |row| {
                Ok(Member {
                    user_id: row.get("user_id")?,
                    email: row.get("email")?,
                    name: row.get("name")?,
                    role: read_role(row)?,
                    added_at: row.get("added_at")?,
                })
            },
        )
    }

    /// Removes the member with this user id or e-mail address. Anyone but the last owner may remove themselves.
    pub fn remove_member(&self, who: &str) -> Result<()> {
        let members = self.members()?;
        let address = fold_email(who);
        let named =
            members.iter().find(|member| member.user_id == who || fold_email(&member.email) == address);
        let is_leaving = named.is_some_and(|member| member.user_id == self.user.id);
        if !is_leaving {
            self.require_owner()?;
        }
        let member = named.ok_or_else(|| Refusal::NoSuchMember(self.id.clone()))?;
        if !members.iter().any(|other| other.role == Role::Owner && other.user_id != member.user_id) {
            return Err(Refusal::LastOwner(self.id.clone()).into());
        }
        self.sql
            .run("DELETE FROM members WHERE repo = ?1 AND user_id = ?2", params![self.key, member.user_id])?;
        if is_leaving {
            return self.record(Action::Leave, EventDetail::default());
        }
        self.bar_from_invites(&member.user_id)?;
        self.record(
            Action::RemoveMember,
            EventDetail { member: Some(member.email.clone()), ..Default::default() },
        )
    }
}
