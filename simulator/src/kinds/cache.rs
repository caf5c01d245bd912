//! ElastiCache's replication groups, clusters and serverless caches.

use serde_json::{Value, json};

use super::data_stores::{self, CACHE_SNAPSHOT, items, used};
use super::database::StoreSpec;
use super::settings_groups::{CACHE_PARAMETERS, CACHE_SUBNETS};
use super::subnet;
use crate::Builder;
use crate::store::{Kind, Link, Resource, World};
use crate::wire::{Action, Failure, Outcome, Paging, Request, Service, done, reply};

const SNAPSHOT: (&Kind, &str, &str) = (&CACHE_SNAPSHOT, "snapshot", "elasticache:CreateSnapshot");

pub(crate) static GROUP: Kind = Kind {
    name: "cache-replication-group",
    service: Service::ElastiCache,
    missing: "ReplicationGroupNotFoundFault",
    seconds: 360,
    actions: &[
        Action::new(
            "DescribeReplicationGroups",
            "ReplicationGroupId",
            |world, request| {
                data_stores::describe(
                    world,
                    request,
                    ["ReplicationGroups", "ReplicationGroup"],
                    render_group,
                )
            },
        ),
        Action::new("DeleteReplicationGroup", "ReplicationGroupId", delete_group),
    ],
    ..Kind::PLAIN
};

pub(crate) static CLUSTER: Kind = Kind {
    name: "cache-cluster",
    service: Service::ElastiCache,
    missing: "CacheClusterNotFound",
    seconds: 240,
    release: data_stores::release,
    actions: &[
        Action::new(
            "DescribeCacheClusters",
            "CacheClusterId",
            |world, request| {
                data_stores::describe(
                    world,
                    request,
                    ["CacheClusters", "CacheCluster"],
                    |world, cluster| {
                        render_cluster(world, cluster, request.params.flag("ShowCacheNodeInfo"))
                    },
                )
            },
        ),
        Action::new("DeleteCacheCluster", "CacheClusterId", delete_cluster),
    ],
    ..Kind::PLAIN
};

pub(crate) static SERVERLESS: Kind = Kind {
    name: "serverless-cache",
    service: Service::ElastiCache,
    missing: "ServerlessCacheNotFoundFault",
    seconds: 240,
    release: data_stores::release,
    actions: &[
        Action::new(
            "DescribeServerlessCaches",
            "ServerlessCacheName",
            describe_serverless,
        ),
        Action::new(
            "DeleteServerlessCache",
            "ServerlessCacheName",
            delete_serverless,
        ),
    ],
    ..Kind::PLAIN
};

fn log_deliveries(cache: &Resource) -> Value {
    let to = |group| json!({"DestinationDetails": {"CloudWatchLogsDetails": {"LogGroup": group}}});
    items(
        "LogDeliveryConfiguration",
        cache["log_group"].as_str().map(to),
    )
}

fn render_group(world: &World, group: &Resource) -> Value {
    let members = world.users(&group.id, Link::Parent, &CLUSTER);
    json!({
        "ReplicationGroupId": group.name,
        "ARN": group.id,
        "Status": group.state,
        "ReplicationGroupCreateTime": data_stores::created(group),
        "KmsKeyId": group["key"],
        "LogDeliveryConfigurations": log_deliveries(group),
        "GlobalReplicationGroupInfo": {"GlobalReplicationGroupId": group["global"]},
        "NodeGroups": items("NodeGroup", [json!({"PrimaryEndpoint": {"Address": data_stores::host(group)}})]),
        "MemberClusters": items("ClusterId", members.map(|it| it.name.clone())),
    })
}

fn render_cluster(world: &World, cluster: &Resource, with_nodes: bool) -> Value {
    let node = with_nodes.then(|| json!({"Endpoint": {"Address": data_stores::host(cluster)}}));
    let topic = cluster["topic"].as_str();
    let name = |kind| used(world, cluster, kind).map(|it| it.name.clone());
    let group = |id| json!({"SecurityGroupId": id, "Status": "active"});
    json!({
        "CacheClusterId": cluster.name,
        "ARN": cluster.id,
        "CacheClusterStatus": cluster.state,
        "CacheClusterCreateTime": data_stores::created(cluster),
        "Engine": cluster["engine"],
        "CacheNodeType": "cache.m6g.large",
        "NumCacheNodes": 1,
        "LogDeliveryConfigurations": log_deliveries(cluster),
        "CacheNodes": items("CacheNode", node),
        "NotificationConfiguration": topic.map(|it| json!({"TopicArn": it, "TopicStatus": "active"})),
        "ReplicationGroupId": world.follow(cluster, Link::Parent).map(|it| &it.name),
        "CacheSubnetGroupName": name(&CACHE_SUBNETS),
        "CacheParameterGroup": {"CacheParameterGroupName": name(&CACHE_PARAMETERS)},
        "SecurityGroups": cluster.links(Link::Group).map(group).collect::<Value>(),
    })
}

