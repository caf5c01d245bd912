//! Records a whole listing a few stacks at a time, so that the ledger is never in memory beside it.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::{Mutex, PoisonError};

use unmoor_core::ledger::Missing;
use unmoor_core::{Completeness, Ledger, OwnerListing, StackId, Uid};

use crate::ledger::{Error, Store, despite_damage};

/// Enough to keep every connection to the API server busy.
const STACKS_A_SLICE: usize = 16;

/// A whole listing, and how much of it is written. In the end it has had the effect of
/// [`Ledger::witness`]. After a write that fails or is dropped, it goes on from where it was.
///
/// It first revises the stored stacks, and only then adds the owners that none of them has: an owner
/// that has changed its stack must take its history with it.
pub(super) struct ListingWriter {
    listing: OwnerListing,
    /// The stack of each listed owner.
    homes: HashMap<Uid, StackId>,
    /// The stacks whose records may still differ from the listing, with their owners' places in it.
    unwritten: BTreeMap<StackId, Vec<usize>>,
    /// The stored stacks that have yet to be compared with the listing, once the store has named them.
    unrevised: BTreeSet<StackId>,
    has_begun: bool,
    /// The recorded owners that are gone, and whose last state is yet to be replayed.
    missing: Vec<Missing>,
}

impl ListingWriter {
    pub fn new(listing: OwnerListing) -> Self {
        let mut by_key: HashMap<_, Vec<usize>> = HashMap::new();
        for (place, owner) in listing.owners.iter().enumerate() {
            by_key.entry(&owner.stack.key).or_default().push(place);
        }
        let (mut homes, mut unwritten) = (HashMap::new(), BTreeMap::new());
        for places in by_key.into_values() {
            // The owners of a stack share one copy of its id.
            let id = listing.owners[places[0]].stack.id(&listing.cluster);
            homes.extend(
                places
                    .iter()
                    .map(|&at| (listing.owners[at].uid.clone(), id.clone())),
            );
            unwritten.insert(id, places);
        }
        Self {
            listing,
            homes,
            unwritten,
            unrevised: BTreeSet::new(),
            has_begun: false,
            missing: Vec::new(),
        }
    }

    pub fn listing(&self) -> &OwnerListing {
        &self.listing
    }

    pub fn homes(&self) -> &HashMap<Uid, StackId> {
        &self.homes
    }

    pub fn into_missing(self) -> Vec<Missing> {
        self.missing
    }

    /// Whether the listing has nothing more to say of this stack, so that later news may follow.
    pub fn has_written(&self, id: &StackId) -> bool {
        self.has_begun && !self.unrevised.contains(id) && !self.unwritten.contains_key(id)
    }

    /// Writes a little more, and says whether that was the last.
    pub async fn write_next(&mut self, store: &dyn Store) -> Result<bool, Error> {
        if !self.has_begun {
            let Some(stored) = store.separate_stacks().await? else {
                self.missing = self
                    .write_whole(store, |it| it.witness(&self.listing))
                    .await?;
                return Ok(true);
            };
            (self.unrevised, self.has_begun) = (stored, true);
            return Ok(false);
        }
        let pending = self.unrevised.iter().chain(self.unwritten.keys());
        let slice: BTreeSet<_> = pending.take(STACKS_A_SLICE).cloned().collect();
        match slice.is_empty() {
            true => self.date(store).await.map(|()| true),
            false => self.write_stacks(store, &slice).await.map(|()| false),
        }
    }

    /// Writes as much of these stacks as can be written yet.
    pub async fn write_stacks(
        &mut self,
        store: &dyn Store,
        ids: &BTreeSet<StackId>,
    ) -> Result<(), Error> {
        while let Some(slice) = slice_of(ids, |id| self.unrevised.contains(id)) {
            self.revise(store, &slice).await?;
        }
        while self.has_begun
            && self.unrevised.is_empty()
            && let Some(slice) = slice_of(ids, |id| self.unwritten.contains_key(id))
        {
            let part = self.part(Completeness::Partial, self.places(&slice));
            let change = |ledger: &mut Ledger| ledger.witness(&part);
            despite_damage(store.update_stacks(&slice, &change).await)?;
            self.unwritten.retain(|id, _| !slice.contains(id));
        }
        Ok(())
    }

