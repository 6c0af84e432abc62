//! Listens, serves and stops.

use std::fmt;
use std::io;
use std::net::{Ipv4Addr, SocketAddr, ToSocketAddrs};
use std::str::FromStr;
use std::time::Duration;

use axum::serve::Listener;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::server::graceful::GracefulShutdown;
use hyper_util::service::TowerToHyperService;
use tokio::net::TcpListener;
use tokio::runtime::Runtime;
use tokio::time::timeout;

use crate::{Database, Error, Result, api};

/// How long requests under way may take once the server has been told to stop.
const GRACE: Duration = Duration::from_secs(10);
/// How long a connection may go without sending a request's headers. Clients and proxies give up
/// an idle connection sooner, so they never reuse one just as it closes.
const MAX_IDLE: Duration = Duration::from_secs(150);

/// `HOST:PORT`, or `:PORT` for every IPv4 interface.
#[derive(Debug, Clone)]
pub struct ListenAddress(String);

impl Default for ListenAddress {
    fn default() -> ListenAddress {
        ListenAddress("127.0.0.1:8080".to_owned())
    }
}

impl FromStr for ListenAddress {
    type Err = &'static str;

    fn from_str(given: &str) -> Result<ListenAddress, Self::Err> {
        match given.rsplit_once(':').filter(|(host, port)| !host.contains('/') && port.parse::<u16>().is_ok())
        {
            Some(("", port)) => Ok(ListenAddress(format!("{}:{port}", Ipv4Addr::UNSPECIFIED))),
            Some(_) => Ok(ListenAddress(given.to_owned())),
            // Service managers pass on a variable that is not set as an empty one.
            None if given.is_empty() => Ok(ListenAddress::default()),
            None => Err("write HOST:PORT, as in 127.0.0.1:8080, or :PORT for every interface"),
        }
    }
}

impl fmt::Display for ListenAddress {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(&self.0)
    }
}

/// A server that has its port and its signals. Clients that connect now are answered once it runs.
pub struct Server {
    listener: TcpListener,
    address: SocketAddr,
    stop: StopSignals,
    runtime: Runtime,
}

impl Server {
    pub fn bind(wanted: &ListenAddress) -> Result<Server> {
        let runtime = Runtime::new().map_err(Error::Runtime)?;
        let listen = || {
            let candidates: Vec<SocketAddr> = wanted.0.to_socket_addrs()?.collect();
            let listener = runtime.block_on(TcpListener::bind(&candidates[..]))?;
            Ok((listener.local_addr()?, listener))
        };
        let (address, listener) =
            listen().map_err(|cause| Error::Listen { address: wanted.to_string(), cause })?;
        let stop = runtime.block_on(async { StopSignals::watch() }).map_err(Error::Runtime)?;
        Ok(Server { listener, address, stop, runtime })
    }

    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Serves until SIGINT or SIGTERM, then lets the requests under way finish.
    pub fn run(self, database: Database) {
        self.runtime.block_on(serve(self.listener, database, self.stop));
    }
}

/// `axum::serve` would do, but for a deadline on headers: it keeps a silent connection for ever.
async fn serve(mut listener: TcpListener, database: Database, mut stop: StopSignals) {
    let service = TowerToHyperService::new(api::router(database));
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(MAX_IDLE);
    let connections = GracefulShutdown::new();
    loop {
        let (stream, _) = tokio::select! {
            // This `accept` waits out errors, such as too many open files.
            accepted = Listener::accept(&mut listener) => accepted,
            () = stop.next() => break,
        };
        // Otherwise a reply's last bytes can wait 40 ms. It fails only if the client has left.
        let _ = stream.set_nodelay(true);
        tokio::spawn(connections.watch(http.serve_connection(TokioIo::new(stream), service.clone())));
    }
    drop(listener);
    tracing::info!("stopping");
    tokio::select! {
        () = connections.shutdown() => {}
        // A second signal ends the wait.
        _ = timeout(GRACE, stop.next()) => tracing::warn!("closing connections that have not finished"),
    }
}

#[cfg(unix)]
struct StopSignals([tokio::signal::unix::Signal; 2]);

#[cfg(unix)]
impl StopSignals {
    fn watch() -> io::Result<StopSignals> {
        use tokio::signal::unix::{SignalKind, signal};
        Ok(StopSignals([signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?]))
    }

    async fn next(&mut self) {
        let [interrupt, terminate] = &mut self.0;
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    }
}

#[cfg(windows)]
struct StopSignals(tokio::signal::windows::CtrlC);

#[cfg(windows)]
impl StopSignals {
    fn watch() -> io::Result<StopSignals> {
        tokio::signal::windows::ctrl_c().map(StopSignals)
    }

    async fn next(&mut self) {
        self.0.recv().await;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_listen_addresses() {
        let cases = [
            (":8080", Some("0.0.0.0:8080")),
            ("localhost:0", Some("localhost:0")),
            ("[::1]:80", Some("[::1]:80")),
            ("", Some("127.0.0.1:8080")),
            ("8080", None),
            ("localhost:99999", None),
            ("http://localhost:8080", None),
        ];
        for (given, expected) in cases {
            let parsed = given.parse::<ListenAddress>().ok().map(|address| address.to_string());
            assert_eq!(parsed.as_deref(), expected, "{given}");
        }
    }
}
