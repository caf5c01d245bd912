//! Data that would go as a part of something else.

use unmoor_core::{Action, Basis, Content, Resource, Verdict};

use crate::aws::*;
use crate::world::*;

fn stopped(id: &str) -> Resource {
    instance(id, "vpc").with(|it| it.content = Content::SnapshotFirst)
}

/// An abandoned platform whose pool has these machines, each with a root disk.
fn pool_of(members: impl IntoIterator<Item = Resource>) -> World {
    let mut world = World::platform();
    world.add(nodegroup("scaling", "shop").part_of("arn:nodes"));
    for member in members {
        let id = member.id.as_str();
        world.add(volume(&format!("{id}-root")).active().part_of(id));
        world.add(member.part_of("arn:scaling"));
    }
    world.abandon("shop");
    world
}

#[test]
fn the_root_disks_of_running_members_are_no_data() {
    let mut world = pool_of([instance("node", "vpc")]);
    assert_eq!(world.planned(Action::Delete), PLATFORM);
    world.delete_data();
    assert_eq!(world.planned(Action::Snapshot), NOTHING);
}

#[test]
fn a_stopped_member_blocks_its_pool_without_the_flag() {
    let mut world = pool_of([instance("node", "vpc"), stopped("saved")]);
    assert_eq!(world.ruling("saved"), (Verdict::Retained, "data"));
    assert_eq!(world.blockers("arn:nodes"), ["saved"]);
    assert_eq!(world.collect(), NOTHING);
}

#[test]
fn stopped_members_are_copied_side_by_side_before_their_pool_goes() {
    let mut world = pool_of([stopped("one"), stopped("other")]);
    world.delete_data();
    let steps = world.plan().steps;
    let first = steps.iter().take(3);
    let first: Vec<_> = first
        .map(|it| (it.action(), it.key().2, awaited(it)))
        .collect();
    let expected = [
        (Action::Snapshot, "one", vec![]),
        (Action::Snapshot, "other", vec![]),
        (Action::Delete, "arn:nodes", vec![0, 1]),
    ];
    assert_eq!(first, expected);
}

#[test]
fn the_checker_catches_the_loss_of_a_stopped_member() {
    for (delete_data, rule) in [(false, "node holds data"), (true, "node has no snapshot")] {
        let mut world = pool_of([instance("node", "vpc")]);
        if delete_data {
            world.delete_data();
        }
        let plan = world.plan();
        world.resource("node").content = Content::SnapshotFirst;
        assert!(world.violations(&plan)[0].rule.contains(rule));
    }
}

#[test]
fn a_machine_that_a_fresh_reading_shows_stopped_is_data_unless_it_is_spare() {
    let mut member = instance("node", "vpc").part_of("arn:scaling");
    let mut warm = member.clone();
    warm.mark_in_warm_pool();
    warm.update(stopped("node"));
    member.update(stopped("node"));
    assert_eq!(
        [warm.content, member.content],
        [Content::Configuration, Content::SnapshotFirst]
    );
}

#[test]
fn the_flag_for_one_kind_of_data_lets_no_other_go() {
    let mut world = pool_of([stopped("node")]);
    world.policy.rules.delete_data = [crate::aws::OTHER].into();
    assert!(!world.planned(Action::Delete).contains(&"arn:nodes".into()));
    assert_eq!(world.planned(Action::Snapshot), NOTHING);
}

/// An abandoned claim with a full bucket, whose kind `--delete-data` covers.
fn full_bucket(allows_emptying: bool) -> World {
    let mut world = World::new();
    world.manage(
        "shop",
        plain("bucket").with(|it| it.content = Content::Objects),
    );
    world.owner("bucket").allows_emptying = allows_emptying;
    world.policy.rules.delete_data = [OTHER].into();
    world.abandon("shop");
    world
}

#[test]
fn a_full_bucket_needs_both_the_flag_and_its_owners_consent() {
    let mut world = full_bucket(false);
    assert_eq!(world.ruling("bucket"), (Verdict::Retained, "not-empty"));
    // The brake only postpones, so the owner's consent may come later.
    world.owner("bucket").allows_emptying = true;
    assert_eq!(world.planned(Action::Delete), ["bucket"]);
    world.policy.rules.delete_data.clear();
    assert_eq!(world.ruling("bucket"), (Verdict::Retained, "data"));
}

#[test]
fn the_consent_of_one_of_two_owners_or_of_a_stranger_empties_nothing() {
    for (own_consent, basis) in [
        (true, Basis::Status),
        (false, Basis::Status),
        (false, Basis::Spec),
    ] {
        let mut world = World::new();
        world.manage(
            "shop",
            plain("bucket").with(|it| it.content = Content::Objects),
        );
        world.owner("bucket").allows_emptying = own_consent;
        world.adopt("other", "bucket", basis).allows_emptying = !own_consent;
        world.policy.rules.delete_data = [OTHER].into();
        world.scan();
        world.wait(1);
        world.delete("other");
        world.abandon("shop");
        assert_eq!(world.ruling("bucket"), (Verdict::Retained, "not-empty"));
    }
}

#[test]
fn the_checker_catches_an_emptying_whose_consent_was_withdrawn() {
    let mut world = full_bucket(true);
    let plan = world.plan();
    world.owner("bucket").allows_emptying = false;
    assert!(world.violations(&plan)[0].rule.contains("no owner said so"));
}

#[test]
fn the_checker_catches_an_emptying_that_only_one_of_two_owners_allows() {
    let mut world = full_bucket(true);
    world
        .adopt("other", "bucket", Basis::Status)
        .allows_emptying = true;
    world.abandon("other");
    let plan = world.plan();
    world.owner("other").allows_emptying = false;
    assert!(
        world.violations(&plan)[0]
            .rule
            .contains("one of its owners")
    );
}

#[test]
fn an_emptying_needs_no_consent_from_what_is_not_or_no_longer_an_owner() {
    let changes: [fn(&mut World); 4] = [
        |it| it.owner("other").claims[0].basis = Basis::Spec,
        |it| it.owner("other").finalizer = None,
        |it| it.owner("other").account = Some(OTHER_ACCOUNT.into()),
        |it| {
            it.watch();
            it.remove("other");
        },
    ];
    for change in changes {
        let mut world = World::new();
        world.add(plain("bucket").with(|it| it.content = Content::Objects));
        world.delete_data();
        world.adopt("other", "bucket", Basis::Status);
        world.delete("other");
        change(&mut world);
        world.watch();
        world.wait(1);
        world.adopt("own", "bucket", Basis::Status).allows_emptying = true;
        world.abandon("own");
        assert_eq!(world.collect(), ["bucket"]);
    }
}
