//! From a cluster's watch events to changes of the ledger.

use std::collections::{BTreeSet, HashMap};

use jiff::Timestamp;
use unmoor_core::ledger::Versions;
use unmoor_core::{ClusterUid, Completeness, Ledger, Owner, OwnerListing, StackId, Uid};
use unmoor_kubernetes::WatchEvent;

use super::health::{Following, Written};
use super::slices::ListingWriter;
use crate::ledger::{Error, Store, despite_damage};

/// What was seen of one cluster at one time, as far as the ledger still lacks it.
pub(super) enum PendingWrite {
    Listing(Box<ListingWriter>),
    Changes(Changes),
}

impl PendingWrite {
    /// How many owners it holds.
    pub fn size(&self) -> usize {
        let size = |news: &News| match news {
            News::Changed(listing) => listing.owners.len(),
            News::Removed(owners) => owners.len(),
            News::Reached(_) => 0,
        };
        match self {
            Self::Listing(listing_writer) => listing_writer.listing().owners.len(),
            Self::Changes(changes) => changes.news.iter().map(size).sum(),
        }
    }

    /// What the ledger has once this is written.
    pub fn traces(&self) -> Written {
        match self {
            Self::Listing(listing_writer) => Written {
                stacks: listing_writer.homes().values().cloned().collect(),
                listings: [listing_writer.listing().cluster.clone()].into(),
            },
            Self::Changes(changes) => Written {
                stacks: changes.stacks.clone(),
                listings: BTreeSet::new(),
            },
        }
    }
}

enum News {
    Changed(Box<OwnerListing>),
    Removed(Vec<Owner>),
    Reached(Versions),
}

/// News of some owners, in its order.
pub(super) struct Changes {
    pub cluster: ClusterUid,
    /// The stacks that it concerns.
    pub stacks: BTreeSet<StackId>,
    at: Timestamp,
    news: Vec<News>,
}

impl Changes {
    fn apply(&self, ledger: &mut Ledger) {
        for news in &self.news {
            match news {
                News::Changed(listing) => ledger.witness(listing),
                News::Removed(owners) => ledger.witness_removal(&self.cluster, owners, self.at),
                News::Reached(versions) => ledger.witness_versions(&self.cluster, versions),
            }
        }
    }

    /// Whether it says that all before it is on record, so that it must wait its turn.
    pub fn is_checkpoint(&self) -> bool {
        matches!(self.news[..], [News::Reached(_)])
    }

    /// Records these in one write, and empties them.
    pub async fn write(store: &dyn Store, all: Vec<&mut Self>) -> Result<(), Error> {
        let stacks: BTreeSet<_> = all.iter().flat_map(|it| &it.stacks).cloned().collect();
        if all.iter().any(|it| !it.news.is_empty()) {
            let change = |ledger: &mut Ledger| all.iter().for_each(|it| it.apply(ledger));
            despite_damage(store.update_stacks(&stacks, &change).await)?;
        }
        for written in all {
            written.stacks.clear();
            written.news.clear();
        }
        Ok(())
    }
}

/// Turns one cluster's events into sightings.
pub(super) struct EventBatcher {
    cluster: ClusterUid,
    /// The stack of each owner that exists. One that moves must be taken out of its old record.
    homes: HashMap<Uid, StackId>,
    is_listed: bool,
    unfollowed: BTreeSet<String>,
}

impl EventBatcher {
    pub fn new(cluster: ClusterUid) -> Self {
        Self {
            cluster,
            homes: HashMap::new(),
            is_listed: false,
            unfollowed: BTreeSet::new(),
        }
    }

    /// How far the cluster is followed, once all sightings so far are written.
    pub fn following(&self) -> Following {
        Following {
            owners: self.is_listed.then_some(self.homes.len()),
            unfollowed: self.unfollowed.clone(),
        }
    }

    /// There is always at least one sighting, which may be empty.
    pub fn sight(&mut self, events: Vec<WatchEvent>, at: Timestamp) -> Vec<PendingWrite> {
        let (mut sightings, mut changes) = (Vec::new(), self.no_changes(at));
        for event in events {
            match event {
                WatchEvent::Listed(listing) => {
                    let listing_writer = self.relist(*listing);
                    let earlier = std::mem::replace(&mut changes, self.no_changes(at));
                    sightings.extend([
                        PendingWrite::Changes(earlier),
                        PendingWrite::Listing(listing_writer),
                    ]);
                }
                WatchEvent::Changed(owners) => {
                    owners.iter().for_each(|it| self.place(it, &mut changes));
                    let listing =
                        OwnerListing::new(self.cluster.clone(), Completeness::Partial, at, owners);
                    changes.news.push(News::Changed(Box::new(listing)));
                }
                WatchEvent::Removed(owner) => {
                    self.place(&owner, &mut changes);
                    self.homes.remove(&owner.uid);
                    match changes.news.last_mut() {
                        Some(News::Removed(owners)) => owners.push(*owner),
                        _ => changes.news.push(News::Removed(vec![*owner])),
                    }
                }
                WatchEvent::Reached(versions) => {
                    let mut checkpoint = self.no_changes(at);
                    checkpoint.news.push(News::Reached(versions));
                    let earlier = std::mem::replace(&mut changes, self.no_changes(at));
                    sightings.extend([earlier, checkpoint].map(PendingWrite::Changes));
                }
                WatchEvent::Trouble(gap) => {
                    tracing::warn!("cannot follow {}: {}", gap.source, gap.message);
                }
                WatchEvent::Unfollowed(kinds) => self.unfollowed = kinds,
            }
        }
        sightings.push(PendingWrite::Changes(changes));
        sightings
    }

    fn no_changes(&self, at: Timestamp) -> Changes {
        Changes {
            cluster: self.cluster.clone(),
            stacks: BTreeSet::new(),
            at,
            news: Vec::new(),
        }
    }

    fn relist(&mut self, listing: OwnerListing) -> Box<ListingWriter> {
        self.cluster.clone_from(&listing.cluster);
        self.is_listed = true;
        let listing_writer = ListingWriter::new(listing);
        self.homes.clone_from(listing_writer.homes());
        Box::new(listing_writer)
    }

    fn place(&mut self, owner: &Owner, changes: &mut Changes) {
        let home = owner.stack.id(&self.cluster);
        changes
            .stacks
            .extend(self.homes.insert(owner.uid.clone(), home.clone()));
        changes.stacks.insert(home);
    }
}
