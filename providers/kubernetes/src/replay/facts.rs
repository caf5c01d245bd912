//! The facts that other objects give about replayed owners, now and while those were being deleted.
//!
//! A controller that was scaled to zero for the deletion may be back, and a Namespace that set the
//! policy may be gone. So the kinds that can brake are replayed too, where they have changed.

use std::collections::BTreeSet;

use futures::{StreamExt, stream};
use unmoor_core::GapImpact;

use super::DeletionStates;
use super::changes::Change;
use crate::cluster::CONCURRENT_REQUESTS;
use crate::object::Object;
use crate::systems::{Context, Fact, KindReader, Purpose};
use crate::{Cluster, Error};

#[derive(Default)]
pub(super) struct ReplayedFacts {
    /// Those of the objects that exist.
    current: Vec<Fact>,
    /// Those of the last states of objects that have gone.
    departed: Vec<Fact>,
    /// Those of the states in between.
    passed: Vec<Fact>,
    /// False if the API server no longer has the changes of a kind that can brake.
    pub are_whole: bool,
}

/// The facts of one kind, with the names and the newest version of the objects that give them.
#[derive(Default)]
struct KindFacts {
    facts: Vec<Fact>,
    names: BTreeSet<String>,
    newest_version: u64,
}

impl ReplayedFacts {
    pub async fn read(
        cluster: &Cluster,
        readers: &[KindReader],
        histories: &[DeletionStates<'_>],
    ) -> Result<Self, Error> {
        let mut facts = Self {
            are_whole: true,
            ..Self::default()
        };
        for history in histories {
            let mut told = history.states.iter().map(|it| it.fact.as_deref().cloned());
            facts.departed.extend(told.next_back().flatten());
            facts.passed.extend(told.flatten());
        }
        let wanted = readers.iter().filter(|it| it.is_watched());
        let reads: Vec<_> = wanted.map(|it| KindFacts::list(cluster, it)).collect();
        let mut reads = stream::iter(reads).buffered(CONCURRENT_REQUESTS);
        let mut braking = Vec::new();
        while let Some((reader, kind_facts)) = reads.next().await {
            match kind_facts {
                Ok(mut kind_facts) => {
                    facts.current.append(&mut kind_facts.facts);
                    braking.extend(
                        (reader.purpose == Purpose::Brakes).then_some((reader, kind_facts)),
                    );
                }
                Err(error) if reader.impact() == GapImpact::Everything => return Err(error),
                // The record has the details that these would add.
                Err(error) => tracing::debug!(%error, "replaying without a kind"),
            }
        }
        for (reader, kind_facts) in braking {
            match facts
                .add_past(cluster, reader, &kind_facts, histories)
                .await
            {
                Err(error) if error.code() == Some(410) => facts.are_whole = false,
                result => result?,
            }
        }
        Ok(facts)
    }

    /// Replays up to the newest object that tells something, and to the end of the owners' Namespaces.
    async fn add_past(
        &mut self,
        cluster: &Cluster,
        reader: &KindReader,
        now: &KindFacts,
        histories: &[DeletionStates<'_>],
    ) -> Result<(), Error> {
        let missing = || histories.iter().map(|it| it.missing);
        // The kinds in one etcd share their versions.
        let after = missing().map(|it| it.after).min().unwrap_or(u64::MAX);
        let mut awaited = BTreeSet::new();
        if reader.api.kind == "Namespace" {
            let homes = missing().filter_map(|it| it.owner.object.namespace.as_ref());
            awaited.extend(homes.filter(|name| !now.names.contains(*name)));
        }
        if now.newest_version <= after && awaited.is_empty() {
            return Ok(());
        }
        let mut flaw = None;
        let take = |change: Change| {
            if let Some(object) = change.object {
                let mut facts = &mut self.passed;
                if change.is_removal {
                    awaited.remove(&object.metadata.name);
                    facts = &mut self.departed;
                }
                match reader.parse(object) {
                    Ok(parsed) => facts.extend(parsed.fact.map(|it| *it)),
                    Err(cause) => flaw = Some(cause),
                }
            }
            change.version >= now.newest_version && awaited.is_empty()
        };
        cluster.changes(&reader.api, after, take).await?;
        flaw.map_or(Ok(()), |cause| Err(cause.into()))
    }

    /// The context of each object's last state, and one in which the states in between prevail.
    pub fn contexts(&self, readers: &[KindReader]) -> (Context, Context) {
        let last = || self.departed.iter().chain(&self.current);
        let undone = self
            .passed
            .iter()
            .filter(|it| !last().any(|fact| fact == *it));
        let meanwhile = Context::new(readers, last().chain(undone));
        (Context::new(readers, last()), meanwhile)
    }
}

impl KindFacts {
    async fn list<'a>(
        cluster: &Cluster,
        reader: &'a KindReader,
    ) -> (&'a KindReader, Result<Self, Error>) {
        let (mut kind_facts, mut flaw) = (Self::default(), None);
        let visit = |object: Object| {
            let version = object.metadata.resource_version.parse().unwrap_or(0);
            let name = object.metadata.name.clone();
            match reader.parse(object).map(|parsed| parsed.fact) {
                Ok(Some(fact)) => {
                    kind_facts.facts.push(*fact);
                    kind_facts.names.insert(name);
                    kind_facts.newest_version = kind_facts.newest_version.max(version);
                }
                Ok(None) => {}
                Err(cause) => flaw = Some(cause),
            }
        };
        let listed = cluster.list(&reader.api.list_request(), visit).await;
        let read = listed.and_then(|_| flaw.map_or(Ok(kind_facts), |cause| Err(cause.into())));
        (reader, read)
    }
}
