//! Finds the balancers, volumes and machines that a live cluster's controllers made, and that none
//! of its objects has any more. They are only `suspect`.
//!
//! A leaked CNI interface has proof, and is in `stages/leaked_interfaces.rs`.

use std::collections::{BTreeMap, BTreeSet};

use hashbrown::{HashMap, HashSet};
use unmoor_core::{
    Activity, Completeness, Mark, Origin, OwnerRole, Relation, Requester, Resource, ResourceId,
    ResourceIndex, Scope, State, Workloads, may_be_equal,
};

use crate::inputs::Inputs;
use crate::owners::{MatchKind, OwnerMatch};

/// The leaks of one observation.
#[derive(Default)]
pub(crate) struct Leaks<'a> {
    /// Those that are older than the grace period, each with the name of its cluster.
    old: BTreeMap<ResourceIndex, &'a str>,
    /// Those whose age counts from their first sighting, which is too recent.
    pub young: BTreeSet<ResourceIndex>,
}

impl<'a> Leaks<'a> {
    pub fn find(inputs: &Inputs<'a>) -> Self {
        let (graph, objects) = (&inputs.graph, Objects::new(inputs));
        let unrequested = graph
            .wholes()
            .filter_map(|it| Some((it, objects.cluster_that_lacks(it)?)));
        // Balancers and machines come first, since they hold the others.
        let (holders, held): (Vec<_>, Vec<_>) =
            unrequested.partition(|it| !is_held_by_others(inputs.resource(it.0)));
        let mut leaks = Self::default();
        for (index, cluster) in holders.into_iter().chain(held) {
            leaks.add(inputs, index, cluster);
        }
        leaks
    }

    /// The name of its cluster, if it is a leak that is older than the grace period.
    pub fn cluster_of(&self, index: ResourceIndex) -> Option<&'a str> {
        self.old.get(&index).copied()
    }

    fn add(&mut self, inputs: &Inputs, index: ResourceIndex, cluster: &'a str) {
        let (graph, resource) = (&inputs.graph, inputs.resource(index));
        let holders = graph
            .sources(index, Relation::BlocksDeletionOf)
            .map(|it| graph.whole(it));
        let holders =
            Vec::from_iter(holders.filter(|it| *it != index && is_held_by_others(resource)));
        let since = resource.created.unwrap_or(inputs.unowned_since(resource));
        let is_old = inputs.now.duration_since(since)
            >= inputs.policy.rules_of(&resource.scope.account).grace;
        // What was approved with its balancer must stay a leak while that goes.
        let is_approved = inputs.history.approval(resource).is_some();
        if !is_approved && holders.iter().any(|it| !self.old.contains_key(it)) {
            return;
        }
        if is_approved || is_old || !holders.is_empty() {
            self.old.insert(index, cluster);
        } else if resource.created.is_none() {
            self.young.insert(index);
        }
    }
}

/// Whether it is a volume, a target group or a security group.
fn is_held_by_others(resource: &Resource) -> bool {
    resource.activity == Activity::Passive
        || resource.requester.as_deref() == Some(&Requester::Volume)
}

/// A cluster, by its scope and name.
type ClusterKey<'a> = (&'a Scope, &'a str);

/// The objects that were read, by the cluster that they are in.
struct Objects<'a, 'i> {
    inputs: &'i Inputs<'a>,
    /// Each reading, with the VPC of its cluster.
    readings: HashMap<ClusterKey<'a>, Vec<(&'a Option<ResourceId>, &'a Workloads)>>,
    /// The VPCs in which machines or a cluster bear each name.
    networks: HashMap<ClusterKey<'a>, HashSet<&'a ResourceId>>,
    /// The marks of the owners that have yet to record what they make.
    launching: HashSet<&'a Mark>,
}

