//! Reads one of git's settings.

use std::path::Path;
use std::process::{Command, Stdio};

/// `key` as the user's own git has it in `folder`, which need not be in a repository. Reading it runs nothing.
pub fn setting(folder: &Path, key: &str) -> Option<String> {
    let output =
        Command::new("git").args(["config", "--get", key]).current_dir(folder).stdin(Stdio::null()).output();
    let value = String::from_utf8_lossy(&output.ok()?.stdout).trim().to_owned();
    (!value.is_empty()).then_some(value)
}
