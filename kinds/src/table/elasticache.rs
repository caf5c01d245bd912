//! ElastiCache.

use unmoor_core::Content;

use super::database_prices::CACHES;
use super::notes::{CLIENTS, FINAL_SNAPSHOT, GROUP_NAMESAKE};
use crate::error_code::ErrorCode::Is;
use crate::owners::Manages::One;
use crate::owners::{ack, community, upjet};
use crate::row::{AwsKind, Id, Listed, Naming};

/// A kind whose ARN ends in a type, a colon and its name.
const fn named(name: &'static str, start: &'static [&'static str], about: &'static str) -> AwsKind {
    AwsKind {
        listed: Listed::OnDemand("elasticache"),
        naming: Naming::After(":"),
        ignores_case: true,
        ..AwsKind::new(name, Id::Arn("elasticache", start), about)
    }
}

const fn cache(name: &'static str, start: &'static [&'static str], about: &'static str) -> AwsKind {
    AwsKind {
        content: Content::Data,
        data: "caches",
        minutes_to_delete: 30,
        ..named(name, start, about)
    }
}

/// Replication groups.
pub const CACHE_REPLICATION_GROUP: &AwsKind = &AwsKind {
    // A snapshot may bear its cache's tags, and is no leftover.
    arn_types: &["elasticache:replicationgroup"],
    gone: &[Is("ReplicationGroupNotFoundFault")],
    busy: &[Is("InvalidReplicationGroupState")],
    name_fields: &["replicationGroupId", "replicationGroupID"],
    owners: &[
        upjet("elasticache", &[One("ReplicationGroup")]),
        community("cache", &[One("ReplicationGroup")]),
        ack("elasticache", &[One("ReplicationGroup")]),
    ],
    notes: &[
        "It leaves a final snapshot, unless its creation had failed.",
        FINAL_SNAPSHOT,
        "It stays while it has clients, is in a global datastore, or is in a state that allows no \
         snapshot. A node has clients if it shows `CacheHits` or `CacheMisses`, or over 6 \
         `CurrConnections`, which count ElastiCache's own.",
        CLIENTS,
    ],
    ..cache(
        "elasticache:replication-group",
        &["replicationgroup:"],
        "ElastiCache replication group, with its members; holds data",
    )
};

/// Cache clusters.
pub const CACHE_CLUSTER: &AwsKind = &AwsKind {
    gone: &[Is("CacheClusterNotFound")],
    busy: &[Is("InvalidCacheClusterState")],
    name_fields: &["cacheClusterID", "primaryClusterId", "primaryClusterID"],
    owners: &[
        upjet("elasticache", &[One("Cluster")]),
        community("cache", &[One("CacheCluster")]),
        ack("elasticache", &[One("CacheCluster")]),
    ],
    prices: CACHES,
    billed_by: "node",
    notes: &[
        "With Redis or Valkey it is treated as a replication group is. **Memcached has no \
         snapshots, so nothing is left of it.** Its clients are told by `GetHits`, `GetMisses` \
         and `CmdSet`, and it is priced as `cache/redis/…`.",
    ],
    ..cache(
        "elasticache:cluster",
        &["cluster:"],
        "ElastiCache cluster, with its interfaces; holds data",
    )
};

/// Serverless caches.
pub const SERVERLESS_CACHE: &AwsKind = &AwsKind {
    arn_types: &["elasticache:serverlesscache"],
    gone: &[Is("ServerlessCacheNotFoundFault")],
    busy: &[Is("InvalidServerlessCacheStateFault")],
    name_fields: &["serverlessCacheName"],
    owners: &[
        upjet("elasticache", &[One("ServerlessCache")]),
        ack("elasticache", &[One("ServerlessCache")]),
    ],
    notes: &[
        "It leaves a final snapshot, unless its creation had failed. It stays while it has \
         clients (`TotalCmdsCount`) or is in a state that allows no snapshot. It has no price.",
        FINAL_SNAPSHOT,
        CLIENTS,
    ],
    ..cache(
        "elasticache:serverless-cache",
        &["serverlesscache:"],
        "Serverless cache, with its VPC endpoint; holds data",
    )
};

/// The subnet groups of caches.
pub const CACHE_SUBNET_GROUP: &AwsKind = &AwsKind {
    arn_types: &["elasticache:subnetgroup"],
    gone: &[Is("CacheSubnetGroupNotFoundFault")],
    in_use: &[Is("CacheSubnetGroupInUse")],
    identity_fields: &["vpcId", "vpcID"],
    name_fields: &["subnetGroupName", "cacheSubnetGroupName"],
    owners: &[
        upjet("elasticache", &[One("SubnetGroup")]),
        community("cache", &[One("CacheSubnetGroup")]),
        ack("elasticache", &[One("CacheSubnetGroup")]),
    ],
    notes: &[GROUP_NAMESAKE],
    ..named(
        "elasticache:subnet-group",
        &["subnetgroup:"],
        "Subnet group of caches",
    )
};

/// The parameter groups of caches.
pub const CACHE_PARAMETER_GROUP: &AwsKind = &AwsKind {
    listed: Listed::OnDemand("elasticache-parameters"),
    arn_types: &["elasticache:parametergroup"],
    gone: &[Is("CacheParameterGroupNotFound")],
    in_use: &[Is("InvalidCacheParameterGroupState")],
    identity_fields: &["description"],
    name_fields: &["parameterGroupName", "cacheParameterGroupName"],
    owners: &[
        upjet("elasticache", &[One("ParameterGroup")]),
        community("elasticache", &[One("CacheParameterGroup")]),
        ack("elasticache", &[One("CacheParameterGroup")]),
    ],
    notes: &[GROUP_NAMESAKE],
    ..named(
        "elasticache:parameter-group",
        &["parametergroup:"],
        "Parameter group of caches",
    )
};
