//! Ctrl-C and SIGTERM.

use tokio::signal::unix::{SignalKind, signal};
use tokio_util::sync::CancellationToken;

use super::{Failure, Status};

/// A token that the first signal cancels. The second ends the process, which is safe at any point.
pub fn stop_on_signal() -> std::io::Result<CancellationToken> {
    let stop = CancellationToken::new();
    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    let token = stop.clone();
    tokio::spawn(async move {
        tokio::select! { _ = interrupt.recv() => {}, _ = terminate.recv() => {} }
        tracing::warn!("stopping; interrupt again to quit at once");
        token.cancel();
        tokio::select! { _ = interrupt.recv() => {}, _ = terminate.recv() => {} }
        std::process::exit(Status::Failed.code().into());
    });
    Ok(stop)
}

/// Gives up work that changes nothing in AWS as soon as `stop` is cancelled.
pub async fn unless_stopped<T>(
    stop: &CancellationToken,
    work: impl Future<Output = Result<T, Failure>>,
) -> Result<T, Failure> {
    let stopped = || {
        Err(Failure::new(
            "interrupted before anything in AWS was changed",
        ))
    };
    stop.run_until_cancelled(work).await.unwrap_or_else(stopped)
}
