//! A page's versions, followed back through its renames.

use ctx_pages::{ContentHash, PagePath, Sha};
use ctx_sync::history::{self, Line, Versions};
use ctx_sync::wire::Commit;

use super::Repo;
use super::commits::{Seq, read_commit};
use crate::db::params;
use crate::{Error, Result};

impl Versions for Repo<'_> {
    type Error = Error;

    fn changes(&self, path: &PagePath, until: Option<Sha>, limit: usize) -> Result<Vec<Commit>> {
        history::follow(self, path, until, limit)
    }

    fn text(&self, path: &PagePath, change: &Commit) -> Result<Option<String>> {
        self.text_written(&change.former_path.clone().unwrap_or_else(|| path.to_string()), change.sha)
    }
}

impl Repo<'_> {
    /// The text that commit `sha` wrote at `path`, if it wrote one.
    pub(super) fn text_written(&self, path: &str, sha: Sha) -> Result<Option<String>> {
        let text = self.sql.first(
            "SELECT text FROM versions
             WHERE repo = ?1 AND path = ?2 AND seq = (SELECT seq FROM commits WHERE repo = ?1 AND sha = ?3)",
            params![self.key, path, sha.0],
            |row| row.get("text"),
        )?;
        Ok(text.flatten())
    }
}

impl Line for Repo<'_> {
    type Error = Error;

    fn place_of(&self, sha: Sha) -> Result<Option<Seq>> {
        self.seq_of(sha)
    }

    fn changes_at(&self, path: &str, oldest: Seq, newest: Seq, limit: usize) -> Result<Vec<Commit>> {
        self.sql.all(
            "SELECT sha, author, email, time, message, hash, text IS NULL AS removed
             FROM versions CROSS JOIN commits ON (commits.repo = ?1 AND commits.seq = versions.seq)
             WHERE versions.repo = ?1 AND path = ?2 AND versions.seq BETWEEN ?3 AND ?4
             ORDER BY versions.seq DESC LIMIT ?5",
            params![self.key, path, oldest, newest, i64::try_from(limit).unwrap_or(i64::MAX)],
            |row| {
                let removed: bool = row.get("removed")?;
                let hash = (!removed).then_some(ContentHash(row.get("hash")?));
                Ok(Commit { hash, removed, ..read_commit(row)? })
            },
        )
    }

    fn renames_to(&self, path: &str, newest: Seq) -> Result<Vec<(String, Seq)>> {
        self.sql.all(
            "SELECT path, seq FROM versions WHERE repo = ?1 AND moved_to = ?2
               AND seq < coalesce((SELECT min(seq) FROM versions WHERE repo = ?1 AND path = ?2 AND seq > ?3), ?4)
             ORDER BY seq DESC",
            params![self.key, path, newest, Seq::MAX],
            |row| Ok((row.get("path")?, row.get("seq")?)),
        )
    }

    fn live_version(&self, path: &str, seq: Seq) -> Result<Option<Seq>> {
        let latest = self.sql.first(
            "SELECT seq, text IS NOT NULL AS is_live FROM versions
             WHERE repo = ?1 AND path = ?2 AND seq <= ?3 ORDER BY seq DESC LIMIT 1",
            params![self.key, path, seq],
            |row| Ok(row.get::<_, bool>("is_live")?.then_some(row.get("seq")?)),
        )?;
        Ok(latest.flatten())
    }
}
