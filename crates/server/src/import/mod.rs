//! Takes over history from Contexo's server, or from any git repository of pages, with its commit ids.
//!
//! One transaction does it all. Whatever has been imported is noted, so a second run adds only what is new
//! at the source, and never brings back a token that was revoked here or a member who was removed.

mod contexo;
mod source;

use std::collections::HashMap;
use std::path::PathBuf;

use ctx_sync::wire::{RepoId, Role, User};
pub use source::Source;
use source::SourceRepo;

use self::contexo::Accounts;
use crate::accounts::{USUAL_TOKEN_DAYS, days_from_now, vouched_user};
use crate::db::{Database, Sql, params};
use crate::repo::{self, Repo};
use crate::secret::new_id;
use crate::{Email, Result};

#[derive(Debug, thiserror::Error)]
pub enum ImportError {
    #[error("{} is neither Contexo's data folder nor a git repository of pages", .0.display())]
    NothingThere(PathBuf),
    #[error("cannot read {}: {cause}", path.display())]
    Unreadable { path: PathBuf, cause: String },
    #[error("the name of {} cannot be a repo id; move it elsewhere, and import it by itself with --repo ID", .0.display())]
    BadName(PathBuf),
    #[error("the data folder has no repo {0}; leave out --repo to import them all")]
    NoSuchRepo(RepoId),
    #[error("{0} has no owner at the source; name one with --owner EMAIL")]
    NoOwner(RepoId),
    #[error(
        "this server has a repo {0} with another history; import the git repository by itself, under a new name with --repo ID"
    )]
    Diverged(RepoId),
}

#[derive(Debug, Default)]
pub struct Imported {
    /// With how many commits each has gained.
    pub repos: Vec<(RepoId, usize)>,
    pub users: usize,
    pub tokens: usize,
    pub members: usize,
    pub invites: usize,
    /// What could not be taken over, and why.
    pub left_out: Vec<String>,
}

/// `owner` gets the repos that have none.
pub fn import(database: &Database, source: &Source, owner: Option<&Email>) -> Result<Imported> {
    database.write_blocking(|sql| {
        let mut run =
            Run { sql, accounts: &source.accounts, users: HashMap::new(), done: Imported::default() };
        run.add_users()?;
        source.repos.iter().try_for_each(|repo| run.add_repo(repo, owner))?;
        run.done.left_out.extend(source.left_out.iter().cloned());
        Ok(run.done)
    })
}

struct Run<'a> {
    sql: Sql<'a>,
    accounts: &'a Accounts,
    /// By their id at the source.
    users: HashMap<&'a str, User>,
    done: Imported,
}

impl Run<'_> {
    fn add_users(&mut self) -> Result<()> {
        for user in &self.accounts.users {
            let Ok(email) = user.email.parse() else {
                self.done.left_out.push(format!("the user {:?}: that is not an e-mail address", user.email));
                continue;
            };
            let known = self.user(&email, &user.name)?;
            self.users.insert(&user.id, known);
        }
        for token in &self.accounts.tokens {
            let Some(user) = self.users.get(token.holder.as_str()) else { continue };
            if self.is_new(&format!("token {}", hex::encode(token.hash)))? {
                self.done.tokens += usize::from(self.sql.run(
                    "INSERT INTO tokens (id, user_id, hash, label, created_at, expires_at, is_browser)
                     VALUES (?1, ?2, ?3, ?4, ?5, ?6, 0) ON CONFLICT DO NOTHING",
                    params![
                        new_id()?,
                        user.id,
                        token.hash,
                        token.label,
                        token.created_at,
                        days_from_now(self.sql, USUAL_TOKEN_DAYS)
                    ],
                )?);
            }
        }
        Ok(())
    }

    /// The user with this address, who is created if need be.
    fn user(&mut self, email: &Email, name: &str) -> Result<User> {
        let (user, is_new) = vouched_user(self.sql, email, name)?;
        self.done.users += usize::from(is_new);
        Ok(user)
    }

    fn add_repo(&mut self, SourceRepo { id, history }: &SourceRepo, heir: Option<&Email>) -> Result<()> {
        let members = self.accounts.members.iter().filter(|member| member.repo == id.as_str());
        let members: Vec<_> = members
            .filter_map(|member| Some((member, self.users.get(member.user.as_str())?.clone())))
            .collect();
        let first_owner = members.iter().find(|(member, _)| member.role == Role::Owner);
        let (is_first_time, present_owner) =
            (self.is_new(&format!("repo {id}"))?, repo::an_owner(self.sql, id)?);
        let owner = match (&present_owner, first_owner, heir) {
            (Some(owner), ..) | (_, Some((_, owner)), _) => owner.clone(),
            (.., Some(heir)) => self.user(heir, "")?,
            _ => return Err(ImportError::NoOwner(id.clone()).into()),
        };
        let repo = match present_owner {
            // Whoever happened to take the name first must not be handed a team's pages.
            Some(_) if is_first_time => return Err(ImportError::Diverged(id.clone()).into()),
            Some(_) => Repo::open(self.sql, &owner, id)?,
            None => Repo::create(self.sql, &owner, id, None).inspect(|_| self.done.members += 1)?,
        };
        self.done.repos.push((id.clone(), repo.take_over(history, &mut self.done.left_out)?));

        for (member, user) in &members {
            if self.is_new(&format!("member {id} {}", member.user))? {
                self.done.members += usize::from(self.sql.run(
                    "INSERT INTO members (repo, user_id, role, added_at, is_vouched)
                     VALUES ((SELECT id FROM repos WHERE name = ?1), ?2, ?3, ?4, 1) ON CONFLICT DO NOTHING",
                    params![id.as_str(), user.id, member.role.name(), member.added_at],
                )?);
            }
        }
        for key in self.accounts.invites.iter().filter(|key| key.holder == id.as_str()) {
            if key.expires_at > self.sql.now && self.is_new(&format!("invite {}", hex::encode(key.hash)))? {
                self.done.invites += usize::from(self.sql.run(
                    "INSERT INTO invites (id, repo, hash, label, created_at, expires_at, created_by, role)
                     VALUES (?1, (SELECT id FROM repos WHERE name = ?2), ?3, ?4, ?5, ?6, ?7, 'writer') ON CONFLICT DO NOTHING",
                    params![new_id()?, id.as_str(), key.hash, key.label, key.created_at, key.expires_at, owner.id],
                )?);
            }
        }
        Ok(())
    }

    /// Notes that `what` has been imported, and says whether this is the first time.
    fn is_new(&self, what: &str) -> Result<bool> {
        self.sql.run("INSERT INTO imported (what) VALUES (?1) ON CONFLICT DO NOTHING", params![what])
    }
}
