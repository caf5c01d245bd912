//! Records a whole listing a few stacks at a time, so that the ledger is never in memory beside it.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use unmoor_core::{Extent, Ledger, Owner, OwnerListing, StackId, Uid};

use crate::ledger::{Error, Store};

/// Enough to keep every connection to the API server busy.
const STACKS_A_SLICE: usize = 16;

/// Has the effect of [`Ledger::witness`] on the whole ledger.
pub(super) async fn witness(store: &dyn Store, listing: &OwnerListing) -> Result<(), Error> {
    if let Some(stored) = store.separate_stacks().await?
        && Slicer::new(store, listing).witness(stored).await?
    {
        return Ok(());
    }
    store
        .update(&|ledger| ledger.witness(listing))
        .await
        .map(drop)
}

struct Slicer<'a> {
    store: &'a dyn Store,
    listing: &'a OwnerListing,
    /// Each listed owner, and whether its record has been found.
    listed: HashMap<&'a Uid, (&'a Owner, AtomicBool)>,
}

impl<'a> Slicer<'a> {
    fn new(store: &'a dyn Store, listing: &'a OwnerListing) -> Self {
        let owners = listing.owners.iter();
        let listed = owners
            .map(|owner| (&owner.uid, (owner, false.into())))
            .collect();
        Self {
            store,
            listing,
            listed,
        }
    }

    fn home_of(&self, owner: &Owner) -> StackId {
        owner.stack.id(&self.listing.cluster)
    }

    /// Gives up if an owner has changed its stack: its history must move with it, in one write.
    async fn witness(&self, stored: BTreeSet<StackId>) -> Result<bool, Error> {
        let has_moved = AtomicBool::new(false);
        for slice in Vec::from_iter(stored).chunks(STACKS_A_SLICE) {
            let ids = slice.iter().cloned().collect();
            let change =
                |ledger: &mut Ledger| _ = has_moved.fetch_or(!self.revise(&ids, ledger), Relaxed);
            self.store.update_stacks(&ids, &change).await?;
            if has_moved.load(Relaxed) {
                return Ok(false);
            }
        }

        let mut newcomers: BTreeMap<StackId, Vec<&Owner>> = BTreeMap::new();
        for (owner, _) in self
            .listed
            .values()
            .filter(|(_, found)| !found.load(Relaxed))
        {
            newcomers
                .entry(self.home_of(owner))
                .or_default()
                .push(owner);
        }
        for slice in Vec::from_iter(newcomers).chunks(STACKS_A_SLICE) {
            let ids = slice.iter().map(|(id, _)| id.clone()).collect();
            let owners = slice.iter().flat_map(|(_, owners)| owners.iter().copied());
            let listing = self.part(Extent::Partial, owners);
            self.store
                .update_stacks(&ids, &|ledger| ledger.witness(&listing))
                .await?;
        }

        let (cluster, at) = (&self.listing.cluster, self.listing.read_at);
        let date = |ledger: &mut Ledger| {
            let listed_at = ledger.header.listed_at.entry(cluster.clone()).or_insert(at);
            *listed_at = at.max(*listed_at);
        };
        self.store.update_stacks(&BTreeSet::new(), &date).await?;
        Ok(true)
    }

    /// Brings the recorded owners of these stacks up to date, unless one belongs elsewhere now.
    fn revise(&self, ids: &BTreeSet<StackId>, ledger: &mut Ledger) -> bool {
        let mut listed = Vec::new();
        for (id, stack) in ids.iter().filter_map(|id| ledger.stacks.get_key_value(id)) {
            for (owner, found) in stack.owners.keys().filter_map(|uid| self.listed.get(uid)) {
                if self.home_of(owner) != *id {
                    return false;
                }
                found.store(true, Relaxed);
                listed.push(*owner);
            }
        }
        // The store may have read other stacks too, whose owners would seem to be missing.
        let stacks = ids
            .iter()
            .filter_map(|id| ledger.stacks.remove_entry(id))
            .collect();
        let mut header = Ledger::default().header;
        header.listed_at.clone_from(&ledger.header.listed_at);
        let mut slice = Ledger { header, stacks };
        slice.witness(&self.part(Extent::Whole, listed.into_iter()));
        ledger.stacks.append(&mut slice.stacks);
        true
    }

    fn part<'o>(&self, extent: Extent, owners: impl Iterator<Item = &'o Owner>) -> OwnerListing {
        let (cluster, at) = (self.listing.cluster.clone(), self.listing.read_at);
        OwnerListing::new(cluster, extent, at, owners.cloned().collect())
    }
}

#[cfg(test)]
mod tests {
    use jiff::Timestamp;
    use unmoor_core::{ObjectName, Role, StackName};

    use super::*;
    use crate::ledger::MemoryStore;

    /// Owner `n` is in the stack that `stack_of` gives.
    fn listing(
        second: i64,
        owners: std::ops::Range<usize>,
        stack_of: fn(usize) -> usize,
    ) -> OwnerListing {
        let owner = |n: usize| {
            let (group, kind, name) = ("g".into(), "K".into(), n.to_string());
            let stack = StackName {
                key: stack_of(n).to_string(),
                name: "s".into(),
            };
            Owner::new(
                name.clone(),
                ObjectName {
                    group,
                    kind,
                    namespace: None,
                    name,
                },
                stack,
                Role::Manager,
            )
        };
        let at = Timestamp::from_second(second).unwrap();
        OwnerListing::new("c".into(), Extent::Whole, at, owners.map(owner).collect())
    }

    #[tokio::test]
    async fn slices_come_to_the_same_ledger_as_one_write_unless_an_owner_has_moved() {
        let (store, mut expected) = (MemoryStore::default(), Ledger::default());
        let stored = |ledger: &Ledger| ledger.stacks.keys().cloned().collect();
        for listing in [
            listing(1, 0..300, |n| n / 2),
            listing(2, 0..300, |n| n / 2),
            listing(3, 151..451, |n| n / 2),
        ] {
            assert!(
                Slicer::new(&store, &listing)
                    .witness(stored(&expected))
                    .await
                    .unwrap()
            );
            expected.witness(&listing);
            assert_eq!(store.load().await.unwrap().unwrap(), expected);
        }
        let moved = listing(4, 151..451, |n| n / 3);
        assert!(
            !Slicer::new(&store, &moved)
                .witness(stored(&expected))
                .await
                .unwrap()
        );
    }
}
