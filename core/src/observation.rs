//! Everything that one pass saw, and what it failed to see.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use crate::{
    Gap, Kind, OwnerListing, Region, Resource, ResourceId, Scope, Target, TrailEvent, Workloads,
};

/// The resources in AWS, and the owners that may claim them.
#[derive(Clone, Debug, Default)]
pub struct Observation {
    /// What is in AWS.
    pub aws: Inventory,
    /// What the sources of owners gave.
    pub sources: SourceReading,
    /// The deletions that CloudTrail shows.
    pub trail: Vec<TrailEvent>,
}

impl Observation {
    /// Every read that failed.
    pub fn gaps(&self) -> impl Iterator<Item = &Gap> {
        self.aws.gaps.iter().chain(&self.sources.gaps)
    }
}

/// What AWS listed.
#[derive(Clone, Debug, Default)]
pub struct Inventory {
    /// The resources, without those that AWS lists as already deleted.
    pub resources: Vec<Resource>,
    /// The kinds that were listed to the end in each scope. Only there is a missing one absent.
    pub listed: BTreeMap<Scope, BTreeSet<Kind>>,
    /// The region of what a listing showed beyond its own region, as S3's does, by id and by name.
    pub other_regions: BTreeMap<Kind, BTreeMap<Arc<str>, Region>>,
    /// The reads that failed.
    pub gaps: Vec<Gap>,
}

impl Inventory {
    /// Adds the inventory of other accounts, regions or kinds.
    pub fn merge(&mut self, other: Self) {
        self.resources.extend(other.resources);
        for (scope, kinds) in other.listed {
            self.listed.entry(scope).or_default().extend(kinds);
        }
        for (kind, regions) in other.other_regions {
            self.other_regions.entry(kind).or_default().extend(regions);
        }
        self.gaps.extend(other.gaps);
    }

    /// The region in which a target was seen, if that is not the one in which its owner looks.
    pub fn other_region_of(&self, target: &Target, expected: &Option<Region>) -> Option<&Region> {
        let (kind, text) = match target {
            Target::Id { kind, id, .. } => (kind, id.as_str()),
            Target::Name { kind, name } => (kind, name.as_str()),
            Target::OneMarked { .. } | Target::AllMarked(_) => return None,
        };
        let seen = self.other_regions.get(kind)?.get(text);
        seen.filter(|it| expected.as_ref().is_some_and(|own| own != *it))
    }

    /// Whether this kind was listed to the end in this scope.
    ///
    /// A global kind counts as listed in every region of its account.
    pub fn has_listed(&self, scope: &Scope, kind: &Kind) -> bool {
        let global = Scope {
            account: scope.account.clone(),
            region: None,
        };
        let has = |scope| self.listed.get(scope).is_some_and(|all| all.contains(kind));
        has(scope) || has(&global)
    }
}

/// What the sources of owners gave.
#[derive(Clone, Debug, Default)]
pub struct SourceReading {
    /// Whether anyone looked.
    pub search: OwnerSearch,
    /// One listing for each source that answered.
    pub listings: Vec<OwnerListing>,
    /// The reads that failed.
    pub gaps: Vec<Gap>,
    /// What unmoor itself runs on and depends on.
    pub own_infrastructure: OwnInfrastructure,
    /// The objects inside each cluster that answered.
    pub workloads: Vec<Arc<Workloads>>,
}

/// Whether owners were looked for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum OwnerSearch {
    /// No cluster and no manifests were given, so a missing owner means nothing.
    #[default]
    NotMade,
    /// They were, or a person said that there is no management cluster.
    Made,
}

/// How to recognise the clusters that unmoor runs in or reads owners from, and its own role.
#[derive(Clone, Debug, Default)]
pub struct OwnInfrastructure {
    /// The URLs of their API servers.
    pub endpoints: BTreeSet<String>,
    /// Their OIDC issuers, without `https://`.
    pub issuers: BTreeSet<String>,
    /// The machines of their Nodes, the roles that unmoor acts as, and its ledger's bucket.
    pub resources: BTreeSet<ResourceId>,
}

impl OwnInfrastructure {
    /// Adds the infrastructure of another cluster.
    pub fn merge(&mut self, other: Self) {
        self.endpoints.extend(other.endpoints);
        self.issuers.extend(other.issuers);
        self.resources.extend(other.resources);
    }
}
