//! The part of an observation that the verdicts on a few resources depend on.
//!
//! Judging a slice gives the same verdicts and blocks as judging the whole, at the cost of its own
//! size. `keys.rs` says what belongs together: a new rule that relates two things needs a key there.

mod index;
mod key_graph;
mod keys;

use std::collections::BTreeSet;

use jiff::Timestamp;
use unmoor_core::{Completeness, Judgement, Ledger, Observation, OwnerListing, StackId};

pub use index::{Members, SliceIndex};

/// Some resources with all the resources, owners and records that bear on them.
///
/// What a slice lacks may well exist, so its one way to write to a ledger records no absence.
pub struct Slice {
    observation: Observation,
    ledger: Ledger,
}

impl Slice {
    /// What was read, for the judge and the checker.
    pub fn observation(&self) -> &Observation {
        &self.observation
    }

    /// What is remembered, with the slice's owners witnessed.
    pub fn ledger(&self) -> &Ledger {
        &self.ledger
    }

    /// The stacks whose records [`Slice::record`] reads or alters.
    pub fn stacks(&self, judgement: &Judgement) -> BTreeSet<StackId> {
        let recorded = self.ledger.stacks.keys();
        recorded.chain(judgement.stacks.keys()).cloned().collect()
    }

    /// Records the states, last states and proofs that it shows.
    pub fn record(&self, judgement: &Judgement, now: Timestamp, ledger: &mut Ledger) {
        let listings = self.observation.sources.listings.iter();
        for listing in listings.filter(|it| it.is_recorded()) {
            let (cluster, at) = (listing.cluster.clone(), listing.read_at);
            ledger.record_owners(&OwnerListing {
                owners: listing.owners.clone(),
                replay: listing.replay.clone(),
                ..OwnerListing::new(cluster, Completeness::Partial, at, Vec::new())
            });
        }
        ledger.remember_present(&self.observation.aws, judgement, now);
    }
}
