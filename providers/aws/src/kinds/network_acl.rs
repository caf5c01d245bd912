//! Network ACLs.

use aws_sdk_ec2::types::NetworkAcl;
use serde_json::Value;

use super::prelude::*;

const KIND: &AwsKind = kind::NETWORK_ACL;
const DESCRIBE: Call = Service::Ec2.read("DescribeNetworkAcls");
const DELETE: Call = Service::Ec2.change("DeleteNetworkAcl");
const SUBNET: &str = "subnet";

pub const SPEC: Spec = Spec {
    calls: &[DESCRIBE, DELETE],
    relates_to: &[kind::VPC],
    link: Some(link),
    delete: Some(|aws, acl| Box::pin(delete(aws, acl))),
    event: Some(Event {
        call: DELETE,
        target: |request| text(&request["networkAclId"]),
    }),
    ..Spec::new(KIND, |aws, which| Box::pin(read(aws, which)))
};

async fn read(aws: &Session, which: Which<'_>) -> Result<Vec<Resource>> {
    let request = aws
        .ec2()
        .describe_network_acls()
        .set_network_acl_ids(which.single_list())
        .set_max_results(which.page_unless_single(EC2_PAGE));
    let listed = which.allow_missing(KIND, list!(aws, DESCRIBE, request => network_acls))?;
    let own = listed.iter().filter(|acl| aws.owns(acl.owner_id()));
    own.map(|item| {
        let mut acl = tagged(aws, KIND, item.network_acl_id(), item.tags())?;
        acl.record(|| settings(item));
        if item.is_default() == Some(true) {
            acl.set_parent_vpc(item.vpc_id());
        } else {
            acl.set_vpc(item.vpc_id());
            acl.add_detail(
                SUBNET,
                item.associations().iter().filter_map(|a| a.subnet_id()),
            );
        }
        Ok(acl)
    })
    .collect()
}

fn link(acl: &Resource, _: &Neighbours<'_>, edits: &mut Edits) {
    for subnet in acl.details_of(SUBNET) {
        edits.link(subnet, BlocksDeletionOf, acl);
    }
}

fn settings(item: &NetworkAcl) -> Value {
    fields!(item =>
        vpc_id, associations [subnet_id],
        entries [
            rule_number, egress, rule_action: word, protocol, cidr_block, ipv6_cidr_block,
            port_range { from, to }, icmp_type_code { r#type, code },
        ],
    )
}

async fn delete(aws: &Session, acl: &Resource) -> Result<Progress> {
    send!(
        aws,
        DELETE,
        aws.ec2()
            .delete_network_acl()
            .network_acl_id(acl.id.as_str())
    )?;
    Ok(Progress::Done)
}
