//! Listens, serves and stops.

use std::fmt;
use std::io;
use std::net::{Ipv4Addr, SocketAddr, ToSocketAddrs};
use std::str::FromStr;
use std::time::Duration;

use axum::serve::ListenerExt;
use tokio::net::TcpListener;
use tokio::runtime::Runtime;
use tokio::sync::oneshot;

use crate::{Database, Error, Result, api};

/// How long requests under way may take once the server has been told to stop.
const GRACE: Duration = Duration::from_secs(10);

/// `HOST:PORT`, or `:PORT` for every IPv4 interface.
#[derive(Debug, Clone)]
pub struct ListenAddress(String);

impl FromStr for ListenAddress {
    type Err = &'static str;

    fn from_str(given: &str) -> Result<ListenAddress, Self::Err> {
        match given.rsplit_once(':').filter(|(host, port)| !host.contains('/') && port.parse::<u16>().is_ok())
        {
            Some(("", port)) => Ok(ListenAddress(format!("{}:{port}", Ipv4Addr::UNSPECIFIED))),
            Some(_) => Ok(ListenAddress(given.to_owned())),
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
    pub fn run(self, database: Database) -> Result<()> {
        let Server { listener, mut stop, runtime, .. } = self;
        let listener = listener.tap_io(|connection| {
            // Otherwise a reply's last bytes can wait 40 ms for an acknowledgement. It fails only if the client left.
            let _ = connection.set_nodelay(true);
        });
        let (stop_accepting, stopped) = oneshot::channel::<()>();
        let serving = axum::serve(listener, api::router(database))
            .with_graceful_shutdown(async { stopped.await.unwrap_or_default() });
        let deadline = async {
            stop.next().await;
            tracing::info!("stopping");
            drop(stop_accepting);
            // A second signal ends the wait.
            let _ = tokio::time::timeout(GRACE, stop.next()).await;
            tracing::warn!("closing connections that have not finished");
        };
        runtime.block_on(async {
            tokio::select! {
                served = serving => served.map_err(Error::Runtime),
                () = deadline => Ok(()),
            }
        })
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
