//! The reasons for a verdict. Reports print them, and the ledger keeps the events that they cite.

use std::fmt;
use std::sync::Arc;

use jiff::Timestamp;

use crate::note::Moment;
use crate::{Mark, Note, OwnerBrake, Proof, Region, Requester, ResourceId, TrailEvent};

/// One reason for a verdict.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Evidence {
    /// Its deletion was asked for.
    Proof(Arc<Proof>),
    /// Its controller has until then to finish.
    Grace(Timestamp),
    /// This live owner names it.
    Claimed(String),
    /// It bears the mark of this live owner.
    BearsMarkOf(String),
    /// It goes with this resource.
    PartOf(ResourceId),
    /// It is debris of the cluster of this name.
    DebrisOf(String),
    /// It was made for this machine or network.
    MadeFor(ResourceId),
    /// A brake holds it.
    Brake(Brake),
    /// It looks left behind, but nothing proves it.
    Doubt(Doubt),
    /// Its verdict depends on something unread.
    Unread(Unread),
    /// CloudTrail shows this call to delete it, which AWS refused.
    RefusedCall(Box<TrailEvent>),
    /// The cluster of this name, which it is tagged for, runs outside EKS.
    ClusterRuns(String),
    /// This other tool manages it.
    Managed(String),
    /// Nothing ties it to an owner.
    Unclaimed,
}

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
    Data(crate::Kind),
    /// It is a bucket or repository that is not empty, and no owner said that it may be emptied.
    NotEmpty,
    /// unmoor itself stands on it.
    OwnInfrastructure,
}

impl Brake {
    /// Whether it looks like a rescue, so that the proof is void even once the brake is gone.
    pub fn voids_proof(&self) -> bool {
        match self {
            Self::Owner(_, brake) => brake.voids_proof(),
            _ => !matches!(
                self,
                Self::Data(_) | Self::NotEmpty | Self::OwnInfrastructure
            ),
        }
    }
}

/// Why a resource is only suspect.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Doubt {
    /// Its mark names an owner or a cluster that is not there.
    MarkOnly(Mark),
    /// This owner went while nobody watched.
    Vanished(String),
    /// This owner was being deleted since then, and went in a state that nobody can tell any more.
    LastStateLost(String, Timestamp),
    /// This owner has gone, and the state in which it went has not been read yet.
    LastStateUnread(String),
    /// This owner lost its controller's finalizer before it was deleted.
    Dropped(String),
    /// This owner's claim cannot give proof.
    WeakClaim(String),
    /// This deleted owner names it, and neither a status nor a mark bears that out.
    NamedOnly(String),
    /// This owner is known only from a management cluster that is not observed.
    Unobserved(String),
    /// This owner was held by a brake during its deletion.
    Rescued(String),
    /// A live claim or a brake voided its proof.
    Voided,
    /// The owner is deleted, but this live object still asks for it.
    StillWanted(String),
    /// It bears the mark of this owner, which names another resource.
    Duplicate(String),
    /// It bears this cluster's name, but lies outside its VPC or was not made within its life.
    Stray(String),
    /// It bears this cluster's name, but not the signature of any of its controllers.
    Unsigned(String),
    /// Its owner was deleted, but it now bears this mark of another owner or manager.
    TakenOver(Mark),
    /// It is idle and unmarked, and holds this leftover.
    IdleHolder(ResourceId),
    /// The cluster of this name is live, and lacks the object for which it was made.
    Leak(String, Box<Requester>),
    /// It is a running node of the cluster of this name, which is not in EKS.
    StillRuns(String),
}

/// What was not read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Unread {
    /// This read failed.
    Gap(String),
    /// Nobody looked for owners.
    Owners,
    /// The owners of this kind could not be listed.
    OwnerKind(String),
    /// The ledger has this owner, and the dump lacks it.
    NotInDump(String),
    /// It was made after the dump was saved, at this time.
    NewerThanDump(Timestamp),
    /// It serves this region, which was not observed.
    Region(Region),
    /// The clusters or machines that it could belong to were not listed.
    Makers,
}

