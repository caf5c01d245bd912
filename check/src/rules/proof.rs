//! Every deletion cites a proof that exists, is not void and is past grace.

use hashbrown::{HashMap, HashSet};
use unmoor_core::{Ground, Justification, Origin, Resource, State, TrailOutcome, agree};

use super::fault::{Fault, first, for_each_deletion};
use super::owner_proof;
use super::requests::Requests;
use crate::world::World;

const UNFOUNDED: &str = "has no proof";

pub(super) fn unproven(world: &World) -> Vec<Fault> {
    let requests = Requests::new(world);
    let stacks = || world.ledger.stacks.values();
    let events = stacks()
        .flat_map(|it| &it.trail)
        .chain(&world.observation.trail);
    let accepted = events.filter(|it| it.outcome != TrailOutcome::Refused);
    let accepted: HashSet<_> = accepted.map(|it| format!("trail/{}", it.id)).collect();
    let approvals = world.ledger.stacks.iter().filter_map(|(id, stack)| {
        let approval = stack.approval.as_ref();
        approval.filter(|it| !world.ledger.has_cancelled(id, it))
    });
    let mut standing: HashMap<_, Vec<_>> = HashMap::new();
    for approval in approvals.filter(|it| it.stands_at(world.now)) {
        standing
            .entry(approval.signoff.at)
            .or_default()
            .push(&approval.resources);
    }

    for_each_deletion(world, |deletion| {
        let resource = deletion.resource;
        let Some(Justification { proof, maker }) = &deletion.step.justification else {
            return Some(UNFOUNDED);
        };
        // The proof of debris may be about its maker, and `debris.rs` checks that tie.
        let subject = maker.is_none().then_some(resource);
        let rules = world.policy.rules_of(&resource.scope.account);
        let age = world.now.duration_since(proof.at);
        let exists = match &proof.ground {
            Ground::OwnerDeleted(_)
            | Ground::RootDeleted { .. }
            | Ground::Announced(_)
            | Ground::EverythingOf(_) => {
                match owner_proof::fault(world, proof, deletion, &requests) {
                    Some(fault) => return Some(fault),
                    None => true,
                }
            }
            Ground::AwsDeleting(_) => subject
                .is_none_or(|it| matches!(it.state, State::Deleting | State::DeleteFailed(_))),
            Ground::Trail { .. } => {
                accepted.contains(&proof.key) && subject.is_none_or(|it| it.state != State::Present)
            }
            Ground::MachineGone(_) => is_leak(world, resource),
            Ground::Approved(_) => standing.get(&proof.at).into_iter().flatten().any(|shown| {
                subject.is_none_or(|it| shown.get(&it.id).is_some_and(|id| agree(id, &it.identity)))
            }),
            Ground::Age => rules.expire_suspects.is_some_and(|limit| age >= limit),
        };
        let voided = world.record(resource).map(|it| &it.voided);
        let is_void = voided.is_some_and(|keys| match proof.ground {
            Ground::Age => false,
            // CloudTrail tells of the same deletion under a key of its own.
            Ground::Trail { .. } => !keys.is_empty(),
            _ => keys.contains(&proof.key),
        });
        first([
            (!exists, UNFOUNDED),
            (
                proof.is_approval_or_age() && requests.asks_for_maker_of(world, resource),
                "is still asked for by a live root",
            ),
            (is_void, "has a proof that was voided"),
            (
                proof.shows_request() && age < rules.grace,
                "is not past grace",
            ),
        ])
    })
}

fn is_leak(world: &World, resource: &Resource) -> bool {
    let Origin::ForMachine(machine) = &resource.origin else {
        return false;
    };
    world
        .observation
        .aws
        .has_listed(&machine.scope, &machine.kind)
        && world
            .find(&resource.scope.account, machine.id.as_str())
            .is_none()
}
