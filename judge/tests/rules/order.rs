//! The order of the steps.

use unmoor_core::{Action, Activity, Content, Plan, Relation, State, Step, Supervision};

use crate::aws::*;
use crate::world::*;

/// Whether the step on one resource waits, directly or not, for a step on another.
fn waits_for(plan: &Plan, later: &str, earlier: &str) -> bool {
    let is_on = |step: &Step, id| step.target.id.as_str() == id;
    let mut pending: Vec<_> = plan.steps.iter().filter(|it| is_on(it, later)).collect();
    assert!(!pending.is_empty(), "no step is on {later}");
    while let Some(step) = pending.pop() {
        if is_on(step, earlier) {
            return true;
        }
        pending.extend(step.after.iter().map(|&place| &plan.steps[place]));
    }
    false
}

#[test]
fn roles_routes_and_gateways_go_after_the_nodegroups_that_need_them() {
    let mut world = World::platform();
    world.abandon("shop");
    let plan = world.plan();
    for needed in ["arn:role", "table", "gateway", "arn:shop"] {
        assert!(waits_for(&plan, needed, "arn:nodes"), "{needed}");
    }
}

#[test]
fn a_clusters_role_goes_after_it_and_its_gateway_need_not() {
    let mut world = World::platform();
    world.resource("arn:shop").link(Relation::Needs, "arn:role");
    world.abandon("shop");
    let plan = world.plan();
    assert!(waits_for(&plan, "arn:role", "arn:shop"));
    assert!(!waits_for(&plan, "gateway", "arn:shop"));
}

#[test]
fn what_has_data_or_leads_to_some_goes_before_the_gateway_of_its_clients() {
    let mut world = World::platform();
    let active = |id| plain(id).with(|it| it.activity = Activity::Active);
    let store = |id| active(id).with(|it| it.content = Content::Data);
    world.manage("shop", store("database").holds("subnet"));
    world.manage("shop", store("files"));
    world.manage("shop", active("mount").holds("subnet").holds("files"));
    let kinds = [plain("any").kind];
    world.policy.rules.delete_data.extend(kinds);
    world.abandon("shop");
    let plan = world.plan();
    assert!(waits_for(&plan, "gateway", "database") && waits_for(&plan, "gateway", "mount"));
}

#[test]
fn pools_go_before_machines_and_machines_before_balancers() {
    let mut world = World::platform();
    world.add(balancer("balancer", "vpc").of_cluster("shop"));
    world.add(instance("node", "vpc").of_cluster("shop"));
    world.add(template("template").of_cluster("shop"));
    world.abandon("shop");
    let plan = world.plan();
    assert!(waits_for(&plan, "node", "arn:nodes"));
    assert!(waits_for(&plan, "template", "arn:nodes"));
    assert!(waits_for(&plan, "balancer", "node"));
}

#[test]
fn groups_that_name_each_other_lose_those_rules_first() {
    let mut world = World::network();
    world.manage("shop", group("one", "vpc").names("other"));
    world.manage("shop", group("other", "vpc").names("one"));
    world.manage("shop", group("apart", "vpc").names("one"));
    world.add(plain("default-group").part_of("vpc").names("one"));
    world.manage("shop", instance("node", "vpc").holds("one"));
    world.abandon("shop");
    let plan = world.plan();
    let is_revocation = |it: &&Step| it.key() == (Action::Revoke, &ACCOUNT.into(), "one");
    let revocation = plan.steps.iter().find(is_revocation).unwrap();
    assert_eq!(plan.steps[revocation.after[0]].target.id.as_str(), "node");
    assert_eq!(world.collect(), ["apart", "node", "one", "other", "vpc"]);
}

#[test]
fn a_rule_outside_any_cycle_needs_no_revocation() {
    let mut world = World::network();
    world.manage("shop", group("one", "vpc").names("other"));
    world.manage("shop", group("other", "vpc"));
    world.abandon("shop");
    assert_eq!(world.planned(Action::Revoke), NOTHING);
    assert!(waits_for(&world.plan(), "other", "one"));
}

#[test]
fn machines_that_need_each_other_still_go() {
    let mut world = World::network();
    world.manage("shop", instance("one", "vpc").needs("other"));
    world.manage("shop", instance("other", "vpc").needs("one"));
    world.abandon("shop");
    assert_eq!(world.collect(), ["one", "other", "vpc"]);
}

#[test]
fn a_volume_is_copied_after_its_machine_has_gone() {
    let mut world = World::new();
    world.delete_data();
    world.manage("shop", volume("volume"));
    world.manage("shop", instance("node", "vpc").holds("volume"));
    world.abandon("shop");
    let steps = world.plan().steps;
    let order: Vec<_> = steps.iter().map(|it| (it.action(), awaited(it))).collect();
    assert_eq!(
        order[1..],
        [(Action::Snapshot, vec![0]), (Action::Delete, vec![0, 1])]
    );
}

#[test]
fn what_aws_is_already_removing_is_only_waited_for() {
    let mut world = World::network();
    for (id, vpc) in [("inside", "vpc"), ("unrelated", "elsewhere")] {
        world.add(instance(id, vpc).with(|it| it.state = State::DeletingUnproven));
    }
    world.abandon("shop");
    assert_eq!(world.planned(Action::Await), ["inside"]);
    assert_eq!(world.collect(), ["vpc"]);
}

#[test]
fn at_scale_a_plan_for_thousands_of_machines_volumes_and_chained_groups_stays_linear() {
    let mut world = World::platform();
    const EACH: usize = 5000;
    world.delete_data();
    world.supervision = Supervision::Attended;
    for number in 0..EACH {
        let (own, next) = (
            format!("sg-{number}"),
            format!("sg-{}", (number + 1) % EACH),
        );
        let node = instance(&format!("i-{number}"), "vpc")
            .holds("subnet")
            .needs("arn:role");
        for debris in [
            node,
            volume(&format!("vol-{number}")),
            group(&own, "vpc").names(&next),
        ] {
            world.add(debris.of_cluster("shop"));
        }
    }
    world.abandon("shop");
    let steps = world.plan().steps;
    assert_eq!(steps.len(), 5 * EACH + PLATFORM.len());
    assert!(steps.iter().map(|step| step.after.len()).sum::<usize>() < 20 * EACH);
}
