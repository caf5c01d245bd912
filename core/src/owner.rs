//! A Kubernetes object that claims resources, or that such objects hang from.
//!
//! The ledger stores these types, so their serialized form is part of its format.

use std::fmt;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{
    AccountId, ClusterFacts, ClusterUid, KEEP, Kind, Mark, PartKeys, Region, Resource, ResourceId,
    StackId, Uid,
};

/// One object, reduced to what the judge needs. It holds nothing that changes on a mere resync.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Owner {
    /// Its UID.
    pub uid: Uid,
    /// Its kind and name.
    pub object: ObjectName,
    /// The stack that it belongs to.
    pub stack: StackName,
    /// What sort of owner it is.
    pub role: Role,
    /// Its `creationTimestamp`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub created: Option<Timestamp>,
    /// When its deletion was asked for. It is live until then.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub deleted_at: Option<Timestamp>,
    /// Its controller's own finalizer, or one that stands in for it on a group, if it holds that.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub finalizer: Option<String>,
    /// Why its deletion must not be finished.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub brakes: Vec<OwnerBrake>,
    /// The account that it works in, where that can be told.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub account: Option<AccountId>,
    /// The provider config or identity that it uses, if that does not name an account.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub credentials: Option<String>,
    /// The region that it works in, where that can be told.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub region: Option<Region>,
    /// What it names in AWS.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub claims: Vec<Claim>,
    /// Once it is deleted, the part that it manages, if its parent's listing would show that.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub part: Option<Box<PartKeys>>,
    /// The marks that its controller puts on what it makes.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub marks: Vec<Mark>,
    /// The cluster that it runs, once its controller has made that.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cluster: Option<Box<OwnedCluster>>,
    /// The object that it hangs from: its controller, or a composite's claim.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub parent: Option<Parent>,
    /// The objects that its spec asks for, and that its controller would make again.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub points_at: Vec<ObjectName>,
    /// Whether it may ask for any object that hangs from it, as its spec does not say which.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub asks_for_dependents: bool,
    /// Whether it is being deleted without its dependents (`--cascade=orphan`).
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub spares_dependents: bool,
    /// Whether it says that its bucket or repository may be emptied, as `forceDestroy` does.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub allows_emptying: bool,
}

impl Owner {
    /// A live owner that claims nothing yet.
    pub fn new(uid: impl Into<Uid>, object: ObjectName, stack: StackName, role: Role) -> Self {
        Self {
            uid: uid.into(),
            object,
            stack,
            role,
            created: None,
            deleted_at: None,
            finalizer: None,
            brakes: Vec::new(),
            account: None,
            credentials: None,
            region: None,
            claims: Vec::new(),
            part: None,
            marks: Vec::new(),
            cluster: None,
            parent: None,
            points_at: Vec::new(),
            asks_for_dependents: false,
            spares_dependents: false,
            allows_emptying: false,
        }
    }

    /// The first brake that holds its own resources.
    pub fn brake(&self) -> Option<&OwnerBrake> {
        self.brakes.iter().find(|b| **b != OwnerBrake::DebrisOptOut)
    }
}

/// What sort of owner an object is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Role {
    /// It manages resources of kinds that unmoor lists, or parts of them.
    Manager,
    /// Other owners hang from it: a claim, a composite, a Cluster, a MachinePool.
    Group,
    /// It manages something that unmoor does not list, and is never released.
    NotCovered,
}

/// The group, kind and name of a Kubernetes object.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ObjectName {
    /// The API group, without a version.
    pub group: String,
    /// The kind.
    pub kind: String,
    /// The namespace, unless the kind has none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub namespace: Option<String>,
    /// The name.
    pub name: String,
}

impl fmt::Display for ObjectName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.namespace {
            Some(namespace) => write!(f, "{} {namespace}/{}", self.kind, self.name),
            None => write!(f, "{} {}", self.kind, self.name),
        }
    }
}

/// The object that an owner hangs from, which may be gone.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Parent {
    /// Its kind and name.
    pub object: ObjectName,
    /// Its UID. A reference to a claim has none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub uid: Option<Uid>,
}

/// The stack of an owner, told from that object alone so that it holds when the root is gone.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct StackName {
    /// The same for every object under one root, and for no other in its management cluster.
    pub key: String,
    /// The root's `namespace/name`, or its bare name where it has no namespace.
    pub name: String,
}

impl StackName {
    /// The stack's id, given the management cluster that it is in.
    pub fn id(&self, source: &ClusterUid) -> StackId {
        StackId::derive(&["owner", source.as_str(), &self.key])
    }
}

/// Something that an owner names, and how far that counts.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Claim {
    /// What it names.
    pub target: Target,
    /// How far that counts.
    pub basis: Basis,
}

/// How an owner names a resource.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub enum Target {
    /// By its EC2 id or ARN.
    Id {
        /// The resource's kind.
        kind: Kind,
        /// The id.
        id: ResourceId,
        /// The unique id in the owner's status, which a namesake would not have.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        identity: Option<String>,
    },
    /// By a name, which is unique only within an account and region.
    Name {
        /// The resource's kind.
        kind: Kind,
        /// The name, as in [`Resource::name`](crate::Resource::name).
        name: String,
    },
    /// As the one resource of this kind that bears one of the owner's marks. It counts only while
    /// the owner names none by id or name; if it does, the others are duplicates. For an owner
    /// that is [`Basis::Hosted`], it is the cluster of its own stack.
    OneMarked {
        /// The resource's kind.
        kind: Kind,
    },
    /// As one of the many that bear this mark. It gives proof only inside a network or cluster
    /// that the owner names, since a namesake elsewhere writes the same mark.
    AllMarked(Mark),
}

