//! The brakes and gaps that reach beyond one resource, to all that it needs.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::ties::Reach;
use super::{Court, Judgement};
use crate::{
    Brake, Footing, Ledger, Mark, Origin, OwnerBrake, Relation, Resource, Scope, Shadow, Unread,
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
        let reached_from = court.graph.needed_by(roots.keys().copied());
        Self {
            roots,
            reached_from,
        }
    }

    fn on(&self, at: usize) -> Option<(usize, &T)> {
        let root = self.reached_from[at]?;
        Some((root, self.roots.get(&root)?))
    }
}

pub(super) struct Shields {
    kept: Spread<Brake>,
    footing: Spread<()>,
    unread_owners: Spread<Unread>,
    unread_users: Spread<Unread>,
}

impl Shields {
    pub fn new(court: &Court, kept_stacks: &BTreeMap<usize, String>) -> Self {
        let own_clusters = own_clusters(court);
        let uninspected: HashMap<_, _> = (court.seen.gaps())
            .filter_map(|gap| match &gap.shadow {
                Shadow::Resources(ids) => Some(ids.iter().map(|id| (id, &gap.source))),
                _ => None,
            })
            .flatten()
            .collect();
        Self {
            kept: Spread::new(court, |at| {
                keep(court, at).or_else(|| kept_stacks.get(&at).cloned().map(Brake::KeptBy))
            }),
            footing: Spread::new(court, |at| {
                is_footing(court, at, &own_clusters).then_some(())
            }),
            unread_owners: Spread::new(court, |at| unread_owners(court, court.resource(at))),
            unread_users: Spread::new(court, |at| {
                let resource = court.resource(at);
                let own = uninspected
                    .get(&resource.id)
                    .map(|s| Unread::Gap((*s).clone()));
                own.or_else(|| unread_users(court, resource))
            }),
        }
    }

    pub fn on(&self, court: &Court, at: usize) -> Shield {
        let kept = self.kept.on(at).map(|(root, brake)| match root == at {
            true => brake.clone(),
            false => Brake::NeededByKept(court.resource(root).id.clone()),
        });
        Shield {
            brake: kept.or(self.footing.on(at).map(|_| Brake::Footing)),
            unread_owners: self.unread_owners.on(at).map(|(_, unread)| unread.clone()),
            unread_users: self.unread_users.on(at).map(|(_, unread)| unread.clone()),
        }
    }
}

/// The members of the stacks that a person keeps, each with that person.
pub(super) fn in_kept_stacks(judgement: &Judgement, ledger: &Ledger) -> BTreeMap<usize, String> {
    let stacks = judgement.stacks.iter();
    let kept =
        stacks.filter_map(|(id, stack)| Some((stack, ledger.header.keeps.get(id.as_str())?)));
    kept.flat_map(|(stack, word)| stack.members.iter().map(|&at| (at, word.by.clone())))
        .collect()
}

fn keep(court: &Court, at: usize) -> Option<Brake> {
    let resource = court.resource(at);
    if resource.marks.contains(&Mark::Keep) {
        return Some(Brake::KeepTag);
    }
    if let Some(word) = court.ledger.header.keeps.get(resource.id.as_str()) {
        return Some(Brake::KeptBy(word.by.clone()));
    }
    let ties = court.ties[at].iter();
    let own = ties.filter(|tie| matches!(tie.reach, Reach::Named | Reach::Marked | Reach::Part));
    own.map(|tie| court.of(tie)).find_map(|member| {
        let (holder, _) = member
            .brakes
            .iter()
            .find(|(_, brake)| **brake == OwnerBrake::Keep)?;
        let record = court.recall.record(resource);
        let lifted = record.is_some_and(|record| record.lifted.contains(&member.owner().uid));
        (!lifted).then(|| Brake::Owner(holder.object.to_string(), OwnerBrake::Keep))
    })
}

pub(super) fn unread_owners(court: &Court, resource: &Resource) -> Option<Unread> {
    let mut gaps = court.seen.gaps();
    let gap = gaps.find(|gap| match &gap.shadow {
        Shadow::Everything => gap
            .account
            .as_ref()
            .is_none_or(|a| *a == resource.scope.account),
        Shadow::Claimants(kinds) => kinds.contains(&resource.kind),
        Shadow::Nothing | Shadow::Resources(_) | Shadow::Users { .. } => false,
    })?;
    Some(Unread::Gap(gap.source.clone()))
}

fn unread_users(court: &Court, resource: &Resource) -> Option<Unread> {
    let gap = court.seen.gaps().find(|gap| {
        matches!(&gap.shadow, Shadow::Users { scope, of }
            if scope.overlaps(&resource.scope) && of.contains(&resource.kind))
    });
    if let Some(gap) = gap {
        return Some(Unread::Gap(gap.source.clone()));
    }
    let region = resource.used_in.clone()?;
    let scope = Scope {
        account: resource.scope.account.clone(),
        region: Some(region.clone()),
    };
    (!court.seen.aws.listed.contains_key(&scope)).then_some(Unread::Region(region))
}

/// The clusters that unmoor runs in or reads, by scope and name.
fn own_clusters<'a>(court: &Court<'a>) -> BTreeSet<(&'a Scope, &'a str)> {
    let footing = &court.seen.kubernetes.footing;
    let mut clusters = BTreeSet::new();
    for resource in court.graph.resources {
        if let Some(facts) = resource
            .cluster
            .as_ref()
            .filter(|facts| answers_at(facts, footing))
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

fn answers_at(facts: &crate::ClusterFacts, footing: &Footing) -> bool {
    let host = |url: &str| {
        url.trim_end_matches('/')
            .trim_end_matches(":443")
            .to_lowercase()
    };
    let endpoint = facts.endpoint.as_deref().map(host);
    footing
        .endpoints
        .iter()
        .any(|url| Some(host(url)) == endpoint)
        || facts
            .issuer
            .as_ref()
            .is_some_and(|issuer| footing.issuers.contains(issuer))
}

fn is_footing(court: &Court, at: usize, own_clusters: &BTreeSet<(&Scope, &str)>) -> bool {
    let resource = court.resource(at);
    let is_own = |name: &str| {
        own_clusters
            .iter()
            .any(|(scope, own)| *own == name && scope.overlaps(&resource.scope))
    };
    let is_own_cluster = |r: &Resource| r.cluster.as_ref().is_some_and(|facts| is_own(&facts.name));
    // A leaked interface is of no use to the cluster, and may be what blocks its next upgrade.
    let is_leaked = matches!(resource.origin, Origin::ForMachine(_));
    court
        .seen
        .kubernetes
        .footing
        .resources
        .contains(&resource.id)
        || is_own_cluster(resource)
        || court
            .graph
            .targets(at, Relation::Holds)
            .any(|held| is_own_cluster(court.resource(held)))
        || (!is_leaked
            && resource
                .marks
                .iter()
                .filter_map(Mark::cluster_name)
                .any(is_own))
}
