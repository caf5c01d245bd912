//! All that the checker is shown beside the steps.

use jiff::Timestamp;
use unmoor_core::ledger::NodeRecord;
use unmoor_core::nodes::{Machine, Observation, Policy, Power};
use unmoor_core::{Ledger, Uid};

/// What a plan for Nodes is checked against.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    /// What was read.
    pub observation: &'a Observation,
    /// What is remembered, with this observation's Nodes witnessed.
    pub ledger: &'a Ledger,
    /// What the operator has decided.
    pub policy: &'a Policy,
    /// The time.
    pub now: Timestamp,
}

impl<'a> Context<'a> {
    pub(super) fn record(&self, uid: &Uid) -> Option<&'a NodeRecord> {
        let node_history = self.ledger.node_history(&self.observation.cluster)?;
        node_history.nodes.get(uid)
    }

    /// The listed machine that the ledger or a provider id ties to a Node.
    pub(super) fn machine(&self, uid: &Uid) -> Option<&'a Machine> {
        let record = self.record(uid)?;
        let matched = record.machine.as_ref().map(|it| &it.id);
        let id = matched.or(record.identity.instance.as_ref())?;
        self.observation.machines.all.get(id)
    }

    /// Whether unmoor has begun to stop a Node's machine, and that is now in one of these states.
    pub(super) fn has_stopped(&self, uid: &Uid, states: &[Power]) -> bool {
        self.record(uid).is_some_and(|it| it.stop.is_some())
            && self
                .machine(uid)
                .is_some_and(|it| states.contains(&it.power))
    }

    /// Whether even the shortest grace period of any account has passed since then.
    pub(super) fn is_past_grace(&self, since: Option<Timestamp>) -> bool {
        let by_account = self.policy.grace_by_account.values().copied();
        let shortest = by_account.fold(self.policy.grace, Ord::min);
        since.is_some_and(|at| shortest.is_zero() || self.now.duration_since(at) >= shortest)
    }
}
