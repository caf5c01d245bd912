//! Proof that a person gives: an approval, or age under `--expire-suspects`.

use std::sync::Arc;

use unmoor_core::ledger::Approval;
use unmoor_core::{Doubt, Mark, Proof, ProofKind, Resource};

use crate::facts::Facts;
use crate::inputs::Inputs;

/// A person's approval, unless a doubt bars it or someone has taken the resource up since.
pub(crate) fn approval(
    inputs: &Inputs,
    resource: &Resource,
    facts: &mut Facts,
) -> Option<Arc<Proof>> {
    let approval = inputs.history.approval(resource)?;
    let signoff = &approval.signoff;
    let proof = Proof::new(
        ProofKind::Approved(signoff.by.clone()),
        signoff.at,
        format!("word/{}", signoff.at),
    );
    if has_other_marks(approval, resource, facts) {
        facts.voided_proofs.push(proof.into());
        return None;
    }
    // A new owner of its stack also takes up what it only marks, and its cluster's debris.
    let stack = facts.stack.as_ref();
    let renewed = stack.and_then(|it| inputs.owners.newest_in(it));
    let stands = !inputs.history.is_voided(resource, &proof)
        && !facts.signs_wanted.iter().any(Doubt::bars_approval)
        && facts
            .last_claimed
            .is_none_or(|claimed| claimed <= signoff.at)
        && renewed.is_none_or(|at| at <= signoff.at);
    stands.then(|| proof.into())
}

/// Whether it has gained an owner's or a manager's mark since the approval, or lost its owner's. If
/// its tags had not been read then, a foreign one was not shown either.
fn has_other_marks(approval: &Approval, resource: &Resource, facts: &Facts) -> bool {
    let Some(shown) = approval.marks.get(&resource.id) else {
        let mut doubts = facts.signs_wanted.iter();
        return resource.manager().is_some() || doubts.any(|it| matches!(it, Doubt::TakenOver(_)));
    };
    let now = resource.ownership_marks();
    now.iter().any(|it| !shown.contains(it))
        || (resource.lacks_owner_mark() && shown.iter().any(Mark::names_an_owner))
}

/// Age as proof, if it was a suspect for all of `--expire-suspects` before any other proof came.
pub(crate) fn expiry(inputs: &Inputs, resource: &Resource, facts: &Facts) -> Option<Arc<Proof>> {
    let rules = inputs.policy.rules_of(&resource.scope.account);
    let since = inputs.unowned_since(resource);
    let until = facts.earliest_proof().map_or(inputs.now, |proof| proof.at);
    let expired = until.duration_since(since) >= rules.expire_suspects?;
    (expired && facts.signs_wanted.is_empty())
        .then(|| Proof::new(ProofKind::Age, since, "age").into())
}
