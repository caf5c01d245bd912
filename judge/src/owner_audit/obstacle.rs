//! Why unmoor will not release an owner.

use std::fmt;

use unmoor_core::{Kind, ObjectName, OwnerBrake, Region, ResourceId, Scope};

/// What keeps `--release-finalizers` from an owner, even once its resources have gone.
#[derive(Clone, Debug)]
pub(super) enum Obstacle<'a> {
    /// This object, the owner itself or one above it, has this brake.
    Brake(&'a ObjectName, &'a OwnerBrake),
    /// Some of its dependents are still there.
    Dependents,
    /// It only groups other owners, and none is left.
    EmptyGroup,
    NotCovered,
    OtherFinalizers,
    KeptStack,
    /// It comes from a dump, or a read of the owners failed.
    OwnersUnread,
    /// Its account is not known. It uses these credentials.
    Account(Option<&'a str>),
    /// It names no resource.
    Unnamed,
    /// This kind was not listed where the owner works.
    Unlisted(&'a Kind, Scope),
    /// It names something in another account than its own.
    Elsewhere,
    /// What it names lies in this region, and it looks in another.
    OtherRegion(&'a Region),
    /// Its resource is still there, under this id.
    Renamed(&'a ResourceId),
    /// It finds its resources by their marks, and a read of AWS failed.
    Gap,
}

impl fmt::Display for Obstacle<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let why = match self {
            Self::Brake(holder, brake) => &format!("{holder} {brake}"),
            Self::Dependents => return f.write_str("it waits for the objects under it"),
            Self::EmptyGroup => {
                return f.write_str(
                    "no owner is left under it, so its own controller should let it go: check \
                     that this runs, and what other finalizers it has",
                );
            }
            Self::NotCovered => "it does not cover this kind, and cannot tell what is left of it",
            Self::OtherFinalizers => "only finalizers other than its controller's hold it",
            Self::KeptStack => "a person keeps its stack",
            Self::OwnersUnread => "the owners come from a dump, or not all could be read",
            Self::Account(None) => "no owner of its stack shows which account it works in",
            Self::Account(Some(credentials)) => &format!(
                "{credentials} names no role, and the owners that use it do not show one account"
            ),
            Self::Unnamed => {
                "it does not show which resource or cluster is its own, so that cannot be \
                 confirmed gone"
            }
            Self::Unlisted(kind, Scope { account, region }) => &match region {
                Some(region) => format!("{kind} was not listed in account {account}, {region}"),
                None => format!("{kind} was not listed in account {account}, or it has no region"),
            },
            Self::Elsewhere => "what it names lies in another account than its own",
            Self::OtherRegion(region) => {
                &format!("what it names lies in {region}; correct the region in its spec")
            }
            Self::Renamed(id) => &format!("its resource was renamed, and is now {id}"),
            Self::Gap => "a read of AWS failed, so its resources cannot be confirmed gone",
        };
        write!(f, "unmoor will not release it, because {why}")
    }
}
