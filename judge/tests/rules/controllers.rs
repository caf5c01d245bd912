//! Proof reaches no further than a healthy controller would, and any live object can block.

use unmoor_core::Verdict::{Orphaned, Owned, Retained, Suspect, Unmanaged};
use unmoor_core::{Basis, Mark, ObjectName, OwnerBrake};

use crate::aws::*;
use crate::world::*;

fn holds() -> [OwnerBrake; 2] {
    let finalizer = OwnerBrake::OtherFinalizer("example.org/sign-off".into());
    [finalizer, OwnerBrake::Denied]
}

#[test]
fn a_controller_that_is_held_back_retains_only_while_that_lasts() {
    for brake in holds() {
        let mut world = World::network();
        world.owner("vpc").brakes.push(brake);
        world.abandon("shop");
        assert_eq!(world.ruling("vpc"), (Retained, "owner-on-hold"));
        world.owner("vpc").brakes.clear();
        assert_eq!(world.verdict("vpc"), Orphaned);
    }
}

#[test]
fn a_keep_voids_the_proof_even_while_the_controller_is_held_back() {
    let mut world = World::network();
    world.owner("vpc").brakes.extend(holds());
    world.abandon("shop");
    world.resource("vpc").marks.push(Mark::Keep);
    world.scan();
    world.resource("vpc").marks.pop();
    world.owner("vpc").brakes.clear();
    assert_eq!(world.ruling("vpc"), (Suspect, "proof-voided"));
}

#[test]
fn a_composite_that_went_with_its_definition_holds_what_is_deleted_after_it() {
    let mut world = World::network();
    world.remove("shop");
    let composite = world.owner("shop/xr");
    composite.brakes.push(OwnerBrake::DefinitionTerminating);
    world.watch();
    world.remove("shop/xr");
    world.watch();
    world.abandon("shop");
    assert_eq!(world.verdict("vpc"), Retained);
    world.vanish("shop");
    assert_eq!(world.ruling("vpc"), (Suspect, "proof-voided"));
}

#[test]
fn so_does_one_whose_kind_is_no_more_when_it_is_missed() {
    let mut world = World::network();
    world.watch();
    world.abandon("shop");
    let managers = world.owner("vpc").object.qualified_kind();
    let mut listing = world.listing().clone();
    (listing.read_at, listing.versions) = (world.now, [(managers, 2)].into());
    world.ledger.record_owners(&listing);
    assert_eq!(world.verdict("vpc"), Retained);
}

/// A CAPA cluster with a subnet that it names, one that it only tagged, and a group.
fn capa_network() -> World {
    let mut world = World::new();
    world.capa("capa", "blue", "vpc");
    for resource in [
        subnet("named", "vpc"),
        subnet("tagged", "vpc"),
        group("group", "vpc"),
    ] {
        world.add(resource.marked(Mark::Capa("blue".into())));
    }
    let claim = by_id(world.resource("named"), Basis::IfMarked);
    world.owner("capa").claims.push(claim);
    world
}

#[test]
fn capa_deletes_a_network_only_if_its_vpc_bears_the_tag() {
    let mut world = capa_network();
    world.abandon("capa");
    assert_eq!(world.collect(), ["group", "named", "tagged", "vpc"]);

    let mut world = capa_network();
    world.resource("vpc").marks.clear();
    world.abandon("capa");
    assert_eq!(world.collect(), ["group"]);
    for id in ["named", "tagged", "vpc"] {
        assert_eq!(world.verdict(id), Unmanaged, "{id}");
    }
}

#[test]
fn in_a_vpc_that_is_not_listed_capa_s_tag_protects_and_does_not_prove() {
    let mut world = capa_network();
    world.destroy("vpc");
    assert_eq!(["named", "tagged"].map(|id| world.verdict(id)), [Owned; 2]);
    world.abandon("capa");
    assert_eq!(
        ["named", "tagged"].map(|id| world.verdict(id)),
        [Suspect; 2]
    );
}

#[test]
fn a_cluster_s_tag_makes_a_role_capa_s_but_not_a_group_that_the_user_brought() {
    let mut world = World::new();
    world.capa("capa", "blue", "vpc");
    world.owner("capa").marks.push(Mark::Cluster("blue".into()));
    for (resource, basis) in [
        (role("own").of_cluster("blue"), Basis::IfClusterTag),
        (role("foreign"), Basis::IfClusterTag),
        (plain("brought").of_cluster("blue"), Basis::IfMarked),
    ] {
        world.owner("capa").claims.push(by_id(&resource, basis));
        world.add(resource);
    }
    world.abandon("capa");
    assert_eq!(world.verdict("arn:foreign"), Unmanaged);
    assert_eq!(world.collect(), ["arn:own", "vpc"]);
}

#[test]
fn a_live_object_of_any_kind_blocks_what_it_names_with_all_that_needs() {
    let mut world = World::platform();
    world.abandon("shop");
    let plan = world.plan();
    let function = ObjectName {
        group: "example.org".into(),
        kind: "Function".into(),
        namespace: None,
        name: "report".into(),
    };
    world.listing().references.add(&function, "subnet".into());
    assert_eq!(world.blockers("gateway"), ["Function report"]);
    assert_eq!(world.violations(&plan).len(), 1);
}

#[test]
fn objects_that_cannot_be_read_block_only_the_kinds_that_they_could_name() {
    let mut world = World::network();
    world.manage("shop", role("jobs"));
    world.abandon("shop");
    world.listing().references.add_unread("functions", [ROLE]);
    assert_eq!(world.verdict("arn:jobs"), Orphaned);
    assert_eq!(world.blockers("arn:jobs"), ["functions"]);
    assert_eq!(world.collect(), ["vpc"]);
}

#[test]
fn what_unread_objects_could_name_keeps_all_that_it_needs() {
    let mut world = World::network();
    world.manage("shop", role("jobs"));
    world.manage("shop", subnet("private", "vpc").needs("arn:jobs"));
    world.abandon("shop");
    world.listing().references.add_unread("functions", [SUBNET]);
    assert_eq!(world.blockers("arn:jobs"), ["functions"]);
}

#[test]
fn what_stays_and_could_be_named_by_unread_objects_keeps_all_that_it_needs() {
    let mut world = World::network();
    world.manage("shop", role("jobs"));
    world.manage("live", subnet("private", "other").needs("arn:jobs"));
    world.abandon("shop");
    let unaware = world.plan();
    world.listing().references.add_unread("functions", [SUBNET]);
    assert_eq!(world.blockers("arn:jobs"), ["functions"]);
    assert!(
        world.violations(&unaware)[0]
            .rule
            .contains("private stays in use")
    );
}
