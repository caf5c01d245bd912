//! The pass over a cluster's Nodes and their machines: observe, judge, plan, check, execute.

mod events;
mod execute;
mod observe;
mod run;
mod source;
mod stop;

use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use tokio_util::sync::CancellationToken;
use unmoor_aws::Connection;
use unmoor_check::nodes::{CheckedPlan, Context, Violation};
use unmoor_core::nodes::{Assessment, Observation, Policy};
use unmoor_core::{Gap, Ledger, Refusal};
use unmoor_judge::nodes::assess;

pub use run::{NodeRun, StepResult};
pub use source::NodeSource;

use crate::clock::Clock;
use crate::ledger::{Error, Ledgers};

/// Everything that a pass over Nodes is given.
pub struct NodePass {
    /// The cluster. It is no source of owners.
    pub cluster: Arc<dyn NodeSource>,
    /// The accounts, of which there may be none.
    pub aws: Connection,
    /// What is remembered.
    pub ledger: Ledgers,
    /// The time.
    pub clock: Clock,
    /// What the operator has decided.
    pub policy: Policy,
    /// How long a machine may take to shut down before its stop is forced.
    pub force_after: Duration,
    /// Who runs it, for the journal.
    pub operator: String,
}

/// An observation, and what follows from it.
struct Found {
    seen: Observation,
    /// All the ledgers as one, once they have witnessed the observation.
    view: Ledger,
    /// The ledgers that could not be read. Any of them may hold a keep or a hold.
    unread_ledgers: Vec<Gap>,
    /// The findings. Its steps have moved to `plan`.
    assessment: Assessment,
    plan: CheckedPlan,
    now: Timestamp,
}

impl NodePass {
    /// Judges every Node, and gives the steps that [`Self::act`] would take. It writes only its ledger.
    pub async fn scan(&self) -> Result<NodeRun, Error> {
        Ok(self.survey().await?.0)
    }

    /// Takes the steps. Once anything may have been changed, a failure is in the result.
    pub async fn act(&self, stop: &CancellationToken) -> Result<NodeRun, Error> {
        let (mut run, found) = match stop.run_until_cancelled(self.survey()).await {
            Some(surveyed) => surveyed?,
            None => (self.unseen(vec![interrupted()]), None),
        };
        let Some(found) = found else {
            return Ok(run);
        };
        if let Some(refusal) = self.refusal(&found.view) {
            run.refusals.push(refusal.note());
            run.steps.clear();
            return Ok(run);
        }
        self.announce_findings(&found).await;
        if !run.steps.is_empty() {
            self.execute(found, &mut run, stop).await?;
        }
        Ok(run)
    }

    async fn survey(&self) -> Result<(NodeRun, Option<Found>), Error> {
        let mut gaps = self.aws.gaps.clone();
        let Some(seen) = self.observe(&mut gaps).await else {
            return Ok((self.unseen(gaps), None));
        };
        let found = self.judge(seen).await?;
        let record = |ledger: &mut Ledger| {
            witness(ledger, &found.seen, found.now);
            ledger.remember_nodes(&found.seen.cluster, &found.assessment.findings, found.now);
        };
        let unrecorded = self.ledger.own().update(&record).await.err();
        gaps.extend(unrecorded.iter().map(|it| observe::gap("the ledger", it)));
        gaps.extend(found.unread_ledgers.iter().cloned());
        gaps.extend(found.plan.fault().map(fault_gap));
        let planned = |step| StepResult::planned(step, &found.assessment);
        let run = NodeRun {
            nodes: found.seen.nodes.len(),
            findings: found.assessment.findings.clone(),
            steps: found.plan.steps().iter().map(planned).collect(),
            refusals: found.assessment.refusals.clone(),
            ..self.unseen(gaps)
        };
        Ok((run, unrecorded.is_none().then_some(found)))
    }

    async fn judge(&self, seen: Observation) -> Result<Found, Error> {
        let (mut view, unread_ledgers) = self.ledger.view().await?;
        let now = self.clock.now();
        witness(&mut view, &seen, now);
        let mut assessment = assess(&seen, &view, &self.policy, now);
        let context = Context {
            observation: &seen,
            ledger: &view,
            policy: &self.policy,
            now,
        };
        let plan = CheckedPlan::new(std::mem::take(&mut assessment.steps), context);
        Ok(Found {
            seen,
            view,
            unread_ledgers,
            assessment,
            plan,
            now,
        })
    }

    /// What refuses the whole run.
    fn refusal(&self, view: &Ledger) -> Option<Refusal> {
        let listed = &self.policy.accounts;
        let observed: Vec<_> = self
            .aws
            .readers
            .iter()
            .map(|it| it.account().clone())
            .collect();
        let is_astray = !listed.is_empty()
            && !observed.is_empty()
            && !observed.iter().any(|it| listed.contains(it));
        view.header
            .hold
            .clone()
            .map(Refusal::Hold)
            .or(is_astray.then_some(Refusal::Unlisted(observed)))
    }

    /// A result with no Nodes in it yet.
    fn unseen(&self, gaps: Vec<Gap>) -> NodeRun {
        let accounts = self
            .aws
            .readers
            .iter()
            .map(|it| (it.account().clone(), it.regions().to_vec()));
        NodeRun {
            at: self.clock.now(),
            accounts: accounts.collect(),
            gaps,
            ..NodeRun::default()
        }
    }
}

fn witness(ledger: &mut Ledger, seen: &Observation, now: Timestamp) {
    let listing = seen.nodes.iter().map(|(uid, node)| (uid, &node.profile));
    ledger.fleet_mut(&seen.cluster).witness(listing, now);
}

fn interrupted() -> Gap {
    observe::gap(
        "the Nodes",
        "the run was interrupted before anything was changed",
    )
}

fn fault_gap(fault: &Violation) -> Gap {
    observe::gap(
        "the plan checker",
        format!(
            "the plan was dropped, because {fault}; this is a fault in unmoor: please report it"
        ),
    )
}
