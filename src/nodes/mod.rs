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
struct Evaluation {
    observation: Observation,
    /// All the ledgers as one, once they have witnessed the observation.
    merged: Ledger,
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
        Ok(self.observe_and_judge().await?.0)
    }

    /// Takes the steps. Once anything may have been changed, a failure is in the result.
    pub async fn act(&self, stop: &CancellationToken) -> Result<NodeRun, Error> {
        let (mut run, evaluation) = match stop.run_until_cancelled(self.observe_and_judge()).await {
            Some(judged) => judged?,
            None => (self.empty_run(vec![interrupted()]), None),
        };
        let Some(evaluation) = evaluation else {
            return Ok(run);
        };
        if let Some(refusal) = self.refusal(&evaluation.merged) {
            run.refusals.push(refusal.note());
            run.steps.clear();
            return Ok(run);
        }
        self.record_finding_events(&evaluation).await;
        if !run.steps.is_empty() {
            self.execute(evaluation, &mut run, stop).await?;
        }
        Ok(run)
    }

    async fn observe_and_judge(&self) -> Result<(NodeRun, Option<Evaluation>), Error> {
        let mut gaps = self.aws.gaps.clone();
        let Some(observation) = self.observe(&mut gaps).await else {
            return Ok((self.empty_run(gaps), None));
        };
        let evaluation = self.judge(observation).await?;
        let record = |ledger: &mut Ledger| {
            record_nodes(ledger, &evaluation.observation, evaluation.now);
            ledger.remember_nodes(
                &evaluation.observation.cluster,
                &evaluation.assessment.findings,
                evaluation.now,
            );
        };
        let unrecorded = self.ledger.own().update(&record).await.err();
        gaps.extend(unrecorded.iter().map(|it| observe::gap("the ledger", it)));
        gaps.extend(evaluation.unread_ledgers.iter().cloned());
        gaps.extend(evaluation.plan.fault().map(fault_gap));
        let planned = |step| StepResult::planned(step, &evaluation.assessment);
        let run = NodeRun {
            nodes: evaluation.observation.nodes.len(),
            findings: evaluation.assessment.findings.clone(),
            steps: evaluation.plan.steps().iter().map(planned).collect(),
            refusals: evaluation.assessment.refusals.clone(),
            ..self.empty_run(gaps)
        };
        Ok((run, unrecorded.is_none().then_some(evaluation)))
    }

    async fn judge(&self, observation: Observation) -> Result<Evaluation, Error> {
        let (mut merged, unread_ledgers) = self.ledger.merged().await?;
        let now = self.clock.now();
        record_nodes(&mut merged, &observation, now);
        let mut assessment = assess(&observation, &merged, &self.policy, now);
        let context = Context {
            observation: &observation,
            ledger: &merged,
            policy: &self.policy,
            now,
        };
        let plan = CheckedPlan::new(std::mem::take(&mut assessment.steps), context);
        Ok(Evaluation {
            observation,
            merged,
            unread_ledgers,
            assessment,
            plan,
            now,
        })
    }

    /// What refuses the whole run.
    fn refusal(&self, merged: &Ledger) -> Option<Refusal> {
        let listed = &self.policy.accounts;
        let observed: Vec<_> = self
            .aws
            .readers
            .iter()
            .map(|it| it.account().clone())
            .collect();
        let reaches_no_listed_account = !listed.is_empty()
            && !observed.is_empty()
            && !observed.iter().any(|it| listed.contains(it));
        merged
            .header
            .hold
            .clone()
            .map(Refusal::Hold)
            .or(reaches_no_listed_account.then_some(Refusal::Unlisted(observed)))
    }

    /// A result with no Nodes in it yet.
    fn empty_run(&self, gaps: Vec<Gap>) -> NodeRun {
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

fn record_nodes(ledger: &mut Ledger, observation: &Observation, now: Timestamp) {
    let listing = observation
        .nodes
        .iter()
        .map(|(uid, node)| (uid, &node.identity));
    ledger
        .node_history_mut(&observation.cluster)
        .record_nodes(listing, now);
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