impl<'a, 'i> Objects<'a, 'i> {
    fn new(inputs: &'i Inputs<'a>) -> Self {
        let (mut readings, mut networks) =
            (HashMap::<_, Vec<_>>::new(), HashMap::<_, HashSet<_>>::new());
        let signs = inputs.graph.resources.iter();
        for sign in signs.filter(|it| it.cluster.is_some() || it.activity == Activity::Machine) {
            for name in sign.cluster_names() {
                networks
                    .entry((&sign.scope, name))
                    .or_default()
                    .extend(&sign.network);
            }
            for workloads in inputs.observation.sources.workloads.iter().map(|it| &**it) {
                let Some(name) = workloads.name_shown_by(sign) else {
                    continue;
                };
                let known: &mut Vec<(_, &Workloads)> =
                    readings.entry((&sign.scope, name)).or_default();
                if !known
                    .iter()
                    .any(|&(network, it)| network == &sign.network && std::ptr::eq(it, workloads))
                {
                    known.push((&sign.network, workloads));
                }
            }
        }
        let existing = inputs
            .owners
            .iter()
            .filter(|it| it.exists())
            .map(|it| it.owner());
        let launching = existing.filter(|it| {
            it.role == OwnerRole::Managing && !it.claims.iter().any(|it| it.basis.is_ownership())
        });
        Self {
            inputs,
            readings,
            networks,
            launching: launching.flat_map(|it| &it.marks).collect(),
        }
    }

    /// The name of the cluster that made a resource, if nothing that was read has it.
    fn cluster_that_lacks(&self, index: ResourceIndex) -> Option<&'a str> {
        let (inputs, resource) = (self.inputs, self.inputs.resource(index));
        let requester = resource.requester.as_deref()?;
        let mut workloads = inputs.observation.sources.workloads.iter();
        if resource.state != State::Present
            || resource.manager().is_some()
            || workloads.any(|it| it.names(&resource.id))
            || !inputs.referrers(index).is_empty()
        {
            return None;
        }
        let mut of_owners = resource.marks.iter().filter(|it| it.names_an_owner());
        match (of_owners.next(), of_owners.next()) {
            (None, _)
                if resource.origin == Origin::Controller && inputs.matches[index].is_empty() =>
            {
                resource
                    .sole_cluster()
                    .filter(|name| self.is_missing_from(name, resource))
            }
            (Some(mark @ Mark::Capa(name)), None) if *requester == Requester::Machine => {
                self.has_no_machine(index, mark).then_some(name.as_str())
            }
            _ => None,
        }
    }

    fn is_missing_from(&self, cluster: &'a str, resource: &'a Resource) -> bool {
        let key = (&resource.scope, cluster);
        let readings = self.readings.get(&key).into_iter().flatten();
        let beside = readings.filter(|(network, _)| may_be_equal(network, &resource.network));
        let mut beside = beside.map(|(_, it)| it);
        // What lies in no VPC may be of a namesake that was not read.
        let has_namesake = self.networks.get(&key).is_some_and(|it| it.len() > 1);
        (resource.network.is_some() || !has_namesake)
            && beside.clone().any(|it| it.lacks(resource))
            && !beside.any(|it| it.has(resource))
    }

    /// Whether only the tag of a live Cluster API cluster speaks for an instance, though every
    /// machine of that cluster was read and has recorded its own.
    fn has_no_machine(&self, index: ResourceIndex, mark: &Mark) -> bool {
        let (inputs, matches) = (self.inputs, &self.inputs.matches[index]);
        let is_only_tag = |found: &OwnerMatch| {
            let (known, mut listings) = (
                inputs.owner(found),
                inputs.observation.sources.listings.iter(),
            );
            found.kind == MatchKind::Marked
                && known.is_live()
                && known.brakes.is_empty()
                && listings
                    .any(|it| it.cluster == *known.source && it.completeness == Completeness::Whole)
        };
        !matches.is_empty() && matches.iter().all(is_only_tag) && !self.launching.contains(mark)
    }
}
