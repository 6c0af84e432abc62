//! This machine's copy of a git remote's pages. It is only a cache: if it is damaged, it is fetched again.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use ctx_pages::{ContentHash, Sha};
use ctx_store::IoContext;
use ctx_store::files::{self, Lock, if_present};

use crate::process::{self, Patience};
use crate::repository::Repository;
use crate::stream::Stream;
use crate::{Access, Error, GitAddress, Ledger, NewCommit, PagesRef, Result, log};

const FETCHED: &str = "refs/mirror/fetched";
const OUTGOING: &str = "refs/mirror/outgoing";

/// What `git log` has said so far, so that only new commits are compared. The name carries its format.
const KNOWN_LOG: &str = "ctx-log.v1";
/// Touched when a reader gave up waiting for a fetch.
const SLOW_MARK: &str = "ctx-slow";
const SLOW_PAUSE: Duration = Duration::from_secs(60);
const LOCK_PATIENCE: Duration = Duration::from_secs(45);

pub(crate) struct Mirror {
    pub address: GitAddress,
    pub pages: PagesRef,
    pub access: Access,
    parent: PathBuf,
    repository: Repository,
    settings: OnceLock<Vec<(String, String)>>,
}

impl Mirror {
    pub fn new(address: GitAddress, pages: PagesRef, access: Access, parent: &Path) -> Mirror {
        let name = hex::encode(ContentHash::of(&format!("{address} {}", pages.as_str())).0);
        let repository = Repository::at(&parent.join(name), &access.variables);
        Mirror { address, pages, access, parent: parent.to_owned(), repository, settings: OnceLock::new() }
    }

    /// Held by whoever fetches or sends.
    pub fn lock(&self, patience: Patience) -> Result<Lock> {
        files::create_private_dir(&self.parent)?;
        let left = patience.deadline.saturating_duration_since(Instant::now());
        Ok(Lock::acquire(&self.repository.git_dir.with_extension("lock"), left.min(LOCK_PATIENCE))?)
    }

    /// The remote's history as it is now.
    pub fn fetch(&self, patience: Patience, _: &Lock) -> Result<Ledger> {
        match self.fetch_once(patience) {
            Err(Error::Failed(_) | Error::Unreadable) if !self.is_sound() => {
                self.discard()?;
                self.fetch_once(patience)
            }
            outcome => outcome,
        }
    }

    fn fetch_once(&self, patience: Patience) -> Result<Ledger> {
        if !self.file("HEAD").exists() {
            self.repository.create()?;
        }
        // A git that was killed leaves these behind.
        for name in [FETCHED, OUTGOING] {
            files::remove(&self.file(name).with_extension("lock"))?;
        }
        // Only a pattern makes the lack of the ref no error, and only a kept pack shows its progress.
        let refspec = format!("+{}*:{FETCHED}*", self.pages.as_str());
        let mut git = self.connected(patience);
        git.args([
            "-c",
            "fetch.unpackLimit=1",
            "-c",
            "fetch.pruneTags=false",
            "fetch",
            "--progress",
            "--prune",
        ]);
        git.args(["--no-tags", "--no-recurse-submodules", "--no-write-fetch-head"]);
        process::watched(git.args(["--", &self.address.url(), &refspec]), patience)?;
        self.read_up_to(self.repository.tip(FETCHED)?)
    }

    /// Makes a commit on top of `base`, here only.
    pub fn commit(&self, base: Option<Sha>, commit: &NewCommit, _: &Lock) -> Result<Sha> {
        let mut stream = Stream::open(&self.repository, OUTGOING, base)?;
        let added = stream.add(commit);
        let sha = stream.finish()?;
        added?;
        sha.ok_or(Error::Unreadable)
    }

    /// The remote takes the commit only if it follows the remote's last.
    pub fn send(&self, sha: Sha, patience: Patience, _: &Lock) -> Result<()> {
        let mut git = self.connected(patience);
        git.args(["-c", "push.pushOption=", "push", "--progress", "--no-verify", "--no-follow-tags"]);
        git.args(["--no-signed", "--no-recurse-submodules", "--", &self.address.url()]);
        process::watched(git.arg(format!("{sha}:{}", self.pages.as_str())), patience).map(drop)
    }

    /// Whether the remote has pages. Nothing is fetched.
    pub fn has_pages(&self, patience: Patience) -> Result<bool> {
        let mut git = process::git(&self.access.variables);
        self.access.connect(&mut git, &self.address, Vec::new(), patience);
        git.args(["ls-remote", "--", &self.address.url(), self.pages.as_str()]);
        Ok(!process::watched(&mut git, patience)?.is_empty())
    }

    /// The history up to `tip`, which is remembered for the next time.
    pub fn read_up_to(&self, tip: Option<Sha>) -> Result<Ledger> {
        let (mut known, mut entries) = self.known_log();
        let last = entries.last().map(|entry| entry.commit.sha);
        if last != tip {
            let news = tip.filter(|_| last.is_some()).and_then(|tip| self.repository.log(last, tip).ok());
            let news = news.unwrap_or_default();
            let added = log::parse(&news)?;
            if added.first().is_some_and(|first| first.parent == last) {
                known.extend(news);
                entries.extend(added);
            } else {
                known = tip.map(|tip| self.repository.log(None, tip)).transpose()?.unwrap_or_default();
                entries = log::parse(&known)?;
            }
            files::write(&self.file(KNOWN_LOG), &known)?;
        }
        Ok(Ledger::new(self.repository.clone(), entries))
    }

    /// The history as it was last fetched or sent.
    pub fn last_known(&self) -> Ledger {
        Ledger::new(self.repository.clone(), self.known_log().1)
    }

    pub fn was_slow_lately(&self) -> bool {
        let marked = fs::metadata(self.file(SLOW_MARK)).and_then(|mark| mark.modified());
        marked.is_ok_and(|time| time.elapsed().is_ok_and(|age| age < SLOW_PAUSE))
    }

    pub fn note_slow(&self) {
        // Without the mark, the next reader only waits as this one did.
        let _ = fs::write(self.file(SLOW_MARK), "\n");
    }

    pub fn discard(&self) -> Result<()> {
        let folder = &self.repository.git_dir;
        Ok(if_present(fs::remove_dir_all(folder)).map(drop).during("remove", folder)?)
    }

    fn is_sound(&self) -> bool {
        self.repository.run(&["rev-list", "--objects", "--quiet", "--all"]).is_ok()
    }

    fn known_log(&self) -> (Vec<u8>, Vec<log::Entry>) {
        let known = fs::read(self.file(KNOWN_LOG)).unwrap_or_default();
        log::parse(&known).map(|entries| (known, entries)).unwrap_or_default()
    }

    fn connected(&self, patience: Patience) -> Command {
        let git_dir = &self.repository.git_dir;
        let settings = self.settings.get_or_init(|| self.access.missing_from(git_dir));
        let mut git = process::git(&self.access.variables);
        self.access.connect(git.arg("--git-dir").arg(git_dir), &self.address, settings.clone(), patience);
        git
    }

    fn file(&self, name: &str) -> PathBuf {
        self.repository.git_dir.join(name)
    }
}
