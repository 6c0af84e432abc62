//! Reads and rewrites a file that belongs to another program.

use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use ctx_agents::wiring::{Companion, Document, Flaw, Reach, Site, Syntax, Undo};
use ctx_store::{IoContext, files};

use super::record::Record;
use super::{Error, Result};

const LOCK_PATIENCE: Duration = Duration::from_secs(5);
const LOCK_POLL: Duration = Duration::from_millis(20);
/// The holder of a lock touches it every few seconds, so one this old was left by a crash.
const LOCK_STALE_AFTER: Duration = Duration::from_secs(10);
const MOST_LINKS: usize = 40;

pub struct ConfigFile<'a> {
    path: &'a Path,
    syntax: Syntax,
    lock: Option<&'a Path>,
    /// Whether a new file is for its owner's eyes only.
    is_private: bool,
}

impl<'a> ConfigFile<'a> {
    pub fn of(site: &'a Site) -> ConfigFile<'a> {
        ConfigFile {
            path: &site.file,
            syntax: site.syntax,
            lock: site.lock.as_deref(),
            is_private: site.reach != Reach::Shared,
        }
    }

    pub fn with(companion: &'a Companion) -> ConfigFile<'a> {
        ConfigFile { is_private: true, ..ConfigFile::at(&companion.file, companion.syntax) }
    }

    pub fn at(path: &'a Path, syntax: Syntax) -> ConfigFile<'a> {
        ConfigFile { path, syntax, lock: None, is_private: false }
    }

    /// Looks at the file. One that does not exist looks empty.
    pub fn inspect<T>(&self, look: impl FnOnce(&Document) -> Result<T, Flaw>) -> Result<T> {
        let bytes = self.read()?;
        Document::open(bytes.as_deref(), self.syntax, Undo::default())
            .and_then(|it| look(&it))
            .map_err(|flaw| self.flawed(flaw))
    }

    /// Applies `change`, and says whether that changed any byte. If not, nothing is touched.
    pub fn edit(
        &self,
        record: &mut Record,
        change: impl Fn(&mut Document) -> Result<(), Flaw>,
    ) -> Result<bool> {
        let undo = record.undo.get(self.path).cloned().unwrap_or_default();
        let plan = |bytes: Option<&[u8]>| {
            let mut document =
                Document::open(bytes, self.syntax, undo.clone()).map_err(|flaw| self.flawed(flaw))?;
            change(&mut document).map_err(|flaw| self.flawed(flaw))?;
            Ok::<_, Error>(document.close())
        };
        let before = self.read()?;
        let mut after = plan(before.as_deref())?;
        if after.0 == before {
            return Ok(false);
        }

        let target = link_target(self.path);
        if fs::metadata(&target).is_ok_and(|file| file.permissions().readonly()) {
            return Err(Error::ReadOnly { path: self.path.to_owned() });
        }
        create_folders(&target, record)?;
        // Planning came first so that the agent waits only for the write, unless it has just saved.
        let lock = self.lock.map(AgentLock::acquire).transpose()?;
        let latest = self.read()?;
        if latest != before {
            after = plan(latest.as_deref())?;
        }
        let (bytes, undo) = after;
        match &bytes {
            Some(bytes) => self.write(&target, bytes, record)?,
            None => files::remove(&target)?,
        }
        drop(lock);
        if bytes.is_none() {
            remove_created_folders(&target, record);
        }
        record.undo.insert(self.path.to_owned(), undo);
        Ok(true)
    }

    fn read(&self) -> Result<Option<Vec<u8>>> {
        match fs::metadata(self.path) {
            // A device or a pipe, which a cloned repository can link to, may never end.
            Ok(file) if !file.is_file() => {
                Ok(Err(std::io::Error::other("not a file")).during("read", self.path)?)
            }
            // A plain file in the folder's place, such as the `.codex` that Codex's sandbox leaves.
            Err(error) if error.kind() == ErrorKind::NotADirectory => Ok(None),
            _ => Ok(files::read(self.path)?),
        }
    }

    fn write(&self, target: &Path, bytes: &[u8], record: &mut Record) -> Result<()> {
        if !target.exists() {
            record.created.insert(target.to_owned());
            if !self.is_private {
                // The replacement keeps the ordinary mode that this gives it.
                File::create_new(target).during("create", target)?;
            }
        }
        Ok(files::write(target, bytes)?)
    }

    fn flawed(&self, flaw: Flaw) -> Error {
        Error::Flawed { path: self.path.to_owned(), flaw }
    }
}

/// The file that a link leads to, even if it does not exist, so that the link itself is never replaced.
fn link_target(path: &Path) -> PathBuf {
    let follow = |link: &PathBuf| Some(link.parent()?.join(fs::read_link(link).ok()?));
    let chain = std::iter::successors(Some(path.to_owned()), follow);
    chain.take(MOST_LINKS).last().unwrap_or_else(|| path.to_owned())
}

fn create_folders(file: &Path, record: &mut Record) -> Result<()> {
    let missing: Vec<_> = file.ancestors().skip(1).take_while(|folder| !folder.is_dir()).collect();
    for folder in missing.into_iter().rev() {
        fs::create_dir(folder).during("create", folder)?;
        record.created.insert(folder.to_owned());
    }
    Ok(())
}

fn remove_created_folders(file: &Path, record: &Record) {
    for folder in file.ancestors().skip(1) {
        // Removing fails for a folder that somebody else has put something in, which should stay.
        if !record.created.contains(folder) || fs::remove_dir(folder).is_err() {
            break;
        }
    }
}

/// The lock that an agent takes around its own saves: a folder that exists while it is held.
struct AgentLock<'a>(&'a Path);

impl<'a> AgentLock<'a> {
    fn acquire(path: &'a Path) -> Result<AgentLock<'a>> {
        let started = Instant::now();
        while let Err(error) = fs::create_dir(path) {
            if error.kind() != ErrorKind::AlreadyExists {
                return Ok(Err(error).during("create", path)?);
            }
            let age =
                fs::metadata(path).and_then(|lock| lock.modified()).ok().and_then(|at| at.elapsed().ok());
            if age.is_some_and(|age| age > LOCK_STALE_AFTER) && fs::remove_dir(path).is_ok() {
                continue;
            }
            if started.elapsed() > LOCK_PATIENCE {
                return Err(Error::Locked { lock: path.to_owned() });
            }
            std::thread::sleep(LOCK_POLL);
        }
        Ok(AgentLock(path))
    }
}

impl Drop for AgentLock<'_> {
    fn drop(&mut self) {
        // If this fails the lock goes stale, and the agent takes it over.
        let _ = fs::remove_dir(self.0);
    }
}
