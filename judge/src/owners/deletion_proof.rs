//! What the history of an owner and of its ancestors proves.

use hashbrown::HashMap;

use super::known::{KnownOwner, Presence};
use super::listings::Listings;
use unmoor_core::ledger::{OwnerRecord, OwnerTree, StackRecord};
use unmoor_core::{
    ClusterUid, Doubt, ObjectName, Owner, OwnerRole, Proof, ProofKind, StackId, Unread,
};

/// The owners of one stack, as this run sees them.
pub(crate) struct StackOwners<'a, 'v> {
    stack: &'a StackRecord,
    source: &'a ClusterUid,
    listings: &'v Listings<'a>,
    tree: OwnerTree<'a>,
    /// The objects that something live under a live root asks for.
    wanted: HashMap<&'a ObjectName, &'a Owner>,
    /// A live Crossplane claim that still points at its composite.
    crossplane_claim: Option<&'a Owner>,
    /// Whether that composite is missing, and so may be any unknown ancestor.
    lacks_composite: bool,
}

impl<'a, 'v> StackOwners<'a, 'v> {
    pub fn new(stack: &'a StackRecord, source: &'a ClusterUid, listings: &'v Listings<'a>) -> Self {
        let tree = OwnerTree::new(&stack.owners);
        let is = |record: &OwnerRecord, presence| listings.presence(source, record) == presence;
        let records = || stack.owners.values();
        let askers: Vec<_> = records()
            .filter(|record| !record.owner.points_at.is_empty() && is(record, Presence::Live))
            .filter(|record| {
                !tree
                    .ancestry(record)
                    .any(|up| is(up, Presence::Terminating))
            })
            .map(|record| &*record.owner)
            .collect();
        let existing = |object: &ObjectName| {
            let record = records().find(|r| r.gone_at.is_none() && r.owner.object == *object);
            record.map(|record| record.owner.role)
        };
        let crossplane_claim = askers.iter().find_map(|&asker| match &asker.points_at[..] {
            [only] if asker.role == OwnerRole::Parent && asker.parent.is_none() => {
                match existing(only) {
                    None => Some((asker, true)),
                    Some(role) => (role == OwnerRole::Parent).then_some((asker, false)),
                }
            }
            _ => None,
        });
        let pointers = |&asker: &&'a Owner| asker.points_at.iter().map(move |to| (to, asker));
        Self {
            stack,
            source,
            listings,
            wanted: askers.iter().flat_map(pointers).collect(),
            crossplane_claim: crossplane_claim.map(|(crossplane_claim, _)| crossplane_claim),
            lacks_composite: crossplane_claim.is_some_and(|(_, lacks)| lacks),
            tree,
        }
    }

    pub fn describe(&self, stack: &'a StackId, record: &'a OwnerRecord) -> KnownOwner<'a> {
        let unread = self.listings.unread(self.source, record);
        let presence = match unread {
            Some(Unread::NotInDump(_)) => Presence::Unobserved,
            _ => self.listings.presence(self.source, record),
        };
        let listed = self.listings.listed(record);
        let deletion = || match unread {
            Some(_) => Err(Doubt::Unobserved(record.owner.object.to_string())),
            None => self.proof(record, presence),
        };
        let recorded = self.tree.brakes(record);
        // The listing's brakes count too, since a dump is never recorded and may be newer.
        let shown = listed
            .into_iter()
            .flat_map(|owner| owner.brakes.iter().map(move |b| (owner, b)));
        let brakes = recorded.map(|(holder, b)| (&*holder.owner, b)).chain(shown);
        KnownOwner {
            record,
            source: self.source,
            stack,
            presence,
            holds_finalizer: listed.is_some_and(|owner| owner.finalizer.is_some()),
            brakes: brakes
                .filter(|(_, b)| presence != Presence::Gone || b.outlasts_owner())
                .collect(),
            account: record.owner.account.as_ref().or(record.matched_in.as_ref()),
            deletion: (presence != Presence::Live).then(deletion),
            awaits_replay: matches!(
                self.doubt_of_last_state(record),
                Some(Doubt::LastStateUnread(_))
            ),
            unread,
        }
    }

    /// What the end of an owner that is not live proves. The first doubt that fits decides.
    fn proof(&self, record: &'a OwnerRecord, presence: Presence) -> Result<Proof, Doubt> {
        let owner = record.owner.object.to_string();
        if presence == Presence::Unobserved {
            return Err(Doubt::Unobserved(owner));
        }
        if let Some(at) = self.listings.everything_of_since(self.source, record) {
            let key = format!("everything-of/{}", record.owner.uid);
            return Ok(Proof::new(ProofKind::EverythingOf(owner), at, key));
        }
        if record.braked_while_deleting {
            return Err(Doubt::Rescued(owner));
        }
        if record.lost_finalizer {
            return Err(Doubt::LostFinalizer(owner));
        }
        if let Some(asker) = self.still_wanted_by(record) {
            return Err(Doubt::StillWanted(asker.object.to_string()));
        }
        if let Some(doubt) = self.doubt_of_last_state(record) {
            return Err(doubt);
        }
        let key = format!("owner/{}", record.owner.uid);
        if let Some(at) = record.owner.deleted_at {
            let kind = if record.known_from_event {
                ProofKind::DeletionEvent
            } else {
                ProofKind::OwnerDeleted
            };
            return Ok(Proof::new(kind(owner), at, key));
        }
        let deleting_root = record.deleting_root.as_ref();
        let root = deleting_root.and_then(|uid| self.stack.owners.get(uid));
        let gone_root = root.filter(|r| self.listings.presence(self.source, r) == Presence::Gone);
        match gone_root.and_then(|root| Some((&root.owner.object, root.owner.deleted_at?))) {
            Some((root, at)) => {
                let root = root.to_string();
                Ok(Proof::new(ProofKind::RootDeleted { owner, root }, at, key))
            }
            None => Err(Doubt::Vanished(owner)),
        }
    }

    /// Set if an owner that is no longer there may have been switched to Orphan before it went.
    fn doubt_of_last_state(&self, record: &OwnerRecord) -> Option<Doubt> {
        let is_retired = !self.listings.observes(self.source);
        let exists = record.gone_at.is_none() && self.listings.listed(record).is_some();
        if is_retired || exists || record.last_state.known {
            return None;
        }
        let owner = record.owner.object.to_string();
        if record.gone_at.is_none() || record.missing().is_some() {
            return Some(Doubt::LastStateUnread(owner));
        }
        match record.owner.deleted_at {
            _ if record.known_from_event => None,
            Some(at) => Some(Doubt::LastStateLost(owner, at)),
            None => Some(Doubt::Vanished(owner)),
        }
    }

    /// The live object that still asks for this owner or for a deleted ancestor of it. That is how
    /// an accidental prune looks.
    fn still_wanted_by(&self, start: &'a OwnerRecord) -> Option<&'a Owner> {
        let mut top = start;
        for record in self.tree.ancestry(start) {
            if self.listings.presence(self.source, record) == Presence::Live {
                return record.owner.asks_for_dependents.then_some(&*record.owner);
            }
            if let Some(asker) = self.wanted.get(&record.owner.object) {
                return Some(asker);
            }
            top = record;
        }
        let Some(unknown) = top.owner.parent.as_ref().map(|parent| &parent.object) else {
            // It may be known only from an Event, which names no parent, and so be that claim's.
            return self.crossplane_claim.filter(|_| top.known_from_event);
        };
        let crossplane_claim = self
            .crossplane_claim
            .filter(|c| self.lacks_composite && c.object != *unknown);
        self.wanted.get(unknown).copied().or(crossplane_claim)
    }
}
