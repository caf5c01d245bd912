//! What is proof that a deletion was asked for, and what is not.

use jiff::SignedDuration;
use unmoor_core::Verdict::{Deleting, Orphaned, Owned, Suspect, Unknown, Unmanaged};
use unmoor_core::{Basis, State};

use crate::aws::*;
use crate::world::*;

#[test]
fn a_witnessed_deletion_outlives_its_owner() {
    let mut world = World::network();
    world.delete_claim("shop");
    world.watch();
    world.vanish("shop");
    world.wait(GRACE);
    assert_eq!(world.ruling("vpc"), (Orphaned, "deletion-witnessed"));
}

#[test]
fn an_owner_that_vanished_unseen_is_only_suspect() {
    let mut world = World::network();
    world.scan();
    world.vanish("shop");
    world.wait(GRACE);
    assert_eq!(world.ruling("vpc"), (Suspect, "owner-vanished"));
}

#[test]
fn grace_ends_at_the_very_second_that_the_report_gives() {
    let mut world = World::network();
    world.delete_claim("shop");
    world.wait_exactly(30);
    assert_eq!(world.planned(unmoor_core::Action::Delete), ["vpc"]);
}

#[test]
fn a_siblings_deletion_proves_nothing() {
    let mut world = World::network();
    world.manage("shop", role("role"));
    world.scan();
    world.remove("vpc");
    world.abandon("shop");
    assert_eq!(world.collect(), ["arn:role"]);
}

/// The watcher saw only the claim being deleted.
fn root_seen_deleting(spares_dependents: bool) -> World {
    let mut world = World::network();
    world.delete("shop");
    world.owner("shop").spares_dependents = spares_dependents;
    world.watch();
    world
}

#[test]
fn an_owner_that_went_with_its_deleted_root_is_proof_only_in_a_retired_cluster() {
    let mut world = root_seen_deleting(false);
    world.vanish("shop");
    world.wait(GRACE);
    assert_eq!(world.ruling("vpc"), (Suspect, "owner-vanished"));
    world.retire();
    assert_eq!(world.ruling("vpc"), (Orphaned, "root-deleted"));
}

#[test]
fn a_root_that_spares_its_dependents_proves_nothing() {
    let mut world = root_seen_deleting(true);
    world.retire();
    world.wait(GRACE);
    assert_eq!(world.verdict("vpc"), Suspect);
}

#[test]
fn a_root_that_is_still_there_proves_nothing() {
    let mut world = root_seen_deleting(false);
    let last = world.remove("vpc");
    world.history.states.push(last);
    world.wait(GRACE);
    assert_eq!(world.verdict("vpc"), Suspect);
}

#[test]
fn an_owner_that_long_outlived_its_root_did_not_go_with_it() {
    let mut world = root_seen_deleting(false);
    world.remove("shop");
    world.watch();
    world.wait(GRACE);
    world.watch();
    world.retire();
    assert_eq!(world.verdict("vpc"), Suspect);
}

#[test]
fn an_event_is_proof_once_its_owner_is_gone() {
    let mut world = World::network();
    world.announce("vpc");
    world.wait(GRACE);
    assert_eq!(world.verdict("vpc"), Owned);
    world.vanish("shop");
    assert_eq!(world.ruling("vpc"), (Orphaned, "deletion-announced"));
}

#[test]
fn an_event_that_its_owner_outlived_is_no_proof() {
    let mut world = World::network();
    world.announce("vpc");
    world.watch();
    world.listing().from_events.clear();
    world.vanish("shop");
    assert_eq!(world.ruling("vpc"), (Suspect, "owner-vanished"));
}

#[test]
fn an_owner_without_its_controllers_finalizer_condemns_nothing() {
    let mut world = World::new();
    world.add(vpc("victim"));
    world.adopt("intruder", "victim", Basis::Status).finalizer = None;
    world.abandon("intruder");
    assert_eq!(world.verdict("victim"), Unmanaged);
}

#[test]
fn an_id_that_anyone_could_have_written_condemns_nothing() {
    let mut world = World::new();
    world.add(vpc("victim"));
    world.adopt("intruder", "victim", Basis::Spec);
    world.abandon("intruder");
    assert_eq!(world.ruling("victim"), (Suspect, "named-only"));
}

#[test]
fn a_pruned_owner_is_suspect_while_its_composite_asks_for_it() {
    let mut world = World::network();
    world.delete("vpc");
    world.wait(GRACE);
    assert_eq!(world.ruling("vpc"), (Suspect, "root-live"));
    world.owner("shop/xr").points_at.clear();
    assert_eq!(world.verdict("vpc"), Orphaned);
}

