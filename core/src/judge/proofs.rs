//! Proof that AWS itself gives: the status of a resource, and CloudTrail.

use std::collections::{BTreeMap, HashMap};

use super::case::Case;
use super::ties::Tie;
use super::{Court, Finding};
use crate::{
    Ground, Kind, Ledger, Mark, Observation, Proof, Resource, Scope, StackId, State, TrailEvent,
    TrailOutcome,
};

/// The CloudTrail events of this pass and of earlier ones.
pub(super) struct Trail<'a> {
    by_key: BTreeMap<String, &'a TrailEvent>,
    by_target: HashMap<(&'a Scope, &'a Kind, &'a str), Vec<&'a TrailEvent>>,
}

impl<'a> Trail<'a> {
    pub fn new(seen: &'a Observation, ledger: &'a Ledger) -> Self {
        let events = ledger
            .stacks
            .values()
            .flat_map(|stack| &stack.trail)
            .chain(&seen.trail);
        let by_key: BTreeMap<_, _> = events.map(|event| (key(event), event)).collect();
        let mut by_target: HashMap<_, Vec<_>> = HashMap::new();
        for &event in by_key.values() {
            let target = (&event.scope, &event.kind, event.target.as_str());
            by_target.entry(target).or_default().push(event);
        }
        Self { by_key, by_target }
    }

    pub fn events(&self) -> impl Iterator<Item = &'a TrailEvent> {
        self.by_key.values().copied()
    }

    /// The requests to delete this resource, and not an earlier one of its name.
    fn about(&self, resource: &Resource) -> Vec<&'a TrailEvent> {
        let names = [Some(resource.id.as_str()), resource.name.as_deref()]
            .into_iter()
            .flatten();
        let events =
            names.filter_map(|name| self.by_target.get(&(&resource.scope, &resource.kind, name)));
        let later = |event: &&TrailEvent| resource.created.is_none_or(|made| made < event.at);
        events.flatten().copied().filter(later).collect()
    }

    /// The events that the ledger must keep, since CloudTrail is not asked again.
    pub fn used_by(&self, findings: &[Finding]) -> Vec<(StackId, TrailEvent)> {
        let mut used = BTreeMap::new();
        for finding in findings {
            for evidence in &finding.evidence {
                if let (crate::Evidence::Proof(proof), Some(stack)) = (evidence, &finding.stack)
                    && let Some(event) = self.by_key.get(&proof.key)
                {
                    used.insert((stack, &proof.key), *event);
                }
            }
        }
        used.into_iter()
            .map(|((stack, _), event)| (stack.clone(), event.clone()))
            .collect()
    }
}

fn key(event: &TrailEvent) -> String {
    format!("trail/{}", event.id)
}

impl Court<'_> {
    /// Adds what AWS says. `ended` are the resource's owners that are not live.
    pub(super) fn add_aws_proofs(&self, resource: &Resource, ended: &[Tie], case: &mut Case) {
        let being_deleted = matches!(resource.state, State::Deleting | State::DeleteFailed(_));
        if being_deleted {
            let failure = match &resource.state {
                State::DeleteFailed(reason) => Some(reason.clone()),
                _ => None,
            };
            let since = self
                .recall
                .record(resource)
                .and_then(|record| record.deleting_since);
            let ground = Ground::AwsDeleting(failure);
            case.proofs
                .push(Proof::new(ground, since.unwrap_or(self.now), "aws-status"));
        }
        for event in self.trail.about(resource) {
            let held = event.outcome == TrailOutcome::Held;
            let counts = if held {
                let claimed_since = ended
                    .iter()
                    .map(|tie| self.of(tie).record)
                    .any(|record| record.owner.deleted_at.unwrap_or(record.seen_at) > event.at);
                let marked = resource.marks.iter().any(Mark::names_an_owner);
                marked && !claimed_since && !case.is_disputed()
            } else {
                // Something that AWS shows at work again was not the one deleted.
                being_deleted || resource.state == State::Vanishing
            };
            if counts {
                let (call, caller) = (event.call.clone(), event.caller.clone());
                let ground = Ground::Trail { call, caller, held };
                case.proofs.push(Proof::new(ground, event.at, key(event)));
            }
        }
    }
}
