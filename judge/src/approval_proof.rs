//! Proof that a person gives: an approval, or age under `--expire-suspects`.

use std::sync::Arc;

use unmoor_core::{Doubt, Proof, ProofKind, Resource};

use crate::facts::Facts;
use crate::inputs::Inputs;

/// A person's approval, unless a doubt bars it or an owner has claimed the resource since.
pub(crate) fn approval(inputs: &Inputs, resource: &Resource, facts: &Facts) -> Option<Arc<Proof>> {
    let signoff = inputs.history.approval(resource)?;
    let proof = Proof::new(
        ProofKind::Approved(signoff.by.clone()),
        signoff.at,
        format!("word/{}", signoff.at),
    );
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

/// Age as proof, if it was a suspect for all of `--expire-suspects` before any other proof came.
pub(crate) fn expiry(inputs: &Inputs, resource: &Resource, facts: &Facts) -> Option<Arc<Proof>> {
    let rules = inputs.policy.rules_of(&resource.scope.account);
    let since = inputs.unowned_since(resource);
    let until = facts.earliest_proof().map_or(inputs.now, |proof| proof.at);
    let expired = until.duration_since(since) >= rules.expire_suspects?;
    (expired && facts.signs_wanted.is_empty())
        .then(|| Proof::new(ProofKind::Age, since, "age").into())
}
