//! Takes the steps one by one: each is first judged and checked again on live state, and journalled.

use tokio::time::Instant;
use tokio_util::sync::CancellationToken;
use unmoor_core::ledger::JournalEntry;
use unmoor_core::nodes::{Change, Finding, Fleet, Observation, Step};
use unmoor_core::{ClusterUid, Ledger, Note, Outcome, Scope};
use unmoor_kubernetes::NodeEdit;

use super::observe::gap;
use super::run::NodeRun;
use super::{Found, NodePass, fault_gap};
use crate::ledger::{Error, Lock};

/// A kubelet writes its Node every few minutes, so more conflicts mean that something else is at work.
const ATTEMPTS: usize = 4;

/// Why a step was not done.
pub(super) enum Setback {
    /// It was not tried.
    Skipped(String),
    /// It was tried and did not work.
    Failed(String),
    /// The Node changed after it was judged.
    Outrun,
}

impl From<Error> for Setback {
    fn from(error: Error) -> Self {
        Self::Failed(error.to_string())
    }
}

/// A run that holds the lock.
pub(super) struct Execution<'a> {
    pub pass: &'a NodePass,
    /// The latest state, which each check brings up to date.
    pub found: Found,
    pub stop: &'a CancellationToken,
    run: &'a mut NodeRun,
    lock: Box<dyn Lock>,
}

impl NodePass {
    pub(super) async fn execute(
        &self,
        found: Found,
        run: &mut NodeRun,
        stop: &CancellationToken,
    ) -> Result<(), Error> {
        let Some(lock) = self.lock(&found.seen.cluster, stop).await? else {
            run.refusals.push(Note::new(
                "busy",
                "another run is changing these Nodes; run again once it has ended",
            ));
            run.steps.clear();
            return Ok(());
        };
        let steps = found.plan.steps().to_vec();
        let mut execution = Execution {
            pass: self,
            found,
            stop,
            run,
            lock,
        };
        for (place, step) in steps.iter().enumerate() {
            execution.take(place, step).await;
        }
        execution.lock.release().await;
        Ok(())
    }

    /// The lock is the cluster's and no account's, since a release needs no account.
    async fn lock(
        &self,
        cluster: &ClusterUid,
        stop: &CancellationToken,
    ) -> Result<Option<Box<dyn Lock>>, Error> {
        let name = format!("nodes-{cluster}");
        self.ledger.lock(&name, &self.operator, stop).await
    }
}

