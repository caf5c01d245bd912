//! Remembers the disks that will outlive a stack's machines, since nothing ties them to it afterwards.
//!
//! The record serves reports only. Such a disk was set to be kept, and stays `unmanaged`.

use hashbrown::HashMap;
use serde::{Deserialize, Serialize};

use super::Ledger;
use crate::{
    Activity, Content, Inventory, Judgement, Kind, Relation, ResourceId, ResourceIndex, Scope,
    Verdict,
};

/// A disk that was seen on a machine.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct DiskRecord {
    /// Its kind.
    pub kind: Kind,
    /// Where it is.
    pub scope: Scope,
    /// The machine.
    pub machine: ResourceId,
}

impl Ledger {
    pub(super) fn note_disks(&mut self, inventory: &Inventory, judgement: &Judgement) {
        let judged = inventory.resources.iter().zip(&judgement.findings);
        let disks: HashMap<_, _> = judged
            .filter(|(it, _)| {
                it.content == Content::SnapshotFirst && it.activity == Activity::Active
            })
            .filter(|(_, it)| it.verdict == Verdict::Unmanaged && it.whole.is_none())
            .map(|(disk, _)| (disk.key(), disk))
            .collect();
        let all = ResourceIndex::zip(&inventory.resources);
        for (at, machine) in all.filter(|(_, it)| it.activity == Activity::Machine) {
            let stack = judgement.finding_of_whole(at).stack.as_ref();
            let Some(stack) = stack.filter(|it| !self.damaged.contains_key(*it)) else {
                continue;
            };
            let held = machine.linked(Relation::BlocksDeletionOf);
            for disk in held.filter_map(|id| disks.get(&(&machine.scope.account, id.as_str()))) {
                let record = DiskRecord {
                    kind: disk.kind.clone(),
                    scope: disk.scope.clone(),
                    machine: machine.id.clone(),
                };
                let known = &mut self.stack_mut(stack, judgement).disks;
                known.insert(disk.id.clone(), record);
            }
        }
    }
}
