//! The repo's pages as a library, for browsing and search.

use ctx_pages::PagePath;
use ctx_project::library::{Library, Mirror, Stored};
use ctx_sync::wire::Stamp;

use super::Repo;
use super::commits::{read_sha, read_stamp};
use crate::Result;
use crate::db::{Param, ToParam, params};
use crate::error::Refusal;

const LATEST: &str = "SELECT text, author, email, time FROM pages
    CROSS JOIN versions ON (versions.repo = ?1 AND versions.path = pages.path AND versions.seq = pages.seq)
    CROSS JOIN commits ON (commits.repo = ?1 AND commits.seq = pages.seq)
    WHERE pages.repo = ?1 AND pages.path = ?2 AND live_name IS NOT NULL";

/// An index of one repo, and how many purges it has seen.
pub struct RepoIndex(Mirror, i64);

impl Repo<'_> {
    /// Brings `kept` to what this transaction sees, so any replica gives the same answers.
    pub fn library<'a>(&self, kept: &'a mut Option<RepoIndex>) -> Result<Library<'a>> {
        let purges =
            self.sql
                .one("SELECT count(*) FROM purges WHERE repo = ?1", params![self.key], |row| row.get(0))?;
        // A purge rewrites versions where they lie.
        let index = match kept.take().filter(|RepoIndex(_, seen)| *seen == purges) {
            Some(index) => index,
            None => RepoIndex(Mirror::new()?, purges),
        };
        // Commit ids, and not their numbers, since a restored backup counts some again.
        let list = || {
            self.sql.all(
                "SELECT path, sha FROM pages CROSS JOIN commits ON (commits.repo = ?1 AND commits.seq = pages.seq)
                 WHERE pages.repo = ?1 AND live_name IS NOT NULL",
                params![self.key],
                |row| Ok((row.get("path")?, read_sha(row)?.0)),
            )
        };
        let read = |paths: &[&str]| {
            let lists: Vec<_> = paths
                .iter()
                .map(|path| vec![self.key.to_param(), Param::Text(Some((*path).into()))])
                .collect();
            self.sql.first_of_each(LATEST, &lists, |row| {
                Ok(Stored { text: row.get("text")?, time: read_stamp(row)?.time })
            })
        };
        kept.insert(index).0.at(self.latest_commit()?.map(|(_, sha)| sha.0), list, read)
    }

    /// A page's text, and who pushed it.
    pub fn latest(&self, path: &PagePath) -> Result<(String, Stamp)> {
        let found = self.sql.first(LATEST, params![self.key, path.to_string()], |row| {
            Ok((row.get("text")?, read_stamp(row)?))
        })?;
        Ok(found.ok_or_else(|| Refusal::NoPage(path.clone()))?)
    }
}
