//! Starts and stops processes.

use std::io;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Command, ExitCode};
use std::thread;
use std::time::Duration;

use rustix::process::{Pid, Signal, getpgrp, getpid, kill_process_group, setsid};
use tokio::signal::unix::{self, SignalKind};

/// Starts a process that outlives this one, even if this one's whole group is ended.
pub fn spawn_apart(command: &mut Command) -> io::Result<Child> {
    command.process_group(0).spawn()
}

/// Gives up the terminal, so that nothing can prompt on it. False means that only a child of this process can.
pub fn leave_terminal() -> io::Result<bool> {
    // The leader of a group cannot start a session.
    if getpgrp() == getpid() {
        return Ok(false);
    }
    setsid()?;
    Ok(true)
}

/// Has the command start in a session of its own, where nothing can open the terminal to ask a question.
#[expect(unsafe_code, reason = "the standard library has no stable way to start a session")]
pub fn deny_terminal(command: &mut Command) {
    // SAFETY: `setsid` is one system call, which takes no lock and allocates nothing.
    unsafe { command.pre_exec(|| Ok(setsid().map(drop)?)) };
}

/// Ends a child and, if it has a session of its own, all that it started.
pub fn stop(child: &mut Child) {
    // Asked first, git removes its lock files.
    for signal in [Signal::TERM, Signal::KILL] {
        let _ = kill_process_group(Pid::from_child(child), signal);
        thread::sleep(Duration::from_millis(20));
    }
    // It may have ended already.
    let _ = child.kill().and_then(|()| child.wait());
}

/// The command takes this process's place, so that signals and the terminal are its own.
pub fn hand_over(command: &mut Command) -> io::Result<ExitCode> {
    Err(command.exec())
}

/// Only Windows has batch files.
pub fn batch_file(_program: &str) -> Option<PathBuf> {
    None
}

/// The ways in which a server is asked to stop.
pub struct StopSignals([unix::Signal; 2]);

impl StopSignals {
    pub fn watch() -> io::Result<StopSignals> {
        Ok(StopSignals([unix::signal(SignalKind::interrupt())?, unix::signal(SignalKind::terminate())?]))
    }

    pub async fn next(&mut self) {
        let [interrupt, terminate] = &mut self.0;
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    }
}
