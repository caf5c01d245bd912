//! A management cluster: the connection, RBAC, and the owners' CRDs.

use jiff::Timestamp;
use unmoor_kubernetes::{Cluster, Depth, OwnerReader};

use super::Check;
use super::Health::{Broken, Notable, Sound};
use crate::report::text::{count, some_of};

/// Checks one cluster. With `release`, it also checks what releasing finalizers needs.
pub async fn check_cluster(cluster: &Cluster, release: bool) -> Vec<Check> {
    let name = cluster.name();
    let (connection, rbac) = (format!("cluster {name}"), format!("RBAC in {name}"));
    let missing = match cluster.missing_permissions(release).await {
        Ok(missing) => missing,
        Err(error) => return vec![Check::new(Broken, connection, error)],
    };
    let identity = cluster
        .uid()
        .await
        .map(|uid| format!("reached; its UID is {uid}"));
    let mut checks = vec![Check::new(
        Sound,
        connection,
        identity.unwrap_or_else(|_| "reached".into()),
    )];
    if missing.is_empty() {
        checks.push(Check::new(Sound, rbac, "every owner can be read"));
        checks.extend(check_owners(cluster).await);
        for error in cluster.own_workloads().await.failures {
            let finding = format!("{error}. Until then, such leaks in this cluster are not found");
            checks.push(Check::new(Notable, format!("leaks in {name}"), finding));
        }
    } else {
        let finding = format!(
            "grant these across the cluster: {}. With the chart, list your composites' groups in \
             rbac.compositeGroups, or set rbac.crossplaneView",
            missing.join(", ")
        );
        checks.push(Check::new(Broken, rbac, finding));
    }
    checks
}

async fn check_owners(cluster: &Cluster) -> Vec<Check> {
    let subject = format!("CRDs in {}", cluster.name());
    let found = OwnerReader::new(cluster)
        .read(Timestamp::now(), Depth::Full)
        .await;
    let gaps = found.gaps.iter();
    let mut checks: Vec<_> = gaps
        .map(|gap| Check::new(Broken, &gap.source, &gap.message))
        .collect();
    for listing in &found.listings {
        checks.push(match listing.owners.len() {
            0 => Check::new(
                Notable,
                &subject,
                "no Crossplane, Cluster API or ACK owner was found; if this is not the management \
                 cluster, choose another with --context",
            ),
            owners => Check::new(Sound, &subject, format!("found {}", count(owners, "owner"))),
        });
        if !listing.forbidden.is_empty() {
            let finding = format!(
                "not allowed to list {}, which may refer to resources; to see them, add their \
                 groups to the chart's rbac.extraGroups",
                some_of(&listing.forbidden)
            );
            checks.push(Check::new(Notable, &subject, finding));
        }
    }
    checks
}
