//! Starts and stops processes. `process_unix.rs` says what each function is for.

use std::io;
use std::os::windows::io::AsRawHandle;
use std::os::windows::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Command, ExitCode};

use tokio::signal::windows::{CtrlC, ctrl_c};
use windows_sys::Win32::Foundation::{HANDLE_FLAG_INHERIT, SetHandleInformation};
use windows_sys::Win32::System::Threading::{CREATE_NEW_PROCESS_GROUP, CREATE_NO_WINDOW};

#[expect(unsafe_code, reason = "the standard library has no stable way to withhold handles")]
pub fn spawn_apart(command: &mut Command) -> io::Result<Child> {
    // The child would inherit our pipes whatever its own streams are, and our caller would wait for them to close.
    for stream in [io::stdin().as_raw_handle(), io::stdout().as_raw_handle(), io::stderr().as_raw_handle()] {
        // SAFETY: the call reads no memory of ours, and merely fails for a stream that is not open.
        unsafe { SetHandleInformation(stream, HANDLE_FLAG_INHERIT, 0) };
    }
    // A hidden console. With none at all, each git that it runs would open a window.
    command.creation_flags(CREATE_NEW_PROCESS_GROUP | CREATE_NO_WINDOW).spawn()
}

/// [`spawn_apart`] has seen to it.
pub fn leave_terminal() -> io::Result<bool> {
    Ok(true)
}

pub fn deny_terminal(command: &mut Command) {
    command.creation_flags(CREATE_NO_WINDOW);
}

pub fn stop(child: &mut Child) {
    // It may have ended already.
    let _ = child.kill().and_then(|()| child.wait());
}

pub fn hand_over(command: &mut Command) -> io::Result<ExitCode> {
    let mut child = command.spawn()?;
    // Ctrl-C reaches both processes, and must not end this one while the child goes on.
    let runtime = tokio::runtime::Builder::new_current_thread().enable_io().build()?;
    let _listener = runtime.block_on(async { ctrl_c() })?;
    Ok(if child.wait()?.success() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// The batch file that this name means on PATH, as npm installs for each program. [`Command`] finds none by
/// its bare name, and can give it no line break and only 8,191 characters.
pub fn batch_file(program: &str) -> Option<PathBuf> {
    let file = which::which(program).ok()?;
    let extension = file.extension()?;
    ["cmd", "bat"].iter().any(|batch| extension.eq_ignore_ascii_case(batch)).then_some(file)
}

pub struct StopSignals(CtrlC);

impl StopSignals {
    pub fn watch() -> io::Result<StopSignals> {
        ctrl_c().map(StopSignals)
    }

    pub async fn next(&mut self) {
        self.0.recv().await;
    }
}
