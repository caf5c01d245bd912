//! Why a resource is `retained`.

use std::fmt;

use crate::{Kind, OwnerBrake, ResourceId};

/// What holds a resource that would otherwise be a leftover.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Brake {
    /// Something about this owner.
    Owner(String, OwnerBrake),
    /// This keep tag.
    KeepTag(String),
    /// This person ran `unmoor keep`.
    KeptBy(String),
    /// This kept resource needs it.
    NeededByKept(ResourceId),
    /// It holds data, and `--delete-data` does not cover this kind.
    Data(Kind),
    /// It is a bucket or repository that is not empty, and no owner said that it may be emptied.
    NotEmpty,
    /// unmoor runs on it, or depends on it.
    OwnInfrastructure,
}

impl Brake {
    /// Whether it looks like a rescue, so that the proof is void even once the brake is gone.
    pub fn voids_proof(&self) -> bool {
        match self {
            Self::Owner(_, brake) => brake.voids_proof(),
            Self::KeepTag(_) | Self::KeptBy(_) | Self::NeededByKept(_) => true,
            Self::Data(_) | Self::NotEmpty | Self::OwnInfrastructure => false,
        }
    }

    /// The brake on what a resource with this one needs. A keep names that resource, so that it
    /// can be found and lifted.
    #[must_use]
    pub fn on_needs_of(&self, resource: &ResourceId) -> Self {
        match self {
            Self::Owner(_, brake) if !brake.voids_proof() => self.clone(),
            Self::Owner(..) | Self::KeepTag(_) | Self::KeptBy(_) | Self::NeededByKept(_) => {
                Self::NeededByKept(resource.clone())
            }
            Self::Data(_) | Self::NotEmpty | Self::OwnInfrastructure => self.clone(),
        }
    }

    pub(crate) fn code(&self) -> &'static str {
        match self {
            Self::Owner(_, OwnerBrake::Policy(_) | OwnerBrake::ControllerUnseen(_)) => "policy",
            Self::Owner(_, OwnerBrake::Keep) | Self::KeepTag(_) | Self::KeptBy(_) => "kept",
            Self::Owner(..) => "owner-on-hold",
            Self::NeededByKept(_) => "needed-by-kept",
            Self::Data(_) => "data",
            Self::NotEmpty => "not-empty",
            Self::OwnInfrastructure => "own-cluster",
        }
    }
}

impl fmt::Display for Brake {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Owner(owner, brake) => write!(f, "{owner} {brake}"),
            Self::KeepTag(tag) => write!(f, "it has the tag {tag}"),
            Self::KeptBy(person) => write!(f, "{person} asked to keep it"),
            Self::NeededByKept(kept) => write!(f, "{kept} is kept and needs it"),
            Self::Data(kind) => write!(
                f,
                "it holds data, which goes only with --delete-data={kind}"
            ),
            Self::NotEmpty => f.write_str(
                "it is not empty, and its owner did not say that it may be emptied: empty it \
                 yourself, or set forceDestroy or forceDelete on an owner that has them",
            ),
            Self::OwnInfrastructure => {
                f.write_str("unmoor, or the cluster that it reads, depends on it")
            }
        }
    }
}
