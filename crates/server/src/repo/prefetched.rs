//! What a group of pushes will ask about a repo, fetched in a few round trips however many files they have.
//!
//! It is only a cache. What it lacks, or forgot when a push changed it, is asked of the database.

use std::collections::{HashMap, HashSet};
use std::hash::Hash;

use ctx_pages::purge::Purge;
use ctx_pages::{PagePath, Sha};
use ctx_sync::accept::{Current, Decision, Snapshot};
use ctx_sync::wire::PushRequest;

use super::Repo;
use super::commits::{SEQ_OF, Seq};
use super::push::{CURRENT, NAMESAKE, read_current, read_namesake};
use crate::db::{Param, Row, ToParam};
use crate::{Error, Result};

pub struct Prefetched {
    head: Option<(Seq, Sha)>,
    commits: HashMap<Sha, Option<()>>,
    pages: HashMap<PagePath, Option<Current>>,
    /// By folded path.
    names: HashMap<String, Option<PagePath>>,
    pub purges: Vec<Purge>,
}

impl Prefetched {
    pub fn new(repo: &Repo, requests: &[&PushRequest]) -> Result<Prefetched> {
        let head = repo.latest_commit()?;
        let known_heads = requests.iter().filter_map(|request| request.known_head);
        let commits = fetch(repo, SEQ_OF, known_heads, |sha| sha.0.to_param().into_owned(), |_| Ok(()))?;
        let written = requests.iter().flat_map(|request| &request.files).map(|file| &file.path);
        let removed = requests.iter().flat_map(|request| &request.deleted).map(|removal| &removal.path);
        let paths = written.chain(removed).filter_map(|path| path.parse::<PagePath>().ok());
        let pages = fetch(repo, CURRENT, paths, text_param, read_current)?;
        let vacant = pages.iter().filter(|(_, page)| page.as_ref().is_none_or(|page| page.is_removed));
        let names = fetch(repo, NAMESAKE, vacant.map(|(path, _)| path.folded()), text_param, read_namesake)?;
        Ok(Prefetched { head, commits, pages, names, purges: repo.purges()? })
    }

    /// Notes that `decision` lands as `sha`, and returns that commit's place.
    pub fn advance(&mut self, sha: Sha, decision: &Decision) -> Seq {
        let removed = decision.removals.iter().map(|removal| &removal.path);
        for path in decision.writes.iter().map(|write| &write.path).chain(removed) {
            self.pages.remove(path);
            self.names.remove(&path.folded());
        }
        let seq = self.head.map_or(1, |(seq, _)| seq + 1);
        self.head = Some((seq, sha));
        seq
    }
}

/// Runs `query`, whose parameters are the repo and a key, for each key.
fn fetch<K: Eq + Hash, T>(
    repo: &Repo,
    query: &str,
    keys: impl Iterator<Item = K>,
    param: impl Fn(&K) -> Param<'static>,
    read: impl FnMut(&Row) -> Result<T>,
) -> Result<HashMap<K, Option<T>>> {
    let keys: HashSet<K> = keys.collect();
    let lists: Vec<_> = keys.iter().map(|key| vec![repo.key.to_param(), param(key)]).collect();
    Ok(keys.into_iter().zip(repo.sql.first_of_each(query, &lists, read)?).collect())
}

fn text_param(key: &impl ToString) -> Param<'static> {
    Param::Text(Some(key.to_string().into()))
}

/// A repo, read through the cache.
pub struct Cached<'a>(pub &'a Repo<'a>, pub &'a Prefetched);

impl Snapshot for Cached<'_> {
    type Error = Error;

    fn head(&self) -> Result<Option<Sha>> {
        Ok(self.1.head.map(|(_, sha)| sha))
    }

    fn has_commit(&self, sha: Sha) -> Result<bool> {
        self.1.commits.get(&sha).map_or_else(|| self.0.has_commit(sha), |found| Ok(found.is_some()))
    }

    fn current(&self, path: &PagePath) -> Result<Option<Current>> {
        self.1.pages.get(path).cloned().map_or_else(|| self.0.current(path), Ok)
    }

    fn text(&self, path: &PagePath, sha: Sha) -> Result<Option<String>> {
        self.0.text(path, sha)
    }

    fn version_at(&self, path: &PagePath, sha: Sha) -> Result<Option<Sha>> {
        self.0.version_at(path, sha)
    }

    fn purged(&self) -> Result<Vec<Purge>> {
        Ok(self.1.purges.clone())
    }

    fn namesake(&self, path: &PagePath) -> Result<Option<PagePath>> {
        self.1.names.get(&path.folded()).cloned().map_or_else(|| self.0.namesake(path), Ok)
    }
}
