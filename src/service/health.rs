//! How the service stands, for its probes and its metrics.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

/// This process's part in the election.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Role {
    /// It has yet to learn who leads.
    #[default]
    Candidate,
    Standby,
    Leader,
}

/// How the service stands at one time.
#[derive(Clone, Debug, Default)]
pub(super) struct Standing {
    pub role: Role,
    /// For each cluster that is followed, how many owners it has, unless the ledger lags behind it.
    pub owners: BTreeMap<String, Option<usize>>,
    /// Whether the last write to the ledger failed.
    pub is_unwritten: bool,
}

impl Standing {
    /// Why a deletion would go unrecorded now, if it would.
    pub fn unreadiness(&self) -> Option<&'static str> {
        match self.role {
            Role::Candidate => Some("it is not known who leads"),
            Role::Leader if self.is_unwritten => Some("the ledger cannot be written"),
            Role::Leader if self.owners.values().any(Option::is_none) => {
                Some("not all owners are listed")
            }
            Role::Leader | Role::Standby => None,
        }
    }
}

/// The [`Standing`] that the service's tasks share.
#[derive(Debug, Default)]
pub(super) struct Health(Mutex<Standing>);

impl Health {
    pub fn standing(&self) -> MutexGuard<'_, Standing> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Starts afresh in a role.
    pub fn take_up(&self, role: Role) {
        let mut standing = self.standing();
        if role == Role::Standby && standing.role != role {
            tracing::info!("standing by");
        }
        *standing = Standing {
            role,
            ..Standing::default()
        };
    }

    /// Starts a term as leader, with none of these clusters listed yet.
    pub fn lead<'a>(&self, clusters: impl Iterator<Item = &'a str>) {
        *self.standing() = Standing {
            role: Role::Leader,
            owners: clusters.map(|name| (name.to_owned(), None)).collect(),
            is_unwritten: false,
        };
    }
}
