//! ElastiCache's clusters, alone or as the members of a replication group.

use aws_sdk_elasticache::types::CacheCluster;
use serde_json::{Value, json};

use super::prelude::*;
use super::support::readiness;
use super::support::service_interfaces::OF_CACHE;
use super::support::{elasticache, rds_elasticache};
use crate::metrics::Metric;

const KIND: &AwsKind = kind::CACHE_CLUSTER;
const DESCRIBE: Call = Service::ElastiCache.read("DescribeCacheClusters");
const DELETE: Call = Service::ElastiCache
    .change("DeleteCacheCluster")
    .implying(|| elasticache::may_snapshot("SnapshotCaches", "elasticache:CreateSnapshot"));
/// Flags a Memcached cluster, which has no snapshots.
const MEMCACHED: &str = "memcached";

pub const SPEC: Spec = Spec {
    calls: &[DESCRIBE, elasticache::TAGS, DELETE],
    relates_to: &[
        kind::CACHE_PARAMETER_GROUP,
        kind::CACHE_REPLICATION_GROUP,
        kind::CACHE_SUBNET_GROUP,
        kind::INTERFACE,
        kind::SECURITY_GROUP,
        kind::SUBNET,
    ],
    hint: Some(|it| it.has_detail(OF_CACHE)),
    inspect: Some(|aws, cluster| Box::pin(inspect(aws, cluster))),
    link: Some(link),
    settings: Some(|aws, cluster| Box::pin(settings(aws, cluster))),
    delete: Some(|aws, cluster| Box::pin(delete(aws, cluster))),
    ..Spec::new(KIND, |aws, which| Box::pin(read(aws, which)))
};

pub async fn fetch(aws: &Session, name: Option<String>) -> Result<Vec<CacheCluster>> {
    let request = aws.elasticache().describe_cache_clusters();
    let request = request
        .max_records(rds_elasticache::PAGE)
        .show_cache_node_info(true)
        .set_cache_cluster_id(name);
    list!(aws, DESCRIBE, request => cache_clusters, set_marker(marker))
}

async fn read(aws: &Session, which: Which<'_>) -> Result<Vec<Resource>> {
    let listed = which.allow_missing(KIND, fetch(aws, which.single_name(KIND)).await)?;
    let clusters: Result<_> = listed.iter().map(|item| describe(aws, item)).collect();
    rds_elasticache::with_tags(aws, clusters?).await
}

fn describe(aws: &Session, item: &CacheCluster) -> Result<Resource> {
    let mut cluster = rds_elasticache::resource(aws, KIND, item.arn())?;
    let engine = item.engine().unwrap_or_default();
    cluster.label = Some(format!(
        "{engine} cache {}",
        rds_elasticache::name(&cluster)
    ));
    cluster.created = time(item.cache_cluster_create_time());
    cluster.activity = Activity::Active;
    let nodes = item.cache_nodes().iter().filter_map(|it| it.endpoint());
    let endpoints = nodes.chain(item.configuration_endpoint());
    cluster.set_hosts(endpoints.filter_map(|it| it.address()));
    let arn = |class, name: Option<&str>| name.map(|name| elasticache::arn(aws, class, name));
    cluster.link_all(PartOf, arn("replicationgroup", item.replication_group_id()));
    cluster.link_all(
        BlocksDeletionOf,
        arn("subnetgroup", item.cache_subnet_group_name()),
    );
    cluster.link_all(
        BlocksDeletionOf,
        arn("parametergroup", parameter_group(item)),
    );
    cluster.link_all(BlocksDeletionOf, security_groups(item));
    readiness::note_status(&mut cluster, item.cache_cluster_status());
    if engine == MEMCACHED {
        cluster.flag(MEMCACHED);
    } else {
        readiness::protect_if_broken(&mut cluster, elasticache::BROKEN);
    }
    if let Some(class) = item.cache_node_type() {
        let nodes = item.num_cache_nodes().unwrap_or(1);
        let engine = engine.replace(MEMCACHED, "redis");
        cluster.meter(format!("cache/{engine}/{class}"), nodes.into());
    }
    Ok(cluster)
}

