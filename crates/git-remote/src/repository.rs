//! A repository on this machine, read and written with none of the user's settings.

use std::path::{Path, PathBuf};
use std::process::Command;

use ctx_pages::Sha;

use crate::process::{self, Variables};
use crate::{Error, Result, log};

#[derive(Clone)]
pub(crate) struct Repository {
    pub git_dir: PathBuf,
    variables: Variables,
}

impl Repository {
    pub fn at(git_dir: &Path, variables: &Variables) -> Repository {
        Repository { git_dir: git_dir.to_owned(), variables: variables.clone() }
    }

    pub fn git(&self) -> Command {
        let mut git = process::git(&self.variables);
        git.env("GIT_CONFIG_GLOBAL", "/dev/null").env("GIT_CONFIG_NOSYSTEM", "1");
        git.env("GIT_ALLOW_PROTOCOL", "none").env_remove("GIT_DEFAULT_REF_FORMAT");
        git.args(["-c", "core.ignoreCase=false", "--git-dir"]).arg(&self.git_dir);
        git
    }

    pub fn run(&self, arguments: &[&str]) -> Result<Vec<u8>> {
        process::output(self.git().args(arguments))
    }

    pub fn create(&self) -> Result<()> {
        self.run(&[
            "init",
            "--quiet",
            "--bare",
            "--template=",
            "--object-format=sha1",
            "--initial-branch=main",
        ])
        .map(drop)
    }

    /// The commit that a ref names, if there is such a ref.
    pub fn tip(&self, name: &str) -> Result<Option<Sha>> {
        let output =
            self.git().args(["rev-parse", "--quiet", "--verify", name]).output().map_err(Error::Start)?;
        match (output.status.success(), output.stderr.is_empty()) {
            (true, _) => String::from_utf8_lossy(output.stdout.trim_ascii())
                .parse()
                .map(Some)
                .map_err(|_| Error::Unreadable),
            (false, true) => Ok(None),
            (false, false) => Err(process::complaint(&output.stderr)),
        }
    }

    /// What [`log::parse`] reads: the line of commits up to `tip`, or its part after `known`.
    pub fn log(&self, known: Option<Sha>, tip: Sha) -> Result<Vec<u8>> {
        let range = known.map_or(tip.to_string(), |known| format!("{known}..{tip}"));
        process::output(self.git().args(log::COMMAND).args([&range, "--"]))
    }
}
