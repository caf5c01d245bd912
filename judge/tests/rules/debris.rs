//! What a cluster's controllers made.

use unmoor_core::Verdict::{Deleting, Orphaned, Owned, Suspect, Unknown, Unmanaged};
use unmoor_core::{GapImpact, Kind, Mark, Origin};

use crate::aws::*;
use crate::world::*;

#[test]
fn debris_takes_its_clusters_verdict() {
    let mut world = World::platform();
    world.add(balancer("balancer", "vpc").of_cluster("shop"));
    assert_eq!(world.ruling("balancer"), (Owned, "debris"));
    world.abandon("shop");
    assert_eq!(world.verdict("balancer"), Orphaned);
    assert_eq!(world.collect().len(), PLATFORM.len() + 1);
}

#[test]
fn debris_outside_its_clusters_vpc_is_a_stray() {
    let mut world = World::platform();
    world.add(balancer("stray", "elsewhere").of_cluster("shop"));
    world.abandon("shop");
    world.approve("shop");
    assert_eq!(world.ruling("stray"), (Suspect, "stray"));
    assert_eq!(world.collect(), PLATFORM);
}

#[test]
fn debris_made_after_its_cluster_was_gone_is_a_stray() {
    let mut world = World::platform();
    world.abandon("shop");
    world.collect();
    world.wait(1);
    world.add(
        template("early")
            .of_cluster("shop")
            .made_at(world.ago(GRACE)),
    );
    world.add(template("late").of_cluster("shop").made_at(world.now));
    assert_eq!(world.collect(), ["early"]);
}

#[test]
fn debris_made_after_the_owner_of_an_unlisted_cluster_went_is_a_stray() {
    let mut world = World::new();
    world.capa("dead", "dev", "vpc");
    world.add(template("early").of_cluster("dev").made_at(world.now));
    world.abandon("dead");
    world.watch();
    world.vanish("dead");
    world.watch();
    world.wait(DAY);
    world.add(template("late").of_cluster("dev").made_at(world.now));
    assert_eq!(world.collect(), ["early", "vpc"]);
}

#[test]
fn a_new_cluster_of_the_same_name_keeps_its_debris() {
    let mut world = World::platform();
    world.abandon("shop");
    world.collect();
    world.add(cluster("shop", "new-vpc").identified("second"));
    world.add(template("template").of_cluster("shop"));
    assert_eq!(world.verdict("template"), Unmanaged);
    assert_eq!(world.collect(), NOTHING);
}

#[test]
fn grace_counts_from_the_last_deletion_of_a_name() {
    let mut world = World::new();
    world.trail_deletion("ci", "first-vpc");
    world.wait(DAY);
    world.trail_deletion("ci", "vpc");
    world.add(balancer("balancer", "vpc").of_cluster("ci"));
    assert_eq!(world.verdict("balancer"), Deleting);
}

#[test]
fn a_live_owner_that_is_making_its_cluster_again_keeps_the_debris() {
    let mut world = World::platform();
    world.add(balancer("balancer", "vpc").of_cluster("shop"));
    world.destroy("arn:shop");
    world.trail_deletion("shop", "vpc");
    world.wait(GRACE);
    assert_eq!(world.verdict("balancer"), Owned);
}

#[test]
fn a_cluster_in_another_region_is_another_cluster() {
    let mut world = World::platform();
    let far = scope(ACCOUNT, Some("eu-west-1"));
    world
        .seen
        .aws
        .listed
        .insert(far.clone(), [Kind::CLUSTER].into());
    world.add(template("far").of_cluster("shop").with(|it| it.scope = far));
    world.abandon("shop");
    assert_eq!(world.ruling("far"), (Suspect, "mark-only"));
}

#[test]
fn global_debris_needs_a_region_to_take_a_proof() {
    let mut world = World::platform();
    let profile = |id| {
        template(id)
            .of_cluster("shop")
            .with(|it| it.scope.region = None)
    };
    world.add(profile("placed").with(|it| it.region_of_use = Some(REGION.into())));
    world.add(profile("unplaced"));
    world.abandon("shop");
    assert_eq!(world.verdict("placed"), Orphaned);
    assert_eq!(world.verdict("unplaced"), Suspect);
}

