//! A git repository as the place where a team's pages live.

use std::cell::RefCell;
use std::path::Path;
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use ctx_pages::{PagePath, Sha, ShaPrefix};
use ctx_store::files::Lock;
use ctx_sync::accept::{self, Decision};
use ctx_sync::history::{self, Versions};
use ctx_sync::wire::{Commit, Diff, Evolution, PullQuery, PullReply, PushReply, PushRequest, Stamp};
use ctx_sync::{Remote, RemoteError, RemoteHistory};
use jiff::Timestamp;

use crate::mirror::Mirror;
use crate::process::Patience;
use crate::{Access, Edit, Error, GitAddress, Ledger, NewCommit, PagesRef, Result};

/// Each race that is lost means that a teammate's push landed, so this is only ever met in a stampede.
const MAX_RACES: u32 = 60;
/// How often to try again while another push holds the ref without having moved it.
const MAX_WAITS: u32 = 4;

/// Stands for the new commit's id, which git derives from what is decided.
const UNBORN: Sha = Sha([0xff; 20]);

const NETWORK_FAULTS: [&str; 7] = [
    "Could not resolve",
    "Connection refused",
    "Connection reset",
    "timed out",
    "Failed to connect",
    "is unreachable",
    "No route to host",
];
const SIGN_IN_FAULTS: [&str; 5] = [
    "could not read Username",
    "could not read Password",
    "Authentication failed",
    "Permission denied (",
    "Host key verification failed",
];

type Answer<T> = std::result::Result<T, RemoteError>;

/// Serves one command. Push and pull fetch each time; questions about history share one fetch.
pub struct GitRemote {
    mirror: Arc<Mirror>,
    within: Option<Duration>,
    ledger: RefCell<Option<Ledger>>,
}

impl GitRemote {
    /// The mirror is kept under `folder`. `within` bounds each call, for callers that would rather not wait:
    /// push and pull then fail, and history is told as it was last fetched while a fetch goes on behind.
    pub fn new(
        address: GitAddress,
        pages: PagesRef,
        access: Access,
        folder: &Path,
        within: Option<Duration>,
    ) -> GitRemote {
        let mirror = Arc::new(Mirror::new(address, pages, access, folder));
        GitRemote { mirror, within, ledger: RefCell::new(None) }
    }

    /// Asks the remote whether anyone has pushed pages to it.
    pub fn has_pages(&self) -> Answer<bool> {
        self.mirror.has_pages(self.patience()).map_err(|error| self.explain(error))
    }

    fn patience(&self) -> Patience {
        self.mirror.access.patience(self.within)
    }

    fn fetch(&self) -> Result<Ledger> {
        let patience = self.patience();
        self.mirror.fetch(patience, &self.mirror.lock(patience)?)
    }

    /// Over ssh a fetch takes longer than a reader will wait, so the next reader gets what it brings.
    fn fetch_or_recall(&self, within: Duration) -> Result<Ledger> {
        if self.mirror.was_slow_lately() {
            return Ok(self.mirror.last_known());
        }
        let (mirror, (sender, receiver)) = (Arc::clone(&self.mirror), mpsc::channel());
        thread::spawn(move || {
            let patience = mirror.access.patience(Some(Duration::from_secs(60)));
            sender.send(mirror.lock(patience).and_then(|lock| mirror.fetch(patience, &lock))).is_ok()
        });
        receiver.recv_timeout(within).unwrap_or_else(|_| {
            self.mirror.note_slow();
            Ok(self.mirror.last_known())
        })
    }

    fn ask<T>(&self, question: impl Fn(&Ledger) -> Result<T>) -> Answer<T> {
        let get = || self.within.map_or_else(|| self.fetch(), |within| self.fetch_or_recall(within));
        self.ask_of(self.ledger.take().map_or_else(get, Ok), question)
    }

    fn ask_of<T>(&self, ledger: Result<Ledger>, question: impl Fn(&Ledger) -> Result<T>) -> Answer<T> {
        let answer = |ledger: Ledger| question(self.ledger.borrow_mut().insert(ledger));
        // A question reads only the mirror, so a failure means that the mirror is damaged.
        let afresh = |_| {
            self.mirror.lock(self.patience()).and_then(|_lock| self.mirror.discard())?;
            answer(self.fetch()?)
        };
        ledger.and_then(|ledger| answer(ledger).or_else(afresh)).map_err(|error| self.explain(error))
    }

    fn resolve(&self, prefix: &ShaPrefix) -> Answer<Option<Sha>> {
        match self.ask(|ledger| Ok(ledger.starting_with(prefix)))?[..] {
            [] => Ok(None),
            [sha] => Ok(Some(sha)),
            _ => Err(RemoteError::AmbiguousCommit(prefix.clone())),
        }
    }

