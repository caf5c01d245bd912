//! Listings and changes, written in chunks and out of turn, against the same written in turn.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use async_trait::async_trait;
use jiff::Timestamp;
use unmoor_core::replay::Versions;
use unmoor_core::{
    Completeness, Ledger, ObjectName, Owner, OwnerBrake, OwnerListing, OwnerRole, StackId,
    StackName,
};
use unmoor_kubernetes::WatchEvent;

use super::batcher::EventBatcher;
use super::pending::PendingWrite;
use super::write_order::write_next;
use crate::ledger::{Change, Error, Lock, MemoryStore, Store};

/// A ledger in memory that, like the cluster's, offers its stacks one by one.
#[derive(Default)]
struct Separate(MemoryStore);

#[async_trait]
impl Store for Separate {
    fn location(&self) -> String {
        self.0.location()
    }

    async fn load(&self) -> Result<Option<Ledger>, Error> {
        self.0.load().await
    }

    async fn update(&self, change: Change<'_>) -> Result<Ledger, Error> {
        self.0.update(change).await
    }

    async fn separate_stacks(&self) -> Result<Option<BTreeSet<StackId>>, Error> {
        Ok(self.load().await?.map(|it| it.stacks.into_keys().collect()))
    }

    async fn try_lock(&self, id: &str, by: &str) -> Result<Option<Box<dyn Lock>>, Error> {
        self.0.try_lock(id, by).await
    }
}

fn owner(number: usize, stack: usize) -> Owner {
    let object = ObjectName {
        group: "g".into(),
        kind: "K".into(),
        namespace: None,
        name: number.to_string(),
    };
    let stack = StackName {
        key: stack.to_string(),
        name: "s".into(),
    };
    Owner::new(number.to_string(), object, stack, OwnerRole::Managing)
}

/// Two owners to a stack.
fn pairs(numbers: Range<usize>) -> Vec<Owner> {
    numbers.map(|number| owner(number, number / 2)).collect()
}

struct Bench {
    store: Separate,
    batcher: EventBatcher,
    waiting: Vec<PendingWrite>,
    /// What writing everything whole and in turn gives.
    expected: Ledger,
    now: Timestamp,
}

impl Bench {
    fn new() -> Self {
        Self {
            store: Separate::default(),
            batcher: EventBatcher::new("c".into()),
            waiting: Vec::new(),
            expected: Ledger::default(),
            now: Timestamp::UNIX_EPOCH,
        }
    }

    fn see(&mut self, event: WatchEvent) {
        self.waiting
            .extend(self.batcher.batch(vec![event], self.now));
        self.now += jiff::SignedDuration::from_secs(1);
    }

    fn list(&mut self, owners: Vec<Owner>) {
        let mut listing = OwnerListing::new("c".into(), Completeness::Whole, self.now, owners);
        listing.versions = self.versions();
        self.expected.record_owners(&listing);
        self.see(WatchEvent::Listed(Box::new(listing)));
    }

    fn versions(&self) -> Versions {
        [("K.g".into(), self.now.as_second().unsigned_abs())].into()
    }

    fn reach(&mut self) {
        self.expected
            .witness_versions(&"c".into(), &self.versions());
        self.see(WatchEvent::Reached(self.versions()));
    }

    fn change(&mut self, owner: Owner) {
        let listing = OwnerListing::new("c".into(), Completeness::Partial, self.now, vec![owner]);
        self.expected.record_owners(&listing);
        self.see(WatchEvent::Changed(
            listing
                .owners
                .into_iter()
                .map(Arc::unwrap_or_clone)
                .collect(),
        ));
    }

    fn remove(&mut self, mut owner: Owner) {
        owner.deleted_at = Some(self.now);
        self.expected
            .witness_removal(&"c".into(), &[owner.clone()], self.now);
        self.see(WatchEvent::Removed(Box::new(owner)));
    }

    async fn write_next(&mut self) -> Ledger {
        let waiting = self.waiting.iter_mut().collect();
        let written = write_next(&self.store, waiting).await.unwrap();
        self.waiting.drain(..written);
        self.store.load().await.unwrap().unwrap()
    }

    async fn assert_ends_as_in_turn(&mut self) {
        while !self.waiting.is_empty() {
            self.write_next().await;
        }
        assert_eq!(self.write_next().await, self.expected);
    }
}

#[tokio::test]
async fn chunks_come_to_the_same_ledger_as_one_write() {
    let mut bench = Bench::new();
    let regrouped = (151..451).map(|number| owner(number, number / 3)).collect();
    for owners in [pairs(0..300), pairs(0..300), pairs(151..451), regrouped] {
        bench.list(owners);
        bench.assert_ends_as_in_turn().await;
    }
}

#[tokio::test]
async fn a_deletion_overtakes_a_listing_into_an_empty_or_a_full_ledger() {
    let mut bench = Bench::new();
    for doomed in [399, 397] {
        bench.list(pairs(0..doomed + 1));
        // One round for the changes before the listing, and one to ask which stacks are stored.
        bench.write_next().await;
        bench.write_next().await;
        let owner = owner(doomed, doomed / 2);
        bench.remove(owner.clone());

        let ledger = bench.write_next().await;
        let id = owner.stack.id(&"c".into());
        assert!(ledger.stacks[&id].owners[&owner.uid].gone_at.is_some());
        assert_ne!(ledger.header.listed_at, bench.expected.header.listed_at);
        bench.assert_ends_as_in_turn().await;
    }
}

#[tokio::test]
async fn no_stack_is_updated_out_of_order() {
    let rescued = |number, stack| Owner {
        deleted_at: Some(Timestamp::UNIX_EPOCH),
        brakes: vec![OwnerBrake::Paused],
        ..owner(number, stack)
    };
    let mut bench = Bench::new();
    bench.list([rescued(0, 0)].into_iter().chain(pairs(1..400)).collect());
    bench.assert_ends_as_in_turn().await;

    // While nothing watched, owner 0 moved and was unpaused, 1 vanished, and 2 was paused.
    bench.list(
        [owner(0, 900), rescued(2, 1)]
            .into_iter()
            .chain(pairs(3..400))
            .collect(),
    );
    bench.remove(owner(0, 900));
    bench.remove(owner(2, 1));
    bench.change(owner(5, 900));
    bench.reach();
    bench.change(owner(4, 3));
    bench.list(pairs(6..400));
    bench.change(rescued(7, 3));
    bench.reach();
    bench.assert_ends_as_in_turn().await;
}