impl Target {
    /// The kind of the resource, if it is named by id or by name.
    pub fn named_kind(&self) -> Option<&Kind> {
        match self {
            Self::Id { kind, .. } | Self::Name { kind, .. } => Some(kind),
            Self::OneMarked { .. } | Self::AllMarked(_) => None,
        }
    }

    /// The id of the resource, if it is named by that.
    pub fn id(&self) -> Option<&ResourceId> {
        match self {
            Self::Id { id, .. } => Some(id),
            _ => None,
        }
    }
}

/// How far a claim counts. While its owner is live, all but `Hosted` protect what they name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Basis {
    /// The controller wrote it, or recorded an attempt to create the resource. It can give proof.
    Status,
    /// Anyone could have written it. It gives proof only if the resource bears the owner's mark.
    Spec,
    /// It is a claim if the resource bears the tag of the owner's controller, and otherwise a
    /// `Reference`. A cluster's tag will not do, since people put that on what they bring.
    IfMarked,
    /// The same for a resource on which the controller writes nothing but its cluster's tag.
    IfClusterTag,
    /// The owner only refers to it, as to a VPC that the user brought.
    Reference,
    /// The owner manages a part of it, such as a route, which is gone once it is.
    Part,
    /// The owner manages something inside this cluster, which is gone once the cluster is.
    Hosted,
}

impl Basis {
    /// Whether the owner says that the resource is its own.
    pub fn is_ownership(self) -> bool {
        matches!(
            self,
            Self::Status | Self::Spec | Self::IfMarked | Self::IfClusterTag
        )
    }
}

/// A reason not to finish an owner's deletion.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum OwnerBrake {
    /// Its policy keeps the resource. The text names the setting: `deletionPolicy: Orphan`.
    Policy(String),
    /// Its policy is a flag of this ACK controller, which has no Deployment in the cluster.
    ControllerUnseen(String),
    /// It has the keep key, as an annotation, as a label or in its spec.
    Keep,
    /// `clusterctl move` is handing it to another management cluster.
    Moving,
    /// It, or its Cluster, is paused.
    Paused,
    /// The CRD or XRD of its kind, or of its parent's, is being deleted or has been.
    DefinitionTerminating,
    /// Its controller's Deployment, of this name, is scaled to zero.
    ControllerScaledToZero(String),
    /// Its cluster opted out of CAPA's collector. This holds only debris.
    DebrisOptOut,
    /// Its controller deletes nothing until another party removes this finalizer.
    OtherFinalizer(String),
    /// Its controller reports that a policy in AWS explicitly denies it.
    Denied,
}

impl OwnerBrake {
    /// Whether it holds this resource of its owner's.
    pub fn holds(&self, resource: &Resource) -> bool {
        let bears = |fits: fn(&Mark) -> bool| resource.marks.iter().any(fits);
        match self {
            Self::DebrisOptOut => false,
            // The controller that AWS runs takes no flags, and deletes by default.
            Self::ControllerUnseen(_) => {
                !bears(|it| matches!(it, Mark::AckCapability(_)))
                    || bears(|it| matches!(it, Mark::Ack(_)))
            }
            _ => true,
        }
    }

    /// Whether it looks like a rescue, so that the proof stays void once the brake is gone. The
    /// others hold back a controller that would carry on, and so only postpone.
    pub fn voids_proof(&self) -> bool {
        !matches!(
            self,
            Self::OtherFinalizer(_) | Self::Denied | Self::ControllerUnseen(_)
        )
    }

    /// Whether it guards only the resource, so that the finalizer may go once that has.
    pub fn allows_release(&self) -> bool {
        matches!(self, Self::Policy(_) | Self::DebrisOptOut) || !self.voids_proof()
    }

    /// Whether it says that the resource is still wanted once the owner is gone.
    pub fn outlasts_owner(&self) -> bool {
        matches!(
            self,
            Self::Policy(_)
                | Self::ControllerUnseen(_)
                | Self::Keep
                | Self::Moving
                | Self::DebrisOptOut
        )
    }
}

impl fmt::Display for OwnerBrake {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Policy(setting) => write!(f, "keeps it by {setting}"),
            Self::ControllerUnseen(name) => write!(
                f,
                "keeps it by a deletion policy that cannot be told without the Deployment of {name}"
            ),
            Self::Keep => write!(f, "is marked {KEEP}"),
            Self::Moving => f.write_str("is being moved to another cluster by clusterctl"),
            Self::Paused => f.write_str("is paused"),
            Self::DefinitionTerminating => {
                f.write_str("is losing its CRD or XRD, or has lost that of its parent")
            }
            Self::ControllerScaledToZero(name) => {
                write!(f, "has a controller, {name}, that is scaled to zero")
            }
            Self::DebrisOptOut => f.write_str("opted out of garbage collection"),
            Self::OtherFinalizer(name) => write!(f, "waits for the finalizer {name}"),
            Self::Denied => f.write_str("has a controller that an explicit deny holds back"),
        }
    }
}

/// The Kubernetes cluster that an owner runs, whose debris follows that owner.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct OwnedCluster {
    /// Its name and issuer.
    pub facts: ClusterFacts,
    /// Its VPC.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub network: Option<ResourceId>,
}
