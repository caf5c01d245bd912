//! Everything that one pass saw, and what it failed to see.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::ledger::{Replay, Versions};
use crate::{
    AccountId, ClusterAddress, ClusterUid, Kind, ObjectName, OwnedCluster, Owner, References,
    Resource, ResourceId, Scope, Uid, Workloads,
};

/// Both sides of the comparison.
#[derive(Clone, Debug, Default)]
pub struct Observation {
    /// What is in AWS.
    pub aws: Inventory,
    /// What the sources of owners gave.
    pub sources: Owners,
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
        self.gaps.extend(other.gaps);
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
pub struct Owners {
    /// Whether anyone looked.
    pub search: Search,
    /// One listing for each source that answered.
    pub listings: Vec<OwnerListing>,
    /// The reads that failed.
    pub gaps: Vec<Gap>,
    /// What unmoor itself stands on.
    pub own_infrastructure: OwnInfrastructure,
    /// The objects inside each cluster that answered.
    pub workloads: Vec<Arc<Workloads>>,
}

/// Whether owners were looked for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Search {
    /// No cluster and no manifests were given, so a missing owner means nothing.
    #[default]
    NotMade,
    /// They were, or a person said that there is no management cluster.
    Made,
}

/// What the objects of a source can do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Authority {
    /// Their deletion is proof, and they protect while they are live: a management cluster or its dump.
    Proves,
    /// They protect what they name, and their deletion means nothing.
    Protects,
}

/// The owners of one source.
#[derive(Clone, Debug)]
pub struct OwnerListing {
    /// The cluster.
    pub cluster: ClusterUid,
    /// Whether its owners can give proof.
    pub authority: Authority,
    /// How far the listing can be trusted.
    pub completeness: Completeness,
    /// When the read began, or the dump was saved. Whatever was learnt later is newer.
    pub read_at: Timestamp,
    /// The resource version of each kind that was listed to the end.
    pub versions: Versions,
    /// What became of the recorded owners that it lacks.
    pub replay: Replay,
    /// The objects that exist. A ledger that has witnessed them shares them.
    pub owners: Vec<Arc<Owner>>,
    /// Objects as far as their controller's Events describe them, each with the time at which it
    /// requested the deletion.
    pub announced: Vec<Owner>,
    /// The resource version that each of those had then, where its Event tells.
    pub announced_versions: BTreeMap<Uid, u64>,
    /// The objects whose role is `NotCovered`. They are reported, and never judged or recorded.
    pub not_covered: Vec<Owner>,
    /// What live objects of any kind refer to, beyond the claims of `owners`.
    pub references: References,
    /// The kinds that unmoor may not list, and that no verdict depends on.
    pub forbidden: BTreeSet<String>,
    /// What the controllers of deleted owners last complained of.
    pub complaints: BTreeMap<Uid, String>,
    /// The live owners whose deletion was refused, each with the Usages that protect it.
    pub refused_deletions: BTreeMap<Uid, Vec<ObjectName>>,
}

impl OwnerListing {
    /// Stands for the cluster of a dump that lacks its `kube-system` namespace.
    pub const UNIDENTIFIED: &str = "manifests";

    /// A listing that holds these owners and nothing else.
    pub fn new(
        cluster: ClusterUid,
        completeness: Completeness,
        at: Timestamp,
        owners: Vec<Owner>,
    ) -> Self {
        Self {
            cluster,
            authority: Authority::Proves,
            completeness,
            read_at: at,
            owners: owners.into_iter().map(Arc::new).collect(),
            versions: Versions::new(),
            replay: Replay::default(),
            announced: Vec::new(),
            announced_versions: BTreeMap::new(),
            not_covered: Vec::new(),
            references: References::default(),
            forbidden: BTreeSet::new(),
            complaints: BTreeMap::new(),
            refused_deletions: BTreeMap::new(),
        }
    }

    /// Whether the ledger records it.
    pub fn is_recorded(&self) -> bool {
        self.authority == Authority::Proves && self.completeness != Completeness::Dump
    }

    /// Only what protects: its references, and the owners that are live or have a brake.
    pub fn into_protecting(self) -> Self {
        let mut owners = self.owners;
        owners.retain(|it| it.deleted_at.is_none() || it.brake().is_some());
        for braked in owners.iter_mut().filter(|it| it.deleted_at.is_some()) {
            Arc::make_mut(braked).deleted_at = None;
        }
        Self {
            authority: Authority::Protects,
            owners,
            not_covered: self.not_covered,
            references: self.references,
            forbidden: self.forbidden,
            ..Self::new(
                self.cluster,
                Completeness::Partial,
                self.read_at,
                Vec::new(),
            )
        }
    }

    /// Whether an object of this one's kind is gone if the listing lacks it.
    pub fn shows_all_like(&self, object: &ObjectName) -> bool {
        self.completeness == Completeness::Whole
            || self.versions.contains_key(&object.qualified_kind())
    }
}

/// How much of a cluster a listing shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Completeness {
    /// Every owner: one that is missing is gone.
    Whole,
    /// Some owners, because a read failed or because these are the ones that changed.
    Partial,
    /// A dump, which may be stale. The ledger does not record it.
    Dump,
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
    /// Adds what another cluster stands on.
    pub fn merge(&mut self, other: Self) {
        self.endpoints.extend(other.endpoints);
        self.issuers.extend(other.issuers);
        self.resources.extend(other.resources);
    }
}

/// A read that failed. It never counts as an empty list.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Gap {
    /// What was read, such as `ec2:DescribeSubnets us-west-2`.
    pub source: String,
    /// The cause and the next step.
    pub message: String,
    /// The account that it is confined to, if any.
    pub account: Option<AccountId>,
    /// The verdicts that depend on it.
    pub impact: GapImpact,
}

/// The resources whose verdict a gap leaves unknown.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum GapImpact {
    /// None. The read could only have added proof or detail.
    Nothing,
    /// These, because their details could not be read.
    Resources(Vec<ResourceId>),
    /// Those that the unread resources could be using, or be the parent of, and all they need.
    Users {
        /// Where the listing failed.
        scope: Scope,
        /// The kinds that the unread kind can have a relation to.
        of: Vec<Kind>,
    },
    /// Those of these kinds, which an unread owner could claim, and all they need.
    Claimants(Vec<Kind>),
    /// Those that are the cluster at this address or bear its marks, and all they need.
    Cluster(ClusterAddress),
    /// All of them.
    Everything,
}

/// A request to delete something, as CloudTrail recorded it. The ledger stores these.
///
/// Dry runs, denied calls and unmoor's own calls never become one.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TrailEvent {
    /// CloudTrail's id for the event.
    pub id: String,
    /// When the call was made.
    pub at: Timestamp,
    /// The call, such as `DeleteCluster`.
    pub call: String,
    /// Who made it.
    pub caller: String,
    /// Where.
    pub scope: Scope,
    /// The kind of resource that it named.
    pub kind: Kind,
    /// The resource's id or, where the call takes a name, its [`Resource::name`].
    pub target: String,
    /// What AWS answered.
    pub outcome: TrailOutcome,
}

/// What AWS answered to a request for deletion.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub enum TrailOutcome {
    /// It began to delete a cluster, which is proof for the cluster's debris too.
    ClusterDeleted {
        /// The cluster's ARN.
        id: ResourceId,
        /// What the reply said of it.
        cluster: OwnedCluster,
        /// When the reply said that it was made.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        created: Option<Timestamp>,
    },
    /// It began to delete a nodegroup.
    Deleted,
    /// It refused, because something still depended on the resource. That is never proof.
    #[serde(rename = "held")]
    Refused,
}
