use serde_json::{Value, json};

use super::{
    InstanceSpec, capability, eks, fargate_profile, instance, launch_template, network_interface,
    nodegroup,
};
use super::{security_group, security_group_rule, subnet};
use crate::store::{Kind, Link, Resource, World};
use crate::wire::{Action, Failure, Outcome, Request, epoch_seconds, reply};
use crate::{Builder, harm, tags};

/// The account in which EKS runs control planes.
const SERVICE_ACCOUNT: &str = "602401143452";

pub(crate) static KIND: Kind = Kind {
    name: "eks-cluster",
    seconds: 180,
    release,
    actions: &[
        Action::new("ListClusters", "", list).at("GET /clusters"),
        Action::new("DescribeCluster", "name", describe).at("GET /clusters/{name}"),
        Action::new("DeleteCluster", "name", delete).at("DELETE /clusters/{name}"),
    ],
    ..eks::PLAIN
};

fn list(world: &mut World, request: &Request) -> Outcome {
    let (page, token) = eks::PAGING.named_or_all(world, request, &KIND)?;
    let names: Value = page.iter().map(|cluster| cluster.name.as_str()).collect();
    reply(json!({"clusters": names, "nextToken": token}))
}

fn describe(world: &mut World, request: &Request) -> Outcome {
    let cluster = world.target(request, &KIND)?;
    let Resource { scope, .. } = &cluster;
    reply(json!({"cluster": {
        "name": cluster.name,
        "arn": cluster.id,
        "status": cluster.state,
        "version": "1.34",
        "createdAt": epoch_seconds(cluster.created),
        "endpoint": format!("https://{}.gr7.{}.eks.{}", cluster.text("uid"), scope.region, scope.domain()),
        "identity": {"oidc": {"issuer": issuer(&cluster)}},
        "roleArn": cluster.linked(Link::Role),
        "encryptionConfig": super::key::of(&cluster).as_str().map(|arn| json!([{"provider": {"keyArn": arn}}])),
        "deletionProtection": cluster.flag("protected"),
        "computeConfig": cluster.flag("auto_mode").then(|| json!({"enabled": true})),
        "resourcesVpcConfig": {
            "vpcId": cluster.linked(Link::Vpc),
            "subnetIds": cluster.link_list(Link::Subnet),
            "securityGroupIds": cluster.link_list(Link::Group),
            "clusterSecurityGroupId": own_group(&cluster),
        },
        "tags": cluster.tags,
    }}))
}

fn delete(world: &mut World, request: &Request) -> Outcome {
    let cluster = world.target(request, &KIND)?;
    if cluster.flag("protected") && !matches!(cluster.state, "CREATING" | "FAILED" | "DELETING") {
        return Err(Failure::new(
            "InvalidRequestException",
            "The cluster has deletion protection enabled",
        ));
    }
    if cluster.state == "UPDATING" {
        return Err(eks::in_use(
            "Cannot delete because the cluster currently has an update in progress",
        ));
    }
    for kind in [&nodegroup::KIND, &fargate_profile::KIND, &capability::KIND] {
        if world.is_used(&cluster.id, Link::Parent, kind) {
            return Err(eks::in_use(format!(
                "Cluster has an {} attached",
                kind.name
            )));
        }
    }
    world.delete_slowly(&cluster.id, "DELETING");
    describe(world, request)
}

/// EKS tries once to delete the cluster's security group, and leaves it if something holds it.
fn release(world: &mut World, cluster: &Resource) {
    if world
        .get(own_group(cluster))
        .is_some_and(|group| !security_group::is_held(world, group))
    {
        world.end(own_group(cluster));
    }
}

pub(super) fn own_group(cluster: &Resource) -> &str {
    cluster["companions"][0].as_str().unwrap_or_default()
}

pub(super) fn issuer(cluster: &Resource) -> String {
    format!(
        "https://oidc.eks.{}.{}/id/{}",
        cluster.scope.region,
        cluster.scope.domain(),
        cluster.text("uid")
    )
}

/// The cluster with this unique id, if it still exists.
pub(super) fn with_uid<'a>(world: &'a World, uid: &str) -> Option<&'a Resource> {
    world.users(uid, Link::Maker, &KIND).next()
}

