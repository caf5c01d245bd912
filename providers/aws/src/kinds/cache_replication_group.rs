//! ElastiCache's replication groups. Their members, which are their parts, tell where they lie.

use aws_sdk_elasticache::types::ReplicationGroup;
use serde_json::{Value, json};

use super::cache_cluster;
use super::prelude::*;
use super::support::readiness;
use super::support::{elasticache, rds_elasticache};
use crate::metrics::Metric;

const KIND: &AwsKind = kind::CACHE_REPLICATION_GROUP;
pub const DESCRIBE: Call = Service::ElastiCache.read("DescribeReplicationGroups");
const DELETE: Call = Service::ElastiCache
    .change("DeleteReplicationGroup")
    .implying(|| {
        elasticache::may_snapshot("SnapshotReplicationGroups", "elasticache:CreateSnapshot")
    });

pub const SPEC: Spec = Spec {
    calls: &[DESCRIBE, elasticache::TAGS, DELETE],
    relates_to: &[kind::CACHE_CLUSTER],
    inspect: Some(|aws, group| Box::pin(inspect(aws, group))),
    settings: Some(|aws, group| Box::pin(settings(aws, group))),
    delete: Some(|aws, group| Box::pin(delete(aws, group))),
    ..Spec::new(KIND, |aws, which| Box::pin(read(aws, which)))
};

pub async fn fetch(aws: &Session, which: Which<'_>) -> Result<Vec<ReplicationGroup>> {
    let request = aws.elasticache().describe_replication_groups();
    let request = request
        .max_records(rds_elasticache::PAGE)
        .set_replication_group_id(which.single_name(KIND));
    let listed = list!(aws, DESCRIBE, request => replication_groups, set_marker(marker));
    which.allow_missing(KIND, listed)
}

async fn read(aws: &Session, which: Which<'_>) -> Result<Vec<Resource>> {
    let listed = fetch(aws, which).await?;
    let groups: Result<_> = listed.iter().map(|item| describe(aws, item)).collect();
    rds_elasticache::with_tags(aws, groups?).await
}

fn describe(aws: &Session, item: &ReplicationGroup) -> Result<Resource> {
    let mut group = rds_elasticache::resource(aws, KIND, item.arn())?;
    group.label = Some(format!("cache {}", rds_elasticache::name(&group)));
    group.created = time(item.replication_group_create_time());
    group.activity = Activity::Active;
    group.link_all(Needs, item.kms_key_id());
    let shards = item.node_groups().iter();
    let endpoints = shards.flat_map(|it| [it.primary_endpoint(), it.reader_endpoint()]);
    let endpoints = endpoints.flatten().chain(item.configuration_endpoint());
    group.set_hosts(endpoints.filter_map(|it| it.address()));
    group.add_detail(COUNTED_AS, item.member_clusters());
    readiness::note_status(&mut group, item.status());
    let global = item.global_replication_group_info();
    let global = global.and_then(|it| it.global_replication_group_id());
    group.protection = global.map(|name| format!("it is a member of the global datastore {name}"));
    Ok(group)
}

async fn inspect(aws: &Session, group: &mut Resource) -> Result<()> {
    elasticache::read_tags(aws, group).await?;
    readiness::add_last_use(aws, group, gauges).await
}

pub fn gauges(group: &Resource) -> Vec<Metric> {
    group
        .details_of(COUNTED_AS)
        .flat_map(elasticache::node_gauges)
        .collect()
}

async fn settings(aws: &Session, group: &Resource) -> Result<Value> {
    let found = fetch(aws, Which::These(std::slice::from_ref(&group.id))).await?;
    let item = found.first().ok_or_else(|| aws.incomplete(KIND.name))?;
    let mut settings = match item.member_clusters().first() {
        Some(member) => cache_cluster::node_settings(aws, member).await?,
        None => json!({}),
    };
    settings["ReplicationGroupId"] = json!(item.replication_group_id);
    settings["FinalSnapshotIdentifier"] = json!(elasticache::final_snapshot(group));
    settings["NumNodeGroups"] = json!(item.node_groups().len());
    settings["MemberClusters"] = json!(item.member_clusters);
    settings["AutomaticFailover"] = json!(item.automatic_failover().map(|it| it.as_str()));
    settings["KmsKeyId"] = json!(item.kms_key_id);
    settings["UserGroupIds"] = json!(item.user_group_ids);
    Ok(settings)
}

async fn delete(aws: &Session, group: &Resource) -> Result<Progress> {
    if let Some(waiting) = readiness::wait(aws, group, gauges(group)).await? {
        return Ok(waiting);
    }
    let request = aws
        .elasticache()
        .delete_replication_group()
        .replication_group_id(rds_elasticache::name(group))
        .set_final_snapshot_identifier(elasticache::final_snapshot(group));
    send!(aws, DELETE, request)?;
    Ok(Progress::Started)
}
