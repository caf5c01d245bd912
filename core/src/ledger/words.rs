//! A person's word: approve, keep and lift.

use std::collections::{BTreeMap, BTreeSet};

use super::{Approval, Identities, Ledger, Word};
use crate::{Ground, Inventory, Judgement, StackId, Verdict};

impl Judgement {
    /// What a person's word for these stacks would bind to: their suspects as they are now.
    pub fn approvals(
        &self,
        inventory: &Inventory,
        stacks: &BTreeSet<StackId>,
        word: &Word,
    ) -> BTreeMap<StackId, Approval> {
        let approval = |id: &StackId| {
            let (mut resources, mut proven) = (Identities::new(), Identities::new());
            for &at in &self.stacks.get(id)?.members {
                let (resource, finding) = (&inventory.resources[at], &self.findings[at]);
                let shown = match (finding.verdict, finding.proof().map(|proof| &proof.ground)) {
                    (Verdict::Suspect, _) | (_, Some(Ground::Word(_))) => &mut resources,
                    (_, Some(_)) => &mut proven,
                    (_, None) => continue,
                };
                shown.insert(resource.id.clone(), resource.identity.clone());
            }
            let is_empty = resources.is_empty() && proven.is_empty();
            let word = word.clone();
            (!is_empty).then(|| {
                (
                    id.clone(),
                    Approval {
                        word,
                        resources,
                        proven,
                    },
                )
            })
        };
        stacks.iter().filter_map(approval).collect()
    }
}

impl Ledger {
    /// Records a person's word for some suspects.
    pub fn approve(&mut self, approvals: &BTreeMap<StackId, Approval>, judgement: &Judgement) {
        for (id, approval) in approvals {
            let stack = self.stack_mut(id, judgement);
            let mut approval = approval.clone();
            // A cluster that went on an earlier word still speaks for its debris.
            let earlier = stack
                .approval
                .take()
                .filter(|earlier| earlier.stands_at(approval.word.at));
            let is_gone_cluster = |id: &crate::ResourceId| {
                let cluster = stack
                    .resources
                    .get(id)
                    .and_then(|record| record.cluster.as_ref());
                cluster.is_some_and(|cluster| cluster.gone_at.is_some())
            };
            let resources = earlier.into_iter().flat_map(|earlier| earlier.resources);
            approval
                .resources
                .extend(resources.filter(|(id, _)| is_gone_cluster(id)));
            stack.approval = Some(approval);
        }
    }

    /// Keeps a resource or a stack, given by its id.
    pub fn keep(&mut self, id: &str, word: Word) {
        // An approval that was waiting must not spring back when the keep is lifted.
        for (stack_id, stack) in &mut self.stacks {
            if stack_id.as_str() == id {
                stack.approval = None;
            } else if let Some(approval) = &mut stack.approval {
                approval.resources.remove(id);
            }
        }
        self.header.keeps.insert(id.to_owned(), word);
    }

    /// Lifts a keep, and the retention that owners which are gone left on that resource or stack.
    /// What was held becomes suspect. Returns whether there was anything to lift.
    pub fn lift(&mut self, id: &str) -> bool {
        let mut lifted = self.header.keeps.remove(id).is_some();
        for (stack_id, stack) in &mut self.stacks {
            let gone = stack
                .owners
                .values()
                .filter(|record| record.gone_at.is_some());
            let keeps = gone
                .clone()
                .any(|record| record.owner.brakes.iter().any(|b| b.outlasts_owner()));
            let owners: Vec<_> = gone
                .map(|record| &record.owner.uid)
                .filter(|_| keeps)
                .collect();
            for (resource, record) in &mut stack.resources {
                if stack_id.as_str() == id || resource.as_str() == id {
                    for owner in &owners {
                        lifted |= record.lifted.insert((*owner).clone());
                    }
                }
            }
        }
        lifted
    }
}
