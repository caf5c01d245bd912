//! Finds the clusters that debris can belong to: those that exist, and those that are known to have.

use hashbrown::HashMap;
use jiff::Timestamp;
use unmoor_core::{
    AccountId, Activity, Brake, ClusterFacts, Content, Doubt, Finding, MAX_SKEW, Mark, OwnerBrake,
    Region, Relation, Resource, ResourceId, ResourceIndex, Uid, Verdict, may_be_equal,
};

use super::Findings;
use super::gone_clusters::{self, GoneCluster};
use crate::brakes::keep_on_owner;
use crate::facts::Facts;
use crate::inputs::Inputs;
use crate::owner_facts;
use crate::owners::{
    MatchKind, OwnerMatch, had_finalizer, is_located, is_namesake, may_work_in_scope_of,
};
use crate::protections::Protection;
use crate::stacks::Stacks;
use crate::verdict_table::VerdictTable;

/// Takes the signs of a cluster from the most to the least certain. A machine adds none where an
/// earlier sign already accounts for it.
pub(crate) fn find(table: &VerdictTable, findings: &Findings, stacks: &mut Stacks) -> Clusters {
    let (inputs, mut clusters) = (table.inputs, Clusters::default());
    for index in inputs.graph.wholes() {
        clusters.add_listed(inputs, index, findings);
    }
    // A machine that is no leftover shows a live cluster, even if one of that name is known gone.
    clusters.add_by_machines(table, findings, |finding| !finding.verdict.is_leftover());
    for gone in gone_clusters::find(inputs) {
        clusters.add_gone(table, &gone, stacks);
    }
    // A suspect machine may be one that a gone cluster left, so it comes after those.
    clusters.add_by_machines(table, findings, is_unproven);
    for machine in inputs.graph.resources {
        clusters.add_by_node(table, machine);
    }
    clusters
}

/// One cluster, and the verdict that its debris takes.
pub(crate) struct Cluster {
    pub facts: ClusterFacts,
    pub life: Life,
    pub finding: Finding,
    /// Whether AWS shows it, or showed it or its end.
    pub was_in_eks: bool,
    /// Set if this owner opted out of having its debris collected.
    opt_out: Option<(Uid, Brake)>,
    region: Option<Region>,
    network: Option<ResourceId>,
    created: Option<Timestamp>,
    first_owned: Option<Timestamp>,
}

/// Whether a cluster still runs, from the least to the most certain sign.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Life {
    /// It has been gone since this time.
    Gone(Timestamp),
    /// It is not in EKS, but a live owner runs it or is making it again.
    Wanted,
    /// It is not in EKS, but this machine bears its name and has no proof of deletion.
    Machine(ResourceIndex),
    /// It is not in EKS and no owner runs it, but its nodes are running.
    Running,
    /// EKS lists it.
    Listed(ResourceIndex),
}

impl Cluster {
    fn new(sign: &Resource, facts: ClusterFacts, life: Life, finding: Finding) -> Self {
        Self {
            facts,
            life,
            finding,
            was_in_eks: matches!(life, Life::Listed(_)),
            opt_out: None,
            region: sign.scope.region.clone(),
            network: sign.network.clone(),
            // A machine may be younger than the cluster that it shows.
            created: sign.created.filter(|_| sign.cluster.is_some()),
            first_owned: None,
        }
    }

    /// False if the resource lies outside its VPC, or was not made within a life that has ended.
    /// While a cluster is there, its controllers adopt whatever bears its tags.
    pub fn could_have(&self, resource: &Resource) -> bool {
        let is_of_another_time = match (self.life, resource.created) {
            (Life::Gone(gone), Some(made)) => {
                made.as_second() > gone.as_second() || self.is_younger_than(resource)
            }
            _ => false,
        };
        may_be_equal(&self.network, &resource.network) && !is_of_another_time
    }

    /// Whether the resource was there first. Not every service gives fractions of a second.
    pub fn is_younger_than(&self, resource: &Resource) -> bool {
        let times = self.created.zip(resource.created);
        times.is_some_and(|(born, made)| made.as_second() < born.as_second())
    }

    /// Whether the resource holds data from before its owners, while its own age is unknown. Such
    /// data may be an earlier cluster's of this name.
    pub fn may_be_younger_than(&self, data: &Resource) -> bool {
        let times = self.first_owned.zip(data.created);
        let is_older = times.is_some_and(|(owned, made)| owned.duration_since(made) > MAX_SKEW);
        is_older && self.created.is_none() && data.content != Content::Configuration
    }

    /// The brake that its opt-out puts on its debris, except on what EKS deletes with it anyway.
    pub fn brake_on(&self, inputs: &Inputs, debris: &Resource) -> Option<Brake> {
        let (owner, brake) = self.opt_out.as_ref()?;
        let is_swept = debris.linked(Relation::DeletedWith).next().is_some();
        (!is_swept && !inputs.history.is_lifted(debris, owner)).then(|| brake.clone())
    }
}

