//! Debris, leaked interfaces and what AWS is already removing, which a plan treats differently.

use unmoor_core::{Finding, Graph, ProofKind, ResourceIndex, State, Verdict};

/// Whether a cluster, a machine or a network made it.
pub(super) fn is_debris(finding: &Finding) -> bool {
    finding.maker.is_some() || is_leaked_interface(finding)
}

/// Whether it is an interface whose machine is gone.
pub(super) fn is_leaked_interface(finding: &Finding) -> bool {
    finding
        .proof()
        .is_some_and(|proof| matches!(proof.kind, ProofKind::MachineGone(_)))
}

/// Whether AWS is removing the resource anyway, so that a plan only has to wait for it.
pub(super) fn is_leaving(graph: &Graph, findings: &[Finding], at: ResourceIndex) -> bool {
    let whole = graph.whole(at);
    graph.resources[whole].state == State::DeletingUnproven
        && findings[whole].verdict != Verdict::Owned
}
