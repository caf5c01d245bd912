//! Records what a pass concluded, and forgets what no longer matters.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use jiff::{SignedDuration, Timestamp};

use super::{ClusterRecord, Ledger, ResourceRecord, StackRecord};
use crate::{Finding, Inventory, Judgement, Resource, ResourceId, StackId, State, Verdict};

/// How long a gone owner or cluster is remembered once nothing follows from it. Debris in a
/// region that is scanned only now and then must still find it.
const MEMORY: SignedDuration = SignedDuration::from_hours(30 * 24);

/// How long a finished stack's journal is kept: as long as CloudTrail keeps its side.
const HISTORY: SignedDuration = SignedDuration::from_hours(90 * 24);

impl Ledger {
    /// Records what the next pass cannot see again: first sightings, voided proofs, the facts of
    /// clusters and the matches of owners. It must be stored before any change is made.
    pub fn remember(&mut self, inventory: &Inventory, judgement: &Judgement, now: Timestamp) {
        self.note_absences(inventory, now);
        self.note_findings(inventory, judgement, now);
        for found in &judgement.matches {
            let stack = self.stacks.get_mut(&found.stack);
            if let Some(record) = stack.and_then(|stack| stack.owners.get_mut(&found.owner)) {
                record.matched.extend(found.identities.clone());
                record.matched_in = record.matched_in.take().or(found.account.clone());
            }
        }
        for (id, event) in &judgement.trail {
            let trail = &mut self.stack_mut(id, judgement).trail;
            if !trail.contains(event) {
                trail.push(event.clone());
            }
        }
    }

    /// Marks the stacks that have nothing left as finished, and drops what has expired.
    pub fn expire(&mut self, inventory: &Inventory, judgement: &Judgement, now: Timestamp) {
        let older = |at: Option<Timestamp>, age| at.is_some_and(|at| now.duration_since(at) > age);
        self.stacks.retain(|id, stack| {
            stack.approval.take_if(|approval| !approval.stands_at(now));
            let remains = judgement
                .stacks
                .get(id)
                .is_some_and(|s| !s.members.is_empty());
            let mut scopes = stack.summary.iter().flat_map(|summary| &summary.scopes);
            let seen_whole =
                inventory.gaps.is_empty() && scopes.all(|s| inventory.listed.contains_key(s));
            let settled = stack.resources.values().all(|r| r.cluster.is_some());
            if settled && seen_whole {
                stack.owners.retain(|uid, record| {
                    !older(record.gone_at, MEMORY) || !judgement.forgettable.contains(uid)
                });
            }
            let exists =
                |r: &ResourceRecord| r.cluster.as_ref().is_none_or(|c| c.gone_at.is_none());
            if remains || stack.resources.values().any(exists) {
                stack.finished_at = None;
            } else if seen_whole {
                stack.summary = None;
                stack.first_reported = None;
                stack.finished_at.get_or_insert(now);
            }
            let age = if stack.journal.is_empty() {
                MEMORY
            } else {
                HISTORY
            };
            stack
                .journal
                .retain(|entry| !older(Some(entry.at), HISTORY));
            !(stack.owners.is_empty() && older(stack.finished_at, age))
        });
    }

    /// The record of a stack, made if it is new.
    pub fn stack_mut(&mut self, id: &StackId, judgement: &Judgement) -> &mut StackRecord {
        self.stacks
            .entry(id.clone())
            .or_insert_with(|| StackRecord {
                name: judgement.name_of(id).to_owned(),
                ..StackRecord::default()
            })
    }

    fn note_absences(&mut self, inventory: &Inventory, now: Timestamp) {
        let resources = inventory.resources.iter();
        let present: HashMap<_, _> = resources.map(|r| ((&r.scope, &r.id), r)).collect();
        for stack in self.stacks.values_mut() {
            stack.resources.retain(|id, record| {
                let found = present.get(&(&record.scope, id));
                let exists = found.is_some_and(|resource| record.describes(resource));
                if exists || !inventory.has_listed(&record.scope, &record.kind) {
                    return true;
                }
                match &mut record.cluster {
                    Some(cluster) => _ = cluster.gone_at.get_or_insert(now),
                    // One listing that misses a resource must not cost it its rescue.
                    None if record.voided.is_empty() => return false,
                    None => {
                        return now.duration_since(*record.missed_at.get_or_insert(now)) < MEMORY;
                    }
                }
                true
            });
        }
    }

