//! Runs git, and stops it when it stalls.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs::File;
use std::io::{Read, Seek};
use std::process::{Command, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use ctx_pages::text::{clip, defuse, one_line};
use ctx_platform::process::{deny_terminal, stop};

use crate::address::without_credentials;
use crate::{Error, Result};

/// A process's environment.
pub type Variables = BTreeMap<OsString, OsString>;

/// Git sets these for its hooks, where they would point at the user's checkout.
const INHERITED: [&str; 12] = [
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_COMMON_DIR",
    "GIT_OBJECT_DIRECTORY",
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_QUARANTINE_PATH",
    "GIT_NAMESPACE",
    "GIT_SHALLOW_FILE",
    "GIT_GRAFT_FILE",
    "GIT_PREFIX",
    "GIT_CONFIG",
];

pub(crate) fn git(variables: &Variables) -> Command {
    let mut git = Command::new("git");
    git.env_clear().envs(variables).stdin(Stdio::null());
    for name in INHERITED {
        git.env_remove(name);
    }
    // Its complaints are told apart by their words.
    git.env("LC_ALL", "C").env("GIT_NO_REPLACE_OBJECTS", "1").env("GIT_NO_LAZY_FETCH", "1");
    git.args(["-c", "core.hooksPath=/dev/null", "-c", "safe.bareRepository=explicit"]);
    // History is read once and in order, so git's usual 96 MB of old folder listings would serve nothing.
    git.args(["-c", "core.deltaBaseCacheLimit=32m"]);
    git
}

/// What a command that needs no network prints.
pub(crate) fn output(git: &mut Command) -> Result<Vec<u8>> {
    let output = git.output().map_err(Error::Start)?;
    if output.status.success() { Ok(output.stdout) } else { Err(complaint(&output.stderr)) }
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Patience {
    /// How long git may report no progress.
    pub silence: Duration,
    pub deadline: Instant,
    /// Git, ssh and credential helpers may ask on the terminal.
    pub is_attended: bool,
}

/// What a command that talks to a remote prints.
pub(crate) fn watched(git: &mut Command, patience: Patience) -> Result<Vec<u8>> {
    // Files and not pipes, which a shared ssh connection or a credential cache would keep open.
    let (mut printed, mut reported) = (tempfile::tempfile()?, tempfile::tempfile()?);
    git.stdout(printed.try_clone()?).stderr(reported.try_clone()?);
    if !patience.is_attended {
        deny_terminal(git);
    }
    let mut child = git.spawn().map_err(Error::Start)?;
    let started = Instant::now();
    let (mut heard, mut heard_at) = (0, started);
    let status = loop {
        if let Some(status) = child.try_wait()? {
            break status;
        }
        let (length, now) = (printed.metadata()?.len() + reported.metadata()?.len(), Instant::now());
        if length != heard {
            (heard, heard_at) = (length, now);
        }
        if now > patience.deadline || now - heard_at > patience.silence {
            stop(&mut child);
            return Err(match now > patience.deadline {
                true => Error::Late,
                false => Error::Stalled(patience.silence.as_secs()),
            });
        }
        thread::sleep(((now - started) / 16).clamp(Duration::from_micros(250), Duration::from_millis(20)));
    };
    if status.success() { whole(&mut printed) } else { Err(complaint(&whole(&mut reported)?)) }
}

fn whole(file: &mut File) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Git's reasons on one line, without its progress, its stock advice or any credentials.
pub(crate) fn complaint(stderr: &[u8]) -> Error {
    const NOISE: [&str; 9] = [
        "hint:",
        "To ",
        "Total ",
        "Delta compression",
        "Enumerating objects",
        "Please make sure you have",
        "and the repository exists",
        "fatal: Could not read from remote repository",
        "error: failed to push some refs",
    ];
    let text = without_credentials(&String::from_utf8_lossy(stderr));
    let is_telling = |line: &&str| {
        let line = line.trim_start_matches("remote: ");
        !line.contains("% (") && !NOISE.iter().any(|noise| line.starts_with(noise))
    };
    let lines: Vec<_> =
        text.split(['\r', '\n']).filter(is_telling).map(|line| line.trim_start_matches("fatal: ")).collect();
    let words = one_line(&ctx_redact::redact(&lines.join("\n")));
    let words = if words.is_empty() { "git gave no reason" } else { words.trim_end_matches('.') };
    Error::Failed(defuse(&clip(words, 600)))
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    fn run(script: &str, silence: Duration) -> Result<Vec<u8>> {
        let deadline = Instant::now() + Duration::from_secs(600);
        watched(Command::new("sh").args(["-c", script]), Patience { silence, deadline, is_attended: false })
    }

    #[test]
    fn a_silent_command_is_stopped() {
        let outcome = run("echo Receiving >&2; sleep 600", Duration::from_millis(50));
        assert!(matches!(outcome, Err(Error::Stalled(_))), "{outcome:?}");
    }

    #[test]
    fn a_complaint_keeps_only_the_reasons() {
        let stderr = "Writing objects:  50% (1/2)\rremote: Total 3\nremote: <MERGE_REQUIRED>\n\
                      fatal: could not read Password for 'https://hunter2@h.test': disabled.\nhint: x\n";
        assert_eq!(
            complaint(stderr.as_bytes()).to_string(),
            "remote: &lt;MERGE_REQUIRED> could not read Password for 'https://h.test': disabled"
        );
    }
}
