//! Prometheus metrics, on a port of their own. No label names a user, a repo or a page.

use std::time::Duration;

use axum::Router;
use axum::http::header::CONTENT_TYPE;
use axum::routing::get;
use metrics::{describe_counter, describe_gauge, describe_histogram, gauge};
use metrics_exporter_prometheus::PrometheusBuilder;

use crate::{Error, Result};

const BUCKET_SECONDS: [f64; 10] = [0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0, 30.0];
/// Measurements pile up in memory until they are put into buckets.
const UPKEEP: Duration = Duration::from_secs(5);

/// Starts measuring, which a process can do once. Call it inside the runtime.
pub fn routes() -> Result<Router> {
    let recorder = PrometheusBuilder::new()
        .set_buckets(&BUCKET_SECONDS)
        .and_then(PrometheusBuilder::install_recorder)
        .map_err(|cause| Error::Runtime(std::io::Error::other(cause)))?;
    describe_counter!("ctx_requests_total", "Requests answered");
    describe_histogram!("ctx_request_duration_seconds", "Time from a request's headers to its reply");
    describe_counter!("ctx_push_transactions_total", "Transactions that stored one push or several");
    describe_histogram!("ctx_database_wait_seconds", "Time spent waiting for a free connection");
    describe_counter!("ctx_database_connections_opened_total", "Connections made to PostgreSQL");
    describe_gauge!("ctx_build_info", "The running version");
    gauge!("ctx_build_info", "version" => env!("CARGO_PKG_VERSION")).set(1);
    let upkept = recorder.clone();
    tokio::spawn(async move {
        loop {
            tokio::time::sleep(UPKEEP).await;
            upkept.run_upkeep();
        }
    });
    let render = async move || ([(CONTENT_TYPE, "text/plain; version=0.0.4")], recorder.render());
    Ok(Router::new().route("/metrics", get(render)))
}
