//! The same server over Streamable HTTP, for clients that cannot start a program.
//!
//! Loopback keeps other machines out, the token keeps this machine's other users out, and the checks
//! on Host and Origin keep web pages out.

use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context as _, Result};
use axum::Router;
use axum::extract::{Request, State};
use axum::http::header::{AUTHORIZATION, WWW_AUTHENTICATE};
use axum::http::{Method, StatusCode};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use axum::serve::ListenerExt;
use ctx_pages::ContentHash;
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::streamable_http_server::{StreamableHttpServerConfig, StreamableHttpService};
use subtle::ConstantTimeEq;

use crate::server::{Launch, Server, Transport};

const ROUTE: &str = "/mcp";
/// The SDK would forget a session after five idle minutes, and people pause for longer.
const SESSION_IDLE: Duration = Duration::from_secs(24 * 60 * 60);

/// A server that has its port. Clients that connect now are answered once it runs.
pub struct HttpServer {
    listener: TcpListener,
    address: SocketAddr,
}

impl HttpServer {
    /// Port 0 takes any that is free.
    pub fn bind(port: u16) -> Result<HttpServer> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))
            .with_context(|| format!("cannot listen on port {port}; choose another with --port"))?;
        listener.set_nonblocking(true)?;
        Ok(HttpServer { address: listener.local_addr()?, listener })
    }

    pub fn url(&self) -> String {
        format!("http://{}{ROUTE}", self.address)
    }

    /// Serves until the process is stopped.
    pub fn run(self, launch: Launch, token: &str) -> Result<()> {
        let hosts = ["127.0.0.1", "localhost"].map(|host| format!("{host}:{}", self.address.port()));
        let config = StreamableHttpServerConfig::default()
            .with_allowed_origins(hosts.iter().map(|host| format!("http://{host}")))
            // Any port will do here, since a tunnel may present another.
            .with_allowed_hosts(["127.0.0.1", "localhost", "::1"]);
        let mut sessions = LocalSessionManager::default();
        sessions.session_config.keep_alive = Some(SESSION_IDLE);
        // Each session gets a server of its own, so none knows what another has read or been shown.
        let server = move || Ok(Server::new(launch.clone(), Transport::Http));
        let router = Router::new()
            .route_service(ROUTE, StreamableHttpService::new(server, Arc::new(sessions), config))
            .route_layer(middleware::from_fn(confirm_deletion))
            .route_layer(middleware::from_fn_with_state(ContentHash::of(token), require_token));
        tokio::runtime::Runtime::new()?.block_on(async {
            // Otherwise a reply's last bytes can wait 40 ms. It fails only if the client has left.
            let listener =
                tokio::net::TcpListener::from_std(self.listener)?.tap_io(|io| drop(io.set_nodelay(true)));
            Ok(axum::serve(listener, router).await?)
        })
    }
}

async fn require_token(State(expected): State<ContentHash>, request: Request, next: Next) -> Response {
    let header = request.headers().get(AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
    let given =
        header.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer")).map(|(_, token)| token.trim());
    // Hashes are all of one length, so not even the token's length shows in the time taken.
    if given.is_some_and(|given| ContentHash::of(given).0.ct_eq(&expected.0).into()) {
        return next.run(request).await;
    }
    let advice =
        "Send `Authorization: Bearer TOKEN`. `ctx mcp --http` says where the token is when it starts.\n";
    (StatusCode::UNAUTHORIZED, [(WWW_AUTHENTICATE, "Bearer")], advice).into_response()
}

/// The SDK ends a session with 202, which the official Python client reports as a failure.
async fn confirm_deletion(request: Request, next: Next) -> Response {
    let is_deletion = request.method() == Method::DELETE;
    let mut response = next.run(request).await;
    if is_deletion && response.status() == StatusCode::ACCEPTED {
        *response.status_mut() = StatusCode::OK;
    }
    response
}
