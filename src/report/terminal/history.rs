//! The journal, for a person.

use unmoor_core::Outcome;

use super::Screen;
use super::page::{BAD, DIM, GOOD, NORMAL, Page};
use crate::report::History;
use crate::report::text::{short_id, time};

impl Screen {
    /// Each step with its time and evidence, under the stack and the person it belongs to.
    pub fn history(self, history: &History) -> String {
        let mut page = Page::new(self);
        let runs = history
            .steps
            .chunk_by(|a, b| (&a.stack_id, &a.step.by) == (&b.stack_id, &b.step.by));
        for run in runs {
            let first = &run[0];
            let account = &first.step.scope.account;
            page.heading(&format!(
                "{} in account {account}, by {}",
                first.stack, first.step.by
            ));
            for step in run.iter().map(|entry| &entry.step) {
                let (outcome, style) = match step.outcome {
                    Outcome::Done => ("done", GOOD),
                    Outcome::Planned => ("begun", NORMAL),
                    Outcome::Skipped => ("skipped", DIM),
                    Outcome::Failed => ("failed", BAD),
                };
                let label = format!("  {}  {outcome:9}", step.at.strftime("%Y-%m-%dT%H:%M:%SZ"));
                let title = format!(
                    "{} {} {}",
                    step.action,
                    step.kind,
                    short_id(step.resource.as_str())
                );
                page.item((&label, &style), &title, &NORMAL);
                let evidence = step.evidence.first().map(|note| &note.message);
                let repeats = step.repeats.map(|it| {
                    format!(
                        "It was tried {} times since {}.",
                        it.attempts,
                        time(it.first_at)
                    )
                });
                for detail in step.message.iter().chain(&repeats).chain(evidence) {
                    page.paragraph(label.len(), detail, &DIM);
                }
            }
        }
        if history.steps.is_empty() {
            page.paragraph(0, "The ledger records no such step.", &NORMAL);
        }
        page.finish()
    }
}
