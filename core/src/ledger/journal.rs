//! Adds to a journal, and completes that of a run that ended before it knew what came of its calls.

use hashbrown::HashMap;
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{JournalEntry, Ledger, StackRecord};
use crate::{Action, Inventory, Outcome, ResourceKey};

const FOUND_GONE: &str = "the run ended before it knew the outcome; a later pass found it gone";

/// How often a step was tried in vain.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(!deny_unknown_fields)]
pub struct Repeats {
    /// The number of attempts, the first included.
    pub attempts: u32,
    /// When the first began.
    pub first_at: Timestamp,
}

impl JournalEntry {
    pub(super) fn is_same_step(&self, other: &Self) -> bool {
        (self.action, &self.resource, &self.scope) == (other.action, &other.resource, &other.scope)
    }

    /// Whether it has ended without doing its job.
    fn was_unsuccessful(&self) -> bool {
        self.outcome != Outcome::Done && self.message.is_some()
    }

    fn attempts(&self) -> Repeats {
        self.repeats.unwrap_or(Repeats {
            attempts: 1,
            first_at: self.at,
        })
    }
}

impl StackRecord {
    /// Adds an attempt to the journal, or replaces its earlier state. One that was in vain like the
    /// one before is only counted, so that a step which always fails does not fill the record.
    pub fn note_attempt(&mut self, attempt: &JournalEntry) {
        let settings = attempt
            .was_unsuccessful()
            .then(|| self.last_settings(attempt).cloned())
            .flatten();
        let journal = &mut self.journal;
        let is_it = |old: &JournalEntry| old.at == attempt.at && old.is_same_step(attempt);
        let place = journal.iter().rposition(is_it).unwrap_or_else(|| {
            journal.push(attempt.clone());
            journal.len() - 1
        });
        // A write is redone after a conflict, and has counted it already.
        if journal[place].repeats.is_some() {
            return;
        }
        journal[place] = JournalEntry {
            settings: journal[place].settings.take(),
            ..attempt.clone()
        };
        let before = journal[..place]
            .iter_mut()
            .rfind(|it| it.is_same_step(attempt));
        if let Some(before) = before
            && before.outcome == attempt.outcome
            && before.was_unsuccessful()
            && attempt.was_unsuccessful()
        {
            let mut repeats = before.attempts();
            repeats.attempts = repeats.attempts.saturating_add(1);
            (before.at, before.repeats) = (attempt.at, Some(repeats));
            before.by.clone_from(&attempt.by);
            before.message.clone_from(&attempt.message);
            // It has the attempt's time now, and so must have the last settings.
            before.settings = settings.or(before.settings.take());
            journal.remove(place);
        }
    }

    /// Drops the entries that another counts already, as a merge with an earlier copy brings them.
    pub(super) fn drop_counted_attempts(&mut self) {
        let counters = self.journal.iter().filter(|it| it.repeats.is_some());
        let counters: Vec<_> = counters.cloned().collect();
        self.journal.retain(|entry| {
            let own = entry.attempts();
            !counters.iter().any(|counter| {
                let all = counter.attempts();
                counter.is_same_step(entry)
                    && all.first_at == own.first_at
                    && all.attempts > own.attempts
            })
        });
    }
}

impl Ledger {
    /// Marks as done the last attempt to delete each resource that is now confirmed absent, if its
    /// outcome is open. An attempt that was repeated stays open, since it did not do the job.
    pub fn settle_journals(&mut self, inventory: &Inventory) {
        let entries = self.stacks.values_mut().flat_map(|it| &mut it.journal);
        let mut deletions: Vec<_> = entries.filter(|it| it.action == Action::Delete).collect();
        deletions.sort_by_key(|entry| entry.at);
        let mut last: HashMap<_, &mut JournalEntry> = deletions
            .into_iter()
            .map(|entry| {
                (
                    ResourceKey::new(&entry.scope.account, &entry.resource),
                    entry,
                )
            })
            .collect();
        for resource in &inventory.resources {
            last.remove(&resource.key());
        }
        for entry in last.into_values() {
            if entry.outcome == Outcome::Planned && inventory.has_listed(&entry.scope, &entry.kind)
            {
                (entry.outcome, entry.message) = (Outcome::Done, Some(FOUND_GONE.to_owned()));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Kind, Resource, Scope};

    #[test]
    fn only_the_last_attempt_on_a_resource_that_is_confirmed_absent_is_settled() {
        let scope = Scope {
            account: "1".into(),
            region: None,
        };
        let (listed, unread) = (Kind::new("iam:role"), Kind::new("iam:policy"));
        let attempts = [
            ("gone", &listed),
            ("gone", &listed),
            ("present", &listed),
            ("unread", &unread),
        ];
        let begun = |((id, kind), second): ((&str, &Kind), i64)| JournalEntry {
            at: Timestamp::from_second(second).unwrap(),
            by: "operator".into(),
            action: Action::Delete,
            resource: id.into(),
            kind: kind.clone(),
            scope: scope.clone(),
            outcome: Outcome::Planned,
            message: None,
            evidence: Vec::new(),
            repeats: None,
            monthly_cost_usd: None,
            settings: None,
        };
        let mut ledger = Ledger::default();
        let stack = ledger.stacks.entry("s".into()).or_default();
        stack
            .journal
            .extend(attempts.into_iter().zip(0..).map(begun));
        ledger.settle_journals(&Inventory {
            resources: vec![Resource::new(listed.clone(), "present", scope.clone())],
            listed: [(scope, [listed].into())].into(),
            ..Inventory::default()
        });
        let journal = &ledger.stacks["s"].journal;
        let done: Vec<_> = journal
            .iter()
            .map(|it| it.outcome == Outcome::Done)
            .collect();
        assert_eq!(done, [false, true, false, false]);
    }
}
