//! Flags each suspect cluster outside EKS whose nodes still run, so that only its stack's id, and
//! not its name, approves it. It may be live in a management cluster that is not read.

use unmoor_core::{Doubt, Evidence, Mark, Verdict};

use super::Findings;
use crate::clusters::{Cluster, Clusters};
use crate::inputs::Inputs;
use crate::stacks::Stacks;

pub(crate) fn flag_clusters(
    inputs: &Inputs,
    clusters: &Clusters,
    findings: &mut Findings,
    stacks: &mut Stacks,
) {
    let is_unproven = |it: &Cluster| !it.was_in_eks && it.finding.verdict == Verdict::Suspect;
    for index in inputs.graph.indices() {
        let machine = inputs.resource(index);
        for mark in &machine.marks {
            let Mark::Node(name) = mark else { continue };
            let own = Mark::Cluster(name.clone());
            let finding = findings.0[inputs.graph.whole(index)].as_mut();
            if let Some(finding) = finding.filter(|it| it.verdict == Verdict::Suspect)
                && clusters
                    .marked(&own, machine)
                    .any(|it| it.could_have(machine) && is_unproven(it))
            {
                let evidence = Evidence::Doubt(Doubt::StillRuns(name.clone()));
                if !finding.evidence.contains(&evidence) {
                    finding.evidence.push(evidence);
                }
                stacks.running.extend(finding.stack.clone());
            }
        }
    }
}
