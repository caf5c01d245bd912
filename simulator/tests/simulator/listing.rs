//! Paging, filters, and what lists leave out.

use std::collections::BTreeSet;

use unmoor_simulator::blueprints::untagged;

use crate::client::{Client, NODEGROUP, empty, shop};

#[tokio::test]
async fn pages_cover_everything_once_even_if_items_go_in_between() {
    let (client, make) = empty();
    let all: BTreeSet<String> = (0..12).map(|_| make.volume(1)).collect();
    let (mut seen, mut token) = (Vec::new(), String::new());
    for size in [5, 5, 2] {
        let page = client
            .ec2(
                "DescribeVolumes",
                &[("MaxResults", "5"), ("NextToken", &token)],
            )
            .await
            .ok();
        assert_eq!(page.all("volumeId").len(), size);
        page.all("volumeId")
            .iter()
            .for_each(|id| client.aws.vanish(id));
        seen.extend(page.all("volumeId"));
        token = page.all("nextToken").concat();
    }
    assert_eq!((seen, token), (Vec::from_iter(all), String::new()));
}

#[tokio::test]
async fn a_request_that_ec2_would_refuse_is_refused() {
    let (client, make) = empty();
    let vpc = make.vpc();
    client
        .ec2("DescribeVpcs", &[("VpcId.1", &vpc), ("MaxResults", "5")])
        .await
        .fails("InvalidParameterCombination");
    client
        .ec2("DescribeVpcs", &[("VpcId.1", &vpc), ("VpcId.2", "vpc-0")])
        .await
        .fails("InvalidVpcID.NotFound");
    client
        .ec2(
            "DescribeVpcs",
            &[("Filter.1.Name", "colour"), ("Filter.1.Value.1", "red")],
        )
        .await
        .fails("InvalidParameterValue");
    client
        .ec2("DescribeVpcs", &[("NextToken", "stale")])
        .await
        .fails("InvalidParameterValue");
    client
        .ec2("DescribeRouteTables", &[("MaxResults", "101")])
        .await
        .fails("InvalidParameterValue");
    client
        .ec2("DescribeNatGateways", &[("Filters.1.Name", "vpc-id")])
        .await
        .fails("UnknownParameter");
    client
        .ec2("DescribeAddresses", &[("MaxResults", "5")])
        .await
        .fails("UnknownParameter");
    client.ec2("DeleteVpc", &[]).await.fails("MissingParameter");
    client
        .ec2("DescribeWidgets", &[])
        .await
        .fails("InvalidAction");
    client
        .eks("GET", "/clusters/shop/widgets")
        .await
        .fails("InvalidAction");
    client
        .send("logs", "POST", "/", &[], "{".to_owned())
        .await
        .fails("SerializationException");
    assert_eq!(
        client.aws.handle(http::Request::default()).await.status(),
        403
    );
}

#[tokio::test]
async fn a_call_takes_at_most_two_hundred_filter_values() {
    let (client, _) = empty();
    let names: Vec<String> = (1..=201).map(|n| format!("Filter.1.Value.{n}")).collect();
    let mut params = vec![("Filter.1.Name", "vpc-id")];
    params.extend(names.iter().map(|name| (name.as_str(), "vpc-0")));
    client
        .ec2("DescribeVpcs", &params)
        .await
        .fails("FilterLimitExceeded");
    client.ec2("DescribeVpcs", &params[..201]).await.ok();
}

#[tokio::test]
async fn filters_are_anded_and_their_values_ored() {
    let (client, make) = empty();
    let (vpc, other) = (make.vpc(), make.vpc());
    let subnet = |vpc: &str, team: &str| make.tagged([("team", team)]).subnet(vpc);
    let wanted = BTreeSet::from([subnet(&vpc, "web-1"), subnet(&vpc, "a<b&c")]);
    subnet(&vpc, "Web-2");
    subnet(&other, "web-3");
    let filters = [
        ("Filter.1.Name", "tag:team"),
        ("Filter.1.Value.1", "web-*"),
        ("Filter.1.Value.2", "a?b&c"),
        ("Filter.2.Name", "vpc-id"),
        ("Filter.2.Value.1", &vpc),
    ];
    let answer = client.ec2("DescribeSubnets", &filters).await.ok();
    assert_eq!(answer.all("subnetId"), Vec::from_iter(wanted));
    assert!(answer.text().contains("a&lt;b&amp;c"));
}

