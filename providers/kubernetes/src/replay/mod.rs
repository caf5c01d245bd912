//! Asks the API server for the last state of owners that went while nothing watched.
//!
//! A `DELETED` event holds that state, so a replay is over as soon as each owner's has come.

mod changes;
mod facts;

use std::collections::{BTreeMap, BTreeSet};

use futures::{StreamExt, stream};
use unmoor_core::replay::{Missing, Removal, Replay};
use unmoor_core::{Gap, GapImpact, Uid};

use self::changes::Change;
use self::facts::ReplayedFacts;
use crate::cluster::CONCURRENT_REQUESTS;
use crate::gap::gap;
use crate::systems::{Context, KindReader, ParsedObject};
use crate::{Cluster, Error};

/// How many versions of one kind are tried in a run. Only Events give each owner its own.
const MAX_STARTS: usize = 256;

/// The states of one owner's deletion, of which the last came with its removal.
struct DeletionStates<'a> {
    reader: &'a KindReader,
    missing: &'a Missing,
    states: Vec<ParsedObject>,
}

/// What the changes of some kinds showed.
#[derive(Default)]
struct ReplayResults<'a> {
    histories: Vec<DeletionStates<'a>>,
    expired: BTreeSet<Uid>,
    failures: Vec<Error>,
}

impl Cluster {
    /// What became of these owners. Those that the answer leaves out are asked about again.
    pub async fn replay(&self, missing: &[Missing]) -> (Replay, Vec<Gap>) {
        let mut replay = Replay::default();
        let mut failures = Vec::new();
        match self.discover().await {
            Ok(catalog) => {
                let found = self.replay_kinds(&catalog.readers, missing).await;
                (replay.expired, failures) = (found.expired, found.failures);
                let concluded = self.conclude(&catalog.readers, &found.histories, &mut replay);
                failures.extend(concluded.await.err());
            }
            Err(error) => failures.push(error),
        }
        let as_gap = |error| gap(self.name(), "last states", error, GapImpact::Nothing);
        (replay, failures.into_iter().map(as_gap).collect())
    }

    async fn replay_kinds<'a>(
        &self,
        readers: &'a [KindReader],
        all: &'a [Missing],
    ) -> ReplayResults<'a> {
        let mut found = ReplayResults::default();
        let mut by_reader: BTreeMap<usize, Vec<&Missing>> = BTreeMap::new();
        for missing in all {
            let is_its_kind = |reader: &KindReader| reader.api.is_kind_of(&missing.owner.object);
            match readers.iter().position(is_its_kind) {
                Some(place) => by_reader.entry(place).or_default().push(missing),
                // The changes of a kind go with its CRD.
                None => _ = found.expired.insert(missing.owner.uid.clone()),
            }
        }
        let replays: Vec<_> = (by_reader.into_iter())
            .map(|(place, missing)| self.replay_kind(&readers[place], missing))
            .collect();
        let mut replays = stream::iter(replays).buffered(CONCURRENT_REQUESTS);
        while let Some(more) = replays.next().await {
            found.histories.extend(more.histories);
            found.expired.extend(more.expired);
            found.failures.extend(more.failures);
        }
        found
    }

    /// Replays from the earliest version that is wanted and that the API server still has.
    async fn replay_kind<'a>(
        &self,
        reader: &'a KindReader,
        all: Vec<&'a Missing>,
    ) -> ReplayResults<'a> {
        let mut search = Search::new(reader, all);
        for _ in 0..MAX_STARTS {
            let Some(after) = search.awaited.values().map(|it| it.missing.after).min() else {
                break;
            };
            let replay = self.changes(&reader.api, after, |change| search.take(change));
            match replay.await {
                Ok(()) => {}
                Err(error) if error.code() == Some(410) => search.expire(|it| it.after == after),
                Err(error) => {
                    search.found.failures.push(error);
                    break;
                }
            }
        }
        search.found
    }

    /// Completes each state from what the other objects tell, and told meanwhile.
    async fn conclude(
        &self,
        readers: &[KindReader],
        histories: &[DeletionStates<'_>],
        replay: &mut Replay,
    ) -> Result<(), Error> {
        if histories.is_empty() {
            return Ok(());
        }
        let facts = ReplayedFacts::read(self, readers, histories).await?;
        let (last, meanwhile) = facts.contexts(readers);
        for history in histories {
            let Some(removal) = history.removal(&last, &meanwhile) else {
                continue;
            };
            // A brake that is known must be recorded, or an Event would speak in its place.
            if facts.are_whole || removal.shows_rescue() {
                replay.removals.push(removal);
            } else {
                replay.expired.insert(removal.last.uid);
            }
        }
        Ok(())
    }
}

impl DeletionStates<'_> {
    fn removal(&self, last: &Context, meanwhile: &Context) -> Option<Removal> {
        let drafts = self.states.iter().filter_map(|it| it.draft.as_deref());
        let mut states = Vec::new();
        for draft in drafts {
            let (mut owner, _) = draft.complete(self.reader, last);
            let (mut then, _) = draft.complete(self.reader, meanwhile);
            then.brakes.retain(|brake| !owner.brakes.contains(brake));
            owner.brakes.extend(then.brakes);
            states.push(owner);
        }
        let last = states.pop()?;
        Some(self.missing.removal(states, last))
    }
}

/// The search for some owners' removals among the changes of their kind.
struct Search<'a> {
    awaited: BTreeMap<&'a str, DeletionStates<'a>>,
    /// The least version at which an awaited owner was gone.
    next_bound: u64,
    found: ReplayResults<'a>,
}

impl<'a> Search<'a> {
    fn new(reader: &'a KindReader, all: Vec<&'a Missing>) -> Self {
        let awaited = all.into_iter().map(|missing| {
            let states = Vec::new();
            let history = DeletionStates {
                reader,
                missing,
                states,
            };
            (missing.owner.uid.as_str(), history)
        });
        let mut search = Self {
            awaited: awaited.collect(),
            next_bound: 0,
            found: ReplayResults::default(),
        };
        // Only a restore of etcd takes versions back, and a watch from the future never ends.
        search.expire(|it| it.before.is_some_and(|before| before <= it.after));
        search
    }

    /// Takes in a change, and says whether the search is over.
    fn take(&mut self, change: Change) -> bool {
        if let Some(object) = change.object
            && let Some(history) = self.awaited.get_mut(object.metadata.uid.as_str())
            && (change.is_removal || object.metadata.deletion_timestamp.is_some())
        {
            let uid = history.missing.owner.uid.as_str();
            match history.reader.parse(object) {
                Ok(state) => {
                    history.states.push(state);
                    if change.is_removal {
                        self.found.histories.extend(self.awaited.remove(uid));
                    }
                }
                // It will never be readable, and may hold a brake, so nothing may speak for it.
                Err(cause) => {
                    self.awaited.remove(uid);
                    self.found.failures.push(cause.into());
                }
            }
        }
        if change.version >= self.next_bound {
            self.expire(|it| it.before.is_some_and(|before| before <= change.version));
        }
        self.awaited.is_empty()
    }

    fn expire(&mut self, is_lost: impl Fn(&Missing) -> bool) {
        let lost = self.awaited.extract_if(.., |_, it| is_lost(it.missing));
        let lost = lost.map(|(_, history)| history.missing.owner.uid.clone());
        self.found.expired.extend(lost);
        let bounds = self.awaited.values().filter_map(|it| it.missing.before);
        self.next_bound = bounds.min().unwrap_or(u64::MAX);
    }
}
