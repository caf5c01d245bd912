//! What `--everything-of` must know before it says that nothing of a management cluster is left.

use std::collections::{BTreeSet, HashMap, HashSet};

use unmoor_core::{
    ClusterUid, Evidence, Gap, GapImpact, Ledger, Mark, Owner, Resource, ResourceIndex, Verdict,
    may_be_equal, name_before_suffix,
};
use unmoor_kinds::{LOG_GROUP, SNAPSHOT, is_store_snapshot};
use unmoor_kubernetes::{kind_of_ack_owner, runs_terraform, uncovered_mark};

use super::{Assessment, Engine, Unconfirmed};

impl Engine {
    /// The reasons for which this run cannot see all that the cluster owned.
    pub(super) fn everything_of_gaps(&self, assessment: &Assessment) -> Vec<Gap> {
        let Some(cluster) = &self.policy.everything_of else {
            return Vec::new();
        };
        let (ledger, mut messages) = (&assessment.merged, BTreeSet::new());
        if !ledger.header.listed_at.contains_key(cluster)
            && owners_in(ledger, cluster).next().is_none()
        {
            messages.insert(
                "the ledger has never seen that cluster; check the UID, and name the --ledger that \
                 `watch` or `scan` wrote while it ran"
                    .to_owned(),
            );
        }
        for owner in owners_in(ledger, cluster).filter(|it| !it.claims.is_empty()) {
            let mut read = assessment.observation.aws.listed.keys();
            let is_read = read.any(|scope| {
                may_be_equal(&owner.account.as_ref(), &Some(&scope.account))
                    && (owner.region.is_none() || owner.region == scope.region)
            });
            if !is_read {
                let account = owner.account.iter().map(|it| format!("account {it}"));
                let region = owner.region.iter().map(|it| format!("region {it}"));
                let place = Vec::from_iter(account.chain(region)).join(", ");
                messages.insert(format!(
                    "it had owners in {place}, which this run did not read; add the --region or --assume-role"
                ));
            }
        }
        let owners = owners_in(ledger, cluster);
        messages.extend(owners.filter_map(|it| interrupted_create(assessment, it)));
        messages.into_iter().map(|it| gap(cluster, it)).collect()
    }

    /// The unmanaged disks, snapshots and logs that the cluster's machines and clusters leave, each with why.
    pub(crate) fn everything_of_unmanaged(
        &self,
        assessment: &Assessment,
    ) -> HashMap<ResourceIndex, Evidence> {
        let Some(cluster) = &self.policy.everything_of else {
            return HashMap::new();
        };
        let records = assessment.merged.stacks.values();
        let records = records.filter(|it| it.source.as_ref() == Some(cluster));
        let disks = HashMap::<_, _>::from_iter(records.flat_map(|it| &it.disks));
        let clusters = clusters_of(assessment, cluster);
        let why = |resource: &Resource| {
            let disk = disks.get(&resource.id);
            let mut takers = clusters.iter().filter(|_| resource.kind == SNAPSHOT);
            let taker = takers.find(|name| resource.is_shared_with(name));
            let logged = container_insights_cluster(resource).filter(|it| clusters.contains(it));
            (disk.map(|it| Evidence::DiskOf(it.machine.clone())))
                .or(logged.map(|name| Evidence::LogsOf(name.to_owned())))
                .or(taker.map(|name| Evidence::SnapshotOf((*name).to_owned())))
        };
        ResourceIndex::zip(&assessment.observation.aws.resources)
            .filter(|&(at, _)| assessment.judgement.findings[at].verdict == Verdict::Unmanaged)
            .filter_map(|(at, resource)| Some((at, why(resource)?)))
            .collect()
    }

    /// What only the tagging API shows, and whose tags may name the cluster's owners or their clusters.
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
        gaps.extend(unchecked(&assessment.merged, cluster, &unconfirmed));
        (unconfirmed, gaps)
    }
}

/// The cluster for which Container Insights made this log group.
fn container_insights_cluster(resource: &Resource) -> Option<&str> {
    let name = resource
        .name
        .as_ref()
        .filter(|_| resource.kind == LOG_GROUP)?;
    let (cluster, _) = name
        .strip_prefix("/aws/containerinsights/")?
        .split_once('/')?;
    Some(cluster)
}

fn gap(cluster: &ClusterUid, message: String) -> Gap {
    Gap {
        source: format!("--everything-of {cluster}"),
        message,
        account: None,
        impact: GapImpact::Nothing,
    }
}

/// Says what an ACK owner may have made without learning its id. ACK's tags name only a namespace,
/// so they cannot make that the job's.
fn interrupted_create(assessment: &Assessment, owner: &Owner) -> Option<String> {
    let is_naming = owner.claims.iter().any(|it| it.basis.is_ownership());
    if is_naming || owner.finalizer.is_none() {
        return None;
    }
    let kind = kind_of_ack_owner(&owner.object)?;
    let (_, found) =
        ResourceIndex::zip(&assessment.observation.aws.resources).find(|&(at, it)| {
            let finding = &assessment.judgement.findings[at];
            it.kind == kind
                && finding.verdict == Verdict::Suspect
                && owner.marks.iter().any(|mark| it.marks.contains(mark))
        })?;
    Some(format!(
        "its {} never named a resource, and {} has its tags and no known owner; see whether the job made that",
        owner.object, found.id
    ))
}

/// A gap for each owner of a kind that is not covered, which nobody deleted and no tag shows.
fn unchecked(ledger: &Ledger, cluster: &ClusterUid, found: &[Unconfirmed]) -> Vec<Gap> {
    let shown = HashSet::<_>::from_iter(found.iter().flat_map(|it| &it.resource.marks));
    let stacks = ledger.stacks.values();
    let own = stacks.filter(|it| it.source.as_ref() == Some(cluster));
    let records = own.flat_map(|it| it.owners.values());
    let live = records.filter(|it| it.gone_at.is_none() && it.owner.deleted_at.is_none());
    live.flat_map(|it| &it.owner.points_at)
        .filter(|it| runs_terraform(it) || uncovered_mark(it).is_some_and(|mark| !shown.contains(&mark)))
        .map(|object| {
            let message = format!(
                "nobody deleted its {object} ({}), and unmoor cannot see what that made; look for it in AWS",
                object.group
            );
            gap(cluster, message)
        })
        .collect()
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

/// The names of the clusters that its stacks have or had.
fn clusters_of<'a>(assessment: &'a Assessment, cluster: &ClusterUid) -> BTreeSet<&'a str> {
    let stacks = assessment.judgement.stacks.values();
    let own = stacks.filter(|it| it.source.as_ref() == Some(cluster));
    own.flat_map(|it| &it.clusters)
        .map(String::as_str)
        .collect()
}

fn owners_in<'a>(ledger: &'a Ledger, cluster: &ClusterUid) -> impl Iterator<Item = &'a Owner> {
    let stacks = ledger.stacks.values();
    let own = stacks.filter(move |it| it.source.as_ref() == Some(cluster));
    own.flat_map(|it| it.owners.values()).map(|it| &*it.owner)
}
