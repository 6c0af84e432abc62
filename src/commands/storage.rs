//! The flags that `ctx serve` and `ctx admin` share.

use std::ffi::OsString;
use std::sync::Arc;

use anyhow::{Context as _, Result};
use clap::Arg;
use ctx_server::{Database, Location};
use ctx_store::UserDirs;

use crate::output;

// Where the server keeps its data.
#[derive(clap::Args)]
#[command(mut_args(with_tidy_variable))]
pub struct Storage {
    /// Folder for the server's database [default: ctx-memory/server in your data folder]
    #[arg(long, env = "CONTEXO_DATA_ROOT", value_name = "DIR")]
    data_root: Option<OsString>,
    /// Keep the data in PostgreSQL instead: postgres://USER:PASSWORD@HOST/DATABASE
    #[arg(long, env = "CONTEXO_DATABASE_URL", value_name = "URL", hide_env_values = true)]
    database_url: Option<String>,
}

impl Storage {
    pub fn location(self) -> Result<Location> {
        if let Some(url) = self.database_url.filter(|url| !url.is_empty()) {
            return Ok(Location::Postgres(Arc::new(url.parse()?)));
        }
        let folder = match self.data_root.filter(|folder| !folder.is_empty()) {
            Some(folder) => folder.into(),
            None => UserDirs::from_environment()?.data.join("server"),
        };
        let folder = std::path::absolute(folder);
        folder.map(Location::Folder).context("cannot tell the current folder; give --data-root in full")
    }

    /// For `ctx admin`, whose user may have forgotten the server's settings.
    pub fn open(self) -> Result<Database> {
        Ok(Database::open_existing(&self.location()?)?)
    }

    /// `open`, for the commands that may come before the server's first start.
    pub fn open_or_create(self) -> Result<Database> {
        let location = self.location()?;
        let database = Database::open(&location)?;
        if database.is_new() {
            output::warning(format_args!(
                "started a new database in {location}; only a server with the same settings will see this"
            ));
        }
        Ok(database)
    }
}

/// A settings file from Windows ends each value with a carriage return, and service managers pass on a variable
/// that is not set as an empty one.
pub fn with_tidy_variable(flag: Arg) -> Arg {
    let Some(given) = flag.get_env().and_then(|name| std::env::var(name).ok()) else { return flag };
    // The help must not show a password.
    let is_hidden = flag.is_hide_env_values_set();
    match given.trim() {
        "" => flag.env(None),
        tidy if tidy == given => flag,
        tidy => flag.env(None).default_value(&*tidy.to_owned().leak()).hide_default_value(is_hidden),
    }
}
