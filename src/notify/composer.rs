//! Decides which notices a pass calls for, and words them.

use std::collections::{BTreeMap, BTreeSet};

use jiff::SignedDuration;
use unmoor_core::ledger::{JournalEntry, StackRecord};
use unmoor_core::{Action, Ledger, Outcome, ResourceId, StackId, Verdict};

use super::notice::{Notice, Topic, clip};
use super::sent::{self, Channel};
use crate::pass::Pass;
use crate::report::text::{count, short_id, some_of, time};
use crate::report::{MonthlyCost, Report, ResourceEntry, StackEntry};

/// An older deletion is history, and is not told to a webhook that was only just set up.
const MAX_DELETION_AGE: SignedDuration = SignedDuration::from_hours(24);

/// The most of a name or a reason that is quoted, which leaves an Event room for its command.
const MAX_QUOTE_BYTES: usize = 300;

/// Makes notices from a pass's report and the ledger.
pub(super) struct Composer<'a> {
    pass: &'a Pass,
    report: &'a Report,
    ledger: &'a Ledger,
    unattended: bool,
    /// What remains of each stack in the report.
    remaining: BTreeMap<&'a StackId, Vec<&'a ResourceEntry>>,
    /// Why each resource's step failed.
    failures: BTreeMap<&'a ResourceId, &'a str>,
    /// The resources whose steps a run that timed out did not finish.
    abandoned: BTreeSet<&'a ResourceId>,
}

impl<'a> Composer<'a> {
    pub fn new(pass: &'a Pass, report: &'a Report, ledger: &'a Ledger, unattended: bool) -> Self {
        let mut remaining: BTreeMap<_, Vec<_>> = report
            .stacks
            .iter()
            .map(|stack| (&stack.id, Vec::new()))
            .collect();
        for resource in report.remaining() {
            if let Some(left) = resource
                .stack_id
                .as_ref()
                .and_then(|id| remaining.get_mut(id))
            {
                left.push(resource);
            }
        }
        let failed = report
            .unfinished_steps()
            .filter(|step| step.outcome == Outcome::Failed);
        let failures = failed
            .map(|step| {
                (
                    &step.resource,
                    step.message.as_deref().unwrap_or("its step failed"),
                )
            })
            .collect();
        let abandoned = report.unfinished_steps().filter(|_| report.timed_out);
        Self {
            abandoned: abandoned.map(|step| &step.resource).collect(),
            pass,
            report,
            ledger,
            unattended,
            remaining,
            failures,
        }
    }

    /// The notices that this channel has not carried yet, the most urgent first.
    pub fn notices(&self, channel: Channel) -> Vec<Notice> {
        let stacks = self.report.stacks.iter();
        let findings = stacks.flat_map(|stack| {
            [
                self.found(stack, channel),
                self.suspect(stack),
                self.blocked(stack),
                self.timed_out(stack),
                self.hanging(stack, channel),
            ]
        });
        let collections = self
            .ledger
            .stacks
            .iter()
            .map(|(id, record)| self.collected(id, record, channel));
        let is_new = |notice: &Notice| {
            let mut records = notice
                .stacks
                .iter()
                .filter_map(|id| self.ledger.stacks.get(id));
            records.any(|record| !channel.has_sent(record, notice.topic, notice.stamp))
        };
        let mut notices: Vec<_> = findings
            .chain(collections)
            .flatten()
            .chain(self.refusals())
            .filter(is_new)
            .collect();
        notices.sort_by_key(|notice| notice.topic);
        notices
    }

    /// The stacks that were told of, and now have nothing left over.
    pub fn settled(&self) -> BTreeSet<StackId> {
        let notified = self
            .ledger
            .stacks
            .iter()
            .filter(|(_, record)| sent::has_findings(record));
        let settled =
            notified.filter(|(id, record)| self.has_none(id, record, Verdict::is_leftover));
        settled.map(|(id, _)| id.clone()).collect()
    }

    fn command(&self, name: &str, stack: &StackId) -> String {
        self.pass.advice.command(name, &[stack.as_str()])
    }

