//! Lists the kinds that are listed only where something points to them.

use std::collections::{BTreeMap, BTreeSet};

use futures::future::join;
use unmoor_core::{
    Arn, Gap, GapImpact, Inventory, Kind, Locator, Region, Resource, ResourceId, Scope,
};
use unmoor_kinds::{CERTIFICATE, Listed, RECORD, ZONE};

use super::link::add_linked;
use super::list::record;
use super::{Reader, unconfirmed};
use crate::concurrent::each;
use crate::config::regions::global_region;
use crate::error::Error;
use crate::kinds;
use crate::spec::describe::Describe;
use crate::spec::{RegionCache, Which};

/// What points to a kind, which decides what a denied listing of it means.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum DemandReason {
    /// A mark or a neighbour. Without the permission, the report goes on showing only that.
    Hint,
    /// An owner or the ledger names one, so a listing that fails is a gap.
    Named,
}

/// The kinds to list in each scope.
#[derive(Clone, Debug, Default)]
pub struct Demand(BTreeMap<(Scope, Kind), DemandReason>);

impl Demand {
    /// Asks for a kind with the rest of its group, unless it is always listed.
    pub fn add(&mut self, scope: &Scope, kind: &Kind, reason: DemandReason) {
        // A keep on its zone protects a record that an owner names.
        if *kind == RECORD && reason == DemandReason::Named {
            self.add(scope, &ZONE.kind(), reason);
        }
        let group = unmoor_kinds::find(kind).map(|row| row.listed);
        let group = group.filter(|it| *it != Listed::Always);
        for row in unmoor_kinds::ALL
            .iter()
            .filter(|it| Some(it.listed) == group)
        {
            let mut scope = scope.clone();
            scope.region.take_if(|_| row.global);
            if row.global || scope.region.is_some() {
                let known = self.0.entry((scope, row.kind())).or_insert(reason);
                *known = reason.max(*known);
            }
        }
    }

    /// Asks for the kinds that a resource shows signs of, as an interface does of its database.
    pub fn add_hints(&mut self, resource: &Resource) {
        for spec in kinds::ALL {
            if spec.hint.is_some_and(|fits| fits(resource)) {
                self.add(&resource.scope, &spec.kind.kind(), DemandReason::Hint);
            }
        }
    }

    /// Leaves out what is listed or has been `tried`, and adds the rest to that.
    pub fn keep_new(&mut self, inventory: &Inventory, tried: &mut Self) {
        self.0.retain(|key, reason| {
            !inventory.has_listed(&key.0, &key.1) && tried.0.get(key) < Some(&*reason)
        });
        tried.0.extend(self.0.clone());
    }
}

impl Reader {
    /// The kinds of which the tagging API shows a marked resource in these regions. If it fails,
    /// the search for unconfirmed resources reports that.
    pub async fn marked_kinds(&self, regions: &[Region]) -> Demand {
        let reads = regions.iter().map(|region| {
            let aws = self.sessions().in_region(Some(region));
            async move { unconfirmed::of_on_demand_kinds(&aws).await }
        });
        let reads = Vec::from_iter(reads);
        let (found, has_zones) = join(each(reads), self.may_have_unseen_zones(regions)).await;
        let mut demand = Demand::default();
        for marked in found.iter().flatten().flatten() {
            demand.add(&marked.scope, &marked.kind, DemandReason::Hint);
        }
        if has_zones {
            let scope = &self.sessions().in_region(None).scope;
            demand.add(scope, &ZONE.kind(), DemandReason::Hint);
        }
        demand
    }

    /// The tagging API shows zones only in the global region. If it fails there, Route 53 must tell.
    async fn may_have_unseen_zones(&self, regions: &[Region]) -> bool {
        let global = regions.first().map(global_region);
        let Some(global) = global.filter(|it| !regions.contains(it)) else {
            return false;
        };
        let aws = self.sessions().in_region(Some(&global));
        let types = ZONE.arn_types.iter().map(|&it| it.into()).collect();
        let marked = unconfirmed::read(&aws, Some(types)).await;
        !marked.is_ok_and(|it| it.is_empty())
    }

