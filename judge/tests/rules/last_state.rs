//! The record of an owner that has gone is proof only if it holds the state in which it went.

use jiff::SignedDuration;
use unmoor_core::Verdict::{Orphaned, Retained, Suspect, Unknown};
use unmoor_core::{Basis, Completeness, Ledger, Owner, OwnerBrake};
use unmoor_judge::judge;

use crate::aws::*;
use crate::world::*;

/// A scan has seen the VPC's owner hang, and its grace period is over.
fn seen_deleting() -> World {
    let mut world = World::network();
    world.abandon("shop");
    world.scan();
    world
}

/// Removes the VPC's owner, leaving these changes of it in the API server's history.
fn remove_after(world: &mut World, changes: &[&dyn Fn(&mut Owner)]) {
    let mut owner = world.owner("vpc").clone();
    world.owners().retain(|it| it.uid != owner.uid);
    for change in changes {
        change(&mut owner);
        world.history.states.push(owner.clone());
    }
}

fn switch_to_orphan(owner: &mut Owner) {
    owner.brakes.push(orphan_policy());
}

#[test]
fn a_switch_to_orphan_between_two_runs_retains() {
    let mut world = seen_deleting();
    remove_after(&mut world, &[&switch_to_orphan]);
    assert_eq!(world.ruling("vpc"), (Retained, "policy"));
}

#[test]
fn a_last_state_that_is_lost_leaves_a_suspect_with_the_earlier_sighting() {
    let mut world = seen_deleting();
    world.vanish("shop");
    world.forget_changes();
    assert_eq!(world.ruling("vpc"), (Suspect, "last-state-lost"));
    let evidence = world.finding("vpc").evidence[0].to_string();
    assert!(evidence.contains("was deleted at 2026-03-01"), "{evidence}");
    assert_eq!(world.ledger.missing(&"management".into()), []);
    world.retire();
    assert_eq!(world.verdict("vpc"), Orphaned);
}

#[test]
fn a_failed_replay_only_postpones() {
    let mut world = seen_deleting();
    world.policy.rules.expire_suspects = Some(SignedDuration::ZERO);
    world.announce("vpc");
    world.vanish("shop");
    world.history.is_failing = true;
    for _ in 0..2 {
        assert_eq!(world.ruling("vpc"), (Suspect, "last-state-unread"));
    }
    world.history.is_failing = false;
    world.policy.rules.expire_suspects = None;
    assert_eq!(world.ruling("vpc"), (Orphaned, "deletion-witnessed"));
}

#[test]
fn a_known_last_state_outlasts_the_api_servers_history() {
    let mut world = seen_deleting();
    world.vanish("shop");
    world.scan();
    world.forget_changes();
    assert_eq!(world.collect(), ["vpc"]);
}

#[test]
fn a_whole_deletion_between_two_runs_is_proof() {
    let mut world = World::network();
    world.scan();
    world.abandon("shop");
    world.vanish("shop");
    assert_eq!(world.ruling("vpc"), (Orphaned, "deletion-witnessed"));
}

#[test]
fn a_pause_in_a_replayed_deletion_voids_it() {
    let mut world = seen_deleting();
    let pause = |it: &mut Owner| it.brakes.push(OwnerBrake::Paused);
    remove_after(&mut world, &[&pause, &|it| it.brakes.clear()]);
    assert_eq!(world.ruling("vpc"), (Suspect, "proof-voided"));
}

#[test]
fn a_brake_that_only_postpones_does_not_void_a_replayed_deletion() {
    let mut world = seen_deleting();
    let deny = |it: &mut Owner| it.brakes.push(OwnerBrake::Denied);
    remove_after(&mut world, &[&deny, &|it| it.brakes.clear()]);
    assert_eq!(world.verdict("vpc"), Orphaned);
}

#[test]
fn a_replay_lifts_no_brake_that_is_on_record() {
    let mut world = World::network();
    let stopped = OwnerBrake::ControllerScaledToZero("provider".into());
    world.owner("vpc").brakes.push(stopped);
    world.scan();
    world.abandon("shop");
    remove_after(&mut world, &[&|it| it.brakes.clear()]);
    assert_eq!(world.ruling("vpc"), (Suspect, "proof-voided"));
}

#[test]
fn a_finalizer_counts_only_if_it_was_held_during_the_deletion() {
    for is_held in [false, true] {
        let mut world = World::network();
        world.scan();
        let now = world.now;
        let delete = |it: &mut Owner| it.deleted_at = Some(now);
        let strip = |it: &mut Owner| it.finalizer = None;
        match is_held {
            true => remove_after(&mut world, &[&delete, &strip]),
            false => remove_after(&mut world, &[&strip, &delete]),
        }
        world.abandon("shop");
        let expected = match is_held {
            true => (Orphaned, "deletion-witnessed"),
            false => (Suspect, "owner-dropped"),
        };
        assert_eq!(world.ruling("vpc"), expected);
    }
}

#[test]
fn an_owner_first_seen_deleting_without_its_finalizer_was_dropped() {
    let mut world = World::network();
    world.scan();
    world.owner("vpc").finalizer = None;
    world.abandon("shop");
    assert_eq!(world.ruling("vpc"), (Suspect, "owner-dropped"));
}

