//! The model of unmoor, and the rules of its ledger. Nothing here reads a clock or knows an SDK.

mod arn;
mod evidence;
mod finding;
mod graph;
mod ids;
mod index;
pub mod inert;
mod judgement;
mod keep_tags;
pub mod ledger;
mod marks;
pub mod nodes;
mod note;
mod observation;
mod owner;
mod part_keys;
mod plan;
mod policy;
mod proof;
mod references;
mod resource;
mod step;
mod typed;
pub mod usage;
mod verdict;
mod workloads;

pub use arn::Arn;
pub use evidence::{Brake, Doubt, Evidence, Unread};
pub use finding::{Cause, Finding, Maker};
pub use graph::Graph;
pub use ids::{
    AccountId, ClusterUid, Kind, Region, ResourceId, ResourceKey, Scope, StackId, Uid, agree,
};
pub use index::ResourceIndex;
pub use judgement::{Judgement, OwnerFinding, OwnerUpdate, Releasable, Stack, StackKind, Usage};
pub use keep_tags::KeepTags;
pub use ledger::Ledger;
pub use marks::{CLUSTER_TAG, KEEP, Mark, name_before_suffix};
pub use note::{Moment, Note};
pub use observation::{
    Authority, Completeness, Gap, GapImpact, Inventory, Observation, OwnInfrastructure,
    OwnerListing, Owners, Search, TrailEvent, TrailOutcome,
};
pub use owner::{
    Basis, Claim, ObjectName, OwnedCluster, Owner, OwnerBrake, Parent, Role, StackName, Target,
};
pub use part_keys::PartKeys;
pub use plan::{Block, Blocker, Blocks, Justification, Plan, Refusal, Step, Supervision, Work};
pub use policy::{Policy, Rules};
pub use proof::{Ground, Proof};
pub use references::References;
pub use resource::{
    Activity, ClusterFacts, Content, Link, Locator, Meter, Origin, Relation, Resource, State,
};
pub use step::{Action, Outcome};
pub use typed::unquoted;
pub use usage::User;
pub use verdict::Verdict;
pub use workloads::{ClusterAddress, Requester, RequesterKind, Workloads};
