//! Remembers until when a role had users that were being collected, which explains its last use.

use std::collections::BTreeMap;

use hashbrown::HashMap;
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::{Ledger, ResourceRecord};
use crate::usage;
use crate::{
    Activity, Finding, Inventory, Judgement, Kind, Region, Resource, ResourceIndex, Scope, State,
};

/// Users that ended while nothing looked are taken to have lasted at most this long after their
/// last sighting. It is well above the default `--timeout`, which covers a whole teardown.
const LONGEST_DELETION: SignedDuration = SignedDuration::from_hours(2);

/// The things in one region that needed a role while they were being collected.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct UsersRecord {
    /// When they were first seen, or last seen while a deletion was under way in their region.
    pub seen_at: Timestamp,
    /// When none was first found to be left.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub gone_at: Option<Timestamp>,
}

impl UsersRecord {
    /// Whether one of them could still have used the role at this time.
    pub fn account_for(&self, used: Timestamp) -> bool {
        used.duration_since(self.seen_at) <= LONGEST_DELETION
            && self.gone_at.is_none_or(|gone| used <= gone)
    }
}

impl ResourceRecord {
    /// Takes, for each region, the later sighting and then the earlier end.
    pub(super) fn merge_users(&mut self, other: &Self) {
        let rank = |it: &UsersRecord| (it.seen_at, it.gone_at.map(std::cmp::Reverse));
        for (region, theirs) in &other.users {
            let ours = self.users.get(region);
            if ours.is_none_or(|ours| rank(ours) < rank(theirs)) {
                self.users.insert(region.clone(), theirs.clone());
            }
        }
    }
}

/// Whether AWS may record a use of it, as it does for a role or a key.
fn can_be_used(resource: &Resource) -> bool {
    resource.region_of_use.is_some()
        || (resource.scope.region.is_none() && resource.activity != Activity::Passive)
}

impl Ledger {
    pub(super) fn note_users(&mut self, aws: &Inventory, judgement: &Judgement, now: Timestamp) {
        let (resources, findings) = (&aws.resources, &judgement.findings);
        let roles = ResourceIndex::all(resources.len()).filter(|&at| can_be_used(&resources[at]));
        let roles: HashMap<_, _> = roles.map(|at| (&resources[at].id, at)).collect();
        let is_ending = |at: ResourceIndex| {
            matches!(
                resources[at].state,
                State::Deleting | State::DeletingUnproven
            )
        };
        let is_going = |at: ResourceIndex| is_collected(&resources[at], &findings[at]);
        let changes = self.last_changes();
        let mut graph = None;
        for (id, record) in self.stacks.values_mut().flat_map(|it| &mut it.resources) {
            let role = roles.get(id).copied();
            let Some(role) = role.filter(|&at| record.describes(&resources[at])) else {
                continue;
            };
            let graph = graph.get_or_insert_with(|| usage::graph(resources, judgement));
            let present = usage::regions_of_users(graph, role, is_going);
            let ending = usage::regions_of_users(graph, role, |at| is_going(at) && is_ending(at));
            let scope = |region: &Region| Scope {
                account: record.scope.account.clone(),
                region: Some(region.clone()),
            };
            for (region, users) in &mut record.users {
                if aws.has_listed(&scope(region), &Kind::CLUSTER) {
                    users.gone_at.get_or_insert(now);
                }
            }
            for region in present {
                // While nothing happens to them, a scan must leave the record as it is.
                let known = record
                    .users
                    .get(region)
                    .filter(|_| !ending.contains(region));
                let seen_at = known.map_or(now, |known| known.seen_at);
                let seen_at = changes
                    .get(&scope(region))
                    .map_or(seen_at, |at| seen_at.max(*at));
                let gone_at = None;
                record
                    .users
                    .insert(region.clone(), UsersRecord { seen_at, gone_at });
            }
        }
    }

    /// When unmoor last began a change in each scope.
    fn last_changes(&self) -> BTreeMap<Scope, Timestamp> {
        let mut last = BTreeMap::new();
        for entry in self.stacks.values().flat_map(|stack| &stack.journal) {
            let at = last.entry(entry.scope.clone()).or_insert(entry.at);
            *at = entry.at.max(*at);
        }
        last
    }
}

/// Whether it is to go, or AWS is removing it anyway.
pub(super) fn is_collected(resource: &Resource, finding: &Finding) -> bool {
    finding.verdict.has_proof() || resource.state == State::DeletingUnproven
}
