//! What takes time, checked just before and at its due time on a paused clock.

use std::time::Duration;

use unmoor_simulator::blueprints::{VANISHED_INSTANCE, untagged};
use unmoor_simulator::{InstanceSpec, Simulator};

use crate::client::{NODEGROUP, empty, shop, wait};

#[tokio::test(start_paused = true)]
async fn each_slow_kind_ends_at_its_usual_time() {
    let (client, make, shop) = shop();
    let (vpc, subnets) = (&shop.network.vpc, shop.network.private_subnets());
    let spec = InstanceSpec {
        subnet: subnets[0],
        ..Default::default()
    };
    for (id, seconds) in [
        (make.instance(spec), 60),
        (
            make.auto_scaling_group("batch", &make.launch_template("batch"), spec, 2),
            90,
        ),
        (make.volume(8), 10),
        (make.interface_endpoint(vpc, "sts", &subnets, &[]), 90),
        (make.transit_attachment(vpc, &subnets), 90),
        (make.peering(vpc, &make.vpc()), 5),
        (
            make.fargate_profile(&shop.cluster, "jobs", &shop.node_role, &subnets),
            120,
        ),
        (
            make.capability(&shop.cluster, "ack", &shop.cluster_role),
            300,
        ),
        (shop.network.nat.clone(), 60),
        (shop.addon.clone(), 15),
        (shop.nodegroup.clone(), 240),
        (shop.cluster.clone(), 180),
    ] {
        let (family, started) = (client.aws.family(&id), client.aws.now());
        client.aws.delete_as("test", &id).unwrap();
        wait(seconds - 1).await;
        assert!(client.aws.exists(&id), "{id} went early");
        wait(100).await;
        assert!(
            client.aws.ids().is_disjoint(&family),
            "{id} left a part behind"
        );
        assert_eq!(
            client.aws.deletions()[&id].ended,
            Some(started + Duration::from_secs(seconds))
        );
    }
}

#[tokio::test(start_paused = true)]
async fn a_deleted_nat_gateway_is_listed_for_an_hour_and_its_route_is_a_blackhole() {
    let (client, make) = empty();
    let network = make.network(&untagged);
    let state = || client.read("DescribeNatGateways", "NatGatewayId", &network.nat, "state");
    client
        .ec2("DeleteNatGateway", &[("NatGatewayId", &network.nat)])
        .await
        .ok();
    assert_eq!(state().await, ["deleting"]);
    wait(60 + 3599).await;
    assert_eq!(state().await, ["deleted"]);
    let routes = client
        .read(
            "DescribeRouteTables",
            "RouteTableId",
            &network.private_table,
            "state",
        )
        .await;
    assert!(routes.contains(&"blackhole".to_owned()));
    wait(1).await;
    client
        .ec2("DescribeNatGateways", &[("NatGatewayId.1", &network.nat)])
        .await
        .fails("NatGatewayNotFound");
}

#[tokio::test(start_paused = true)]
async fn a_balancers_interfaces_linger_and_hold_its_group() {
    let (client, make, shop) = shop();
    let balancer = make.ingress_balancer(&shop);
    let group = [("GroupId", balancer.groups[0].as_str())];
    client.aws.delete_as("test", &balancer.arn).unwrap();
    assert!(!client.aws.exists(&balancer.arn));
    wait(29).await;
    client
        .ec2("DeleteSecurityGroup", &group)
        .await
        .fails("DependencyViolation");
    wait(1).await;
    client.ec2("DeleteSecurityGroup", &group).await.ok();
}

#[tokio::test(start_paused = true)]
async fn a_leaked_interface_fails_the_nodegroups_deletion_until_it_is_deleted() {
    let (client, _, shop) = shop();
    client.aws.leak_interface_on_deletion(&shop.nodegroup);
    let dangling = || {
        client.ec2(
            "DescribeNetworkInterfaces",
            &[
                ("Filter.1.Name", "status"),
                ("Filter.1.Value.1", "available"),
            ],
        )
    };
    client.eks("DELETE", NODEGROUP).await.ok();
    wait(119).await;
    assert!(dangling().await.ok().all("networkInterfaceId").is_empty());
    wait(121).await;
    let failed = &client.eks("GET", NODEGROUP).await.ok().value()["nodegroup"];
    assert_eq!(failed["status"], "DELETE_FAILED");
    assert_eq!(
        failed["health"]["issues"][0]["code"],
        "Ec2SecurityGroupDeletionFailure"
    );
    assert_eq!(
        failed["health"]["issues"][0]["resourceIds"][0],
        *shop.remote_access_group
    );

    let leak = dangling().await.all("networkInterfaceId").concat();
    client
        .ec2("DeleteNetworkInterface", &[("NetworkInterfaceId", &leak)])
        .await
        .ok();
    client.eks("DELETE", NODEGROUP).await.ok();
    wait(60).await;
    client
        .eks("GET", NODEGROUP)
        .await
        .fails("ResourceNotFoundException");
    assert!(!client.aws.exists(&shop.remote_access_group));
}

