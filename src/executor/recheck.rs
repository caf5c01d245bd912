//! Judges and plans again the slice around the steps that are about to start.
//!
//! The slice is closed over relations, marks and names (`judge/src/slice/keys.rs`), and takes in
//! any owner or keep that has changed. A recheck serves up to 256 steps of a kind while AWS answers
//! at once, but only 16 behind a rate limit, and one security group of a chain. Its slice is the
//! whole stack, so in those cases CPU time grows with the square of the stack's size.

use std::collections::{BTreeSet, HashMap};

use jiff::Timestamp;
use unmoor_check::{CheckedPlan, ConfirmedStep, Context, Withdrawn};
use unmoor_core::ledger::Header;
use unmoor_core::{
    Finding, Judgement, Ledger, Outcome, Policy, ResourceIndex, Step, Supervision, Uid, Work,
};
use unmoor_judge::{PlanScope, Slice, SliceIndex, judge};

use super::Halt;
use super::journal::Journal;
use super::scheduler::Scheduler;
use super::task::StepIndex;
use crate::engine::{Engine, checked_plan, fault_message};
use crate::ledger::{KnownRevisions, Store};

/// Fresh verdicts on a slice.
pub(super) struct Recheck {
    slice: Slice,
    judgement: Judgement,
    pub now: Timestamp,
}

/// A step that may start.
pub(super) struct Confirmed<'a> {
    pub index: StepIndex,
    pub step: ConfirmedStep,
    /// That of its resource, or of the whole that this is a part of. A release has none.
    pub finding: Option<&'a Finding>,
}

impl Recheck {
    /// Reads the owners and the ledgers again, and judges. AWS must have been read just before.
    pub async fn read(
        engine: &Engine,
        world: &mut SliceIndex,
        revisions: &mut KnownRevisions,
        steps: &[&Step],
    ) -> Result<Self, Halt> {
        let owners = engine
            .sources
            .read_again(world.owners(), engine.clock.now());
        let owners = owners.await;
        world.set_owners(owners);
        let mut wanted = BTreeSet::from_iter(steps.iter().filter_map(|it| it.stack.clone()));
        // The records tell which further stacks belong to the slice. Each round adds one at least.
        let (members, ledger, gaps) = loop {
            let (ledger, gaps) = engine.ledger.merged_changes(&wanted, revisions).await?;
            world.add_records(&ledger);
            let members = world.members(steps);
            if members.stacks().is_subset(&wanted) {
                break (members, ledger, gaps);
            }
            wanted.extend(members.stacks().iter().cloned());
        };
        stop_on_hold(&ledger.header)?;
        let (slice, now) = (world.slice(&members, ledger, gaps), engine.clock.now());
        Ok(Self {
            judgement: judge(slice.observation(), slice.ledger(), &engine.policy, now),
            slice,
            now,
        })
    }

    /// Plans again, and returns the steps that the new plan has too, with nothing before them. It
    /// ends the others.
    pub fn confirm(
        &self,
        policy: &Policy,
        scheduler: &mut Scheduler,
        ready: &[StepIndex],
    ) -> Vec<Confirmed<'_>> {
        let plan = self.plan(
            policy,
            &PlanScope::of(scheduler.unfinished(), BTreeSet::new()),
        );
        let aws = &self.slice.observation().aws;
        let resources = ResourceIndex::zip(&aws.resources);
        let indices: HashMap<_, _> = resources.map(|(index, it)| (it.key(), index)).collect();
        let steps = scheduler.steps_at(ready);
        let mut confirmed = Vec::new();
        for (&index, answer) in
            ready
                .iter()
                .zip(plan.confirm(&steps, &scheduler.snapshotted(), aws))
        {
            let step = &scheduler.steps[index];
            let resource = indices.get(&step.target.key()).copied();
            let (outcome, why) = match answer {
                Ok(step) => {
                    let finding = resource.map(|it| self.judgement.finding_of_whole(it));
                    confirmed.push(Confirmed {
                        index,
                        step,
                        finding,
                    });
                    continue;
                }
                Err(Withdrawn::Behind(first)) => {
                    (Outcome::Skipped, format!("{first} must go first"))
                }
                Err(Withdrawn::NotPlanned) => self.explain(step, resource, &plan),
            };
            scheduler.end(index, outcome, Some(why));
        }
        confirmed
    }

    fn plan(&self, policy: &Policy, scope: &PlanScope) -> CheckedPlan {
        let context = Context {
            observation: self.slice.observation(),
            ledger: self.slice.ledger(),
            policy,
            // The notice period and the caps were applied to the first plan, and this one is no larger.
            supervision: &Supervision::Attended,
            now: self.now,
        };
        checked_plan(context, &self.judgement, scope)
    }

    /// Writes the journal, and the proofs that its steps rest on.
    pub async fn record(&self, store: &dyn Store, journal: &Journal) -> Result<(), Halt> {
        let mut stacks = self.slice.stacks(&self.judgement);
        stacks.extend(journal.unwritten_stacks());
        let change = |ledger: &mut Ledger| {
            // What is remembered of a role's users goes by the journal.
            journal.write(ledger);
            self.slice.record(&self.judgement, self.now, ledger);
        };
        stop_on_hold(&store.update_stacks(&stacks, &change).await?)
    }

    /// How a step ends that a fresh plan no longer has, and why.
    fn explain(
        &self,
        step: &Step,
        resource: Option<ResourceIndex>,
        plan: &CheckedPlan,
    ) -> (Outcome, String) {
        let mut faults = plan.faults().iter();
        if let Some(fault) = faults.find(|fault| fault.account == step.target.scope.account) {
            return (Outcome::Failed, fault_message(fault));
        }
        let Some(index) = resource else {
            return match &step.work {
                Work::Release(_, owner) if self.is_released(&owner.uid) => {
                    (Outcome::Done, "its finalizer was already gone".into())
                }
                _ => (Outcome::Skipped, "it no longer qualifies".into()),
            };
        };
        let finding = &self.judgement.findings[index];
        let whole = finding.whole.unwrap_or(index);
        let whole_id = &self.slice.observation().aws.resources[whole].id;
        let deletes_it = |other: &Step| other.work == Work::Delete && other.target.id == *whole_id;
        let blocker = plan.blocks.get(&whole).and_then(|all| all.first());
        let why = match (blocker, finding.evidence.first()) {
            (Some(blocker), _) => format!("it is now blocked: {}", blocker.reason()),
            _ if matches!(step.work, Work::Revoke(_)) && plan.steps.iter().any(deletes_it) => {
                return (
                    Outcome::Done,
                    "its rules no longer hold anything back".into(),
                );
            }
            (None, Some(evidence)) if finding.proof().is_none() => {
                format!("it is now {}: {evidence}", finding.verdict)
            }
            (None, _) => "it is no longer what was planned".into(),
        };
        (Outcome::Skipped, why)
    }

    fn is_released(&self, uid: &Uid) -> bool {
        let read = &self.slice.observation().sources;
        let mut owners = read.listings.iter().flat_map(|listing| &listing.owners);
        read.gaps.is_empty() && !owners.any(|it| it.uid == *uid && it.finalizer.is_some())
    }
}

fn stop_on_hold(header: &Header) -> Result<(), Halt> {
    header.hold.clone().map_or(Ok(()), |it| Err(Halt::Hold(it)))
}
