//! Names the running binary for a config file, and tells what a name found in one would run.

use std::env;
use std::env::consts::EXE_EXTENSION;
use std::ffi::OsString;
use std::fs;
use std::path::{Component, Path, PathBuf};

use ctx_agents::wiring::command::{BARE_NAME, is_named_ctx};
use ctx_store::{IoContext, UserDirs, files};
use serde::Serialize;

/// Every build of ctx holds these bytes, because it searches for them. Asking a program for its
/// version instead would run whatever a cloned repository's settings name.
const SIGNATURE: &[u8] = b"This program is ctx, from the package ctx-memory.";

/// From best to worst.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Runs {
    ThisProgram,
    /// Another copy or version of this ctx.
    AnotherCopy,
    AnotherTool,
    Nothing,
}

impl Runs {
    pub fn in_words(self) -> &'static str {
        match self {
            Runs::ThisProgram => "runs this program",
            Runs::AnotherCopy => "runs another copy of ctx",
            Runs::AnotherTool => "runs another tool, not this ctx",
            Runs::Nothing => "runs nothing: no such program",
        }
    }

    pub fn is_ctx(self) -> bool {
        matches!(self, Runs::ThisProgram | Runs::AnotherCopy)
    }
}

#[derive(Debug)]
pub struct Programs {
    /// The running binary, by the absolute path that is likeliest to outlast an upgrade.
    pub own: PathBuf,
    /// Where it runs from, if that is a cache which may be emptied. `own` is then the place for a copy.
    cached: Option<PathBuf>,
    /// PATH without its relative folders, which mean something else wherever an agent is started.
    search_path: OsString,
    home: PathBuf,
}

impl Programs {
    /// `running` has its links resolved, which turns a package manager's stable link into a versioned
    /// path. So a name on PATH, or the one that the user typed, is preferred when it is the same file.
    pub fn new(
        running: PathBuf,
        called_as: Option<PathBuf>,
        search_path: OsString,
        dirs: &UserDirs,
    ) -> Programs {
        let folders = env::split_paths(&search_path).filter(|folder| folder.is_absolute());
        let folders: Vec<_> = folders.collect();
        let search_path = env::join_paths(&folders).unwrap_or_default();
        let on_path = |name: &Path| which::which_in_all(name.to_owned(), Some(search_path.clone()), "");
        let names = [Some(PathBuf::from(BARE_NAME)), called_as.clone()].into_iter().flatten();
        let found = names.filter_map(|name| on_path(&name).ok()).flatten().filter(|path| path.is_absolute());
        let mut candidates = found.chain(called_as.as_deref().and_then(absolute));
        let found = candidates.find(|path| is_same(path, &running)).unwrap_or(running);
        let (own, cached) = match is_cached(files::folder_of(&found)) {
            true => (dirs.data.join("bin").join(BARE_NAME).with_extension(EXE_EXTENSION), Some(found)),
            false => (found, None),
        };
        let search_path =
            env::join_paths(folders.iter().filter(|folder| !is_cached(folder))).unwrap_or_default();
        Programs { own, cached, search_path, home: dirs.home.clone() }
    }

    /// Sees to it that `own` is this program.
    pub fn keep_own(&self) -> ctx_store::Result<()> {
        let Some(cached) = &self.cached else { return Ok(()) };
        // Windows would not let a copy be replaced while an agent runs it.
        if files::read(&self.own)? == files::read(cached)? {
            return Ok(());
        }
        files::create_private_dir(files::folder_of(&self.own))?;
        let staged = self.own.with_extension("new");
        let copy = fs::copy(cached, &staged).and_then(|_| fs::rename(&staged, &self.own));
        copy.during("write", &self.own)
    }

    /// The bare name if it means this binary in any shell, else the absolute path.
    pub fn shortest_name(&self) -> &Path {
        let is_always_on_path = python_environment(files::folder_of(&self.own)).is_none();
        match self.resolve(BARE_NAME) {
            Runs::ThisProgram if is_always_on_path => Path::new(BARE_NAME),
            _ => &self.own,
        }
    }

    pub fn locate(&self, program: &str) -> Option<PathBuf> {
        let in_home = ["~/", "$HOME/", "${HOME}/"].iter().find_map(|prefix| program.strip_prefix(prefix));
        let program = in_home.map_or_else(|| program.into(), |rest| self.home.join(rest));
        which::which_in(program, Some(&self.search_path), &self.home).ok()
    }

    pub fn resolve(&self, program: &str) -> Runs {
        let is_signed =
            |path| fs::read(path).is_ok_and(|bytes| memchr::memmem::find(&bytes, SIGNATURE).is_some());
        match self.locate(program) {
            None => Runs::Nothing,
            Some(path) if is_same(&path, &self.own) => Runs::ThisProgram,
            Some(path) if is_named_ctx(program) && is_signed(path.clone()) => Runs::AnotherCopy,
            Some(_) => Runs::AnotherTool,
        }
    }
}

pub fn is_same(one: &Path, other: &Path) -> bool {
    one == other || same_file::is_same_file(one, other).unwrap_or(false)
}

/// The virtual environment whose programs are in `folder`. They are on PATH only while it is active.
fn python_environment(folder: &Path) -> Option<&Path> {
    folder.parent().filter(|top| top.join("pyvenv.cfg").is_file())
}

/// Whether `uvx` or `pipx run` made this folder of programs. An environment may carry the tag itself and last.
fn is_cached(folder: &Path) -> bool {
    python_environment(folder)
        .is_some_and(|top| top.ancestors().skip(1).any(|up| up.join("CACHEDIR.TAG").is_file()))
}

/// `path` from the root, with links resolved only as far as is needed to be rid of `..`.
fn absolute(path: &Path) -> Option<PathBuf> {
    let path = std::path::absolute(path).ok()?;
    match path.ancestors().find(|folder| folder.ends_with(Component::ParentDir)) {
        Some(climb) => Some(dunce::canonicalize(climb).ok()?.join(path.strip_prefix(climb).ok()?)),
        None => Some(path),
    }
}
