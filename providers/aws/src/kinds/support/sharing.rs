//! What keys, secrets, users and stores have in common: anything with the right may use them.

use unmoor_core::OWN_PODS;

use crate::kinds::prelude::*;

/// Its last use may have been by the pods of its own stack, so it goes after their cluster.
pub fn mark_usable_by_pods(resource: &mut Resource) {
    resource.activity = Activity::Active;
    resource.region_of_use.clone_from(&resource.scope.region);
    resource.link(Trusts, OWN_PODS);
}

/// Protects it as a service's, and drops any owner's tags that the service has copied onto it.
pub fn mark_service_managed(resource: &mut Resource, service: &str) {
    resource.marks.retain(Mark::is_keep);
    resource.marks.push(Mark::Manager(service.to_owned()));
    resource.protection = Some(format!("{service} manages it"));
}
