//! Reads AWS and then the owners.

use std::collections::{BTreeMap, BTreeSet};

use futures::future::join;
use futures::{StreamExt, stream};
use unmoor_aws::{Demand, DemandReason, Reader, add_linked};
use unmoor_core::{AccountId, Arn, GapImpact, Inventory, Observation, Region, ResourceId, Scope};

use super::Engine;

/// Listings are large and seldom wait for a rate limit, so fewer keep one core busy.
const LISTINGS_AT_ONCE: usize = 4;

impl Engine {
    /// AWS comes first, so that a resource made in between is never seen without its owner.
    pub(crate) async fn observe(&self) -> Observation {
        let mut observation = Observation::default();
        observation.aws.gaps.clone_from(&self.aws.gaps);
        let everywhere = self
            .aws
            .readers
            .iter()
            .map(|it| (it, it.regions().to_vec()));
        let own_roles = list(&mut observation.aws, everywhere.collect(), None).await;
        observation.sources = self.sources.read(self.clock.now()).await;
        observation
            .sources
            .own_infrastructure
            .resources
            .extend(own_roles.into_iter().chain(self.ledger_bucket()));
        tracing::debug!(
            resources = observation.aws.resources.len(),
            gaps = observation.gaps().count(),
            "observed"
        );
        observation
    }

    /// The ARN of the bucket that holds the ledger.
    fn ledger_bucket(&self) -> Option<ResourceId> {
        let partition = Arn::parse(self.aws.readers.first()?.caller())?.partition;
        Some(format!("arn:{partition}:s3:::{}", self.ledger.own().bucket()?).into())
    }

    /// Reads again the scopes in which there was work, and their accounts' global resources.
    pub(crate) async fn observe_again(
        &self,
        mut observation: Observation,
        scopes: &BTreeSet<Scope>,
    ) -> Observation {
        let mut regions: BTreeMap<&AccountId, Vec<Region>> = BTreeMap::new();
        for scope in scopes {
            let known = regions.entry(&scope.account).or_default();
            known.extend(scope.region.clone());
        }
        let is_stale = |scope: &Scope| {
            scopes.contains(scope)
                || (scope.region.is_none() && regions.contains_key(&scope.account))
        };
        let aws = &mut observation.aws;
        aws.resources.retain(|resource| !is_stale(&resource.scope));
        let mut as_before = Demand::default();
        for (scope, kinds) in aws.listed.iter().filter(|(scope, _)| is_stale(scope)) {
            let kinds = kinds.iter();
            kinds.for_each(|kind| as_before.add(scope, kind, DemandReason::Named));
        }
        aws.listed.retain(|scope, _| !is_stale(scope));
        aws.gaps.retain(|gap| match &gap.impact {
            GapImpact::Users { scope, .. } => !is_stale(scope),
            impact => !matches!(impact, GapImpact::Resources(_)),
        });
        let places = regions.iter();
        let places = places.filter_map(|(account, it)| Some((self.reader(account)?, it.clone())));
        let own_roles = list(aws, places.collect(), Some(&as_before)).await;
        let owners = self
            .sources
            .read_again(&observation.sources, self.clock.now());
        observation.sources = owners.await;
        observation
            .sources
            .own_infrastructure
            .resources
            .extend(own_roles);
        observation
    }
}

/// Lists one account with the kinds of a demand or else with those that marks point to.
async fn list_account(reader: &Reader, regions: &[Region], demand: Option<&Demand>) -> Inventory {
    let on_demand = async {
        match demand {
            Some(demand) => demand.clone(),
            None => reader.marked_kinds(regions).await,
        }
    };
    let (mut inventory, demand) = join(reader.read(regions), on_demand).await;
    add_linked(&mut inventory, reader.read_on_demand(&demand).await);
    inventory
}

/// Adds these regions to the inventory, and returns the roles that unmoor acts as there.
async fn list(
    inventory: &mut Inventory,
    places: Vec<(&Reader, Vec<Region>)>,
    demand: Option<&Demand>,
) -> Vec<ResourceId> {
    let reads: Vec<_> = places
        .iter()
        .map(|(reader, regions)| list_account(reader, regions, demand))
        .collect();
    let lists: Vec<Inventory> = stream::iter(reads)
        .buffered(LISTINGS_AT_ONCE)
        .collect()
        .await;
    let own_roles = (places.iter().zip(&lists))
        .filter_map(|((reader, _), list)| reader.own_role(list))
        .collect();
    let count = lists.iter().map(|it| it.resources.len()).sum();
    inventory.resources.reserve_exact(count);
    lists.into_iter().for_each(|it| inventory.merge(it));
    own_roles
}
