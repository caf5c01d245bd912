//! Proof that a resource's deletion was asked for.

use std::fmt;

use jiff::{SignedDuration, Timestamp};

use crate::{DisplayTime, ResourceId};

/// Why a resource may go, and since when.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Proof {
    /// What was seen.
    pub kind: ProofKind,
    /// When it happened.
    pub at: Timestamp,
    /// What the ledger calls it once it is voided.
    pub key: String,
}

/// The kinds of proof.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ProofKind {
    /// This owner was seen with a `deletionTimestamp`, under a policy that deletes.
    OwnerDeleted(String),
    /// The owner is gone together with its root, which was seen being deleted.
    RootDeleted {
        /// The owner.
        owner: String,
        /// Its root.
        root: String,
    },
    /// This owner is gone, and an Event says that its controller requested the deletion.
    DeletionEvent(String),
    /// AWS is deleting it or, with a reason, has failed to.
    AwsDeleting(Option<String>),
    /// CloudTrail shows that AWS accepted its deletion.
    Trail {
        /// The call.
        call: String,
        /// Who made it.
        caller: String,
    },
    /// It is an unattached interface, and this machine that it was made for is gone.
    MachineGone(ResourceId),
    /// This person named its stack.
    Approved(String),
    /// This owner had it, in the management cluster that `--everything-of` names.
    EverythingOf(String),
    /// It has been suspect for longer than `--expire-suspects`.
    Age,
}

impl Proof {
    /// A proof that the ledger knows by this key.
    pub fn new(kind: ProofKind, at: Timestamp, key: impl Into<String>) -> Self {
        let key = key.into();
        Self { kind, at, key }
    }

    /// When the controller's time to finish by itself runs out.
    pub fn due(&self, grace: SignedDuration) -> Timestamp {
        if !self.shows_request() {
            return Timestamp::MIN;
        }
        self.at.checked_add(grace).unwrap_or(Timestamp::MAX)
    }

    /// Whether it lets a suspect go, and shows no request for its deletion.
    pub fn is_approval_or_age(&self) -> bool {
        matches!(self.kind, ProofKind::Approved(_) | ProofKind::Age)
    }

    /// Whether a deletion was asked for at its time, so that a controller may still be at work.
    pub fn shows_request(&self) -> bool {
        !self.is_approval_or_age() && !matches!(self.kind, ProofKind::EverythingOf(_))
    }

    pub(crate) fn code(&self) -> &'static str {
        match self.kind {
            ProofKind::OwnerDeleted(_) => "deletion-witnessed",
            ProofKind::RootDeleted { .. } => "root-deleted",
            ProofKind::DeletionEvent(_) => "deletion-announced",
            ProofKind::AwsDeleting(None) => "aws-deleting",
            ProofKind::AwsDeleting(Some(_)) => "aws-delete-failed",
            ProofKind::Trail { .. } => "cloudtrail",
            ProofKind::MachineGone(_) => "machine-gone",
            ProofKind::Approved(_) => "approved",
            ProofKind::EverythingOf(_) => "everything-of",
            ProofKind::Age => "suspect-expired",
        }
    }
}

impl fmt::Display for Proof {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let at = DisplayTime(self.at);
        match &self.kind {
            ProofKind::OwnerDeleted(owner) => {
                write!(f, "{owner} was deleted at {at} under a policy that deletes")
            }
            ProofKind::RootDeleted { owner, root } => {
                write!(f, "{owner} went with {root}, which was deleted at {at}")
            }
            ProofKind::DeletionEvent(owner) => {
                write!(
                    f,
                    "the controller of {owner} requested its deletion at {at}"
                )
            }
            ProofKind::AwsDeleting(None) => write!(f, "AWS was deleting it at {at}"),
            ProofKind::AwsDeleting(Some(reason)) => write!(f, "AWS failed to delete it: {reason}"),
            ProofKind::Trail { call, caller } => {
                write!(f, "CloudTrail shows that {caller} called {call} at {at}")
            }
            ProofKind::MachineGone(machine) => {
                write!(f, "it is unattached, and its instance {machine} is gone")
            }
            ProofKind::Approved(person) => write!(f, "{person} named its stack at {at}"),
            ProofKind::EverythingOf(owner) => write!(
                f,
                "{owner} had it at {at}, and --everything-of names its cluster"
            ),
            ProofKind::Age => write!(f, "it has been suspect since {at}, past --expire-suspects"),
        }
    }
}