impl Doubt {
    /// Whether it is a sign that someone wants the resource, so that age does not let it go.
    pub fn is_dispute(&self) -> bool {
        matches!(
            self,
            Self::Unobserved(_)
                | Self::LastStateUnread(_)
                | Self::Dropped(_)
                | Self::NamedOnly(_)
                | Self::Rescued(_)
                | Self::Voided
                | Self::StillWanted(_)
                | Self::TakenOver(_)
        )
    }

    /// Whether it shows that a live object asks for the resource, which no name can overrule.
    pub fn is_live_request(&self) -> bool {
        matches!(self, Self::StillWanted(_))
    }
}

impl Evidence {
    /// The form that reports and the journal keep.
    pub fn note(&self) -> Note {
        Note::new(self.code(), self)
    }

    /// A stable code for scripts.
    pub fn code(&self) -> &'static str {
        match self {
            Self::Proof(proof) => proof.code(),
            Self::Grace(_) => "grace",
            Self::Claimed(_) => "claimed",
            Self::BearsMarkOf(_) => "marked-by-live-owner",
            Self::PartOf(_) => "part",
            Self::DebrisOf(_) => "debris",
            Self::MadeFor(_) => "made-for",
            Self::Brake(Brake::Owner(
                _,
                OwnerBrake::Policy(_) | OwnerBrake::ControllerUnseen(_),
            )) => "policy",
            Self::Brake(
                Brake::Owner(_, OwnerBrake::Keep) | Brake::KeepTag(_) | Brake::KeptBy(_),
            ) => "kept",
            Self::Brake(Brake::Owner(..)) => "owner-on-hold",
            Self::Brake(Brake::NeededByKept(_)) => "needed-by-kept",
            Self::Brake(Brake::Data(_)) => "data",
            Self::Brake(Brake::NotEmpty) => "not-empty",
            Self::Brake(Brake::OwnInfrastructure) => "own-cluster",
            Self::Doubt(Doubt::MarkOnly(_)) => "mark-only",
            Self::Doubt(Doubt::Vanished(_)) => "owner-vanished",
            Self::Doubt(Doubt::LastStateLost(..)) => "last-state-lost",
            Self::Doubt(Doubt::LastStateUnread(_)) => "last-state-unread",
            Self::Doubt(Doubt::Dropped(_)) => "owner-dropped",
            Self::Doubt(Doubt::WeakClaim(_)) => "weak-claim",
            Self::Doubt(Doubt::NamedOnly(_)) => "named-only",
            Self::Doubt(Doubt::Unobserved(_)) => "cluster-unobserved",
            Self::Doubt(Doubt::Rescued(_) | Doubt::Voided) => "proof-voided",
            Self::Doubt(Doubt::StillWanted(_)) => "root-live",
            Self::Doubt(Doubt::Duplicate(_)) => "duplicate",
            Self::Doubt(Doubt::Stray(_)) => "stray",
            Self::Doubt(Doubt::Unsigned(_)) => "no-signature",
            Self::Doubt(Doubt::TakenOver(_)) => "taken-over",
            Self::Doubt(Doubt::IdleHolder(_)) => "idle-holder",
            Self::Doubt(Doubt::Leak(..)) => "leak",
            Self::Doubt(Doubt::StillRuns(_)) => "still-runs",
            Self::Unread(Unread::Owners) => "owners-not-read",
            Self::Unread(Unread::OwnerKind(_)) => "owner-kind-not-read",
            Self::Unread(Unread::NotInDump(_)) => "not-in-dump",
            Self::Unread(Unread::NewerThanDump(_)) => "newer-than-dump",
            Self::Unread(Unread::Region(_)) => "region-not-read",
            Self::Unread(Unread::Gap(_) | Unread::Makers) => "gap",
            Self::RefusedCall(_) => "deletion-refused",
            Self::ClusterRuns(_) => "cluster-runs",
            Self::Managed(_) => "other-manager",
            Self::Unclaimed => "unclaimed",
        }
    }
}

