//! Waiting for another process, with a bound.

use std::time::{Duration, Instant};

/// Far above any wait on an idle machine, so that only a real hang fails a test.
const PATIENCE: Duration = Duration::from_secs(180);
const POLL_INTERVAL: Duration = Duration::from_millis(100);

/// Polls `probe` until it gives a value; panics, naming `what`, if it never does.
pub async fn until<T>(what: &str, mut probe: impl AsyncFnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(value) = probe().await {
            return value;
        }
        assert!(
            start.elapsed() < PATIENCE,
            "waited {PATIENCE:?} in vain until {what}"
        );
        tokio::time::sleep(POLL_INTERVAL).await;
    }
}
