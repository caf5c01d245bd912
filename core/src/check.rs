//! A second opinion on a finished plan. It shares no decision logic with the judge or the planner:
//! it starts again from the raw observation, so that one mistake is not enough to lose a resource.

use std::collections::{HashMap, HashSet};

use thiserror::Error;

use crate::{
    AccountId, Action, Activity, Basis, Content, Judgement, Ledger, Mark, Observation, Plan,
    Policy, Relation, Resource, State, Step, Target, Verdict, Work,
};

/// A safety rule that a plan breaks. Such a plan is never run.
#[derive(Clone, Debug, Error, PartialEq, Eq)]
#[error("the plan would {action} {subject}, but {rule}")]
pub struct Violation {
    /// What the step would do.
    pub action: Action,
    /// To what.
    pub subject: String,
    /// Why it must not.
    pub rule: String,
}

type Key<'a> = (&'a AccountId, &'a str);

/// Every safety rule that the plan breaks.
pub fn check(
    plan: &Plan,
    seen: &Observation,
    judgement: &Judgement,
    ledger: &Ledger,
    policy: &Policy,
) -> Vec<Violation> {
    let review = Review::new(plan, seen);
    let mut violations = Vec::new();
    let mut flag = |step: &Step, rule: String| {
        let subject = step.target.id.to_string();
        violations.push(Violation {
            action: step.action(),
            subject,
            rule,
        });
    };
    for (place, step) in plan.steps.iter().enumerate() {
        if step.after.iter().any(|&earlier| earlier >= place) {
            flag(step, "it waits for a step that comes after it".into());
        }
        let account = &step.target.scope.account;
        if !policy.accounts.is_empty() && !policy.accounts.contains(account) {
            flag(step, format!("account {account} may not be changed"));
        }
        if let Some(rule) = review.fault_in(step, policy) {
            flag(step, rule.into());
        }
    }
    let claimed = live_claims(seen);
    for (resource, finding) in seen.aws.resources.iter().zip(&judgement.findings) {
        let Some(step) = review.deletion_of(resource).map(|place| &plan.steps[place]) else {
            continue;
        };
        let faults = [
            (finding.verdict != Verdict::Orphaned, "is not orphaned"),
            (
                finding.whole.is_none() && finding.proof().is_none(),
                "has no proof",
            ),
            (
                claimed.contains(resource.id.as_str()),
                "is named by a live owner",
            ),
            (resource.marks.contains(&Mark::Keep), "has the keep tag"),
            (
                ledger.header.keeps.contains_key(resource.id.as_str()),
                "is kept",
            ),
            (resource.protection.is_some(), "is protected"),
            (
                seen.kubernetes.footing.resources.contains(&resource.id),
                "is unmoor's own",
            ),
        ];
        for (_, fault) in faults.iter().filter(|(holds, _)| *holds) {
            flag(step, format!("{} {fault}", resource.id));
        }
    }
    for (place, rule) in review
        .broken_holds()
        .into_iter()
        .chain(review.unmet_needs())
    {
        flag(&plan.steps[place], rule);
    }
    violations
}

/// The ids that live owners name as their own.
fn live_claims(seen: &Observation) -> HashSet<&str> {
    let owners = seen
        .kubernetes
        .listings
        .iter()
        .flat_map(|listing| &listing.owners);
    let claims = owners
        .filter(|owner| owner.deleted_at.is_none())
        .flat_map(|owner| &owner.claims);
    let ids = claims.filter_map(|claim| match (&claim.target, claim.basis) {
        (_, Basis::Hosted) => None,
        (Target::Id { id, .. }, _) => Some(id.as_str()),
        _ => None,
    });
    ids.collect()
}

struct Review<'a> {
    plan: &'a Plan,
    all: &'a [Resource],
    resources: HashMap<Key<'a>, &'a Resource>,
    steps: HashMap<(Action, &'a AccountId, &'a str), usize>,
}

fn key(resource: &Resource) -> Key<'_> {
    (&resource.scope.account, resource.id.as_str())
}

impl<'a> Review<'a> {
    fn new(plan: &'a Plan, seen: &'a Observation) -> Self {
        Self {
            plan,
            all: &seen.aws.resources,
            resources: seen.aws.resources.iter().map(|r| (key(r), r)).collect(),
            steps: plan.steps.iter().map(Step::key).zip(0..).collect(),
        }
    }

