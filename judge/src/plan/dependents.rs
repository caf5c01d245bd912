//! What stays, and would keep an orphan if it turned out to have a user.

use unmoor_core::{Graph, Inventory, Judgement, Relation, ResourceIndex};

use super::categories::is_leaving;

/// The passive resources that stay and need something with proof, directly or not, in their order.
///
/// Their users must be read too: a subnet that a fleet launches into keeps its NAT gateway.
pub fn passive_dependents(inventory: &Inventory, judgement: &Judgement) -> Vec<ResourceIndex> {
    let findings = &judgement.findings;
    let has_proof = |at| judgement.finding_of_whole(at).verdict.has_proof();
    let all = ResourceIndex::all(findings.len());
    let mut pending: Vec<_> = all.clone().filter(|&at| has_proof(at)).collect();
    if pending.is_empty() {
        return pending;
    }
    let graph = Graph::new(&inventory.resources);
    let mut is_reached = vec![false; findings.len()];
    while let Some(at) = pending.pop() {
        if !std::mem::replace(&mut is_reached[at], true) {
            pending.extend(direct_dependents(&graph, at));
        }
    }
    let stays = |at| !has_proof(at) && !is_leaving(&graph, findings, at);
    all.filter(|&at| is_reached[at] && graph.is_passive(at) && stays(at))
        .collect()
}

/// The reverse of [`Graph::needs`].
fn direct_dependents(graph: &Graph, at: ResourceIndex) -> impl Iterator<Item = ResourceIndex> {
    let relations = [
        Relation::PartOf,
        Relation::BlocksDeletionOf,
        Relation::Needs,
    ]
    .into_iter();
    let users = relations.flat_map(move |relation| graph.sources(at, relation));
    let wholes = graph.targets(at, Relation::PartOf);
    users.chain(wholes.filter(|&whole| !graph.is_passive(whole)))
}
