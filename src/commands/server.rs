//! `ctx serve` and `ctx admin`: the team server, and what its administrator does beside it.

use std::ffi::OsString;
use std::panic;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context as _, Result, ensure};
use ctx_server::{Database, Email, ListenAddress, Server};
use ctx_store::UserDirs;

use crate::output::{self, say};

/// Where the server keeps its data.
#[derive(clap::Args)]
pub struct Storage {
    /// Folder for the server's database [default: ctx-memory/server in your data folder]
    #[arg(long, env = "CONTEXO_DATA_ROOT", value_name = "DIR")]
    data_root: Option<OsString>,
    /// Refused when set: this build stores only in SQLite
    #[arg(long, env = "CONTEXO_DATABASE_URL", value_name = "URL", hide_env_values = true)]
    database_url: Option<String>,
}

impl Storage {
    fn folder(self) -> Result<PathBuf> {
        ensure!(
            self.database_url.is_none_or(|url| url.is_empty()),
            "a database URL is set, but this build stores only in SQLite; unset CONTEXO_DATABASE_URL or \
             drop --database-url, and choose a folder with --data-root"
        );
        let folder = match self.data_root.filter(|folder| !folder.is_empty()) {
            Some(folder) => folder.into(),
            None => UserDirs::from_environment()?.data.join("server"),
        };
        std::path::absolute(folder).context("cannot tell the current folder; give --data-root in full")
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
        let folder = self.storage.folder()?;
        let server = Server::bind(&self.listen_addr)?;
        let is_new = !Database::exists_in(&folder);
        let database = Database::open(&folder)?;
        // A thread of its own writes the log, so that a stalled reader never stalls a request.
        let (log, _flush_on_exit) = tracing_appender::non_blocking(std::io::stderr());
        tracing_subscriber::fmt().with_writer(log).with_target(false).init();
        // A panic's own message could quote a page.
        panic::set_hook(Box::new(|panic| {
            tracing::error!(at = panic.location().map(tracing::field::display), "internal error");
        }));
        tracing::info!("data is in {}", folder.display());
        if is_new {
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
        let folder = storage.folder()?;
        let is_new = !Database::exists_in(&folder);
        let token = ctx_server::issue_token(&Database::open(&folder)?, &email, name.as_deref(), &label)?;
        if is_new {
            output::warning(format_args!(
                "started a new database in {}; the token works only on a server with that --data-root",
                folder.display()
            ));
        }
        say!("{token}");
        Ok(ExitCode::SUCCESS)
    }
}
