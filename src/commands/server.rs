//! `ctx serve`.

use std::panic;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::Result;
use ctx_server::{Database, ListenAddress, Location, Operation, RateLimits, Server};

use super::server_settings;
use super::storage::{Storage, with_tidy_variable};
use crate::output::say;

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
