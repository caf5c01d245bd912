//! Every owner, present or remembered.

use hashbrown::{HashMap, HashSet};

use super::accounts;
use super::kin::{Kin, View};
use crate::ledger::{OwnerRecord, StackRecord};
use crate::{
    AccountId, ClusterUid, Doubt, Extent, Ledger, Observation, Owner, OwnerBrake, OwnerListing,
    Owners, Policy, Proof, StackId,
};

/// Where an owner is now.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Presence {
    /// It exists and has no `deletionTimestamp` of its own.
    Live,
    /// It hangs on a finalizer.
    Terminating,
    Gone,
    /// Its management cluster is not being read.
    Unobserved,
}

/// One owner.
pub(super) struct Member<'a> {
    pub record: &'a OwnerRecord,
    pub source: &'a ClusterUid,
    pub stack: &'a StackId,
    pub presence: Presence,
    /// Whether it holds its controller's finalizer now.
    pub holds_finalizer: bool,
    /// The brakes in force on it, each with the object that has it.
    pub brakes: Vec<(&'a Owner, &'a OwnerBrake)>,
    /// Its account, where it or a match tells.
    pub account: Option<&'a AccountId>,
    /// What its deletion proves. A live owner has none.
    pub outcome: Option<Result<Proof, Doubt>>,
}

impl<'a> Member<'a> {
    pub fn owner(&self) -> &'a Owner {
        &self.record.owner
    }

    pub fn is_live(&self) -> bool {
        self.presence == Presence::Live
    }

    pub fn exists(&self) -> bool {
        matches!(self.presence, Presence::Live | Presence::Terminating)
    }

    pub fn name(&self) -> String {
        self.owner().object.to_string()
    }
}

pub(super) struct Roster<'a> {
    pub members: Vec<Member<'a>>,
    pub stacks: HashMap<&'a StackId, &'a StackRecord>,
    /// The members that run a cluster, by its name.
    pub runners: HashMap<&'a str, Vec<usize>>,
}

/// A ledger of the observed owners that the real one lacks, such as those of a dump.
pub(super) fn unrecorded(seen: &Owners, ledger: &Ledger) -> Ledger {
    let mut extra = Ledger::default();
    for listing in &seen.listings {
        let stacks = ledger.stacks.values();
        let ours = stacks.filter(|stack| stack.source.as_ref() == Some(&listing.cluster));
        let recorded: HashSet<_> = ours.flat_map(|stack| stack.owners.keys()).collect();
        let missing = listing.owners.iter().filter(|o| !recorded.contains(&o.uid));
        let cluster = listing.cluster.clone();
        extra.witness(&OwnerListing {
            owners: missing.cloned().collect(),
            ..OwnerListing::new(cluster, Extent::Partial, listing.read_at, Vec::new())
        });
    }
    // A dump must not undo a rescue that was seen in the cluster itself.
    let all = ledger.stacks.values().flat_map(|stack| &stack.owners);
    let rescued: HashSet<_> = all.filter(|(_, r)| r.rescued).map(|(uid, _)| uid).collect();
    for (uid, record) in extra.stacks.values_mut().flat_map(|s| &mut s.owners) {
        record.rescued |= rescued.contains(uid);
    }
    extra
}

impl<'a> Roster<'a> {
    pub fn new(
        seen: &'a Observation,
        ledger: &'a Ledger,
        unrecorded: &'a Ledger,
        policy: &'a Policy,
    ) -> Self {
        let view = View::new(&seen.kubernetes, policy);
        let mut roster = Self {
            members: Vec::new(),
            stacks: HashMap::new(),
            runners: HashMap::new(),
        };
        let mut enrolled = HashSet::new();
        for (id, stack) in unrecorded.stacks.iter().chain(&ledger.stacks) {
            let Some(source) = &stack.source else {
                continue;
            };
            roster.stacks.insert(id, stack);
            let kin = Kin::new(stack, source, &view);
            for (uid, record) in &stack.owners {
                // A dump and the cluster that it was taken from share their UIDs.
                if enrolled.insert(uid) || view.observes(source) {
                    roster.enrol(kin.member(id, record));
                }
            }
        }
        accounts::infer(&mut roster.members, &seen.aws.resources);
        roster
    }

    fn enrol(&mut self, member: Member<'a>) {
        if let Some(cluster) = &member.owner().cluster {
            let runners = self.runners.entry(&cluster.facts.name).or_default();
            runners.push(self.members.len());
        }
        self.members.push(member);
    }
}
