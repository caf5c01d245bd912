//! Steps that are wrong in themselves.

use unmoor_core::{State, Step, StepIndex, Work};

use super::fault::Fault;
use crate::inputs::Inputs;

pub(super) fn malformed(inputs: &Inputs) -> Vec<Fault> {
    let faults = inputs.steps().filter_map(|(position, step)| {
        let rule =
            fault_in_position(inputs, position, step).or_else(|| fault_in_work(inputs, step))?;
        Some((position, rule.to_owned()))
    });
    faults.collect()
}

fn fault_in_position(inputs: &Inputs, position: StepIndex, step: &Step) -> Option<&'static str> {
    let accounts = &inputs.policy.accounts;
    if !accounts.is_empty() && !accounts.contains(&step.target.scope.account) {
        Some("its account may not be changed")
    } else if step.after.iter().any(|&earlier| earlier >= position) {
        Some("it waits for a step that comes after it")
    } else {
        None
    }
}

fn fault_in_work<'a>(inputs: &Inputs<'a>, step: &'a Step) -> Option<&'static str> {
    if let Work::Release(_, owner) = &step.work {
        let allowed = inputs.policy.release_finalizers && owner.deleted_at.is_some();
        return (!allowed).then_some("it is live, or releases were not asked for");
    }
    let account = &step.target.scope.account;
    let Some(resource) = inputs.find(account, step.target.id.as_str()) else {
        return Some("it was not observed");
    };
    match &step.work {
        _ if step.identity != resource.identity => Some("a namesake has taken its place"),
        Work::Revoke(_) if inputs.deletion_of(resource).is_none() => Some("that group stays"),
        Work::Await if resource.state != State::DeletingUnproven => Some("AWS is not removing it"),
        _ => None,
    }
}