fn describe_serverless(world: &mut World, request: &Request) -> Outcome {
    const PAGING: Paging = Paging {
        size: "MaxResults",
        token: "NextToken",
        sizes: 1..=50,
        default: Some(50),
    };
    request.accept_only(&["MaxResults", "NextToken"])?;
    let (page, token) = PAGING.named_or_all(world, request, &SERVERLESS)?;
    let render = |cache: &Resource| {
        json!({
            "ServerlessCacheName": cache.name,
            "ARN": cache.id,
            "Endpoint": {"Address": data_stores::host(cache)},
            "Status": cache.state,
            "CreateTime": data_stores::created(cache),
            "Engine": cache["engine"],
            "KmsKeyId": cache["key"],
            "SubnetIds": items("SubnetId", cache.links(Link::Subnet)),
            "SecurityGroupIds": items("SecurityGroupId", cache.links(Link::Group)),
        })
    };
    let page: Value = page.into_iter().map(render).collect();
    reply(json!({"ServerlessCaches": page, "NextToken": token}))
}

fn delete_group(world: &mut World, request: &Request) -> Outcome {
    const BUSY: &str = "InvalidReplicationGroupState";
    let group = world.target(request, &GROUP)?;
    data_stores::check_available(&group, BUSY)?;
    if group["global"].is_string() {
        return Err(Failure::refusal(BUSY, "It is in a global datastore"));
    }
    let name = request.params.get("FinalSnapshotIdentifier");
    data_stores::take_snapshot(world, request, &group, SNAPSHOT, name)?;
    for member in world.user_ids(&group.id, Link::Parent, &CLUSTER) {
        world.begin_deletion(&member, "deleting");
    }
    world.delete_slowly(&group.id, "deleting");
    done()
}

fn delete_cluster(world: &mut World, request: &Request) -> Outcome {
    const BUSY: &str = "InvalidCacheClusterState";
    let cluster = world.target(request, &CLUSTER)?;
    data_stores::check_available(&cluster, BUSY)?;
    if cluster.linked(Link::Parent).is_some() {
        return Err(Failure::refusal(
            BUSY,
            "It is a member of a replication group",
        ));
    }
    let name = request.params.get("FinalSnapshotIdentifier");
    if cluster["engine"] != "memcached" {
        data_stores::take_snapshot(world, request, &cluster, SNAPSHOT, name)?;
    } else if name.is_some() {
        return Err(Failure::refusal(
            "SnapshotFeatureNotSupportedFault",
            "Memcached has none",
        ));
    }
    world.delete_slowly(&cluster.id, "deleting");
    done()
}

fn delete_serverless(world: &mut World, request: &Request) -> Outcome {
    let cache = world.target(request, &SERVERLESS)?;
    data_stores::check_available(&cache, "InvalidServerlessCacheStateFault")?;
    let permission = "elasticache:CreateServerlessCacheSnapshot";
    let how = (&CACHE_SNAPSHOT, "serverlesscachesnapshot", permission);
    data_stores::take_snapshot(
        world,
        request,
        &cache,
        how,
        request.params.get("FinalSnapshotName"),
    )?;
    world.delete_slowly(&cache.id, "deleting");
    done()
}

impl Builder {
    /// Has a cache cluster or a replication group write its slow log to a log group.
    pub fn cache_logs(&self, cache: &str, group: &str) {
        self.change(|world| {
            let name = world[group].name.clone();
            world.set(cache, "log_group", name);
            world.link(cache, Link::Named, group);
        });
    }

    /// A cache cluster of one node, with an interface in the first subnet of its subnet group.
    pub fn cache_cluster(&self, name: &str, spec: StoreSpec) -> String {
        self.create(&CLUSTER, |world, draft| {
            let mut draft = spec.apply(draft, "cluster", name, "redis");
            let group = used(world, &draft, &CACHE_SUBNETS);
            if let Some(subnet) = group
                .and_then(|it| it.linked(Link::Subnet))
                .map(str::to_owned)
            {
                let about = format!("ElastiCache {name}");
                let about = ["interface", "amazon-elasticache", &about];
                draft = data_stores::with_interface(world, draft, &subnet, about);
            }
            world.insert(draft)
        })
    }

    /// A replication group with the members `NAME-001` and `NAME-002`.
    pub fn replication_group(&self, name: &str, spec: StoreSpec) -> String {
        let group = self.add(&GROUP, |draft| {
            spec.apply(draft, "replicationgroup", name, "redis")
        });
        for number in 1..=2 {
            let member = self.cache_cluster(&format!("{name}-00{number}"), spec);
            self.change(|world| world.link(&member, Link::Parent, &group));
        }
        group
    }

    /// A serverless cache, with the endpoint that ElastiCache manages for it.
    pub fn serverless_cache(&self, name: &str, subnets: &[&str], spec: StoreSpec) -> String {
        let vpc = self.change(|world| subnet::vpc_of(world, subnets[0]));
        let mut untagged = self.clone();
        untagged.tags.clear();
        let endpoint = untagged.interface_endpoint(&vpc, "", subnets, spec.groups);
        self.create(&SERVERLESS, |world, draft| {
            let (region, unique) = (&draft.scope.region, world.hex(17));
            let service =
                format!("com.amazonaws.elasticache.serverless.{region}.vpce-svc-{unique}");
            world.set(&endpoint, "service", service);
            world.set(&endpoint, "requester_managed", true);
            let draft = spec.apply(draft, "serverlesscache", name, "redis");
            world.insert(
                draft
                    .link_all(Link::Subnet, subnets)
                    .with("companions", vec![endpoint]),
            )
        })
    }
}
