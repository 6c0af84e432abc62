//! What happened to files on this branch. Starting git costs more than asking it, so questions are batched.

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

use crate::Tree;
use crate::tree::Version;

/// Keeps a command line within what every system allows.
const NAMES_AT_ONCE: usize = 250;
/// How many of the latest commits are searched for code that arrived in an unexpected file.
const RECENT_COMMITS: &str = "--max-count=500";

/// What one commit did to one file.
#[derive(Debug, Clone)]
pub(crate) struct Change {
    /// `None` for work that is not committed.
    pub commit: Option<Rc<str>>,
    pub time: i64,
    pub path: String,
    pub old: Version,
    pub new: Version,
}

type Changes = Rc<Vec<Change>>;

pub(crate) struct History<'a> {
    tree: &'a Tree,
    by_path: RefCell<HashMap<String, Changes>>,
    by_commit: RefCell<HashMap<Rc<str>, Changes>>,
    uncommitted: OnceCell<Changes>,
}

impl<'a> History<'a> {
    pub fn new(tree: &'a Tree) -> History<'a> {
        History {
            tree,
            by_path: RefCell::default(),
            by_commit: RefCell::default(),
            uncommitted: OnceCell::new(),
        }
    }

    /// The committed changes to a file, or below a folder, newest first.
    pub fn of_path(&self, path: &str) -> Changes {
        self.load_paths([path]);
        self.by_path.borrow()[path].clone()
    }

    pub fn load_paths<'p>(&self, paths: impl IntoIterator<Item = &'p str>) {
        let mut known = self.by_path.borrow_mut();
        let wanted = Vec::from_iter(
            paths.into_iter().filter(|path| !known.contains_key(*path)).collect::<BTreeSet<_>>(),
        );
        for paths in wanted.chunks(NAMES_AT_ONCE) {
            let mut found: HashMap<_, _> = paths.iter().map(|path| (*path, Vec::new())).collect();
            // Without `--full-history` git skips a merged branch that added lines and removed them again.
            for change in self.log(&["--full-history", "--root", self.tree.head()], paths) {
                let folders = change.path.match_indices('/').map(|(at, _)| &change.path[..at]);
                for path in folders.chain([change.path.as_str()]) {
                    found.get_mut(path).into_iter().for_each(|changes| changes.push(change.clone()));
                }
            }
            known.extend(found.into_iter().map(|(path, changes)| (path.to_owned(), Rc::new(changes))));
        }
    }

    /// The latest `count` changes to a file, among the commits that `limit` allows.
    pub fn latest(&self, path: &str, count: usize, limit: Option<&str>) -> Vec<Change> {
        let count = format!("--max-count={count}");
        self.log(&Vec::from_iter([&count, "--root", self.tree.head()].into_iter().chain(limit)), &[path])
    }

    /// Everything that was changed together with `change`.
    pub fn beside(&self, change: &Change) -> Changes {
        let Some(commit) = &change.commit else { return self.uncommitted() };
        self.load_commits([commit.clone()]);
        self.by_commit.borrow()[commit].clone()
    }

    pub fn load_commits(&self, commits: impl IntoIterator<Item = Rc<str>>) {
        let mut known = self.by_commit.borrow_mut();
        let wanted =
            Vec::from_iter(commits.into_iter().filter(|id| !known.contains_key(id)).collect::<BTreeSet<_>>());
        for commits in wanted.chunks(NAMES_AT_ONCE) {
            let mut found: HashMap<_, _> = commits.iter().map(|id| (id.clone(), Vec::new())).collect();
            let arguments = Vec::from_iter(["--no-walk"].into_iter().chain(commits.iter().map(|id| &**id)));
            for change in self.log(&arguments, &[]) {
                change
                    .commit
                    .clone()
                    .and_then(|id| found.get_mut(&id))
                    .into_iter()
                    .for_each(|all| all.push(change.clone()));
            }
            known.extend(found.into_iter().map(|(id, changes)| (id, Rc::new(changes))));
        }
    }