#[test]
fn a_shared_tag_is_no_ownership() {
    let mut world = World::platform();
    let tags = [("kubernetes.io/cluster/shop", "shared")].into();
    world.add(template("shared").with(|it| it.read_tags(&tags)));
    world.abandon("shop");
    assert_eq!(world.verdict("shared"), Unmanaged);
}

#[test]
fn what_two_clusters_own_stays_for_either() {
    let mut world = World::platform();
    world.manage("other", cluster("other", "elsewhere"));
    world.add(template("shared").of_cluster("other").of_cluster("shop"));
    world.abandon("shop");
    assert_eq!(world.verdict("shared"), Owned);
}

#[test]
fn debris_is_unknown_if_clusters_were_not_listed() {
    let mut world = World::new();
    world.add(template("template").of_cluster("shop"));
    world.trail_deletion("shop", "vpc");
    world.fail_to_list(&Kind::CLUSTER);
    assert_eq!(world.verdict("template"), Unknown);
}

#[test]
fn an_oidc_provider_follows_only_a_known_issuer() {
    let mut world = World::platform();
    let provider = |id, name| template(id).marked(Mark::Issuer(facts(name).issuer.unwrap()));
    world.add(provider("own", "shop"));
    world.add(provider("foreign", "in-another-account"));
    world.abandon("shop");
    assert_eq!(world.verdict("own"), Orphaned);
    assert_eq!(world.verdict("foreign"), Unmanaged);
}

#[test]
fn what_another_tool_manages_is_never_debris() {
    let mut world = World::platform();
    let manager = Mark::Manager("CloudFormation".into());
    world.add(template("template").of_cluster("shop").marked(manager));
    world.abandon("shop");
    assert_eq!(world.ruling("template"), (Unmanaged, "other-manager"));
}

#[test]
fn the_debris_of_another_tools_live_cluster_is_unmanaged() {
    let mut world = World::new();
    world.add(
        instance("node", "vpc")
            .of_cluster("dev")
            .marked(Mark::Manager("kOps".into())),
    );
    world.add(balancer("balancer", "vpc").of_cluster("dev"));
    world.trail_deletion("dev", "vpc");
    world.wait(GRACE);
    assert_eq!(world.verdict("balancer"), Unmanaged);
}

#[test]
fn a_namesakes_machines_cast_doubt_on_debris_that_lies_in_no_vpc() {
    let mut world = World::new();
    world.capa("dead", "dev", "vpc");
    world.add(
        instance("node", "foreign")
            .of_cluster("dev")
            .marked(Mark::Capa("dev".into())),
    );
    world.add(template("template").of_cluster("dev"));
    world.add(balancer("balancer", "vpc").of_cluster("dev"));
    world.abandon("dead");
    assert_eq!(world.collect(), ["balancer", "vpc"]);
}

#[test]
fn debris_is_unknown_while_its_machines_owners_are_unread() {
    let mut world = World::new();
    world.add(
        instance("node", "vpc")
            .of_cluster("dev")
            .marked(Mark::Capa("dev".into())),
    );
    world.add(template("template").of_cluster("dev"));
    world.fail_to_read(GapImpact::Claimants(vec![INSTANCE]));
    assert_eq!(world.verdict("template"), Unknown);
}

#[test]
fn what_was_made_for_a_vpc_follows_it() {
    let mut world = World::network();
    world.add(balancer("guard", "vpc").with(|it| it.origin = Origin::ForNetwork));
    assert_eq!(world.verdict("guard"), Owned);
    world.abandon("shop");
    assert_eq!(world.collect(), ["guard", "vpc"]);
}

#[test]
fn a_record_follows_the_balancer_that_it_was_made_for_and_goes_first() {
    let mut world = World::network();
    world.manage("shop", balancer("front", "vpc"));
    let record = |id| role(id).with(|it| it.origin = Origin::ForDestination);
    world.add(record("www").with(|it| it.link(unmoor_core::Relation::Needs, "front")));
    world.add(record("elsewhere"));
    assert_eq!(world.verdict("arn:www"), Owned);
    world.abandon("shop");
    let steps = world.plan().steps;
    let order = Vec::from_iter(steps.iter().map(|it| it.key().2));
    assert_eq!(order, ["arn:www", "front", "vpc"]);
    assert_eq!(awaited(&steps[1]), [0]);
}
