//! Rescues, moves and restores: what undoes a proof.

use unmoor_core::Verdict::{Orphaned, Retained, Suspect};
use unmoor_core::{Basis, Ledger, Mark, Owner, OwnerBrake};

use crate::aws::*;
use crate::world::*;

#[test]
fn a_later_live_claim_voids_the_proof() {
    let mut world = World::network();
    world.adopt("adopter", "vpc", Basis::Spec);
    world.abandon("shop");
    world.scan();
    world.remove("adopter");
    assert_eq!(world.ruling("vpc"), (Suspect, "proof-voided"));
}

#[test]
fn a_claim_from_a_stack_whose_record_is_damaged_voids_the_proof() {
    let mut world = World::network();
    world.abandon("shop");
    world.scan();
    let unclaimed = world.ledger.clone();
    world.adopt("adopter", "vpc", Basis::Spec);
    let damaged = world.stack_of("vpc");

    world.ledger = unclaimed;
    world
        .ledger
        .damaged
        .insert(damaged.clone(), "corrupt".to_owned());
    world.scan();
    world.remove("adopter");
    world.ledger.damaged.clear();
    world.ledger.stacks.remove(&damaged);
    assert_eq!(world.ruling("vpc"), (Suspect, "proof-voided"));
}

#[test]
fn a_later_claim_that_only_the_watcher_saw_voids_the_proof() {
    let mut world = World::network();
    world.abandon("shop");
    world.adopt("adopter", "vpc", Basis::Spec).finalizer = None;
    world.watch();
    world.remove("adopter");
    assert_eq!(world.ruling("vpc"), (Suspect, "proof-voided"));
}

#[test]
fn there_is_proof_only_if_every_owner_gives_it() {
    let mut world = World::network();
    world.adopt("twin", "vpc", Basis::Status);
    world.watch();
    world.abandon("shop");
    world.watch();
    world.remove("twin");
    assert_eq!(world.ruling("vpc"), (Suspect, "owner-vanished"));
}

#[test]
fn the_deletion_of_a_restored_owner_is_new_proof() {
    let mut world = World::network();
    world.owner("vpc").brakes.push(orphan_policy());
    world.abandon("shop");
    world.scan();
    world.vanish("shop");
    world.adopt("restored", "vpc", Basis::Status);
    world.scan();
    world.abandon("restored");
    assert_eq!(world.collect(), ["vpc"]);
}

/// The VPC's owner has the Orphan policy, and a run with a fast clock has just seen it.
fn handed_over_under_a_fast_clock(minutes_ahead: i64, before_the_run: fn(&mut World)) -> World {
    let mut world = World::network();
    world.owner("vpc").brakes.push(orphan_policy());
    before_the_run(&mut world);
    world.wait(minutes_ahead);
    world.scan();
    world.wait(-minutes_ahead);
    world
}

/// Puts a new object in the place of the VPC's owner, and deletes it a minute later.
fn restore_and_abandon(world: &mut World) -> &mut Owner {
    let name = world.owner("vpc").object.clone();
    world.vanish("shop");
    world.adopt("restored", "vpc", Basis::Status).object = name;
    world.wait(1);
    world.abandon("restored");
    world.owner("restored")
}

#[test]
fn an_owner_of_the_same_name_succeeds_one_that_only_a_fast_clock_saw() {
    let mut world = handed_over_under_a_fast_clock(4, |_| {});
    restore_and_abandon(&mut world);
    assert_eq!(world.collect(), ["vpc"]);
}

#[test]
fn an_owner_of_the_same_name_succeeds_one_that_a_fast_clock_listed_last() {
    let mut world = handed_over_under_a_fast_clock(4, World::watch);
    restore_and_abandon(&mut world);
    assert_eq!(world.collect(), ["vpc"]);
}

/// Its namesake is deleted, a restore of etcd brings the first owner back, and that vanishes.
fn brought_back(before_the_restore: impl FnOnce(&mut World)) -> World {
    let mut world = World::network();
    world.owner("vpc").brakes.push(orphan_policy());
    world.watch();
    let first = world.remove("vpc");
    world.adopt("namesake", "vpc", Basis::Status).object = first.object.clone();
    world.watch();
    world.delete("namesake");
    world.watch();
    before_the_restore(&mut world);
    world.remove("namesake");
    world.wait(3);
    world.owners().push(first.into());
    world.watch();
    world.remove("vpc");
    world.wait(GRACE);
    world
}

