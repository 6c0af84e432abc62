//! What git says of the branch and of the work that is not committed.

use super::{Commit, GitState};
use crate::file_names::{is_dull, is_secret};
use crate::git::{Git, GitError};

const COMMITS: usize = 15;
/// One sweeping commit may name every file. What follows it in the log is not worth the wait.
const TOUCHED_BYTES: usize = 256 * 1024;
/// Git compares each path that is asked for with each file of the repository.
const SUMMARISED_FILES: usize = 40;

/// A project's part of a repository. Paths come back relative to the project.
pub struct Repository<'a> {
    pub git: &'a Git,
    /// Empty, or the project's folder with a final slash.
    pub prefix: String,
}

#[derive(Default)]
pub struct History {
    /// It says nothing of uncommitted work.
    pub state: GitState,
    /// The files that each recent commit changed, newest first.
    pub touched: Vec<Vec<String>>,
}

impl Repository<'_> {
    pub fn history(&self) -> Result<History, GitError> {
        let line = |arguments: &[&str]| match self.git.text(arguments) {
            // Each of these questions fails quietly when its answer is "none".
            Err(GitError::Failed(complaint)) if complaint.is_empty() => Ok(None),
            answer => answer.map(|text| Some(text.trim().to_owned())),
        };
        let branch = line(&["symbolic-ref", "--quiet", "HEAD"])?;
        let branch = branch.as_deref().map_or("(detached)", |name| name.trim_start_matches("refs/heads/"));
        let head = line(&["rev-parse", "--quiet", "--verify", "HEAD"])?;
        let mut state = GitState { branch: branch.to_owned(), head: head.clone(), ..GitState::default() };
        let Some(head) = head else { return Ok(History { state, touched: Vec::new() }) };

        // This fails when the branch has no upstream.
        let counts = self.git.text(["rev-list", "--left-right", "--count", "HEAD...@{upstream}", "--"]);
        let counts = counts.unwrap_or_default();
        let mut counts = counts.split_whitespace().map(|count| count.parse().unwrap_or(0));
        (state.ahead, state.behind) = (counts.next().unwrap_or(0), counts.next().unwrap_or(0));

        let log = self.log(&head, &["--format=%H%x00%aI%x00%s%x00%an"], usize::MAX)?;
        let fields: Vec<_> = log.split('\0').collect();
        let commit = |fields: &[&str; 4]| {
            let [hash, date, message, author] = fields.map(str::to_owned);
            Commit { hash, date, message, author }
        };
        state.commits = fields.as_chunks().0.iter().map(commit).collect();
        // These only rank files, and a partial clone may lack the trees.
        Ok(History { state, touched: self.touched(&head).unwrap_or_default() })
    }

    fn touched(&self, head: &str) -> Result<Vec<Vec<String>>, GitError> {
        // No path starts with a slash, so one can open each commit.
        let options =
            ["--format=tformat:/", "--name-only", "--no-renames", "--no-merges", "--ignore-submodules"];
        let log = self.log(head, &options, TOUCHED_BYTES)?;
        let fields: Vec<_> = log.split('\0').map(|field| field.trim_start_matches('\n')).collect();
        let paths = |commit: &[&str]| commit.iter().filter_map(|path| self.relative(path)).collect();
        Ok(fields.split(|field| *field == "/").skip(1).map(paths).collect())
    }

    fn log(&self, head: &str, options: &[&str], limit: usize) -> Result<String, GitError> {
        let most = format!("--max-count={COMMITS}");
        // The first commit adds every file, which says nothing of what is being worked on.
        let start = ["-c", "log.showRoot=false", "log", "-z", "--no-follow", &most];
        let log = self.git.bytes([&start, options, &[head], &self.only_the_project()].concat(), limit)?;
        Ok(String::from_utf8_lossy(&log).into_owned())
    }

    /// A state that holds only the uncommitted work.
    pub fn changes(&self) -> Result<GitState, GitError> {
        // Looking inside a submodule would run git there, under that repository's settings.
        let status = ["status", "--porcelain", "-z", "-uall", "--no-renames", "--ignore-submodules=dirty"];
        let status = self.git.text([&status[..], &self.only_the_project()].concat())?;
        let mut state = GitState::default();
        for (code, path) in status.split('\0').filter_map(|entry| entry.split_at_checked(3)) {
            let Some(path) = self.relative(path) else { continue };
            match code.as_bytes() {
                b"?? " => state.untracked.push(path),
                b"AA " | b"DD " | [b'U', ..] | [_, b'U', _] => state.conflicted.push(path),
                [b' ', ..] => state.modified.push(path),
                [_, b' ', _] => state.staged.push(path),
                _ => {
                    state.staged.push(path.clone());
                    state.modified.push(path);
                }
            }
        }
        // A folder of dependencies that nobody has ignored yet must not hide the rest.
        state.untracked.sort_by_cached_key(|path| (path.split('/').any(is_dull), path.matches('/').count()));
        // This fails before the first commit.
        state.diff_summary = self.summary(&state).unwrap_or_default();
        Ok(state)
    }

    fn summary(&self, state: &GitState) -> Result<String, GitError> {
        let changed = [&state.conflicted, &state.staged, &state.modified].into_iter().flatten();
        let mut paths: Vec<_> = changed.filter(|path| !is_secret(path)).collect();
        paths.sort();
        paths.dedup();
        if paths.is_empty() {
            return Ok(String::new());
        }
        // Unlike `git diff`, this never writes the index.
        let options = "diff-index --stat=120,90 --stat-graph-width=10 --no-ext-diff --no-textconv --no-renames \
            --ignore-submodules=dirty";
        let arguments = options.split(' ').map(str::to_owned);
        let arguments = arguments.chain([format!("--relative={}", self.prefix), "HEAD".into(), "--".into()]);
        let first = paths.iter().take(SUMMARISED_FILES).map(|path| format!("{}{path}", self.prefix));
        let summary = self.git.text(arguments.chain(first))?;
        Ok(match paths.len().saturating_sub(SUMMARISED_FILES) {
            0 => summary.trim_end().to_owned(),
            more => format!("{summary} and {more} more files, which `git diff --stat HEAD` counts"),
        })
    }

    fn only_the_project(&self) -> Vec<&str> {
        if self.prefix.is_empty() { vec!["--"] } else { vec!["--", &self.prefix] }
    }

    fn relative(&self, path: &str) -> Option<String> {
        path.strip_prefix(&self.prefix).filter(|path| !path.is_empty()).map(str::to_owned)
    }
}
