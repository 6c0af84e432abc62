//! Runs `ctx recall refresh` where the agent neither waits for it nor is disturbed by it.

use std::io;
use std::path::Path;
use std::process::{self, Command, Stdio};
use std::thread;
use std::time::Duration;

use ctx_platform::process::{leave_terminal, spawn_apart};

/// A refresh that hangs must not keep the next from ever running. Every step is safe to cut short.
const LONGEST_RUN: Duration = Duration::from_mins(10);

/// Starts a refresh for the work in `folder`, and does not wait.
pub fn start(folder: &Path, is_offline: bool) -> io::Result<()> {
    spawn_apart(&mut command(folder, is_offline)?).map(drop)
}

/// Gives up the terminal, so that nothing can prompt on it. False means that another process has taken over.
pub fn detach(folder: &Path, is_offline: bool) -> io::Result<bool> {
    if !leave_terminal()? {
        return command(folder, is_offline)?.spawn().map(|_| false);
    }
    thread::spawn(|| {
        thread::sleep(LONGEST_RUN);
        process::exit(1)
    });
    Ok(true)
}

fn command(folder: &Path, is_offline: bool) -> io::Result<Command> {
    let mut command = Command::new(std::env::current_exe()?);
    command
        .args(["recall", "refresh", "--detached", "--root"])
        .arg(folder)
        .args(is_offline.then_some("--offline"));
    // Git, ssh and credential helpers can also ask in a window.
    command.env("GIT_TERMINAL_PROMPT", "0").env("GIT_ASKPASS", "").env("SSH_ASKPASS_REQUIRE", "never");
    command.env("GCM_INTERACTIVE", "never");
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    Ok(command)
}
