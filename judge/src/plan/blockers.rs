//! Works out which orphans must stay for the sake of something else that stays.

use std::collections::{BTreeMap, BTreeSet};

use unmoor_core::{
    BlockReason, Blocker, BlockersByResource, Finding, Graph, Judgement, Relation, ResourceIndex,
    StepIndex, Verdict,
};

use super::categories::is_leaving;
use super::propagation::{BlockOrigin, BlockStrength, Propagation, blocker, strength_of};
use super::used;

/// The blockers of those among `going` that cannot go.
pub(super) fn blocks(
    graph: &Graph,
    judgement: &Judgement,
    going: &BTreeSet<ResourceIndex>,
) -> BlockersByResource {
    if going.is_empty() {
        return BlockersByResource::new();
    }
    let findings = &judgement.findings[..];
    let mut propagation = Propagation::new(graph, findings, going);
    for (at, blocker) in used::in_use(graph, judgement, going) {
        propagation.start_in_use(at, blocker);
    }
    for &whole in going {
        for blocker in own_blockers(graph, findings, going, whole) {
            match blocker.block {
                BlockReason::Referrer | BlockReason::UnreadReferrers => {
                    propagation.start_in_use(whole, blocker)
                }
                _ => propagation.start(whole, BlockOrigin::Other(Box::new(blocker))),
            }
        }
    }
    // Only what is related to an orphan can block one, and most of a fleet is not.
    let makers = going.iter().filter_map(|&at| findings[at].made_for);
    let is_near = graph.joined_to(going.iter().copied().chain(makers));
    let stays = |at: &ResourceIndex| {
        !going.contains(&graph.whole(*at)) && !is_leaving(graph, findings, *at)
    };
    // A subnet that a live object names is in use, though nothing lies in it yet.
    let passive = graph
        .indices()
        .filter(|&at| is_near[at] && graph.is_passive(at));
    for at in passive.filter(stays) {
        for referrer in &findings[at].referrers {
            propagation.start_in_use(at, blocker_by_id(referrer, BlockReason::Referrer));
        }
        if let Some(kind) = &findings[at].unread_referrers {
            propagation.start_in_use(at, blocker_by_id(kind, BlockReason::UnreadReferrers));
        }
    }
    // Occupants come first, so that they and not the subnets around them are named.
    for strength in [BlockStrength::InUse, BlockStrength::Idle] {
        let staying = graph.indices().filter(|&at| is_near[at]).filter(stays);
        for at in staying.filter(|&at| strength_of(graph, at) == strength) {
            propagation.start(at, BlockOrigin::Stays(graph.whole(at), strength));
        }
        propagation.run();
    }
    propagation.into_blocks()
}

/// The blockers of those among `going` that found no place in the order, and of all they keep.
pub(super) fn blocks_of_cycles(
    graph: &Graph,
    findings: &[Finding],
    going: &BTreeSet<ResourceIndex>,
    ordered: &BTreeMap<ResourceIndex, StepIndex>,
) -> BlockersByResource {
    let mut propagation = Propagation::new(graph, findings, going);
    for &at in going.iter().filter(|at| !ordered.contains_key(at)) {
        propagation.start(at, BlockOrigin::Stays(at, BlockStrength::Idle));
    }
    propagation.run();
    propagation.into_blocks()
}

/// What blocks an orphan directly, rather than through something that needs it.
fn own_blockers(
    graph: &Graph,
    findings: &[Finding],
    going: &BTreeSet<ResourceIndex>,
    whole: ResourceIndex,
) -> Vec<Blocker> {
    let mut found = Vec::new();
    for at in graph.with_parts(whole) {
        if let Some(how) = &graph.resources[at].protection {
            found.push(blocker(graph, at, BlockReason::Protected(how.clone())));
        }
        for owner in &findings[at].referrers {
            found.push(blocker_by_id(owner, BlockReason::Referrer));
        }
        if let Some(kind) = &findings[at].unread_referrers {
            found.push(blocker_by_id(kind, BlockReason::UnreadReferrers));
        }
        for taken in graph.sources(at, Relation::DeletedWith).chain([at]) {
            let verdict = findings[taken].verdict;
            if matches!(
                verdict,
                Verdict::Owned | Verdict::Retained | Verdict::Unknown
            ) {
                found.push(blocker(graph, taken, BlockReason::GoesWith(verdict)));
            }
        }
        found.extend(staying_targets(graph, findings, going, at));
    }
    found
}

/// The registered targets of a load balancer that stay.
fn staying_targets(
    graph: &Graph,
    findings: &[Finding],
    going: &BTreeSet<ResourceIndex>,
    at: ResourceIndex,
) -> impl Iterator<Item = Blocker> {
    let balancer = &graph.resources[at];
    balancer.linked(Relation::Serves).filter_map(move |id| {
        let Some(target) = graph.find(&balancer.scope.account, id.as_str()) else {
            return Some(blocker_by_id(id.as_str(), BlockReason::Target));
        };
        let whole = graph.whole(target);
        let goes = going.contains(&whole) || is_leaving(graph, findings, whole);
        (!goes).then(|| blocker_by_id(graph.resources[whole].id.as_str(), BlockReason::Target))
    })
}

/// A blocker that is not in the inventory, or whose kind does not matter.
fn blocker_by_id(id: &str, block: BlockReason) -> Blocker {
    Blocker {
        id: id.to_owned(),
        what: String::new(),
        block,
    }
}
