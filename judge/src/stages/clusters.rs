//! Finds the clusters that debris can belong to: those that exist, and those that are known to have.

use unmoor_core::{
    Activity, Brake, ClusterFacts, Doubt, Finding, Mark, OwnerBrake, Resource, ResourceIndex, Uid,
    Verdict, may_be_equal,
};

use super::Findings;
use super::gone_clusters::{self, GoneCluster};
use crate::brakes::keep_on_owner;
use crate::clusters::{Cluster, ClusterPresence, Clusters};
use crate::facts::Facts;
use crate::inputs::Inputs;
use crate::owner_facts;
use crate::owners::{
    MatchKind, OwnerMatch, had_finalizer, is_located, is_namesake, may_work_in_scope_of,
};
use crate::safeguards::Safeguard;
use crate::stacks::Stacks;
use crate::verdict_table::VerdictTable;

/// Takes the signs of a cluster from the most to the least certain. A machine adds none where an
/// earlier sign already accounts for it.
pub(crate) fn find(table: &VerdictTable, findings: &Findings, stacks: &mut Stacks) -> Clusters {
    let (inputs, mut clusters) = (table.inputs, Clusters::default());
    for index in inputs.graph.wholes() {
        add_listed(&mut clusters, inputs, index, findings);
    }
    // A machine that is no leftover shows a live cluster, even if one of that name is known gone.
    add_by_machines(&mut clusters, table, findings, |finding| {
        !finding.verdict.is_leftover()
    });
    for gone in gone_clusters::find(inputs) {
        add_gone(&mut clusters, table, &gone, stacks);
    }
    // A suspect machine may be one that a gone cluster left, so it comes after those.
    add_by_machines(&mut clusters, table, findings, is_unproven);
    for machine in inputs.graph.resources {
        add_by_node(&mut clusters, table, machine);
    }
    clusters
}

fn add_listed(clusters: &mut Clusters, inputs: &Inputs, index: ResourceIndex, findings: &Findings) {
    let resource = inputs.resource(index);
    if let (Some(facts), Some(finding)) = (resource.cluster.as_deref(), findings.get(index)) {
        let cluster = Cluster {
            opt_out: opt_out(inputs, &inputs.matches[index]),
            ..Cluster::new(
                resource,
                facts.clone(),
                ClusterPresence::Listed(index),
                finding.clone(),
            )
        };
        clusters.add(&resource.scope.account, cluster);
    }
}

/// kOps and Cluster API run clusters that EKS does not list. Their machines show them.
fn add_by_machines(
    clusters: &mut Clusters,
    table: &VerdictTable,
    findings: &Findings,
    counts: fn(&Finding) -> bool,
) {
    let inputs = table.inputs;
    let is_machine = |&index: &ResourceIndex| inputs.resource(index).activity >= Activity::Machine;
    for index in inputs.graph.indices().filter(is_machine) {
        let (machine, whole) = (inputs.resource(index), inputs.graph.whole(index));
        let managed = || machine.manager().map(|_| unmanaged(table, machine));
        let Some(finding) = findings.get(whole).cloned().or_else(managed).filter(counts) else {
            continue;
        };
        for mark in &machine.marks {
            let Mark::Cluster(name) = mark else { continue };
            if !clusters
                .marked(mark, machine)
                .any(|known| known.could_have(machine))
            {
                add_shown(
                    clusters,
                    machine,
                    name,
                    ClusterPresence::TaggedMachine(whole),
                    finding.clone(),
                );
            }
        }
    }
}

/// A cluster whose nodes run is there, unless they are those of one that is known to be gone.
fn add_by_node(clusters: &mut Clusters, table: &VerdictTable, machine: &Resource) {
    for mark in &machine.marks {
        let Mark::Node(name) = mark else { continue };
        let own = Mark::Cluster(name.clone());
        let is_beside = |known: &Cluster| may_be_equal(&known.network, &machine.network);
        if !clusters.marked(&own, machine).any(is_beside) {
            add_shown(
                clusters,
                machine,
                name,
                ClusterPresence::RunningNodes,
                unmanaged(table, machine),
            );
        }
    }
}

