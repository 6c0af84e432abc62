//! What stands around the routes: probes, rate limits, the log and metrics.

mod allowance;
mod drain;
pub mod metrics;
mod observe;
pub mod probes;
mod throttle;

use std::net::IpAddr;
use std::sync::Arc;

use axum::extract::Request;
use axum::{Router, middleware};
pub use probes::Readiness;
pub use throttle::RateLimits;

use crate::Database;

/// Whom a request came from, as far as the server can tell.
#[derive(Clone, Copy)]
pub struct ClientAddress(pub IpAddr);

impl ClientAddress {
    /// A proxy appends the address that it saw to `X-Forwarded-For`. What comes before is the client's own word.
    pub fn of<B>(request: &Request<B>, peer: IpAddr, is_behind_proxy: bool) -> ClientAddress {
        let forwarded = || {
            let list = request.headers().get_all("x-forwarded-for").iter().next_back()?.to_str().ok()?;
            let last = list.rsplit(',').next()?.trim();
            last.parse()
                .ok()
                .or_else(|| last.parse::<std::net::SocketAddr>().ok().map(|address| address.ip()))
        };
        let is_proxy = is_behind_proxy || peer.to_canonical().is_loopback();
        ClientAddress(is_proxy.then(forwarded).flatten().unwrap_or(peer).to_canonical())
    }
}

/// The probes are neither limited nor logged.
pub fn surround(routes: Router, database: Database, limits: RateLimits, readiness: Arc<Readiness>) -> Router {
    let throttle = Arc::new(throttle::Throttle::new(database, limits));
    routes
        .layer(middleware::from_fn_with_state(throttle, throttle::limit))
        .layer(middleware::from_fn(observe::observe))
        .layer(middleware::map_request(drain::when_dropped))
        .merge(probes::routes().with_state(readiness))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_proxy_is_believed_about_the_clients_address() {
        // Columns: peer, --behind-proxy, X-Forwarded-For, client.
        let cases = [
            ("192.0.2.1", false, "198.51.100.1", "192.0.2.1"),
            ("192.0.2.1", true, "203.0.113.9, 198.51.100.1", "198.51.100.1"),
            ("127.0.0.1", false, "198.51.100.1:4711", "198.51.100.1"),
            ("::ffff:127.0.0.1", false, "2001:db8::1", "2001:db8::1"),
            ("127.0.0.1", false, "unknown", "127.0.0.1"),
        ];
        for (peer, is_behind_proxy, header, expected) in cases {
            let request = Request::builder().header("x-forwarded-for", header).body(()).unwrap();
            let ClientAddress(client) = ClientAddress::of(&request, peer.parse().unwrap(), is_behind_proxy);
            assert_eq!(client.to_string(), expected, "{peer} {header}");
        }
    }
}
