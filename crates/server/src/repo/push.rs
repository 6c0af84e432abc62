//! Stores what `ctx_sync::accept` decides. Every query is a look-up by key, so history's length costs nothing.

use ctx_pages::purge::{self, Purge};
use ctx_pages::{ContentHash, PagePath, Sha};
use ctx_sync::accept::{self, Current, Decision, Snapshot};
use ctx_sync::history::Line;
use ctx_sync::wire::{EventDetail, PushReply, PushRequest, RepoId, User};

use super::Repo;
use super::activity::Action;
use super::commits::{Seq, read_sha, read_stamp};
use super::prefetched::{Cached, Prefetched};
use crate::db::{Row, Sql, converted, params};
use crate::secret::random;
use crate::{Error, Result};

const PATHS_PER_EVENT: usize = 20;

pub(super) const CURRENT: &str =
    "SELECT sha, author, email, time, hash, moved_to, live_name IS NULL AS is_removed
     FROM pages
     CROSS JOIN versions ON (versions.repo = ?1 AND versions.path = pages.path AND versions.seq = pages.seq)
     CROSS JOIN commits ON (commits.repo = ?1 AND commits.seq = pages.seq)
     WHERE pages.repo = ?1 AND pages.path = ?2";
pub(super) const NAMESAKE: &str = "SELECT path FROM pages WHERE repo = ?1 AND live_name = ?2";

pub struct Push {
    pub user: User,
    pub request: PushRequest,
    /// How many repos its sender may create.
    pub repo_cap: Option<u32>,
}

impl Push {
    pub fn file_count(&self) -> usize {
        self.request.files.len() + self.request.deleted.len()
    }

    /// A reader may send an empty push, which only asks whether the repo has lost history.
    fn admit<'t>(&self, repo: Repo<'t>) -> Result<Repo<'t>> {
        if self.file_count() == 0 { Ok(repo) } else { repo.require_writer().map(|()| repo) }
    }
}

/// Lands what can land as one commit. The first such commit creates the repo, with its author as the owner.
pub fn push(sql: Sql, id: &RepoId, push: &Push) -> Result<PushReply> {
    let Push { user, request, repo_cap } = push;
    let repo = match Repo::find(sql, user, id)? {
        Some(repo) => push.admit(repo)?,
        None => match accept::decide(&NoRepo, request, Sha::ZERO)? {
            decision if decision.has_commit() => Repo::create(sql, user, id, *repo_cap)?,
            decision => return Ok(decision.reply),
        },
    };
    repo.accept(request, &mut Prefetched::new(&repo, &[request])?)
}

/// Lands each push in turn as a commit of its own, or says why its sender may not push. `None` if there is
/// no such repo.
pub fn push_each(sql: Sql, id: &RepoId, pushes: &[&Push]) -> Result<Option<Vec<Result<PushReply>>>> {
    let users: Vec<_> = pushes.iter().map(|push| &push.user).collect();
    let Some(repos) = Repo::find_for_each(sql, &users, id)? else { return Ok(None) };
    let repos: Vec<_> = repos.into_iter().zip(pushes).map(|(repo, push)| push.admit(repo?)).collect();
    let requests: Vec<_> = pushes.iter().map(|push| &push.request).collect();
    let Some(any) = repos.iter().flatten().next() else {
        return Ok(Some(repos.into_iter().filter_map(Result::err).map(Err).collect()));
    };
    let mut prefetched = Prefetched::new(any, &requests)?;
    // Any failure after the membership check may leave half a commit, and so must undo the transaction.
    let land = |(repo, request): (Result<Repo>, _)| match repo {
        Ok(repo) => repo.accept(request, &mut prefetched).map(Ok),
        Err(refusal) => Ok(Err(refusal)),
    };
    repos.into_iter().zip(requests).map(land).collect::<Result<_>>().map(Some)
}

