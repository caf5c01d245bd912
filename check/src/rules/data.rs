//! Data goes only with `--delete-data`, a volume only after its snapshot, and the objects in a
//! bucket only if its owners allow that.

use unmoor_core::{Action, Activity, Basis, Content, Relation, Resource};

use super::fault::{Fault, first, for_each_loss};
use super::ownership::owns;
use crate::claims::may_work_where;
use crate::inputs::Inputs;

pub(super) fn lost(inputs: &Inputs) -> Vec<Fault> {
    for_each_loss(inputs, |resource| {
        // A machine's content speaks for the disks that go with it.
        let mut wholes = inputs.linked(resource, Relation::PartOf);
        let is_disk = wholes.any(|it| it.activity == Activity::Machine);
        let is_part = inputs.step_on(Action::Delete, resource).is_none();
        if resource.content == Content::Configuration || (is_disk && is_part) {
            return None;
        }
        let deletion = inputs.deletion_of(resource)?;
        let snapshot = inputs.step_on(Action::Snapshot, resource);
        let is_copied = snapshot.is_some_and(|it| inputs.is_done_by(it, deletion));
        let rules = inputs.policy.rules_of(&resource.scope.account);
        first([
            (!rules.delete_data.contains(&resource.kind), "holds data"),
            (
                resource.content == Content::SnapshotFirst && !is_copied,
                "has no snapshot that comes first",
            ),
            (
                resource.content == Content::Objects && !may_be_emptied(inputs, resource),
                "would be emptied though no owner said so",
            ),
            (
                resource.content == Content::Objects && has_dissenting_owner(inputs, resource),
                "would be emptied though one of its owners did not say so",
            ),
        ])
    })
}

/// Whether an owner of this very resource allows that, in its latest state.
fn may_be_emptied<'a>(inputs: &Inputs<'a>, resource: &'a Resource) -> bool {
    let marking = inputs.claims.by_mark(resource);
    let marking = marking.chain(inputs.recorded_claims.by_mark(resource));
    inputs.claims_on(resource).chain(marking).any(|(owner, _)| {
        let latest = inputs.listed.get(&owner.uid).copied().unwrap_or(owner);
        let record = inputs.recorded.get(&owner.uid).map(|&(_, record)| record);
        let ended = owner.deleted_at.unwrap_or(inputs.now);
        latest.allows_emptying && owns(inputs, owner, record, resource, ended)
    })
}

/// Whether an owner that is still there, so that none has taken over from it, does not allow that.
fn has_dissenting_owner<'a>(inputs: &Inputs<'a>, resource: &'a Resource) -> bool {
    inputs.claims.by_id(resource).any(|(owner, claim)| {
        let record = inputs.recorded.get(&owner.uid).map(|&(_, record)| record);
        let ended = owner.deleted_at.unwrap_or(inputs.now);
        !owner.allows_emptying
            && claim.basis == Basis::Status
            && owner.finalizer.is_some()
            && owner.account.is_some()
            && may_work_where(owner, resource)
            && record.is_some_and(|it| it.gone_at.is_none())
            && owns(inputs, owner, record, resource, ended)
    })
}
