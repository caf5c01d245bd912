use unmoor_core::Relation::{self, BlocksDeletionOf, DeletedWith, Needs, PartOf, RuleRefersTo};
use unmoor_core::{Activity, Inventory, Mark, Origin, Region};
use unmoor_simulator::blueprints::{VANISHED_INSTANCE, untagged};
use unmoor_simulator::{
    DEFAULT_ACCOUNT, DEFAULT_REGION, Fault, FaultEffect, InstanceSpec, Occupant, Simulator,
};

use super::world::every_kind;
use super::{find, read, reader};

fn links(inventory: &Inventory, from: &str, relation: Relation, to: &str) -> bool {
    find(inventory, from)
        .linked(relation)
        .any(|id| id.as_str() == to)
}

#[tokio::test(start_paused = true)]
async fn a_platform_is_tied_together_as_aws_ties_it() {
    let aws = Simulator::new(1);
    let make = aws.builder();
    let shop = make.platform("shop", &untagged);
    let net = &shop.network;
    let (alb, node) = (make.ingress_balancer(&shop), make.karpenter_node(&shop));
    let (spare, main) = (make.subnet(&net.vpc), make.main_route_table(&net.vpc));
    let (acl, options) = (
        make.network_acl(&net.vpc, &[&spare]),
        make.dhcp_options(&[&net.vpc]),
    );
    let transit = make.transit_attachment(&net.vpc, &net.private_subnets());
    make.route(&net.private_table, "10.9.0.0/16", &transit);
    let (provider, logs) = (
        make.cluster_oidc_provider(&shop),
        make.cluster_log_group(&shop),
    );
    let inventory = read(&reader(&aws).await).await;

    for (from, relation, to) in [
        (&net.vpc, BlocksDeletionOf, &options),
        (&net.gateway, BlocksDeletionOf, &net.vpc),
        (&net.private[0], BlocksDeletionOf, &net.private_table),
        (&spare, Needs, &main),
        (&spare, BlocksDeletionOf, &acl),
        (&main, PartOf, &net.vpc),
        (&net.private_table, Needs, &net.nat),
        (&net.private_table, Needs, &transit),
        (&net.public_table, Needs, &net.gateway),
        (&net.nat, BlocksDeletionOf, &net.address),
        (&net.nat, BlocksDeletionOf, &net.gateway),
        (&shop.node_group, RuleRefersTo, &shop.control_plane_group),
        (&shop.cluster, BlocksDeletionOf, &shop.cluster_group),
        (&shop.cluster_group, DeletedWith, &shop.cluster),
        (&shop.cluster, Needs, &shop.cluster_role),
        (&shop.cluster, Needs, &provider),
        (&shop.cluster, Needs, &logs),
        (&shop.addon, PartOf, &shop.cluster),
        (&shop.nodegroup, BlocksDeletionOf, &shop.cluster),
        (&shop.nodegroup, Needs, &shop.node_role),
        (&shop.remote_access_group, PartOf, &shop.nodegroup),
        (&shop.node_role, BlocksDeletionOf, &shop.policy),
        (&alb.arn, BlocksDeletionOf, &alb.target_groups[0]),
        (&alb.arn, BlocksDeletionOf, &net.gateway),
        (&node.instance, Needs, &node.profile),
        (&node.profile, BlocksDeletionOf, &shop.node_role),
    ] {
        assert!(
            links(&inventory, from, relation, to),
            "{from} {relation:?} {to}"
        );
    }
    for id in [
        &net.address,
        &shop.nodegroup,
        &shop.addon,
        &alb.target_groups[0],
    ] {
        assert_eq!(
            find(&inventory, id).network,
            Some(net.vpc.as_str().into()),
            "{id}"
        );
    }
    assert_eq!(
        find(&inventory, &shop.nodegroup).name.as_deref(),
        Some("shop:shop-workers")
    );
    let issuer = find(&inventory, &shop.cluster)
        .cluster
        .clone()
        .unwrap()
        .issuer
        .unwrap();
    assert_eq!(find(&inventory, &provider).marks, [Mark::Issuer(issuer)]);
}

#[tokio::test(start_paused = true)]
async fn the_parts_are_what_aws_removes_with_their_parent() {
    let aws = Simulator::new(1);
    let shop = every_kind(&aws);
    let inventory = read(&reader(&aws).await).await;

    for parent in &inventory.resources {
        // A cluster's pools are deleted by their own steps, and EKS only tries to remove its group.
        let pools = inventory.resources.iter().filter(|r| {
            r.activity == Activity::Pool
                && links(
                    &inventory,
                    r.id.as_str(),
                    BlocksDeletionOf,
                    parent.id.as_str(),
                )
        });
        let apart = pools
            .flat_map(|pool| aws.family(pool.id.as_str()))
            .chain([shop.cluster_group.clone()])
            .collect();
        for member in &aws.family(parent.id.as_str()) - &apart {
            let ancestors = std::iter::successors(Some(find(&inventory, &member)), |part| {
                Some(find(&inventory, part.linked(PartOf).next()?.as_str()))
            });
            let follows = ancestors
                .into_iter()
                .any(|ancestor| ancestor.id == parent.id);
            assert!(follows, "{member} of {}", parent.id);
        }
        for whole in parent.linked(PartOf) {
            let family = aws.family(whole.as_str());
            assert!(
                family.contains(parent.id.as_str()),
                "{} of {whole}",
                parent.id
            );
            assert_eq!(parent.protection, None);
        }
    }
}

