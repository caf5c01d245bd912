//! STS, Organizations, regions, CloudTrail, the tagging API and S3.

use std::time::Duration;

use serde_json::{Value, json};
use unmoor_simulator::TrailEvent;

use crate::client::{Client, Pairs, empty, shop, wait};

const DAY: Duration = Duration::from_secs(24 * 3600);

async fn events(client: &Client, name: &str) -> Vec<Value> {
    client.aws.set_rate_limits(false);
    let lookup =
        json!({"LookupAttributes": [{"AttributeKey": "EventName", "AttributeValue": name}]});
    let found = client
        .json("cloudtrail", "LookupEvents", lookup)
        .await
        .ok()
        .value();
    let records = found["Events"]
        .as_array()
        .into_iter()
        .flatten()
        .filter_map(|event| event["CloudTrailEvent"].as_str());
    records
        .map(|record| serde_json::from_str(record).expect("a record in JSON"))
        .collect()
}

#[tokio::test(start_paused = true)]
async fn an_assumed_role_works_in_its_account_under_its_policy_until_it_expires() {
    let (client, _) = empty();
    let role = "arn:aws:iam::222222222222:role/collector";
    let params = [
        ("RoleArn", role),
        ("RoleSessionName", "run"),
        ("ExternalId", "fleet"),
    ];
    client
        .query("sts", "AssumeRole", &params)
        .await
        .fails("AccessDenied");
    client.aws.allow_assume_role(role, Some("fleet"));
    client
        .aws
        .set_policy(
            role,
            r#"{"Statement": {"Effect": "Allow", "Action": "iam:*", "Resource": "*"}}"#,
        )
        .unwrap();
    client
        .query("sts", "AssumeRole", &params[..2])
        .await
        .fails("AccessDenied");
    let key = client
        .query("sts", "AssumeRole", &params)
        .await
        .ok()
        .all("AccessKeyId")
        .concat();

    let session = Client { key, ..client };
    let identity = session.query("sts", "GetCallerIdentity", &[]).await;
    assert_eq!(
        identity.all("Arn"),
        ["arn:aws:sts::222222222222:assumed-role/collector/run"]
    );
    session
        .ec2("DescribeVpcs", &[])
        .await
        .fails("UnauthorizedOperation");
    wait(3599).await;
    session.iam("ListRoles", &[]).await.ok();
    wait(1).await;
    session.iam("ListRoles", &[]).await.fails("ExpiredToken");
}

#[tokio::test]
async fn an_organization_lists_twenty_accounts_a_page() {
    let (client, _) = empty();
    client
        .json("organizations", "ListAccounts", json!({}))
        .await
        .fails("AWSOrganizationsNotInUseException");
    (0..21).for_each(|n| {
        client
            .aws
            .add_account(&format!("{n:012}"), "team", "ACTIVE")
    });
    let first = client
        .json("organizations", "ListAccounts", json!({}))
        .await
        .ok()
        .value();
    let second = client
        .json(
            "organizations",
            "ListAccounts",
            json!({"NextToken": first["NextToken"]}),
        )
        .await
        .ok()
        .value();
    assert_eq!(
        second,
        json!({"Accounts": [{"Id": "000000000020", "Name": "team", "State": "ACTIVE", "Status": "ACTIVE"}]})
    );
}

#[tokio::test]
async fn the_region_decides_the_partition_and_must_be_enabled() {
    let (client, _) = empty();
    let china = Client {
        region: "cn-north-1",
        ..client.clone()
    };
    assert_eq!(
        china.ec2("DescribeRegions", &[]).await.all("regionName"),
        ["cn-north-1", "cn-northwest-1"]
    );
    assert!(
        china
            .query("sts", "GetCallerIdentity", &[])
            .await
            .all("Arn")[0]
            .starts_with("arn:aws-cn:")
    );
    Client {
        region: "af-south-1",
        ..client
    }
    .ec2("DescribeVpcs", &[])
    .await
    .fails("AuthFailure");
}

