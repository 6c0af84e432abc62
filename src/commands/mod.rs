//! One module for each group of commands.

pub mod capture;
pub mod server;
pub mod wiring;

use std::path::PathBuf;

use anyhow::{Context as _, Result, ensure};
use ctx_store::Layout;

/// What every command gets from the global flags.
pub struct Context {
    pub root: Option<PathBuf>,
}

impl Context {
    /// The folder from which the project is looked for.
    pub fn start(&self) -> Result<PathBuf> {
        let Some(root) = &self.root else {
            return std::env::current_dir().context("cannot tell the current folder; pass --root");
        };
        ensure!(root.is_dir(), "--root {} is not a folder", root.display());
        Ok(root.clone())
    }

    pub fn layout(&self) -> Result<Layout> {
        let start = self.start()?;
        Layout::find(&start)
            .with_context(|| format!("no ctx project at or above {}; run `ctx init`", start.display()))
    }
}
