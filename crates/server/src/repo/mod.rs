//! A repo, as one of its members sees it during one transaction.
//!
//! Every query about a repo is a method of [`Repo`], and the only ways to get one check or create
//! the membership. So no route can forget the check, and a removal takes effect at the next transaction.

mod activity;
mod archive;
mod commits;
mod history;
mod invites;
mod members;
mod prefetched;
mod pull;
mod push;

pub use archive::{an_owner, export};
use ctx_sync::wire::{self, EventDetail, RepoId, Role, User};
pub use invites::join;
pub use push::{Push, push, push_each};

use self::activity::Action;
use crate::Result;
use crate::db::{Param, Row, RowResult, Sql, ToParam, converted, params};
use crate::error::Refusal;

pub struct Repo<'t> {
    sql: Sql<'t>,
    /// Its row in `repos`.
    key: i64,
    id: RepoId,
    user: &'t User,
    role: Role,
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
            "SELECT id, (SELECT role FROM members WHERE repo = id AND user_id = ?2) AS role FROM repos WHERE name = ?1",
            &lists,
            |row| Ok((row.get("id")?, row.get::<_, Option<String>>("role")?.map(|_| read_role(row)).transpose()?)),
        )?;
        let admit = |(found, user): (Option<(i64, Option<Role>)>, &&'t User)| {
            let (key, role) = found?;
            let repo = role.map(|role| Repo { sql, key, id: id.clone(), user, role });
            Some(repo.ok_or_else(|| Refusal::NotAMember(id.clone()).into()))
        };
        Ok(found.into_iter().zip(users).map(admit).collect())
    }

    pub fn open(sql: Sql<'t>, user: &'t User, id: &RepoId) -> Result<Repo<'t>> {
        Ok(Repo::find(sql, user, id)?.ok_or_else(|| Refusal::NoRepo(id.clone()))?)
    }

    /// A new, empty repo that `user` owns.
    pub fn create(sql: Sql<'t>, user: &'t User, id: &RepoId) -> Result<Repo<'t>> {
        let key = sql.first(
            "INSERT INTO repos (id, name, created_at) VALUES ((SELECT coalesce(max(id), 0) + 1 FROM repos), ?1, ?2)
             ON CONFLICT DO NOTHING RETURNING id",
            params![id.as_str(), sql.now],
            |row| row.get("id"),
        )?;
        let key = key.ok_or_else(|| Refusal::RepoExists(id.clone()))?;
        Repo { sql, key, id: id.clone(), user, role: Role::Owner }.enrol(Action::Create)
    }

    /// The repos of which `user` is a member, by id.
    pub fn all_of(sql: Sql<'t>, user: &'t User) -> Result<Vec<Repo<'t>>> {
        sql.all(
            "SELECT id, name, role FROM members JOIN repos ON id = repo WHERE user_id = ?1 ORDER BY name",
            params![user.id],
            |row| Ok(Repo { sql, key: row.get("id")?, id: read_repo_id(row)?, user, role: read_role(row)? }),
        )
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
    fn enrol(self, action: Action) -> Result<Repo<'t>> {
        self.sql.run(
            "INSERT INTO members (repo, user_id, role, added_at) VALUES (?1, ?2, ?3, ?4)",
            params![self.key, self.user.id, self.role.name(), self.sql.now],
        )?;
        self.record(action, EventDetail::default())?;
        Ok(self)
    }

    fn require_owner(&self) -> Result<()> {
        if self.role == Role::Owner { Ok(()) } else { Err(Refusal::NotAnOwner(self.id.clone()).into()) }
    }
}

fn role_in(sql: Sql, repo: i64, user: &User) -> Result<Option<Role>> {
    sql.first("SELECT role FROM members WHERE repo = ?1 AND user_id = ?2", params![repo, user.id], read_role)
}

fn read_role(row: &Row) -> RowResult<Role> {
    let is_owner = row.get::<_, String>("role")? == Role::Owner.name();
    Ok(if is_owner { Role::Owner } else { Role::Member })
}

fn read_repo_id(row: &Row) -> RowResult<RepoId> {
    converted(row, "name", |name: String| name.parse())
}
