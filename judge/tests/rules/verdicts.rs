//! The table of verdicts.

use std::collections::BTreeSet;

use jiff::SignedDuration;
use unmoor_core::Verdict::{Deleting, Orphaned, Owned, Suspect, Unknown, Unmanaged};
use unmoor_core::{Basis, GapImpact, Mark, OwnerSearch, Rules};

use crate::aws::*;
use crate::world::*;

#[test]
fn a_live_owner_keeps_its_resource() {
    let mut world = World::platform();
    assert_eq!(world.ruling("vpc"), (Owned, "claimed"));
    assert_eq!(world.collect(), NOTHING);
}

#[test]
fn a_live_claim_outranks_anothers_deletion() {
    let mut world = World::network();
    world.adopt("adopter", "vpc", Basis::Spec).finalizer = None;
    world.abandon("shop");
    assert_eq!(world.ruling("vpc"), (Owned, "claimed"));
}

#[test]
fn an_owner_that_has_not_learnt_its_id_owns_what_bears_its_mark() {
    let mut world = World::network();
    world.owner("vpc").claims.remove(0);
    assert_eq!(world.ruling("vpc"), (Owned, "marked-by-live-owner"));
}

#[test]
fn a_part_takes_the_verdict_of_its_whole() {
    let mut world = World::network();
    world.add(plain("default-group").part_of("vpc"));
    assert_eq!(world.ruling("default-group"), (Owned, "part"));
    world.abandon("shop");
    assert_eq!(world.ruling("default-group"), (Orphaned, "part"));
    assert_eq!(world.collect(), ["vpc"]);
}

#[test]
fn the_controller_goes_first_during_grace() {
    let mut world = World::platform();
    world.delete_claim("shop");
    world.wait(29);
    assert_eq!(world.ruling("vpc"), (Deleting, "deletion-witnessed"));
    assert_eq!(world.collect(), NOTHING);
    world.wait(1);
    assert_eq!(world.collect(), PLATFORM);
}

#[test]
fn an_account_may_have_its_own_grace() {
    let mut world = World::network();
    let rules = Rules {
        grace: SignedDuration::ZERO,
        ..Rules::default()
    };
    world.policy.by_account.insert(ACCOUNT.into(), rules);
    world.delete_claim("shop");
    assert_eq!(world.collect(), ["vpc"]);
}

#[test]
fn a_tag_alone_is_only_suspect_however_old() {
    let mut world = World::platform();
    world.vanish("shop");
    world.scan();
    world.wait(400 * DAY);
    assert_eq!(world.ruling("vpc"), (Suspect, "mark-only"));
    assert_eq!(world.collect(), NOTHING);
}

#[test]
fn what_nothing_marks_is_unmanaged() {
    let mut world = World::new();
    world.add(vpc("vpc"));
    assert_eq!(world.ruling("vpc"), (Unmanaged, "unclaimed"));
}

#[test]
fn a_mark_is_unknown_if_nobody_looked_for_owners() {
    let mut world = World::network();
    world.seen.sources.listings.clear();
    world.seen.sources.search = OwnerSearch::NotMade;
    assert_eq!(world.ruling("vpc"), (Unknown, "owners-not-read"));
}

#[test]
fn unread_owners_leave_what_they_could_claim_and_its_needs_unknown() {
    let mut world = World::platform();
    world.abandon("shop");
    world.fail_to_read(GapImpact::Claimants(vec![SUBNET]));
    assert_eq!(world.ruling("subnet"), (Unknown, "gap"));
    assert_eq!(
        world.collect(),
        platform_but(&["gateway", "subnet", "table", "vpc"])
    );
}

#[test]
fn unread_users_leave_what_they_could_use_unknown() {
    let mut world = World::platform();
    world.abandon("shop");
    world.fail_to_read(GapImpact::Users {
        scope: here(),
        of: vec![SUBNET],
    });
    assert_eq!(world.ruling("gateway"), (Unknown, "gap"));
    assert_eq!(
        world.collect(),
        platform_but(&["gateway", "subnet", "table", "vpc"])
    );
}

#[test]
fn a_resource_whose_details_are_unread_is_unknown() {
    let mut world = World::network();
    world.abandon("shop");
    world.fail_to_read(GapImpact::Resources(vec!["vpc".into()]));
    assert_eq!(world.verdict("vpc"), Unknown);
}

#[test]
fn a_gap_stops_only_its_own_account() {
    let mut world = World::network();
    world.abandon("shop");
    world.fail_to_read(GapImpact::Everything).account = Some(OTHER_ACCOUNT.into());
    assert_eq!(world.verdict("vpc"), Orphaned);
    world.fail_to_read(GapImpact::Everything).account = Some(ACCOUNT.into());
    assert_eq!(world.verdict("vpc"), Unknown);
}

#[test]
fn a_role_last_used_in_an_unobserved_region_is_unknown() {
    let mut world = World::new();
    world.manage(
        "shop",
        role("far").with(|it| it.region_of_use = Some("eu-west-1".into())),
    );
    world.manage(
        "shop",
        role("near").with(|it| it.region_of_use = Some(REGION.into())),
    );
    world.abandon("shop");
    assert_eq!(world.ruling("arn:far"), (Unknown, "region-not-read"));
    assert_eq!(world.collect(), ["arn:near"]);
}

#[test]
fn an_owner_is_live_until_it_is_deleted_itself() {
    let mut world = World::platform();
    for uid in ["shop", "shop/xr", "arn:nodes"] {
        world.delete(uid);
    }
    world.wait(GRACE);
    assert_eq!(world.collect(), ["arn:nodes"]);
    let stack = world.stack_of("vpc");
    assert_eq!(
        world.scan().stacks[&stack].waiting.len(),
        PLATFORM.len() - 1
    );
}

#[test]
fn the_nearest_owner_decides() {
    let mut world = World::new();
    world.capa("infrastructure", "dev", "vpc");
    world.add(instance("node", "vpc").marked(Mark::Capa("dev".into())));
    let stack = world.owner("infrastructure").stack.clone();
    world.adopt("machine", "node", Basis::Status).stack = stack;
    world.delete("machine");
    world.wait(GRACE);
    assert_eq!(world.collect(), ["node"]);
}

#[test]
fn a_network_that_the_user_brought_is_not_the_owners() {
    let mut world = World::new();
    world.capa("infrastructure", "dev", "vpc");
    world.resource("vpc").marks.clear();
    world.add(group("group", "vpc").marked(Mark::Capa("dev".into())));
    assert_eq!(world.verdict("vpc"), Unmanaged);
    world.abandon("infrastructure");
    assert_eq!(world.collect(), ["group"]);
}

#[test]
fn owners_that_are_amiss_are_reported() {
    let mut world = World::platform();
    world.adopt("rival", "vpc", Basis::Status);
    world.destroy("gateway");
    world.delete("group");
    world.wait(GRACE);
    let owners = world.scan().owners;
    let codes: BTreeSet<_> = owners.iter().map(|it| it.note.code.as_str()).collect();
    assert_eq!(
        codes,
        ["resource-missing", "shared-resource", "stuck"].into()
    );
}
