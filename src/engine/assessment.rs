//! An observation with its verdicts.

use std::collections::{BTreeSet, HashSet};

use jiff::Timestamp;
use unmoor_check::{CheckedPlan, Context};
use unmoor_core::{
    BlockersByResource, Finding, Judgement, Ledger, Observation, Plan, Policy, Resource,
    ResourceIndex, Scope, Supervision, Verdict,
};
use unmoor_judge::{PlanScope, blocks, judge};

use super::focus::Focus;
use super::planning::checked_plan;

/// An observation with its verdicts.
pub struct Assessment {
    /// What was read.
    pub observation: Observation,
    /// Every ledger as one, with this observation's owners witnessed. It is never stored.
    pub merged: Ledger,
    /// The verdicts.
    pub judgement: Judgement,
    /// When they were given.
    pub now: Timestamp,
    pub(crate) focus: Focus,
    /// The scopes in which CloudTrail has just been read to the end.
    pub(super) trail_read: BTreeSet<Scope>,
}

impl Assessment {
    pub(super) fn judge(&mut self, policy: &Policy, now: Timestamp) {
        self.now = now;
        // The old verdicts go first, so that two sets are never in memory.
        self.judgement = Judgement::default();
        self.judgement = judge(&self.observation, &self.merged, policy, now);
    }

    /// Plans, and leaves out each account whose share the checker does not confirm.
    pub(crate) fn plan(
        &self,
        policy: &Policy,
        scope: &PlanScope,
        supervision: &Supervision,
    ) -> CheckedPlan {
        let context = Context {
            observation: &self.observation,
            ledger: &self.merged,
            policy,
            supervision,
            now: self.now,
        };
        checked_plan(context, &self.judgement, scope)
    }

    /// What blocks each orphan in focus: as the plan says or, beyond that, if all were collected.
    pub(crate) fn blockers(&self, plan: Option<&Plan>) -> BlockersByResource {
        let (aws, findings) = (&self.observation.aws, &self.judgement.findings);
        let planned = plan.map(|it| it.blocks.clone()).unwrap_or_default();
        let steps = plan.iter().flat_map(|it| &it.steps);
        let going = HashSet::<_>::from_iter(steps.map(|it| it.target.key()));
        let is_unplanned = |(at, finding): (ResourceIndex, &Finding)| {
            finding.verdict == Verdict::Orphaned
                && finding.whole.is_none()
                && self.focus.includes(finding.stack.as_ref())
                && !planned.contains_key(&at)
                && !going.contains(&aws.resources[at].key())
        };
        let mut all = match ResourceIndex::zip(findings).any(is_unplanned) {
            true => blocks(aws, &self.judgement),
            false => BlockersByResource::new(),
        };
        all.extend(planned);
        all
    }

    /// The resources of the stacks that the run is limited to, with their findings.
    pub(crate) fn in_focus(&self) -> impl Iterator<Item = (&Resource, &Finding)> {
        let resources = self.observation.aws.resources.iter();
        let all = resources.zip(&self.judgement.findings);
        all.filter(|(_, finding)| self.focus.includes(finding.stack.as_ref()))
    }
}
