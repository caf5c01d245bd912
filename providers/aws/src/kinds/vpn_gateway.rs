//! Virtual private gateways.

use aws_sdk_ec2::types::VpnGateway;
use serde_json::Value;

use super::prelude::*;

const KIND: &AwsKind = kind::VPN_GATEWAY;
const DESCRIBE: Call = Service::Ec2.read("DescribeVpnGateways");
const DETACH: Call = Service::Ec2.change("DetachVpnGateway");
const DELETE: Call = Service::Ec2.change("DeleteVpnGateway");
const DETACHED: &[ErrorCode] = &[
    Is("InvalidVpnGatewayAttachment.NotFound"),
    Is("InvalidVpcID.NotFound"),
];
const DETACHING: &str = "detaching";

pub const SPEC: Spec = Spec {
    calls: &[DESCRIBE, DETACH, DELETE],
    relates_to: &[kind::ROUTE_TABLE, kind::VPC],
    delete: Some(|aws, gateway| Box::pin(delete(aws, gateway))),
    ..Spec::new(KIND, |aws, which| Box::pin(read(aws, which)))
};

async fn read(aws: &Session, which: Which<'_>) -> Result<Vec<Resource>> {
    let request = aws.ec2().describe_vpn_gateways();
    let reply = send!(
        aws,
        DESCRIBE,
        request.set_filters(which.filter("vpn-gateway-id"))
    )?;
    let existing = reply
        .vpn_gateways()
        .iter()
        .filter(|item| !is_one_of(item.state(), &["deleted"]));
    existing.map(|item| describe(aws, item)).collect()
}

fn describe(aws: &Session, item: &VpnGateway) -> Result<Resource> {
    let mut gateway = tagged(aws, KIND, item.vpn_gateway_id(), item.tags())?;
    gateway.record(|| settings(item));
    let mut attachments = item.vpc_attachments().iter();
    if let Some(attachment) = attachments.find(|a| !is_one_of(a.state(), &["detached"])) {
        gateway.activity = Activity::Active;
        gateway.set_vpc(attachment.vpc_id());
        if is_one_of(attachment.state(), &[DETACHING]) {
            gateway.flag(DETACHING);
        }
    }
    if is_one_of(item.state(), &["deleting"]) {
        gateway.state = State::DeletingUnproven;
    }
    Ok(gateway)
}

fn settings(item: &VpnGateway) -> Value {
    fields!(item =>
        r#type: word, amazon_side_asn, availability_zone, vpc_attachments [vpc_id],
    )
}

async fn delete(aws: &Session, gateway: &Resource) -> Result<Progress> {
    let id = gateway.id.as_str();
    let Some(vpc) = &gateway.network else {
        send!(
            aws,
            DELETE,
            aws.ec2().delete_vpn_gateway().vpn_gateway_id(id)
        )?;
        return Ok(Progress::Started);
    };
    if !gateway.has_detail(DETACHING) {
        let request = aws.ec2().detach_vpn_gateway().vpn_gateway_id(id);
        send!(aws, DETACH, request.vpc_id(vpc.as_str())).if_found(DETACHED)?;
    }
    Ok(Progress::Again(format!("it is detaching from {vpc}")))
}
