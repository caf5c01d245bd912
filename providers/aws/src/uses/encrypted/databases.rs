//! Encrypted databases, caches and tables, and their backups. Each is read before its backups, so
//! that data which moves from one to the other is seen.

use aws_sdk_dynamodb::types::BackupTypeFilter;

use super::Found;
use crate::kinds::prelude::*;
use crate::kinds::{cache_replication_group, db_cluster, db_instance, serverless_cache, table};

pub(crate) const SNAPSHOTS: Call = Service::Rds.read("DescribeDBSnapshots");
pub(crate) const CLUSTER_SNAPSHOTS: Call = Service::Rds.read("DescribeDBClusterSnapshots");
pub(super) const BACKUPS: Call = Service::Rds.read("DescribeDBInstanceAutomatedBackups");
pub(super) const CLUSTER_BACKUPS: Call = Service::Rds.read("DescribeDBClusterAutomatedBackups");
pub(super) const CACHE_SNAPSHOTS: Call = Service::ElastiCache.read("DescribeSnapshots");
pub(super) const SERVERLESS_SNAPSHOTS: Call =
    Service::ElastiCache.read("DescribeServerlessCacheSnapshots");
pub(super) const TABLE_BACKUPS: Call = Service::DynamoDb.read("ListBackups").rate_limit(5, 5.0);
pub(super) const TABLE_BACKUP: Call = Service::DynamoDb.read("DescribeBackup");
const BACKUP_GONE: &[ErrorCode] = &[Is("BackupNotFoundException")];

pub(super) async fn rds(aws: &Session) -> Result<Found> {
    const WHAT: &str = "database or its last snapshot";
    let (rds, mut found) = (aws.rds(), Found::default());
    let request = rds.describe_db_instances();
    for it in list!(aws, db_instance::DESCRIBE, request => db_instances, set_marker(marker))? {
        found.add_with_backup(WHAT, it.db_instance_arn(), it.kms_key_id());
        let others = [
            it.performance_insights_kms_key_id(),
            it.activity_stream_kms_key_id(),
        ];
        found.add(
            "database",
            it.db_instance_arn(),
            others.into_iter().flatten(),
        );
    }
    let request = rds.describe_db_clusters();
    for it in list!(aws, db_cluster::DESCRIBE, request => db_clusters, set_marker(marker))? {
        found.add_with_backup(WHAT, it.db_cluster_arn(), it.kms_key_id());
        let others = [
            it.performance_insights_kms_key_id(),
            it.activity_stream_kms_key_id(),
        ];
        found.add(
            "database",
            it.db_cluster_arn(),
            others.into_iter().flatten(),
        );
    }
    add_rds_backups(aws, &mut found).await?;
    Ok(found)
}

async fn add_rds_backups(aws: &Session, found: &mut Found) -> Result<()> {
    const WHAT: &str = "backup of a database";
    let rds = aws.rds();
    let request = rds.describe_db_snapshots();
    for it in list!(aws, SNAPSHOTS, request => db_snapshots, set_marker(marker))? {
        found.add_with_backup(WHAT, it.db_snapshot_arn(), it.kms_key_id());
    }
    let request = rds.describe_db_cluster_snapshots();
    for it in list!(aws, CLUSTER_SNAPSHOTS, request => db_cluster_snapshots, set_marker(marker))? {
        found.add_with_backup(WHAT, it.db_cluster_snapshot_arn(), it.kms_key_id());
    }
    let request = rds.describe_db_instance_automated_backups();
    for it in list!(aws, BACKUPS, request => db_instance_automated_backups, set_marker(marker))? {
        found.add_with_backup(
            WHAT,
            it.db_instance_automated_backups_arn(),
            it.kms_key_id(),
        );
    }
    let request = rds.describe_db_cluster_automated_backups();
    for it in list!(aws, CLUSTER_BACKUPS, request
        => db_cluster_automated_backups, set_marker(marker))?
    {
        found.add_with_backup(WHAT, it.db_cluster_automated_backups_arn(), it.kms_key_id());
    }
    Ok(())
}

pub(super) async fn caches(aws: &Session) -> Result<Found> {
    const WHAT: &str = "cache or its last snapshot";
    let (caches, mut found) = (aws.elasticache(), Found::default());
    let request = caches.describe_replication_groups();
    for it in list!(aws, cache_replication_group::DESCRIBE, request
        => replication_groups, set_marker(marker))?
    {
        found.add_with_backup(WHAT, it.arn(), it.kms_key_id());
    }
    let request = caches.describe_serverless_caches();
    for it in list!(aws, serverless_cache::DESCRIBE, request => serverless_caches)? {
        found.add_with_backup(WHAT, it.arn(), it.kms_key_id());
    }
    let request = caches.describe_snapshots();
    for it in list!(aws, CACHE_SNAPSHOTS, request => snapshots, set_marker(marker))? {
        found.add_with_backup("snapshot of a cache", it.arn(), it.kms_key_id());
    }
    let request = caches.describe_serverless_cache_snapshots();
    for it in list!(aws, SERVERLESS_SNAPSHOTS, request => serverless_cache_snapshots)? {
        found.add_with_backup("snapshot of a cache", it.arn(), it.kms_key_id());
    }
    Ok(found)
}

pub(super) async fn tables(aws: &Session) -> Result<Found> {
    let (tables, mut found) = (aws.dynamodb(), Found::default());
    let names = table::names(aws).await?;
    let describe = |name: String| async move {
        send!(
            aws,
            table::DESCRIBE,
            tables.describe_table().table_name(name)
        )
        .if_found(kind::TABLE.gone)
    };
    let replies = gather(names.into_iter().map(describe)).await?;
    for it in replies.iter().filter_map(|it| it.table()) {
        let key = it.sse_description().and_then(|it| it.kms_master_key_arn());
        found.add_with_backup("table or its last backup", it.table_arn(), key);
    }
    let request = tables.list_backups().backup_type(BackupTypeFilter::All);
    let backups = list!(aws, TABLE_BACKUPS, request
        => backup_summaries, set_exclusive_start_backup_arn(last_evaluated_backup_arn))?;
    let describe = |arn: String| async move {
        send!(aws, TABLE_BACKUP, tables.describe_backup().backup_arn(arn)).if_found(BACKUP_GONE)
    };
    let arns = backups.into_iter().filter_map(|it| it.backup_arn);
    let replies = gather(arns.map(describe)).await?;
    for it in replies.iter().filter_map(|it| it.backup_description()) {
        let features = it.source_table_feature_details();
        let key = features.and_then(|it| it.sse_description()?.kms_master_key_arn());
        let arn = it.backup_details().map(|it| it.backup_arn());
        found.add_with_backup("backup of a table", arn, key);
    }
    Ok(found)
}
