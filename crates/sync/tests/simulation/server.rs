//! A remote in memory. It decides as the real server does.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::convert::Infallible;

use ctx_pages::purge::{self, Purge};
use ctx_pages::{ContentHash, PagePath, Sha, ShaPrefix};
use ctx_sync::accept::{self, Current, Snapshot};
use ctx_sync::wire::{Commit, PullFile, PullQuery, PullReply, PushReply, PushRequest, Stamp};
use ctx_sync::{Remote, RemoteError};

use super::chaos::{Chaos, Event, Plant};
use super::link::{Host, stamp};

struct Stored {
    text: Option<String>,
    hash: ContentHash,
    moved_to: Option<PagePath>,
}

#[derive(Default)]
struct Repo {
    commits: Vec<(Sha, BTreeMap<PagePath, Stored>)>,
    /// Never goes back, so that a restored server makes new ids.
    ids_used: u64,
    purges: Vec<Purge>,
}

impl Repo {
    fn latest(&self) -> BTreeMap<&PagePath, (usize, &Stored)> {
        let commits = self.commits.iter().enumerate();
        commits
            .flat_map(|(at, (_, changes))| changes.iter().map(move |(path, stored)| (path, (at, stored))))
            .collect()
    }

    fn position(&self, sha: Sha) -> Option<usize> {
        self.commits.iter().position(|(own, _)| *own == sha)
    }
}

impl Snapshot for Repo {
    type Error = Infallible;

    fn head(&self) -> Result<Option<Sha>, Infallible> {
        Ok(self.commits.last().map(|(sha, _)| *sha))
    }

    fn has_commit(&self, sha: Sha) -> Result<bool, Infallible> {
        Ok(self.position(sha).is_some())
    }

    fn current(&self, path: &PagePath) -> Result<Option<Current>, Infallible> {
        Ok(self.commits.iter().rev().find_map(|(sha, changes)| {
            let Stored { text, hash, moved_to } = changes.get(path)?;
            Some(Current {
                sha: *sha,
                hash: *hash,
                is_removed: text.is_none(),
                moved_to: moved_to.clone(),
                pushed_by: stamp(),
            })
        }))
    }

    fn text(&self, path: &PagePath, sha: Sha) -> Result<Option<String>, Infallible> {
        Ok(self.position(sha).and_then(|at| self.commits[at].1.get(path)?.text.clone()))
    }

    fn namesake(&self, _: &PagePath) -> Result<Option<PagePath>, Infallible> {
        Ok(None)
    }

    fn purged(&self) -> Result<Vec<Purge>, Infallible> {
        Ok(self.purges.clone())
    }
}

#[derive(Default)]
pub struct InMemory(RefCell<Repo>);

impl InMemory {
    /// As the real server does it: versions are rewritten in place, and the live ones committed again.
    pub fn purge(&self, purge: Purge) {
        let before = self.pages();
        let repo = &mut *self.0.borrow_mut();
        repo.purges.push(purge);
        let mut hashes = BTreeMap::new();
        for (path, stored) in repo.commits.iter_mut().flat_map(|(_, changes)| changes) {
            if let Some(text) = &mut stored.text {
                *text = purge::scrub(&repo.purges, text).into_owned();
                hashes.insert(path, ContentHash::of(text));
            }
            stored.hash = hashes[path];
        }
        let again = before.into_iter().filter_map(|(path, text)| {
            let clean = purge::scrub(&repo.purges, &text).into_owned();
            let hash = ContentHash::of(&clean);
            (clean != text).then_some((path, Stored { text: Some(clean), hash, moved_to: None }))
        });
        repo.ids_used += 1;
        repo.commits.push((format!("{:040x}", repo.ids_used).parse().unwrap(), again.collect()));
    }
}

impl Host for InMemory {
    fn connect<'a>(&'a self, _: usize, chaos: &'a Chaos) -> Box<dyn Remote + 'a> {
        Box::new(Connection { repo: &self.0, chaos })
    }

    fn pages(&self) -> BTreeMap<PagePath, String> {
        let repo = self.0.borrow();
        let latest = repo.latest().into_iter();
        latest.filter_map(|(path, (_, stored))| Some((path.clone(), stored.text.clone()?))).collect()
    }

    fn restore_backup(&self, chaos: &Chaos) {
        let commits = &mut self.0.borrow_mut().commits;
        commits.truncate(chaos.below(commits.len() + 1));
    }
}

struct Connection<'a> {
    repo: &'a RefCell<Repo>,
    chaos: &'a Chaos,
}

impl Connection<'_> {
    fn exchange<T>(&self, serve: impl FnOnce(&mut Repo) -> T) -> Result<T, RemoteError> {
        Ok(serve(&mut self.repo.borrow_mut()))
    }

    /// The request as a faulty server would read it.
    fn misread(&self, repo: &Repo, mut request: PushRequest) -> PushRequest {
        let current = |path: &str| repo.current(&path.parse().unwrap()).unwrap().map(|current| current.sha);
        match self.chaos.plant {
            Some(Plant::ServerIgnoresParent) => {
                request.files.iter_mut().for_each(|file| file.parent_sha = current(&file.path))
            }
            Some(Plant::RemovalIgnoresParent) => {
                request.deleted.iter_mut().for_each(|gone| gone.parent_sha = current(&gone.path))
            }
            Some(Plant::ServerIgnoresKnownHead) => request.known_head = None,
            _ => {}
        }
        request
    }
}