    /// Decides, commits and sends, and starts over whenever a teammate's push lands first.
    fn land(&self, request: &PushRequest) -> Result<PushReply> {
        let (mirror, patience) = (&self.mirror, self.patience());
        let lock = mirror.lock(patience)?;
        let mut ledger = mirror.fetch(patience, &lock)?;
        let (mut races, mut waits) = (0, 0);
        loop {
            let started = Instant::now();
            // Up to here only the mirror is used, so after a failure the next attempt gets a new one.
            let prepared = self.prepare(&ledger, request, &lock).inspect_err(|_| drop(mirror.discard()));
            let (reply, commit) = prepared?;
            let Some(sha) = commit else {
                self.ledger.replace(Some(ledger));
                return Ok(reply);
            };
            let refusal = match mirror.send(sha, patience, &lock) {
                Ok(()) => {
                    // The push has landed, whether or not the mirror can record that.
                    self.ledger.replace(mirror.read_up_to(Some(sha)).ok());
                    return Ok(reply);
                }
                Err(Error::Failed(words)) => words,
                Err(error) => return Err(error),
            };
            // Rivals who lost together must not come back together.
            let share = f64::from(ctx_store::random_bytes()[0]) / 255.0 * f64::from((races + waits).min(8));
            thread::sleep(started.elapsed().mul_f64(share).min(Duration::from_secs(3)));
            let base = std::mem::replace(&mut ledger, mirror.fetch(patience, &lock)?).tip();
            if ledger.has(sha) {
                self.ledger.replace(Some(ledger));
                return Ok(reply);
            } else if ledger.tip() != base && races < MAX_RACES {
                races += 1;
            } else if refusal.contains("cannot lock ref") && waits < MAX_WAITS {
                waits += 1;
            } else {
                return Err(Error::Failed(refusal));
            }
        }
    }

    /// The reply, and the commit that must land for it to be true.
    fn prepare(
        &self,
        ledger: &Ledger,
        request: &PushRequest,
        lock: &Lock,
    ) -> Result<(PushReply, Option<Sha>)> {
        let decision = accept::decide(ledger, request, UNBORN)?;
        if !decision.has_commit() {
            return Ok((decision.reply, None));
        }
        let (author, email) = (request.author_name.clone(), request.author_email.clone());
        let commit = NewCommit {
            by: &Stamp { author, email, time: Timestamp::now() },
            message: &decision.message(&request.message),
            former_id: None,
            edits: edits(&decision),
        };
        let sha = self.mirror.commit(ledger.tip(), &commit, lock)?;
        let mut reply = decision.reply;
        let pushed = reply.pushed.iter_mut().map(|pushed| &mut pushed.sha);
        let removed = reply.deleted.iter_mut().flatten().map(|gone| &mut gone.sha);
        pushed.chain(removed).chain(&mut reply.new_head).filter(|id| **id == UNBORN).for_each(|id| *id = sha);
        Ok((reply, Some(sha)))
    }

    fn explain(&self, error: Error) -> RemoteError {
        let (server, cause) = (self.mirror.address.to_string(), error.to_string());
        let says = |faults: &[&str]| faults.iter().any(|fault| cause.contains(fault));
        let advice = match error {
            Error::Stalled(_) | Error::Late => return RemoteError::Unreachable { server, cause },
            Error::Failed(_) if says(&NETWORK_FAULTS) => return RemoteError::Unreachable { server, cause },
            Error::Failed(_) if says(&SIGN_IN_FAULTS) => {
                "Without a terminal nobody can be asked for a password or about a host's key. Run `ctx pull` \
                 in one, and keep your credentials in ssh-agent or a git credential helper"
            }
            Error::Failed(_) => "Check the address with `ctx remote get`, and that you may push there",
            _ => "Nothing is lost",
        };
        RemoteError::Git { server, cause, advice }
    }
}

fn edits<'a>(decision: &'a Decision) -> Vec<Edit<'a>> {
    let removals = decision.removals.iter();
    let removals = removals.map(|gone| Edit::Remove { path: &gone.path, moved_to: gone.moved_to.as_ref() });
    let writes = decision.writes.iter().map(|write| Edit::Write { path: &write.path, text: &write.text });
    removals.chain(writes).collect()
}

impl Remote for GitRemote {
    fn id(&self) -> String {
        format!("{}#{}", self.mirror.address, self.mirror.pages.as_str())
    }

    fn push(&self, request: &PushRequest) -> Answer<PushReply> {
        self.land(request).map_err(|error| self.explain(error))
    }

    fn pull(&self, query: &PullQuery) -> Answer<PullReply> {
        let continued = self.ledger.take().filter(|_| query.after.is_some());
        self.ask_of(continued.map_or_else(|| self.fetch(), Ok), |ledger| ledger.pull(query))
    }

    fn history(&self, path: &PagePath, limit: usize) -> Answer<Vec<Commit>> {
        self.ask(|ledger| ledger.changes(path, None, limit))
    }

    fn version(&self, path: &PagePath, sha: &ShaPrefix) -> Answer<Option<String>> {
        let Some(sha) = self.resolve(sha)? else { return Ok(None) };
        self.ask(|ledger| history::text_at(ledger, path, sha))
    }
}

impl RemoteHistory for GitRemote {
    fn name(&self) -> String {
        self.mirror.address.to_string()
    }

    fn timeline(&self, limit: usize) -> Answer<Vec<Commit>> {
        self.ask(|ledger| {
            Ok(ledger.entries().iter().rev().take(limit).map(|entry| entry.commit.clone()).collect())
        })
    }

    fn diff(
        &self,
        path: &PagePath,
        from: Option<&ShaPrefix>,
        to: Option<&ShaPrefix>,
        blame: bool,
    ) -> Answer<Diff> {
        let end =
            |prefix: &ShaPrefix| self.resolve(prefix)?.ok_or_else(|| RemoteError::NoCommit(prefix.clone()));
        let (from, to) = (from.map(end).transpose()?, to.map(end).transpose()?);
        let diff = self.ask(|ledger| history::diff(ledger, path, from, to, blame))?;
        diff.ok_or_else(|| RemoteError::NoVersion(path.clone()))
    }

    fn evolution(&self, path: &PagePath, limit: usize, blame: bool) -> Answer<Evolution> {
        let evolution = self.ask(|ledger| history::evolution(ledger, path, limit, blame))?;
        evolution.ok_or_else(|| RemoteError::NoVersion(path.clone()))
    }
}
