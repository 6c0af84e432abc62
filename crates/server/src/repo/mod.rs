//! A repo, as one of its members sees it during one transaction.
//!
//! Every query about a repo is a method of [`Repo`], and the only ways to get one check or create
//! the membership. So no route can forget the check, and a removal takes effect at the next transaction.

mod activity;
mod archive;
mod commits;
mod history;
mod invites;
mod library;
mod members;
mod prefetched;
mod pull;
mod purge;
mod push;

pub use archive::{an_owner, export};
use ctx_sync::wire::{self, EventDetail, RepoId, Role, User};
pub use invites::InviteKey;
pub use library::RepoIndex;
pub use members::{grant, shut_out};
pub use purge::{every_purge, purge_again};
pub use push::{Push, push, push_each};

use self::activity::Action;
use crate::Result;
use crate::db::{Param, Row, Sql, ToParam, converted, params};
use crate::error::Refusal;

pub struct Repo<'t> {
    sql: Sql<'t>,
    /// Its row in `repos`.
    key: i64,
    id: RepoId,
    user: &'t User,
    role: Role,
    /// Someone other than the user says that their address is theirs.
    is_vouched: bool,
}

impl<'t> Repo<'t> {
    /// `None` if there is no such repo. It is an error if there is one and `user` is not a member.
    pub fn find(sql: Sql<'t>, user: &'t User, id: &RepoId) -> Result<Option<Repo<'t>>> {
        Repo::find_for_each(sql, &[user], id)?.and_then(|mut found| found.pop()).transpose()
    }

    /// `find` for several users, in one round trip.
    fn find_for_each(sql: Sql<'t>, users: &[&'t User], id: &RepoId) -> Result<Option<Vec<Result<Repo<'t>>>>> {
        let lists: Vec<_> = users
            .iter()
            .map(|user| vec![Param::Text(Some(id.as_str().into())), user.id.to_param()])
            .collect();
        let found = sql.first_of_each(
            "SELECT id, role, is_vouched FROM repos LEFT JOIN members ON repo = id AND user_id = ?2 WHERE name = ?1",
            &lists,
            |row| Ok((row.get("id")?, row.get::<_, Option<String>>("role")?.map(|_| read_membership(row)).transpose()?)),
        )?;
        let admit = |(found, user): (Option<(i64, Option<Membership>)>, &&'t User)| {
            let (key, membership) = found?;
            let repo = membership.map(|(role, is_vouched)| Repo {
                sql,
                key,
                id: id.clone(),
                user,
                role,
                is_vouched,
            });
            Some(repo.ok_or_else(|| Refusal::NotAMember(id.clone()).into()))
        };
        Ok(found.into_iter().zip(users).map(admit).collect())
    }

    pub fn open(sql: Sql<'t>, user: &'t User, id: &RepoId) -> Result<Repo<'t>> {
        Ok(Repo::find(sql, user, id)?.ok_or_else(|| Refusal::NoRepo(id.clone()))?)
    }

    /// A new, empty repo that `user` owns, unless they have created `cap` already.
    pub fn create(sql: Sql<'t>, user: &'t User, id: &RepoId, cap: Option<u32>) -> Result<Repo<'t>> {
        require_room(sql, user, id, cap)?;
        let key = sql.first(
            "INSERT INTO repos (id, name, created_at, created_by) VALUES ((SELECT coalesce(max(id), 0) + 1 FROM repos), ?1, ?2, ?3)
             ON CONFLICT DO NOTHING RETURNING id",
            params![id.as_str(), sql.now, user.id],
            |row| row.get("id"),
        )?;
        let key = key.ok_or_else(|| Refusal::RepoExists(id.clone()))?;
        Repo { sql, key, id: id.clone(), user, role: Role::Owner, is_vouched: is_verified(sql, user)? }
            .enrol(Action::Create, EventDetail::default())
    }

    /// The repos of which `user` is a member, by id.
    pub fn all_of(sql: Sql<'t>, user: &'t User) -> Result<Vec<Repo<'t>>> {
        sql.all(
            "SELECT id, name, role, is_vouched FROM members JOIN repos ON id = repo WHERE user_id = ?1 ORDER BY name",
            params![user.id],
            |row| Ok(Repo { sql, key: row.get("id")?, id: read_repo_id(row)?, user, role: read_role(row)?, is_vouched: row.get("is_vouched")? }),
        )
    }

    pub fn role(&self) -> Role {
        self.role
    }

    pub fn summary(&self) -> Result<wire::Repo> {
        let page_count: u32 =
            self.sql.one("SELECT count(live_name) FROM pages WHERE repo = ?1", params![self.key], |row| {
                row.get(0)
            })?;
        Ok(wire::Repo {
            id: self.id.to_string(),
            role: self.role,
            page_count: page_count.into(),
            last_commit: self.timeline(1)?.pop(),
        })
    }

    /// Stores the membership that `self` describes.
    fn enrol(self, action: Action, detail: EventDetail) -> Result<Repo<'t>> {
        self.sql.run(
            "INSERT INTO members (repo, user_id, role, added_at, is_vouched) VALUES (?1, ?2, ?3, ?4, ?5)",
            params![self.key, self.user.id, self.role.name(), self.sql.now, self.is_vouched],
        )?;
        self.record(action, detail)?;
        Ok(self)
    }

    /// The name on the user's commits, which must not pass for that of someone they may not be.
    fn author(&self) -> String {
        format!("{}{}", self.user.name, if self.is_vouched { "" } else { " (unverified)" })
    }

    pub fn require_writer(&self) -> Result<()> {
        if self.role >= Role::Writer { Ok(()) } else { Err(Refusal::NotAWriter(self.id.clone()).into()) }
    }

    fn require_owner(&self) -> Result<()> {
        if self.role == Role::Owner { Ok(()) } else { Err(Refusal::NotAnOwner(self.id.clone()).into()) }
    }
}

/// Refuses if `id` would be a new repo, and `user` has created `cap` already.
pub fn require_room(sql: Sql, user: &User, id: &RepoId, cap: Option<u32>) -> Result<()> {
    let Some(cap) = cap else { return Ok(()) };
    let created: u32 =
        sql.one("SELECT count(*) FROM repos WHERE created_by = ?1", params![user.id], |row| row.get(0))?;
    if created < cap || key_of(sql, id)?.is_some() { Ok(()) } else { Err(Refusal::TooManyRepos(cap).into()) }
}

fn key_of(sql: Sql, id: &RepoId) -> Result<Option<i64>> {
    sql.first("SELECT id FROM repos WHERE name = ?1", params![id.as_str()], |row| row.get("id"))
}

/// A member's role, and whether their address is vouched for.
type Membership = (Role, bool);

fn membership(sql: Sql, repo: i64, user: &User) -> Result<Option<Membership>> {
    let query = "SELECT role, is_vouched FROM members WHERE repo = ?1 AND user_id = ?2";
    sql.first(query, params![repo, user.id], read_membership)
}

fn read_membership(row: &Row) -> Result<Membership> {
    Ok((read_role(row)?, row.get("is_vouched")?))
}

fn is_verified(sql: Sql, user: &User) -> Result<bool> {
    sql.one("SELECT is_verified FROM users WHERE id = ?1", params![user.id], |row| row.get(0))
}

fn read_role(row: &Row) -> Result<Role> {
    converted(row, "role", |name: String| name.parse())
}

fn read_repo_id(row: &Row) -> Result<RepoId> {
    converted(row, "name", |name: String| name.parse())
}
