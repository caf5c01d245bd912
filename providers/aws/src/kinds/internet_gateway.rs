//! Internet gateways.

use super::prelude::*;

const KIND: &AwsKind = kind::INTERNET_GATEWAY;
const DESCRIBE: Call = Service::Ec2.read("DescribeInternetGateways");
const DETACH: Call = Service::Ec2.change("DetachInternetGateway");
const DELETE: Call = Service::Ec2.change("DeleteInternetGateway");
const DETACHED: &[ErrorCode] = &[Is("Gateway.NotAttached"), Is("InvalidVpcID.NotFound")];

pub const SPEC: Spec = Spec {
    calls: &[DESCRIBE, DETACH, DELETE],
    relates_to: &[kind::ROUTE_TABLE, kind::VPC],
    link: Some(link),
    delete: Some(|aws, gateway| Box::pin(delete(aws, gateway))),
    event: Some(Event {
        // Controllers detach first, and stop there if that is refused.
        call: DETACH,
        target: |request| text(&request["internetGatewayId"]),
    }),
    ..Spec::new(KIND, |aws, which| Box::pin(read(aws, which)))
};

async fn read(aws: &Session, which: Which<'_>) -> Result<Vec<Resource>> {
    let request = aws.ec2().describe_internet_gateways().max_results(EC2_PAGE);
    let request = request.set_filters(which.filter("internet-gateway-id"));
    let listed = list!(aws, DESCRIBE, request => internet_gateways)?;
    let own = listed.iter().filter(|gateway| aws.owns(gateway.owner_id()));
    own.map(|item| {
        let mut gateway = tagged(aws, KIND, item.internet_gateway_id(), item.tags())?;
        gateway.record(|| fields!(item => attachments [vpc_id]));
        let mut attachments = item.attachments().iter();
        let attached = attachments.find(|a| !is_one_of(a.state(), &["detached"]));
        gateway.set_vpc(attached.and_then(|attachment| attachment.vpc_id()));
        Ok(gateway)
    })
    .collect()
}

/// AWS does not detach a gateway while anything in its VPC has a public address.
fn link(gateway: &Resource, neighbours: &Neighbours<'_>, edits: &mut Edits) {
    for kind in [
        kind::CLASSIC_LOAD_BALANCER,
        kind::INTERFACE,
        kind::LOAD_BALANCER,
        kind::NAT_GATEWAY,
    ] {
        for user in neighbours.in_same_vpc(kind, gateway) {
            if user.has_detail(PUBLIC) {
                edits.link(user.id.as_str(), BlocksDeletionOf, gateway);
            }
        }
    }
}

async fn delete(aws: &Session, gateway: &Resource) -> Result<Progress> {
    let id = gateway.id.as_str();
    if let Some(vpc) = &gateway.network {
        let request = aws.ec2().detach_internet_gateway().internet_gateway_id(id);
        send!(aws, DETACH, request.vpc_id(vpc.as_str())).if_found(DETACHED)?;
    }
    send!(
        aws,
        DELETE,
        aws.ec2().delete_internet_gateway().internet_gateway_id(id)
    )?;
    Ok(Progress::Done)
}