#[tokio::test(start_paused = true)]
async fn a_description_alone_makes_no_interface_a_part() {
    let aws = Simulator::new(1);
    let make = aws.builder();
    let shop = make.platform("shop", &untagged);
    let nat = format!("Interface for NAT Gateway {}", shop.network.nat);
    let forged = ["ELB web", "Amazon EKS shop", &nat].map(|description| {
        let interface = make.interface(&shop.network.private[0], &[], description);
        make.attach(&interface, &shop.machines[0], false);
        interface
    });
    let inventory = read(&reader(&aws).await).await;
    for interface in &forged {
        assert_eq!(find(&inventory, interface).linked(PartOf).count(), 0);
        assert!(links(
            &inventory,
            &shop.machines[0],
            BlocksDeletionOf,
            interface
        ));
    }
}

#[tokio::test(start_paused = true)]
async fn occupants_are_active_and_named() {
    let aws = Simulator::new(1);
    let network = aws.builder().network(&untagged);
    let reader = reader(&aws).await;
    for (occupant, label) in [
        (Occupant::Database, "RDS database"),
        (Occupant::FileSystem, "EFS mount target of fs-"),
        (Occupant::Function, "Lambda function "),
        (Occupant::Task, "ECS task "),
    ] {
        let id = aws.builder().occupant(occupant, &network.private[0], &[]);
        let inventory = read(&reader).await;
        let interface = find(&inventory, &id);
        assert_eq!(interface.activity, Activity::Active);
        assert!(
            interface.label.as_ref().unwrap().starts_with(label),
            "{interface:?}"
        );
    }
}

#[tokio::test(start_paused = true)]
async fn leftovers_say_what_they_follow() {
    let aws = Simulator::new(1);
    let make = aws.builder();
    let shop = make.platform("shop", &untagged);
    let [leaked, unmanaged] = [(); 2].map(|()| make.cni_interface(&shop, VANISHED_INSTANCE));
    aws.tag(&unmanaged, "node.k8s.amazonaws.com/no_manage", "true");
    aws.tag(&shop.cluster_group, "services.k8s.aws/namespace", "team");
    let guardduty = make.guardduty(&shop.network);
    let empty_table = make.route_table(&shop.network.vpc, &[]);
    let ci = make.oidc_provider("https://token.ci.example");
    let inventory = read(&reader(&aws).await).await;

    let leaked = find(&inventory, &leaked);
    assert!(
        matches!(&leaked.origin, Origin::ForMachine(at) if at.id.as_str() == VANISHED_INSTANCE)
    );
    assert!(leaked.created.is_some() && leaked.activity == Activity::Passive);
    assert_eq!(
        find(&inventory, &unmanaged).origin,
        Origin::LacksControllerTags
    );
    for id in [&guardduty.endpoint, &guardduty.group, &empty_table] {
        assert_eq!(find(&inventory, id).origin, Origin::ForNetwork, "{id}");
    }
    assert_eq!(
        find(&inventory, &shop.network.public_table).origin,
        Origin::Provisioned
    );
    assert_eq!(
        find(&inventory, &shop.cluster_group).marks,
        [Mark::Cluster("shop".into())]
    );
    assert_eq!(find(&inventory, &ci).marks, []);
}

#[tokio::test(start_paused = true)]
async fn every_node_of_a_cluster_outside_eks_needs_the_subnets_that_are_tagged_for_it() {
    let aws = Simulator::new(1);
    let make = aws.builder();
    let vpc = make.vpc();
    let home = make.subnet(&vpc);
    let [own, other] = ["edge", "edge-2"].map(|name| {
        make.tagged([(format!("kubernetes.io/cluster/{name}"), "shared")])
            .subnet(&vpc)
    });
    let nodes = [(); 2].map(|()| {
        make.tagged([("kubernetes.io/cluster/edge", "owned")])
            .instance(InstanceSpec {
                subnet: &home,
                ..InstanceSpec::default()
            })
    });
    let inventory = read(&reader(&aws).await).await;
    for node in &nodes {
        assert!(links(&inventory, node, Needs, &own), "{node}");
        assert!(!links(&inventory, node, Needs, &other), "{node}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_peering_between_regions_is_one_resource_and_outlasts_a_failed_region() {
    const FAR: &str = "sa-east-1";
    let aws = Simulator::new(1);
    let far = aws.builder_in(DEFAULT_ACCOUNT, FAR);
    let peering = far.peering(&far.vpc(), &aws.builder().vpc());
    let reader = reader(&aws).await;
    let sides = async |regions: &[&str]| {
        let regions = Vec::from_iter(regions.iter().copied().map(Region::from));
        let found = reader.read(&regions).await.resources.into_iter();
        let sides = found.filter(|it| it.id.as_str() == peering);
        Vec::from_iter(sides.map(|it| it.scope.region.unwrap().to_string()))
    };
    assert_eq!(sides(&[DEFAULT_REGION, FAR]).await, [FAR]);
    // A later pass still has the requester's side.
    assert!(sides(&[DEFAULT_REGION]).await.is_empty());

    aws.inject(Fault::new(FaultEffect::Denied).region(FAR));
    assert_eq!(sides(&[DEFAULT_REGION, FAR]).await, [DEFAULT_REGION]);
    assert_eq!(sides(&[DEFAULT_REGION]).await, [DEFAULT_REGION]);
}
