//! The brakes and gaps that reach beyond one resource, to all that it needs.

use std::collections::{BTreeMap, BTreeSet};

use super::ties::Reach;
use super::{Court, Judgement};
use crate::{
    Brake, ClusterFacts, Footing, Mark, Origin, OwnerBrake, Relation, Resource, Scope, Unread,
};

/// What protects one resource, whatever its own case.
#[derive(Default)]
pub(super) struct Shield {
    pub brake: Option<Brake>,
    /// Set if an unread owner could claim it.
    pub unread_owners: Option<Unread>,
    /// Set if something unread could be using it.
    pub unread_users: Option<Unread>,
}

/// Some resources, each with a reason, and all that they need.
struct Spread<T> {
    roots: BTreeMap<usize, T>,
    reached_from: Vec<Option<usize>>,
}

impl<T> Spread<T> {
    fn new(court: &Court, reason: impl Fn(usize) -> Option<T>) -> Self {
        let places = court.graph.places();
        let roots: BTreeMap<_, _> = places.filter_map(|at| Some((at, reason(at)?))).collect();
        let reached_from = match roots.is_empty() {
            true => Vec::new(),
            false => court.graph.needed_by(roots.keys().copied()),
        };
        Self {
            roots,
            reached_from,
        }
    }

    fn on(&self, at: usize) -> Option<(usize, &T)> {
        let root = (*self.reached_from.get(at)?)?;
        Some((root, self.roots.get(&root)?))
    }
}

pub(super) struct Shields {
    kept: Spread<Brake>,
    footing: Spread<Brake>,
    unread_owners: Spread<Unread>,
    unread_users: Spread<Unread>,
}

impl Shields {
    pub fn new(court: &Court, kept_stacks: &BTreeMap<usize, String>) -> Self {
        let own_clusters = own_clusters(court);
        let with_its_stack = |at| kept_stacks.get(&at).cloned().map(Brake::KeptBy);
        let footing = |at| is_footing(court, at, &own_clusters).then_some(Brake::Footing);
        let shadows = &court.shadows;
        Self {
            kept: Spread::new(court, |at| keep(court, at).or_else(|| with_its_stack(at))),
            footing: Spread::new(court, footing),
            unread_owners: Spread::new(court, |at| shadows.unread_owners(court.resource(at))),
            unread_users: Spread::new(court, |at| shadows.unread_users(court.resource(at))),
        }
    }

    pub fn on(&self, court: &Court, at: usize) -> Shield {
        let brake = match self.kept.on(at) {
            Some((root, brake)) if root == at => Some(brake.clone()),
            Some((root, _)) => Some(Brake::NeededByKept(court.resource(root).id.clone())),
            None => self.footing.on(at).map(|(_, brake)| brake.clone()),
        };
        Shield {
            brake,
            unread_owners: self.unread_owners.on(at).map(|(_, unread)| unread.clone()),
            unread_users: self.unread_users.on(at).map(|(_, unread)| unread.clone()),
        }
    }
}

/// The members of the stacks that a person keeps, each with that person.
pub(super) fn in_kept_stacks(court: &Court, judgement: &Judgement) -> BTreeMap<usize, String> {
    let mut kept = BTreeMap::new();
    for (id, word) in &court.ledger.header.keeps {
        // A stack that only marks tell of changes its id as resources go or owners turn up.
        let recorded = court.ledger.stacks.get(id.as_str());
        for (member, record) in recorded.iter().flat_map(|stack| &stack.resources) {
            let at = court.graph.find(&record.scope.account, member.as_str());
            let at = at.filter(|&at| record.describes(court.resource(at)));
            kept.extend(at.map(|at| (at, word.by.clone())));
        }
        if let Some(stack) = judgement.stacks.get(id.as_str()) {
            kept.extend(stack.members.iter().map(|&at| (at, word.by.clone())));
        }
    }
    kept
}

fn keep(court: &Court, at: usize) -> Option<Brake> {
    let resource = court.resource(at);
    if resource.marks.contains(&Mark::Keep) {
        return Some(Brake::KeepTag);
    }
    if let Some(word) = court.ledger.header.keeps.get(resource.id.as_str()) {
        return Some(Brake::KeptBy(word.by.clone()));
    }
    let (holder, _) = court.ties[at]
        .iter()
        .filter(|tie| matches!(tie.reach, Reach::Named | Reach::Marked | Reach::Part))
        .map(|tie| court.of(tie))
        .filter(|member| !court.recall.is_lifted(resource, &member.owner().uid))
        .flat_map(|member| &member.brakes)
        .find(|(_, brake)| **brake == OwnerBrake::Keep)?;
    Some(Brake::Owner(holder.object.to_string(), OwnerBrake::Keep))
}

/// The clusters that unmoor runs in or reads, by scope and name.
fn own_clusters<'a>(court: &Court<'a>) -> BTreeSet<(&'a Scope, &'a str)> {
    let footing = &court.seen.kubernetes.footing;
    let mut clusters = BTreeSet::new();
    for resource in court.graph.resources {
        if let Some(facts) = &resource.cluster
            && answers_at(facts, footing)
        {
            clusters.insert((&resource.scope, facts.name.as_str()));
        }
        if resource.scope.region.is_some() && footing.resources.contains(&resource.id) {
            let names = resource.marks.iter().filter_map(Mark::cluster_name);
            clusters.extend(names.map(|name| (&resource.scope, name)));
        }
    }
    clusters
}

fn answers_at(facts: &ClusterFacts, footing: &Footing) -> bool {
    let plain = |url: &String| {
        let url = url.trim_end_matches('/');
        url.trim_end_matches(":443").to_lowercase()
    };
    let is_own_endpoint = |url| footing.endpoints.iter().any(|own| plain(own) == plain(url));
    let is_own_issuer = |issuer| footing.issuers.contains(issuer);
    facts.endpoint.iter().any(is_own_endpoint) || facts.issuer.iter().any(is_own_issuer)
}

fn is_footing(court: &Court, at: usize, own_clusters: &BTreeSet<(&Scope, &str)>) -> bool {
    let (resource, footing) = (court.resource(at), &court.seen.kubernetes.footing);
    let is_own = |name: &str| {
        let mut clusters = own_clusters.iter();
        clusters.any(|(scope, own)| *own == name && scope.overlaps(&resource.scope))
    };
    let is_own_cluster = |r: &Resource| r.cluster.as_ref().is_some_and(|facts| is_own(&facts.name));
    let mut held = court.graph.targets(at, Relation::Holds);
    let mut named = resource.marks.iter().filter_map(Mark::cluster_name);
    // A leaked interface is of no use to the cluster, and may be what blocks its next upgrade.
    let is_leaked = matches!(resource.origin, Origin::ForMachine(_));
    footing.resources.contains(&resource.id)
        || is_own_cluster(resource)
        || held.any(|held| is_own_cluster(court.resource(held)))
        || (!is_leaked && named.any(is_own))
}
