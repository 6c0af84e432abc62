//! Finds a project's store and names the files in it.
//!
//! Hooks come through here on every turn, so git's two small pointer files are read directly
//! instead of running git.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::brought::is_brought;
use crate::files::Lock;
use crate::{Error, IoContext, Result, platform};

pub const STORE_FOLDER: &str = ".contexo";

/// What ctx reaches through a link that the user made. It opens no other file in the store through one.
const LINKABLE: [&str; 12] = [
    "config.json",
    ".sync",
    ".sync/fences",
    ".sync/state.json",
    "raw",
    "raw/sessions",
    "raw/sessions/_pending",
    "raw/sessions/_pending/_archive",
    "wiki",
    "wiki/analyses",
    "wiki/concepts",
    "wiki/entities",
];

/// The git checkout around a folder.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Checkout {
    /// The top of this working tree.
    pub top: PathBuf,
    /// The top of the main working tree, which is `top` unless this is a linked worktree.
    /// The worktrees of a bare repository have none, so the repository's own folder stands in.
    pub main: PathBuf,
    /// The `.git` folder that all worktrees share.
    pub git_dir: PathBuf,
}

impl Checkout {
    /// The nearest checkout at or above `folder`, which must be absolute.
    pub fn around(folder: &Path) -> Option<Checkout> {
        folder.ancestors().find_map(Checkout::at)
    }

    fn at(top: &Path) -> Option<Checkout> {
        let dot_git = top.join(".git");
        let checkout =
            |main: &Path, git_dir| Checkout { top: top.to_owned(), main: main.to_owned(), git_dir };
        if fs::metadata(&dot_git).ok()?.is_dir() {
            return Some(checkout(top, dot_git));
        }
        let own_dir = top.join(pointed_to(&dot_git)?);
        // A submodule has a pointer file too, but no common folder.
        let Ok(common) = fs::read_to_string(own_dir.join("commondir")) else {
            return Some(checkout(top, own_dir));
        };
        let git_dir = dunce::canonicalize(own_dir.join(common.trim())).ok()?;
        let main = if git_dir.ends_with(".git") { git_dir.parent()? } else { &git_dir };
        Some(checkout(main, git_dir.clone()))
    }

    /// The folder in which git keeps this working tree's own state.
    pub fn own_git_dir(&self) -> PathBuf {
        let dot_git = self.top.join(".git");
        pointed_to(&dot_git).map_or(dot_git, |folder| self.top.join(folder))
    }

    /// The branch that is checked out. A repository that keeps its references in tables names none here.
    pub fn branch(&self) -> Option<String> {
        let head = fs::read_to_string(self.own_git_dir().join("HEAD")).ok()?;
        head.trim().strip_prefix("ref: refs/heads/").filter(|name| *name != ".invalid").map(str::to_owned)
    }

    /// The folder of the main working tree that corresponds to `folder`.
    pub fn in_main(&self, folder: &Path) -> PathBuf {
        let mut mapped = self.main.clone();
        mapped.extend(folder.strip_prefix(&self.top).into_iter().flatten());
        mapped
    }
}

/// The folder that a `.git` file names.
fn pointed_to(dot_git: &Path) -> Option<PathBuf> {
    Some(fs::read_to_string(dot_git).ok()?.strip_prefix("gitdir:")?.trim().into())
}

/// Where one project's files are.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Layout {
    root: PathBuf,
    store: PathBuf,
}

impl Layout {
    /// The layout of a project at exactly `root`, whether or not its store exists.
    pub fn at(root: &Path) -> Layout {
        Layout { root: root.to_owned(), store: root.join(STORE_FOLDER) }
    }

    /// The nearest store at or above `start`, if it is safe to use.
    pub fn find(start: &Path) -> Option<Layout> {
        Layout::nearest(start).filter(|layout| layout.check_links().is_ok())
    }

    /// Refuses a store with a link that came with the repository. Git is run only if there is a link.
    pub fn check_links(&self) -> Result<()> {
        let mut paths = [self.store.clone()].into_iter().chain(LINKABLE.map(|name| self.store.join(name)));
        let link = paths.find(|path| path.is_symlink() && is_brought(path));
        link.map_or(Ok(()), |link| Err(Error::BroughtLink(link)))
    }

    /// The nearest store, not yet checked. A linked worktree finds the main checkout's.
    pub fn nearest(start: &Path) -> Option<Layout> {
        let start = dunce::canonicalize(start).or_else(|_| std::path::absolute(start)).ok()?;
        let nearest = |from: &Path| from.ancestors().map(Layout::at).find(|layout| layout.store.is_dir());
        let worktree = Checkout::around(&start).filter(|checkout| checkout.main != checkout.top);
        worktree.and_then(|checkout| nearest(&checkout.in_main(&start))).or_else(|| nearest(&start))
    }

    /// The folder that holds the store.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// The `.contexo` folder.
    pub fn store(&self) -> &Path {
        &self.store
    }

    pub fn config_file(&self) -> PathBuf {
        self.store.join("config.json")
    }

    pub fn pause_file(&self) -> PathBuf {
        self.store.join("paused")
    }

    /// Whether ctx is switched off for the project. This is one system call.
    pub fn is_paused(&self) -> bool {
        self.pause_file().exists()
    }

    pub fn sync_dir(&self) -> PathBuf {
        self.store.join(".sync")
    }

    /// Takes one of the store's locks.
    pub fn lock(&self, name: &str, patience: Duration) -> Result<Lock> {
        let folder = self.sync_dir();
        // Not recursive, so that a store which has been deleted stays deleted.
        if !folder.is_dir()
            && let Err(cause) = platform::private_dir().create(&folder)
            && !folder.is_dir()
        {
            return Err(cause).during("create", &folder);
        }
        Lock::acquire(&folder.join(format!("{name}.lock")), patience)
    }

    pub fn pending_dir(&self) -> PathBuf {
        self.store.join("raw").join("sessions").join("_pending")
    }
}