/// A nodegroup on which the controllers of the cluster with this unique id go on running.
pub(super) fn active_nodegroup(world: &World, uid: &str) -> harm::Victim {
    harm::first(
        world
            .users(&with_uid(world, uid)?.id, Link::Parent, &nodegroup::KIND)
            .filter(|each| each.state == "ACTIVE"),
    )
}

fn create_group(world: &mut World, vpc: &str, name: &str) -> String {
    let marks = tags([
        ("aws:eks:cluster-name".to_owned(), name),
        (format!("kubernetes.io/cluster/{name}"), "owned"),
    ]);
    let draft = world
        .draft(&security_group::KIND, &world[vpc].scope.clone())
        .tagged(marks);
    let group_name = format!("eks-cluster-sg-{name}-{}", draft.serial);
    let description = "EKS created security group applied to ENI that is attached to EKS Control Plane master nodes";
    let group = security_group::create(world, draft, vpc, &group_name, description);
    security_group_rule::create(world, &group, false, &group);
    group
}

impl Builder {
    /// An active EKS cluster, with the security group and the two interfaces that EKS makes.
    pub fn cluster(&self, name: &str, role: &str, subnets: &[&str], groups: &[&str]) -> String {
        self.create(&KIND, |world, draft| {
            let draft = draft
                .at(&format!("cluster/{name}"))
                .named(name)
                .in_state("ACTIVE");
            let vpc = subnet::vpc_of(world, subnets.first().unwrap_or(&""));
            let own = create_group(world, &vpc, name);
            for subnet in subnets.iter().take(2) {
                let interface = network_interface::of_service(
                    world,
                    subnet,
                    "interface",
                    SERVICE_ACCOUNT,
                    &format!("Amazon EKS {name}"),
                );
                world.insert(
                    interface
                        .link(Link::Parent, &draft.id)
                        .link(Link::Group, &own)
                        .link_all(Link::Group, groups),
                );
            }
            let uid = world.hex(32).to_uppercase();
            let draft = draft
                .link(Link::Vpc, &vpc)
                .link_all(Link::Subnet, subnets)
                .link_all(Link::Group, groups);
            world.insert(
                draft
                    .link(Link::Role, role)
                    .link(Link::Maker, &uid)
                    .with("uid", uid)
                    .with("companions", vec![own]),
            )
        })
    }

    /// The id of the security group that EKS made for the cluster.
    pub fn cluster_group(&self, cluster: &str) -> String {
        self.change(|world| own_group(&world[cluster]).to_owned())
    }

    /// The URL of the cluster's OIDC issuer.
    pub fn cluster_issuer(&self, cluster: &str) -> String {
        self.change(|world| issuer(&world[cluster]))
    }

    /// Says that an instance is a node of the cluster, or that a controller in it made a load
    /// balancer. AWS shows nothing of this; it tells the simulator what is harm.
    pub fn belongs_to_cluster(&self, id: &str, cluster: &str) {
        self.change(|world| {
            let uid = world[cluster].text("uid").to_owned();
            world.link(id, Link::Maker, &uid);
        });
    }

    /// An Auto Mode instance. It, its interface, volume and launch template are hidden unless
    /// asked for, refuse deletion, and go with the cluster.
    pub fn auto_mode_node(&self, cluster: &str, subnet: &str) -> String {
        self.create(&instance::KIND, |world, draft| {
            world.set(cluster, "auto_mode", true);
            let cluster = world[cluster].clone();
            let marks = tags([
                ("eks:eks-cluster-name", cluster.name.as_str()),
                ("eks:kubernetes-node-pool-name", "general-purpose"),
            ]);
            let managed = |draft: Resource| {
                draft
                    .link(Link::Parent, &cluster.id)
                    .with("managed", true)
                    .tagged(marks.clone())
            };
            let template = managed(world.draft(&launch_template::KIND, &cluster.scope));
            world.insert(template.with("name", format!("eks-auto-{}", draft.suffix())));
            let spec = InstanceSpec {
                subnet,
                groups: &[own_group(&cluster)],
                ..InstanceSpec::default()
            };
            instance::launch(
                world,
                managed(draft).link(Link::Maker, cluster.text("uid")),
                spec,
            )
        })
    }
}
