//! What the ledger records, trusts and forgets.

use unmoor_core::Verdict::{Deleting, Orphaned, Owned, Retained, Suspect};
use unmoor_core::{Completeness, GapImpact, Ledger, Mark, OwnerBrake};

use crate::aws::*;
use crate::world::*;

#[test]
fn a_second_look_at_the_same_world_changes_no_record() {
    let mut world = World::platform();
    world.manage("live", cluster("live", "elsewhere"));
    world.add(volume("volume").of_cluster("shop").marked(Mark::Keep));
    world.add(template("suspect").of_cluster("unknown"));
    world.announce("vpc");
    world.abandon("shop");
    world.remove("vpc");
    world.scan();
    let before = world.ledger.stacks.clone();
    world.wait(60);
    world.scan();
    assert_eq!(world.ledger.stacks, before);
}

#[test]
fn a_ledger_survives_being_stored() {
    let mut world = World::platform();
    world.abandon("shop");
    world.approve("shop");
    let stored = serde_json::to_string(&world.ledger).unwrap();
    assert_eq!(
        serde_json::from_str::<Ledger>(&stored).unwrap(),
        world.ledger
    );
}

#[test]
fn records_of_an_unobserved_cluster_prove_nothing_until_it_is_retired() {
    let mut world = World::network();
    world.abandon("shop");
    world.scan();
    world.switch_to("second");
    assert_eq!(world.ruling("vpc"), (Suspect, "cluster-unobserved"));
    world.policy.retired_clusters.insert("management".into());
    assert_eq!(world.collect(), ["vpc"]);
}

#[test]
fn an_owner_missing_from_a_partial_listing_is_not_gone() {
    let mut world = World::network();
    world.scan();
    world.vanish("shop");
    world.listing().completeness = Completeness::Partial;
    assert_eq!(world.verdict("vpc"), Owned);
}

#[test]
fn a_dump_gives_proof_but_is_not_recorded() {
    let mut world = World::network();
    world.listing().completeness = Completeness::Dump;
    world.abandon("shop");
    assert_eq!(world.verdict("vpc"), Orphaned);
    assert!(world.ledger.stacks.values().all(|it| it.owners.is_empty()));
}

#[test]
fn a_brake_in_a_dump_counts_against_the_record() {
    let mut world = World::network();
    world.abandon("shop");
    world.scan();
    world.listing().completeness = Completeness::Dump;
    world.owner("vpc").brakes.push(OwnerBrake::Paused);
    assert_eq!(world.verdict("vpc"), Retained);
}

#[test]
fn a_slow_listing_does_not_undo_a_witnessed_deletion() {
    let mut world = World::network();
    let slow = world.listing().clone();
    world.delete_claim("shop");
    world.watch();
    world.ledger.record_owners(&slow);
    world.vanish("shop");
    assert_eq!(world.verdict("vpc"), Deleting);
}

#[test]
fn a_slow_listing_does_not_lose_a_newer_policy() {
    let mut world = World::network();
    let slow = world.listing().clone();
    world.owner("vpc").brakes.push(orphan_policy());
    world.watch();
    world.ledger.record_owners(&slow);
    world.vanish("shop");
    assert_eq!(world.verdict("vpc"), Retained);
}

#[test]
fn a_slow_listing_does_not_miss_a_newer_owner() {
    let mut world = World::new();
    let slow = world.listing().clone();
    world.manage("shop", vpc("vpc"));
    world.watch();
    world.ledger.record_owners(&slow);
    let mut owners = world
        .ledger
        .stacks
        .values()
        .flat_map(|it| it.owners.values());
    assert!(owners.all(|record| record.gone_at.is_none()));
}

#[test]
fn an_owners_last_state_is_proof_though_it_has_lost_its_finalizer_and_its_id() {
    let mut world = World::network();
    world.delete_claim("shop");
    world.watch();
    let mut last = world.remove("vpc");
    (last.finalizer, last.claims) = (None, Vec::new());
    world
        .ledger
        .witness_removal(&"management".into(), &[last], world.now);
    world.wait(GRACE);
    assert_eq!(world.collect(), ["vpc"]);
}

#[test]
fn cloudtrails_answers_are_kept() {
    let mut world = World::new();
    world.add(template("template").of_cluster("shop"));
    world.trail_deletion("shop", "vpc");
    world.scan();
    world.seen.trail.clear();
    world.wait(GRACE);
    assert_eq!(world.collect(), ["template"]);
}

#[test]
fn a_finished_stack_expires() {
    let mut world = World::platform();
    world.abandon("shop");
    world.collect();
    world.vanish("shop");
    world.scan();
    world.wait(29 * DAY);
    world.scan();
    assert_eq!(world.ledger.stacks.len(), 1);
    world.wait(2 * DAY);
    world.scan();
    assert!(world.ledger.stacks.is_empty());
}

#[test]
fn a_retention_lasts_as_long_as_its_resource() {
    let mut world = World::network();
    world.owner("vpc").brakes.push(orphan_policy());
    world.scan();
    world.vanish("shop");
    for _ in 0..3 {
        assert_eq!(world.verdict("vpc"), Retained);
        world.wait(400 * DAY);
    }
}

#[test]
fn nothing_expires_for_being_unread() {
    let mut world = World::network();
    world.abandon("shop");
    world.watch();
    world.vanish("shop");
    let unread = world.destroy("vpc");
    world.fail_to_read(GapImpact::Everything);
    for _ in 0..3 {
        world.scan();
        world.wait(400 * DAY);
    }
    world.seen.aws.gaps.clear();
    world.add(unread);
    assert_eq!(world.verdict("vpc"), Orphaned);
}

#[test]
fn a_lasting_gap_stops_the_expiry_only_of_what_it_covers() {
    let mut elsewhere = here();
    elsewhere.region = Some("af-south-1".into());
    for (scope, left) in [(elsewhere, 0), (here(), 1)] {
        let mut world = World::platform();
        world.abandon("shop");
        world.collect();
        world.vanish("shop");
        let of = Vec::new();
        world.fail_to_read(GapImpact::Users { scope, of });
        for _ in 0..3 {
            world.scan();
            world.wait(40 * DAY);
        }
        assert_eq!(world.ledger.stacks.len(), left);
    }
}
