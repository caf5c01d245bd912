//! What remains, hangs or is unfinished in a report. Exit statuses, notices and views go by these.

use std::collections::{BTreeMap, BTreeSet};

use unmoor_core::{Evidence, Outcome, Verdict};

use super::{OwnerEntry, Report, ResourceEntry, StepEntry};

impl Report {
    /// The resources that this run did not delete.
    pub fn remaining(&self) -> impl Iterator<Item = &ResourceEntry> {
        self.resources.iter().filter(|resource| !resource.collected)
    }

    /// The owners of any kind whose deletion does not end.
    pub fn hanging(&self) -> impl Iterator<Item = &OwnerEntry> {
        self.owners.iter().filter(|owner| owner.hangs)
    }

    /// Whether anything is orphaned or hangs or, with `suspects`, may have been left behind.
    pub fn has_findings(&self, suspects: bool) -> bool {
        let has = |verdict| self.remaining().any(|it| it.verdict == verdict);
        let is_unsure = has(Verdict::Suspect) || self.unconfirmed.iter().any(|it| it.suspect);
        has(Verdict::Orphaned) || self.hanging().next().is_some() || (suspects && is_unsure)
    }

    /// The orphans that remain for another cause than a notice period, their own or their blockers'.
    pub fn overdue_orphans(&self) -> impl Iterator<Item = &ResourceEntry> {
        let orphans = || {
            self.remaining()
                .filter(|it| it.verdict == Verdict::Orphaned)
        };
        let planned: BTreeSet<_> = self.steps.iter().map(|step| &step.resource).collect();
        let is_postponed = |it: &&ResourceEntry| {
            let stack = it.stack_id.as_ref();
            stack.is_some_and(|id| self.postponed.contains_key(id)) && !planned.contains(&it.id)
        };
        let postponed = orphans().filter(is_postponed);
        let waiting: BTreeSet<_> = postponed.map(|it| it.id.as_str()).collect();
        orphans().filter(move |it| {
            let mut blockers = it.blocked_by.iter();
            let is_behind = blockers.len() > 0 && blockers.all(|id| waiting.contains(id.as_str()));
            !is_behind && !waiting.contains(it.id.as_str())
        })
    }

    /// The remaining resources that belong to a stack, or that its machines and clusters leave.
    pub fn remaining_in_stacks(&self) -> impl Iterator<Item = &ResourceEntry> {
        self.remaining().filter(|it| {
            let mut codes = it.evidence.iter().map(|note| &*note.code);
            it.verdict != Verdict::Unmanaged || codes.any(|it| Evidence::LEFT_BY_JOB.contains(&it))
        })
    }

    /// The steps that are not done, unless a later pass made up for them.
    pub fn unfinished_steps(&self) -> impl Iterator<Item = &StepEntry> {
        let collected = self.resources.iter().filter(|r| r.collected);
        let collected: BTreeSet<_> = collected.map(|r| &r.id).collect();
        let done = self
            .steps
            .iter()
            .filter(|step| step.outcome == Outcome::Done);
        let done: BTreeSet<_> = done.map(|step| (step.action, &step.resource)).collect();
        self.steps.iter().filter(move |step| {
            !collected.contains(&step.resource) && !done.contains(&(step.action, &step.resource))
        })
    }

    /// How many of the remaining resources have each verdict.
    pub(super) fn counts(&self) -> BTreeMap<Verdict, usize> {
        let mut counts = BTreeMap::new();
        for resource in self.remaining() {
            *counts.entry(resource.verdict).or_default() += 1;
        }
        counts
    }
}
