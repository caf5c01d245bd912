//! The reads that only help a person to decide about suspects. Nothing here is judged or recorded.

use std::collections::{BTreeMap, BTreeSet};

use futures::future::join_all;
use jiff::Timestamp;
use unmoor_aws::{Creation, Reader, UserSearch};
use unmoor_core::{Resource, ResourceId, Scope, StackId, Verdict};

use super::{Assessment, Engine};

/// CloudTrail is slow, so it is asked about this many resources of a stack at most.
const MAX_CREATION_LOOKUPS: usize = 2;

/// What was read about one stack.
#[derive(Default)]
pub(crate) struct SuspectDetails {
    /// Copies of its resources that have no live owner, with their users and targets.
    pub members: Vec<Resource>,
    /// For those with metrics of use, the last day on which they show any.
    pub last_days: BTreeMap<ResourceId, Option<Timestamp>>,
    /// Whether a read of those metrics failed.
    pub lacks_metrics: bool,
    pub creation: Option<Creation>,
    /// Whether the search for that in CloudTrail failed.
    pub lacks_trail: bool,
    /// Whether a search for users failed.
    pub lacks_users: bool,
    pub failures: BTreeSet<String>,
}

impl Engine {
    /// Reads who made these stacks, when they were last used and what uses them.
    pub(crate) async fn suspect_details(
        &self,
        assessment: &Assessment,
        stacks: &[StackId],
    ) -> Vec<SuspectDetails> {
        let (aws, judgement) = (&assessment.observation.aws, &assessment.judgement);
        let of_stack = |id: &StackId| {
            let members = judgement
                .stacks
                .get(id)
                .into_iter()
                .flat_map(|it| &it.members);
            let unowned = members.filter(|&&at| judgement.findings[at].verdict != Verdict::Owned);
            SuspectDetails {
                members: unowned.map(|&at| aws.resources[at].clone()).collect(),
                ..SuspectDetails::default()
            }
        };
        let mut all = Vec::from_iter(stacks.iter().map(of_stack));
        for reader in &self.aws.readers {
            let is_here = |it: &&Resource| it.scope.account == *reader.account();
            let here = || all.iter().flat_map(|it| &it.members).filter(is_here);
            if here().next().is_none() {
                continue;
            }
            // One search serves all the stacks, since for a role it reads every region.
            let mut search = UserSearch::after_listing(aws, reader.account());
            here().for_each(|it| search.add(it));
            let reads = Vec::from_iter(all.iter_mut().map(|it| it.read(reader, assessment.now)));
            let (users, _) = futures::join!(search.run(reader), join_all(reads));
            for stack in &mut all {
                let here = stack
                    .members
                    .iter_mut()
                    .filter(|it| it.scope.account == *reader.account());
                let gaps = users.fill_all(here);
                stack.lacks_users |= !gaps.is_empty();
                stack.failures.extend(gaps.into_iter().map(|it| it.message));
            }
        }
        all
    }
}

impl SuspectDetails {
    async fn read(&mut self, reader: &Reader, now: Timestamp) {
        let is_here = |it: &Resource| it.scope.account == *reader.account();
        let servers = self
            .members
            .iter_mut()
            .filter(|it| is_here(it) && Self::serves(it));
        let gaps = reader.inspect(servers.collect()).await.gaps;
        self.failures.extend(gaps.into_iter().map(|it| it.message));

        let mut here = Vec::from_iter(self.members.iter().filter(|it| is_here(it)));
        let mut by_scope: BTreeMap<&Scope, Vec<&Resource>> = BTreeMap::new();
        here.iter()
            .for_each(|it| by_scope.entry(&it.scope).or_default().push(it));
        for (scope, resources) in by_scope {
            match reader.last_days_of_use(scope, &resources, now).await {
                Ok(days) => self.last_days.extend(days),
                Err(error) => {
                    self.lacks_metrics = true;
                    self.failures.insert(error.to_string());
                }
            }
        }
        // The cluster, else the VPC, else the oldest speaks best for the rest.
        here.sort_by_key(|it| {
            let is_network = it.network.as_ref() == Some(&it.id);
            (
                it.cluster.is_none(),
                !is_network,
                it.created.is_none(),
                it.created,
            )
        });
        for resource in here.into_iter().take(MAX_CREATION_LOOKUPS) {
            if self.creation.is_some() || self.lacks_trail {
                return;
            }
            match reader.creation(resource, now).await {
                Ok(creation) => self.creation = creation,
                Err(error) => {
                    self.lacks_trail = true;
                    self.failures.insert(error.to_string());
                }
            }
        }
    }

    /// Whether a resource's metrics count requests from clients.
    pub fn serves(resource: &Resource) -> bool {
        let row = unmoor_kinds::find(&resource.kind);
        row.is_some_and(|row| row.use_metrics.iter().any(|it| it.is_traffic))
    }
}
