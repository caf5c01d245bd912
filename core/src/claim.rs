//! How an owner names a resource, and how far that counts.
//!
//! The ledger stores these types, so their serialized form is part of its format.

use serde::{Deserialize, Serialize};

use crate::{Kind, Mark, ResourceId};

/// Something that an owner names, and how far that counts.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct OwnerClaim {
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
