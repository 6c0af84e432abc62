//! `/health` says that the process answers, and `/ready` that it should be sent requests.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use axum::extract::State;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use axum::{Json, Router};
use serde_json::json;
use tokio::sync::Mutex;
use tokio::time::timeout;

use crate::error::Refusal;
use crate::{Database, Error};

/// Anyone may ask, so the database is asked no more often than this.
const REUSE_FOR: Duration = Duration::from_millis(250);
const MAX_WAIT: Duration = Duration::from_secs(2);

pub struct Readiness {
    database: Database,
    is_stopping: AtomicBool,
    last_check: Mutex<Option<(Instant, Verdict)>>,
}

type Verdict = Result<(), &'static str>;

impl Readiness {
    pub fn new(database: Database) -> Readiness {
        Readiness { database, is_stopping: false.into(), last_check: None.into() }
    }

    pub fn announce_stop(&self) {
        self.is_stopping.store(true, Ordering::Relaxed);
    }

    async fn check(&self) -> Verdict {
        if self.is_stopping.load(Ordering::Relaxed) {
            return Err("this server is stopping; use another replica");
        }
        let mut last_check = self.last_check.lock().await;
        if let Some((_, verdict)) = last_check.filter(|(at, _)| at.elapsed() < REUSE_FOR) {
            return verdict;
        }
        let outcome = timeout(MAX_WAIT, self.database.check()).await;
        let outcome =
            outcome.unwrap_or_else(|_| Err(Error::Unavailable(format!("no answer in {MAX_WAIT:?}"))));
        let verdict = outcome.as_ref().copied().map_err(|fault| match fault {
            Error::TooNew { .. } => "a newer ctx has upgraded the database; upgrade this server",
            _ => "this server cannot use its database; its log has the cause",
        });
        if last_check.map_or(Ok(()), |(_, verdict)| verdict) != verdict {
            match outcome {
                Ok(()) => tracing::info!("ready again"),
                Err(fault) => tracing::warn!("not ready: {fault}"),
            }
        }
        *last_check = Some((Instant::now(), verdict));
        verdict
    }
}

pub fn routes() -> Router<Arc<Readiness>> {
    Router::new()
        .route("/health", get(async || Json(json!({"status": "ok"}))))
        .route("/ready", get(ready))
        .method_not_allowed_fallback(async || Error::from(Refusal::WrongMethod))
}

async fn ready(State(readiness): State<Arc<Readiness>>) -> Response {
    match readiness.check().await {
        Ok(()) => Json(json!({"status": "ready"})).into_response(),
        Err(why) => (StatusCode::SERVICE_UNAVAILABLE, Json(json!({"error": why}))).into_response(),
    }
}
