//! Works out what an approval would cover, and records it.

use std::collections::BTreeMap;

use unmoor_core::ledger::Approval;
use unmoor_core::{Ledger, StackId};

use super::{Pass, Selector};
use crate::engine::Assessment;
use crate::ledger::Error;
use crate::report::Report;

/// An approval that has not been recorded. It binds to the resources in its report.
pub struct ProposedApproval {
    /// The named stacks as they would stand with it.
    pub report: Report,
    approvals: BTreeMap<StackId, Approval>,
    assessment: Assessment,
}

/// What an approval came to.
#[derive(Clone, Debug)]
pub struct Approved {
    /// The named stacks as they stand now.
    pub report: Report,
    /// The ledgers that it was written to.
    pub written_to: Vec<String>,
}

impl ProposedApproval {
    /// Whether it covers nothing.
    pub fn is_empty(&self) -> bool {
        self.approvals.is_empty()
    }
}

impl Pass {
    /// Judges these stacks as if they were approved. It writes nothing.
    pub async fn propose_approval(&self, names: &[Selector]) -> Result<ProposedApproval, Error> {
        let engine = &self.engine;
        let mut assessment = engine.assess(engine.observe().await, names).await?;
        let (aws, named) = (&assessment.observation.aws, assessment.focus.named());
        let mut approvals = assessment
            .judgement
            .cap_waivers(aws, &named, &engine.signoff());
        approvals.extend(engine.approve_named(&mut assessment, names));
        let named = assessment.focus.named();
        approvals.retain(|id, _| named.contains(id));
        engine.inspect(&mut assessment).await;
        Ok(ProposedApproval {
            report: self.draft(&assessment, None).finish(),
            approvals,
            assessment,
        })
    }

    /// Records a proposed approval.
    pub async fn confirm_approval(&self, proposed: ProposedApproval) -> Result<Approved, Error> {
        let ProposedApproval {
            report,
            approvals,
            assessment,
        } = proposed;
        let mut written_to = Vec::new();
        if !approvals.is_empty() {
            let approve = |ledger: &mut Ledger| ledger.approve(&approvals, &assessment.judgement);
            written_to = self.engine.ledger.approve(&approve).await?;
        }
        self.record(assessment, &report).await?;
        Ok(Approved { report, written_to })
    }
}
