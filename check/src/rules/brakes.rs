//! Nothing goes that is kept, protected or unmoor's own.

use hashbrown::HashSet;
use unmoor_core::{
    Activity, Basis, Mark, Origin, Owner, OwnerBrake, OwnerClaim, Relation, Resource, Target,
};

use super::fault::{Fault, first, for_each_deletion, for_each_loss};
use crate::claims::Claimant;
use crate::inputs::Inputs;

pub(super) fn braked(inputs: &Inputs) -> Vec<Fault> {
    let (own, keeps) = (
        &inputs.observation.sources.own_infrastructure,
        &inputs.ledger.header.keeps,
    );
    let kept_stacks = keeps
        .keys()
        .filter_map(|id| inputs.ledger.stacks.get(id.as_str()));
    let members = kept_stacks.flat_map(|stack| &stack.resources);
    let members: HashSet<_> = members
        .filter_map(|(id, record)| {
            inputs
                .find(&record.scope.account, id.as_str())
                .filter(|it| record.describes(it))
        })
        .map(|it| (&it.scope, &it.id))
        .collect();
    let endpoints: HashSet<_> = own.endpoints.iter().map(|it| plain(it)).collect();
    let is_own_cluster = |resource: &Resource| {
        resource.cluster.as_ref().is_some_and(|facts| {
            facts
                .endpoint
                .iter()
                .any(|it| endpoints.contains(&plain(it)))
                || facts.issuer.iter().any(|it| own.issuers.contains(it))
        })
    };

    let mut faults = for_each_loss(inputs, |resource| {
        let mut held = inputs.linked(resource, Relation::BlocksDeletionOf);
        first([
            (is_kept(inputs, resource), "is kept"),
            (
                members.contains(&(&resource.scope, &resource.id)),
                "is in a kept stack",
            ),
            (resource.protection.is_some(), "is protected"),
            (
                own.resources.contains(&resource.id)
                    || is_own_cluster(resource)
                    || held.any(is_own_cluster),
                "is unmoor's own",
            ),
        ])
    });
    faults.extend(for_each_deletion(inputs, |deletion| {
        let mut stack = deletion.step.stack.iter();
        first([
            (
                stack.any(|id| keeps.contains_key(id.as_str())),
                "is in a kept stack",
            ),
            (
                cluster_or_vpc_of(inputs, deletion.resource).is_some_and(|it| is_kept(inputs, it)),
                "makes up a kept cluster or VPC",
            ),
            (
                (deletion.resource.member_of.iter())
                    .filter_map(|id| inputs.find(&deletion.resource.scope.account, id.as_str()))
                    .any(|it| is_kept(inputs, it)),
                "makes up something kept",
            ),
        ])
    }));
    faults
}

/// A URL without what does not change the server that it names.
fn plain(url: &str) -> String {
    let url = url.strip_suffix('/').unwrap_or(url);
    url.strip_suffix(":443").unwrap_or(url).to_lowercase()
}

/// Whether a tag, a person or an owner's annotation keeps this very resource.
pub(super) fn is_kept<'a>(inputs: &Inputs<'a>, resource: &'a Resource) -> bool {
    let recorded = inputs.recorded_claims.by_id(resource);
    let unlisted = recorded.filter(|(owner, _)| !inputs.listed.contains_key(&owner.uid));
    let mut claims = inputs.claims.by_id(resource).chain(unlisted);
    let keeps = |(owner, claim): Claimant| {
        owner.brakes.contains(&OwnerBrake::Keep)
            && matches!(claim.basis, Basis::Status | Basis::Spec | Basis::Part)
            && is_no_namesake(owner, claim, resource)
            && !inputs.is_lifted(resource, &owner.uid)
    };
    inputs.has_keep_or_capa_tag(&resource.id, &Mark::Keep)
        || inputs
            .ledger
            .header
            .keeps
            .contains_key(resource.id.as_str())
        || claims.any(keeps)
}

/// Whether it is certain that a claim by id is about this resource, and not an earlier one.
fn is_no_namesake(owner: &Owner, claim: &OwnerClaim, resource: &Resource) -> bool {
    let is_older = resource.created.is_some() && resource.created <= owner.created;
    match &claim.target {
        _ if !resource.id.is_arn() => true,
        _ if resource.cluster.is_some() && owner.cluster.is_some() => false,
        Target::Id {
            identity: Some(own),
            ..
        } => resource.identity.as_ref() == Some(own),
        _ => is_older,
    }
}

/// The cluster of a pool, or the VPC of a subnet, a route table or a gateway.
fn cluster_or_vpc_of<'a>(inputs: &Inputs<'a>, resource: &'a Resource) -> Option<&'a Resource> {
    if resource.origin != Origin::Provisioned || resource.cluster.is_some() {
        None
    } else if resource.activity == Activity::Pool {
        inputs
            .linked(resource, Relation::BlocksDeletionOf)
            .find(|it| it.cluster.is_some())
    } else {
        inputs.find(&resource.scope.account, resource.network.as_ref()?.as_str())
    }
}
