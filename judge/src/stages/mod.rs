//! The stages of the judge, each of which decides one sort of resource.

pub(crate) mod by_owner;
pub(crate) mod clusters;
pub(crate) mod debris;
mod gone_clusters;
mod leak_facts;
mod leaked_interfaces;
pub(crate) mod made_for;
pub(crate) mod named_only;
pub(crate) mod parts;
pub(crate) mod running;
pub(crate) mod unmarked;

use unmoor_core::{Finding, Graph, ResourceIndex};

use crate::inputs::Inputs;

/// What one stage decided.
pub(crate) type Decided = Vec<(ResourceIndex, Finding)>;

/// What the stages so far have decided.
pub(crate) struct Findings(Vec<Option<Finding>>);

impl Findings {
    pub fn none(inputs: &Inputs) -> Self {
        Self(vec![None; inputs.graph.resources.len()])
    }

    pub fn extend(&mut self, decided: Decided) {
        for (index, finding) in decided {
            self.0[index] = Some(finding);
        }
    }

    pub fn get(&self, index: ResourceIndex) -> Option<&Finding> {
        self.0[index].as_ref()
    }

    /// The resources that are left for a later stage, without their parts.
    pub fn undecided(&self, graph: &Graph) -> impl Iterator<Item = ResourceIndex> {
        graph.wholes().filter(|&index| self.get(index).is_none())
    }

    pub fn into_complete(self) -> Vec<Finding> {
        let expected =
            "`unmarked` and `made_for` take every whole that is left, and `parts` all else";
        self.0.into_iter().map(|it| it.expect(expected)).collect()
    }
}
