//! What AWS refuses, and that the same call succeeds once the cause is gone.

use serde_json::json;
use unmoor_simulator::blueprints::untagged;
use unmoor_simulator::{InstanceSpec, Occupant};

use crate::client::{NODEGROUP, empty, shop};

const DEPENDENCY: &str = "DependencyViolation";

#[tokio::test]
async fn a_vpc_is_held_by_all_but_its_defaults() {
    let (client, make) = empty();
    let other = make.vpc();
    let holders: [&dyn Fn(&str) -> String; 9] = [
        &|vpc| make.subnet(vpc),
        &|vpc| make.security_group(vpc, "web", "web"),
        &|vpc| make.route_table(vpc, &[]),
        &|vpc| make.network_acl(vpc, &[]),
        &|vpc| make.internet_gateway(Some(vpc)),
        &|vpc| make.egress_only_gateway(vpc),
        &|vpc| make.gateway_endpoint(vpc, "s3", &[]),
        &|vpc| make.vpn_gateway(vpc),
        &|vpc| make.peering(&other, vpc),
    ];
    for holder in holders {
        let vpc = make.vpc();
        let holder = holder(&vpc);
        client
            .ec2("DeleteVpc", &[("VpcId", &vpc)])
            .await
            .fails(DEPENDENCY);
        client.aws.vanish(&holder);
        client.ec2("DeleteVpc", &[("VpcId", &vpc)]).await.ok();
        client
            .ec2("DeleteVpc", &[("VpcId", &vpc)])
            .await
            .fails("InvalidVpcID.NotFound");
    }
    assert_eq!(client.aws.ids(), client.aws.family(&other));
    assert_eq!(client.aws.refusals().len(), 9);
}

#[tokio::test]
async fn an_unattached_interface_holds_its_subnet_and_group() {
    let (client, make) = empty();
    let vpc = make.vpc();
    let (subnet, group) = (make.subnet(&vpc), make.security_group(&vpc, "web", "web"));
    let interface = make.interface(&subnet, &[&group], "idle");
    client
        .ec2("DeleteSubnet", &[("SubnetId", &subnet)])
        .await
        .fails(DEPENDENCY);
    client
        .ec2("DeleteSecurityGroup", &[("GroupId", &group)])
        .await
        .fails(DEPENDENCY);
    client
        .ec2(
            "DeleteNetworkInterface",
            &[("NetworkInterfaceId", &interface)],
        )
        .await
        .ok();
    client
        .ec2("DeleteSubnet", &[("SubnetId", &subnet)])
        .await
        .ok();
    client
        .ec2("DeleteSecurityGroup", &[("GroupId", &group)])
        .await
        .ok();
}

#[tokio::test]
async fn a_cycle_of_groups_yields_only_to_revoking() {
    let (client, make) = empty();
    let vpc = make.vpc();
    let [a, b] = ["a", "b"].map(|name| make.security_group(&vpc, name, name));
    let rule = make.egress_rule(&a, &b);
    make.ingress_rule(&b, &a);
    make.ingress_rule(&a, &a);
    make.ingress_rule(&make.default_security_group(&make.vpc()), &a);
    for group in [&a, &b] {
        client
            .ec2("DeleteSecurityGroup", &[("GroupId", group)])
            .await
            .fails(DEPENDENCY);
    }

    let by_id = [("GroupId", a.as_str()), ("SecurityGroupRuleId.1", &rule)];
    client
        .ec2("RevokeSecurityGroupIngress", &by_id)
        .await
        .fails("InvalidSecurityGroupRuleId.NotFound");
    client.ec2("RevokeSecurityGroupEgress", &by_id).await.ok();
    let by_port = |port| {
        [
            ("GroupId", b.as_str()),
            ("IpPermissions.1.IpProtocol", "tcp"),
            ("IpPermissions.1.FromPort", port),
            ("IpPermissions.1.ToPort", port),
            ("IpPermissions.1.Groups.1.GroupId", &a),
        ]
    };
    client
        .ec2("RevokeSecurityGroupIngress", &by_port("80"))
        .await
        .fails("InvalidPermission.NotFound");
    client
        .ec2("RevokeSecurityGroupIngress", &by_port("443"))
        .await
        .ok();
    for group in [&a, &b] {
        client
            .ec2("DeleteSecurityGroup", &[("GroupId", group)])
            .await
            .ok();
    }
}

