//! Records a whole listing a few stacks at a time, so that the ledger is never in memory beside it.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::{Mutex, PoisonError};

use unmoor_core::replay::Missing;
use unmoor_core::{Completeness, Ledger, OwnerListing, StackId, Uid};

use crate::ledger::{Error, Store, ignore_damaged_records};

/// Enough to keep every connection to the API server busy.
const STACKS_PER_CHUNK: usize = 16;

/// A whole listing, and how much of it is written. In the end it has had the effect of
/// [`Ledger::record_owners`]. After a write that fails or is dropped, it goes on from where it was.
///
/// It first reconciles the stored stacks, and only then adds the owners that none of them has: an owner
/// that has changed its stack must take its history with it.
pub(super) struct ListingWriter {
    listing: OwnerListing,
    /// The stack of each listed owner.
    stack_of: HashMap<Uid, StackId>,
    /// The stacks whose records may still differ from the listing, with their owners' indices in it.
    unwritten: BTreeMap<StackId, Vec<usize>>,
    /// The stored stacks that have yet to be compared with the listing, once the store has named them.
    unreconciled: BTreeSet<StackId>,
    has_begun: bool,
    /// The recorded owners that are gone, and whose last state is yet to be replayed.
    missing: Vec<Missing>,
}

impl ListingWriter {
    pub fn new(listing: OwnerListing) -> Self {
        let mut by_key: HashMap<_, Vec<usize>> = HashMap::new();
        for (index, owner) in listing.owners.iter().enumerate() {
            by_key.entry(&owner.stack.key).or_default().push(index);
        }
        let (mut stack_of, mut unwritten) = (HashMap::new(), BTreeMap::new());
        for indices in by_key.into_values() {
            // The owners of a stack share one copy of its id.
            let id = listing.owners[indices[0]].stack.id(&listing.cluster);
            stack_of.extend(
                indices
                    .iter()
                    .map(|&at| (listing.owners[at].uid.clone(), id.clone())),
            );
            unwritten.insert(id, indices);
        }
        Self {
            listing,
            stack_of,
            unwritten,
            unreconciled: BTreeSet::new(),
            has_begun: false,
            missing: Vec::new(),
        }
    }

    pub fn listing(&self) -> &OwnerListing {
        &self.listing
    }

    pub fn stack_of(&self) -> &HashMap<Uid, StackId> {
        &self.stack_of
    }

    pub fn into_missing(self) -> Vec<Missing> {
        self.missing
    }

    /// Whether the listing has nothing more to say of this stack, so that later changes may follow.
    pub fn has_written(&self, id: &StackId) -> bool {
        self.has_begun && !self.unreconciled.contains(id) && !self.unwritten.contains_key(id)
    }

    /// Writes a little more, and says whether that was the last.
    pub async fn write_next(&mut self, store: &dyn Store) -> Result<bool, Error> {
        if !self.has_begun {
            let Some(stored) = store.separate_stacks().await? else {
                self.missing = self
                    .write_whole(store, |it| it.record_owners(&self.listing))
                    .await?;
                return Ok(true);
            };
            (self.unreconciled, self.has_begun) = (stored, true);
            return Ok(false);
        }
        let pending = self.unreconciled.iter().chain(self.unwritten.keys());
        let chunk: BTreeSet<_> = pending.take(STACKS_PER_CHUNK).cloned().collect();
        match chunk.is_empty() {
            true => self.mark_complete(store).await.map(|()| true),
            false => self.write_stacks(store, &chunk).await.map(|()| false),
        }
    }

    /// Writes as much of these stacks as can be written yet.
    pub async fn write_stacks(
        &mut self,
        store: &dyn Store,
        ids: &BTreeSet<StackId>,
    ) -> Result<(), Error> {
        while let Some(chunk) = chunk_of(ids, |id| self.unreconciled.contains(id)) {
            self.reconcile(store, &chunk).await?;
        }
        while self.has_begun
            && self.unreconciled.is_empty()
            && let Some(chunk) = chunk_of(ids, |id| self.unwritten.contains_key(id))
        {
            let part = self.part(Completeness::Partial, self.indices(&chunk));
            let change = |ledger: &mut Ledger| ledger.record_owners(&part);
            ignore_damaged_records(store.update_stacks(&chunk, &change).await)?;
            self.unwritten.retain(|id, _| !chunk.contains(id));
        }
        Ok(())
    }

    /// Brings the owners that these stacks have on record up to date.
    async fn reconcile(&mut self, store: &dyn Store, ids: &BTreeSet<StackId>) -> Result<(), Error> {
        let outcome = Mutex::new(None);
        let change = |ledger: &mut Ledger| {
            *outcome.lock().unwrap_or_else(PoisonError::into_inner) =
                self.reconcile_in(ledger, ids);
        };
        ignore_damaged_records(store.update_stacks(ids, &change).await)?;
        let Some((lacking, missing)) = outcome.into_inner().unwrap_or_else(PoisonError::into_inner)
        else {
            return self.write_rest(store).await;
        };
        self.missing.extend(missing);
        for id in ids {
            self.unreconciled.remove(id);
            if !lacking.contains(id) {
                self.unwritten.remove(id);
            }
        }
        Ok(())
    }

