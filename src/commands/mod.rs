//! One module for each group of commands.

pub mod account;
pub mod admin;
pub mod anchors;
pub mod capture;
pub mod doctor;
pub mod export;
pub mod history;
pub mod ingest;
pub mod init;
pub mod join;
pub mod mcp;
pub mod migrate;
pub mod operator;
pub mod pages;
pub mod purge;
pub mod recall;
pub mod remote;
pub mod search;
pub mod server;
pub mod server_settings;
pub mod sessions;
pub mod storage;
pub mod sync;
pub mod team;
pub mod threads;
pub mod tokens;
pub mod ui;
pub mod wiring;

use std::path::PathBuf;

use anyhow::{Context as _, Result, ensure};
use ctx_project::{Environment, Project};
use ctx_store::Layout;

use crate::output;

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

    /// [`Context::start`] as an absolute path, from which the user's relative ones start.
    pub fn folder(&self) -> Result<PathBuf> {
        Ok(std::path::absolute(self.start()?)?)
    }

    pub fn layout(&self) -> Result<Layout> {
        let start = self.start()?;
        let layout = Layout::nearest(&start)
            .with_context(|| format!("no ctx project at or above {}; run `ctx init`", start.display()))?;
        layout.check_links()?;
        Ok(layout)
    }

    pub fn project(&self) -> Result<Project> {
        let environment = Environment { is_attended: output::has_terminal(), ..Environment::from_process()? };
        Ok(Project::new(self.layout()?, environment))
    }
}

#[derive(Default, clap::Args)]
pub struct Format {
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl Format {
    pub fn print(&self, value: &impl serde::Serialize, lines: impl FnOnce() -> Vec<String>) -> Result<()> {
        if self.json {
            return output::json(value);
        }
        output::lines(&lines());
        Ok(())
    }
}
