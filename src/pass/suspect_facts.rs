//! Adds to a report the facts by which a person decides about suspects.

use unmoor_core::{StackId, Verdict};

use super::Pass;
use crate::engine::Assessment;
use crate::report::{FactsEntry, Report, StackEntry};

/// As many as the HTML report shows at first. Each costs seconds of CloudTrail's rate.
const MAX_STACKS: usize = 15;

/// The suspect stacks whose facts are read.
#[derive(Clone, Copy, Debug)]
pub enum FactsFor<'a> {
    /// None, which takes no call.
    Nothing,
    /// Those that this id or name stands for, or whose resources it does.
    Subject(&'a str),
    /// The first few in the report's order.
    MostPressing,
}

impl Pass {
    pub(super) async fn add_facts(
        &self,
        assessment: &Assessment,
        report: &mut Report,
        wanted: FactsFor<'_>,
    ) {
        let named: Option<Vec<&StackId>> = match wanted {
            FactsFor::Nothing => return,
            FactsFor::Subject(query) => Some(
                report
                    .find(query)
                    .iter()
                    .filter_map(|it| it.stack_id())
                    .collect(),
            ),
            FactsFor::MostPressing => None,
        };
        let is_wanted = |it: &&StackEntry| {
            it.resources.contains_key(&Verdict::Suspect)
                && named.as_ref().is_none_or(|all| all.contains(&&it.id))
        };
        let stacks = Vec::from_iter(report.stacks.iter().filter(is_wanted).take(MAX_STACKS));
        let ids = Vec::from_iter(stacks.iter().map(|it| it.id.clone()));
        let read = self.engine.suspect_details(assessment, &ids).await;
        let facts = stacks.into_iter().zip(&read);
        report.facts = facts
            .map(|(stack, read)| FactsEntry::of(assessment, stack, read))
            .collect();
    }
}