    fn left(&self, id: &StackId, fits: fn(Verdict) -> bool) -> Vec<&'a ResourceEntry> {
        let remaining = self.remaining.get(id).into_iter().flatten().copied();
        remaining
            .filter(|resource| fits(resource.verdict))
            .collect()
    }

    /// Whether a stack is known to have no such resource.
    fn has_none(&self, id: &StackId, record: &StackRecord, fits: fn(Verdict) -> bool) -> bool {
        match self.remaining.get(id) {
            Some(left) => left
                .iter()
                .all(|r| r.verdict != Verdict::Unknown && !fits(r.verdict)),
            None => record.finished_at.is_some(),
        }
    }

    fn found(&self, stack: &StackEntry, channel: Channel) -> Option<Notice> {
        let (id, record) = (&stack.id, self.ledger.stacks.get(&stack.id)?);
        let proven = self.left(id, Verdict::has_proof);
        let subject = describe(stack, &proven)?;
        let may_change = |resource: &&ResourceEntry| {
            self.pass.engine.policy.accounts.contains(&resource.account)
        };
        let Some(collectable) = proven
            .into_iter()
            .find(may_change)
            .filter(|_| self.unattended)
        else {
            let text = format!(
                "{subject} was left behind. {} To collect what is proven: `{}`",
                reason(&stack.reason),
                self.pass.advice.collect(id)
            );
            let is_warned = channel.has_sent(record, Topic::Due, record.first_reported);
            return (!is_warned).then(|| Notice::new(Topic::Found, vec![id.clone()], None, &text));
        };
        let notice = self
            .pass
            .engine
            .policy
            .rules_of(&collectable.account)
            .notice;
        let noticed = record.first_reported?.checked_add(notice).ok()?;
        let due = time(
            stack
                .collect_after
                .map_or(noticed, |after| after.max(noticed)),
        );
        let text = format!(
            "{subject} was left behind. {} It will be collected after {due}. To keep it: `{}`",
            reason(&stack.reason),
            self.command("keep", id)
        );
        Some(Notice::new(
            Topic::Due,
            vec![id.clone()],
            record.first_reported,
            &text,
        ))
    }

    fn suspect(&self, stack: &StackEntry) -> Option<Notice> {
        let id = &stack.id;
        let suspects = self.left(id, |verdict| verdict == Verdict::Suspect);
        let subject = describe(stack, &suspects)?;
        let why = reason(&suspects.first()?.evidence.first()?.message);
        let text = format!(
            "{subject} is suspect, and stays until a person decides. {why} For the evidence: `{}`",
            self.command("explain", id)
        );
        Some(Notice::new(Topic::Suspect, vec![id.clone()], None, &text))
    }

    /// A stack is blocked once a step of it fails, or all that is left of it is held.
    fn blocked(&self, stack: &StackEntry) -> Option<Notice> {
        let orphans = self.left(&stack.id, |verdict| verdict == Verdict::Orphaned);
        let subject = describe(stack, &orphans)?;
        let failed = orphans
            .iter()
            .find_map(|r| Some((&r.id, *self.failures.get(&r.id)?)));
        let why = match failed {
            Some((resource, failure)) => {
                reason(&format!("{}: {failure}", short_id(resource.as_str())))
            }
            None if orphans.iter().any(|orphan| orphan.blockers.is_empty()) => return None,
            None => reason(&orphans.first()?.blockers.first()?.reason),
        };
        let text = format!(
            "{subject} is blocked. {why} For what to do: `{}`",
            self.command("explain", &stack.id)
        );
        Some(Notice::new(
            Topic::Blocked,
            vec![stack.id.clone()],
            None,
            &text,
        ))
    }

    fn timed_out(&self, stack: &StackEntry) -> Option<Notice> {
        let mut orphans = self.left(&stack.id, |verdict| verdict == Verdict::Orphaned);
        orphans.retain(|orphan| self.abandoned.contains(&orphan.id));
        let text = format!(
            "{} is not yet collected, because --timeout ran out. The next run goes on from there.",
            describe(stack, &orphans)?
        );
        Some(Notice::new(
            Topic::TimedOut,
            vec![stack.id.clone()],
            None,
            &text,
        ))
    }

    /// It is told again only of an owner that was deleted later. Owners that a run has just made
    /// way for get until the next pass.
    fn hanging(&self, stack: &StackEntry, channel: Channel) -> Option<Notice> {
        stack.hanging.first()?;
        let (id, record) = (&stack.id, self.ledger.stacks.get(&stack.id)?);
        let owners = self.report.hanging().filter(|it| it.stack_id == *id);
        let latest = owners.max_by_key(|it| it.since)?;
        let stamp = Some(latest.since.unwrap_or_default());
        let mut steps = self.report.steps.iter();
        let is_new = stamp > channel.last_sent(record, Topic::Hanging)
            && self.has_none(id, record, Verdict::is_leftover)
            && !steps.any(|it| it.stack == stack.name && it.outcome == Outcome::Done);
        let text = format!(
            "Stack {} has {}. {} For what to do: `{}`",
            clip(&stack.name, MAX_QUOTE_BYTES),
            count(stack.hanging.len(), "hanging owner"),
            reason(&format!("{}: {}", latest.owner, latest.note.message)),
            self.command("explain", id)
        );
        is_new.then(|| Notice::new(Topic::Hanging, vec![id.clone()], stamp, &text))
    }

    /// This comes from the journal, since a stack that is gone is in no later report.
    fn collected(&self, id: &StackId, record: &StackRecord, channel: Channel) -> Option<Notice> {
        let notified = channel.last_sent(record, Topic::Collected);
        let is_new = |entry: &&JournalEntry| {
            (entry.action, entry.outcome) == (Action::Delete, Outcome::Done)
                && Some(entry.at) > notified
                && self.report.observed_at.duration_since(entry.at) < MAX_DELETION_AGE
                && self
                    .report
                    .coverage
                    .accounts
                    .contains_key(&entry.scope.account)
        };
        let deletions: Vec<_> = record.journal.iter().filter(is_new).collect();
        let last = deletions.iter().map(|entry| entry.at).max()?;
        let accounts: BTreeSet<_> = deletions.iter().map(|entry| &entry.scope.account).collect();
        let text = format!(
            "Stack {} was collected: {} deleted in {}. For the record: `{}`",
            clip(&record.name, MAX_QUOTE_BYTES),
            count(deletions.len(), "resource"),
            some_of(accounts),
            self.command("history", id),
        );
        let is_finished = self.has_none(id, record, Verdict::has_proof);
        is_finished.then(|| Notice::new(Topic::Collected, vec![id.clone()], Some(last), &text))
    }

    fn refusals(&self) -> impl Iterator<Item = Notice> {
        let caps = self
            .report
            .refusals
            .iter()
            .filter(|refusal| refusal.note.code == "cap");
        caps.map(|refusal| {
            let is_refused = |r: &&ResourceEntry| {
                r.verdict == Verdict::Orphaned && Some(&r.account) == refusal.account.as_ref()
            };
            let stacks = self
                .remaining
                .iter()
                .filter(|(_, left)| left.iter().any(is_refused));
            let text = format!("A cap refused the run: {}", refusal.sentence());
            Notice::new(
                Topic::Refused,
                stacks.map(|(id, _)| (*id).clone()).collect(),
                None,
                &text,
            )
        })
    }
}

/// The stack with the share of it that a notice is about, if there is any.
fn describe(stack: &StackEntry, resources: &[&ResourceEntry]) -> Option<String> {
    resources.first()?;
    let accounts: BTreeSet<_> = resources.iter().map(|resource| &resource.account).collect();
    Some(format!(
        "Stack {} ({} in {}, {})",
        clip(&stack.name, MAX_QUOTE_BYTES),
        count(resources.len(), "resource"),
        some_of(accounts),
        MonthlyCost::of(resources.iter().copied()),
    ))
}

fn reason(text: &str) -> String {
    format!(
        "Reason: {}.",
        clip(text.trim_end_matches('.'), MAX_QUOTE_BYTES)
    )
}
