//! Ledgers that outlast a run, and the watcher that writes to the cluster's.

use std::sync::Arc;

use async_trait::async_trait;
use futures::FutureExt;
use jiff::Timestamp;
use unmoor::demo::ManagementCluster;
use unmoor::ledger::{Change, Error, Lock, MemoryStore, Store};
use unmoor::sources::Source;
use unmoor_core::replay::Missing;
use unmoor_core::{Ledger, Owner};
use unmoor_kubernetes::Depth;

/// Finishes what only touches memory, so that an event can fall between any two calls of a run.
pub fn at_once<T>(work: impl Future<Output = T>) -> T {
    let done = tokio::task::unconstrained(work).now_or_never();
    done.expect("nothing in memory waits")
}

/// A ledger in memory that takes keeps, holds and approvals.
#[derive(Default)]
pub struct Lasting(MemoryStore);

#[async_trait]
impl Store for Lasting {
    fn location(&self) -> String {
        self.0.location()
    }

    async fn load(&self) -> Result<Option<Ledger>, Error> {
        self.0.load().await
    }

    async fn update(&self, change: Change<'_>) -> Result<Ledger, Error> {
        self.0.update(change).await
    }

    async fn try_lock(&self, subject: &str, holder: &str) -> Result<Option<Box<dyn Lock>>, Error> {
        self.0.try_lock(subject, holder).await
    }
}

/// Remembers the owners that it saw last.
#[derive(Default)]
pub struct Watcher(Vec<Missing>);

impl Watcher {
    /// Records the owners, and how those ended that have gone. One that `was_running` was told of
    /// each removal, and any other asks for a replay.
    pub async fn pass(
        &mut self,
        (cluster, store): (&ManagementCluster, &Lasting),
        now: Timestamp,
        was_running: bool,
    ) {
        let owners = cluster.read(now, Depth::Full).await;
        let listing = &owners.listings[0];
        let followed = |owner: &Arc<Owner>| Missing {
            after: listing.versions[&owner.object.qualified_kind()],
            before: None,
            owner: Arc::clone(owner),
        };
        let current = listing.owners.iter().map(followed).collect();
        let mut gone = std::mem::replace(&mut self.0, current);
        gone.retain(|old| listing.owners.iter().all(|it| it.uid != old.owner.uid));
        let (replay, _) = cluster.replay(&gone).await;
        let removed = Vec::from_iter(replay.removals.iter().map(|it| it.last.clone()));
        let record = |ledger: &mut Ledger| {
            if was_running {
                ledger.witness_removal(&listing.cluster, &removed, now);
                ledger.record_owners(listing);
            } else {
                ledger.record_owners(listing);
                ledger.witness_replay(&listing.cluster, &replay, now);
            }
        };
        store.update(&record).await.unwrap();
    }
}
