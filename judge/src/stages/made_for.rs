//! What was made for one resource takes its verdict: a CNI interface, GuardDuty's endpoint, the
//! record that external-dns wrote for a balancer. An interface whose machine is gone has proof of its
//! own, in `leaked_interfaces.rs`.

use unmoor_core::{Doubt, Maker, Origin};

use super::{Decided, Findings, leaked_interfaces};
use crate::clusters::Clusters;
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
            Origin::ForDestination => resource.destination(),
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
            leaked_interfaces::add_facts(inputs, findings, clusters, index, machine, &mut facts);
        } else if let Some(stack) = inputs.history.left_in(resource)
            && resource.origin == Origin::ForDestination
            && !facts.is_attributed()
        {
            facts.suspect(Doubt::MakerLost);
            facts.stack = Some(stack.clone());
        }
        table.decide(index, facts, stacks)
    };
    findings.undecided(graph).map(decide).collect()
}
