//! A VPC and what lies in it.

use unmoor_simulator::blueprints::untagged;
use unmoor_simulator::{InstanceSpec, Occupant};

use crate::client::empty;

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
async fn a_public_machine_holds_the_internet_gateway() {
    let (client, make) = empty();
    let vpc = make.vpc();
    let gateway = make.internet_gateway(Some(&vpc));
    let machine = make.instance(InstanceSpec {
        subnet: &make.subnet(&vpc),
        public: true,
        ..Default::default()
    });
    let ends = [("InternetGatewayId", gateway.as_str()), ("VpcId", &vpc)];
    let detach = || client.ec2("DetachInternetGateway", &ends);
    detach().await.fails(DEPENDENCY);
    client.aws.vanish(&machine);
    detach().await.ok();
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
        client.detach(&interface).await.fails(code);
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