    /// Gives the stacks that still lack listed owners, and the owners that are missing from the
    /// listing. It does nothing if an owner has moved out of a stack.
    fn reconcile_in(
        &self,
        ledger: &mut Ledger,
        ids: &BTreeSet<StackId>,
    ) -> Option<(BTreeSet<StackId>, Vec<Missing>)> {
        let (mut recorded, mut lacking) = (Vec::new(), BTreeSet::new());
        for id in ids {
            let owners = ledger.stacks.get(id).map(|stack| &stack.owners);
            let uids = owners.into_iter().flat_map(|owners| owners.keys());
            if uids
                .filter_map(|uid| self.stack_of.get(uid))
                .any(|stack_id| stack_id != id)
            {
                return None;
            }
            for &index in self.unwritten.get(id).into_iter().flatten() {
                match owners.is_some_and(|it| it.contains_key(&self.listing.owners[index].uid)) {
                    true => recorded.push(index),
                    false => _ = lacking.insert(id.clone()),
                }
            }
        }
        let missing = witness_within(ledger, ids, &self.part(Completeness::Whole, recorded));
        Some((lacking, missing))
    }

    /// Writes all that is left at once, which moves an owner's record from one stack to another.
    async fn write_rest(&mut self, store: &dyn Store) -> Result<(), Error> {
        let rest = self.unreconciled.iter().chain(self.unwritten.keys());
        let rest: BTreeSet<_> = rest.cloned().collect();
        let part = self.part(Completeness::Whole, self.indices(&rest));
        let change = |ledger: &mut Ledger| _ = witness_within(ledger, &rest, &part);
        self.missing = self.write_whole(store, change).await?;
        self.unreconciled.clear();
        self.unwritten.clear();
        Ok(())
    }

    /// Applies a change to the whole ledger, and gives the owners that are then missing.
    async fn write_whole(
        &self,
        store: &dyn Store,
        change: impl Fn(&mut Ledger) + Send + Sync,
    ) -> Result<Vec<Missing>, Error> {
        let missing = Mutex::new(Vec::new());
        let change = |ledger: &mut Ledger| {
            change(ledger);
            let found = ledger.missing(&self.listing.cluster);
            *missing.lock().unwrap_or_else(PoisonError::into_inner) = found;
        };
        ignore_damaged_records(store.update(&change).await)?;
        Ok(missing.into_inner().unwrap_or_else(PoisonError::into_inner))
    }

    async fn mark_complete(&self, store: &dyn Store) -> Result<(), Error> {
        let mark_complete = |ledger: &mut Ledger| ledger.witness_whole(&self.listing);
        ignore_damaged_records(store.update_stacks(&BTreeSet::new(), &mark_complete).await)
    }

    fn indices(&self, ids: &BTreeSet<StackId>) -> Vec<usize> {
        let indices = ids.iter().filter_map(|id| self.unwritten.get(id));
        indices.flatten().copied().collect()
    }

    fn part(&self, completeness: Completeness, indices: Vec<usize>) -> OwnerListing {
        let (cluster, at) = (self.listing.cluster.clone(), self.listing.read_at);
        let owners = indices
            .into_iter()
            .map(|it| (*self.listing.owners[it]).clone());
        let mut part = OwnerListing::new(cluster, completeness, at, owners.collect());
        if completeness == Completeness::Whole {
            part.versions.clone_from(&self.listing.versions);
        }
        part
    }
}

/// The first few of these stacks that fit, if any does.
fn chunk_of(ids: &BTreeSet<StackId>, fits: impl Fn(&StackId) -> bool) -> Option<BTreeSet<StackId>> {
    let fitting = ids.iter().filter(|id| fits(id)).take(STACKS_PER_CHUNK);
    Some(fitting.cloned().collect()).filter(|chunk: &BTreeSet<_>| !chunk.is_empty())
}

/// Witnesses a listing of these stacks alone. The owners of any others would seem to be missing.
/// Gives those that really are.
fn witness_within(
    ledger: &mut Ledger,
    ids: &BTreeSet<StackId>,
    listing: &OwnerListing,
) -> Vec<Missing> {
    let stacks = ids.iter().filter_map(|id| ledger.stacks.remove_entry(id));
    let mut chunk = Ledger {
        stacks: stacks.collect(),
        ..Ledger::default()
    };
    chunk.header.listed_at.clone_from(&ledger.header.listed_at);
    chunk.header.versions.clone_from(&ledger.header.versions);
    chunk.record_owners(listing);
    let missing = chunk.missing(&listing.cluster);
    ledger.stacks.append(&mut chunk.stacks);
    missing
}
