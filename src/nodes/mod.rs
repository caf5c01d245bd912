//! The pass over a cluster's Nodes and their machines: observe, judge, plan, execute, report.

mod events;
mod execute;
mod observe;
mod source;
mod stop;

use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use tokio_util::sync::CancellationToken;
use unmoor_aws::Connection;
use unmoor_core::nodes::{Assessment, Observation, Policy, assess};
use unmoor_core::{Gap, Ledger, Refusal};

pub use source::NodeSource;

use crate::clock::Clock;
use crate::ledger::{Error, Ledgers};
use crate::report::Report;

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
    assessment: Assessment,
    now: Timestamp,
}

impl NodePass {
    /// Reports on every Node, with the steps that [`Self::act`] would take. It writes only its ledger.
    pub async fn scan(&self) -> Result<Report, Error> {
        Ok(self.survey().await?.0)
    }

    /// Takes the steps. Once anything may have been changed, a failure is in the report.
    pub async fn act(&self, stop: &CancellationToken) -> Result<Report, Error> {
        let (mut report, found) = match stop.run_until_cancelled(self.survey()).await {
            Some(surveyed) => surveyed?,
            None => (self.unseen(&[interrupted()]), None),
        };
        let Some(found) = found else {
            return Ok(report);
        };
        if let Some(refusal) = self.refusal(&found.view) {
            report.refuse(refusal.note());
            report.steps.clear();
            return Ok(report);
        }
        self.announce_findings(&found).await;
        if !report.steps.is_empty() {
            self.execute(found, &mut report, stop).await?;
        }
        Ok(report)
    }

    async fn survey(&self) -> Result<(Report, Option<Found>), Error> {
        let mut gaps = self.aws.gaps.clone();
        let Some(seen) = self.observe(&mut gaps).await else {
            return Ok((self.unseen(&gaps), None));
        };
        let found = self.judge(seen).await?;
        let record = |ledger: &mut Ledger| {
            witness(ledger, &found.seen, found.now);
            ledger
                .fleet_mut(&found.seen.cluster)
                .remember(&found.assessment.findings, found.now);
            ledger.expire_fleets(found.now);
        };
        self.ledger.own().update(&record).await?;
        gaps.extend(found.unread_ledgers.iter().cloned());
        let mut report = self.unseen(&gaps);
        report.add_nodes(&found.seen, &found.assessment);
        Ok((report, Some(found)))
    }

    async fn judge(&self, seen: Observation) -> Result<Found, Error> {
        let (mut view, unread_ledgers) = self.ledger.view().await?;
        let now = self.clock.now();
        witness(&mut view, &seen, now);
        let assessment = assess(&seen, &view, &self.policy, now);
        Ok(Found {
            seen,
            view,
            unread_ledgers,
            assessment,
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

    /// A report with no Nodes in it yet.
    fn unseen(&self, gaps: &[Gap]) -> Report {
        let accounts = self
            .aws
            .readers
            .iter()
            .map(|it| (it.account().clone(), it.regions().to_vec()));
        Report::of_nodes(self.clock.now(), accounts.collect(), gaps)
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
