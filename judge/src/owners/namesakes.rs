//! Tells an owner's resource from a later one with the same name.

use jiff::{SignedDuration, Timestamp};
use unmoor_core::{Owner, Resource, Target, may_be_equal};

use super::known::KnownOwner;

/// Kubernetes cuts its timestamps to whole seconds.
const TIMESTAMP_PRECISION: SignedDuration = SignedDuration::from_secs(1);

/// Whether the resource only reuses the name of the one that the owner had.
pub(crate) fn is_namesake(known: &KnownOwner, resource: &Resource) -> bool {
    if is_another_cluster(known.owner(), resource) {
        return true;
    }
    let mut claims = known.owner().claims.iter();
    let in_status = claims.find_map(|claim| match &claim.target {
        Target::Id { id, identity, .. } if *id == resource.id => identity.as_ref(),
        _ => None,
    });
    let remembered = || known.record.matched.get(&resource.id)?.as_ref();
    match (in_status.or_else(remembered), &resource.identity) {
        (Some(own), Some(actual)) => own != actual,
        // EC2 never reuses an id, but an ARN holds a name.
        _ => resource.id.is_arn() && made_after(known, resource),
    }
}

/// A cluster keeps its issuer and its VPC for life, so either tells two of one name apart.
fn is_another_cluster(owner: &Owner, resource: &Resource) -> bool {
    let (Some(own), Some(facts)) = (&owner.cluster, &resource.cluster) else {
        return false;
    };
    !may_be_equal(&own.facts.issuer, &facts.issuer)
        || !may_be_equal(&own.network, &resource.network)
}

pub(super) fn made_after(known: &KnownOwner, resource: &Resource) -> bool {
    let ended = match &known.deletion {
        Some(Ok(proof)) => Some(proof.at),
        _ => known.owner().deleted_at.or(known.record.gone_at),
    };
    let is_later = |(made, ended): (Timestamp, _)| made.duration_since(ended) > TIMESTAMP_PRECISION;
    resource.created.zip(ended).is_some_and(is_later)
}
