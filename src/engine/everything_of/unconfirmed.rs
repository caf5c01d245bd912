//! What remains of a management cluster in the kinds that were not listed.

use std::collections::HashSet;

use unmoor_core::{ClusterUid, Gap, Ledger, Mark, may_be_equal, name_before_suffix};
use unmoor_kinds::{DB_CLUSTER, DB_INSTANCE, is_store_snapshot};

use super::{clusters_of, gaps, may_stem_from, owners_in, resources_of};
use crate::engine::{Assessment, Engine, Unconfirmed};

impl Engine {
    /// What has tags that may name the cluster's owners or their clusters, and its databases' snapshots.
    pub(crate) async fn everything_of_unconfirmed(
        &self,
        assessment: &Assessment,
    ) -> (Vec<Unconfirmed>, Vec<Gap>) {
        let Some(cluster) = &self.policy.everything_of else {
            return Default::default();
        };
        let clusters = clusters_of(assessment, cluster);
        let (mut marks, mut names) = (HashSet::new(), HashSet::new());
        for owner in owners_in(&assessment.merged, cluster) {
            marks.extend(&owner.marks);
            let name = owner.object.name.as_str();
            names.extend(name_before_suffix(name).filter(|_| !owner.marks.is_empty()));
            names.insert(name);
        }
        let is_its = |mark: &Mark| match mark {
            _ if marks.contains(mark) => true,
            // Its own owner need not be on record, if its composite is known.
            Mark::Crossplane { name, .. } => {
                name_before_suffix(name).is_some_and(|it| names.contains(it))
            }
            _ => mark.cluster_name().is_some_and(|it| clusters.contains(it)),
        };
        let (mut unconfirmed, mut gaps) = self.unconfirmed(&assessment.observation).await;
        unconfirmed.retain(|it| it.resource.marks.iter().any(is_its) || may_be_unrecorded(it));
        for read in self.database_snapshots(&assessment.merged, cluster).await {
            match read {
                Ok(found)
                    if unconfirmed
                        .iter()
                        .any(|it| it.resource.id == found.resource.id) => {}
                Ok(found) => unconfirmed.push(found),
                Err(gap) => gaps.push(gap),
            }
        }
        gaps.extend(gaps::not_covered(&assessment.merged, cluster, &unconfirmed));
        (unconfirmed, gaps)
    }

    /// A provider's final snapshot has no tags by default, so only its source ties it to the owner.
    async fn database_snapshots(
        &self,
        ledger: &Ledger,
        cluster: &ClusterUid,
    ) -> Vec<Result<Unconfirmed, Gap>> {
        let owners = owners_in(ledger, cluster);
        let made = owners.flat_map(|owner| resources_of(owner).map(move |it| (owner, it)));
        let databases =
            Vec::from_iter(made.filter(|(_, (row, _))| [DB_CLUSTER, DB_INSTANCE].contains(row)));
        let mut found = Vec::new();
        for reader in &self.aws.readers {
            for region in reader.regions() {
                let here = Vec::from_iter(databases.iter().filter(|(owner, _)| {
                    may_be_equal(&owner.account.as_ref(), &Some(reader.account()))
                        && may_be_equal(&owner.region.as_ref(), &Some(region))
                }));
                if here.is_empty() {
                    continue;
                }
                let listed = reader.database_snapshots(region).await;
                for snapshot in listed
                    .map_err(|gap| found.push(Err(gap)))
                    .unwrap_or_default()
                {
                    let source = here.iter().find(|(owner, source)| {
                        *source == snapshot.source && may_stem_from(owner, &snapshot.resource)
                    });
                    let mark = source.and_then(|(owner, _)| owner.marks.first().cloned());
                    found.extend(mark.map(|mark| {
                        Ok(Unconfirmed {
                            resource: snapshot.resource,
                            mark,
                            is_suspect: false,
                        })
                    }));
                }
            }
        }
        found
    }
}

/// Whether a lone owner of a kind that is not covered made it. No ledger has such an owner, so
/// nothing shows that it was another cluster's.
fn may_be_unrecorded(found: &Unconfirmed) -> bool {
    let is_lone = |mark: &Mark| match mark {
        Mark::Crossplane { name, .. } => name_before_suffix(name).is_none(),
        _ => matches!(mark, Mark::Ack(_) | Mark::AckCapability(_)),
    };
    let kind = &found.resource.kind;
    unmoor_kinds::find(kind).is_none()
        && !is_store_snapshot(kind.as_str())
        && found.resource.marks.iter().any(is_lone)
}
