//! A page's versions, followed back through its renames.

use ctx_pages::{ContentHash, PagePath, Sha};
use ctx_sync::history::Versions;
use ctx_sync::wire::Commit;

use super::Repo;
use super::commits::{Seq, read_commit};
use crate::db::params;
use crate::{Error, Result};

/// The commit at which a page came to a path by being renamed.
struct Arrival {
    seq: Seq,
    from: String,
}

impl Versions for Repo<'_> {
    type Error = Error;

    fn changes(&self, path: &PagePath, until: Option<Sha>, limit: usize) -> Result<Vec<Commit>> {
        let path = path.to_string();
        let until = match until {
            Some(sha) => self.seq_of(sha)?.unwrap_or(0),
            None => Seq::MAX,
        };
        // A path names the page that has it now, unless `until` itself wrote an earlier page there.
        let mut newest = if self.wrote_text(&path, until)? { until } else { Seq::MAX };
        let mut name = path.clone();
        let mut changes = Vec::new();
        while changes.len() < limit {
            let arrival = self.last_arrival(&name, newest)?;
            let oldest = arrival.as_ref().map_or(0, |arrival| arrival.seq);
            let former_path = (name != path).then_some(&name);
            let under_this_name = self.changes_at(&name, oldest, newest.min(until), limit - changes.len())?;
            changes.extend(
                under_this_name
                    .into_iter()
                    .map(|change| Commit { former_path: former_path.cloned(), ..change }),
            );
            let Some(arrival) = arrival else { break };
            (name, newest) = (arrival.from, arrival.seq - 1);
        }
        Ok(changes)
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

    fn wrote_text(&self, path: &str, seq: Seq) -> Result<bool> {
        self.sql.exists(
            "SELECT 1 FROM versions WHERE repo = ?1 AND path = ?2 AND seq = ?3 AND text IS NOT NULL",
            params![self.key, path, seq],
        )
    }

    fn changes_at(&self, path: &str, oldest: Seq, newest: Seq, limit: usize) -> Result<Vec<Commit>> {
        self.sql.all(
            "SELECT sha, author, email, time, message, hash, text IS NULL AS removed
             FROM versions CROSS JOIN commits
             WHERE versions.repo = ?1 AND path = ?2 AND versions.seq BETWEEN ?3 AND ?4
               AND (commits.repo, commits.seq) = (?1, versions.seq)
             ORDER BY versions.seq DESC LIMIT ?5",
            params![self.key, path, oldest, newest, i64::try_from(limit).unwrap_or(i64::MAX)],
            |row| {
                let removed: bool = row.get("removed")?;
                let hash = (!removed).then_some(ContentHash(row.get("hash")?));
                Ok(Commit { hash, removed, ..read_commit(row)? })
            },
        )
    }

    /// The last time, up to `newest`, that a rename began a page at `path`.
    fn last_arrival(&self, path: &str, newest: Seq) -> Result<Option<Arrival>> {
        let renames: Vec<(String, Seq)> = self.sql.all(
            "SELECT path, seq FROM versions WHERE repo = ?1 AND moved_to = ?2
               AND seq < coalesce((SELECT min(seq) FROM versions WHERE repo = ?1 AND path = ?2 AND seq > ?3), ?4)
             ORDER BY seq DESC",
            params![self.key, path, newest, Seq::MAX],
            |row| Ok((row.get("path")?, row.get("seq")?)),
        )?;
        for (from, removed_at) in renames {
            // The new page may have landed a push or more before the old one was removed.
            let Some(seq) = self.live_version(path, removed_at)? else { continue };
            if self.live_version(path, seq - 1)?.is_none() && self.live_version(&from, seq - 1)?.is_some() {
                return Ok(Some(Arrival { seq, from }));
            }
        }
        Ok(None)
    }

    /// The commit that wrote the text which `path` had as of `seq`, if it had one.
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
