//! The brakes that retain a resource.

use unmoor_core::Verdict::{Owned, Retained, Suspect};
use unmoor_core::{Action, Basis, Content, Mark, OwnerBrake};

use crate::aws::*;
use crate::world::*;

#[test]
fn each_brake_on_an_owner_retains_its_resource_even_from_an_approval() {
    let brakes = [
        orphan_policy(),
        OwnerBrake::Keep,
        OwnerBrake::Moving,
        OwnerBrake::Paused,
        OwnerBrake::DefinitionTerminating,
        OwnerBrake::ControllerScaledToZero("provider-aws".into()),
    ];
    for brake in brakes {
        let mut world = World::network();
        world.owner("vpc").brakes.push(brake.clone());
        world.abandon("shop");
        world.approve("shop");
        assert_eq!(world.verdict("vpc"), Retained, "{brake:?}");
    }
}

#[test]
fn a_brake_on_a_root_reaches_the_owners_under_it() {
    let mut world = World::network();
    world.owner("shop").brakes.push(OwnerBrake::Paused);
    world.delete("shop");
    world.delete("vpc");
    world.wait(GRACE);
    assert_eq!(world.ruling("vpc"), (Retained, "owner-on-hold"));
}

#[test]
fn a_wish_to_keep_outlasts_its_owner_until_it_is_lifted() {
    for brake in [orphan_policy(), OwnerBrake::Keep, OwnerBrake::Moving] {
        let mut world = World::network();
        world.owner("vpc").brakes.push(brake.clone());
        world.abandon("shop");
        world.scan();
        world.vanish("shop");
        assert_eq!(world.verdict("vpc"), Retained, "{brake:?}");
        assert!(world.ledger.lift("vpc"));
        assert_eq!(world.verdict("vpc"), Suspect, "{brake:?}");
        world.approve("shop");
        assert_eq!(world.collect(), ["vpc"], "{brake:?}");
    }
}

#[test]
fn a_brake_that_postpones_hides_none_of_the_same_owner_that_voids_the_proof() {
    let mut world = World::network();
    world.owner("vpc").brakes = vec![OwnerBrake::Denied, OwnerBrake::Paused];
    world.abandon("shop");
    let voids_proof = true;
    assert_eq!(
        world.finding("vpc").cause,
        unmoor_core::Cause::Brake { voids_proof }
    );
}

#[test]
fn unmoors_own_cluster_holds_back_no_other() {
    let mut world = World::platform();
    world.add(cluster("management", "elsewhere"));
    let own = &mut world.seen.sources.own_infrastructure;
    own.endpoints.insert("https://management.example".into());
    world.abandon("shop");
    assert_eq!(world.collect(), PLATFORM);
}

#[test]
fn a_pause_ends_with_its_owner_and_leaves_a_suspect() {
    let mut world = World::network();
    world.owner("vpc").brakes.push(OwnerBrake::Paused);
    world.abandon("shop");
    world.scan();
    world.vanish("shop");
    assert_eq!(world.verdict("vpc"), Suspect);
}

#[test]
fn the_collectors_opt_out_holds_only_debris_until_it_is_lifted() {
    let mut world = World::platform();
    world
        .owner("arn:shop")
        .brakes
        .push(OwnerBrake::DebrisOptOut);
    world.add(template("template").of_cluster("shop"));
    world.abandon("shop");
    assert_eq!(world.collect(), PLATFORM);
    world.vanish("shop");
    assert_eq!(world.verdict("template"), Retained);
    assert!(world.ledger.lift("template"));
    assert_eq!(world.verdict("template"), Suspect);
}

#[test]
fn the_keep_tag_retains_a_resource_with_all_that_it_needs() {
    let mut world = World::platform();
    world.resource("subnet").marks.push(Mark::Keep);
    world.abandon("shop");
    assert_eq!(world.ruling("subnet"), (Retained, "kept"));
    assert_eq!(world.ruling("gateway"), (Retained, "needed-by-kept"));
    assert_eq!(
        world.collect(),
        platform_but(&["gateway", "subnet", "table", "vpc"])
    );
}

#[test]
fn the_keep_annotation_retains_all_that_the_resource_needs() {
    let mut world = World::platform();
    world.owner("table").brakes.push(OwnerBrake::Keep);
    world.abandon("shop");
    assert_eq!(world.ruling("gateway"), (Retained, "needed-by-kept"));
}

#[test]
fn a_kept_part_retains_its_whole() {
    let mut world = World::network();
    world.add(plain("default-group").part_of("vpc").marked(Mark::Keep));
    world.abandon("shop");
    assert_eq!(world.verdict("vpc"), Retained);
}

