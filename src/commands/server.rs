//! `ctx serve` and `ctx admin`: the team server, and what its administrator does beside it.

use std::ffi::OsString;
use std::panic;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context as _, Result};
use clap::Arg;
use ctx_server::{Contents, Database, ListenAddress, Location, Operation, RateLimits, Restored, Server};
use ctx_store::UserDirs;

use super::{migrate, operator, server_settings};
use crate::output::{self, say};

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

#[derive(clap::Args)]
#[command(mut_args(with_tidy_variable))]
pub struct Serve {
    /// Address to listen on; `:PORT` means every interface, and port 0 any free port
    #[arg(long, env = "CONTEXO_LISTEN_ADDR", value_name = "HOST:PORT", default_value_t)]
    listen_addr: ListenAddress,
    /// Serve Prometheus metrics at /metrics on this address, without a token [default: none]
    #[arg(long, env = "CONTEXO_METRICS_ADDR", value_name = "HOST:PORT")]
    metrics_addr: Option<ListenAddress>,
    /// Requests a minute for each token; 0 means no limit
    #[arg(long, env = "CONTEXO_RATE_LIMIT", value_name = "N", default_value_t = RateLimits::DEFAULT.per_token)]
    rate_limit: u32,
    /// Requests a minute without a valid token for each address; 0 means no limit
    #[arg(long, env = "CONTEXO_ANONYMOUS_RATE_LIMIT", value_name = "N", default_value_t = RateLimits::DEFAULT.per_stranger)]
    anonymous_rate_limit: u32,
    /// Take clients' addresses from X-Forwarded-For; for a server that only a proxy can reach
    #[arg(long, env = "CONTEXO_BEHIND_PROXY", value_parser = clap::builder::FalseyValueParser::new())]
    behind_proxy: bool,
    /// After a signal, go on serving for this long while /ready fails
    #[arg(long, env = "CONTEXO_SHUTDOWN_DELAY", value_name = "SECONDS", default_value_t = 0)]
    shutdown_delay: u16,
    /// The form of the log on stderr
    #[arg(
        long,
        env = "CONTEXO_LOG_FORMAT",
        value_name = "FORMAT",
        default_value = "text",
        ignore_case = true
    )]
    log_format: LogFormat,
    #[command(flatten)]
    storage: Storage,
    #[command(flatten)]
    settings: server_settings::Flags,
}

#[derive(Clone, clap::ValueEnum)]
enum LogFormat {
    Text,
    Json,
}

/// A settings file from Windows ends each value with a carriage return, and service managers pass on a variable
/// that is not set as an empty one.
fn with_tidy_variable(flag: Arg) -> Arg {
    let Some(given) = flag.get_env().and_then(|name| std::env::var(name).ok()) else { return flag };
    // The help must not show a password.
    let is_hidden = flag.is_hide_env_values_set();
    match given.trim() {
        "" => flag.env(None),
        tidy if tidy == given => flag,
        tidy => flag.env(None).default_value(&*tidy.to_owned().leak()).hide_default_value(is_hidden),
    }
}

impl Serve {
    pub fn run(self) -> Result<ExitCode> {
        let location = self.storage.location()?;
        // Before the signals are taken over, so that one can end a wait for the database.
        let database = Database::open(&location)?;
        let server = Server::bind(&self.listen_addr)?;
        let settings = self.settings.settings(server.address())?;
        let metrics = self.metrics_addr.map(|address| server.expose_metrics(&address)).transpose()?;
        // A thread of its own writes the log, so that a stalled reader never stalls a request.
        let (log, _flush_on_exit) = tracing_appender::non_blocking(std::io::stderr());
        let log = tracing_subscriber::fmt().with_writer(log).with_target(false);
        match self.log_format {
            LogFormat::Text => log.init(),
            LogFormat::Json => log.json().flatten_event(true).with_span_list(false).init(),
        }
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
        if !server.address().ip().is_loopback() && !self.behind_proxy {
            tracing::warn!("other machines can connect, and this is plain HTTP; put a TLS proxy in front");
        }
        if let Some(address) = metrics {
            tracing::info!("metrics are at http://{address}/metrics");
        }
        say!("Listening on http://{}", server.address());
        let operation = Operation {
            rate_limits: RateLimits { per_token: self.rate_limit, per_stranger: self.anonymous_rate_limit },
            is_behind_proxy: self.behind_proxy,
            shutdown_delay: Duration::from_secs(self.shutdown_delay.into()),
        };
        server.run(database, settings, operation);
        Ok(ExitCode::SUCCESS)
    }
}

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub enum Admin {
    #[command(flatten)]
    Accounts(operator::Command),
    /// Write all of the server's data to a new file, while the server runs
    Backup {
        /// Only you will be able to read it
        file: PathBuf,
        #[command(flatten)]
        storage: Storage,
    },
    /// Fill an empty database, SQLite or PostgreSQL, from a backup of either
    Restore {
        /// What `ctx admin backup` wrote
        file: PathBuf,
        /// Discard all that the database holds
        #[arg(long)]
        replace: bool,
        #[command(flatten)]
        storage: Storage,
    },
    /// Write a repo's history as a git repository
    Export(migrate::Export),
    /// Take over Contexo's repos and accounts, or one git repository of pages
    Import(migrate::Import),
}

impl Admin {
    pub fn run(self) -> Result<ExitCode> {
        match self {
            Admin::Accounts(command) => command.run()?,
            Admin::Backup { file, storage } => {
                let location = storage.location()?;
                let contents = describe(ctx_server::back_up(&location, &file)?);
                say!("Backed up {contents} from {location} to {}", file.display());
            }
            Admin::Restore { file, replace, storage } => {
                let location = storage.location()?;
                let Restored { contents, purges, caveat } = ctx_server::restore(&location, &file, replace)?;
                say!("Restored {} to {location}", describe(contents));
                if purges > 0 {
                    say!("Repeated {purges} purge(s) that the backup lacked");
                }
                caveat.iter().for_each(output::warning);
                output::hint(
                    "Tokens, invites and members are as they were at the backup, so revoke and remove again. Repeat \
                     any later purge that this database did not know of.",
                );
            }
            Admin::Export(command) => return command.run(),
            Admin::Import(command) => return command.run(),
        }
        Ok(ExitCode::SUCCESS)
    }
}

fn describe(Contents { users, repos, commits }: Contents) -> String {
    format!("{users} user(s), {repos} repo(s) and {commits} commit(s)")
}
