//! A whole platform, taken down in a safe order beside one that stays.

use unmoor_simulator::blueprints::{Platform, VANISHED_INSTANCE, untagged};
use unmoor_simulator::tags;

use crate::client::{Client, NODEGROUP, shop};

async fn each(client: &Client, action: &str, key: &str, ids: &[&str]) {
    for id in ids {
        client.ec2(action, &[(key, id)]).await.ok();
    }
    client.aws.settle();
}

async fn delete_network(client: &Client, shop: &Platform) {
    let network = &shop.network;
    each(client, "DeleteNatGateway", "NatGatewayId", &[&network.nat]).await;
    each(
        client,
        "ReleaseAddress",
        "AllocationId",
        &[&network.address],
    )
    .await;
    client
        .ec2(
            "DetachInternetGateway",
            &[
                ("InternetGatewayId", &network.gateway),
                ("VpcId", &network.vpc),
            ],
        )
        .await
        .ok();
    each(
        client,
        "DeleteInternetGateway",
        "InternetGatewayId",
        &[&network.gateway],
    )
    .await;
    let filter = [
        ("Filter.1.Name", "group-id"),
        ("Filter.1.Value.1", &shop.node_group),
    ];
    let rules = client.ec2("DescribeSecurityGroupRules", &filter).await.ok();
    let (rule, _) = rules
        .all("securityGroupRuleId")
        .into_iter()
        .zip(rules.all("isEgress"))
        .find(|(_, egress)| egress == "false")
        .expect("an ingress rule");
    client
        .ec2(
            "RevokeSecurityGroupIngress",
            &[
                ("GroupId", &shop.node_group),
                ("SecurityGroupRuleId.1", &rule),
            ],
        )
        .await
        .ok();
    each(
        client,
        "DeleteSecurityGroup",
        "GroupId",
        &[&shop.control_plane_group, &shop.node_group],
    )
    .await;
    each(
        client,
        "DeleteSubnet",
        "SubnetId",
        &[network.public_subnets(), network.private_subnets()].concat(),
    )
    .await;
    each(
        client,
        "DeleteRouteTable",
        "RouteTableId",
        &[&network.public_table, &network.private_table],
    )
    .await;
    each(client, "DeleteVpc", "VpcId", &[&network.vpc]).await;
}

async fn delete_iam(client: &Client, shop: &Platform) {
    client
        .iam(
            "DeleteRolePolicy",
            &[("RoleName", "shop-node"), ("PolicyName", "pull-images")],
        )
        .await
        .ok();
    for role in [("RoleName", "shop-node"), ("RoleName", "shop-cluster")] {
        for policy in client
            .iam("ListAttachedRolePolicies", &[role])
            .await
            .ok()
            .all("PolicyArn")
        {
            client
                .iam("DetachRolePolicy", &[role, ("PolicyArn", &policy)])
                .await
                .ok();
        }
        client.iam("DeleteRole", &[role]).await.ok();
    }
    client
        .iam(
            "DeletePolicyVersion",
            &[("PolicyArn", &shop.policy), ("VersionId", "v2")],
        )
        .await
        .ok();
    client
        .iam("DeletePolicy", &[("PolicyArn", &shop.policy)])
        .await
        .ok();
}

#[tokio::test]
async fn a_safe_order_leaves_nothing_and_meets_no_refusal_or_harm() {
    let (client, make, shop) = shop();
    let live = make.platform("shop-live", &untagged);
    let before = client.aws.fingerprint(&live.ids);
    let (leak, balancer) = (
        make.cni_interface(&shop, VANISHED_INSTANCE),
        make.ingress_balancer(&shop),
    );

    each(
        &client,
        "DeleteNetworkInterface",
        "NetworkInterfaceId",
        &[&leak],
    )
    .await;
    for path in [NODEGROUP, "/clusters/shop"] {
        client.eks("DELETE", path).await.ok();
        client.aws.settle();
    }
    client
        .query(
            "elbv2",
            "DeleteLoadBalancer",
            &[("LoadBalancerArn", &balancer.arn)],
        )
        .await
        .ok();
    client
        .query(
            "elbv2",
            "DeleteTargetGroup",
            &[("TargetGroupArn", &balancer.target_groups[0])],
        )
        .await
        .ok();
    client.aws.settle();
    each(
        &client,
        "DeleteSecurityGroup",
        "GroupId",
        &[&balancer.groups[0], &balancer.groups[1]],
    )
    .await;
    delete_network(&client, &shop).await;
    delete_iam(&client, &shop).await;

    assert_eq!(client.aws.harms(), []);
    assert_eq!(client.aws.refusals(), []);
    assert_eq!(client.aws.ids(), live.ids);
    assert_eq!(client.aws.fingerprint(&live.ids), before);
}

#[test]
fn a_fingerprint_notices_tags_rules_routes_attachments_and_states() {
    let (client, make, shop) = shop();
    let changes: [&dyn Fn(); 5] = [
        &|| client.aws.tag(&shop.network.vpc, "team", "web"),
        &|| drop(make.ingress_rule(&shop.node_group, "10.0.0.0/8")),
        &|| make.route(&shop.network.public_table, "::/0", &shop.network.gateway),
        &|| make.attach_policy(&shop.cluster_role, &shop.policy),
        &|| client.aws.delete_as("test", &shop.addon).unwrap(),
    ];
    for change in changes {
        let before = client.aws.fingerprint(&shop.ids);
        change();
        assert_ne!(client.aws.fingerprint(&shop.ids), before);
    }
}

#[test]
fn marks_go_on_what_an_owner_makes_and_on_nothing_else() {
    let (client, make, _) = shop();
    let marked = make.platform("marked", &|kind, key| {
        tags([("mark", format!("{kind}/{key}"))])
    });
    for id in &marked.ids {
        let member = marked.members.iter().find(|member| member.id == *id);
        let expected =
            member.map(|member| format!("{}/{}", client.aws.kind(id).unwrap(), member.key));
        assert_eq!(client.aws.tags(id).unwrap().remove("mark"), expected);
    }
}
