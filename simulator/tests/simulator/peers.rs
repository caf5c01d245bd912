//! The reads that only aws-nuke and OpenTofu's AWS provider make.

use crate::client::{empty, shop};

#[tokio::test]
async fn a_vpcs_attributes_are_read_one_at_a_time() {
    let (client, make) = empty();
    let vpc = make.vpc();
    let read = async |vpc: &str, attribute: &str| {
        let params = [("VpcId", vpc), ("Attribute", attribute)];
        client.ec2("DescribeVpcAttribute", &params).await
    };
    for (attribute, value) in [
        ("enableDnsHostnames", true),
        ("enableDnsSupport", true),
        ("enableNetworkAddressUsageMetrics", false),
    ] {
        let answer = read(&vpc, attribute).await.ok();
        assert_eq!(answer.all(attribute), [format!("<value>{value}</value>")]);
        assert_eq!(answer.all("value").len(), 1);
    }
    read(&vpc, "colour").await.fails("InvalidParameterValue");
    read("vpc-0", "enableDnsSupport")
        .await
        .fails("InvalidVpcID.NotFound");
}

#[tokio::test]
async fn an_address_has_no_reverse_dns_record() {
    let (client, make) = empty();
    let address = make.address();
    let read = async |address: &str, attribute: &str| {
        let params = [("AllocationId.1", address), ("Attribute", attribute)];
        client.ec2("DescribeAddressesAttribute", &params).await
    };
    assert_eq!(
        read(&address, "domain-name").await.ok().all("addressSet"),
        [""]
    );
    read(&address, "colour")
        .await
        .fails("InvalidParameterValue");
    read("eipalloc-0", "domain-name")
        .await
        .fails("InvalidAllocationID.NotFound");
}

#[tokio::test]
async fn a_vpcs_transit_attachment_is_among_those_of_any_type() {
    let (client, make, shop) = shop();
    let attachment = make.transit_attachment(&shop.network.vpc, &shop.network.private_subnets());
    let answer = client
        .ec2("DescribeTransitGatewayAttachments", &[])
        .await
        .ok();
    assert_eq!(answer.all("transitGatewayAttachmentId"), [attachment]);
    assert_eq!(answer.all("resourceType"), ["vpc"]);
    assert_eq!(answer.all("resourceId"), [shop.network.vpc]);
}

#[tokio::test]
async fn an_inline_policy_is_read_with_its_document_encoded() {
    let (client, ..) = shop();
    let read = async |role: &str| {
        let params = [("RoleName", role), ("PolicyName", "pull-images")];
        client.iam("GetRolePolicy", &params).await
    };
    let answer = read("shop-node").await.ok();
    assert_eq!(answer.all("RoleName"), ["shop-node"]);
    assert!(answer.all("PolicyDocument")[0].starts_with("%7B%22Version%22"));
    read("shop-cluster").await.fails("NoSuchEntity");
}

#[tokio::test]
async fn a_policys_version_is_read_with_its_document_encoded() {
    let (client, _, shop) = shop();
    let read = async |version: &str| {
        let params = [("PolicyArn", shop.policy.as_str()), ("VersionId", version)];
        client.iam("GetPolicyVersion", &params).await
    };
    let answer = read("v2").await.ok();
    assert_eq!(answer.all("IsDefaultVersion"), ["false"]);
    assert!(answer.all("Document")[0].starts_with("%7B%22Version%22"));
    read("v3").await.fails("NoSuchEntity");
}

#[tokio::test]
async fn a_vpc_and_a_role_show_the_defaults_that_a_plan_compares() {
    let (client, ..) = shop();
    let vpcs = client.ec2("DescribeVpcs", &[]).await.ok();
    assert_eq!(vpcs.all("instanceTenancy"), ["default"]);
    let role = client.iam("GetRole", &[("RoleName", "shop-node")]).await;
    assert_eq!(role.ok().all("MaxSessionDuration"), ["3600"]);
}