    fn linked(&self, from: &'a Resource, relation: Relation) -> impl Iterator<Item = &'a Resource> {
        let account = &from.scope.account;
        from.linked(relation)
            .filter_map(move |id| self.resources.get(&(account, id.as_str())).copied())
    }

    /// The step of this action on a resource, or on one that it is a part of.
    fn step_on(&self, action: Action, resource: &'a Resource) -> Option<usize> {
        const GENERATIONS: usize = 10;
        let line = std::iter::successors(Some(resource), |part| {
            self.linked(part, Relation::PartOf).next()
        });
        line.take(GENERATIONS).find_map(|r| {
            self.steps
                .get(&(action, &r.scope.account, r.id.as_str()))
                .copied()
        })
    }

    fn deletion_of(&self, resource: &'a Resource) -> Option<usize> {
        self.step_on(Action::Delete, resource)
    }

    fn removal_of(&self, resource: &'a Resource) -> Option<usize> {
        self.deletion_of(resource)
            .or_else(|| self.step_on(Action::Await, resource))
    }

    fn fault_in(&self, step: &'a Step, policy: &Policy) -> Option<&'static str> {
        let account = &step.target.scope.account;
        if let Work::Release(_, owner) = &step.work {
            let allowed = policy.release_finalizers && owner.deleted_at.is_some();
            return (!allowed).then_some("it is live, or releases were not asked for");
        }
        let Some(&resource) = self.resources.get(&(account, step.target.id.as_str())) else {
            return Some("it was not observed");
        };
        let copied = self
            .step_on(Action::Snapshot, resource)
            .is_some_and(|s| step.after.contains(&s));
        match (&step.work, resource.content) {
            (Work::Revoke(_), _) if self.deletion_of(resource).is_none() => {
                Some("that group stays")
            }
            (Work::Await, _) if resource.state != State::Vanishing => {
                Some("AWS is not removing it")
            }
            (Work::Delete, Content::Data | Content::Volume)
                if !policy.rules_of(account).delete_data =>
            {
                Some("it holds data")
            }
            (Work::Delete, Content::Volume) if !copied => Some("no snapshot comes first"),
            _ => None,
        }
    }

    /// Deletions that AWS would refuse, or that would need an edit of something that stays.
    fn broken_holds(&self) -> Vec<(usize, String)> {
        let mut broken = Vec::new();
        for holder in self.all {
            let own = self.removal_of(holder);
            let revocation =
                self.steps
                    .get(&(Action::Revoke, &holder.scope.account, holder.id.as_str()));
            for (relation, way_out) in [
                (Relation::Holds, None),
                (Relation::Names, revocation.copied()),
            ] {
                for place in self
                    .linked(holder, relation)
                    .filter_map(|held| self.deletion_of(held))
                {
                    let precedes = |first: usize| {
                        first == place || self.plan.steps[place].after.binary_search(&first).is_ok()
                    };
                    if !own.into_iter().chain(way_out).any(precedes) {
                        broken.push((place, format!("{} would still hold it", holder.id)));
                    }
                }
            }
        }
        broken
    }

    /// Deletions of what something that stays in use needs.
    fn unmet_needs(&self) -> Vec<(usize, String)> {
        let in_use = self.all.iter().filter(|r| {
            let parent_vanishes = self
                .linked(r, Relation::PartOf)
                .any(|p| p.state == State::Vanishing);
            r.activity != Activity::Passive && r.state != State::Vanishing && !parent_vanishes
        });
        let staying = in_use.filter(|resource| self.removal_of(resource).is_none());
        let mut pending: Vec<_> = staying.map(|user| (user, user)).collect();
        let (mut visited, mut unmet) = (HashSet::new(), Vec::new());
        while let Some((resource, user)) = pending.pop() {
            if !visited.insert(key(resource)) {
                continue;
            }
            if let Some(place) = self.deletion_of(resource) {
                unmet.push((place, format!("{} stays in use and needs it", user.id)));
            }
            for relation in [Relation::Holds, Relation::Needs, Relation::PartOf] {
                pending.extend(self.linked(resource, relation).map(|needed| (needed, user)));
            }
        }
        unmet
    }
}