/// Adds a cluster that only a machine shows.
fn add_shown(
    clusters: &mut Clusters,
    machine: &Resource,
    name: &str,
    presence: ClusterPresence,
    finding: Finding,
) {
    let facts = ClusterFacts {
        name: name.to_owned(),
        ..ClusterFacts::default()
    };
    clusters.add(
        &machine.scope.account,
        Cluster::new(machine, facts, presence, finding),
    );
}

fn add_gone(
    clusters: &mut Clusters,
    table: &VerdictTable,
    gone: &GoneCluster,
    stacks: &mut Stacks,
) {
    let (inputs, stand_in) = (table.inputs, &gone.stand_in);
    let Some(about) = stand_in.cluster.as_deref() else {
        return;
    };
    let mut matches = inputs.claims.matches(stand_in);
    matches.extend(runners(inputs, stand_in, about));
    let mut facts = owner_facts::gather(inputs, stand_in, &matches, stacks);
    // An Orphan policy protects the cluster. Once that has left EKS anyway, it spares no debris.
    if gone.was_in_eks && matches!(facts.brake, Some(Brake::Owner(_, OwnerBrake::Policy(_)))) {
        facts.brake = None;
    }
    if !facts.is_attributed() {
        facts.suspect(Doubt::MarkOnly(Mark::Cluster(about.name.clone())));
    }
    facts.stack.get_or_insert_with(|| stacks.by_marks(stand_in));
    let safeguard = Safeguard {
        brake: keep_on_owner(inputs, stand_in, &matches),
        unread_owners: inputs.unread_owners(stand_in, &matches),
        ..Safeguard::default()
    };
    let finding = table.decide_on(stand_in, facts, safeguard);
    let presence = match finding.verdict {
        Verdict::Owned => ClusterPresence::LiveOwner,
        _ => ClusterPresence::Gone(gone.ended),
    };
    let cluster = Cluster {
        was_in_eks: gone.was_in_eks,
        first_owned: gone.first_owned,
        opt_out: opt_out(inputs, &matches),
        ..Cluster::new(stand_in, about.clone(), presence, finding)
    };
    clusters.add(&stand_in.scope.account, cluster);
}

fn unmanaged(table: &VerdictTable, machine: &Resource) -> Finding {
    table.decide_on(machine, Facts::default(), Safeguard::default())
}

/// Whether it is a suspect, or was one until a person or its age let it go.
fn is_unproven(finding: &Finding) -> bool {
    finding.verdict == Verdict::Suspect || finding.proof().is_some_and(|it| it.is_approval_or_age())
}

fn opt_out(inputs: &Inputs, matches: &[OwnerMatch]) -> Option<(Uid, Brake)> {
    let own = matches.iter().filter(|it| it.kind == MatchKind::Named);
    let mut brakes = own.flat_map(|it| &inputs.owner(it).brakes);
    let (holder, _) = brakes.find(|(_, brake)| **brake == OwnerBrake::DebrisOptOut)?;
    let brake = Brake::Owner(holder.object.to_string(), OwnerBrake::DebrisOptOut);
    Some((holder.uid.clone(), brake))
}

/// The owners that say that they run this cluster.
fn runners(inputs: &Inputs, gone: &Resource, about: &ClusterFacts) -> Vec<OwnerMatch> {
    let namesakes = inputs.owners.of_cluster(&about.name).iter();
    let matches = namesakes.filter_map(|&owner| {
        let known = &inputs.owners[owner];
        let own = known.owner().cluster.as_ref()?;
        let same = may_work_in_scope_of(known, gone)
            && may_be_equal(&own.network, &gone.network)
            && may_be_equal(&own.facts.issuer, &about.issuer)
            && (known.is_live() || !is_namesake(known, gone));
        same.then_some(OwnerMatch {
            owner,
            kind: MatchKind::Named,
            proves: had_finalizer(known) && is_located(known, gone),
        })
    });
    matches.collect()
}
