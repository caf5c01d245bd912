//! Machines, volumes, load balancers and clusters.

use serde_json::json;
use unmoor_simulator::InstanceSpec;

use crate::client::{NODEGROUP, empty, shop};

#[tokio::test]
async fn a_protected_instance_saves_only_its_own_zone() {
    let (client, make) = empty();
    let vpc = make.vpc();
    let (a, b) = (make.subnet(&vpc), make.subnet(&vpc));
    let [protected, neighbour, elsewhere] = [&a, &a, &b].map(|subnet| {
        make.instance(InstanceSpec {
            subnet,
            ..Default::default()
        })
    });
    client.aws.set_stop_protection(&protected, true);
    let all = [
        ("InstanceId.1", protected.as_str()),
        ("InstanceId.2", &neighbour),
        ("InstanceId.3", &elsewhere),
    ];
    client
        .ec2("TerminateInstances", &all)
        .await
        .fails("OperationNotPermitted");
    assert_eq!(client.aws.state(&neighbour), Some("running"));
    assert_eq!(client.aws.state(&elsewhere), Some("shutting-down"));
    client
        .ec2("StopInstances", &all[..1])
        .await
        .fails("OperationNotPermitted");
    client
        .ec2(
            "TerminateInstances",
            &[("InstanceId.1", &neighbour), ("InstanceId.2", "i-0")],
        )
        .await
        .fails("InvalidInstanceID.NotFound");
    assert_eq!(client.aws.state(&neighbour), Some("running"));
}

#[tokio::test]
async fn volumes_and_snapshots_in_use_stay() {
    let (client, make, shop) = shop();
    let volume = make.volume(8);
    make.attach(&volume, &shop.machines[0], false);
    let snapshot = make.snapshot(&volume);
    make.register_image(&snapshot);
    client
        .ec2("DeleteVolume", &[("VolumeId", &volume)])
        .await
        .fails("VolumeInUse");
    client
        .ec2("DeleteSnapshot", &[("SnapshotId", &snapshot)])
        .await
        .fails("InvalidSnapshot.InUse");
    client.aws.vanish(&shop.machines[0]);
    client
        .ec2("DeleteVolume", &[("VolumeId", &volume)])
        .await
        .ok();
}

#[tokio::test]
async fn a_listener_holds_its_target_group() {
    let (client, make, shop) = shop();
    let balancer = make.ingress_balancer(&shop);
    let targets = [("TargetGroupArn", balancer.target_groups[0].as_str())];
    client
        .query("elbv2", "DeleteTargetGroup", &targets)
        .await
        .fails("ResourceInUse");
    for _also_when_gone in 0..2 {
        client
            .query(
                "elbv2",
                "DeleteLoadBalancer",
                &[("LoadBalancerArn", &balancer.arn)],
            )
            .await
            .ok();
        client
            .query("elbv2", "DeleteTargetGroup", &targets)
            .await
            .ok();
    }
}

#[tokio::test]
async fn protection_blocks_deletion_and_is_no_refusal_for_a_dependency() {
    let (client, make, shop) = shop();
    let (balancer, logs) = (make.ingress_balancer(&shop).arn, make.log_group("audit"));
    let spec = InstanceSpec {
        subnet: &shop.network.private[0],
        ..Default::default()
    };
    let group = make.auto_scaling_group("batch", &make.launch_template("batch"), spec, 1);
    for id in [&balancer, &logs, &group, &shop.cluster, &shop.machines[0]] {
        client.aws.set_protection(id, true);
    }
    client
        .query(
            "elbv2",
            "DeleteLoadBalancer",
            &[("LoadBalancerArn", &balancer)],
        )
        .await
        .fails("OperationNotPermitted");
    client
        .json("logs", "DeleteLogGroup", json!({"logGroupName": "audit"}))
        .await
        .fails("ValidationException");
    client
        .query(
            "autoscaling",
            "DeleteAutoScalingGroup",
            &[("AutoScalingGroupName", "batch")],
        )
        .await
        .fails("ValidationError");
    client
        .eks("DELETE", "/clusters/shop")
        .await
        .fails("InvalidRequestException");
    client
        .ec2("TerminateInstances", &[("InstanceId.1", &shop.machines[0])])
        .await
        .fails("OperationNotPermitted");
    assert_eq!(client.aws.refusals(), []);

    client.aws.set_protection(&group, false);
    client
        .query(
            "autoscaling",
            "DeleteAutoScalingGroup",
            &[("AutoScalingGroupName", "batch")],
        )
        .await
        .fails("ResourceInUse");
}

#[tokio::test]
async fn access_entries_and_pod_identities_go_with_their_cluster() {
    let (client, make, shop) = shop();
    let entry = make.access_entry(&shop.cluster, &shop.node_role);
    let identity = make.pod_identity(&shop.cluster, "web", &shop.node_role);
    let entries = client.eks("GET", "/clusters/shop/access-entries").await;
    assert_eq!(entries.ok().value()["accessEntries"][0], *shop.node_role);
    let listed = client
        .eks("GET", "/clusters/shop/pod-identity-associations")
        .await;
    assert_eq!(
        listed.ok().value()["associations"][0]["associationArn"],
        *identity
    );
    for path in [NODEGROUP, "/clusters/shop"] {
        client.eks("DELETE", path).await.ok();
        client.aws.settle();
    }
    assert!(!client.aws.exists(&entry) && !client.aws.exists(&identity));
}

#[tokio::test]
async fn a_cluster_waits_for_its_children_and_fargate_profiles_go_one_at_a_time() {
    let (client, make, shop) = shop();
    for name in ["a", "b"] {
        make.fargate_profile(
            &shop.cluster,
            name,
            &shop.node_role,
            &shop.network.private_subnets(),
        );
    }
    make.capability(&shop.cluster, "ack", &shop.cluster_role);
    client
        .eks("DELETE", "/clusters/shop/fargate-profiles/a")
        .await
        .ok();
    client
        .eks("DELETE", "/clusters/shop/fargate-profiles/b")
        .await
        .fails("ResourceInUseException");
    for child in [
        NODEGROUP,
        "/clusters/shop/fargate-profiles/b",
        "/clusters/shop/capabilities/ack",
    ] {
        client.aws.settle();
        client.eks("DELETE", child).await.ok();
        client
            .eks("DELETE", "/clusters/shop")
            .await
            .fails("ResourceInUseException");
    }
    client.aws.settle();
    client.eks("DELETE", "/clusters/shop").await.ok();
}
