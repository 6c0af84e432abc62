//! Finds a project's store and names the files in it.

use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::brought::is_brought;
use crate::files::Lock;
use crate::{Checkout, Error, IoContext, Result, platform};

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
