//! Sends a session's calls: rate limited, retried and paged.

use std::time::Duration;

use futures::future::BoxFuture;

use super::calls::Call;
use super::session::Session;
use crate::error::{Failure, FailureKind, Result};

/// A million log groups, which have the smallest pages. More means a token that never ends.
const MAX_PAGES: usize = 20_000;
/// An empty page may hand the same token back, but not time after time.
const MAX_REPEATS: usize = 50;
/// The pause before the first retry. It doubles from there.
const FIRST_PAUSE: Duration = Duration::from_millis(100);
/// Every documented bucket has refilled by then.
const LONGEST_PAUSE: Duration = Duration::from_secs(10);

/// Sends a request of the SDK as a call of the table, and gives its output.
macro_rules! send {
    ($aws:expr, $call:expr, $request:expr) => {{
        let request = $request;
        $aws.send(&$call, &move || {
            let reply = request.clone().send();
            Box::pin(async move { reply.await.map_err($crate::error::Failure::of) })
        })
        .await
    }};
}

/// Like `send!`, but gives the named list from every page.
macro_rules! list {
    ($aws:expr, $call:expr, $request:expr => $items:ident) => {
        list!($aws, $call, $request => $items, set_next_token(next_token))
    };
    ($aws:expr, $call:expr, $request:expr => $items:ident, $set_token:ident($token:ident)) => {{
        let request = $request;
        $aws.list(&$call, &move |token| {
            let reply = request.clone().$set_token(token).send();
            Box::pin(async move {
                let page = reply.await.map_err($crate::error::Failure::of)?;
                let items: Option<Vec<_>> = page.$items.into();
                Ok((items.unwrap_or_default(), page.$token))
            })
        })
        .await
    }};
}

type Attempt<T> = BoxFuture<'static, Result<T, Failure>>;
type Page<T> = (Vec<T>, Option<String>);

impl Session {
    pub async fn send<T>(&self, call: &Call, send: &(dyn Fn() -> Attempt<T> + Sync)) -> Result<T> {
        let mut attempts = 0;
        loop {
            let region = self.scope.region.as_ref();
            let permit = self.account.rate_limits.acquire(region, call).await;
            let failure = match send().await {
                Ok(output) => {
                    permit.succeeded();
                    return Ok(output);
                }
                Err(failure) => failure,
            };
            match failure.kind {
                FailureKind::Throttled => permit.throttled(),
                _ => drop(permit),
            }
            attempts += 1;
            if attempts >= most_attempts(failure.kind) {
                return Err(self.failed(call, failure));
            }
            tracing::debug!(%call, place = self.place(), attempts, %failure, "retrying");
            tokio::time::sleep(pause_after(attempts)).await;
        }
    }

    /// Follows the tokens to the end: a short or empty page does not mean that it is the last.
    pub async fn list<T>(
        &self,
        call: &Call,
        page: &(dyn Fn(Option<String>) -> Attempt<Page<T>> + Sync),
    ) -> Result<Vec<T>> {
        let (mut items, mut token, mut repeats) = (Vec::new(), None, 0);
        for _ in 0..MAX_PAGES {
            let (more, next) = self.send(call, &|| page(token.clone())).await?;
            items.extend(more);
            match next.filter(|next| !next.is_empty()) {
                None => return Ok(items),
                next if next == token && repeats == MAX_REPEATS => break,
                next if next == token => repeats += 1,
                next => token = next,
            }
        }
        let message = "its pages never came to an end".to_owned();
        Err(self.failed(call, Failure::new(FailureKind::Unavailable, message)))
    }
}

fn most_attempts(kind: FailureKind) -> u32 {
    match kind {
        // Half a minute, in which other callers' bursts end.
        FailureKind::Throttled => 10,
        // A few seconds: a longer outage is better reported than waited for.
        FailureKind::Unavailable => 6,
        FailureKind::Unreachable => 4,
        // By the second attempt the SDK may have renewed the credentials or corrected its clock.
        FailureKind::BadCredentials => 2,
        FailureKind::Denied
        | FailureKind::NoCredentials
        | FailureKind::Refused
        | FailureKind::NotSent => 1,
    }
}

/// Exponential, with jitter so that calls that failed together do not return together.
fn pause_after(attempts: u32) -> Duration {
    let pause = (FIRST_PAUSE * 2_u32.pow(attempts - 1)).min(LONGEST_PAUSE);
    pause.mul_f64(0.5 + fastrand::f64() / 2.0)
}
