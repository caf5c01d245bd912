//! The clusters that debris can belong to, by their marks. `stages/clusters.rs` finds them.

use hashbrown::HashMap;
use jiff::Timestamp;
use unmoor_core::{
    AccountId, Brake, ClusterFacts, Content, Finding, MAX_SKEW, Mark, Region, Relation, Resource,
    ResourceId, ResourceIndex, Uid, may_be_equal,
};

use crate::inputs::Inputs;

/// One cluster, and the verdict that its debris takes.
pub(crate) struct Cluster {
    pub facts: ClusterFacts,
    pub presence: ClusterPresence,
    pub finding: Finding,
    /// Whether AWS shows it, or showed it or its end.
    pub was_in_eks: bool,
    /// Set if this owner opted out of having its debris collected.
    pub opt_out: Option<(Uid, Brake)>,
    pub region: Option<Region>,
    pub network: Option<ResourceId>,
    pub created: Option<Timestamp>,
    pub first_owned: Option<Timestamp>,
}

/// Whether a cluster still runs, from the least to the most certain sign.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum ClusterPresence {
    /// It has been gone since this time.
    Gone(Timestamp),
    /// It is not in EKS, but a live owner runs it or is making it again.
    LiveOwner,
    /// It is not in EKS, but this machine bears its name and has no proof of deletion.
    TaggedMachine(ResourceIndex),
    /// It is not in EKS and no owner runs it, but its nodes are running.
    RunningNodes,
    /// EKS lists it.
    Listed(ResourceIndex),
}

impl Cluster {
    pub fn new(
        sign: &Resource,
        facts: ClusterFacts,
        presence: ClusterPresence,
        finding: Finding,
    ) -> Self {
        Self {
            facts,
            presence,
            finding,
            was_in_eks: matches!(presence, ClusterPresence::Listed(_)),
            opt_out: None,
            region: sign.scope.region.clone(),
            network: sign.network.clone(),
            // A machine may be younger than the cluster that it shows.
            created: sign.created.filter(|_| sign.cluster.is_some()),
            first_owned: None,
        }
    }

    /// False if the resource lies outside its VPC, or was not made within a life that has ended.
    /// While a cluster is there, its controllers adopt whatever bears its tags.
    pub fn could_have(&self, resource: &Resource) -> bool {
        let is_of_another_time = match (self.presence, resource.created) {
            (ClusterPresence::Gone(gone), Some(made)) => {
                made.as_second() > gone.as_second() || self.is_younger_than(resource)
            }
            _ => false,
        };
        may_be_equal(&self.network, &resource.network) && !is_of_another_time
    }

    /// Whether the resource was there first. Not every service gives fractions of a second.
    pub fn is_younger_than(&self, resource: &Resource) -> bool {
        let times = self.created.zip(resource.created);
        times.is_some_and(|(born, made)| made.as_second() < born.as_second())
    }

    /// Whether the resource holds data from before its owners, while its own age is unknown. Such
    /// data may be an earlier cluster's of this name.
    pub fn may_be_younger_than(&self, data: &Resource) -> bool {
        let times = self.first_owned.zip(data.created);
        let is_older = times.is_some_and(|(owned, made)| owned.duration_since(made) > MAX_SKEW);
        is_older && self.created.is_none() && data.content != Content::Configuration
    }

    /// The brake that its opt-out puts on its debris, except on what EKS deletes with it anyway.
    pub fn brake_on(&self, inputs: &Inputs, debris: &Resource) -> Option<Brake> {
        let (owner, brake) = self.opt_out.as_ref()?;
        let is_swept = debris.linked(Relation::DeletedWith).next().is_some();
        (!is_swept && !inputs.history.is_lifted(debris, owner)).then(|| brake.clone())
    }
}

/// The position of a cluster among [`Clusters`].
#[derive(Clone, Copy)]
struct ClusterIndex(usize);

#[derive(Default)]
pub(crate) struct Clusters {
    all: Vec<Cluster>,
    by_mark: HashMap<(AccountId, Mark), Vec<ClusterIndex>>,
}

impl Clusters {
    /// The clusters that a mark could mean in a resource's account and region.
    pub fn marked(&self, mark: &Mark, resource: &Resource) -> impl Iterator<Item = &Cluster> {
        let key = (resource.scope.account.clone(), mark.clone());
        let region = resource
            .scope
            .region
            .clone()
            .or(resource.region_of_use.clone());
        let found = self.by_mark.get(&key).into_iter().flatten();
        let clusters = found.map(|index| &self.all[index.0]);
        clusters.filter(move |cluster| may_be_equal(&cluster.region, &region))
    }

    pub fn add(&mut self, account: &AccountId, cluster: Cluster) {
        let name = Mark::Cluster(cluster.facts.name.clone());
        let issuer = cluster.facts.issuer.clone().map(Mark::Issuer);
        for mark in issuer.into_iter().chain([name]) {
            let key = (account.clone(), mark);
            self.by_mark
                .entry(key)
                .or_default()
                .push(ClusterIndex(self.all.len()));
        }
        self.all.push(cluster);
    }
}
