//! EKS clusters.

use aws_sdk_eks::types::{Cluster, ClusterStatus};
use serde_json::Value;
use unmoor_core::ClusterFacts;

use super::prelude::*;
use super::support::{cluster_access, eks};
use super::{capability, log_group, oidc_provider};

const KIND: &AwsKind = kind::CLUSTER;
const DESCRIBE: Call = Service::Eks.read("DescribeCluster");
const DELETE: Call = Service::Eks.change("DeleteCluster");
/// Notes the security group that EKS made for it.
pub const OWN_GROUP: &str = "own-group";
/// Noted if Auto Mode makes its load balancers.
const MAKES_BALANCERS: &str = "makes-balancers";

pub const SPEC: Spec = Spec {
    calls: &[
        eks::LIST_CLUSTERS,
        DESCRIBE,
        cluster_access::DESCRIBE_ENTRY,
        cluster_access::LIST_POLICIES,
        DELETE,
    ],
    // Its pods may use the stores of its stack.
    relates_to: &[
        kind::ADDON,
        kind::BUCKET,
        kind::CAPABILITY,
        kind::FARGATE_PROFILE,
        kind::FUNCTION,
        kind::KEY,
        kind::KEY_ALIAS,
        kind::LOG_GROUP,
        kind::NODEGROUP,
        kind::OIDC_PROVIDER,
        kind::QUEUE,
        kind::REPOSITORY,
        kind::ROLE,
        kind::SECRET,
        kind::SECURITY_GROUP,
        kind::SNAPSHOT,
        kind::SUBNET,
        kind::TABLE,
        kind::TOPIC,
        kind::USER,
        kind::VPC,
    ],
    has_debris: true,
    link: Some(link),
    settings: Some(|aws, cluster| Box::pin(cluster_access::of(aws, cluster))),
    delete: Some(|aws, cluster| Box::pin(delete(aws, cluster))),
    event: Some(Event {
        call: DELETE,
        target: |request| text(&request["name"]),
    }),
    ..Spec::new(KIND, |aws, which| Box::pin(read(aws, which)))
};

/// An issuer as IAM spells it.
pub fn bare_issuer(url: &str) -> String {
    url.trim_start_matches("https://").to_owned()
}

async fn read(aws: &Session, which: Which<'_>) -> Result<Vec<Resource>> {
    let names: Vec<String> = match which {
        Which::All(shared) => eks::cluster_names(aws, shared).await?.to_vec(),
        Which::These(ids) => ids
            .iter()
            .map(|id| name_in(KIND, id))
            .collect::<Result<_>>()?,
    };
    gather(names.iter().map(|name| read_one(aws, name))).await
}

async fn read_one(aws: &Session, name: &str) -> Result<Option<Resource>> {
    let Some(reply) =
        send!(aws, DESCRIBE, aws.eks().describe_cluster().name(name)).if_found(KIND.gone)?
    else {
        return Ok(None);
    };
    let item = reply.cluster().ok_or_else(|| aws.incomplete(name))?;
    describe(aws, name, item).map(Some)
}

fn describe(aws: &Session, name: &str, item: &Cluster) -> Result<Resource> {
    let mut cluster = aws.resource(KIND, item.arn())?;
    let issuer = item
        .identity()
        .and_then(|i| i.oidc()?.issuer())
        .map(bare_issuer);
    cluster.tag_with_map(item.tags());
    cluster.record(|| settings(item));
    cluster.name = Some(name.to_owned());
    cluster.identity = item.endpoint.clone();
    cluster.created = time(item.created_at());
    cluster.activity = Activity::Active;
    if let Some(network) = item.resources_vpc_config() {
        cluster.set_vpc(network.vpc_id());
        cluster.link_all(BlocksDeletionOf, network.subnet_ids());
        cluster.link_all(BlocksDeletionOf, network.security_group_ids());
        cluster.link_all(BlocksDeletionOf, network.cluster_security_group_id());
        cluster.add_detail(OWN_GROUP, network.cluster_security_group_id());
    }
    cluster.link_all(Needs, item.role_arn());
    cluster.link_all(Needs, item.compute_config().and_then(|c| c.node_role_arn()));
    cluster.link_all(
        Needs,
        issuer.iter().map(|issuer| oidc_provider::arn(aws, issuer)),
    );
    let keys = item.encryption_config().iter();
    cluster.link_all(Needs, keys.filter_map(|it| it.provider()?.key_arn()));
    cluster.link(Needs, log_group::arn_for_cluster(aws, name));
    let balancing = item
        .kubernetes_network_config()
        .and_then(|n| n.elastic_load_balancing());
    if balancing.and_then(|b| b.enabled()) == Some(true) {
        cluster.flag(MAKES_BALANCERS);
    }
    if item.status() == Some(&ClusterStatus::Deleting) {
        cluster.state = State::Deleting;
    } else {
        cluster.protect_if(
            item.deletion_protection() == Some(true),
            "deletion protection is on",
        );
    }
    cluster.cluster = Some(Box::new(ClusterFacts {
        name: name.to_owned(),
        endpoint: item.endpoint.clone(),
        issuer,
    }));
    cluster.meter("eks-cluster", 1.0);
    Ok(cluster)
}