impl Execution<'_> {
    async fn take(&mut self, place: usize, step: &Step) {
        let (started, mut entry) = (Instant::now(), None);
        let mut result = Err(Setback::Outrun);
        for _ in 0..ATTEMPTS {
            if matches!(result, Err(Setback::Outrun)) {
                result = self.attempt(place, step, &mut entry).await;
            }
        }
        let (outcome, message) = match result {
            Ok(()) => (Outcome::Done, None),
            Err(Setback::Skipped(cause)) => (Outcome::Skipped, Some(cause)),
            Err(Setback::Failed(cause)) => (Outcome::Failed, Some(cause)),
            Err(Setback::Outrun) => (
                Outcome::Failed,
                Some("the Node kept changing; run again".to_owned()),
            ),
        };
        if let Some(entry) = entry {
            let entry = JournalEntry {
                outcome,
                message: message.clone(),
                ..entry
            };
            if let Err(error) = self.journal(&entry).await {
                self.run.gaps.push(gap("the ledger", error));
            }
            self.pass.announce_step(step, &entry).await;
        }
        let planned = &mut self.run.steps[place];
        (planned.outcome, planned.message) = (outcome, message);
        planned.seconds = Some(started.elapsed().as_secs_f64());
        tracing::debug!(%outcome, "{} {}", step.change.action(), planned.resource);
    }

    async fn attempt(
        &mut self,
        place: usize,
        step: &Step,
        entry: &mut Option<JournalEntry>,
    ) -> Result<(), Setback> {
        let finding = self.recheck(step).await?;
        let intent = entry
            .clone()
            .unwrap_or_else(|| self.intent(place, step, &finding));
        self.journal(&intent).await?;
        *entry = Some(intent);
        let edit = match &step.change {
            Change::Stop(machine) => {
                return self
                    .stop_machine(step, machine, finding.stop.is_some())
                    .await;
            }
            Change::Release(finalizer) => NodeEdit::Release(finalizer),
            Change::Taint => NodeEdit::Taint,
            Change::Untaint => NodeEdit::Untaint,
        };
        let judged = self
            .found
            .seen
            .nodes
            .get(&step.uid)
            .ok_or(Setback::Outrun)?;
        match self.pass.cluster.edit(&step.uid, judged, edit).await {
            Err(error) if error.is_conflict() => Err(Setback::Outrun),
            result => result.map_err(|error| Setback::Failed(error.to_string())),
        }
    }

    /// Judges again on live state, and gives the finding if the step is still called for.
    pub async fn recheck(&mut self, step: &Step) -> Result<Finding, Setback> {
        if self.stop.is_cancelled() {
            return Err(Setback::Failed(
                "the run was interrupted; the next goes on from here".into(),
            ));
        }
        let seen = self.observe_again(step).await?;
        self.found = self.pass.judge(seen).await?;
        if let Some(unread) = self.found.unread_ledgers.first() {
            return Err(Setback::Failed(format!(
                "a hold or a keep may have been missed: {}",
                unread.message
            )));
        }
        if let Some(refusal) = self.pass.refusal(&self.found.view) {
            self.run.refusals.push(refusal.note());
            return Err(Setback::Skipped(refusal.to_string()));
        }
        if !self.lock.confirm().await {
            return Err(Setback::Failed(
                "this run has lost its lock; run again".into(),
            ));
        }
        if let Some(fault) = self.found.plan.fault() {
            return Err(Setback::Failed(fault_gap(fault).message));
        }
        let assessment = &self.found.assessment;
        match assessment.finding(&step.uid) {
            Some(finding) if self.found.plan.clears(step) => Ok(finding.clone()),
            finding => {
                self.run
                    .refusals
                    .extend(assessment.refusals.iter().cloned());
                let notes = finding.iter().flat_map(|it| &it.evidence);
                let now: Vec<_> = notes.map(|it| it.message.as_str()).collect();
                Err(Setback::Skipped(
                    format!("it is not called for now. {}", now.join("; "))
                        .trim_end()
                        .to_owned(),
                ))
            }
        }
    }

    /// A stop depends on the whole cluster. Any other step depends on one Node and its machine.
    async fn observe_again(&mut self, step: &Step) -> Result<Observation, Setback> {
        let mut gaps = Vec::new();
        let seen = if let Change::Stop(_) = step.change {
            self.pass.observe(&mut gaps).await
        } else {
            let mut seen = self.found.seen.clone();
            if let Some(at) = self
                .found
                .assessment
                .finding(&step.uid)
                .and_then(Finding::machine)
            {
                self.pass.refresh(&mut seen.machines, at, &mut gaps).await;
            }
            seen.nodes.remove(&step.uid);
            let node = self.pass.cluster.get(&step.name, &step.uid).await;
            let node = node.map_err(|error| Setback::Failed(error.to_string()))?;
            seen.nodes.extend(node.map(|it| (step.uid.clone(), it)));
            Some(seen)
        };
        self.run.gaps.extend(gaps);
        seen.ok_or_else(|| Setback::Failed("the Nodes could not be read again".into()))
    }

    fn intent(&self, place: usize, step: &Step, finding: &Finding) -> JournalEntry {
        let planned = &self.run.steps[place];
        let mut evidence = finding.evidence.clone();
        if let Change::Release(finalizer) = &step.change {
            evidence.insert(
                0,
                Note::new("released", format!("only {finalizer} is removed")),
            );
        }
        JournalEntry {
            at: self.found.now,
            by: self.pass.operator.clone(),
            action: step.change.action(),
            resource: planned.resource.clone(),
            kind: planned.kind.clone(),
            scope: Scope {
                account: planned.account.clone(),
                region: finding.machine().and_then(|it| it.scope.region.clone()),
            },
            outcome: Outcome::Planned,
            message: None,
            evidence,
            repeats: None,
            monthly_cost_usd: None,
            settings: None,
        }
    }

    async fn journal(&mut self, entry: &JournalEntry) -> Result<(), Error> {
        self.update_fleet(|fleet| fleet.journal(entry)).await
    }

    /// Changes this cluster's record of Nodes, and reads no other stack.
    pub async fn update_fleet(
        &mut self,
        change: impl Fn(&mut Fleet) + Send + Sync,
    ) -> Result<(), Error> {
        let cluster = &self.found.seen.cluster;
        let write = |ledger: &mut Ledger| change(ledger.fleet_mut(cluster));
        let only = [Ledger::fleet_id(cluster)].into();
        self.pass
            .ledger
            .own()
            .update_stacks(&only, &write)
            .await
            .map(drop)
    }
}
