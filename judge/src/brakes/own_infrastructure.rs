//! The clusters that unmoor runs in or reads owners from, and its own role.

use std::collections::{BTreeMap, BTreeSet};

use unmoor_core::{
    Brake, ClusterFacts, Mark, Origin, OwnInfrastructure, Relation, Resource, ResourceIndex, Scope,
};

use crate::inputs::Inputs;
use crate::leaks::Leaks;
use crate::needed_by::with_reason;

pub(super) fn find(inputs: &Inputs, leaks: &Leaks) -> BTreeMap<ResourceIndex, Brake> {
    let clusters = own_clusters(inputs);
    let brake = |index| {
        is_own_infrastructure(inputs, leaks, index, &clusters).then_some(Brake::OwnInfrastructure)
    };
    with_reason(&inputs.graph, brake)
}

/// The clusters that unmoor runs in or reads, by scope and name.
fn own_clusters<'a>(inputs: &Inputs<'a>) -> BTreeSet<(&'a Scope, &'a str)> {
    let own_infrastructure = &inputs.observation.sources.own_infrastructure;
    let mut clusters = BTreeSet::new();
    for resource in inputs.graph.resources {
        if let Some(facts) = &resource.cluster
            && answers_at(facts, own_infrastructure)
        {
            clusters.insert((&resource.scope, facts.name.as_str()));
        }
        if resource.scope.region.is_some() && own_infrastructure.resources.contains(&resource.id) {
            let names = resource.marks.iter().filter_map(Mark::cluster_name);
            clusters.extend(names.map(|name| (&resource.scope, name)));
        }
    }
    clusters
}

fn answers_at(facts: &ClusterFacts, own_infrastructure: &OwnInfrastructure) -> bool {
    let mut endpoints = own_infrastructure.endpoints.iter();
    let is_own_issuer = |issuer| own_infrastructure.issuers.contains(issuer);
    endpoints.any(|url| facts.has_endpoint(url)) || facts.issuer.iter().any(is_own_issuer)
}

fn is_own_infrastructure(
    inputs: &Inputs,
    leaks: &Leaks,
    index: ResourceIndex,
    own_clusters: &BTreeSet<(&Scope, &str)>,
) -> bool {
    let (resource, own_infrastructure) = (
        inputs.resource(index),
        &inputs.observation.sources.own_infrastructure,
    );
    let is_own = |name: &str| {
        let mut clusters = own_clusters.iter();
        clusters.any(|(scope, own)| *own == name && scope.overlaps(&resource.scope))
    };
    let is_own_cluster = |r: &Resource| r.cluster.as_ref().is_some_and(|facts| is_own(&facts.name));
    let mut held = inputs.graph.targets(index, Relation::BlocksDeletionOf);
    let mut named = resource.marks.iter().filter_map(Mark::cluster_name);
    // A leak is of no use to the cluster, and an interface may be what blocks its next upgrade.
    let is_leaked = matches!(resource.origin, Origin::ForMachine(_))
        || leaks.cluster_of(inputs.graph.whole(index)).is_some();
    own_infrastructure.resources.contains(&resource.id)
        || is_own_cluster(resource)
        || held.any(|held| is_own_cluster(inputs.resource(held)))
        || (!is_leaked && named.any(is_own))
}
