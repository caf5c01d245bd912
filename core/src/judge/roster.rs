//! Every owner, present or remembered, and what its history proves.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::accounts;
use crate::ledger::{Family, OwnerRecord, StackRecord};
use crate::{
    AccountId, ClusterUid, Doubt, Extent, Ground, Ledger, ObjectName, Observation, Owner,
    OwnerBrake, OwnerListing, Owners, Policy, Proof, Role, StackId, Uid,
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
        let (cluster, owners) = (listing.cluster.clone(), missing.cloned().collect());
        extra.witness(&OwnerListing::new(
            cluster,
            Extent::Partial,
            listing.read_at,
            owners,
        ));
    }
    // A dump must not undo a rescue that was seen in the cluster itself.
    let all = ledger.stacks.values().flat_map(|stack| &stack.owners);
    let rescued: HashSet<_> = all.filter(|(_, r)| r.rescued).map(|(uid, _)| uid).collect();
    for (uid, record) in extra
        .stacks
        .values_mut()
        .flat_map(|stack| &mut stack.owners)
    {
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
            // A dump and the cluster that it was taken from share their UIDs.
            let known = |uid: &Uid| !view.observed.contains(source) && enrolled.contains(uid);
            let records: Vec<_> = stack
                .owners
                .values()
                .filter(|r| !known(&r.owner.uid))
                .collect();
            for record in records {
                enrolled.insert(record.owner.uid.clone());
                roster.members.push(kin.member(id, record));
            }
        }
        for (place, member) in roster.members.iter().enumerate() {
            if let Some(cluster) = &member.owner().cluster {
                roster
                    .runners
                    .entry(&cluster.facts.name)
                    .or_default()
                    .push(place);
            }
        }
        accounts::infer(&mut roster.members, &seen.aws.resources);
        roster
    }
}

/// What this run sees of the management clusters.
struct View<'a> {
    observed: BTreeSet<&'a ClusterUid>,
    retired: &'a BTreeSet<ClusterUid>,
    listed: HashMap<&'a Uid, &'a Owner>,
}

impl<'a> View<'a> {
    fn new(seen: &'a Owners, policy: &'a Policy) -> Self {
        let owners = seen.listings.iter().flat_map(|listing| &listing.owners);
        Self {
            observed: seen
                .listings
                .iter()
                .map(|listing| &listing.cluster)
                .collect(),
            retired: &policy.retired_clusters,
            listed: owners.map(|owner| (&owner.uid, owner)).collect(),
        }
    }

    fn presence(&self, source: &ClusterUid, record: &OwnerRecord) -> Presence {
        let listed = self.listed.get(&record.owner.uid);
        if listed.is_some_and(|owner| owner.deleted_at.is_none()) {
            Presence::Live
        } else if !self.observed.contains(source) && !self.retired.contains(source) {
            Presence::Unobserved
        } else if record.gone_at.is_some() || !self.observed.contains(source) {
            Presence::Gone
        } else if record.owner.deleted_at.is_some() {
            Presence::Terminating
        } else {
            Presence::Live
        }
    }
}

/// The owners of one stack, as this run sees them.
struct Kin<'a, 'v> {
    stack: &'a StackRecord,
    source: &'a ClusterUid,
    view: &'v View<'a>,
    family: Family<'a>,
    /// The objects that something live under a live root asks for.
    wanted: HashMap<&'a ObjectName, &'a Owner>,
    /// A live claim whose composite is missing, and so may be any unknown ancestor.
    bereaved_root: Option<&'a Owner>,
}

impl<'a, 'v> Kin<'a, 'v> {
    fn new(stack: &'a StackRecord, source: &'a ClusterUid, view: &'v View<'a>) -> Self {
        let family = Family::new(&stack.owners);
        let is = |record: &OwnerRecord, presence| view.presence(source, record) == presence;
        let askers: Vec<_> = (stack.owners.values())
            .filter(|record| !record.owner.points_at.is_empty() && is(record, Presence::Live))
            .filter(|record| !family.line(record).any(|up| is(up, Presence::Terminating)))
            .map(|record| &record.owner)
            .collect();
        let exists = |object: &ObjectName| {
            (stack.owners.values()).any(|r| r.gone_at.is_none() && r.owner.object == *object)
        };
        let bereaved_root = askers.iter().copied().find(|asker| {
            let is_root = asker.role == Role::Group && asker.parent.is_none();
            is_root && matches!(&asker.points_at[..], [only] if !exists(only))
        });
        let pointers = askers
            .iter()
            .flat_map(|&asker| asker.points_at.iter().map(move |o| (o, asker)));
        Self {
            stack,
            source,
            view,
            wanted: pointers.collect(),
            bereaved_root,
            family,
        }
    }

    fn member(&self, stack: &'a StackId, record: &'a OwnerRecord) -> Member<'a> {
        let presence = self.view.presence(self.source, record);
        let listed = self.view.listed.get(&record.owner.uid);
        let brakes = self
            .family
            .brakes(record)
            .map(|(holder, brake)| (&holder.owner, brake));
        Member {
            record,
            source: self.source,
            stack,
            presence,
            holds_finalizer: listed.is_some_and(|owner| owner.finalizer.is_some()),
            brakes: brakes
                .filter(|(_, b)| presence != Presence::Gone || b.outlasts_owner())
                .collect(),
            account: record.owner.account.as_ref().or(record.matched_in.as_ref()),
            outcome: (presence != Presence::Live).then(|| self.outcome(record, presence)),
        }
    }

    fn outcome(&self, record: &'a OwnerRecord, presence: Presence) -> Result<Proof, Doubt> {
        let owner = record.owner.object.to_string();
        if presence == Presence::Unobserved {
            return Err(Doubt::Unobserved(owner));
        }
        if record.rescued {
            return Err(Doubt::Rescued(owner));
        }
        if let Some(asker) = self.still_wanted_by(record) {
            return Err(Doubt::StillWanted(asker.object.to_string()));
        }
        let key = format!("owner/{}", record.owner.uid);
        if let Some(at) = record.owner.deleted_at {
            let ground = if record.announced {
                Ground::Announced
            } else {
                Ground::OwnerDeleted
            };
            return Ok(Proof::new(ground(owner), at, key));
        }
        let root = record
            .doomed_by
            .as_ref()
            .and_then(|uid| self.stack.owners.get(uid));
        let gone_root = root.filter(|r| self.view.presence(self.source, r) == Presence::Gone);
        match gone_root.and_then(|root| Some((&root.owner.object, root.owner.deleted_at?))) {
            Some((root, at)) => {
                let root = root.to_string();
                Ok(Proof::new(Ground::RootDeleted { owner, root }, at, key))
            }
            None => Err(Doubt::Vanished(owner)),
        }
    }

    /// The live object that still asks for this owner or for a deleted ancestor of it. That is how
    /// an accidental prune looks.
    fn still_wanted_by(&self, start: &'a OwnerRecord) -> Option<&'a Owner> {
        let mut top = start;
        for record in self.family.line(start) {
            if self.view.presence(self.source, record) == Presence::Live {
                return None;
            }
            if let Some(asker) = self.wanted.get(&record.owner.object) {
                return Some(asker);
            }
            top = record;
        }
        let unknown = &top.owner.parent.as_ref()?.object;
        let other_root = self.bereaved_root.filter(|root| root.object != *unknown);
        self.wanted.get(unknown).copied().or(other_root)
    }
}
