//! Data goes only with `--delete-data`, and a volume only after its snapshot.

use unmoor_core::{Action, Activity, Content, Relation};

use super::fault::{Fault, first, for_each_loss};
use crate::world::World;

pub(super) fn lost(world: &World) -> Vec<Fault> {
    for_each_loss(world, |resource| {
        // A machine's content speaks for the disks that go with it.
        let mut wholes = world.linked(resource, Relation::PartOf);
        let is_disk = wholes.any(|it| it.activity == Activity::Machine);
        let is_part = world.step_on(Action::Delete, resource).is_none();
        if resource.content == Content::Configuration || (is_disk && is_part) {
            return None;
        }
        let deletion = world.deletion_of(resource)?;
        let snapshot = world.step_on(Action::Snapshot, resource);
        let is_copied = snapshot.is_some_and(|it| world.is_done_by(it, deletion));
        let rules = world.policy.rules_of(&resource.scope.account);
        first([
            (!rules.delete_data.contains(&resource.kind), "holds data"),
            (
                resource.content == Content::Copyable && !is_copied,
                "has no snapshot that comes first",
            ),
        ])
    })
}