    /// Brings the owners that these stacks have on record up to date.
    async fn revise(&mut self, store: &dyn Store, ids: &BTreeSet<StackId>) -> Result<(), Error> {
        let outcome = Mutex::new(None);
        let change = |ledger: &mut Ledger| {
            *outcome.lock().unwrap_or_else(PoisonError::into_inner) = self.revise_in(ledger, ids);
        };
        despite_damage(store.update_stacks(ids, &change).await)?;
        let Some((lacking, missing)) = outcome.into_inner().unwrap_or_else(PoisonError::into_inner)
        else {
            return self.write_rest(store).await;
        };
        self.missing.extend(missing);
        for id in ids {
            self.unrevised.remove(id);
            if !lacking.contains(id) {
                self.unwritten.remove(id);
            }
        }
        Ok(())
    }

    /// Gives the stacks that still lack listed owners, and the owners that are missing from the
    /// listing. It does nothing if an owner has moved out of a stack.
    fn revise_in(
        &self,
        ledger: &mut Ledger,
        ids: &BTreeSet<StackId>,
    ) -> Option<(BTreeSet<StackId>, Vec<Missing>)> {
        let (mut recorded, mut lacking) = (Vec::new(), BTreeSet::new());
        for id in ids {
            let owners = ledger.stacks.get(id).map(|stack| &stack.owners);
            let uids = owners.into_iter().flat_map(|owners| owners.keys());
            if uids
                .filter_map(|uid| self.homes.get(uid))
                .any(|home| home != id)
            {
                return None;
            }
            for &place in self.unwritten.get(id).into_iter().flatten() {
                match owners.is_some_and(|it| it.contains_key(&self.listing.owners[place].uid)) {
                    true => recorded.push(place),
                    false => _ = lacking.insert(id.clone()),
                }
            }
        }
        let missing = witness_within(ledger, ids, &self.part(Completeness::Whole, recorded));
        Some((lacking, missing))
    }

    /// Writes all that is left at once, which moves an owner's record from one stack to another.
    async fn write_rest(&mut self, store: &dyn Store) -> Result<(), Error> {
        let rest = self.unrevised.iter().chain(self.unwritten.keys());
        let rest: BTreeSet<_> = rest.cloned().collect();
        let part = self.part(Completeness::Whole, self.places(&rest));
        let change = |ledger: &mut Ledger| _ = witness_within(ledger, &rest, &part);
        self.missing = self.write_whole(store, change).await?;
        self.unrevised.clear();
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
        despite_damage(store.update(&change).await)?;
        Ok(missing.into_inner().unwrap_or_else(PoisonError::into_inner))
    }

    async fn date(&self, store: &dyn Store) -> Result<(), Error> {
        let date = |ledger: &mut Ledger| ledger.witness_whole(&self.listing);
        despite_damage(store.update_stacks(&BTreeSet::new(), &date).await)
    }

    fn places(&self, ids: &BTreeSet<StackId>) -> Vec<usize> {
        let places = ids.iter().filter_map(|id| self.unwritten.get(id));
        places.flatten().copied().collect()
    }

    fn part(&self, completeness: Completeness, places: Vec<usize>) -> OwnerListing {
        let (cluster, at) = (self.listing.cluster.clone(), self.listing.read_at);
        let owners = places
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
fn slice_of(ids: &BTreeSet<StackId>, fits: impl Fn(&StackId) -> bool) -> Option<BTreeSet<StackId>> {
    let fitting = ids.iter().filter(|id| fits(id)).take(STACKS_A_SLICE);
    Some(fitting.cloned().collect()).filter(|slice: &BTreeSet<_>| !slice.is_empty())
}

/// Witnesses a listing of these stacks alone. The owners of any others would seem to be missing.
/// Gives those that really are.
fn witness_within(
    ledger: &mut Ledger,
    ids: &BTreeSet<StackId>,
    listing: &OwnerListing,
) -> Vec<Missing> {
    let stacks = ids.iter().filter_map(|id| ledger.stacks.remove_entry(id));
    let mut slice = Ledger {
        stacks: stacks.collect(),
        ..Ledger::default()
    };
    slice.header.listed_at.clone_from(&ledger.header.listed_at);
    slice.header.versions.clone_from(&ledger.header.versions);
    slice.witness(listing);
    let missing = slice.missing(&listing.cluster);
    ledger.stacks.append(&mut slice.stacks);
    missing
}