#[tokio::test]
async fn the_trail_has_refused_calls_and_dry_runs_newest_first() {
    let (client, _, shop) = shop();
    let vpc = &shop.network.vpc;
    client
        .ec2("DeleteVpc", &[("VpcId", vpc), ("DryRun", "true")])
        .await;
    client
        .aws
        .delete_earlier_as("crossplane-provider-aws/v2", vpc, DAY)
        .unwrap_err();
    let found: Vec<Value> = events(&client, "DeleteVpc")
        .await
        .iter()
        .map(|event| {
            json!([
                event["userAgent"],
                event["errorCode"],
                event["requestParameters"]["vpcId"]
            ])
        })
        .collect();
    assert_eq!(
        found,
        [
            json!(["test/1", "Client.DryRunOperation", vpc]),
            json!([
                "crossplane-provider-aws/v2",
                "Client.DependencyViolation",
                vpc
            ])
        ]
    );

    client.aws.delete_as("eksctl", &shop.nodegroup).unwrap();
    let deleted = &events(&client, "DeleteNodegroup").await[0];
    assert_eq!(
        deleted["requestParameters"],
        json!({"name": "shop", "nodegroupName": "shop-workers"})
    );
    assert_eq!(
        deleted["responseElements"]["nodegroup"]["nodegroupArn"],
        *shop.nodegroup
    );
}

#[tokio::test(start_paused = true)]
async fn the_trail_shows_an_event_from_its_delivery_for_ninety_days() {
    let (client, make) = empty();
    client.aws.set_trail_delay(DAY);
    make.trail_event(TrailEvent {
        time: client.aws.now(),
        name: "DeleteCluster".to_owned(),
        ..Default::default()
    });
    for (days, visible) in [(0, 0), (1, 1), (89, 1), (1, 0)] {
        wait(days * DAY.as_secs()).await;
        assert_eq!(events(&client, "DeleteCluster").await.len(), visible);
    }
}

#[tokio::test]
async fn the_tagging_api_lists_deleted_things_and_no_roles() {
    let (client, make) = empty();
    let marked = make.tagged([("team", "web")]);
    marked.tagged_only("arn:aws:s3:::assets");
    marked.role("app", "ec2.amazonaws.com");
    make.tagged([("team", "data")]).vpc();
    let volume = marked.volume(1);
    client.aws.vanish(&volume);
    let arns = async |request: Value| {
        let found = client
            .json("tagging", "GetResources", request)
            .await
            .ok()
            .value();
        found["ResourceTagMappingList"]
            .as_array()
            .unwrap()
            .iter()
            .map(|each| each["ResourceARN"].clone())
            .collect::<Value>()
    };
    let volume = format!("arn:aws:ec2:us-east-1:123456789012:volume/{volume}");
    assert_eq!(
        arns(json!({"TagFilters": [{"Key": "team", "Values": ["web"]}]})).await,
        json!([volume, "arn:aws:s3:::assets"])
    );
    assert_eq!(
        arns(json!({"ResourceTypeFilters": ["ec2:volume"]})).await,
        json!([volume])
    );
}

#[tokio::test]
async fn s3_writes_are_conditional() {
    let (client, _) = empty();
    let path = "/state/unmoor/ledger.json";
    let put = async |headers: Pairs<'_>, body: &str| {
        client
            .send("s3", "PUT", path, headers, body.to_owned())
            .await
    };
    let get = async || client.send("s3", "GET", path, &[], String::new()).await;
    get().await.fails("NoSuchBucket");
    client.aws.add_bucket("state");
    get().await.fails("NoSuchKey");
    let first = put(&[("if-none-match", "*")], "one").await.ok();
    put(&[("if-none-match", "*")], "two")
        .await
        .fails("PreconditionFailed");
    let second = put(&[("if-match", first.header("etag"))], "two").await.ok();
    put(&[("if-match", first.header("etag"))], "three")
        .await
        .fails("PreconditionFailed");
    assert_eq!(get().await.header("etag"), second.header("etag"));
    assert_eq!(
        client.aws.object("state", "unmoor/ledger.json").unwrap(),
        "two"
    );
}

#[tokio::test]
async fn a_bucket_redirects_to_its_region() {
    let (client, _) = empty();
    client.aws.add_bucket_in("state", "eu-west-1");
    let moved = client
        .send("s3", "GET", "/state/ledger", &[], String::new())
        .await;
    assert_eq!(
        moved
            .fails("PermanentRedirect")
            .header("x-amz-bucket-region"),
        "eu-west-1"
    );
}
