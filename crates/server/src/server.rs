//! Listens, serves and stops.

use std::fmt;
use std::net::{Ipv4Addr, SocketAddr, ToSocketAddrs};
use std::str::FromStr;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::serve::Listener;
use ctx_platform::process::StopSignals;
use hyper::Request;
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::server::graceful::GracefulShutdown;
use hyper_util::service::TowerToHyperService;
use tokio::net::TcpListener;
use tokio::runtime::Runtime;
use tokio::time::timeout;

use crate::operations::{self, ClientAddress, RateLimits, Readiness};
use crate::{Database, Error, Result, Settings, api};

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

/// How the server behaves towards what runs it.
pub struct Operation {
    pub rate_limits: RateLimits,
    /// Believe `X-Forwarded-For` from any peer, and not only from loopback.
    pub is_behind_proxy: bool,
    /// How long to go on serving after a signal, while `/ready` tells a load balancer to look elsewhere.
    pub shutdown_delay: Duration,
}

/// A server that has its ports and its signals. Clients that connect now are answered once it runs.
pub struct Server {
    listener: TcpListener,
    address: SocketAddr,
    stop: StopSignals,
    runtime: Runtime,
}

impl Server {
    pub fn bind(wanted: &ListenAddress) -> Result<Server> {
        let runtime = Runtime::new().map_err(Error::Runtime)?;
        let (address, listener) = listen(&runtime, wanted, "--listen-addr")?;
        let stop = runtime.block_on(async { StopSignals::watch() }).map_err(Error::Runtime)?;
        Ok(Server { listener, address, stop, runtime })
    }

    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Serves `/metrics` on a port of its own, and returns its address.
    pub fn expose_metrics(&self, wanted: &ListenAddress) -> Result<SocketAddr> {
        let (address, listener) = listen(&self.runtime, wanted, "--metrics-addr")?;
        let routes = self.runtime.block_on(async { operations::metrics::routes() })?;
        self.runtime.spawn(accept(listener, routes, false, std::future::pending()));
        Ok(address)
    }

    /// Serves until SIGINT or SIGTERM, then lets the requests under way finish.
    pub fn run(self, database: Database, settings: Settings, operation: Operation) {
        let Server { listener, mut stop, runtime, .. } = self;
        let readiness = Arc::new(Readiness::new(database.clone()));
        let routes = api::router(database.clone(), settings);
        let routes = operations::surround(routes, database, operation.rate_limits, readiness.clone());
        // Each further signal ends a wait.
        runtime.block_on(async {
            let stopping = async {
                stop.next().await;
                tracing::info!("stopping");
                readiness.announce_stop();
                let _ = timeout(operation.shutdown_delay, stop.next()).await;
            };
            let connections = accept(listener, routes, operation.is_behind_proxy, stopping).await;
            tokio::select! {
                () = connections.shutdown() => {}
                _ = timeout(GRACE, stop.next()) => tracing::warn!("closing connections that have not finished"),
            }
        });
        // Work that is stuck in the database is undone when the process ends.
        runtime.shutdown_timeout(Duration::from_secs(1));
    }
}

fn listen(
    runtime: &Runtime,
    wanted: &ListenAddress,
    flag: &'static str,
) -> Result<(SocketAddr, TcpListener)> {
    let listen = || {
        let candidates: Vec<SocketAddr> = wanted.0.to_socket_addrs()?.collect();
        let listener = runtime.block_on(TcpListener::bind(&candidates[..]))?;
        Ok((listener.local_addr()?, listener))
    };
    listen().map_err(|cause| Error::Listen { flag, address: wanted.to_string(), cause })
}

/// Serves the connections that come before `until`, and returns those that are still open.
///
/// `axum::serve` would do, but for a deadline on headers: it keeps a silent connection for ever.
async fn accept(
    mut listener: TcpListener,
    routes: Router,
    is_behind_proxy: bool,
    until: impl Future<Output = ()>,
) -> GracefulShutdown {
    let routes = TowerToHyperService::new(routes);
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(MAX_IDLE);
    let (connections, mut until) = (GracefulShutdown::new(), std::pin::pin!(until));
    loop {
        let (stream, peer) = tokio::select! {
            // This `accept` waits out errors, such as too many open files.
            accepted = Listener::accept(&mut listener) => accepted,
            () = &mut until => return connections,
        };
        // Otherwise a reply's last bytes can wait 40 ms. It fails only if the client has left.
        let _ = stream.set_nodelay(true);
        let routes = routes.clone();
        let service = service_fn(move |mut request: Request<Incoming>| {
            let client = ClientAddress::of(&request, peer.ip(), is_behind_proxy);
            request.extensions_mut().insert(client);
            routes.call(request)
        });
        tokio::spawn(connections.watch(http.serve_connection(TokioIo::new(stream), service)));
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