    /// Lists this account's share of a demand. [`add_linked`](crate::add_linked) completes it.
    pub async fn read_on_demand(&self, demand: &Demand) -> Inventory {
        let mut reads = Vec::new();
        for ((scope, kind), &reason) in &demand.0 {
            if let Some(spec) = kinds::find(kind).filter(|_| scope.account == *self.account()) {
                let aws = self.sessions().in_region(scope.region.as_ref());
                reads.push(async move {
                    let listing = (spec.read)(&aws, Which::All(&RegionCache::default())).await;
                    (scope, reason, spec, listing)
                });
            }
        }
        let mut inventory = Inventory::default();
        for (scope, reason, spec, listing) in each(reads).await {
            match (reason, listing) {
                (DemandReason::Hint, Err(error)) => {
                    let gap = self.gap_unless_denied(&error, spec.kind.name);
                    inventory.gaps.extend(gap);
                }
                (_, listing) => record(&mut inventory, scope, (spec, listing)),
            }
        }
        for resource in &mut inventory.resources {
            resource.protect_if(self.signs_in_as(&resource.id), "unmoor signs in as it");
        }
        inventory
    }

    /// Adds those of these certificates that exist and were not listed, and returns whether there
    /// were any. ACM leaves out those of some root hierarchies, for which the SDK has no filter.
    pub async fn read_omitted(
        &self,
        inventory: &mut Inventory,
        named: &BTreeSet<ResourceId>,
    ) -> bool {
        let kind = CERTIFICATE.kind();
        let mut more = Inventory::default();
        for (scope, locators) in self.unlisted_certificates(inventory, named) {
            match self.refresh(&locators).await {
                Ok(found) => more.resources.extend(found),
                // The listing then proves no absence, and counts as failed.
                Err(error) => {
                    let resources = &mut inventory.resources;
                    resources.retain(|it| it.scope != scope || it.kind != kind);
                    if let Some(listed) = inventory.listed.get_mut(&scope) {
                        listed.remove(&kind);
                    }
                    if let Some(spec) = kinds::find(&kind) {
                        record(&mut more, &scope, (spec, Err(error)));
                    }
                }
            }
        }
        more.gaps.retain(|gap| !inventory.gaps.contains(gap));
        let has_found = !more.resources.is_empty();
        add_linked(inventory, more);
        has_found
    }

    /// Those of these that a listing in this account lacks, by its scope.
    fn unlisted_certificates(
        &self,
        inventory: &Inventory,
        named: &BTreeSet<ResourceId>,
    ) -> BTreeMap<Scope, Vec<Locator>> {
        let is_ours = |id: &&ResourceId| id.account() == Some(self.account().as_str());
        let mut missing: BTreeSet<&ResourceId> = named.iter().filter(is_ours).collect();
        if !missing.is_empty() {
            for resource in &inventory.resources {
                missing.remove(&resource.id);
            }
        }
        let mut by_scope: BTreeMap<Scope, Vec<Locator>> = BTreeMap::new();
        for id in missing {
            let locator = Locator {
                scope: Scope {
                    account: self.account().clone(),
                    region: Arn::parse(id.as_str()).map(|arn| arn.region.into()),
                },
                kind: CERTIFICATE.kind(),
                id: id.clone(),
            };
            if inventory.has_listed(&locator.scope, &locator.kind) {
                by_scope
                    .entry(locator.scope.clone())
                    .or_default()
                    .push(locator);
            }
        }
        by_scope
    }

    fn gap_unless_denied(&self, error: &Error, subject: &str) -> Option<Gap> {
        (!error.is_denied()).then(|| error.gap(subject, self.account(), GapImpact::Nothing))
    }
}
