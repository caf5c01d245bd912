//! The attachments of VPCs to transit gateways.

use aws_sdk_ec2::types::TransitGatewayVpcAttachment;
use serde_json::Value;

use super::prelude::*;

const KIND: &AwsKind = kind::TRANSIT_ATTACHMENT;
const DESCRIBE: Call = Service::Ec2.read("DescribeTransitGatewayVpcAttachments");
const DELETE: Call = Service::Ec2.change("DeleteTransitGatewayVpcAttachment");
const GATEWAY: &str = "gateway";

pub const SPEC: Spec = Spec {
    calls: &[DESCRIBE, DELETE],
    relates_to: &[kind::INTERFACE, kind::SUBNET, kind::VPC],
    delete: Some(|aws, attachment| Box::pin(delete(aws, attachment))),
    ..Spec::new(KIND, |aws, which| Box::pin(read(aws, which)))
};

pub fn leads_to(attachment: &Resource, gateway: &str) -> bool {
    attachment.details_of(GATEWAY).any(|id| id == gateway)
}

async fn read(aws: &Session, which: Which<'_>) -> Result<Vec<Resource>> {
    const ENDED: &[&str] = &["deleted", "failed", "rejected"];
    let request = aws
        .ec2()
        .describe_transit_gateway_vpc_attachments()
        .max_results(EC2_PAGE);
    let request = request.set_filters(which.filter("transit-gateway-attachment-id"));
    let listed = list!(aws, DESCRIBE, request => transit_gateway_vpc_attachments)?;
    listed
        .iter()
        .filter(|item| aws.owns(item.vpc_owner_id()) && !is_one_of(item.state(), ENDED))
        .map(|item| describe(aws, item))
        .collect()
}

fn describe(aws: &Session, item: &TransitGatewayVpcAttachment) -> Result<Resource> {
    let mut attachment = tagged(aws, KIND, item.transit_gateway_attachment_id(), item.tags())?;
    attachment.record(|| settings(item));
    attachment.created = time(item.creation_time());
    attachment.activity = Activity::Active;
    attachment.set_vpc(item.vpc_id());
    attachment.link_all(BlocksDeletionOf, item.subnet_ids());
    attachment.add_detail(GATEWAY, item.transit_gateway_id());
    if is_one_of(item.state(), &["deleting"]) {
        attachment.state = State::DeletingUnproven;
    }
    attachment.meter("transit-gateway-attachment", 1.0);
    Ok(attachment)
}

fn settings(item: &TransitGatewayVpcAttachment) -> Value {
    fields!(item =>
        transit_gateway_id, vpc_id, subnet_ids,
        options {
            dns_support: word, ipv6_support: word, appliance_mode_support: word,
            security_group_referencing_support: word,
        },
    )
}

async fn delete(aws: &Session, attachment: &Resource) -> Result<Progress> {
    let request = aws.ec2().delete_transit_gateway_vpc_attachment();
    send!(
        aws,
        DELETE,
        request.transit_gateway_attachment_id(attachment.id.as_str())
    )?;
    Ok(Progress::Started)
}