fn link(cluster: &Resource, _: &Neighbours<'_>, edits: &mut Edits) {
    for group in cluster.details_of(OWN_GROUP) {
        edits.link(group, DeletedWith, cluster);
    }
}

/// A cluster needs the subnets and groups in its VPC that its controllers find by their tags,
/// though nothing may be using them just now. Outside EKS, each node stands for its cluster.
pub fn link_selected(selected: &Resource, neighbours: &Neighbours<'_>, edits: &mut Edits) {
    for mark in &selected.marks {
        let name = match mark {
            Mark::Shared(name) | Mark::Discovery(name) => name,
            Mark::Cluster(name) if selected.origin != Origin::Controller => name,
            _ => continue,
        };
        let clusters = neighbours.in_same_vpc(KIND, selected).iter();
        let clusters = clusters.filter(|cluster| cluster.name.as_ref() == Some(name));
        let of_node = Mark::Node(name.clone());
        let machines = neighbours.in_same_vpc(kind::INSTANCE, selected).iter();
        let nodes = machines.filter(|machine| machine.marks.contains(&of_node));
        for user in clusters.chain(nodes) {
            edits.link(user.id.as_str(), Needs, selected);
        }
    }
}

/// Makes what Auto Mode runs a part of its cluster, with which EKS removes it.
pub fn adopt_for_auto_mode(resource: &Resource, neighbours: &Neighbours<'_>, edits: &mut Edits) {
    let name = resource.details_of(AUTO_MODE).next();
    let Some(cluster) = name.and_then(|name| neighbours.named(KIND, name, resource)) else {
        return;
    };
    // EC2 says who operates a resource, and ELB does not.
    let operated = resource.kind != kind::LOAD_BALANCER || cluster.has_detail(MAKES_BALANCERS);
    if operated && (resource.network.is_none() || resource.network == cluster.network) {
        edits.link(resource.id.as_str(), PartOf, cluster);
        edits.change(resource.id.as_str(), |part| part.protection = None);
    }
}

fn settings(item: &Cluster) -> Value {
    fields!(in camel, item =>
        name, version, role_arn, identity { oidc { issuer } },
        resources_vpc_config {
            subnet_ids, security_group_ids, endpoint_public_access, endpoint_private_access,
            public_access_cidrs,
        },
        kubernetes_network_config { service_ipv4_cidr, ip_family: word, elastic_load_balancing { enabled } },
        remote_network_config { remote_node_networks [cidrs], remote_pod_networks [cidrs] },
        logging { cluster_logging [types: words, enabled] },
        encryption_config [provider { key_arn }],
        access_config { authentication_mode: word }, upgrade_policy { support_type: word },
        compute_config { enabled, node_pools, node_role_arn },
        storage_config { block_storage { enabled } }, zonal_shift_config { enabled },
    )
}

async fn delete(aws: &Session, cluster: &Resource) -> Result<Progress> {
    let name = name_in(KIND, &cluster.id)?;
    if let Some(remaining) = capability::remove_all(aws, &name).await? {
        return Ok(Progress::Again(format!(
            "its capability {remaining} is being deleted"
        )));
    }
    send!(aws, DELETE, aws.eks().delete_cluster().name(name))?;
    Ok(Progress::Started)
}
