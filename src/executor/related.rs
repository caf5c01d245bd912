//! Finds the resources that a recheck must read beside its target, since a keep on one protects it.

use std::collections::{BTreeSet, HashMap};

use unmoor_aws::INTERFACE;
use unmoor_core::{Activity, Locator, Origin, Relation, Resource, ResourceId, ResourceKey, Scope};

/// An index of some resources.
pub(super) struct RelatedResources<'a> {
    by_key: HashMap<ResourceKey, &'a Resource>,
    passive_users: HashMap<ResourceKey, Vec<&'a Resource>>,
    clusters: HashMap<(&'a Scope, &'a str), &'a Resource>,
}

impl<'a> RelatedResources<'a> {
    pub fn new(resources: &[&'a Resource]) -> Self {
        let mut passive_users: HashMap<_, Vec<_>> = HashMap::new();
        for user in resources
            .iter()
            .copied()
            .filter(|r| r.activity == Activity::Passive && r.kind != INTERFACE)
        {
            user.linked(Relation::Needs)
                .chain(user.linked(Relation::BlocksDeletionOf))
                .for_each(|used| {
                    passive_users
                        .entry(ResourceKey::new(&user.scope.account, used))
                        .or_default()
                        .push(user);
                });
        }
        let clusters = resources
            .iter()
            .filter_map(|r| Some(((&r.scope, r.cluster.as_ref()?.name.as_str()), *r)));
        Self {
            by_key: resources.iter().map(|it| (it.key(), *it)).collect(),
            passive_users,
            clusters: clusters.collect(),
        }
    }

    pub fn find(&self, key: &ResourceKey) -> Option<&'a Resource> {
        self.by_key.get(key).copied()
    }

    /// What it holds, and AWS tries to delete with it: the group that EKS made for a cluster.
    pub fn swept_by(&self, resource: &Resource) -> Vec<&'a Resource> {
        let find = |id: &ResourceId| self.find(&ResourceKey::new(&resource.scope.account, id));
        let held = resource.linked(Relation::BlocksDeletionOf).filter_map(find);
        held.filter(|it| {
            it.linked(Relation::DeletedWith)
                .any(|id| *id == resource.id)
        })
        .collect()
    }

    /// The balancer that a record was made for. A controller made that, so it leads no further.
    pub fn destination_of(&self, record: &Resource) -> Option<&'a Resource> {
        let target = self.find(&ResourceKey::new(
            &record.scope.account,
            record.destination()?,
        ));
        target.filter(|it| it.origin == Origin::Controller)
    }

    /// What needs it without being in use itself. A subnet that is kept, or that a fleet launches
    /// into, keeps its route table, which keeps a NAT gateway.
    pub fn passive_dependents(&self, resource: &Resource) -> BTreeSet<Locator> {
        let mut found = BTreeSet::new();
        let mut pending = vec![resource.key()];
        while let Some(key) = pending.pop() {
            let users = self.passive_users.get(&key).into_iter().flatten();
            pending.extend(
                users
                    .filter(|user| found.insert(user.locator()))
                    .map(|user| user.key()),
            );
        }
        found
    }

    /// Its passive dependents, and what it belongs to: a kept cluster keeps its debris and pools, a
    /// kept VPC or zone what makes it up, and an instance that turns up its interface.
    pub fn of(&self, resource: &Resource) -> BTreeSet<Locator> {
        let mut found = self.passive_dependents(resource);
        let account = &resource.scope.account;
        let locate = |id: &ResourceId| Some(self.find(&ResourceKey::new(account, id))?.locator());
        found.extend(resource.member_of.iter().filter_map(locate));
        match &resource.origin {
            Origin::ForMachine(machine) => _ = found.insert((**machine).clone()),
            Origin::Provisioned if resource.activity == Activity::Pool => {
                found.extend(
                    resource
                        .linked(Relation::BlocksDeletionOf)
                        .filter_map(locate),
                );
            }
            Origin::Provisioned | Origin::ForNetwork => {
                let network = resource
                    .network
                    .iter()
                    .filter(|_| resource.cluster.is_none());
                found.extend(network.filter_map(locate));
            }
            Origin::Controller => {
                let names = resource.marks.iter().filter_map(|mark| mark.cluster_name());
                found.extend(names.filter_map(|name| {
                    Some(self.clusters.get(&(&resource.scope, name))?.locator())
                }));
            }
            Origin::ForDestination => {
                if let Some(target) = self.destination_of(resource) {
                    found.insert(target.locator());
                    found.extend(self.of(target));
                }
            }
            Origin::LacksControllerTags => {}
        }
        found
    }
}
