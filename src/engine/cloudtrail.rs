//! Asks CloudTrail about suspects. It is slow, so nothing else is asked, and nothing twice.

use std::collections::{BTreeMap, BTreeSet};

use futures::{StreamExt, stream};
use jiff::{SignedDuration, Timestamp};
use unmoor_aws::HISTORY_LENGTH;
use unmoor_core::{Cause, Finding, Kind, Ledger, Mark, Resource, Scope, Verdict};

use super::{Assessment, Engine};

/// Events arrive about 5 minutes late, so each read overlaps the last by well more than that.
const OVERLAP: SignedDuration = SignedDuration::from_mins(30);
/// Each account and region has a rate limit of its own.
const SCOPES_AT_ONCE: usize = 16;

impl Engine {
    /// Returns whether CloudTrail had anything to say.
    pub(super) async fn read_trail(&self, assessment: &mut Assessment) -> bool {
        let (now, mut lookups) = (
            assessment.now,
            BTreeMap::<Scope, (BTreeSet<Kind>, Timestamp)>::new(),
        );
        for (resource, finding) in assessment
            .in_focus()
            .filter(|(_, finding)| needs_trail(finding))
        {
            let read_at = last_read(&assessment.merged, resource, finding);
            let since = read_at.map_or(now - HISTORY_LENGTH, |at| {
                at.clamp(now - HISTORY_LENGTH, now) - OVERLAP
            });
            for (scope, kind) in assessment.lookups_for(resource) {
                let (kinds, earliest) = lookups.entry(scope).or_insert((BTreeSet::new(), since));
                kinds.insert(kind);
                *earliest = since.min(*earliest);
            }
        }
        let reads: Vec<_> = (lookups.iter())
            .filter_map(|(scope, (kinds, since))| {
                let reader = self.reader(&scope.account)?;
                Some(async move {
                    (
                        scope,
                        reader.trail(scope, kinds, *since, now + OVERLAP).await,
                    )
                })
            })
            .collect();
        let mut replies = stream::iter(reads).buffered(SCOPES_AT_ONCE);
        while let Some((scope, reply)) = replies.next().await {
            match reply {
                Ok(events) => {
                    assessment.observation.trail.extend(events);
                    assessment.trail_read.insert(scope.clone());
                }
                Err(gap) => assessment.observation.aws.gaps.push(gap),
            }
        }
        !assessment.observation.trail.is_empty()
    }
}

impl Assessment {
    /// Notes in the ledger which suspects CloudTrail has now been asked about.
    pub(super) fn note_trail_read(&self, ledger: &mut Ledger) {
        for (resource, finding) in self.in_focus().filter(|(_, finding)| needs_trail(finding)) {
            let stack = finding
                .stack
                .as_ref()
                .and_then(|id| ledger.stacks.get_mut(id));
            let record = stack.and_then(|stack| stack.resources.get_mut(&resource.id));
            let lookups = self.lookups_for(resource);
            let answered = !lookups.is_empty()
                && (lookups.iter()).all(|(scope, _)| self.trail_read.contains(scope));
            if let Some(record) = record.filter(|_| answered) {
                record.trail_read_at = Some(self.now);
            }
        }
    }

    /// Where to look, and for the deletions of what kind, to find proof for a suspect.
    fn lookups_for(&self, suspect: &Resource) -> Vec<(Scope, Kind)> {
        let lookup = |mark: &Mark| match mark {
            Mark::Cluster(_) => Some((self.scope_of_cluster(suspect)?, Kind::CLUSTER)),
            _ => (mark.names_an_owner()).then(|| (suspect.scope.clone(), suspect.kind.clone())),
        };
        suspect.marks.iter().filter_map(lookup).collect()
    }

    /// An instance profile is global, but its cluster's end is on record in that cluster's region.
    fn scope_of_cluster(&self, debris: &Resource) -> Option<Scope> {
        let scope = Scope {
            account: debris.scope.account.clone(),
            region: Some(
                debris
                    .scope
                    .region
                    .clone()
                    .or(debris.region_of_use.clone())?,
            ),
        };
        self.observation
            .aws
            .listed
            .contains_key(&scope)
            .then_some(scope)
    }
}

/// Whether CloudTrail could change the verdict. Machines also run on after EKS has deleted their cluster.
fn needs_trail(finding: &Finding) -> bool {
    let lacks_proof = finding.verdict == Verdict::Suspect || finding.cause == Cause::RunningCluster;
    lacks_proof && finding.whole.is_none()
}

fn last_read(ledger: &Ledger, resource: &Resource, finding: &Finding) -> Option<Timestamp> {
    ledger
        .stacks
        .get(finding.stack.as_ref()?)?
        .resources
        .get(&resource.id)?
        .trail_read_at
}