#[tokio::test]
async fn a_vpcs_defaults_cannot_be_deleted() {
    let (client, make) = empty();
    let vpc = make.vpc();
    let (group, table) = (
        make.default_security_group(&vpc),
        make.main_route_table(&vpc),
    );
    let acl = client.aws.ids_of("network-acl").pop_first().unwrap();
    let main = client
        .read(
            "DescribeRouteTables",
            "RouteTableId",
            &table,
            "routeTableAssociationId",
        )
        .await;
    client
        .ec2("DeleteSecurityGroup", &[("GroupId", &group)])
        .await
        .fails("CannotDelete");
    client
        .ec2("DeleteRouteTable", &[("RouteTableId", &table)])
        .await
        .fails(DEPENDENCY);
    client
        .ec2("DisassociateRouteTable", &[("AssociationId", &main[0])])
        .await
        .fails("InvalidParameterValue");
    client
        .ec2("DeleteNetworkAcl", &[("NetworkAclId", &acl)])
        .await
        .fails("InvalidParameterValue");

    make.replace_main_route_table(&vpc, &make.route_table(&vpc, &[]));
    client
        .ec2("DeleteVpc", &[("VpcId", &vpc)])
        .await
        .fails(DEPENDENCY);
    client
        .ec2("DeleteRouteTable", &[("RouteTableId", &table)])
        .await
        .ok();
    client.ec2("DeleteVpc", &[("VpcId", &vpc)]).await.ok();
}

#[tokio::test]
async fn tables_acls_and_options_are_held_by_their_users() {
    let (client, make) = empty();
    let vpc = make.vpc();
    let subnet = make.subnet(&vpc);
    let (table, acl) = (
        make.route_table(&vpc, &[&subnet]),
        make.network_acl(&vpc, &[&subnet]),
    );
    let options = make.dhcp_options(&[&vpc]);
    let deletes = [
        ("DeleteRouteTable", [("RouteTableId", table.as_str())]),
        ("DeleteNetworkAcl", [("NetworkAclId", &acl)]),
        ("DeleteDhcpOptions", [("DhcpOptionsId", &options)]),
    ];
    for (action, params) in &deletes {
        client.ec2(action, params).await.fails(DEPENDENCY);
    }
    client
        .ec2("DeleteSubnet", &[("SubnetId", &subnet)])
        .await
        .ok();
    client
        .ec2(
            "AssociateDhcpOptions",
            &[("VpcId", &vpc), ("DhcpOptionsId", "default")],
        )
        .await
        .ok();
    for (action, params) in &deletes {
        client.ec2(action, params).await.ok();
    }
}

#[tokio::test]
async fn a_nat_gateway_holds_its_address_and_the_internet_gateway() {
    let (client, make) = empty();
    let network = make.network(&untagged);
    let gateway = [
        ("InternetGatewayId", network.gateway.as_str()),
        ("VpcId", &network.vpc),
    ];
    let address = [("AllocationId", network.address.as_str())];
    client
        .ec2("DeleteNatGateway", &[("NatGatewayId", &network.nat)])
        .await
        .ok();
    client
        .ec2("DetachInternetGateway", &gateway)
        .await
        .fails(DEPENDENCY);
    client
        .ec2("ReleaseAddress", &address)
        .await
        .fails("AuthFailure");
    client.aws.settle();
    client
        .ec2("DeleteInternetGateway", &gateway[..1])
        .await
        .fails(DEPENDENCY);
    client.ec2("DetachInternetGateway", &gateway).await.ok();
    client
        .ec2("DetachInternetGateway", &gateway)
        .await
        .fails("Gateway.NotAttached");
    client
        .ec2("DeleteInternetGateway", &gateway[..1])
        .await
        .ok();
    client.ec2("ReleaseAddress", &address).await.ok();
}

#[tokio::test]
async fn an_associated_address_is_in_use() {
    let (client, make) = empty();
    let address = make.address();
    make.associate_address(
        &address,
        &make.interface(&make.subnet(&make.vpc()), &[], ""),
    );
    let association = client
        .read(
            "DescribeAddresses",
            "AllocationId",
            &address,
            "associationId",
        )
        .await;
    client
        .ec2("ReleaseAddress", &[("AllocationId", &address)])
        .await
        .fails("InvalidIPAddress.InUse");
    client
        .ec2("DisassociateAddress", &[("AssociationId", &association[0])])
        .await
        .ok();
    client
        .ec2("ReleaseAddress", &[("AllocationId", &address)])
        .await
        .ok();
    client
        .ec2(
            "ReleaseAddress",
            &[("AllocationId", &make.service_address("alb"))],
        )
        .await
        .fails("AuthFailure");
}