#[test]
fn a_person_may_keep_a_resource() {
    let mut world = World::network();
    world.abandon("shop");
    world.ledger.keep("vpc", world.signoff());
    assert_eq!(world.ruling("vpc"), (Retained, "kept"));
}

#[test]
fn a_person_may_keep_a_stack() {
    let mut world = World::platform();
    world.abandon("shop");
    let stack = world.stack_of("vpc");
    world.ledger.keep(stack.as_str(), world.signoff());
    assert_eq!(world.collect(), NOTHING);
    assert!(world.ledger.lift(stack.as_str()));
    assert_eq!(world.verdict("vpc"), Suspect);
}

#[test]
fn a_kept_stack_stays_kept_when_its_owners_turn_up_and_change_its_id() {
    let mut world = World::platform();
    let owners = std::mem::take(world.owners());
    world.ledger = Default::default();
    let stack = world.stack_of("vpc");
    world.ledger.keep(stack.as_str(), world.signoff());
    *world.owners() = owners;
    assert_eq!(world.verdict("vpc"), Owned);
    world.abandon("shop");
    assert_ne!(world.stack_of("vpc"), stack);
    assert_eq!(world.collect(), NOTHING);
    assert!(world.ledger.lift(stack.as_str()));
    assert_eq!(world.verdict("vpc"), Suspect);
}

#[test]
fn a_keep_in_another_ledger_holds_the_members_in_their_stack() {
    let mut world = World::platform();
    let owners = std::mem::take(world.owners());
    world.ledger = Default::default();
    let stack = world.stack_of("vpc");
    let mut own = world.ledger.clone();
    world.ledger.keep(stack.as_str(), world.signoff());
    *world.owners() = owners;
    let judgement = world.scan();
    own.record_judgement(&world.seen.aws, &judgement, world.now);
    assert!(own.stacks[&stack].resources.contains_key("vpc"));
}

#[test]
fn data_waits_for_its_flag_even_after_its_cluster_has_gone() {
    let mut world = World::platform();
    world.add(volume("volume").of_cluster("shop"));
    world.add(
        template("logs")
            .of_cluster("shop")
            .with(|it| it.content = Content::Data),
    );
    world.abandon("shop");
    assert_eq!(world.collect(), PLATFORM);
    world.vanish("shop");
    world.delete_data();
    assert_eq!(world.planned(Action::Snapshot), ["volume"]);
    assert_eq!(world.collect(), ["logs", "volume"]);
}

#[test]
fn unmoors_own_cluster_is_retained_with_all_that_it_needs() {
    let by_endpoint = |world: &mut World| {
        world
            .seen
            .sources
            .own_infrastructure
            .endpoints
            .insert("https://SHOP.example:443/".into());
    };
    let by_issuer = |world: &mut World| {
        world
            .seen
            .sources
            .own_infrastructure
            .issuers
            .extend(facts("shop").issuer);
    };
    for recognise in [by_endpoint, by_issuer] {
        let mut world = World::platform();
        recognise(&mut world);
        world.abandon("shop");
        assert_eq!(world.ruling("arn:role"), (Retained, "own-cluster"));
        assert_eq!(world.collect(), NOTHING);
    }
}

#[test]
fn a_cluster_is_unmoors_own_by_the_machines_of_its_nodes() {
    let mut world = World::new();
    world.capa("own", "dev", "vpc");
    world.add(instance("node", "vpc").of_cluster("dev"));
    world.add(template("template").of_cluster("dev"));
    world.add(
        cni_interface("leak", "gone")
            .of_cluster("dev")
            .made_at(world.ago(DAY)),
    );
    world
        .seen
        .sources
        .own_infrastructure
        .resources
        .insert("node".into());
    world.abandon("own");
    assert_eq!(world.collect(), ["leak"]);
}

#[test]
fn the_keep_of_a_part_s_owner_outlasts_it_but_does_not_pass_to_a_namesake() {
    let mut world = World::new();
    world.manage("shop", role("role"));
    let attachment = world.adopt("attachment", "arn:role", Basis::Part);
    attachment.brakes.push(OwnerBrake::Keep);
    world.watch();
    world.remove("attachment");
    world.abandon("shop");
    assert_eq!(world.verdict("arn:role"), Retained);

    world.destroy("arn:role");
    world.vanish("shop");
    world.scan();
    world.wait(1);
    let mut namesake = role("role").made_at(world.now);
    namesake.identity = Some("second".into());
    world.manage("again", namesake);
    world.owner("arn:role").uid = "second".into();
    world.abandon("again");
    assert_eq!(world.collect(), ["arn:role"]);
}
