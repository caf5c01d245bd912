//! What the watches have seen and the ledger does not have yet.

use std::collections::BTreeSet;

use jiff::Timestamp;
use unmoor_core::replay::Versions;
use unmoor_core::{ClusterUid, Ledger, Owner, OwnerListing, StackId};

use super::health::Written;
use super::listing_writer::ListingWriter;
use crate::ledger::{Error, Store, ignore_damaged_records};

/// What was seen of one cluster at one time, as far as the ledger still lacks it.
pub(super) enum PendingWrite {
    Listing(Box<ListingWriter>),
    Changes(Changes),
}

impl PendingWrite {
    /// How many owners it holds.
    pub fn size(&self) -> usize {
        let size = |update: &Update| match update {
            Update::Changed(listing) => listing.owners.len(),
            Update::Removed(owners) => owners.len(),
            Update::Reached(_) => 0,
        };
        match self {
            Self::Listing(listing_writer) => listing_writer.listing().owners.len(),
            Self::Changes(changes) => changes.updates.iter().map(size).sum(),
        }
    }

    /// What the ledger has once this is written.
    pub fn records(&self) -> Written {
        match self {
            Self::Listing(listing_writer) => Written {
                stacks: listing_writer.stack_of().values().cloned().collect(),
                listings: [listing_writer.listing().cluster.clone()].into(),
            },
            Self::Changes(changes) => Written {
                stacks: changes.stacks.clone(),
                listings: BTreeSet::new(),
            },
        }
    }
}

pub(super) enum Update {
    Changed(Box<OwnerListing>),
    Removed(Vec<Owner>),
    Reached(Versions),
}

/// Updates to some owners, in the order in which they were seen.
pub(super) struct Changes {
    pub cluster: ClusterUid,
    /// The stacks that it concerns.
    pub stacks: BTreeSet<StackId>,
    pub at: Timestamp,
    pub updates: Vec<Update>,
}

impl Changes {
    fn apply(&self, ledger: &mut Ledger) {
        for update in &self.updates {
            match update {
                Update::Changed(listing) => ledger.record_owners(listing),
                Update::Removed(owners) => ledger.witness_removal(&self.cluster, owners, self.at),
                Update::Reached(versions) => ledger.witness_versions(&self.cluster, versions),
            }
        }
    }

    /// Whether it says that all before it is on record, so that it must wait its turn.
    pub fn is_checkpoint(&self) -> bool {
        matches!(self.updates[..], [Update::Reached(_)])
    }

    /// Records these in one write, and empties them.
    pub async fn write(store: &dyn Store, all: Vec<&mut Self>) -> Result<(), Error> {
        let stacks: BTreeSet<_> = all.iter().flat_map(|it| &it.stacks).cloned().collect();
        if all.iter().any(|it| !it.updates.is_empty()) {
            let change = |ledger: &mut Ledger| all.iter().for_each(|it| it.apply(ledger));
            ignore_damaged_records(store.update_stacks(&stacks, &change).await)?;
        }
        for written in all {
            written.stacks.clear();
            written.updates.clear();
        }
        Ok(())
    }
}
