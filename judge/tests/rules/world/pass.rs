//! The pass, with an executor that changes the world in place of AWS.

use std::collections::BTreeSet;
use std::fs::File;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Write;
use std::path::Path;

use jiff::SignedDuration;
use serde_json::json;
use unmoor_check::{Context, Violation, check};
use unmoor_core::ledger::{Signoff, trim_for_recording};
use unmoor_core::{
    Action, Finding, Inventory, Judgement, Ledger, Plan, Refusal, Relation, Resource, StackId,
    State, Step, Verdict, Work,
};
use unmoor_judge::{PlanScope, Selector, approved_by_name, judge, plan, select};

use super::World;
use super::slices::assert_slices_agree;

impl World {
    /// What the watcher does: it records the owners, a second after whatever came before.
    pub fn watch(&mut self) {
        self.now += SignedDuration::from_secs(1);
        for listing in &mut self.seen.sources.listings {
            listing.read_at = self.now;
            self.history.stamp(listing);
            self.ledger.record_owners(listing);
            let replay = self.history.replay(&self.ledger.missing(&listing.cluster));
            self.ledger
                .witness_replay(&listing.cluster, &replay, self.now);
        }
    }

    /// Waits so that the next scan comes exactly this long after now.
    pub fn wait_exactly(&mut self, minutes: i64) {
        self.now += SignedDuration::from_mins(minutes) - SignedDuration::from_secs(1);
    }

    /// Every scan also checks that the pass's short cuts would have changed nothing.
    pub fn scan(&mut self) -> Judgement {
        self.watch();
        let judgement = judge(&self.seen, &self.ledger, &self.policy, self.now);
        self.assert_blocks_decide_no_verdict(&judgement);
        let recorded = self.recorded(&self.seen.aws, &judgement);
        let mut trimmed = (self.seen.aws.clone(), judgement.clone());
        trim_for_recording(&mut trimmed.0, &mut trimmed.1);
        assert_eq!(self.recorded(&trimmed.0, &trimmed.1), recorded);
        let judged_from = std::mem::replace(&mut self.ledger, recorded);
        self.assert_checker_agrees(&judgement);
        assert_slices_agree(
            (&self.seen, &judged_from),
            &self.policy,
            self.now,
            &judgement,
        );
        judgement
    }

    fn assert_blocks_decide_no_verdict(&self, judgement: &Judgement) {
        let mut seen = self.seen.clone();
        seen.aws.resources = seen.aws.resources.iter().map(Resource::as_judged).collect();
        let uninspected = judge(&seen, &self.ledger, &self.policy, self.now);
        assert_eq!(uninspected.findings, judgement.findings);
    }

    fn recorded(&self, inventory: &Inventory, judgement: &Judgement) -> Ledger {
        let mut ledger = self.ledger.clone();
        ledger.record_judgement(inventory, judgement, self.now);
        ledger.settle_journals(inventory);
        ledger.expire(inventory, judgement, self.now);
        ledger
    }

    pub fn finding(&mut self, id: &str) -> Finding {
        self.scan().findings.swap_remove(self.place_of(id).get())
    }

    pub fn verdict(&mut self, id: &str) -> Verdict {
        self.finding(id).verdict
    }

    /// The verdict, and the code of the evidence that decides it.
    pub fn ruling(&mut self, id: &str) -> (Verdict, &'static str) {
        let finding = self.finding(id);
        (finding.verdict, finding.evidence[0].code())
    }

    pub fn stack_of(&mut self, id: &str) -> StackId {
        self.finding(id).stack.unwrap()
    }

    pub fn signoff(&self) -> Signoff {
        Signoff {
            by: "operator".to_owned(),
            at: self.now,
        }
    }

    pub fn try_to_approve(&mut self, name: Selector) -> Result<BTreeSet<StackId>, Refusal> {
        let judgement = self.scan();
        let names = [name];
        let (stacks, approved) = (
            select(&judgement, &names)?,
            approved_by_name(&judgement, &names)?,
        );
        let approvals = judgement.approvals(&self.seen.aws, &approved, &self.signoff());
        self.ledger.approve(&approvals, &judgement);
        Ok(stacks)
    }

    pub fn approve(&mut self, name: &str) -> BTreeSet<StackId> {
        self.try_to_approve(Selector::Any(name.to_owned())).unwrap()
    }

    /// What the checker finds in a plan, as the world is now.
    pub fn violations(&mut self, plan: &Plan) -> Vec<Violation> {
        self.watch();
        check(plan, self.context())
    }

