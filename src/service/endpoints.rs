//! `/healthz`, `/readyz` and `/metrics`.

use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::extract::State;
use axum::response::IntoResponse;
use axum::routing::get;
use http::StatusCode;
use http::header::CONTENT_TYPE;
use jiff::Timestamp;
use tokio::net::TcpListener;
use tokio::sync::Mutex;
use tokio::time::{Instant, timeout};
use unmoor_core::ledger::Header;

use super::health::Health;
use super::metrics::{self, Facts};
use crate::ledger::Ledgers;

/// However often it is scraped, the ledger is read no more often than this.
const FRESH: Duration = Duration::from_secs(2);
/// Half of the time that Prometheus gives a scrape.
const READ_TIMEOUT: Duration = Duration::from_secs(5);

const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

struct Site {
    ledger: Ledgers,
    health: Arc<Health>,
    reading: Mutex<Reading>,
}

/// The ledger's header as it was last read. It stands through a failed read, so that no alert clears.
#[derive(Default)]
struct Reading {
    header: Header,
    tried_at: Option<Instant>,
    succeeded: bool,
}

/// Answers requests for ever.
pub(super) async fn serve(listener: TcpListener, ledger: Ledgers, health: Arc<Health>) {
    let site = Site {
        ledger,
        health,
        reading: Mutex::default(),
    };
    let routes = Router::new()
        .route("/healthz", get("ok\n"))
        .route("/readyz", get(readiness))
        .route("/metrics", get(figures));
    // It retries a failed accept by itself, and so never returns.
    _ = axum::serve(listener, routes.with_state(Arc::new(site))).await;
}

async fn readiness(State(site): State<Arc<Site>>) -> impl IntoResponse {
    let reasons = site.health.standing().unreadiness();
    match reasons.is_empty() {
        true => (StatusCode::OK, "ok\n".to_owned()),
        false => (StatusCode::SERVICE_UNAVAILABLE, reasons.join("\n") + "\n"),
    }
}

async fn figures(State(site): State<Arc<Site>>) -> impl IntoResponse {
    let mut reading = site.reading.lock().await;
    if reading.tried_at.is_none_or(|at| at.elapsed() >= FRESH) {
        reading.succeeded = false;
        match timeout(READ_TIMEOUT, site.ledger.header()).await {
            Ok(Ok(header)) => {
                (reading.header, reading.succeeded) = (header.unwrap_or_default(), true)
            }
            Ok(Err(error)) => tracing::warn!("{error}"),
            Err(_) => tracing::warn!("the ledger was not read within {READ_TIMEOUT:?}"),
        }
        reading.tried_at = Some(Instant::now());
    }
    let facts = Facts {
        header: reading.header.clone(),
        is_fresh: reading.succeeded,
        standing: site.health.standing().clone(),
        now: Timestamp::now(),
    };
    ([(CONTENT_TYPE, OPEN_METRICS)], metrics::encode(&facts))
}
