//! The ledger as `Stack` objects in a cluster.

use async_trait::async_trait;
use unmoor_core::{AccountId, Ledger, StackId};
use unmoor_kubernetes::{Cluster, ClusterLedger, Lease, LeaseGuard};

use super::store::{MAX_WRITES, back_off};
use super::{Change, Error, Lock, Store};

/// The ledger in a cluster.
pub struct ClusterStore {
    cluster: Cluster,
    objects: ClusterLedger,
}

impl ClusterStore {
    /// The ledger in this namespace or, with none, wherever its objects are.
    pub fn new(cluster: &Cluster, namespace: Option<&str>) -> Self {
        let objects = ClusterLedger::new(cluster, namespace.map(str::to_owned));
        Self {
            cluster: cluster.clone(),
            objects,
        }
    }
}

#[async_trait]
impl Store for ClusterStore {
    fn location(&self) -> String {
        self.objects.location()
    }

    async fn load(&self) -> Result<Option<Ledger>, Error> {
        Ok(self
            .objects
            .read()
            .await?
            .map(|snapshot| snapshot.ledger().clone()))
    }

    async fn update(&self, change: Change<'_>) -> Result<Ledger, Error> {
        for attempt in 0..MAX_WRITES {
            let base = self.objects.read().await?.ok_or(Error::NotInstalled)?;
            let mut ledger = base.ledger().clone();
            change(&mut ledger);
            match self.objects.write(&base, &ledger).await {
                Ok(_) => return Ok(ledger),
                Err(error) if error.is_conflict() => back_off(attempt).await,
                Err(error) => return Err(error.into()),
            }
        }
        Err(Error::Busy(self.location()))
    }

    async fn try_lock(
        &self,
        account: &AccountId,
        holder: &str,
    ) -> Result<Option<Box<dyn Lock>>, Error> {
        let (namespace, name) = (
            self.objects.namespace(),
            format!("unmoor-collect-{account}"),
        );
        let lease = Lease::acquire(&self.cluster, &namespace, &name, holder).await?;
        Ok(lease.map(|guard| Box::new(guard) as Box<dyn Lock>))
    }

    fn is_shared(&self) -> bool {
        true
    }

    async fn announce(
        &self,
        stack: &StackId,
        reason: &str,
        message: &str,
        warning: bool,
    ) -> Result<(), Error> {
        Ok(self.objects.event(stack, reason, message, warning).await?)
    }
}

#[async_trait]
impl Lock for LeaseGuard {
    async fn confirm(&mut self) -> bool {
        self.is_held()
    }

    async fn release(self: Box<Self>) {
        LeaseGuard::release(*self).await;
    }
}