#[test]
fn an_owner_dropped_under_a_deleted_root_did_not_go_with_it() {
    let mut world = World::network();
    world.delete("shop");
    world.watch();
    remove_after(&mut world, &[&|it| it.finalizer = None]);
    world.vanish("shop");
    world.wait(GRACE);
    assert_eq!(world.ruling("vpc"), (Suspect, "owner-dropped"));
}

#[test]
fn an_event_speaks_for_a_last_state_that_is_lost() {
    let mut world = seen_deleting();
    world.announce("vpc");
    world.vanish("shop");
    world.forget_changes();
    assert_eq!(world.ruling("vpc"), (Orphaned, "deletion-announced"));
}

#[test]
fn an_events_version_shows_a_switch_to_orphan_that_no_run_could_have() {
    let mut world = World::network();
    world.abandon("shop");
    world.announce("vpc");
    world.listing().event_versions.insert("vpc".into(), 0);
    remove_after(&mut world, &[&switch_to_orphan]);
    assert_eq!(world.ruling("vpc"), (Retained, "policy"));
}

#[test]
fn the_stored_owners_of_a_kind_that_cannot_be_listed_give_no_proof() {
    for has_gone in [false, true] {
        let mut world = seen_deleting();
        world.vanish("shop");
        if has_gone {
            world.scan();
        }
        world.listing().completeness = Completeness::Partial;
        assert_eq!(world.ruling("vpc"), (Unknown, "owner-kind-not-read"));
        world.listing().completeness = Completeness::Whole;
        assert_eq!(world.verdict("vpc"), Orphaned);
    }
}

#[test]
fn a_kind_that_cannot_be_listed_does_not_hold_up_the_others() {
    let mut world = seen_deleting();
    world.vanish("shop");
    world.listing().completeness = Completeness::Partial;
    let listing = world.listing().clone();
    world.ledger.record_owners(&listing);
    assert_eq!(world.ledger.missing(&listing.cluster).len(), 1);
}

#[test]
fn an_owner_that_a_faster_clock_saw_last_is_replayed_from_where_it_was_seen() {
    let mut world = seen_deleting();
    let version = world.history.version;
    world.vanish("shop");
    world.wait(-1);
    world.policy.rules.grace = SignedDuration::ZERO;
    assert_eq!(world.ruling("vpc"), (Suspect, "last-state-unread"));
    world.wait(2);
    world.history.is_failing = true;
    world.scan();
    assert_eq!(world.ledger.missing(&"management".into())[0].after, version);
}

fn merged(one: &Ledger, other: &Ledger) -> [Ledger; 2] {
    [(one, other), (other, one)].map(|(first, second)| {
        let mut ledger = first.clone();
        ledger.merge(second.clone());
        ledger
    })
}

#[test]
fn a_last_state_in_either_of_two_ledgers_counts() {
    let mut world = seen_deleting();
    let laptop = world.ledger.clone();
    world.vanish("shop");
    world.scan();
    world.forget_changes();
    for ledger in merged(&laptop, &world.ledger) {
        world.ledger = ledger;
        assert_eq!(world.verdict("vpc"), Orphaned);
    }
}

#[test]
fn each_owner_of_two_ledgers_is_replayed_from_the_last_version_that_had_it() {
    let mut world = seen_deleting();
    world.manage("other", vpc("other-vpc"));
    world.scan();
    let (laptop, early) = (std::mem::take(&mut world.ledger), world.history.version);
    world.remove("vpc");
    world.scan();
    let late = world.history.version;
    world.remove("other-vpc");
    world.history.is_failing = true;
    for ledger in merged(&laptop, &world.ledger) {
        world.ledger = ledger;
        world.watch();
        let missing = world.ledger.missing(&"management".into());
        let mut starts = Vec::from_iter(missing.iter().map(|it| (it.owner.uid.as_str(), it.after)));
        starts.sort_unstable();
        assert_eq!(starts, [("other-vpc", late), ("vpc", early)]);
    }
}

#[test]
fn a_last_state_from_before_a_restore_of_etcd_is_none() {
    for shares_a_ledger in [true, false] {
        let mut world = seen_deleting();
        let restored = world.remove("vpc");
        world.scan();
        let before = world.ledger.clone();
        if !shares_a_ledger {
            world.ledger = Ledger::default();
        }
        world.owners().push(restored.into());
        world.scan();
        world.remove("vpc");
        world.forget_changes();
        world.scan();
        for ledger in merged(&before, &world.ledger) {
            world.ledger = ledger;
            let judgement = judge(&world.seen, &world.ledger, &world.policy, world.now);
            world.assert_checker_agrees(&judgement);
            assert_eq!(judgement.findings[0].verdict, Suspect);
        }
    }
}

#[test]
fn a_later_owners_deletion_waits_for_the_last_state_of_the_earlier() {
    for (is_kept, expected) in [(true, Retained), (false, Orphaned)] {
        let mut world = seen_deleting();
        let keep = |it: &mut Owner| it.brakes.extend(is_kept.then_some(OwnerBrake::Keep));
        remove_after(&mut world, &[&keep]);
        world.wait(60);
        world.adopt("later", "vpc", Basis::Status);
        world.delete("later");
        world.wait(60);
        world.history.is_failing = true;
        assert_eq!(world.ruling("vpc"), (Suspect, "last-state-unread"));
        world.history.is_failing = false;
        assert_eq!(world.verdict("vpc"), expected);
    }
}