#[tokio::test]
async fn a_cluster_leaves_its_security_group_if_something_holds_it() {
    let (client, make, shop) = shop();
    make.cni_interface(&shop, VANISHED_INSTANCE);
    for id in [&shop.nodegroup, &shop.cluster] {
        client.aws.delete_as("test", id).unwrap();
        client.aws.settle();
    }
    assert!(!client.aws.exists(&shop.cluster) && client.aws.exists(&shop.cluster_group));
}

#[tokio::test(start_paused = true)]
async fn a_hanging_stop_ends_only_when_forced() {
    let (client, make) = empty();
    let machine = make.instance(InstanceSpec {
        subnet: &make.subnet(&make.vpc()),
        ..Default::default()
    });
    client.aws.hang_clean_stop(&machine);
    client
        .ec2("StopInstances", &[("InstanceId.1", &machine)])
        .await
        .ok();
    wait(3600).await;
    client
        .ec2(
            "StopInstances",
            &[("InstanceId.1", &machine), ("Force", "true")],
        )
        .await
        .ok();
    wait(29).await;
    assert_eq!(client.aws.state(&machine), Some("stopping"));
    wait(1).await;
    assert_eq!(client.aws.state(&machine), Some("stopped"));
}

#[tokio::test(start_paused = true)]
async fn a_snapshot_is_pending_before_it_is_completed() {
    let (client, make) = empty();
    let volume = make.volume(8);
    let params = [
        ("VolumeId", volume.as_str()),
        ("TagSpecification.1.Tag.1.Key", "for"),
        ("TagSpecification.1.Tag.1.Value", "rescue"),
    ];
    let snapshot = client
        .ec2("CreateSnapshot", &params)
        .await
        .ok()
        .all("snapshotId")
        .concat();
    assert_eq!(client.aws.tags(&snapshot).unwrap()["for"], "rescue");
    wait(59).await;
    assert_eq!(
        client
            .read("DescribeSnapshots", "SnapshotId", &snapshot, "status")
            .await,
        ["pending"]
    );
    wait(1).await;
    assert_eq!(
        client
            .read("DescribeSnapshots", "SnapshotId", &snapshot, "status")
            .await,
        ["completed"]
    );
}

#[tokio::test(start_paused = true)]
async fn detaching_takes_time() {
    let (client, make, shop) = shop();
    let (interface, vpn) = (
        make.interface(&shop.network.private[0], &[], ""),
        make.vpn_gateway(&shop.network.vpc),
    );
    make.attach(&interface, &shop.machines[0], true);
    client.detach(&interface).await.ok();
    client
        .ec2(
            "DetachVpnGateway",
            &[("VpnGatewayId", &vpn), ("VpcId", &shop.network.vpc)],
        )
        .await
        .ok();
    client
        .ec2(
            "DeleteNetworkInterface",
            &[("NetworkInterfaceId", &interface)],
        )
        .await
        .fails("InvalidParameterValue");
    wait(119).await;
    client
        .ec2(
            "DeleteNetworkInterface",
            &[("NetworkInterfaceId", &interface)],
        )
        .await
        .ok();
    client
        .ec2("DeleteVpnGateway", &[("VpnGatewayId", &vpn)])
        .await
        .fails("IncorrectState");
    wait(1).await;
    client
        .ec2("DeleteVpnGateway", &[("VpnGatewayId", &vpn)])
        .await
        .ok();
}

#[test]
fn the_seed_decides_ids_and_durations_within_forty_percent() {
    let draw = |seed| {
        let aws = Simulator::new(seed);
        aws.vary_durations();
        aws.set_duration("volume", Duration::from_secs(1000));
        aws.set_time_scale(0.1);
        let volumes = (0..50).map(|_| aws.builder().volume(1));
        volumes
            .map(|id| (aws.deletion_time(&id).unwrap().as_secs(), id))
            .collect::<Vec<_>>()
    };
    assert_eq!(draw(1), draw(1));
    assert_ne!(draw(1), draw(2));
    let (least, most) = (
        draw(1).into_iter().min().unwrap().0,
        draw(1).into_iter().max().unwrap().0,
    );
    assert!(
        (60..70).contains(&least) && (130..140).contains(&most),
        "{least} to {most}"
    );
}

#[tokio::test(start_paused = true)]
async fn latency_passes_on_the_wall_clock_that_was_set() {
    let (client, _) = empty();
    client.aws.set_now("2026-03-01T00:00:00Z".parse().unwrap());
    client.aws.set_latency(Duration::from_secs(2));
    client.ec2("DescribeVpcs", &[]).await.ok();
    assert_eq!(
        client.aws.calls()[0].time.to_string(),
        "2026-03-01T00:00:02Z"
    );
}
