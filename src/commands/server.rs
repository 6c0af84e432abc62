//! `ctx serve` and `ctx admin`: the team server, and what its administrator does beside it.

use std::ffi::OsString;
use std::panic;
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Context as _, Result};
use ctx_server::{Database, Email, ListenAddress, Location, Server};
use ctx_store::UserDirs;

use crate::output::{self, say};

/// Where the server keeps its data.
#[derive(clap::Args)]
pub struct Storage {
    /// Folder for the server's database [default: ctx-memory/server in your data folder]
    #[arg(long, env = "CONTEXO_DATA_ROOT", value_name = "DIR")]
    data_root: Option<OsString>,
    /// Keep the data in PostgreSQL instead: postgres://USER:PASSWORD@HOST/DATABASE
    #[arg(long, env = "CONTEXO_DATABASE_URL", value_name = "URL", hide_env_values = true)]
    database_url: Option<String>,
}

impl Storage {
    fn location(self) -> Result<Location> {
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
    fn open(self) -> Result<Database> {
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

#[derive(clap::Args)]
pub struct Serve {
    /// Address to listen on; `:PORT` means every interface, and port 0 any free port
    #[arg(long, env = "CONTEXO_LISTEN_ADDR", value_name = "HOST:PORT", default_value_t)]
    listen_addr: ListenAddress,
    #[command(flatten)]
    storage: Storage,
}

impl Serve {
    pub fn run(self) -> Result<ExitCode> {
        let location = self.storage.location()?;
        let server = Server::bind(&self.listen_addr)?;
        let database = Database::open(&location)?;
        // A thread of its own writes the log, so that a stalled reader never stalls a request.
        let (log, _flush_on_exit) = tracing_appender::non_blocking(std::io::stderr());
        tracing_subscriber::fmt().with_writer(log).with_target(false).init();
        // A panic's own message could quote a page.
        panic::set_hook(Box::new(|panic| {
            tracing::error!(at = panic.location().map(tracing::field::display), "internal error");
        }));
        tracing::info!("data is in {location}");
        if matches!(&location, Location::Postgres(url) if url.is_exposed()) {
            tracing::warn!("sslmode=disable sends pages to the database in plain text, over the network");
        }
        if database.is_new() {
            tracing::info!(
                "there are no users yet; add one with `ctx admin token --email EMAIL --name NAME`"
            );
        }
        if !server.address().ip().is_loopback() {
            tracing::warn!("other machines can connect, and this is plain HTTP; put a TLS proxy in front");
        }
        say!("Listening on http://{}", server.address());
        server.run(database);
        Ok(ExitCode::SUCCESS)
    }
}

#[derive(clap::Subcommand)]
pub enum Admin {
    /// Print a new token for a user, who is created if need be
    Token {
        /// The user's e-mail address; case does not matter
        #[arg(long)]
        email: Email,
        /// The name on their commits [default: the one they have, else the address]
        #[arg(long)]
        name: Option<String>,
        /// What the token is for, shown in the user's list of tokens
        #[arg(long, default_value = "admin")]
        label: String,
        #[command(flatten)]
        storage: Storage,
    },
}

impl Admin {
    pub fn run(self) -> Result<ExitCode> {
        let Admin::Token { email, name, label, storage } = self;
        let token = ctx_server::issue_token(&storage.open()?, &email, name.as_deref(), &label)?;
        say!("{token}");
        Ok(ExitCode::SUCCESS)
    }
}
