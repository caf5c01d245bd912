//! The resources whose verdict depends on a read that failed or was not made.

use hashbrown::HashMap;

use unmoor_core::{
    AccountId, GapImpact, Inventory, Kind, Observation, Resource, ResourceId, Scope, Unread,
};

/// The source of each gap, by the resources that it covers.
pub(crate) struct Gaps<'a> {
    inventory: &'a Inventory,
    /// Without an account, it covers them all.
    accounts: HashMap<Option<&'a AccountId>, &'a str>,
    claimants: HashMap<&'a Kind, &'a str>,
    clusters: HashMap<&'a str, &'a str>,
    users: HashMap<(&'a AccountId, &'a Kind), Vec<(&'a Scope, &'a str)>>,
    resources: HashMap<&'a ResourceId, &'a str>,
}

impl<'a> Gaps<'a> {
    pub fn new(observation: &'a Observation) -> Self {
        let mut gaps = Self {
            inventory: &observation.aws,
            accounts: HashMap::new(),
            claimants: HashMap::new(),
            clusters: HashMap::new(),
            users: HashMap::new(),
            resources: HashMap::new(),
        };
        for gap in observation.gaps() {
            let source = gap.source.as_str();
            match &gap.impact {
                GapImpact::Nothing => {}
                GapImpact::Everything => _ = gaps.accounts.insert(gap.account.as_ref(), source),
                GapImpact::Claimants(kinds) => {
                    let entries = kinds.iter().map(|kind| (kind, source));
                    gaps.claimants.extend(entries);
                }
                GapImpact::Cluster(address) => {
                    let names = address.clusters(&observation.aws.resources).into_iter();
                    gaps.clusters.extend(names.map(|name| (name, source)));
                }
                GapImpact::Resources(ids) => {
                    gaps.resources.extend(ids.iter().map(|id| (id, source)));
                }
                GapImpact::Users { scope, of } => {
                    for kind in of {
                        let gaps = gaps.users.entry((&scope.account, kind)).or_default();
                        gaps.push((scope, source));
                    }
                }
            }
        }
        gaps
    }

    /// Set if an unread owner could claim the resource.
    pub fn unread_owners(&self, resource: &Resource) -> Option<Unread> {
        let sources = [
            self.accounts.get(&None),
            self.accounts.get(&Some(&resource.scope.account)),
            self.claimants.get(&resource.kind),
            (resource.cluster_names()).find_map(|name| self.clusters.get(name)),
        ];
        let source = sources.into_iter().flatten().next()?;
        Some(Unread::Gap((*source).to_owned()))
    }

    /// Set if something unread could be using the resource.
    pub fn unread_users(&self, resource: &Resource) -> Option<Unread> {
        let gaps = self.users.get(&(&resource.scope.account, &resource.kind));
        let mut gaps = gaps.into_iter().flatten();
        let nearby = gaps.find(|(scope, _)| scope.overlaps(&resource.scope));
        let own = self.resources.get(&resource.id);
        match own.or(nearby.map(|(_, source)| source)) {
            Some(source) => Some(Unread::Gap((*source).to_owned())),
            None => self.unread_region(resource),
        }
    }

    fn unread_region(&self, resource: &Resource) -> Option<Unread> {
        let region = resource.region_of_use.clone()?;
        let scope = Scope {
            account: resource.scope.account.clone(),
            region: Some(region.clone()),
        };
        (!self.inventory.listed.contains_key(&scope)).then_some(Unread::Region(region))
    }
}
