//! Bounded fan-out.

use futures::future::BoxFuture;
use futures::{FutureExt, StreamExt, TryStreamExt, stream};

use crate::error::Result;

/// Hides the latency of calls made one per item, and leaves room for the other kinds' calls.
const AT_ONCE: usize = 32;

/// The results of all the work, in its order.
pub(crate) fn each<'a, T: Send + 'a>(
    work: impl IntoIterator<Item = impl Future<Output = T> + Send + 'a>,
) -> BoxFuture<'a, Vec<T>> {
    let work: Vec<_> = work.into_iter().map(FutureExt::boxed).collect();
    stream::iter(work).buffered(AT_ONCE).collect().boxed()
}

/// All that the work found, in its order, or the first failure.
pub(crate) fn gather<'a, T: Send + 'a, Found: IntoIterator<Item = T> + Send + 'a>(
    work: impl IntoIterator<Item = impl Future<Output = Result<Found>> + Send + 'a>,
) -> BoxFuture<'a, Result<Vec<T>>> {
    let work: Vec<_> = work.into_iter().map(FutureExt::boxed).collect();
    let found = stream::iter(work).buffered(AT_ONCE).try_collect().boxed();
    Box::pin(async move {
        let found: Vec<Found> = found.await?;
        Ok(found.into_iter().flatten().collect())
    })
}