impl Remote for Connection<'_> {
    fn id(&self) -> String {
        "memory".into()
    }

    fn push(&self, request: &PushRequest) -> Result<PushReply, RemoteError> {
        self.exchange(|repo| {
            assert_eq!(purge::find(&repo.purges, &format!("{request:?}")), None, "a purged secret was sent");
            let request = self.misread(repo, request.clone());
            repo.ids_used += 1;
            let sha = format!("{:040x}", repo.ids_used).parse().unwrap();
            let Ok(decision) = accept::decide(repo, &request, sha);
            if decision.has_commit() {
                let writes = decision.writes.iter().map(|write| {
                    (
                        write.path.clone(),
                        Stored { text: Some(write.text.to_string()), hash: write.hash, moved_to: None },
                    )
                });
                let removals = decision.removals.iter().map(|gone| {
                    (
                        gone.path.clone(),
                        Stored { text: None, hash: gone.hash, moved_to: gone.moved_to.clone() },
                    )
                });
                let is_forgotten = self.chaos.plant == Some(Plant::ServerAcknowledgesBeforeStoring)
                    && self.chaos.strikes(Event::Crash);
                let changes: BTreeMap<_, _> = writes.chain(removals).filter(|_| !is_forgotten).collect();
                for (path, Stored { text, moved_to, .. }) in &changes {
                    let target = moved_to.as_ref().map(|target| &target.slug);
                    self.chaos
                        .tell(format!("    commit {}: {} {text:?} {target:?}", repo.ids_used, path.slug));
                }
                repo.commits.push((sha, changes));
            }
            decision.reply
        })
    }

    fn pull(&self, query: &PullQuery) -> Result<PullReply, RemoteError> {
        self.exchange(|repo| {
            let known = query.known_head.filter(|_| self.chaos.plant != Some(Plant::ServerIgnoresKnownHead));
            let reset = query.since.into_iter().chain(known).any(|sha| repo.position(sha).is_none());
            let since = query.since.filter(|_| !reset).and_then(|sha| repo.position(sha));
            let after = query.after.as_ref().filter(|_| !reset);
            let changed =
                repo.latest().into_iter().filter(|(_, (at, _))| since.is_none_or(|since| *at > since));
            let mut entries: Vec<_> =
                changed.map(|(path, (at, stored))| (format!("{at:08} {path}"), path, at, stored)).collect();
            entries.retain(|(key, ..)| after.is_none_or(|after| key > after));
            entries.sort_by(|first, second| first.0.cmp(&second.0));

            let batch = query.limit.unwrap_or(usize::MAX);
            let next = (entries.len() > batch).then(|| entries[batch - 1].0.clone());
            let mut reply = PullReply { new_head: repo.head().unwrap(), reset, next, ..PullReply::default() };
            if purge::are_news(&repo.purges, query.known_purge.as_deref()) {
                reply.purges = repo.purges.clone();
            }
            for (_, path, at, stored) in entries.into_iter().take(batch) {
                let sha = repo.commits[at].0;
                match stored.text.clone() {
                    Some(_)
                        if self.chaos.plant == Some(Plant::PullSkipsAPage)
                            && self.chaos.strikes(Event::Crash) => {}
                    Some(content) => {
                        reply.files.push(PullFile { path: path.to_string(), content, sha, pushed_by: None })
                    }
                    None => reply.deleted.push(accept::tombstone(
                        path,
                        sha,
                        Some(stored.hash),
                        stored.moved_to.as_ref(),
                    )),
                }
            }
            reply
        })
    }

    fn history(&self, path: &PagePath, limit: usize) -> Result<Vec<Commit>, RemoteError> {
        self.exchange(|repo| {
            let (mut name, mut history) = (path, Vec::new());
            for (sha, changes) in repo.commits.iter().rev() {
                let Some(stored) = changes.get(name) else { continue };
                let Stamp { author, email, time } = stamp();
                let (hash, removed) = (stored.text.is_some().then_some(stored.hash), stored.text.is_none());
                let former_path = (name != path).then(|| name.to_string());
                history.push(Commit {
                    sha: *sha,
                    author,
                    email,
                    time,
                    message: String::new(),
                    hash,
                    removed,
                    former_path,
                });
                let renamed =
                    changes.iter().find(|(_, other)| !removed && other.moved_to.as_ref() == Some(name));
                name = renamed.map_or(name, |(old, _)| old);
            }
            history.truncate(limit);
            history
        })
    }

    fn purges(&self, _: &str) -> Result<Vec<Purge>, RemoteError> {
        self.exchange(|repo| repo.purges.clone())
    }

    fn version(&self, path: &PagePath, sha: &ShaPrefix) -> Result<Option<String>, RemoteError> {
        self.exchange(|repo| repo.text(path, sha.as_str().parse().unwrap()).unwrap())
    }
}
