//! The checker, shown plans that are wrong or no longer fit the world.

use unmoor_core::{Action, Basis, Ledger, Mark, Plan, Relation, Step, StepIndex, Work};

use crate::aws::*;
use crate::world::*;

/// Plans the platform's deletion, lets `spoil` change the plan or the world, and expects a rule.
#[track_caller]
fn assert_caught(rule: &str, spoil: impl FnOnce(&mut Plan, &mut World)) {
    let mut world = World::platform();
    world.manage("shop", volume("volume"));
    world.manage("shop", group("other", "vpc").names("group"));
    world
        .resource("group")
        .link(Relation::RuleRefersTo, "other");
    world.delete_data();
    world.policy.release_finalizers = true;
    world.abandon("shop");
    let mut plan = world.plan();
    spoil(&mut plan, &mut world);
    let violations = world.violations(&plan);
    assert!(
        violations.iter().any(|it| it.rule.contains(rule)),
        "{violations:#?}"
    );
}

fn step<'a>(plan: &'a mut Plan, action: Action, id: &str) -> &'a mut Step {
    let is_it = |step: &&mut Step| step.action() == action && step.key().2 == id;
    plan.steps.iter_mut().find(is_it).unwrap()
}

#[test]
fn it_catches_the_deletion_of_what_has_no_proof() {
    assert_caught("has no proof", |_, world| {
        world.vanish("shop");
        world.ledger = Ledger::default();
    });
    assert_caught("has no proof", |plan, _| {
        step(plan, Action::Delete, "vpc").justification = None
    });
}

#[test]
fn it_catches_the_deletion_of_what_a_live_owner_names() {
    assert_caught("named by a live owner", |_, world| {
        _ = world.adopt("live", "vpc", Basis::Spec)
    });
}

#[test]
fn it_catches_the_deletion_of_what_is_kept_even_as_a_part() {
    assert_caught("is kept", |_, world| {
        world.add(plain("part").part_of("vpc").marked(Mark::Keep))
    });
    assert_caught("is kept", |_, world| {
        world.ledger.keep("vpc", world.signoff())
    });
}

#[test]
fn it_catches_the_deletion_of_what_is_protected_or_unmoors_own() {
    assert_caught("is protected", |_, world| {
        world.resource("vpc").protection = Some("locked".into())
    });
    assert_caught("unmoor's own", |_, world| {
        world
            .seen
            .sources
            .own_infrastructure
            .resources
            .insert("arn:role".into());
    });
}

#[test]
fn it_catches_a_step_on_something_else_than_was_observed() {
    assert_caught("not observed", |_, world| _ = world.destroy("arn:role"));
    assert_caught("namesake", |_, world| {
        world.resource("arn:role").identity = Some("second".into())
    });
}

#[test]
fn it_catches_a_step_in_an_unlisted_account() {
    assert_caught("may not be changed", |_, world| {
        world.policy.accounts = [OTHER_ACCOUNT.into()].into()
    });
}

#[test]
fn it_catches_a_loss_of_data() {
    assert_caught("holds data", |_, world| {
        world.policy.rules.delete_data = [crate::aws::VPC].into()
    });
    assert_caught("no snapshot", |plan, _| {
        step(plan, Action::Delete, "volume").after.clear()
    });
}

#[test]
fn it_catches_a_wrong_order() {
    assert_caught("would still hold it", |plan, _| {
        step(plan, Action::Delete, "vpc").after.clear()
    });
    assert_caught("comes after it", |plan, _| {
        plan.steps[0].after.push(StepIndex::new(1))
    });
}

#[test]
fn it_catches_a_network_half_dismantled_under_an_occupant() {
    assert_caught("etl stays in use", |_, world| {
        world.add(instance("etl", "elsewhere").needs("table"))
    });
}

#[test]
fn it_catches_a_wrong_revocation() {
    assert_caught("would still hold it", |plan, _| {
        step(plan, Action::Revoke, "group").work = Work::Revoke(Vec::new());
    });
    assert_caught("that group stays", |plan, world| {
        world.add(group("kept", "elsewhere"));
        step(plan, Action::Revoke, "group").target.id = "kept".into();
    });
}

#[test]
fn it_catches_a_wait_for_what_is_not_leaving() {
    assert_caught("not removing it", |plan, _| {
        step(plan, Action::Delete, "subnet").work = Work::Await
    });
}

#[test]
fn it_catches_a_release_that_was_not_asked_for() {
    assert_caught("not asked for", |_, world| {
        world.policy.release_finalizers = false
    });
}