    fn note_findings(&mut self, inventory: &Inventory, judgement: &Judgement, now: Timestamp) {
        let mut homes: HashMap<ResourceId, Vec<StackId>> = HashMap::new();
        for (stack_id, stack) in &self.stacks {
            for id in stack.resources.keys() {
                homes.entry(id.clone()).or_default().push(stack_id.clone());
            }
        }
        let mut condemned = HashSet::new();
        let mut undecided = HashSet::new();
        for (resource, finding) in inventory.resources.iter().zip(&judgement.findings) {
            if finding.verdict == Verdict::Unknown {
                undecided.extend(&finding.stack);
                continue;
            }
            if matches!(finding.verdict, Verdict::Deleting | Verdict::Orphaned) {
                condemned.extend(&finding.stack);
            }
            let known_in = homes.get(&resource.id).map_or(&[][..], Vec::as_slice);
            let (home, known) = take_record(&mut self.stacks, known_in, resource).unzip();
            let record = updated(known, resource, finding, now);
            if let (Some(record), Some(id)) = (record, finding.stack.clone().or(home)) {
                let stack = self.stack_mut(&id, judgement);
                stack.resources.insert(resource.id.clone(), record);
            }
        }
        for id in judgement.stacks.keys() {
            if condemned.contains(id) {
                self.stack_mut(id, judgement)
                    .first_reported
                    .get_or_insert(now);
            } else if let Some(stack) = self.stacks.get_mut(id).filter(|_| !undecided.contains(id))
                && stack
                    .resources
                    .values()
                    .all(|r| inventory.has_listed(&r.scope, &r.kind))
            {
                stack.first_reported = None;
            }
        }
    }
}

fn take_record(
    stacks: &mut BTreeMap<StackId, StackRecord>,
    homes: &[StackId],
    resource: &Resource,
) -> Option<(StackId, ResourceRecord)> {
    homes.iter().find_map(|home| {
        let records = &mut stacks.get_mut(home)?.resources;
        let fits = records.get(&resource.id)?.describes(resource);
        let record = fits.then(|| records.remove(&resource.id))??;
        Some((home.clone(), record))
    })
}

/// A resource's record after this finding, or none if there is nothing to remember.
fn updated(
    known: Option<ResourceRecord>,
    resource: &Resource,
    finding: &Finding,
    now: Timestamp,
) -> Option<ResourceRecord> {
    let unowned =
        finding.whole.is_none() && !matches!(finding.verdict, Verdict::Owned | Verdict::Unmanaged);
    let has_voids =
        !finding.voids.is_empty() || known.as_ref().is_some_and(|r| !r.voided.is_empty());
    if !unowned && !has_voids && resource.cluster.is_none() {
        return None;
    }
    let mut record = known.unwrap_or_else(|| ResourceRecord {
        kind: resource.kind.clone(),
        scope: resource.scope.clone(),
        identity: None,
        unowned_since: None,
        deleting_since: None,
        voided: BTreeSet::new(),
        missed_at: None,
        lifted: BTreeSet::new(),
        trail_read_at: None,
        cluster: None,
    });
    record.identity = resource.identity.clone().or(record.identity);
    record.missed_at = None;
    record.unowned_since = unowned.then(|| record.unowned_since.unwrap_or(now));
    if matches!(resource.state, State::Deleting | State::DeleteFailed(_)) {
        record.deleting_since.get_or_insert(now);
    }
    record.voided.extend(finding.voids.iter().cloned());
    if let Some(mut facts) = resource.cluster.clone() {
        // EKS stops showing some of these while it deletes the cluster.
        let before = record.cluster.take();
        facts.issuer = facts
            .issuer
            .or_else(|| before.as_ref()?.facts.issuer.clone());
        record.cluster = Some(Box::new(ClusterRecord {
            facts,
            network: resource.network.clone().or_else(|| before?.network),
            marks: resource.marks.clone(),
            created: resource.created,
            gone_at: None,
        }));
    }
    Some(record)
}
