//! Stores what `ctx_sync::accept` decides. Every query is a look-up by key, so history's length costs nothing.

use ctx_pages::{ContentHash, PagePath, Sha};
use ctx_sync::accept::{self, Current, Decision, Snapshot};
use ctx_sync::wire::{EventDetail, PushReply, PushRequest, RepoId, User};

use super::Repo;
use super::activity::Action;
use super::commits::{Seq, read_sha, read_stamp};
use crate::db::{Sql, converted, params};
use crate::secret::random;
use crate::{Error, Result};

const PATHS_PER_EVENT: usize = 20;

/// Whether the push can change nothing, and so need not queue with the writers.
pub fn is_only_a_check(request: &PushRequest) -> bool {
    request.files.is_empty() && request.deleted.is_empty()
}

/// Lands what can land as one commit by `user`. The first such commit creates the repo, with them as its owner.
pub fn push(sql: Sql, user: &User, id: &RepoId, request: &PushRequest) -> Result<PushReply> {
    let sha = Sha(random()?);
    let existing = Repo::find(sql, user, id)?;
    let decision = match &existing {
        Some(repo) => accept::decide(repo, request, sha)?,
        None => accept::decide(&NoRepo, request, sha)?,
    };
    if decision.has_commit() {
        let repo = existing.map_or_else(|| Repo::create(sql, user, id), Ok)?;
        repo.commit(sha, &request.message, &decision)?;
    }
    Ok(decision.reply)
}

impl Repo<'_> {
    fn commit(&self, sha: Sha, message: &str, decision: &Decision) -> Result<()> {
        let Decision { writes, removals, .. } = decision;
        let changed = writes.iter().map(|write| &write.path).chain(removals.iter().map(|gone| &gone.path));
        let paths: Vec<String> = changed.take(PATHS_PER_EVENT).map(PagePath::to_string).collect();
        let count = writes.len() + removals.len();
        let message = decision.message(message);
        let seq = self.latest_commit()?.map_or(1, |(seq, _)| seq + 1);
        self.sql.run(
            "INSERT INTO commits (repo, seq, sha, author, email, time, message) VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)",
            params![self.key, seq, sha.0, self.user.name, self.user.email, self.sql.now, message],
        )?;
        // Removals go first, so that a rename which only changes case finds its name free.
        for removal in removals {
            self.add_version(seq, &removal.path, removal.hash, None, removal.moved_to.as_ref())?;
        }
        for write in writes {
            self.add_version(seq, &write.path, write.hash, Some(&write.text), None)?;
        }
        self.record(Action::Push, EventDetail { paths, count: Some(count), member: None })
    }

    fn add_version(
        &self,
        seq: Seq,
        page: &PagePath,
        hash: ContentHash,
        text: Option<&str>,
        moved_to: Option<&PagePath>,
    ) -> Result<()> {
        let path = page.to_string();
        self.sql.run(
            "INSERT INTO versions (repo, path, seq, hash, moved_to, text) VALUES (?1, ?2, ?3, ?4, ?5, ?6)",
            params![self.key, path, seq, hash.0, moved_to.map(PagePath::to_string), text],
        )?;
        self.sql.run(
            "INSERT INTO pages (repo, path, seq, live_name) VALUES (?1, ?2, ?3, ?4)
             ON CONFLICT (repo, path) DO UPDATE SET seq = ?3, live_name = ?4",
            params![self.key, path, seq, text.map(|_| page.folded())],
        )?;
        Ok(())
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

    fn current(&self, path: &PagePath) -> Result<Option<Current>> {
        self.sql.first(
            "SELECT sha, author, email, time, hash, moved_to, live_name IS NULL AS is_removed
             FROM pages JOIN versions USING (repo, path, seq) JOIN commits USING (repo, seq)
             WHERE repo = ?1 AND path = ?2",
            params![self.key, path.to_string()],
            |row| {
                Ok(Current {
                    sha: read_sha(row)?,
                    hash: ContentHash(row.get("hash")?),
                    is_removed: row.get("is_removed")?,
                    moved_to: converted(row, "moved_to", |to: Option<String>| {
                        to.map(PagePath::try_from).transpose()
                    })?,
                    pushed_by: read_stamp(row)?,
                })
            },
        )
    }

    fn text(&self, path: &PagePath, sha: Sha) -> Result<Option<String>> {
        self.text_written(&path.to_string(), sha)
    }

    fn namesake(&self, path: &PagePath) -> Result<Option<PagePath>> {
        self.sql.first(
            "SELECT path FROM pages WHERE repo = ?1 AND live_name = ?2",
            params![self.key, path.folded()],
            |row| converted(row, "path", |path: String| path.parse()),
        )
    }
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