/// The position of a cluster among [`Clusters`].
#[derive(Clone, Copy)]
struct ClusterIndex(usize);

#[derive(Default)]
pub(crate) struct Clusters {
    all: Vec<Cluster>,
    by_mark: HashMap<(AccountId, Mark), Vec<ClusterIndex>>,
}

impl Clusters {
    /// The clusters that a mark could mean in a resource's account and region.
    pub fn marked(&self, mark: &Mark, resource: &Resource) -> impl Iterator<Item = &Cluster> {
        let key = (resource.scope.account.clone(), mark.clone());
        let region = resource.scope.region.clone().or(resource.used_in.clone());
        let found = self.by_mark.get(&key).into_iter().flatten();
        let clusters = found.map(|index| &self.all[index.0]);
        clusters.filter(move |cluster| may_be_equal(&cluster.region, &region))
    }

    fn add(&mut self, account: &AccountId, cluster: Cluster) {
        let name = Mark::Cluster(cluster.facts.name.clone());
        let issuer = cluster.facts.issuer.clone().map(Mark::Issuer);
        for mark in issuer.into_iter().chain([name]) {
            let key = (account.clone(), mark);
            self.by_mark
                .entry(key)
                .or_default()
                .push(ClusterIndex(self.all.len()));
        }
        self.all.push(cluster);
    }

    fn add_listed(&mut self, inputs: &Inputs, index: ResourceIndex, findings: &Findings) {
        let resource = inputs.resource(index);
        if let (Some(facts), Some(finding)) = (resource.cluster.as_deref(), findings.get(index)) {
            let cluster = Cluster {
                opt_out: opt_out(inputs, &inputs.matches[index]),
                ..Cluster::new(
                    resource,
                    facts.clone(),
                    Life::Listed(index),
                    finding.clone(),
                )
            };
            self.add(&resource.scope.account, cluster);
        }
    }

    /// kOps and Cluster API run clusters that EKS does not list. Their machines show them.
    fn add_by_machines(
        &mut self,
        table: &VerdictTable,
        findings: &Findings,
        counts: fn(&Finding) -> bool,
    ) {
        let inputs = table.inputs;
        let is_machine =
            |&index: &ResourceIndex| inputs.resource(index).activity >= Activity::Machine;
        for index in inputs.graph.indices().filter(is_machine) {
            let (machine, whole) = (inputs.resource(index), inputs.graph.whole(index));
            let managed = || machine.manager().map(|_| unmanaged(table, machine));
            let Some(finding) = findings.get(whole).cloned().or_else(managed).filter(counts) else {
                continue;
            };
            for mark in &machine.marks {
                let Mark::Cluster(name) = mark else { continue };
                if !self
                    .marked(mark, machine)
                    .any(|known| known.could_have(machine))
                {
                    self.add_shown(machine, name, Life::Machine(whole), finding.clone());
                }
            }
        }
    }

    /// A cluster whose nodes run is there, unless they are those of one that is known to be gone.
    fn add_by_node(&mut self, table: &VerdictTable, machine: &Resource) {
        for mark in &machine.marks {
            let Mark::Node(name) = mark else { continue };
            let own = Mark::Cluster(name.clone());
            let is_beside = |known: &Cluster| may_be_equal(&known.network, &machine.network);
            if !self.marked(&own, machine).any(is_beside) {
                self.add_shown(machine, name, Life::Running, unmanaged(table, machine));
            }
        }
    }

    /// Adds a cluster that only a machine shows.
    fn add_shown(&mut self, machine: &Resource, name: &str, life: Life, finding: Finding) {
        let facts = ClusterFacts {
            name: name.to_owned(),
            ..ClusterFacts::default()
        };
        self.add(
            &machine.scope.account,
            Cluster::new(machine, facts, life, finding),
        );
    }

    fn add_gone(&mut self, table: &VerdictTable, gone: &GoneCluster, stacks: &mut Stacks) {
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
        let protection = Protection {
            brake: keep_on_owner(inputs, stand_in, &matches),
            unread_owners: inputs.unread_owners(stand_in, &matches),
            ..Protection::default()
        };
        let finding = table.decide_on(stand_in, facts, protection);
        let life = match finding.verdict {
            Verdict::Owned => Life::Wanted,
            _ => Life::Gone(gone.ended),
        };
        let cluster = Cluster {
            was_in_eks: gone.was_in_eks,
            first_owned: gone.first_owned,
            opt_out: opt_out(inputs, &matches),
            ..Cluster::new(stand_in, about.clone(), life, finding)
        };
        self.add(&stand_in.scope.account, cluster);
    }
}

fn unmanaged(table: &VerdictTable, machine: &Resource) -> Finding {
    table.decide_on(machine, Facts::default(), Protection::default())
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
