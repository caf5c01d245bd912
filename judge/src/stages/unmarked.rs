//! A resource with no mark is `unmanaged`, or `suspect` if it is idle and holds a leftover.

use std::collections::{BTreeMap, VecDeque};

use hashbrown::HashSet;
use unmoor_core::{Doubt, Finding, Origin, Relation, Resource, ResourceIndex};

use super::{Decided, Findings};
use crate::inputs::Inputs;
use crate::owner_facts;
use crate::stacks::Stacks;
use crate::verdict_table::VerdictTable;

/// Decides what nothing marks. An idle one that holds a leftover is a suspect of that one's stack,
/// and so in turn is an idle one that holds it.
pub(crate) fn judge(table: &VerdictTable, findings: &Findings, stacks: &mut Stacks) -> Decided {
    let (inputs, graph) = (table.inputs, &table.inputs.graph);
    let undecided = findings.undecided(graph);
    let unmarked: Vec<_> = undecided
        .filter(|&it| !inputs.resource(it).origin.has_own_maker())
        .collect();
    let mut idle = idle_among(inputs, &unmarked, findings);

    let mut holders: BTreeMap<ResourceIndex, Finding> = BTreeMap::new();
    let leftovers = graph
        .indices()
        .filter(|&it| is_leftover(inputs, findings, it));
    let mut queue: VecDeque<_> = leftovers.collect();
    while let Some(held) = queue.pop_front() {
        for holder in graph
            .sources(held, Relation::BlocksDeletionOf)
            .filter(|it| idle.remove(it))
        {
            let mut facts = owner_facts::of(inputs, holder, stacks);
            facts.suspect(Doubt::IdleHolder(inputs.resource(held).id.clone()));
            if let Some(finding) = findings.get(graph.whole(held)).or(holders.get(&held)) {
                facts.share_signs_wanted(finding);
                facts.stack.clone_from(&finding.stack);
            }
            let (_, finding) = table.decide(holder, facts, stacks);
            queue.extend(finding.verdict.is_leftover().then_some(holder));
            holders.insert(holder, finding);
        }
    }

    let others = unmarked.into_iter().filter(|it| !holders.contains_key(it));
    let mut decided: Decided = others
        .map(|index| table.decide(index, owner_facts::of(inputs, index, stacks), stacks))
        .collect();
    decided.extend(holders);
    decided
}

fn idle_among(
    inputs: &Inputs,
    unmarked: &[ResourceIndex],
    findings: &Findings,
) -> HashSet<ResourceIndex> {
    let graph = &inputs.graph;
    let occupies = |&index: &ResourceIndex| {
        let follows_network = inputs.resource(graph.whole(index)).origin == Origin::ForNetwork;
        !graph.is_passive(index) && !is_leftover(inputs, findings, index) && !follows_network
    };
    let in_use = graph.needed_by(graph.indices().filter(occupies));
    let is_idle = |&index: &ResourceIndex| {
        let resource = inputs.resource(index);
        in_use[index].is_none()
            && resource.manager().is_none()
            && !makes_up_a_staying_network(inputs, findings, resource)
    };
    unmarked.iter().copied().filter(is_idle).collect()
}

/// A user's own VPC or subnet is no leftover for holding DHCP options or a route table that is.
fn makes_up_a_staying_network(inputs: &Inputs, findings: &Findings, resource: &Resource) -> bool {
    let Some(network) = &resource.network else {
        return false;
    };
    let network = inputs.graph.find(&resource.scope.account, network.as_str());
    resource.origin == Origin::Provisioned
        && !network.is_some_and(|network| is_leftover(inputs, findings, network))
}

fn is_leftover(inputs: &Inputs, findings: &Findings, index: ResourceIndex) -> bool {
    let finding = findings.get(inputs.graph.whole(index));
    finding.is_some_and(|finding| finding.verdict.is_leftover())
}
