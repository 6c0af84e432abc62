//! Asks git about a checkout without trusting the checkout.
//!
//! A repository's settings can name programs, and plain `git status` runs some of them. It also
//! takes the index lock, which would fail a commit that the user is making. Neither happens here.

mod objects;
mod setting;

use std::ffi::{OsStr, OsString};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

pub use objects::{Object, Objects};
pub use setting::setting;

const PATIENCE: Duration = Duration::from_secs(20);

const SETTINGS: [&str; 8] = [
    "core.fsmonitor=",
    "core.hooksPath=/dev/null",
    "log.showSignature=false",
    // A bare repository can be committed inside another, settings and all.
    "safe.bareRepository=explicit",
    "core.quotePath=false",
    "color.ui=false",
    "i18n.logOutputEncoding=UTF-8",
    // Larger files count as binary, so their lines are never compared.
    "core.bigFileThreshold=1m",
];

const INHERITED: [&str; 8] = [
    // Git sets these for its hooks, where they may point at another checkout.
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_COMMON_DIR",
    // Only `git config` obeys this, so it would hide the filters that must be turned off.
    "GIT_CONFIG",
    // Git refuses these beside `--literal-pathspecs`.
    "GIT_GLOB_PATHSPECS",
    "GIT_NOGLOB_PATHSPECS",
    "GIT_ICASE_PATHSPECS",
];

#[derive(Debug, thiserror::Error)]
pub enum GitError {
    #[error("cannot run git ({0}); install version 2.32 or later, or put it on PATH")]
    Start(#[from] io::Error),
    #[error("git failed: {0}")]
    Failed(String),
    #[error("git did not answer within {} seconds", PATIENCE.as_secs())]
    Slow,
    #[error("git's settings name a filter that cannot be turned off; `git config --list` shows it")]
    Filter,
}

pub struct Git {
    top: PathBuf,
    /// Settings that turn off each of the repository's filters.
    overrides: Vec<String>,
    /// The user's own ignore file, if the settings name one.
    pub excludes_file: Option<PathBuf>,
}

/// Whether git tracks `file`, which is in the working tree at `top`.
pub fn is_tracked(top: &Path, file: &Path) -> Result<bool, GitError> {
    // Listing the index runs no filter, so none needs turning off.
    let git = Git { top: top.to_owned(), overrides: Vec::new(), excludes_file: None };
    // Where names ignore case, a file that was committed under another spelling is this one.
    let mut pattern = OsString::from(":(icase,literal)");
    pattern.push(file.strip_prefix(top).unwrap_or(file));
    // The answer matters most in a checkout that belongs to someone else.
    let options = ["--no-literal-pathspecs", "-c", "safe.directory=*", "ls-files", "--"].map(OsStr::new);
    Ok(!git.text(options.into_iter().chain([&*pattern]))?.is_empty())
}

impl Git {
    /// `top` is the top of a working tree.
    pub fn open(top: &Path) -> Result<Git, GitError> {
        let mut git = Git { top: top.to_owned(), overrides: Vec::new(), excludes_file: None };
        let wanted = r"^(filter\..*\.(clean|process)|core\.excludesfile)$";
        let settings = match git.text(["config", "--null", "--path", "--get-regexp", wanted]) {
            // Git fails silently when nothing matches.
            Err(GitError::Failed(complaint)) if complaint.is_empty() => String::new(),
            settings => settings?,
        };
        for setting in settings.split_terminator('\0') {
            let (key, value) = setting.split_once('\n').unwrap_or((setting, ""));
            match key.rsplit_once('.') {
                Some(("core", _)) => git.excludes_file = Some(top.join(value)),
                // `-c` could not spell this name.
                _ if key.contains(['=', char::REPLACEMENT_CHARACTER]) => return Err(GitError::Filter),
                Some((filter, _)) => {
                    git.overrides.extend([format!("{key}="), format!("{filter}.required=false")])
                }
                None => {}
            }
        }
        Ok(git)
    }

    pub fn text(&self, arguments: impl IntoIterator<Item: AsRef<OsStr>>) -> Result<String, GitError> {
        Ok(String::from_utf8_lossy(&self.bytes(arguments, usize::MAX)?).into_owned())
    }

    /// What git prints, up to `limit` bytes.
    pub fn bytes(
        &self,
        arguments: impl IntoIterator<Item: AsRef<OsStr>>,
        limit: usize,
    ) -> Result<Vec<u8>, GitError> {
        let mut child = self.command().args(arguments).spawn()?;
        let output = collect(child.stdout.take().expect("stdout is piped"), limit);
        let complaints = collect(child.stderr.take().expect("stderr is piped"), usize::MAX);
        let output = output.recv_timeout(PATIENCE).map_err(|_| GitError::Slow);
        let has_ended = output.as_ref().is_ok_and(|output| output.len() < limit);
        if !has_ended {
            // It may have ended by itself meanwhile.
            let _ = child.kill();
        }
        if child.wait()?.success() || !has_ended {
            return output;
        }
        let complaints = complaints.recv_timeout(PATIENCE).unwrap_or_default();
        Err(GitError::Failed(ctx_pages::text::one_line(&String::from_utf8_lossy(&complaints))))
    }

    fn command(&self) -> Command {
        let mut git = Command::new("git");
        git.arg("-C").arg(&self.top);
        // The work tree is named because `core.worktree` could point anywhere.
        git.args(["--work-tree=.", "--no-pager", "--no-optional-locks", "--literal-pathspecs"]);
        for setting in SETTINGS.into_iter().chain(self.overrides.iter().map(String::as_str)) {
            git.args(["-c", setting]);
        }
        for name in INHERITED {
            git.env_remove(name);
        }
        // A partial clone fetches what it lacks, through programs that its settings choose.
        git.env("GIT_NO_LAZY_FETCH", "1").env("GIT_ALLOW_PROTOCOL", "none");
        git.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        git
    }
}

/// Reads a pipe on a thread of its own, so that the caller can stop waiting.
fn collect(pipe: impl Read + Send + 'static, limit: usize) -> mpsc::Receiver<Vec<u8>> {
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || {
        let mut bytes = Vec::new();
        // A broken pipe shows in git's exit status.
        let _ = pipe.take(limit as u64).read_to_end(&mut bytes);
        sender.send(bytes)
    });
    receiver
}
