//! The calls that differ between operating systems, so that no other crate has to make them.

mod files;
#[cfg_attr(unix, path = "process_unix.rs")]
#[cfg_attr(windows, path = "process_windows.rs")]
pub mod process;
#[cfg_attr(not(target_os = "linux"), path = "no_watch.rs")]
mod watch;

pub use files::*;
pub use watch::Watch;
