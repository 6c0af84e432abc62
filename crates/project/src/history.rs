//! The past of a page, from the remote.

use ctx_pages::diff::PageDiff;
use ctx_pages::{PagePath, ShaPrefix};
use ctx_store::{PageFiles, Stamp, SyncState, Version};
use ctx_sync::wire::{Commit, Diff, Evolution};
use ctx_sync::{Remote, RemoteError};

use crate::read::PageName;
use crate::{Error, Project, Result};

/// How far back a page's versions are listed.
pub const VERSION_DEPTH: usize = 1000;

#[derive(Debug, Clone, Default)]
pub struct DiffOptions {
    pub from: Option<ShaPrefix>,
    pub to: Option<ShaPrefix>,
    /// Compare with the file on this machine.
    pub local: bool,
    pub blame: bool,
}

impl Project {
    pub fn history(&self, name: &PageName, limit: usize) -> Result<(PagePath, Vec<Commit>)> {
        let (remote, path) = (self.remote()?, self.find_anywhere(name)?);
        let commits = remote.history(&path, limit)?;
        if commits.is_empty() { Err(Error::NoHistory(path)) } else { Ok((path, commits)) }
    }

    pub fn evolution(&self, name: &PageName, limit: usize, blame: bool) -> Result<Evolution> {
        let (remote, path) = (self.remote()?, self.find_anywhere(name)?);
        remote.evolution(&path, limit, blame).map_err(|error| no_history(error, path))
    }

    /// The page as of a commit.
    pub fn version(&self, name: &PageName, sha: &ShaPrefix) -> Result<(PagePath, Version)> {
        let (remote, path) = (self.remote()?, self.find_anywhere(name)?);
        // The side of a conflict that an agent is merging is here already, whatever the remote can serve.
        let rival = self.memory()?.record(&path)?.shown.map(|shown| shown.theirs);
        if let Some(rival) = rival.filter(|rival| sha.matches(rival.sha)) {
            return Ok((path, rival));
        }
        let commit = remote.history(&path, VERSION_DEPTH)?.into_iter().find(|commit| sha.matches(commit.sha));
        let Some(commit) = commit else { return Err(Error::NoSuchVersion(path)) };
        let text = old_text(&*remote, &path, sha)?;
        let pushed_by = Some(Stamp { author: commit.author, email: commit.email, time: commit.time });
        Ok((path, Version { sha: commit.sha, text, pushed_by }))
    }

    pub fn diff(&self, name: &PageName, options: &DiffOptions) -> Result<(PagePath, Diff)> {
        let path = self.find_anywhere(name)?;
        let diff = match (options.local, &options.from, &options.to) {
            (true, ..) => self.local_diff(&path, options)?,
            (_, None, None) => self
                .remote()?
                .diff(&path, None, None, options.blame)
                .map_err(|error| no_history(error, path.clone()))?,
            (_, from, to) => self.remote()?.diff(&path, from.as_ref(), to.as_ref(), options.blame)?,
        };
        Ok((path, diff))
    }

    /// The file against `from`, or against the version that it builds on, which needs no network.
    pub(crate) fn local_diff(&self, path: &PagePath, options: &DiffOptions) -> Result<Diff> {
        let tracked = self.sync_state()?.page_shas.get(path).copied();
        let from = options.from.clone().or(tracked.map(ShaPrefix::from));
        let kept = self.base_of(path).filter(|base| options.from.is_none() && Some(base.sha) == tracked);
        let before = match (kept, &from) {
            (Some(base), _) => base.text,
            (None, Some(sha)) => old_text(&*self.remote()?, path, sha)?,
            (None, None) => String::new(),
        };
        let after = self.page_files()?.read(path)?.map(|page| page.text).unwrap_or_default();
        let mut diff = Diff::new(tracked, None, PageDiff::between(&before, &after));
        if let Some(from) = from.filter(|_| options.blame || options.from.is_some()) {
            let at_base = self.remote()?.diff(path, None, Some(&from), options.blame)?;
            diff.from_sha = at_base.to_sha;
            for part in diff.preamble.iter_mut().chain(&mut diff.sections) {
                let heading = part.change.old_heading.as_ref().unwrap_or(&part.change.heading);
                let same = at_base.parts().find(|old| old.change.heading == *heading);
                part.introduced_by = same.and_then(|old| old.introduced_by.clone());
            }
        }
        Ok(diff)
    }

    /// Finds a page that is here, that was here, or that only the remote has.
    pub(crate) fn find_anywhere(&self, name: &PageName) -> Result<PagePath> {
        let mut found = name.find(PageFiles::open(&self.layout)?.paths());
        if let Err(Error::NoSuchPage { .. }) = found {
            let remembered = self.memory().and_then(|memory| Ok(memory.paths()?)).unwrap_or_default();
            found = name.find(remembered.iter().chain(SyncState::load(&self.layout)?.tombstones.keys()));
        }
        let (Err(Error::NoSuchPage { .. }), Ok(remote)) = (&found, self.remote()) else { return found };
        let mut on_remote = Vec::new();
        for path in name.candidates()? {
            if !remote.history(&path, 1)?.is_empty() {
                on_remote.push(path);
            }
        }
        if on_remote.is_empty() { found } else { name.find(on_remote.iter()) }
    }
}

/// The page as of a commit.
pub(crate) fn old_text(remote: &dyn Remote, path: &PagePath, sha: &ShaPrefix) -> Result<String> {
    if let Some(text) = remote.version(path, sha)? {
        return Ok(text);
    }
    // Contexo's server lists versions, without hashes, and has no route that gives one.
    let is_withheld = |commit: &Commit| sha.matches(commit.sha) && commit.hash.is_none() && !commit.removed;
    Err(match remote.history(path, VERSION_DEPTH)?.iter().any(is_withheld) {
        true => Error::NoOldVersions(path.clone()),
        false => Error::NoSuchVersion(path.clone()),
    })
}

fn no_history(error: RemoteError, path: PagePath) -> Error {
    if error.is_not_found() { Error::NoHistory(path) } else { error.into() }
}
