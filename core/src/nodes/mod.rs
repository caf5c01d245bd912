//! Compares a cluster's Nodes with their machines, and plans what would mend the difference.
//!
//! [`Fleet::witness`] records a listing, [`assess`] judges and plans, and [`Fleet::remember`]
//! keeps what the next pass cannot see again.

mod finalizers;
mod judge;
mod locate;
mod model;
mod plan;
mod record;
mod restraints;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};

use jiff::{SignedDuration, Timestamp};

pub use judge::{Condition, Finding};
pub use model::*;
pub use plan::{Change, Step};
pub use record::{Census, Fleet, NodeRecord, Stop};

use crate::{AccountId, Ledger, Note};

/// What the operator has decided about Nodes.
#[derive(Clone, Debug, Default)]
pub struct Policy {
    /// How long a Node is left to its own controllers.
    pub grace: SignedDuration,
    /// The same for the Nodes whose machines are in particular accounts.
    pub grace_by_account: BTreeMap<AccountId, SignedDuration>,
    /// The accounts in which machines may be stopped. Empty in a run that stops none.
    pub accounts: BTreeSet<AccountId>,
    /// Whether to fence an unresponsive Node.
    pub fence: bool,
    /// Whether to stop the machines that have outlived their Nodes.
    pub stop_zombies: bool,
    /// The finalizers to release from a Node whose machine is gone.
    pub finalizers: BTreeSet<String>,
    /// The names that the Node under unmoor itself may have.
    pub own_nodes: BTreeSet<String>,
}

/// The conditions of a cluster's Nodes, and what to do about them.
#[derive(Clone, Debug, Default)]
pub struct Assessment {
    /// One for each Node, and one for each machine that may have outlived its Node.
    pub findings: Vec<Finding>,
    /// The changes, in the order in which to make them.
    pub steps: Vec<Step>,
    /// The stops that were asked for and that a brake refuses.
    pub refusals: Vec<Note>,
}

/// Judges every Node and plans the changes. The ledger must have witnessed this observation.
pub fn assess(seen: &Observation, ledger: &Ledger, policy: &Policy, now: Timestamp) -> Assessment {
    let unrecorded = Fleet::default();
    let case = Case {
        seen,
        ledger,
        fleet: ledger
            .header
            .nodes
            .get(&seen.cluster)
            .unwrap_or(&unrecorded),
        policy,
        now,
    };
    case.plan(case.judge())
}

/// All that a decision may depend on.
struct Case<'a> {
    seen: &'a Observation,
    ledger: &'a Ledger,
    fleet: &'a Fleet,
    policy: &'a Policy,
    now: Timestamp,
}
