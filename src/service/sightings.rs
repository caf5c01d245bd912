//! From a cluster's watch events to changes of the ledger.

use std::collections::{BTreeSet, HashMap};

use jiff::Timestamp;
use unmoor_core::{ClusterUid, Extent, Ledger, Owner, OwnerListing, Shadow, StackId, Uid};
use unmoor_kubernetes::WatchEvent;

use crate::ledger::{Error, Store};

enum News {
    Listing(OwnerListing),
    Removals(Vec<Owner>),
}

impl News {
    fn whole(&self) -> Option<&OwnerListing> {
        match self {
            Self::Listing(listing) if listing.extent == Extent::Whole => Some(listing),
            _ => None,
        }
    }
}

/// What was seen of one cluster at one time.
pub(super) struct Sighting {
    cluster: ClusterUid,
    at: Timestamp,
    news: Vec<News>,
    /// The stacks that its changes concern. A whole listing concerns all others too.
    stacks: BTreeSet<StackId>,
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

    fn apply(&self, news: &News, ledger: &mut Ledger) {
        match news {
            News::Listing(listing) => ledger.witness(listing),
            News::Removals(owners) => ledger.witness_removal(&self.cluster, owners, self.at),
        }
    }
}

/// Writes sightings in their order. The changes between two whole listings are one write.
pub(super) async fn write(store: &dyn Store, sightings: &[&Sighting]) -> Result<(), Error> {
    let all: Vec<_> = (sightings.iter())
        .flat_map(|&sighting| sighting.news.iter().map(move |news| (sighting, news)))
        .collect();
    for run in all.chunk_by(|a, b| a.1.whole().is_none() && b.1.whole().is_none()) {
        if let Some(listing) = run[0].1.whole() {
            super::slices::witness(store, listing).await?;
            continue;
        }
        let stacks = run
            .iter()
            .flat_map(|(sighting, _)| &sighting.stacks)
            .cloned()
            .collect();
        let change = |ledger: &mut Ledger| run.iter().for_each(|(of, news)| of.apply(news, ledger));
        store.update_stacks(&stacks, &change).await?;
    }
    Ok(())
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
        let (mut news, mut stacks) = (Vec::new(), BTreeSet::new());
        for event in events {
            self.is_stalled &= matches!(event, WatchEvent::Trouble(_));
            match event {
                WatchEvent::Listed(listing) => {
                    self.cluster.clone_from(&listing.cluster);
                    // The owners of a stack share one copy of its id.
                    let mut ids = HashMap::new();
                    self.homes = HashMap::with_capacity(listing.owners.len());
                    for owner in &listing.owners {
                        let id = ids
                            .entry(&owner.stack.key)
                            .or_insert_with(|| owner.stack.id(&self.cluster));
                        self.homes.insert(owner.uid.clone(), id.clone());
                    }
                    self.is_listed = true;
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
        Sighting {
            cluster: self.cluster.clone(),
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
