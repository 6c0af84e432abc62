//! A log line and a measurement for each request. They have the route's pattern and not the URL, which
//! could hold anything.

use std::time::Instant;

use axum::Extension;
use axum::extract::{MatchedPath, Request};
use axum::middleware::Next;
use axum::response::Response;
use tracing::{Instrument, field};

use super::ClientAddress;

const METHODS: [&str; 7] = ["GET", "POST", "DELETE", "PUT", "PATCH", "HEAD", "OPTIONS"];

pub async fn observe(
    Extension(ClientAddress(client)): Extension<ClientAddress>,
    request: Request,
    next: Next,
) -> Response {
    let route = request.extensions().get::<MatchedPath>().map_or("none", MatchedPath::as_str).to_owned();
    // A client can make up a method, and each would be a new series.
    let method = METHODS.into_iter().find(|known| request.method() == known).unwrap_or("other");
    let span = tracing::info_span!("request", %client, user = field::Empty, repo = field::Empty);
    let started = Instant::now();
    let response = next.run(request).instrument(span.clone()).await;
    let (status, elapsed) = (response.status().as_u16(), started.elapsed());
    span.in_scope(|| tracing::info!(%method, %route, status, ms = elapsed.as_millis() as u64));
    metrics::histogram!("ctx_request_duration_seconds", "route" => route.clone()).record(elapsed);
    metrics::counter!("ctx_requests_total", "method" => method, "route" => route, "status" => status.to_string())
        .increment(1);
    response
}
