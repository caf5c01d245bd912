//! From a cluster's watch events to changes of the ledger.

use std::collections::{BTreeSet, HashMap};

use jiff::Timestamp;
use unmoor_core::{ClusterUid, Extent, Ledger, Owner, OwnerListing, Shadow, StackId, Uid};
use unmoor_kubernetes::WatchEvent;

enum News {
    Listing(OwnerListing),
    Removals(Vec<Owner>),
}

/// What was seen of one cluster at one time.
pub(super) struct Sighting {
    cluster: ClusterUid,
    at: Timestamp,
    news: Vec<News>,
    /// The only stacks that it concerns. A whole listing concerns all.
    pub stacks: Option<BTreeSet<StackId>>,
}

impl Sighting {
    /// How many owners it holds.
    pub fn size(&self) -> usize {
        let size = |news: &News| match news {
            News::Listing(listing) => listing.owners.len(),
            News::Removals(owners) => owners.len(),
        };
        self.news.iter().map(size).sum()
    }

    pub fn apply(&self, ledger: &mut Ledger) {
        for news in &self.news {
            match news {
                News::Listing(listing) => ledger.witness(listing),
                News::Removals(owners) => ledger.witness_removal(&self.cluster, owners, self.at),
            }
        }
    }
}

/// Turns one cluster's events into sightings.
pub(super) struct Lookout {
    cluster: ClusterUid,
    /// The stack of each owner that exists. One that moves must be taken out of its old record.
    homes: HashMap<Uid, StackId>,
    is_listed: bool,
    /// Whether the watch holds its news back, because a brake cannot be read.
    is_stalled: bool,
}

impl Lookout {
    pub fn new(cluster: ClusterUid) -> Self {
        Self {
            cluster,
            homes: HashMap::new(),
            is_listed: false,
            is_stalled: false,
        }
    }

    /// How many owners exist, if that is known.
    pub fn owners(&self) -> Option<usize> {
        (self.is_listed && !self.is_stalled).then_some(self.homes.len())
    }

    pub fn sight(&mut self, events: Vec<WatchEvent>, at: Timestamp) -> Sighting {
        let (mut news, mut stacks, mut is_whole) = (Vec::new(), BTreeSet::new(), false);
        for event in events {
            self.is_stalled &= matches!(event, WatchEvent::Trouble(_));
            match event {
                WatchEvent::Listed(listing) => {
                    self.cluster.clone_from(&listing.cluster);
                    self.homes.clear();
                    listing
                        .owners
                        .iter()
                        .for_each(|owner| self.place(owner, &mut stacks));
                    (is_whole, self.is_listed) = (true, true);
                    news.push(News::Listing(listing));
                }
                WatchEvent::Changed(owners) => {
                    owners
                        .iter()
                        .for_each(|owner| self.place(owner, &mut stacks));
                    let listing =
                        OwnerListing::new(self.cluster.clone(), Extent::Partial, at, owners);
                    news.push(News::Listing(listing));
                }
                WatchEvent::Removed(owner) => {
                    self.place(&owner, &mut stacks);
                    self.homes.remove(&owner.uid);
                    match news.last_mut() {
                        Some(News::Removals(owners)) => owners.push(*owner),
                        _ => news.push(News::Removals(vec![*owner])),
                    }
                }
                WatchEvent::Trouble(gap) => {
                    tracing::warn!("cannot follow {}: {}", gap.source, gap.message);
                    self.is_stalled |= gap.shadow == Shadow::Everything;
                }
            }
        }
        let (cluster, stacks) = (self.cluster.clone(), (!is_whole).then_some(stacks));
        Sighting {
            cluster,
            at,
            news,
            stacks,
        }
    }

    fn place(&mut self, owner: &Owner, concerned: &mut BTreeSet<StackId>) {
        let home = owner.stack.id(&self.cluster);
        concerned.extend(self.homes.insert(owner.uid.clone(), home.clone()));
        concerned.insert(home);
    }
}
