//! The service: records owners and their deletions as they happen, while it leads.

mod audit;
mod election;
mod endpoints;
mod health;
mod metrics;
mod nodes;
mod order;
mod recorder;
mod replays;
mod retry;
mod sightings;
mod slices;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use futures::future::OptionFuture;
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;
use tokio_util::task::AbortOnDropHandle;
use unmoor_kubernetes::{Cluster, LeaseGuard};

use self::election::Election;
use self::health::{Health, Role};
pub use self::metrics::metrics_reference;
use crate::ledger::Ledgers;

/// Everything that the service is given.
pub(crate) struct Service {
    /// The clusters to follow. The Lease is in the first.
    pub clusters: Vec<Cluster>,
    pub ledger: Ledgers,
    /// The namespace of the Lease, if not the context's.
    pub namespace: Option<String>,
    /// What this process is called in the Lease.
    pub name: String,
}

impl Service {
    /// Runs until `stop` is cancelled.
    ///
    /// `duty` runs beside the recording while it is sure to lead, and must end once its token is cancelled.
    pub async fn run(
        self,
        listener: TcpListener,
        stop: &CancellationToken,
        duty: impl AsyncFn(&CancellationToken),
    ) {
        let health = Arc::new(Health::default());
        let serving = endpoints::serve(listener, self.ledger.clone(), Arc::clone(&health));
        let _serving = AbortOnDropHandle::new(tokio::spawn(serving));
        let auditing = audit::run(self.ledger.clone(), Arc::clone(&health));
        let _auditing = AbortOnDropHandle::new(tokio::spawn(auditing));
        // Where no other can share its ledger, it leads without a Lease.
        let shared = self
            .clusters
            .first()
            .filter(|_| self.ledger.own().is_shared());
        let election =
            shared.map(|it| Election::new(it, self.namespace.as_deref(), &self.name, &health));
        let campaign = || OptionFuture::from(election.as_ref().map(Election::win));
        while let Some(lease) = stop.run_until_cancelled(campaign()).await {
            tracing::info!(ledger = self.ledger.own().location(), "leading");
            health.record(self.clusters.iter().map(Cluster::name));
            let term = stop.child_token();
            // On a task of its own, the recording does not wait for a pass that is busy judging.
            let recording = recorder::record(
                self.clusters.clone(),
                self.ledger.clone(),
                Arc::clone(&health),
                term.clone(),
            );
            let recording = async {
                let ended = tokio::spawn(recording).await;
                term.cancel();
                ended
            };
            let leading = lead(election.as_ref().zip(lease), &health, &term, &duty);
            let (ended, lease) = tokio::join!(recording, leading);
            health.take_up(Role::Candidate);
            health.record([]);
            if let Some(lease) = lease {
                lease.release().await;
            }
            if let Err(crash) = ended {
                std::panic::resume_unwind(crash.into_panic());
            }
        }
    }
}

/// Does the leader's duty until the term ends or another leads, and gives back the Lease if it has it.
///
/// A Lease that lapses, as in an outage of the API server, stops only the duty. Two that record for a
/// moment do no harm, and one that stopped would lose what it has yet to write.
async fn lead(
    elected: Option<(&Election<'_>, LeaseGuard)>,
    health: &Health,
    term: &CancellationToken,
    duty: &impl AsyncFn(&CancellationToken),
) -> Option<LeaseGuard> {
    health.take_up(Role::Leader);
    let Some((election, mut lease)) = elected else {
        duty(term).await;
        return None;
    };
    loop {
        let sure = term.child_token();
        let lapse = async {
            if sure.run_until_cancelled(lease.lost()).await.is_some() {
                health.take_up(Role::Candidate);
                sure.cancel();
            }
        };
        tokio::join!(duty(&sure), lapse);
        match term.run_until_cancelled(election.contend()).await {
            Some(Some(regained)) => lease = regained,
            Some(None) => {
                term.cancel();
                return None;
            }
            None => return Some(lease),
        }
        tracing::info!("leading again");
        health.take_up(Role::Leader);
    }
}