    /// What the checker is shown.
    pub fn context(&self) -> Context<'_> {
        Context {
            observation: &self.seen,
            ledger: &self.ledger,
            policy: &self.policy,
            supervision: &self.supervision,
            now: self.now,
        }
    }

    /// The plan for this judgement, unchecked.
    pub fn plan_from(&self, judgement: &Judgement, plan_scope: &PlanScope) -> Plan {
        let (ledger, policy, terms) = (&self.ledger, &self.policy, (plan_scope, &self.supervision));
        plan(&self.seen.aws, judgement, ledger, policy, terms, self.now)
    }

    /// Holds the checker to passing whatever the judge allows, in every state of every test.
    pub fn assert_checker_agrees(&self, judgement: &Judgement) {
        let plan = self.plan_from(judgement, &self.plan_scope);
        let violations = check(&plan, self.context());
        if let Some(path) = std::env::var_os("DELETIONS_FILE") {
            self.note_deletions(path.as_ref(), &plan, violations.is_empty());
        }
        assert_eq!(violations, []);
    }

    /// Tells `scripts/mutate` what this state of the world would lose, and what the checker said.
    ///
    /// The state leaves out the ledger, which a mutant may have written differently.
    fn note_deletions(&self, path: &Path, plan: &Plan, passed: bool) {
        let mut state = DefaultHasher::new();
        format!("{:?}", (&self.seen, &self.policy, self.now)).hash(&mut state);
        let line = json!({
            "test": std::thread::current().name(),
            "state": state.finish(),
            "deleted": subjects(&plan.steps, Action::Delete),
            "passed": passed,
        });
        let file = File::options().create(true).append(true).open(path);
        let line = format!("{line}\n");
        file.unwrap().write_all(line.as_bytes()).unwrap();
    }

    /// A plan that the checker has passed.
    pub fn plan(&mut self) -> Plan {
        self.plan_within(&self.plan_scope.clone())
    }

    fn plan_within(&mut self, plan_scope: &PlanScope) -> Plan {
        let judgement = self.scan();
        let plan = self.plan_from(&judgement, plan_scope);
        assert_eq!(check(&plan, self.context()), []);
        plan
    }

    pub fn blockers(&mut self, id: &str) -> Vec<String> {
        let blockers = self.plan().blocks.remove(&self.place_of(id));
        blockers.into_iter().flatten().map(|it| it.id).collect()
    }

    /// The subjects of the planned steps of one sort, in the order of their ids.
    pub fn planned(&mut self, action: Action) -> Vec<String> {
        subjects(&self.plan().steps, action)
    }

    /// Runs a plan and returns what it deleted. Each step must still be planned when its turn
    /// comes, and nothing may be left to plan afterwards.
    pub fn collect(&mut self) -> Vec<String> {
        let steps = self.plan().steps;
        let plan_scope = PlanScope::of(&steps, BTreeSet::new());
        for step in &steps {
            let again = self.plan_within(&plan_scope).steps;
            let is_ready = |it: &Step| it.key() == step.key() && it.after.is_empty();
            let is_change = matches!(step.action(), Action::Delete | Action::Release);
            let copied = |it: &Step| it.action() == Action::Snapshot && it.target == step.target;
            assert!(
                !is_change || again.iter().any(|it| is_ready(it) || copied(it)),
                "{step:?} in {again:?}"
            );
            self.perform(step, &plan_scope);
        }
        assert_eq!(self.plan().steps, []);
        subjects(&steps, Action::Delete)
    }

    fn perform(&mut self, step: &Step, plan_scope: &PlanScope) {
        let id = step.target.id.as_str();
        match &step.work {
            Work::Delete if self.resource(id).cluster.is_some() => {
                // A cluster goes slowly, and its new status must not stall the run.
                self.resource(id).state = State::Deleting;
                let again = self.plan_within(plan_scope).steps;
                assert!(
                    again.iter().any(|it| it.key() == step.key()),
                    "{id} dropped out"
                );
                self.destroy(id);
            }
            Work::Delete | Work::Await => _ = self.destroy(id),
            Work::Revoke(groups) => self.resource(id).links.retain(|link| {
                link.relation != Relation::RuleRefersTo || !groups.contains(&link.target)
            }),
            Work::Snapshot => {}
            Work::Release(_, owner) => _ = self.remove(owner.uid.as_str()),
        }
    }
}

fn subjects(steps: &[Step], action: Action) -> Vec<String> {
    let fitting = steps.iter().filter(|step| step.action() == action);
    let subjects: BTreeSet<_> = fitting.map(|step| step.key().2.to_owned()).collect();
    subjects.into_iter().collect()
}
