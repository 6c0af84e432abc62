//! Finding and listing commits.

use ctx_pages::{Sha, ShaPrefix};
pub use ctx_sync::history::Seq;
use ctx_sync::wire::{Commit, PageEntry, Stamp};
use jiff::Timestamp;

use super::Repo;
use crate::Result;
use crate::db::{Row, converted, params};
use crate::error::Refusal;

pub const SEQ_OF: &str = "SELECT seq FROM commits WHERE repo = ?1 AND sha = ?2";

impl Repo<'_> {
    pub(super) fn latest_commit(&self) -> Result<Option<(Seq, Sha)>> {
        self.sql.first(
            "SELECT seq, sha FROM commits WHERE repo = ?1 ORDER BY seq DESC LIMIT 1",
            params![self.key],
            |row| Ok((row.get("seq")?, read_sha(row)?)),
        )
    }

    pub(super) fn seq_of(&self, sha: Sha) -> Result<Option<Seq>> {
        self.sql.first(SEQ_OF, params![self.key, sha.0], |row| row.get("seq"))
    }

    /// The one commit whose id starts with `prefix`.
    pub fn resolve(&self, prefix: &ShaPrefix) -> Result<Sha> {
        let padded = |digit: &str| {
            let digits = prefix.as_str().to_owned() + &digit.repeat(40 - prefix.as_str().len());
            digits.parse::<Sha>().map_err(Refusal::malformed)
        };
        let matches = self.sql.all(
            "SELECT sha FROM commits WHERE repo = ?1 AND sha BETWEEN ?2 AND ?3 ORDER BY sha LIMIT 2",
            params![self.key, padded("0")?.0, padded("f")?.0],
            read_sha,
        )?;
        match matches[..] {
            [sha] => Ok(sha),
            [] => Err(Refusal::NoCommit(prefix.clone()).into()),
            _ => Err(Refusal::AmbiguousCommit(prefix.clone()).into()),
        }
    }

    /// The last `limit` commits, newest first.
    pub fn timeline(&self, limit: u32) -> Result<Vec<Commit>> {
        self.sql.all(
            "SELECT sha, author, email, time, message FROM commits WHERE repo = ?1 ORDER BY seq DESC LIMIT ?2",
            params![self.key, limit],
            read_commit,
        )
    }

    /// Every page that is not removed, by path, with the commit that last changed it.
    pub fn pages(&self) -> Result<Vec<PageEntry>> {
        self.sql.all(
            "SELECT path, sha, author, email, time, message FROM pages
             CROSS JOIN commits ON (commits.repo = ?1 AND commits.seq = pages.seq)
             WHERE pages.repo = ?1 AND live_name IS NOT NULL
             ORDER BY path",
            params![self.key],
            |row| Ok(PageEntry { path: row.get("path")?, commit: read_commit(row)? }),
        )
    }
}

pub fn read_sha(row: &Row) -> Result<Sha> {
    row.get("sha").map(Sha)
}

pub fn read_stamp(row: &Row) -> Result<Stamp> {
    let time = converted(row, "time", Timestamp::from_second)?;
    Ok(Stamp { author: row.get("author")?, email: row.get("email")?, time })
}

pub fn read_commit(row: &Row) -> Result<Commit> {
    let Stamp { author, email, time } = read_stamp(row)?;
    let (sha, message) = (read_sha(row)?, row.get("message")?);
    Ok(Commit { sha, author, email, time, message, hash: None, removed: false, former_path: None })
}