#[tokio::test]
async fn an_occupants_interface_can_be_neither_detached_nor_deleted() {
    let (client, make) = empty();
    let subnet = make.subnet(&make.vpc());
    for (occupant, code) in [
        (Occupant::Database, "AuthFailure"),
        (Occupant::Function, "OperationNotPermitted"),
    ] {
        let interface = make.occupant(occupant, &subnet, &[]);
        let attachment = client
            .read(
                "DescribeNetworkInterfaces",
                "NetworkInterfaceId",
                &interface,
                "attachmentId",
            )
            .await;
        client
            .ec2(
                "DetachNetworkInterface",
                &[("AttachmentId", &attachment[0])],
            )
            .await
            .fails(code);
        client
            .ec2(
                "DeleteNetworkInterface",
                &[("NetworkInterfaceId", &interface)],
            )
            .await
            .fails("InvalidParameterValue");
    }
}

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
async fn an_endpoints_failure_comes_inside_a_success() {
    let (client, _) = empty();
    let answer = client
        .ec2("DeleteVpcEndpoints", &[("VpcEndpointId.1", "vpce-0")])
        .await
        .ok();
    assert_eq!(answer.all("code"), ["InvalidVpcEndpoint.NotFound"]);
    assert_eq!(
        client.aws.calls()[0].error.as_deref(),
        Some("InvalidVpcEndpoint.NotFound")
    );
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

#[tokio::test]
async fn a_role_is_held_by_its_policies_and_profiles() {
    let (client, make) = empty();
    let (role, policy) = (
        make.role("ci/app", "ec2.amazonaws.com"),
        make.policy("read", 1),
    );
    make.attach_policy(&role, &policy);
    make.inline_policy(&role, "own");
    make.instance_profile("box", Some(&role));
    client
        .iam("DeleteInstanceProfile", &[("InstanceProfileName", "box")])
        .await
        .fails("DeleteConflict");
    for (action, param) in [
        ("DetachRolePolicy", ("PolicyArn", policy.as_str())),
        ("DeleteRolePolicy", ("PolicyName", "own")),
        (
            "RemoveRoleFromInstanceProfile",
            ("InstanceProfileName", "box"),
        ),
    ] {
        client
            .iam("DeleteRole", &[("RoleName", "app")])
            .await
            .fails("DeleteConflict");
        client.iam(action, &[("RoleName", "app"), param]).await.ok();
        client
            .iam(action, &[("RoleName", "app"), param])
            .await
            .fails("NoSuchEntity");
    }
    client.iam("DeleteRole", &[("RoleName", "app")]).await.ok();
    assert_eq!(client.aws.calls().pop().unwrap().targets, [role]);

    make.role(
        "aws-service-role/eks.amazonaws.com/Linked",
        "eks.amazonaws.com",
    );
    client
        .iam("DeleteRole", &[("RoleName", "Linked")])
        .await
        .fails("UnmodifiableEntity");
}

#[tokio::test]
async fn a_policy_is_held_by_users_groups_boundaries_and_versions() {
    let (client, make) = empty();
    let policy = make.policy("read", 2);
    make.attach_user_policy("deployer", &policy);
    make.attach_group_policy("admins", &policy);
    make.permissions_boundary(&make.role("app", "ec2.amazonaws.com"), &policy);
    let arn = ("PolicyArn", policy.as_str());
    let entities = client.iam("ListEntitiesForPolicy", &[arn]).await.ok();
    assert_eq!(
        ["UserName", "GroupName", "RoleName"].map(|name| entities.all(name).concat()),
        ["deployer", "admins", "app"]
    );
    for (action, param) in [
        ("DetachUserPolicy", ("UserName", "deployer")),
        ("DetachGroupPolicy", ("GroupName", "admins")),
        ("DeleteRolePermissionsBoundary", ("RoleName", "app")),
        ("DeletePolicyVersion", ("VersionId", "v2")),
    ] {
        client
            .iam("DeletePolicy", &[arn])
            .await
            .fails("DeleteConflict");
        client.iam(action, &[arn, param]).await.ok();
    }
    client.iam("DeletePolicy", &[arn]).await.ok();
}
