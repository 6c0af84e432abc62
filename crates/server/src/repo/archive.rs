//! A repo's whole history, into git and out of it.

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::path::Path;

use ctx_git_remote::{Archive, Change, Edit, Ledger, NewCommit, Variables};
use ctx_pages::purge::{self, Purge};
use ctx_pages::{ContentHash, PagePath, Sha, check_content};
use ctx_store::IoContext;
use ctx_sync::accept::Snapshot;
use ctx_sync::wire::{Commit, RepoId, Role, Stamp, User};

use super::Repo;
use super::commits::{Seq, read_commit, read_sha};
use crate::accounts::read_user;
use crate::db::{Database, Sql, converted, params};
use crate::error::Refusal;
use crate::import::ImportError;
use crate::{Error, Result};

/// Someone as whom the administrator can open the repo; `None` if there is no such repo.
pub fn an_owner(sql: Sql, id: &RepoId) -> Result<Option<User>> {
    sql.first(
        "SELECT users.id, email, users.name FROM repos JOIN members ON repo = repos.id JOIN users ON users.id = user_id
         WHERE repos.name = ?1 AND role = ?2 LIMIT 1",
        params![id.as_str(), Role::Owner.name()],
        read_user,
    )
}

/// Writes the repo's history as a bare git repository at `target`, and says how many commits it has.
pub fn export(database: &Database, id: &RepoId, target: &Path, variables: &Variables) -> Result<usize> {
    let target = &std::path::absolute(target).during("find", target)?;
    if target.exists() && !fs::read_dir(target).is_ok_and(|mut entries| entries.next().is_none()) {
        return Err(Error::Occupied(target.to_owned()));
    }
    database.read_blocking(|sql| {
        let owner = an_owner(sql, id)?.ok_or_else(|| Refusal::NoRepo(id.clone()))?;
        let parent = ctx_store::files::folder_of(target);
        // It gets its name only when it is whole.
        let staged = fs::create_dir_all(parent)
            .and_then(|()| tempfile::tempdir_in(parent))
            .during("write in", parent)?;
        let mut archive = Archive::create(staged.path(), variables)?;
        let written = Repo::open(sql, &owner, id)?.write_to(&mut archive);
        archive.finish()?;
        let commits = written?;
        fs::rename(&staged, target).during("create", target)?;
        Ok(commits)
    })
}

/// What an import has left out, by path, with the last reason.
type Unfit = BTreeMap<String, String>;

impl Repo<'_> {
    fn write_to(&self, archive: &mut Archive) -> Result<usize> {
        let mut changes: HashMap<Seq, Vec<(PagePath, Option<PagePath>)>> = HashMap::new();
        self.sql.all(
            "SELECT seq, path, moved_to FROM versions WHERE repo = ?1",
            params![self.key],
            |row| {
                let path = converted(row, "path", |path: String| path.parse())?;
                let moved_to =
                    converted(row, "moved_to", |to: Option<String>| to.map(PagePath::try_from).transpose())?;
                changes.entry(row.get("seq")?).or_default().push((path, moved_to));
                Ok(())
            },
        )?;
        let commits = self.sql.all(
            "SELECT seq, sha, author, email, time, message FROM commits WHERE repo = ?1 ORDER BY seq",
            params![self.key],
            |row| Ok((row.get("seq")?, read_commit(row)?)),
        )?;
        for (seq, Commit { sha, author, email, time, message, .. }) in &commits {
            let mut changed = changes.remove(seq).unwrap_or_default();
            // The same history then gives the same ids, whichever database it is in.
            changed.sort();
            let texts = changed.iter().map(|(path, _)| self.text_written(&path.to_string(), *sha));
            let texts = texts.collect::<Result<Vec<_>>>()?;
            let edits = changed.iter().zip(&texts).map(|((path, moved_to), text)| match text {
                Some(text) => Edit::Write { path, text },
                None => Edit::Remove { path, moved_to: moved_to.as_ref() },
            });
            let by = &Stamp { author: author.clone(), email: email.clone(), time: *time };
            archive.add(&NewCommit { by, message, former_id: Some(*sha), edits: edits.collect() })?;
        }
        Ok(commits.len())
    }

    /// Appends the commits of `history` that this repo lacks, under their own ids, and says how many.
    pub fn take_over(&self, history: &Ledger, left_out: &mut Vec<String>) -> Result<usize> {
        let query = "SELECT sha FROM commits WHERE repo = ?1 ORDER BY seq";
        let known: Vec<Sha> = self.sql.all(query, params![self.key], read_sha)?;
        if known.iter().zip(history.entries()).any(|(sha, entry)| *sha != entry.commit.sha) {
            return Err(ImportError::Diverged(self.id.clone()).into());
        }
        let (mut unfit, purges) = (Unfit::new(), self.purges()?);
        for (seq, entry) in (1..).zip(history.entries()).skip(known.len()) {
            let Commit { sha, author, email, time, message, .. } = &entry.commit;
            self.sql.queue(
                "INSERT INTO commits (repo, seq, sha, author, email, time, message) VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)",
                params![self.key, seq, sha.0, author, email, time.as_second(), purge::scrub(&purges, message).into_owned()],
            )?;
            // Removals go first, so that a rename which only changes case finds its name free.
            let (removals, writes): (Vec<_>, Vec<_>) =
                entry.changes.iter().partition(|change| change.blob.is_none());
            for change in removals.into_iter().chain(writes) {
                let reason = self.take_change(seq, change, history, &purges)?;
                unfit.extend(reason.map(|reason| (purge::scrub(&purges, &change.path).into_owned(), reason)));
            }
        }
        left_out.extend(unfit.into_iter().map(|(path, reason)| format!("{path} in {}: {reason}", self.id)));
        Ok(history.entries().len().saturating_sub(known.len()))
    }

    /// Stores the change without any purged secret, or gives the reason why a push of it would be refused.
    fn take_change(
        &self,
        seq: Seq,
        change: &Change,
        history: &Ledger,
        purges: &[Purge],
    ) -> Result<Option<String>> {
        let path: PagePath = match change.path.parse() {
            Ok(path) => path,
            Err(error) => return Ok(Some(error.to_string())),
        };
        let Some(blob) = change.blob else {
            if let Some(last) = self.current(&path)?.filter(|last| !last.is_removed) {
                let target = change.moved_to.as_ref().filter(|target| purge::find(purges, target).is_none());
                let moved_to = target.and_then(|target| target.parse().ok());
                self.add_version(seq, &path, last.hash, None, moved_to.as_ref())?;
            }
            return Ok(None);
        };
        if purge::find(purges, &change.path).is_some() {
            return Ok(Some("its name holds a purged secret".to_owned()));
        }
        let text = history.read(blob)?;
        if let Err(error) = check_content(&text) {
            return Ok(Some(error.to_string()));
        }
        if let Some(holder) = self.namesake(&path)?.filter(|holder| *holder != path) {
            return Ok(Some(format!("its name differs only in case from {holder}")));
        }
        let text = purge::scrub(purges, &text);
        self.add_version(seq, &path, ContentHash::of(&text), Some(&text), None).map(|()| None)
    }
}
