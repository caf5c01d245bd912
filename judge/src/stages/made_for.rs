//! What was made for one resource takes its verdict: a CNI interface, GuardDuty's endpoint, the
//! record that external-dns wrote for a balancer.

use unmoor_core::{
    Ground, Locator, Maker, Origin, Proof, Relation, Resource, ResourceIndex, StackId, Unread,
};

use super::clusters::Clusters;
use super::{Decided, Findings};
use crate::facts::Facts;
use crate::inputs::Inputs;
use crate::owner_facts;
use crate::stacks::Stacks;
use crate::verdict_table::VerdictTable;

pub(crate) fn judge(
    table: &VerdictTable,
    findings: &Findings,
    clusters: &Clusters,
    stacks: &mut Stacks,
) -> Decided {
    let (inputs, graph) = (table.inputs, &table.inputs.graph);
    let decide = |index| {
        let resource = inputs.resource(index);
        let mut facts = owner_facts::of(inputs, index, stacks);
        let maker = match &resource.origin {
            Origin::ForMachine(machine) => Some(&machine.id),
            Origin::ForTarget => resource.target(),
            _ => resource.network.as_ref(),
        };
        if let Some(maker) = maker.and_then(|id| graph.find(&resource.scope.account, id.as_str())) {
            if let Some(finding) = findings.get(graph.whole(maker)) {
                facts.follow(Maker::Resource(inputs.resource(maker).id.clone()), finding);
                facts.made_for = Some(graph.whole(maker));
            }
        } else if let Origin::ForMachine(machine) = &resource.origin
            && resource.manager().is_none()
        {
            facts.stack = stack_held_by(inputs, findings, index);
            add_cluster(inputs, clusters, resource, &mut facts);
            add_leak_proof(inputs, resource, machine, &mut facts);
        }
        table.decide(index, facts, stacks)
    };
    findings.undecided(graph).map(decide).collect()
}

/// The stack that a leaked interface blocks. It joins that one, so that it is collected with it.
fn stack_held_by(inputs: &Inputs, findings: &Findings, leak: ResourceIndex) -> Option<StackId> {
    let held = inputs.graph.targets(leak, Relation::Holds);
    let held = held.filter_map(|held| findings.get(inputs.graph.whole(held)));
    let leftovers = held.filter(|finding| finding.verdict.is_leftover());
    let most_pressing = leftovers.min_by_key(|finding| finding.verdict)?;
    most_pressing.stack.clone()
}

/// A leak that blocks nothing joins its cluster's stack. The cluster's opt-out holds it either way.
fn add_cluster(inputs: &Inputs, clusters: &Clusters, leak: &Resource, facts: &mut Facts) {
    let mut namesakes = leak
        .marks
        .iter()
        .flat_map(|mark| clusters.marked(mark, leak));
    if let Some(cluster) = namesakes.find(|cluster| cluster.could_have(leak)) {
        facts.stack = facts.stack.take().or(cluster.finding.stack.clone());
        facts.brake = facts.brake.take().or(cluster.brake_on(inputs, leak));
    }
}

fn add_leak_proof(inputs: &Inputs, leak: &Resource, machine: &Locator, facts: &mut Facts) {
    if !inputs
        .observation
        .aws
        .has_listed(&machine.scope, &machine.kind)
    {
        return facts.unknown(Unread::Makers);
    }
    let since = leak.created.unwrap_or(inputs.unowned_since(leak));
    let ground = Ground::MachineGone(machine.id.clone());
    facts
        .proofs
        .push(Proof::new(ground, since, "machine-gone").into());
}
