//! The snapshots that people and providers took of databases, which need have no tags.

use unmoor_core::{Gap, GapImpact, Region};

use super::Reader;
use crate::kinds::prelude::*;
use crate::kinds::support::rds_elasticache::FINAL;
use crate::uses::encrypted::databases::{CLUSTER_SNAPSHOTS, SNAPSHOTS};

/// A snapshot of a database or of a cluster of them.
#[derive(Debug)]
pub struct DatabaseSnapshot {
    /// The snapshot, with only its id and its age.
    pub resource: Resource,
    /// The kind and name of what it was taken of.
    pub source: (&'static AwsKind, String),
}

impl Reader {
    /// A region's manual snapshots, but for unmoor's own final ones.
    pub async fn database_snapshots(&self, region: &Region) -> Result<Vec<DatabaseSnapshot>, Gap> {
        let found = read(&self.sessions().in_region(Some(region))).await;
        found.map_err(|error| error.gap("RDS's snapshots", self.account(), GapImpact::Nothing))
    }
}

async fn read(aws: &Session) -> Result<Vec<DatabaseSnapshot>> {
    let describe = |class: &'static str, arn: Option<String>, row, source: Option<String>, made| {
        let arn = arn.filter(|it| !it.contains(&format!(":{FINAL}")))?;
        let mut resource = aws.resource_of(unmoor_core::Kind::new(class), &arn);
        resource.created = made;
        Some(DatabaseSnapshot {
            resource,
            source: (row, source?),
        })
    };
    let request = aws.rds().describe_db_snapshots().snapshot_type("manual");
    let singles = list!(aws, SNAPSHOTS, request => db_snapshots, set_marker(marker))?;
    let singles = singles.into_iter().filter_map(|it| {
        describe(
            "rds:snapshot",
            it.db_snapshot_arn,
            kind::DB_INSTANCE,
            it.db_instance_identifier,
            time(it.snapshot_create_time.as_ref()),
        )
    });
    let request = aws
        .rds()
        .describe_db_cluster_snapshots()
        .snapshot_type("manual");
    let clusters =
        list!(aws, CLUSTER_SNAPSHOTS, request => db_cluster_snapshots, set_marker(marker))?;
    let clusters = clusters.into_iter().filter_map(|it| {
        describe(
            "rds:cluster-snapshot",
            it.db_cluster_snapshot_arn,
            kind::DB_CLUSTER,
            it.db_cluster_identifier,
            time(it.snapshot_create_time.as_ref()),
        )
    });
    Ok(singles.chain(clusters).collect())
}
