//! The clusters that the ledger, CloudTrail or an owner knows of, and that EKS does not list.

use std::collections::BTreeMap;

use hashbrown::HashMap;
use jiff::Timestamp;

use crate::inputs::Inputs;
use crate::owners::KnownOwner;
use unmoor_core::ledger::ResourceRecord;
use unmoor_core::may_be_equal;
use unmoor_core::{
    ClusterFacts, Kind, OwnedCluster, Resource, ResourceId, Scope, State, TrailEvent, TrailOutcome,
};

/// A cluster that is not in the inventory.
pub(crate) struct GoneCluster {
    /// What is known of it, in a form that can be judged.
    pub stand_in: Resource,
    /// The time after which it can have made nothing.
    pub ended: Timestamp,
    /// Whether AWS showed it or its end. If not, it may never have been in EKS.
    pub was_in_eks: bool,
    /// When the first of its known owners was made.
    pub first_owned: Option<Timestamp>,
}

/// Clusters by scope and name.
#[derive(Default)]
struct Namesakes(BTreeMap<(Scope, String), Vec<GoneCluster>>);

pub(crate) fn find(inputs: &Inputs) -> Vec<GoneCluster> {
    let mut known = Namesakes::default();
    for stack in inputs.ledger.stacks.values() {
        for (id, record) in &stack.resources {
            known.add_remembered(id, record, inputs.now);
        }
    }
    for event in inputs.trail.events() {
        known.add_deleted(event);
    }
    for owner in inputs.owners.iter() {
        known.add_owned(owner, inputs.now);
    }

    let mut listed: HashMap<_, Vec<_>> = HashMap::new();
    for cluster in inputs
        .graph
        .resources
        .iter()
        .filter(|r| r.cluster.is_some())
    {
        let key = (&cluster.scope, &cluster.name);
        listed.entry(key).or_default().push(cluster);
    }
    let is_gone = |GoneCluster { stand_in, .. }: &GoneCluster| {
        let key = (&stand_in.scope, &stand_in.name);
        let mut namesakes = listed.get(&key).into_iter().flatten();
        inputs
            .observation
            .aws
            .has_listed(&stand_in.scope, &Kind::CLUSTER)
            && !namesakes.any(|namesake| is_same(namesake, stand_in))
    };
    known.0.into_values().flatten().filter(is_gone).collect()
}

impl Namesakes {
    fn of(&mut self, cluster: &Resource) -> &mut Vec<GoneCluster> {
        let name = cluster.name.clone().unwrap_or_default();
        self.0.entry((cluster.scope.clone(), name)).or_default()
    }

    fn add_remembered(&mut self, id: &ResourceId, record: &ResourceRecord, now: Timestamp) {
        let Some(known) = &record.cluster else { return };
        let mut stand_in = stand_in(id, &record.scope, &known.facts, known.network.as_ref());
        stand_in.identity.clone_from(&record.identity);
        stand_in.marks.clone_from(&known.marks);
        stand_in.created = known.created;
        if record.deleting_since.is_some() {
            stand_in.state = State::Deleting;
        }
        self.of(&stand_in).push(GoneCluster {
            stand_in,
            ended: known.gone_at.unwrap_or(now),
            was_in_eks: true,
            first_owned: None,
        });
    }

    fn add_deleted(&mut self, event: &TrailEvent) {
        let TrailOutcome::ClusterDeleted {
            id,
            cluster,
            created,
        } = &event.outcome
        else {
            return;
        };
        let mut stand_in = stand_in(id, &event.scope, &cluster.facts, cluster.network.as_ref());
        // CloudTrail cuts the time of the call to whole seconds.
        stand_in.created = created.filter(|created| *created < event.at);
        let namesakes = self.of(&stand_in);
        let fits = |known: &&mut GoneCluster| is_same(&known.stand_in, &stand_in);
        match namesakes.iter_mut().find(fits) {
            Some(known) => match known.stand_in.created {
                Some(created) if created < event.at => known.ended = known.ended.min(event.at),
                // The event is about an earlier cluster of this name.
                Some(_) => {}
                // Of several events alone, the last tells when the name was last given up.
                None => known.ended = known.ended.max(event.at),
            },
            None => namesakes.push(GoneCluster {
                stand_in,
                ended: event.at,
                was_in_eks: true,
                first_owned: None,
            }),
        }
    }

    fn add_owned(&mut self, runner: &KnownOwner, now: Timestamp) {
        let owner = runner.owner();
        let (Some(own), Some(account)) = (&owner.cluster, runner.account) else {
            return;
        };
        let scope = Scope {
            account: account.clone(),
            region: owner.region.clone(),
        };
        let id = format!("cluster/{}", own.facts.name).into();
        let stand_in = stand_in(&id, &scope, &own.facts, own.network.as_ref());
        let ended = runner.record.gone_at.unwrap_or(now);
        let namesakes = self.of(&stand_in);
        let fits = |known: &&mut GoneCluster| is_same(&known.stand_in, &stand_in);
        match namesakes.iter_mut().find(fits) {
            Some(known) => known.learn_from_owner(own, owner.created, ended),
            None => namesakes.push(GoneCluster {
                stand_in,
                ended,
                was_in_eks: false,
                first_owned: owner.created,
            }),
        }
    }
}

impl GoneCluster {
    fn learn_from_owner(
        &mut self,
        own: &OwnedCluster,
        owner_made: Option<Timestamp>,
        owner_ended: Timestamp,
    ) {
        self.first_owned = self.first_owned.into_iter().chain(owner_made).min();
        let known = &mut self.stand_in;
        known.network = known.network.take().or_else(|| own.network.clone());
        if let Some(facts) = &mut known.cluster {
            facts.issuer = facts.issuer.take().or_else(|| own.facts.issuer.clone());
        }
        if !self.was_in_eks {
            self.ended = self.ended.max(owner_ended);
        }
    }
}

fn stand_in(
    id: &ResourceId,
    scope: &Scope,
    facts: &ClusterFacts,
    network: Option<&ResourceId>,
) -> Resource {
    Resource {
        name: Some(facts.name.clone()),
        network: network.cloned(),
        cluster: Some(Box::new(facts.clone())),
        state: State::DeletingUnproven,
        ..Resource::new(Kind::CLUSTER, id.clone(), scope.clone())
    }
}

/// Whether nothing tells two clusters of one name and scope apart.
fn is_same(one: &Resource, other: &Resource) -> bool {
    let issuer = |cluster: &Resource| cluster.cluster.as_ref()?.issuer.clone();
    may_be_equal(&one.network, &other.network)
        && may_be_equal(&one.identity, &other.identity)
        && may_be_equal(&issuer(one), &issuer(other))
}
