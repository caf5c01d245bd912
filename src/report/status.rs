//! What is in force and what is due, from the ledger alone.

use std::collections::BTreeMap;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;
use unmoor_core::ledger::{Approval, PassRecord, Signoff, StackRecord};
use unmoor_core::{AccountId, Ledger, Outcome, ResourceId, StackId, Verdict};

use super::{KeepEntry, Report};

/// The hold, keeps and approvals in force, what is due, and each account's last pass.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct LedgerStatus {
    /// The version of this document's shape.
    pub schema: u32,
    /// When the ledger was read.
    pub at: Timestamp,
    /// Set while nothing may be changed.
    pub hold: Option<Signoff>,
    /// The resources and stacks that a person keeps.
    pub keeps: Vec<KeepEntry>,
    /// The approvals that stand.
    pub approvals: Vec<ApprovalEntry>,
    /// The stacks that had proof at their last pass, the earliest first.
    pub due: Vec<DueEntry>,
    /// The last pass over each whole account.
    pub passes: BTreeMap<AccountId, PassEntry>,
}

/// An approval that stands.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct ApprovalEntry {
    /// The name of its stack.
    pub stack: String,
    /// The id of its stack.
    pub stack_id: StackId,
    /// Who gave it, and when.
    #[serde(flatten)]
    pub signoff: Signoff,
    /// When it ends.
    pub expires_at: Timestamp,
    /// The suspects that it vouches for. With none, it only takes the stack off the caps.
    pub resources: Vec<ResourceId>,
}

/// A stack that a collection will take, as far as nothing holds, keeps or blocks it by then.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct DueEntry {
    /// Its name.
    pub stack: String,
    /// Its id.
    pub stack_id: StackId,
    /// When an unattended run may first collect it, by the rules of its last pass.
    pub collect_after: Option<Timestamp>,
    /// How many resources it has.
    pub resources: usize,
    /// What they cost each month.
    pub monthly_cost_usd: f64,
}

/// An account's last pass.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct PassEntry {
    /// When it ended.
    pub at: Timestamp,
    /// When a pass last ended with no gap and no failed step.
    pub succeeded_at: Option<Timestamp>,
    /// How many stacks had each verdict.
    pub stacks: BTreeMap<Verdict, usize>,
    /// How many steps ended in each way.
    pub steps: BTreeMap<Outcome, usize>,
    /// How many reads failed.
    pub gaps: usize,
    /// Why a brake refused the run.
    pub refused: Option<String>,
}

impl LedgerStatus {
    /// How the ledger stands at this time.
    pub fn of(ledger: &Ledger, now: Timestamp) -> Self {
        let header = &ledger.header;
        let keeps = header.own_keeps().map(|(id, signoff)| KeepEntry {
            id: id.clone(),
            by: signoff.by.clone(),
            at: signoff.at,
        });
        let approval = |(id, approval): (&StackId, &Approval)| ApprovalEntry {
            stack: ledger.stacks[id].name.clone(),
            stack_id: id.clone(),
            signoff: approval.signoff.clone(),
            expires_at: approval.expires_at(),
            resources: approval.resources.keys().cloned().collect(),
        };
        let stacks = ledger.stacks.iter();
        let unkept = stacks.filter(|(id, _)| !header.keeps.contains_key(id.as_str()));
        let standing: BTreeMap<_, _> = ledger.approvals_at(now).collect();
        let proven = unkept.filter(|(id, stack)| {
            let lapsed = stack
                .approval
                .as_ref()
                .filter(|_| !standing.contains_key(id));
            !lapsed.is_some_and(|it| stack.is_promoted_by(it))
        });
        let mut due = Vec::from_iter(proven.filter_map(|(id, stack)| due(id, stack)));
        due.sort_by_key(|it| it.collect_after);
        let passes = header.passes.iter();
        Self {
            schema: Report::SCHEMA,
            at: now,
            hold: header.hold.clone(),
            keeps: keeps.collect(),
            approvals: standing.into_iter().map(approval).collect(),
            due,
            passes: passes.map(|(id, it)| (id.clone(), pass(it))).collect(),
        }
    }
}

fn due(id: &StackId, stack: &StackRecord) -> Option<DueEntry> {
    let summary = stack.summary.as_ref()?;
    // A stack that also has suspects can go by their verdict. Its notice period shows the proof.
    let has_proof = summary.verdict.has_proof()
        || (summary.verdict == Verdict::Suspect && stack.first_reported.is_some());
    has_proof.then(|| DueEntry {
        stack: stack.name.clone(),
        stack_id: id.clone(),
        collect_after: summary.collect_after,
        resources: summary.resources,
        monthly_cost_usd: summary.monthly_cost_usd,
    })
}

fn pass(record: &PassRecord) -> PassEntry {
    PassEntry {
        at: record.at,
        succeeded_at: record.succeeded_at,
        stacks: record.stacks.clone(),
        steps: record.steps.clone(),
        gaps: record.gaps,
        refused: record.refused.clone(),
    }
}
