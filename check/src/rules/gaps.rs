//! Nothing goes while a read that could have saved it is missing.

use std::collections::BTreeSet;

use unmoor_core::{Action, Completeness, Gap, GapImpact, Resource, Scope};

use super::fault::{Fault, first, for_each_loss};
use crate::inputs::Inputs;

pub(super) fn covered(inputs: &Inputs) -> Vec<Fault> {
    let observation = inputs.observation;
    let listings = &observation.sources.listings;
    let mut silent_clusters = BTreeSet::new();
    for gap in observation.gaps() {
        if let GapImpact::Cluster(address) = &gap.impact {
            silent_clusters.extend(address.clusters(&observation.aws.resources));
        }
    }
    for_each_loss(inputs, |resource| {
        let last_used_in = resource.region_of_use.clone().map(|region| Scope {
            account: resource.scope.account.clone(),
            region: Some(region),
        });
        let mut dumps = listings
            .iter()
            .filter(|it| it.completeness == Completeness::Dump);
        let is_whole = inputs.step_on(Action::Delete, resource).is_some();
        let may_be_named = listings
            .iter()
            .any(|it| it.references.unread_for(&resource.kind).is_some());
        first([
            (
                observation
                    .gaps()
                    .any(|gap| covers(gap, resource, &silent_clusters)),
                "depends on a read that failed",
            ),
            (
                is_whole && may_be_named,
                "may be named by objects that were not read",
            ),
            (
                last_used_in.is_some_and(|scope| !observation.aws.listed.contains_key(&scope)),
                "serves a region that was not read",
            ),
            (
                dumps.any(|it| resource.created > Some(it.read_at)),
                "is newer than the dump",
            ),
        ])
    })
}

fn covers(gap: &Gap, resource: &Resource, silent_clusters: &BTreeSet<&str>) -> bool {
    match &gap.impact {
        GapImpact::Nothing => false,
        GapImpact::Resources(ids) => ids.contains(&resource.id),
        GapImpact::Users { scope, of } => {
            scope.overlaps(&resource.scope) && of.contains(&resource.kind)
        }
        GapImpact::Claimants(kinds) => kinds.contains(&resource.kind),
        GapImpact::Cluster(_) => resource
            .cluster_names()
            .any(|it| silent_clusters.contains(it)),
        GapImpact::Everything => gap.account.iter().all(|it| *it == resource.scope.account),
    }
}