impl Repo<'_> {
    fn accept(&self, request: &PushRequest, prefetched: &mut Prefetched) -> Result<PushReply> {
        let sha = Sha(random()?);
        let decision = accept::decide(&Cached(self, prefetched), request, sha)?;
        if decision.has_commit() {
            let message = purge::scrub(&prefetched.purges, &request.message);
            self.commit(prefetched.advance(sha, &decision), sha, &message, &decision)?;
        }
        Ok(decision.reply)
    }

    /// Commits pages as they are, so that every client pulls them again.
    pub(super) fn commit_again(&self, message: &str, pages: Vec<(PagePath, String)>) -> Result<()> {
        let write = |(path, text): (_, String)| accept::Write {
            path,
            hash: ContentHash::of(&text),
            text: text.into(),
        };
        let decision = Decision { writes: pages.into_iter().map(write).collect(), ..Decision::default() };
        let seq = self.latest_commit()?.map_or(1, |(seq, _)| seq + 1);
        if decision.has_commit() { self.commit(seq, Sha(random()?), message, &decision) } else { Ok(()) }
    }

    fn commit(&self, seq: Seq, sha: Sha, message: &str, decision: &Decision) -> Result<()> {
        let Decision { writes, removals, .. } = decision;
        let changed = writes.iter().map(|write| &write.path).chain(removals.iter().map(|gone| &gone.path));
        let paths: Vec<String> = changed.take(PATHS_PER_EVENT).map(PagePath::to_string).collect();
        let count = writes.len() + removals.len();
        let message = decision.message(message);
        self.sql.queue(
            "INSERT INTO commits (repo, seq, sha, author, email, time, message) VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)",
            params![self.key, seq, sha.0, self.author(), self.user.email, self.sql.now, message],
        )?;
        // Removals go first, so that a rename which only changes case finds its name free.
        for removal in removals {
            self.add_version(seq, &removal.path, removal.hash, None, removal.moved_to.as_ref())?;
        }
        for write in writes {
            self.add_version(seq, &write.path, write.hash, Some(&write.text), None)?;
        }
        self.record(Action::Push, EventDetail { paths, count: Some(count), ..EventDetail::default() })
    }

    pub(super) fn add_version(
        &self,
        seq: Seq,
        page: &PagePath,
        hash: ContentHash,
        text: Option<&str>,
        moved_to: Option<&PagePath>,
    ) -> Result<()> {
        let path = page.to_string();
        self.sql.queue(
            "INSERT INTO versions (repo, path, seq, hash, moved_to, text) VALUES (?1, ?2, ?3, ?4, ?5, ?6)",
            params![self.key, path, seq, hash.0, moved_to.map(PagePath::to_string), text],
        )?;
        self.sql.queue(
            "INSERT INTO pages (repo, path, seq, live_name) VALUES (?1, ?2, ?3, ?4)
             ON CONFLICT (repo, path) DO UPDATE SET seq = ?3, live_name = ?4",
            params![self.key, path, seq, text.map(|_| page.folded())],
        )
    }
}

impl Snapshot for Repo<'_> {
    type Error = Error;

    fn head(&self) -> Result<Option<Sha>> {
        Ok(self.latest_commit()?.map(|(_, sha)| sha))
    }

    fn has_commit(&self, sha: Sha) -> Result<bool> {
        Ok(self.seq_of(sha)?.is_some())
    }

    fn version_at(&self, path: &PagePath, sha: Sha) -> Result<Option<Sha>> {
        let Some(seq) = self.seq_of(sha)? else { return Ok(None) };
        let last = self.changes_at(&path.to_string(), 0, seq, 1)?.pop();
        Ok(last.filter(|last| !last.removed).map(|last| last.sha))
    }

    fn current(&self, path: &PagePath) -> Result<Option<Current>> {
        self.sql.first(CURRENT, params![self.key, path.to_string()], read_current)
    }

    fn text(&self, path: &PagePath, sha: Sha) -> Result<Option<String>> {
        self.text_written(&path.to_string(), sha)
    }

    fn purged(&self) -> Result<Vec<Purge>> {
        self.purges()
    }

    fn namesake(&self, path: &PagePath) -> Result<Option<PagePath>> {
        self.sql.first(NAMESAKE, params![self.key, path.folded()], read_namesake)
    }
}

pub(super) fn read_current(row: &Row) -> Result<Current> {
    Ok(Current {
        sha: read_sha(row)?,
        hash: ContentHash(row.get("hash")?),
        is_removed: row.get("is_removed")?,
        moved_to: converted(row, "moved_to", |to: Option<String>| to.map(PagePath::try_from).transpose())?,
        pushed_by: read_stamp(row)?,
    })
}

pub(super) fn read_namesake(row: &Row) -> Result<PagePath> {
    converted(row, "path", |path: String| path.parse())
}

/// What a push is judged against before its repo exists.
struct NoRepo;

impl Snapshot for NoRepo {
    type Error = Error;

    fn head(&self) -> Result<Option<Sha>> {
        Ok(None)
    }

    fn has_commit(&self, _: Sha) -> Result<bool> {
        Ok(false)
    }

    fn current(&self, _: &PagePath) -> Result<Option<Current>> {
        Ok(None)
    }

    fn text(&self, _: &PagePath, _: Sha) -> Result<Option<String>> {
        Ok(None)
    }

    fn namesake(&self, _: &PagePath) -> Result<Option<PagePath>> {
        Ok(None)
    }
}