#[test]
fn a_pruned_composite_is_suspect_while_its_claim_asks_for_it() {
    let mut world = World::network();
    world.remove("shop/xr");
    world.delete("vpc");
    world.wait(GRACE);
    assert_eq!(world.ruling("vpc"), (Suspect, "root-live"));
}

#[test]
fn an_event_is_no_proof_while_the_claim_asks_for_its_composite() {
    let mut world = World::network();
    world.announce("vpc");
    world.remove("shop/xr");
    world.remove("vpc");
    world.wait(GRACE);
    assert_eq!(world.ruling("vpc"), (Suspect, "root-live"));
}

#[test]
fn a_failed_deletion_in_eks_is_proof_from_its_first_sighting() {
    let mut world = World::platform();
    world.vanish("shop");
    world.resource("arn:nodes").state = State::DeleteFailed("a group is held".into());
    assert_eq!(world.ruling("arn:nodes"), (Deleting, "aws-delete-failed"));
    world.wait(GRACE);
    assert_eq!(world.collect(), ["arn:nodes"]);
}

#[test]
fn cloudtrail_proves_a_clusters_debris_but_not_its_network() {
    let mut world = World::network();
    world.add(balancer("balancer", "vpc").of_cluster("shop"));
    world.add(subnet("subnet", "vpc").of_cluster("shop"));
    world.vanish("shop");
    world.trail_deletion("shop", "vpc");
    world.wait(GRACE);
    assert_eq!(world.collect(), ["balancer"]);
    assert_eq!(world.verdict("subnet"), Suspect);
}

#[test]
fn a_refused_deletion_is_shown_and_is_no_proof() {
    let mut world = World::network();
    world.vanish("shop");
    world.trail_refusal("vpc");
    world.wait(GRACE);
    assert_eq!(world.collect(), NOTHING);
    // CloudTrail is not asked twice, so the ledger keeps what it said.
    world.seen.trail.clear();
    let finding = world.finding("vpc");
    assert_eq!(finding.verdict, Suspect);
    assert_eq!(finding.evidence.last().unwrap().code(), "deletion-refused");
}

#[test]
fn a_leaked_interface_goes_even_in_a_live_cluster() {
    let mut world = World::platform();
    let leak = |id, made| cni_interface(id, "gone").of_cluster("shop").made_at(made);
    world.add(leak("old", world.ago(GRACE)));
    world.add(leak("young", world.ago(2)));
    assert_eq!(world.ruling("young"), (Deleting, "machine-gone"));
    assert_eq!(world.collect(), ["old"]);
}

#[test]
fn a_leak_without_a_creation_tag_counts_from_its_first_sighting() {
    let mut world = World::new();
    world.add(cni_interface("leak", "gone"));
    assert_eq!(world.verdict("leak"), Deleting);
    world.wait(GRACE);
    assert_eq!(world.collect(), ["leak"]);
}

#[test]
fn an_interface_follows_its_machine_and_not_its_cluster() {
    let mut world = World::platform();
    world.manage("other", instance("node", "elsewhere"));
    world.add(
        cni_interface("interface", "node")
            .of_cluster("shop")
            .made_at(world.ago(DAY)),
    );
    world.abandon("shop");
    assert_eq!(world.ruling("interface"), (Owned, "made-for"));
}

#[test]
fn a_machine_is_not_gone_if_machines_were_not_listed() {
    let mut world = World::new();
    world.add(cni_interface("interface", "node").made_at(world.ago(DAY)));
    world.fail_to_list(&INSTANCE);
    assert_eq!(world.verdict("interface"), Unknown);
}

#[test]
fn suspects_expire_only_where_the_operator_opted_in() {
    let mut world = World::platform();
    world.add(template("template").of_cluster("shop"));
    world.vanish("shop");
    world.policy.rules.expire_suspects = Some(SignedDuration::from_hours(24));
    assert_eq!(world.collect(), NOTHING);
    world.wait(DAY);
    assert_eq!(world.ruling("vpc"), (Orphaned, "suspect-expired"));
    assert_eq!(world.collect().len(), PLATFORM.len() + 1);
}

#[test]
fn a_suspect_that_someone_seems_to_want_never_expires() {
    let mut world = World::network();
    world.policy.rules.expire_suspects = Some(SignedDuration::ZERO);
    world.delete("vpc");
    world.wait(DAY);
    assert_eq!(world.verdict("vpc"), Suspect);
}

#[test]
fn expiry_does_not_shorten_grace() {
    let mut world = World::network();
    world.policy.rules.expire_suspects = Some(SignedDuration::ZERO);
    world.delete_claim("shop");
    assert_eq!(world.verdict("vpc"), Deleting);
}
