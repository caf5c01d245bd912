//! What AWS allows although it breaks something. `teardown` shows that a safe order does no harm.

use serde_json::json;
use unmoor_simulator::blueprints::untagged;
use unmoor_simulator::{InstanceSpec, NodegroupSpec, Occupant};

use crate::client::{Client, NODEGROUP, empty, shop};

fn victims(client: &Client) -> Vec<String> {
    client
        .aws
        .harms()
        .into_iter()
        .map(|harm| harm.victim)
        .collect()
}

#[tokio::test]
async fn a_nodegroup_needs_its_role_until_it_is_gone() {
    let (client, _, shop) = shop();
    client.eks("DELETE", NODEGROUP).await.ok();
    let profile = client
        .iam("ListInstanceProfiles", &[])
        .await
        .all("InstanceProfileName")
        .concat();
    for (action, param) in [
        ("DetachRolePolicy", ("PolicyArn", shop.policy.as_str())),
        ("DeleteRolePolicy", ("PolicyName", "pull-images")),
        (
            "RemoveRoleFromInstanceProfile",
            ("InstanceProfileName", &profile),
        ),
        ("DeleteInstanceProfile", ("InstanceProfileName", &profile)),
    ] {
        client
            .iam(action, &[("RoleName", "shop-node"), param])
            .await
            .ok();
    }
    assert_eq!(victims(&client), [shop.nodegroup.as_str(); 4]);
}

#[tokio::test]
async fn a_cluster_needs_its_role_provider_and_log_group() {
    let (client, make, shop) = shop();
    let (provider, logs) = (
        make.cluster_oidc_provider(&shop),
        make.cluster_log_group(&shop),
    );
    let policy = make.aws_policy("AmazonEKSClusterPolicy");
    client
        .iam(
            "DetachRolePolicy",
            &[("RoleName", "shop-cluster"), ("PolicyArn", &policy)],
        )
        .await
        .ok();
    client
        .iam("DeleteRole", &[("RoleName", "shop-cluster")])
        .await
        .ok();
    client
        .iam(
            "DeleteOpenIDConnectProvider",
            &[("OpenIDConnectProviderArn", &provider)],
        )
        .await
        .ok();
    client
        .json(
            "logs",
            "DeleteLogGroup",
            json!({"logGroupName": "/aws/eks/shop/cluster"}),
        )
        .await
        .ok();
    assert_eq!(victims(&client), [shop.cluster.as_str(); 4]);
    assert!(client.aws.exists(&logs), "EKS makes the log group again");
}

#[tokio::test]
async fn a_nodegroup_needs_its_network() {
    let (client, make, shop) = shop();
    let network = &shop.network;
    let endpoint = make.guardduty(network).endpoint;
    let associations = client
        .read(
            "DescribeRouteTables",
            "RouteTableId",
            &network.private_table,
            "routeTableAssociationId",
        )
        .await;
    client
        .ec2("DeleteNatGateway", &[("NatGatewayId", &network.nat)])
        .await
        .ok();
    client
        .ec2(
            "DeleteRoute",
            &[
                ("RouteTableId", &network.private_table),
                ("DestinationCidrBlock", "0.0.0.0/0"),
            ],
        )
        .await
        .ok();
    client
        .ec2(
            "DisassociateRouteTable",
            &[("AssociationId", &associations[0])],
        )
        .await
        .ok();
    client
        .ec2("DeleteVpcEndpoints", &[("VpcEndpointId.1", &endpoint)])
        .await
        .ok();
    assert_eq!(victims(&client), [shop.nodegroup.as_str(); 4]);
}

#[tokio::test]
async fn an_occupant_needs_the_gateways_of_the_main_table_and_its_rules() {
    let (client, make) = empty();
    let vpc = make.vpc();
    let (gateway, group) = (
        make.internet_gateway(Some(&vpc)),
        make.security_group(&vpc, "db", "db"),
    );
    let rule = make.ingress_rule(&group, "10.0.0.0/8");
    make.route(&make.main_route_table(&vpc), "0.0.0.0/0", &gateway);
    let database = make.occupant(Occupant::Database, &make.subnet(&vpc), &[&group]);
    client
        .ec2(
            "DetachInternetGateway",
            &[("InternetGatewayId", &gateway), ("VpcId", &vpc)],
        )
        .await
        .ok();
    client
        .ec2(
            "RevokeSecurityGroupIngress",
            &[("GroupId", &group), ("SecurityGroupRuleId.1", &rule)],
        )
        .await
        .ok();
    assert_eq!(victims(&client), [database.as_str(); 2]);
}

