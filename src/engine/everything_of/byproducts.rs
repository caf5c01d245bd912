//! What a management cluster's owners left that is in none of its stacks.

use std::collections::HashMap;

use unmoor_core::ledger::OwnerRecord;
use unmoor_core::{
    Evidence, Finding, MAX_SKEW, Mark, Resource, ResourceIndex, StackKind, Target, Verdict,
    may_be_equal,
};
use unmoor_kinds::{AwsKind, CLUSTER, DB_CLUSTER, DB_INSTANCE, FUNCTION, LOG_GROUP, SNAPSHOT};

use super::{clusters_of, may_stem_from, owners_in, records_in, resources_of};
use crate::engine::{Assessment, Engine};

/// How the log groups begin that AWS makes by itself, before the name of their source.
const LOG_PREFIXES: [(&str, &AwsKind); 4] = [
    ("/aws/containerinsights/", CLUSTER),
    ("/aws/lambda/", FUNCTION),
    ("/aws/rds/cluster/", DB_CLUSTER),
    ("/aws/rds/instance/", DB_INSTANCE),
];

impl Engine {
    /// The disks, snapshots and logs of the cluster's resources, what bears their tags and what their owners gave up, each with why.
    pub(crate) fn everything_of_byproducts(
        &self,
        assessment: &Assessment,
    ) -> HashMap<ResourceIndex, Evidence> {
        let Some(cluster) = &self.policy.everything_of else {
            return HashMap::new();
        };
        let ledger = &assessment.merged;
        let stacks = ledger
            .stacks
            .values()
            .filter(|it| it.source.as_ref() == Some(cluster));
        let disks = HashMap::<_, _>::from_iter(stacks.flat_map(|it| &it.disks));
        let clusters = clusters_of(assessment, cluster);
        let owners = owners_in(ledger, cluster);
        let sources =
            Vec::from_iter(owners.flat_map(|owner| resources_of(owner).map(move |it| (owner, it))));
        let changed =
            Vec::from_iter(records_in(ledger, cluster).filter(|it| !it.given_up.is_empty()));

        let why_unmanaged = |resource: &Resource| {
            let disk = disks.get(&resource.id);
            let mut takers = clusters.iter().filter(|_| resource.kind == SNAPSHOT);
            let taker = takers.find(|name| resource.is_shared_with(name));
            let logged = log_source(resource).filter(|source| {
                let mut own = sources.iter().filter(|(_, it)| it == source);
                (source.0 == CLUSTER && clusters.contains(&*source.1))
                    || own.any(|(owner, _)| may_stem_from(owner, resource))
            });
            (disk.map(|it| Evidence::DiskOf(it.machine.clone())))
                .or(logged.map(|(row, name)| Evidence::LogsOf(format!("{} {name}", row.name))))
                .or(taker.map(|name| Evidence::SnapshotOf((*name).to_owned())))
        };
        let why_any = |resource: &Resource| {
            let is_jobs = |mark: &&Mark| match mark {
                Mark::Cluster(name) => clusters.contains(name.as_str()),
                // Anything else with an owner's tags is a parallel job's.
                _ => {
                    resource.kind == SNAPSHOT
                        && owners_in(ledger, cluster)
                            .any(|it| it.marks.contains(mark) && may_stem_from(it, resource))
                }
            };
            let former = changed.iter().find(|it| gave_up(it, resource));
            let former = former.map(|it| Evidence::GivenUpBy(it.owner.object.to_string()));
            former.or_else(|| {
                resource
                    .marks
                    .iter()
                    .find(is_jobs)
                    .cloned()
                    .map(Evidence::MarkedByJob)
            })
        };
        let why = |(at, resource): (ResourceIndex, &Resource)| {
            let Finding {
                verdict,
                stack,
                whole,
                ..
            } = &assessment.judgement.findings[at];
            let is_lookalike = || {
                stack.iter().any(|it| {
                    assessment
                        .judgement
                        .stacks
                        .get(it)
                        .is_some_and(|it| it.kind == StackKind::Lookalikes)
                })
            };
            let evidence = match verdict {
                Verdict::Unmanaged => why_unmanaged(resource).or_else(|| why_any(resource)),
                // A part of someone else's resource may still be the job's.
                Verdict::Owned if whole.is_none() => None,
                _ if assessment.focus.includes(stack.as_ref()) => None,
                _ => why_any(resource)
                    .filter(|it| matches!(it, Evidence::GivenUpBy(_)) || !is_lookalike()),
            };
            Some((at, evidence?))
        };
        ResourceIndex::zip(&assessment.observation.aws.resources)
            .filter_map(why)
            .collect()
    }
}

/// The kind and name of the resource for which AWS made this log group.
fn log_source(resource: &Resource) -> Option<(&'static AwsKind, String)> {
    let name = resource
        .name
        .as_ref()
        .filter(|_| resource.kind == LOG_GROUP)?;
    LOG_PREFIXES.iter().find_map(|(prefix, row)| {
        let source = name.strip_prefix(prefix)?.split('/').next()?;
        Some((*row, source.to_owned()))
    })
}

/// Whether the owner once named this resource, which is no later one of the same name.
fn gave_up(record: &OwnerRecord, resource: &Resource) -> bool {
    let fits = |target: &Target| match target {
        Target::Name { kind, name } => {
            *kind == resource.kind
                && resource.name.as_ref() == Some(name)
                && may_be_equal(&record.owner.region, &resource.scope.region)
        }
        other => other.id() == Some(&resource.id),
    };
    record.given_up.iter().any(fits)
        && resource
            .created
            .is_none_or(|at| at.duration_since(record.seen_at) <= MAX_SKEW)
}
