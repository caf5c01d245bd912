//! Use that no listing shows: who refers to a resource, and who accounts for a role's last use.

use std::collections::BTreeSet;

use hashbrown::HashMap;
use jiff::SignedDuration;

use crate::{
    Finding, Graph, Judgement, Region, Relation, Resource, ResourceId, ResourceIndex, User, Verdict,
};

/// For how long a use that nothing accounts for holds a resource back. A weekly job is the rarest
/// that a wait can reasonably be for.
pub const IDLE_PERIOD: SignedDuration = SignedDuration::from_hours(7 * 24);

/// The same for what a service may use whose settings are not read. Nothing says how rarely, so it
/// is all the time for which IAM records a use.
pub const UNREAD_IDLE_PERIOD: SignedDuration = SignedDuration::from_hours(400 * 24);

/// The users that count, each with what it uses.
pub fn users<'a>(
    resources: &'a [Resource],
    judgement: &Judgement,
) -> impl Iterator<Item = (ResourceIndex, &'a User)> {
    let indexed = ResourceIndex::zip(resources);
    // An issuer signs only while its cluster exists, and that needs the provider by itself.
    indexed
        .filter(|(at, _)| !judgement.usage.known_issuers.contains(at))
        .flat_map(|(at, resource)| resource.users().map(move |user| (at, user)))
}

/// The graph in which each user needs what it uses. The judge's has no such edges, since users
/// are read only after the verdicts.
pub fn graph<'a>(resources: &'a [Resource], judgement: &Judgement) -> Graph<'a> {
    let named = users(resources, judgement).map(|(at, user)| (&user.id, at));
    let through_pods = roles_of_pods(resources, &judgement.findings);
    Graph::with_needs(resources, named.chain(through_pods))
}

/// The roles that a cluster's service accounts can assume, each with that cluster, if the cluster
/// is to go with them. A live cluster outlasts many such roles, and needs none for trusting it.
fn roles_of_pods<'a>(
    resources: &'a [Resource],
    findings: &[Finding],
) -> Vec<(&'a ResourceId, ResourceIndex)> {
    let issuer = |at: ResourceIndex| Some((resources[at].cluster.as_ref()?.issuer.as_deref()?, at));
    let clusters: HashMap<_, _> = ResourceIndex::all(resources.len())
        .filter_map(issuer)
        .collect();
    let mut by_stack: HashMap<_, Vec<_>> = HashMap::new();
    for (cluster, finding) in resources.iter().zip(findings) {
        if let Some(stack) = finding.stack.as_ref().filter(|_| cluster.cluster.is_some())
            && finding.verdict != Verdict::Owned
        {
            by_stack.entry(stack).or_default().push(&cluster.id);
        }
    }
    let mut needs = Vec::new();
    for (at, role) in ResourceIndex::zip(resources) {
        if role.is_usable_by_pods() {
            let own_clusters = findings[at].stack.as_ref().and_then(|it| by_stack.get(it));
            needs.extend(own_clusters.into_iter().flatten().map(|&id| (id, at)));
        }
        let trusted = role.linked(Relation::Trusts);
        for &cluster in trusted.filter_map(|issuer| clusters.get(issuer.as_str())) {
            let Finding { verdict, stack, .. } = &findings[cluster];
            let shares_stack = stack.is_some() && *stack == findings[at].stack;
            if verdict.has_proof() || (shares_stack && *verdict != Verdict::Owned) {
                needs.push((&resources[cluster].id, at));
            }
        }
    }
    needs
}

/// The regions of the things that need a role, directly or through an instance profile.
pub fn regions_of_users<'a>(
    graph: &Graph<'a>,
    role: ResourceIndex,
    counts: impl Fn(ResourceIndex) -> bool,
) -> BTreeSet<&'a Region> {
    let resources = graph.resources;
    let ways = graph
        .sources(role, Relation::BlocksDeletionOf)
        .chain([role]);
    ways.flat_map(|way| graph.sources(way, Relation::Needs))
        .filter(|&user| counts(user))
        .filter_map(|user| resources[user].scope.region.as_ref())
        .collect()
}