impl fmt::Display for Evidence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Proof(proof) => proof.fmt(f),
            Self::Grace(due) => write!(f, "its controller has until {} to finish", Moment(*due)),
            Self::Claimed(owner) => write!(f, "{owner} is live and claims it"),
            Self::BearsMarkOf(owner) => write!(f, "it bears the mark of {owner}, which is live"),
            Self::PartOf(whole) => write!(f, "it is part of {whole}"),
            Self::DebrisOf(cluster) => write!(f, "it was made by or for cluster {cluster}"),
            Self::MadeFor(other) => write!(f, "it was made for {other}"),
            Self::Brake(brake) => brake.fmt(f),
            Self::Doubt(doubt) => doubt.fmt(f),
            Self::Unread(unread) => unread.fmt(f),
            Self::RefusedCall(event) => write!(
                f,
                "CloudTrail shows that {} called {} at {}, which AWS refused",
                event.caller,
                event.call,
                Moment(event.at)
            ),
            Self::ClusterRuns(cluster) => {
                write!(f, "its tags name cluster {cluster}, whose machines run")
            }
            Self::Managed(manager) => write!(f, "{manager} manages it"),
            Self::Unclaimed => f.write_str("no owner claims it, and no mark names one"),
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

impl fmt::Display for Doubt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::MarkOnly(mark) => write!(f, "its tags name {mark}, which is not there"),
            Self::Vanished(owner) => write!(f, "{owner} is gone, but nobody saw it deleted"),
            Self::LastStateLost(owner, at) => write!(
                f,
                "{owner} was deleted at {}, but went unwatched and its last state is lost: it may \
                 have been switched to Orphan",
                Moment(*at)
            ),
            Self::LastStateUnread(owner) => write!(
                f,
                "{owner} is gone, and its last state could not be read: the next run asks again"
            ),
            Self::Dropped(owner) => write!(
                f,
                "{owner} lost its controller's finalizer before it was seen being deleted"
            ),
            Self::WeakClaim(owner) => {
                write!(
                    f,
                    "{owner} is not live, but its claim is too loose to be proof"
                )
            }
            Self::NamedOnly(owner) => write!(
                f,
                "{owner} was deleted and names it, but neither its status nor a tag shows that it \
                 managed it"
            ),
            Self::Unobserved(owner) => {
                write!(
                    f,
                    "{owner} is in a management cluster that this run does not read"
                )
            }
            Self::Rescued(owner) => {
                write!(
                    f,
                    "{owner} was paused or told to keep it during its deletion"
                )
            }
            Self::Voided => f.write_str("it was claimed or kept after its deletion was asked for"),
            Self::StillWanted(root) => {
                write!(
                    f,
                    "its owner was deleted, but {root} is live and still asks for it"
                )
            }
            Self::Duplicate(owner) => {
                write!(
                    f,
                    "it bears the tags of {owner}, which names another resource"
                )
            }
            Self::Stray(cluster) => write!(
                f,
                "its tags name cluster {cluster}, but it lies outside that cluster's VPC or was \
                 not made within its life"
            ),
            Self::Unsigned(cluster) => write!(
                f,
                "its tags name cluster {cluster}, but do not show that a controller there made it"
            ),
            Self::TakenOver(mark) => {
                write!(
                    f,
                    "its owner was deleted, but it now bears the tags of {mark}"
                )
            }
            Self::IdleHolder(held) => write!(f, "it is idle and unmarked, and holds {held}"),
            Self::Leak(cluster, requester) => {
                write!(f, "cluster {cluster} is live, but {}", requester.absence())
            }
            Self::StillRuns(cluster) => write!(
                f,
                "it runs as a node of cluster {cluster}, so only the stack's id, and no name, vouches for it"
            ),
        }
    }
}

impl fmt::Display for Unread {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Gap(source) => write!(f, "its verdict depends on {source}, which failed"),
            Self::Owners => f.write_str(
                "its owner was not looked for: give a kubeconfig, --manifests or --no-kubernetes",
            ),
            Self::OwnerKind(kind) => write!(f, "its owner is a {kind}, which could not be listed"),
            Self::NotInDump(owner) => write!(
                f,
                "{owner} was there when last seen, and the dump lacks it: add its kind with \
                 --all-namespaces, or read the cluster itself"
            ),
            Self::NewerThanDump(at) => write!(
                f,
                "it was made after the dump was saved at {}: dump the owners again",
                Moment(*at)
            ),
            Self::Region(region) => {
                write!(
                    f,
                    "it was last used in {region}, which was not read: add that --region"
                )
            }
            Self::Makers => f.write_str("what may have made it could not be listed"),
        }
    }
}
