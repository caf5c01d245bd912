//! Proof that AWS itself gives: the status of a resource, and CloudTrail.

use unmoor_core::{Evidence, Proof, ProofKind, Resource, State, TrailOutcome, Verdict};

use crate::facts::Facts;
use crate::inputs::Inputs;
use crate::trail;

/// Adds what AWS says. A call that it refused may have been a slip, and is only shown.
pub(crate) fn add(inputs: &Inputs, resource: &Resource, facts: &mut Facts) {
    facts
        .proofs
        .extend(proof_by_status(inputs, resource).map(Into::into));
    let (refused, accepted): (Vec<_>, Vec<_>) = (inputs.trail.about(resource).into_iter())
        .partition(|event| event.outcome == TrailOutcome::Refused);
    // If AWS shows no deletion under way, the call was about an earlier resource of this name.
    for event in accepted.iter().filter(|_| resource.state != State::Present) {
        let (call, caller) = (event.call.clone(), event.caller.clone());
        let proof = Proof::new(
            ProofKind::Trail { call, caller },
            event.at,
            trail::key(event),
        );
        facts.proofs.push(proof.into());
    }
    if let Some(last) = refused.into_iter().max_by_key(|event| event.at)
        && facts.verdict_without_proof == Verdict::Suspect
    {
        facts
            .evidence
            .push(Evidence::RefusedCall(last.clone().into()));
    }
}

fn proof_by_status(inputs: &Inputs, resource: &Resource) -> Option<Proof> {
    let failure = match &resource.state {
        State::Present | State::DeletingUnproven => return None,
        State::Deleting => None,
        State::DeleteFailed(reason) => Some(reason.clone()),
    };
    let record = inputs.history.record(resource);
    let since = record
        .and_then(|it| it.deleting_since)
        .unwrap_or(inputs.now);
    Some(Proof::new(
        ProofKind::AwsDeleting(failure),
        since,
        "aws-status",
    ))
}