fn parameter_group(item: &CacheCluster) -> Option<&str> {
    item.cache_parameter_group()?.cache_parameter_group_name()
}

fn security_groups(item: &CacheCluster) -> Vec<&str> {
    let groups = item.security_groups().iter();
    groups.filter_map(|it| it.security_group_id()).collect()
}

/// Its subnet group tells its network, and there its interfaces name it.
fn link(cluster: &Resource, neighbours: &Neighbours<'_>, edits: &mut Edits) {
    let get = |id: &ResourceId| neighbours.get(id.as_str());
    let mut held = cluster.linked(BlocksDeletionOf).filter_map(get);
    let Some(group) = held.find(|it| it.kind == kind::CACHE_SUBNET_GROUP) else {
        return;
    };
    for id in cluster.linked(PartOf).chain([&cluster.id]) {
        edits.copy_vpc(id.as_str(), group);
    }
    for subnet in group.linked(Needs).filter_map(get) {
        edits.link(cluster.id.as_str(), BlocksDeletionOf, subnet);
    }
    for interface in neighbours.in_same_vpc(kind::INTERFACE, group) {
        let label = interface.label.as_deref().unwrap_or_default();
        if interface.has_detail(OF_CACHE)
            && interface.scope == cluster.scope
            && label.strip_prefix("ElastiCache ") == cluster.name.as_deref()
        {
            edits.link(interface.id.as_str(), PartOf, cluster);
        }
    }
}

async fn inspect(aws: &Session, cluster: &mut Resource) -> Result<()> {
    elasticache::read_tags(aws, cluster).await?;
    readiness::add_last_use(aws, cluster, gauges).await
}

/// Memcached's own connections grow with its node, so only commands tell.
pub fn gauges(cluster: &Resource) -> Vec<Metric> {
    let name = rds_elasticache::name(cluster);
    let of_memcached = |metric| Metric::new("AWS/ElastiCache", metric, ("CacheClusterId", name));
    match cluster.has_detail(MEMCACHED) {
        true => ["GetHits", "GetMisses", "CmdSet"].map(of_memcached).into(),
        false => elasticache::node_gauges(name).into(),
    }
}

fn final_snapshot(cluster: &Resource) -> Option<String> {
    elasticache::final_snapshot(cluster).filter(|_| !cluster.has_detail(MEMCACHED))
}

/// The settings that a cluster shares with its replication group.
pub async fn node_settings(aws: &Session, name: &str) -> Result<Value> {
    let found = fetch(aws, Some(name.to_owned())).await?;
    let item = found.first().ok_or_else(|| aws.incomplete(KIND.name))?;
    Ok(json!({
        "Engine": item.engine,
        "EngineVersion": item.engine_version,
        "CacheNodeType": item.cache_node_type,
        "NumCacheNodes": item.num_cache_nodes,
        "CacheSubnetGroupName": item.cache_subnet_group_name,
        "CacheParameterGroupName": parameter_group(item),
        "SecurityGroupIds": security_groups(item),
        "TransitEncryptionEnabled": item.transit_encryption_enabled,
        "AtRestEncryptionEnabled": item.at_rest_encryption_enabled,
    }))
}

async fn settings(aws: &Session, cluster: &Resource) -> Result<Value> {
    let mut settings = node_settings(aws, rds_elasticache::name(cluster)).await?;
    settings["CacheClusterId"] = json!(cluster.name);
    settings["FinalSnapshotIdentifier"] = json!(final_snapshot(cluster));
    Ok(settings)
}

async fn delete(aws: &Session, cluster: &Resource) -> Result<Progress> {
    if let Some(waiting) = readiness::wait(aws, cluster, gauges(cluster)).await? {
        return Ok(waiting);
    }
    let request = aws
        .elasticache()
        .delete_cache_cluster()
        .cache_cluster_id(rds_elasticache::name(cluster))
        .set_final_snapshot_identifier(final_snapshot(cluster));
    send!(aws, DELETE, request)?;
    Ok(Progress::Started)
}
