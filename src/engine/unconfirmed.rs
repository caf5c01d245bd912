//! Asks the tagging API for marked resources of the kinds that were not listed.

use futures::{StreamExt, stream};
use unmoor_core::{Gap, Mark, Observation, Resource};
use unmoor_judge::KnownMarks;
use unmoor_kinds::is_store_snapshot;
use unmoor_kubernetes::could_own;

use super::{ACCOUNTS_AT_ONCE, Engine};

/// A resource that only the tagging API shows.
pub(crate) struct Unconfirmed {
    pub resource: Resource,
    /// Its mark, which names nothing that is live.
    pub mark: Mark,
    /// Whether that is the mark of an owner which has vanished.
    pub is_suspect: bool,
}

impl Engine {
    /// What only the tagging API shows, each with a mark that names nothing which is there.
    pub(crate) async fn unconfirmed(
        &self,
        observation: &Observation,
    ) -> (Vec<Unconfirmed>, Vec<Gap>) {
        let readers = self.aws.readers.iter();
        let reads: Vec<_> = readers
            .flat_map(|it| it.regions().iter().map(|region| it.unconfirmed(region)))
            .collect();
        let mut replies = stream::iter(reads).buffered(ACCOUNTS_AT_ONCE);
        let known = KnownMarks::new(observation, could_own);
        let (mut unconfirmed, mut gaps) = (Vec::new(), Vec::new());
        while let Some(reply) = replies.next().await {
            for mut resource in reply.map_err(|gap| gaps.push(gap)).unwrap_or_default() {
                // `--everything-of` reports all that remains, so a keep must not hide it.
                if self.policy.everything_of.is_some() {
                    resource
                        .marks
                        .retain(|it| !matches!(it, Mark::Keep | Mark::KeepTag(_)));
                } else if is_store_snapshot(resource.kind.as_str()) {
                    // It is meant to outlive the owner whose tags it has.
                    continue;
                }
                let is_listed = observation.aws.has_listed(&resource.scope, &resource.kind);
                if let Some(mark) = known.dangling(&resource).filter(|_| !is_listed).cloned() {
                    let is_suspect = known.is_of_vanished_owner(&mark);
                    unconfirmed.push(Unconfirmed {
                        resource,
                        mark,
                        is_suspect,
                    });
                }
            }
        }
        (unconfirmed, gaps)
    }
}
