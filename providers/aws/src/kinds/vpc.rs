//! VPCs.

use super::prelude::*;
use super::{dhcp_options, network_acl, route_table, security_group};

pub const KIND: &str = "ec2:vpc";
const DESCRIBE: Call = Service::Ec2.read("DescribeVpcs");
const DELETE: Call = Service::Ec2.change("DeleteVpc");

pub const SPEC: Spec = Spec {
    calls: &[DESCRIBE, DELETE],
    relates_to: &[
        dhcp_options::KIND,
        network_acl::KIND,
        route_table::KIND,
        security_group::KIND,
    ],
    delete: Some(|aws, vpc| Box::pin(delete(aws, vpc))),
    event: Some(Event {
        call: DELETE,
        target: |request| text(&request["vpcId"]),
    }),
    ..Spec::new(
        KIND,
        "VPC, with its default group, default ACL and main route table",
        |aws, which| Box::pin(read(aws, which)),
    )
};

async fn read(aws: &Session, which: Which<'_>) -> Result<Vec<Resource>> {
    let request = aws.ec2().describe_vpcs().max_results(EC2_PAGE);
    let listed = list!(aws, DESCRIBE, request.set_filters(which.filter("vpc-id")) => vpcs)?;
    let own = listed.iter().filter(|vpc| aws.owns(vpc.owner_id()));
    own.map(|item| {
        let mut vpc = tagged(aws, KIND, item.vpc_id(), item.tags())?;
        vpc.network = Some(vpc.id.clone());
        vpc.link_all(Holds, item.dhcp_options_id().filter(|id| *id != "default"));
        vpc.protect_if(item.is_default() == Some(true), "it is the default VPC");
        Ok(vpc)
    })
    .collect()
}

async fn delete(aws: &Session, vpc: &Resource) -> Result<Progress> {
    send!(aws, DELETE, aws.ec2().delete_vpc().vpc_id(vpc.id.as_str()))?;
    Ok(Progress::Done)
}
