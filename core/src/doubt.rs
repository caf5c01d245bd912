//! Why a resource is `suspect`.

use std::fmt;

use jiff::Timestamp;

use crate::{DisplayTime, Mark, Requester, ResourceId};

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
    LostFinalizer(String),
    /// This owner's claim cannot give proof.
    WeakClaim(String),
    /// This deleted owner names it, and neither a status nor a mark bears that out.
    NamedOnly(String),
    /// This owner is known only from a management cluster that is not observed.
    Unobserved(String),
    /// This owner was held by a brake during its deletion.
    Rescued(String),
    /// A live claim, a brake or a restore voided its proof.
    Voided,
    /// The owner is deleted, but this live object still asks for it.
    StillWanted(String),
    /// It bears the mark of this owner, which names another resource.
    Duplicate(String),
    /// It bears this cluster's name, but lies outside its VPC or was not made within its life.
    Stray(String),
    /// It bears this cluster's name, but not the signature of any of its controllers.
    LacksControllerTags(String),
    /// Its owner was deleted, but it now bears this mark of another owner or manager.
    TakenOver(Mark),
    /// Its owner was deleted, but someone has taken that owner's mark off it.
    MarkRemoved,
    /// It is idle and unmarked, and holds this leftover.
    IdleHolder(ResourceId),
    /// The cluster of this name is live, and lacks the object for which it was made.
    Leak(String, Box<Requester>),
    /// It is a running node of the cluster of this name, which is not in EKS.
    StillRuns(String),
    /// It followed a leftover, and is no longer tied to that.
    MakerLost,
    /// It has this credential, which its deleted owners would not have removed.
    UnownedCredential(String),
    /// It sends events to this target, which its deleted owners would not have removed.
    UnownedTarget(String),
}

impl Doubt {
    /// Whether it is a sign that someone wants the resource, so that age does not let it go.
    pub fn shows_wanted(&self) -> bool {
        matches!(
            self,
            Self::Unobserved(_)
                | Self::LastStateUnread(_)
                | Self::LostFinalizer(_)
                | Self::NamedOnly(_)
                | Self::Rescued(_)
                | Self::Voided
                | Self::StillWanted(_)
                | Self::TakenOver(_)
                | Self::MarkRemoved
                | Self::MakerLost
                | Self::UnownedCredential(_)
                | Self::UnownedTarget(_)
        )
    }

    /// Whether no approval can overrule it: a live object asks for the resource, or what it serves
    /// may only be out of sight.
    pub fn bars_approval(&self) -> bool {
        matches!(self, Self::StillWanted(_) | Self::MakerLost)
    }

    pub(crate) fn code(&self) -> &'static str {
        match self {
            Self::MarkOnly(_) => "mark-only",
            Self::Vanished(_) => "owner-vanished",
            Self::LastStateLost(..) => "last-state-lost",
            Self::LastStateUnread(_) => "last-state-unread",
            Self::LostFinalizer(_) => "owner-dropped",
            Self::WeakClaim(_) => "weak-claim",
            Self::NamedOnly(_) => "named-only",
            Self::Unobserved(_) => "cluster-unobserved",
            Self::Rescued(_) | Self::Voided => "proof-voided",
            Self::StillWanted(_) => "root-live",
            Self::Duplicate(_) => "duplicate",
            Self::Stray(_) => "stray",
            Self::LacksControllerTags(_) => "no-signature",
            Self::TakenOver(_) | Self::MarkRemoved => "taken-over",
            Self::IdleHolder(_) => "idle-holder",
            Self::Leak(..) => "leak",
            Self::StillRuns(_) => "still-runs",
            Self::MakerLost => "maker-lost",
            Self::UnownedCredential(_) => "unowned-credential",
            Self::UnownedTarget(_) => "unowned-target",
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
                DisplayTime(*at)
            ),
            Self::LastStateUnread(owner) => write!(
                f,
                "{owner} is gone, and its last state could not be read: the next run asks again"
            ),
            Self::LostFinalizer(owner) => write!(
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
            Self::Voided => {
                f.write_str("it was claimed, kept or restored after its deletion was asked for")
            }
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
                "its tags name cluster {cluster}, but it lies outside that cluster's VPC or may \
                 not have been made within its life"
            ),
            Self::LacksControllerTags(cluster) => write!(
                f,
                "its tags name cluster {cluster}, but do not show that a controller there made it"
            ),
            Self::MarkRemoved => {
                f.write_str("its owner was deleted, but someone has removed that owner's tags")
            }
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
            Self::MakerLost => {
                f.write_str("it led to a leftover that this run cannot find; if that is gone, remove it by hand")
            }
            Self::UnownedCredential(key) => write!(
                f,
                "its owner was deleted, but would not have removed its credential {key}"
            ),
            Self::UnownedTarget(key) => write!(
                f,
                "its owner was deleted, but would not have removed its target {key}"
            ),
            Self::StillRuns(cluster) => write!(
                f,
                "it runs as a node of cluster {cluster}, so only the stack's id, and no name, vouches for it"
            ),
        }
    }
}