    /// The changes to any file from `time` on, newest first.
    pub fn since(&self, time: i64) -> Vec<Change> {
        let since = format!("--max-age={time}");
        let committed = self.log(&[RECENT_COMMITS, "--first-parent", &since, self.tree.head()], &[]);
        self.uncommitted().iter().cloned().chain(committed).collect()
    }

    /// The step from the last commit to the disk, whether or not anything changed in it.
    pub fn on_disk(&self, path: &str) -> Option<Change> {
        (self.tree.is_on_disk() && self.tree.git().is_some()).then(|| Change {
            commit: None,
            time: i64::MAX,
            path: path.to_owned(),
            old: Version::Object(self.tree.committed_name(path)),
            new: Version::Here(path.to_owned()),
        })
    }

    pub fn uncommitted(&self) -> Changes {
        let load = || {
            let folder = format!("./{}", self.tree.prefix());
            let status = [
                "status",
                "--porcelain",
                "-z",
                "-uall",
                "--no-renames",
                "--ignore-submodules=all",
                "--",
                &folder,
            ];
            let listing = if self.tree.is_on_disk() { self.ask(&status) } else { String::new() };
            let paths = listing.split_terminator('\0').filter_map(|entry| self.inside(entry.get(3..)?));
            Rc::new(paths.filter_map(|path| self.on_disk(path)).collect())
        };
        self.uncommitted.get_or_init(load).clone()
    }

    fn log(&self, arguments: &[&str], paths: &[&str]) -> Vec<Change> {
        // Each of these overrides something that a repository may configure.
        let mut all =
            vec!["-c", "log.showRoot=false", "-c", "log.follow=false", "log", "--raw", "-z", "--no-abbrev"];
        all.extend([
            "--no-renames",
            "--no-relative",
            "--no-notes",
            "--diff-merges=first-parent",
            "--format=%H %ct",
        ]);
        // A branch with no commit yet has an empty history.
        all.push("--ignore-missing");
        let paths: Vec<_> = paths.iter().map(|path| format!("{}{path}", self.tree.prefix())).collect();
        all.extend(arguments.iter().copied().chain(["--"]).chain(paths.iter().map(String::as_str)));
        let output = self.ask(&all);
        let (mut changes, mut commit, mut time) = (Vec::new(), None, 0);
        let mut fields = output.split('\0');
        while let Some(field) = fields.next().map(str::trim_start) {
            let Some(record) = field.strip_prefix(':') else {
                let (id, seconds) = field.split_once(' ').unwrap_or_default();
                (commit, time) = (Some(Rc::from(id)), seconds.trim().parse().unwrap_or(0));
                continue;
            };
            let path = fields.next().and_then(|path| self.inside(path));
            if let (Some(path), [old_mode, new_mode, old, new, _]) =
                (path, &record.split(' ').collect::<Vec<_>>()[..])
            {
                // Links and submodules have other modes.
                let version = |mode: &str, id: &str| {
                    if mode.starts_with("100") { Version::Object(id.to_owned()) } else { Version::Absent }
                };
                let (old, new) = (version(old_mode, old), version(new_mode, new));
                changes.push(Change { commit: commit.clone(), time, path: path.to_owned(), old, new });
            }
        }
        changes
    }

    /// Git's path as the project names it, unless it may not be read.
    fn inside<'p>(&self, path: &'p str) -> Option<&'p str> {
        path.strip_prefix(self.tree.prefix()).filter(|path| !self.tree.is_forbidden(path))
    }

    fn ask(&self, arguments: &[&str]) -> String {
        if !self.tree.is_in_repository() {
            return String::new();
        }
        let answer = self.tree.git().and_then(|git| git.text(arguments).ok());
        self.tree.has_gaps.update(|had| had || answer.is_none());
        answer.unwrap_or_default()
    }
}
