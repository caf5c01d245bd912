//! Applies the operator's approvals to an assessment. Nothing is stored here.

use std::collections::{BTreeMap, BTreeSet};

use unmoor_core::StackId;
use unmoor_core::ledger::Approval;
use unmoor_judge::{Selector, approved_by_name};

use super::{Assessment, Engine, Focus};

impl Engine {
    /// Approves the suspects of the stacks whose names vouch for them, or refuses the run.
    pub(crate) fn approve_named(
        &self,
        assessment: &mut Assessment,
        names: &[Selector],
    ) -> BTreeMap<StackId, Approval> {
        let (aws, judgement) = (&assessment.observation.aws, &assessment.judgement);
        let stacks = approved_by_name(judgement, names).unwrap_or_else(|refusal| {
            assessment.focus = Focus::Refused(refusal);
            BTreeSet::new()
        });
        let mut approvals = judgement.approvals(aws, &stacks, &self.signoff());
        self.apply_approvals(assessment, &approvals);
        let aws = &assessment.observation.aws;
        assessment.judgement.trim_approvals(aws, &mut approvals);
        approvals
    }

    pub(super) fn apply_approvals(
        &self,
        assessment: &mut Assessment,
        approvals: &BTreeMap<StackId, Approval>,
    ) {
        assessment.merged.approve(approvals, &assessment.judgement);
        if approvals.values().any(|it| !it.resources.is_empty()) {
            self.judge(assessment);
        }
    }
}
