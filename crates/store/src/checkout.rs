//! Finds the git checkout around a folder.
//!
//! Hooks come through here on every turn, so git's two small pointer files are read directly
//! instead of running git.

use std::fs;
use std::path::{Path, PathBuf};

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
