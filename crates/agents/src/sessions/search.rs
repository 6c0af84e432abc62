//! Where to look for sessions, and which folders are the project's.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use walkdir::WalkDir;

use super::Source;

/// What a parser may know about the machine.
#[derive(Clone)]
pub struct Search {
    pub home: PathBuf,
    pub variables: BTreeMap<OsString, OsString>,
    pub project: ProjectFolders,
    pub lister: Option<Arc<dyn Lister>>,
}

/// Gives what [`sources_in`] does, sooner.
pub trait Lister: Send + Sync {
    fn sources_in(&self, folder: &Path, depth: usize) -> Vec<Source>;
}

impl Search {
    /// For a folder that may hold thousands of transcripts.
    pub fn sources_in(&self, folder: &Path, depth: usize) -> Vec<Source> {
        self.lister
            .as_ref()
            .map_or_else(|| sources_in(folder, depth), |lister| lister.sources_in(folder, depth))
    }

    /// An environment variable that is set and not empty.
    pub fn variable(&self, name: &str) -> Option<&OsStr> {
        self.variables.get(OsStr::new(name)).map(OsString::as_os_str).filter(|value| !value.is_empty())
    }

    /// The folder that `variable` names, or else `default` in the home.
    pub fn folder(&self, variable: &str, default: &str) -> PathBuf {
        self.variable(variable).map_or_else(|| self.home.join(default), |moved| self.expand(moved.as_ref()))
    }

    /// `path` with the home in place of a leading `~`.
    pub fn expand(&self, path: &Path) -> PathBuf {
        path.strip_prefix("~").map_or_else(|_| path.to_owned(), |rest| self.home.join(rest))
    }
}

/// Tells this project's folders from all others.
#[derive(Debug, Clone)]
pub struct ProjectFolders {
    roots: Vec<PathBuf>,
    marker: &'static str,
}

impl ProjectFolders {
    /// `roots` has the project's folder in each worktree. A subfolder with `marker` in it is a project of its own.
    pub fn new(roots: Vec<PathBuf>, marker: &'static str) -> ProjectFolders {
        ProjectFolders { roots, marker }
    }

    pub fn roots(&self) -> &[PathBuf] {
        &self.roots
    }

    /// Whether `folder`, which need not exist any more, is one of the roots or lies under one.
    pub fn contains(&self, folder: &Path) -> bool {
        if !folder.has_root() {
            return false;
        }
        let folder = dunce::canonicalize(folder).unwrap_or_else(|_| normalized(folder));
        let is_root = |above: &Path| self.roots.iter().any(|root| root == above);
        self.roots.iter().any(|root| folder.starts_with(root))
            && folder
                .ancestors()
                .take_while(|above| !is_root(above))
                .all(|above| !above.join(self.marker).is_dir())
    }

    /// Whether an agent that names folders after paths could have given this name to one of the project's.
    ///
    /// Such names lose punctuation, so `api-v2` passes for a subfolder of `api`. Only [`Self::contains`] is sure.
    pub fn may_be_named(&self, name: &str) -> bool {
        /// Claude Code cuts a name here and adds a hash.
        const LONGEST: usize = 200;
        let letters = |text: &str| {
            text.bytes()
                .filter(u8::is_ascii_alphanumeric)
                .map(|byte| byte.to_ascii_lowercase())
                .collect::<Vec<_>>()
        };
        let name = letters(name);
        self.roots
            .iter()
            .map(|root| slug(root))
            .any(|root| name.starts_with(&letters(&root[..root.len().min(LONGEST)])))
    }
}

/// `path` with a hyphen for each character that is not an ASCII letter or digit.
pub fn slug(path: &Path) -> String {
    let unit = |unit| u8::try_from(unit).ok().filter(u8::is_ascii_alphanumeric).map_or('-', char::from);
    path.to_string_lossy().encode_utf16().map(unit).collect()
}

/// Whatever is not a folder, at most `depth` levels under `folder`, in order of name. A missing folder is empty.
pub fn files_in(folder: &Path, depth: usize) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = WalkDir::new(folder).min_depth(1).max_depth(depth).follow_links(true).into_iter().flatten();
    let mut files: Vec<_> =
        entries.filter(|entry| !entry.file_type().is_dir()).map(|entry| entry.into_path()).collect();
    files.sort_unstable_by(|a, b| a.as_os_str().cmp(b.as_os_str()));
    files.into_iter()
}

/// The regular files among [`files_in`], with their stamps.
pub fn sources_in(folder: &Path, depth: usize) -> Vec<Source> {
    files_in(folder, depth).filter_map(Source::file).collect()
}

/// `path` without `.` and `..`.
pub(super) fn normalized(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir => drop(normal.pop()),
            other => normal.push(other),
        }
    }
    normal
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn knows_the_projects_folders() {
        let project = ProjectFolders::new(vec!["/work/my_api.v1".into(), "/trees/fix".into()], ".store");
        let cases = [
            ("/work/my_api.v1", true),
            ("/work/my_api.v1/", true),
            ("/work/my_api.v1/src/deep", true),
            ("/trees/fix/src", true),
            ("/work/my_api.v1-old", false),
            ("/work/my-api-v1", false),
            ("/work/my_api.v1/../other", false),
            ("/clients/my_api.v1", false),
            ("/work", false),
            ("", false),
        ];
        for (folder, expected) in cases {
            assert_eq!(project.contains(folder.as_ref()), expected, "{folder}");
            assert!(!expected || project.may_be_named(&slug(folder.as_ref())), "{folder}");
        }
        assert!(!project.may_be_named("-clients-my-api-v1"));
    }
}