#[test]
fn an_owner_that_came_back_has_the_last_word() {
    assert_eq!(brought_back(|_| {}).verdict("vpc"), Retained);
}

#[test]
fn an_owner_that_came_back_in_another_ledger_has_the_last_word() {
    let mut earlier = Ledger::default();
    let mut world = brought_back(|world| earlier = std::mem::take(&mut world.ledger));
    world.ledger.merge(earlier);
    assert_eq!(world.verdict("vpc"), Retained);
}

#[test]
fn an_owner_of_another_name_may_have_ended_first() {
    let mut world = handed_over_under_a_fast_clock(4, |_| {});
    restore_and_abandon(&mut world).object.name.push_str("-2");
    assert_eq!(world.verdict("vpc"), Retained);
}

#[test]
fn an_owner_seen_long_after_its_namesake_ended_has_the_last_word() {
    let mut world = handed_over_under_a_fast_clock(10, |_| {});
    restore_and_abandon(&mut world);
    assert_eq!(world.verdict("vpc"), Retained);
}

#[test]
fn an_owner_deleted_after_its_namesake_was_made_has_the_last_word() {
    let mut world = handed_over_under_a_fast_clock(4, |world| {
        world.owner("vpc").deleted_at = Some(world.ago(-3));
    });
    restore_and_abandon(&mut world);
    assert_eq!(world.verdict("vpc"), Retained);
}

#[test]
fn an_owner_last_seen_live_in_an_unread_cluster_is_not_superseded() {
    let mut world = World::network();
    world.scan();
    world.switch_to("second");
    world.wait(1);
    world.adopt("copy", "vpc", Basis::Status);
    world.abandon("copy");
    assert_eq!(world.ruling("vpc"), (Suspect, "cluster-unobserved"));
    world.policy.retired_clusters.insert("management".into());
    assert_eq!(world.verdict("vpc"), Orphaned);
}

#[test]
fn a_pause_that_only_the_watcher_saw_voids_the_proof() {
    let mut world = World::network();
    world.abandon("shop");
    world.owner("vpc").brakes.push(OwnerBrake::Paused);
    world.watch();
    world.owner("vpc").brakes.clear();
    assert_eq!(world.ruling("vpc"), (Suspect, "proof-voided"));
}

#[test]
fn a_pause_before_the_deletion_voids_nothing() {
    let mut world = World::network();
    world.owner("vpc").brakes.push(OwnerBrake::Paused);
    world.scan();
    world.owner("vpc").brakes.clear();
    world.abandon("shop");
    assert_eq!(world.collect(), ["vpc"]);
}

/// The VPC was tagged to keep it during its deletion, and the tag is gone again.
fn rescued_by_tag() -> World {
    let mut world = World::network();
    world.abandon("shop");
    world.resource("vpc").marks.push(Mark::Keep);
    world.scan();
    world.resource("vpc").marks.pop();
    world
}

#[test]
fn a_keep_tag_voids_the_proof_and_a_person_may_still_approve() {
    let mut world = rescued_by_tag();
    assert_eq!(world.ruling("vpc"), (Suspect, "proof-voided"));
    world.approve("shop");
    assert_eq!(world.collect(), ["vpc"]);
}

#[test]
fn cloudtrail_does_not_bring_back_a_voided_proof() {
    let mut world = World::platform();
    world.add(
        balancer("balancer", "vpc")
            .of_cluster("shop")
            .marked(Mark::Keep),
    );
    world.abandon("shop");
    world.scan();
    world.resource("balancer").marks.pop();
    world.destroy("arn:shop");
    world
        .ledger
        .stacks
        .values_mut()
        .for_each(|it| it.owners.clear());
    world.vanish("shop");
    world.trail_deletion("shop", "vpc");
    world.wait(GRACE);
    assert_eq!(world.ruling("balancer"), (Suspect, "proof-voided"));
}

#[test]
fn one_listing_that_misses_a_resource_does_not_undo_its_rescue() {
    let mut world = rescued_by_tag();
    let vpc = world.destroy("vpc");
    world.scan();
    world.add(vpc);
    assert_eq!(world.verdict("vpc"), Suspect);
}

#[test]
fn the_data_brake_only_postpones() {
    let mut world = World::new();
    world.manage("shop", volume("volume"));
    world.abandon("shop");
    assert_eq!(world.ruling("volume"), (Retained, "data"));
    world.delete_data();
    assert_eq!(world.collect(), ["volume"]);
}
