//! An unattached CNI interface whose machine is gone.
//!
//! The machine's absence is proof by itself, dated by the interface's creation. So the interface is
//! `orphaned` after the grace period even while its cluster is live.

use unmoor_core::{Locator, Proof, ProofKind, Relation, Resource, ResourceIndex, StackId, Unread};

use super::Findings;
use crate::clusters::Clusters;
use crate::facts::Facts;
use crate::inputs::Inputs;

/// Adds the stack and the proof of an interface whose machine is not in the inventory.
pub(super) fn add_facts(
    inputs: &Inputs,
    findings: &Findings,
    clusters: &Clusters,
    index: ResourceIndex,
    machine: &Locator,
    facts: &mut Facts,
) {
    let interface = inputs.resource(index);
    facts.stack = stack_held_by(inputs, findings, index);
    add_cluster(inputs, clusters, interface, facts);
    add_proof(inputs, interface, machine, facts);
}

/// The stack that a leaked interface blocks. It joins that one, so that it is collected with it.
fn stack_held_by(
    inputs: &Inputs,
    findings: &Findings,
    interface: ResourceIndex,
) -> Option<StackId> {
    let held = inputs.graph.targets(interface, Relation::BlocksDeletionOf);
    let held = held.filter_map(|held| findings.get(inputs.graph.whole(held)));
    let leftovers = held.filter(|finding| finding.verdict.is_leftover());
    let most_pressing = leftovers.min_by_key(|finding| finding.verdict)?;
    most_pressing.stack.clone()
}

/// One that blocks nothing joins its cluster's stack. The cluster's opt-out holds it either way.
fn add_cluster(inputs: &Inputs, clusters: &Clusters, interface: &Resource, facts: &mut Facts) {
    let mut namesakes = interface
        .marks
        .iter()
        .flat_map(|mark| clusters.marked(mark, interface));
    if let Some(cluster) = namesakes.find(|cluster| cluster.could_have(interface)) {
        facts.stack = facts.stack.take().or(cluster.finding.stack.clone());
        facts.brake = facts.brake.take().or(cluster.brake_on(inputs, interface));
    }
}

fn add_proof(inputs: &Inputs, interface: &Resource, machine: &Locator, facts: &mut Facts) {
    if !inputs
        .observation
        .aws
        .has_listed(&machine.scope, &machine.kind)
    {
        return facts.unknown(Unread::Makers);
    }
    let since = interface.created.unwrap_or(inputs.unowned_since(interface));
    let kind = ProofKind::MachineGone(machine.id.clone());
    facts
        .proofs
        .push(Proof::new(kind, since, "machine-gone").into());
}