#[tokio::test]
async fn an_instance_needs_the_role_in_its_profile() {
    let (client, make) = empty();
    let role = make.role("app", "ec2.amazonaws.com");
    make.inline_policy(&role, "own");
    let (profile, network) = (
        make.instance_profile("app", Some(&role)),
        make.network(&untagged),
    );
    let machine = make.instance(InstanceSpec {
        subnet: &network.private[0],
        profile: Some(&profile),
        ..Default::default()
    });
    client
        .iam(
            "DeleteRolePolicy",
            &[("RoleName", "app"), ("PolicyName", "own")],
        )
        .await
        .ok();
    client
        .ec2("DeleteNatGateway", &[("NatGatewayId", &network.nat)])
        .await
        .ok();
    assert_eq!(victims(&client), [machine.as_str(); 2]);
}

#[tokio::test]
async fn a_terminated_member_of_an_auto_scaling_group_is_replaced() {
    let (client, make, shop) = shop();
    client
        .ec2("TerminateInstances", &[("InstanceId.1", &shop.machines[0])])
        .await
        .ok();
    client.aws.settle();
    assert_eq!(
        victims(&client),
        Vec::from_iter(client.aws.ids_of("auto-scaling-group"))
    );
    assert_eq!(make.machines(&shop.nodegroup).len(), 2);
    assert!(!client.aws.exists(&shop.machines[0]));
}

#[tokio::test]
async fn a_nodegroups_own_group_and_template_are_not_to_be_deleted() {
    let (client, _, shop) = shop();
    let template = client.aws.ids_of("launch-template").pop_first().unwrap();
    let name = client
        .query("autoscaling", "DescribeAutoScalingGroups", &[])
        .await
        .all("AutoScalingGroupName")
        .concat();
    client
        .ec2("DeleteLaunchTemplate", &[("LaunchTemplateId", &template)])
        .await
        .ok();
    client
        .query(
            "autoscaling",
            "DeleteAutoScalingGroup",
            &[("AutoScalingGroupName", &name), ("ForceDelete", "true")],
        )
        .await
        .ok();
    assert_eq!(victims(&client), [shop.nodegroup.as_str(); 2]);
}

#[tokio::test]
async fn a_nodegroup_needs_the_template_that_it_was_made_from() {
    let (client, make, shop) = shop();
    let template = make.launch_template("tuned");
    let spec = NodegroupSpec {
        name: "tuned",
        role: &shop.node_role,
        template: Some(&template),
        ..Default::default()
    };
    let nodegroup = make.nodegroup(&shop.cluster, spec);
    client
        .ec2("DeleteLaunchTemplate", &[("LaunchTemplateId", &template)])
        .await
        .ok();
    assert_eq!(victims(&client), [nodegroup]);
}

#[tokio::test]
async fn a_running_clusters_controllers_would_make_their_resources_again() {
    let (client, make, shop) = shop();
    let (balancer, node) = (
        make.service_network_balancer(&shop),
        make.karpenter_node(&shop),
    );
    client
        .ec2("TerminateInstances", &[("InstanceId.1", &node.instance)])
        .await
        .ok();
    client
        .query(
            "elbv2",
            "DeleteLoadBalancer",
            &[("LoadBalancerArn", &balancer.arn)],
        )
        .await
        .ok();
    assert_eq!(
        victims(&client),
        [shop.nodegroup.as_str(), &shop.machines[0]]
    );
}

#[tokio::test]
async fn a_healthy_target_needs_its_balancer() {
    let (client, make) = empty();
    let subnet = make.subnet(&make.vpc());
    let machine = make.instance(InstanceSpec {
        subnet: &subnet,
        ..Default::default()
    });
    make.register_target(&make.classic_balancer("web", &[&subnet], &[]), &machine);
    let name = [("LoadBalancerName", "web")];
    assert_eq!(
        client
            .query("elb", "DescribeInstanceHealth", &name)
            .await
            .all("State"),
        ["InService"]
    );
    client.query("elb", "DeleteLoadBalancer", &name).await.ok();
    assert_eq!(victims(&client), [machine]);
}

#[test]
fn what_another_caller_does_is_neither_a_call_nor_harm() {
    let (client, _, shop) = shop();
    client
        .aws
        .delete_as("terraform", &shop.network.nat)
        .unwrap();
    assert_eq!(client.aws.state(&shop.network.nat), Some("deleting"));
    assert!(client.aws.harms().is_empty() && client.aws.calls().is_empty());
}
