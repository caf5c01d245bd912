//! How the service stands, for its probes and its metrics.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Mutex, MutexGuard, PoisonError};

use futures::stream::{self, BoxStream, StreamExt};
use tokio::sync::watch;
use unmoor_core::{ClusterUid, StackId};

/// This process's part in the election.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Role {
    /// It does not know who leads.
    #[default]
    Candidate,
    Standby,
    Leader,
}

/// How the service stands at one time.
#[derive(Clone, Debug, Default)]
pub(super) struct Standing {
    pub role: Role,
    /// By name, the clusters that it records.
    pub clusters: BTreeMap<String, Following>,
    /// Whether the last write to the ledger failed.
    pub is_unwritten: bool,
    /// Why the last audit could not read the ledger, if it could not.
    pub unreadable: Option<String>,
    /// The ledger's records that cannot be read, and so are not written.
    pub damaged: BTreeSet<StackId>,
}

/// How far one cluster's owners reach the ledger.
#[derive(Clone, Debug, Default)]
pub(super) struct Following {
    /// How many there are, once the ledger has them all.
    pub owners: Option<usize>,
    /// The kinds that cannot be read, or that have a malformed object.
    pub unfollowed: BTreeSet<String>,
}

/// What the ledger must have, since this process has written it.
#[derive(Clone, Debug, Default)]
pub(super) struct Written {
    pub stacks: BTreeSet<StackId>,
    /// The clusters whose owners were listed whole.
    pub listings: BTreeSet<ClusterUid>,
}

impl Standing {
    /// Why a deletion would go unrecorded now, one reason to a line. Empty if it would not.
    pub fn unreadiness(&self) -> Vec<String> {
        let is_whole = |it: &Following| it.owners.is_some() && it.unfollowed.is_empty();
        let faults = [
            (self.role == Role::Candidate, "it is not known who leads"),
            (self.is_unwritten, "the ledger cannot be written"),
            (self.unreadable.is_some(), "the ledger cannot be read"),
            (
                !self.clusters.values().all(is_whole),
                "not all owners are listed",
            ),
        ];
        let found = faults.into_iter().filter(|(is_found, _)| *is_found);
        let mut reasons: Vec<_> = found.map(|(_, reason)| reason.to_owned()).collect();
        for (cluster, following) in &self.clusters {
            let kinds = following.unfollowed.iter();
            reasons.extend(kinds.map(|kind| format!("cannot follow {kind} in {cluster}")));
        }
        reasons
    }
}

/// What the service's tasks share.
#[derive(Debug, Default)]
pub(super) struct Health {
    standing: Mutex<Standing>,
    written: Mutex<Written>,
    losses: watch::Sender<()>,
}

impl Health {
    pub fn standing(&self) -> MutexGuard<'_, Standing> {
        self.standing.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn written(&self) -> MutexGuard<'_, Written> {
        self.written.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn take_up(&self, role: Role) {
        let before = std::mem::replace(&mut self.standing().role, role);
        if role == Role::Standby && before != role {
            tracing::info!("standing by");
        }
    }

    /// Starts afresh to record these clusters, of which none is listed yet.
    pub fn record<'a>(&self, clusters: impl IntoIterator<Item = &'a str>) {
        *self.written() = Written::default();
        let mut standing = self.standing();
        let unlisted = |name: &str| (name.to_owned(), Following::default());
        standing.clusters = clusters.into_iter().map(unlisted).collect();
        standing.is_unwritten = false;
    }

    /// Has every owner written again.
    pub fn note_loss(&self) {
        *self.written() = Written::default();
        for following in self.standing().clusters.values_mut() {
            following.owners = None;
        }
        self.losses.send_replace(());
    }

    /// An item for each loss from now on.
    pub fn losses(&self) -> BoxStream<'static, ()> {
        let next = |mut losses: watch::Receiver<()>| async move {
            losses.changed().await.ok().map(|()| ((), losses))
        };
        stream::unfold(self.losses.subscribe(), next).boxed()
    }
}