#[tokio::test]
async fn accounts_and_regions_see_only_their_own_but_iam_is_global() {
    let (client, _) = empty();
    let there = client
        .aws
        .builder_in("222222222222", "eu-west-1")
        .platform("shop", &untagged);
    client.aws.add_access_key("OTHER", "222222222222");
    for (key, region, vpcs, roles) in [
        ("OTHER", "eu-west-1", 1, 2),
        ("OTHER", "us-west-2", 0, 2),
        ("ANY", "eu-west-1", 0, 0),
    ] {
        let caller = Client {
            key: key.to_owned(),
            region,
            ..client.clone()
        };
        let by_id = [
            ("Filter.1.Name", "vpc-id"),
            ("Filter.1.Value.1", &there.network.vpc),
        ];
        assert_eq!(
            caller
                .ec2("DescribeVpcs", &by_id)
                .await
                .ok()
                .all("vpcId")
                .len(),
            vpcs
        );
        assert_eq!(
            caller
                .ec2("DescribeNatGateways", &by_id)
                .await
                .ok()
                .all("vpcId")
                .len(),
            vpcs
        );
        assert_eq!(
            caller
                .iam("ListRoles", &[])
                .await
                .ok()
                .all("RoleName")
                .len(),
            roles
        );
    }
    client
        .ec2("DeleteNatGateway", &[("NatGatewayId", &there.network.nat)])
        .await
        .fails("NatGatewayNotFound");
}

#[tokio::test]
async fn auto_mode_resources_are_hidden_refuse_deletion_and_go_with_the_cluster() {
    let (client, make, shop) = shop();
    let node = make.auto_mode_node(&shop.cluster, &shop.network.private[0]);
    for action in [
        "DescribeInstances",
        "DescribeNetworkInterfaces",
        "DescribeVolumes",
        "DescribeLaunchTemplates",
    ] {
        let managed = |text: &str| text.contains("<managed>true<");
        assert!(
            !managed(client.ec2(action, &[]).await.ok().text()),
            "{action}"
        );
        assert!(
            managed(
                client
                    .ec2(action, &[("IncludeManagedResources", "true")])
                    .await
                    .ok()
                    .text()
            ),
            "{action}"
        );
    }
    assert_eq!(
        client
            .read("DescribeInstances", "InstanceId", &node, "name")
            .await,
        ["running"]
    );
    client
        .ec2("TerminateInstances", &[("InstanceId.1", &node)])
        .await
        .fails("OperationNotPermitted");
    for path in [NODEGROUP, "/clusters/shop"] {
        client.eks("DELETE", path).await.ok();
        client.aws.settle();
    }
    assert_eq!(client.aws.state(&node), Some("terminated"));
}

#[tokio::test]
async fn iam_lists_leave_tags_out() {
    let (client, make) = empty();
    let role = make
        .tagged([("of", "role")])
        .role("app", "ec2.amazonaws.com");
    let policy = make.tagged([("of", "policy")]).policy("read", 1);
    make.tagged([("of", "profile")])
        .instance_profile("app", Some(&role));
    make.role_last_used(&role, "eu-west-1", client.aws.now());
    for action in ["ListRoles", "ListPolicies", "ListInstanceProfiles"] {
        let list = client.iam(action, &[("Scope", "Local")]).await.ok();
        assert!(
            !list.all("Arn").is_empty() && list.all("Value").is_empty(),
            "{action}"
        );
    }
    let details = client.iam("GetAccountAuthorizationDetails", &[]).await.ok();
    assert_eq!(
        [details.all("Value"), details.all("Region")],
        [["role"], ["eu-west-1"]]
    );
    assert_eq!(
        client
            .iam("GetPolicy", &[("PolicyArn", &policy)])
            .await
            .all("Value"),
        ["policy"]
    );
    assert_eq!(
        client
            .iam("GetInstanceProfile", &[("InstanceProfileName", "app")])
            .await
            .all("Value"),
        ["profile"]
    );
}

#[tokio::test]
async fn one_missing_balancer_fails_its_batch_of_tags() {
    let (client, make, shop) = shop();
    let balancer = make.service_network_balancer(&shop);
    let both = [
        ("ResourceArns.member.1", balancer.target_groups[0].as_str()),
        ("ResourceArns.member.2", &balancer.arn),
    ];
    assert_eq!(
        client
            .query("elbv2", "DescribeTags", &both)
            .await
            .ok()
            .all("ResourceArn")
            .len(),
        2
    );
    client.aws.vanish(&balancer.arn);
    client
        .query("elbv2", "DescribeTags", &both)
        .await
        .fails("LoadBalancerNotFound");
}

#[tokio::test]
async fn snapshots_without_an_owner_include_public_ones() {
    let (client, make) = empty();
    make.snapshot(&make.volume(1));
    assert_eq!(
        client
            .ec2("DescribeSnapshots", &[])
            .await
            .all("snapshotId")
            .len(),
        2
    );
    assert_eq!(
        client
            .ec2("DescribeSnapshots", &[("Owner.1", "self")])
            .await
            .all("snapshotId")
            .len(),
        1
    );
}

#[tokio::test]
async fn target_groups_can_be_listed_by_balancer() {
    let (client, make, shop) = shop();
    let [one, _] = [
        make.ingress_balancer(&shop),
        make.service_network_balancer(&shop),
    ];
    let found = client
        .query(
            "elbv2",
            "DescribeTargetGroups",
            &[("LoadBalancerArn", &one.arn)],
        )
        .await;
    assert_eq!(found.ok().all("TargetGroupArn"), one.target_groups);
}
