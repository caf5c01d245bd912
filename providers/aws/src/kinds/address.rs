//! Elastic IP addresses.

use aws_sdk_ec2::types::Address;

use super::prelude::*;

const KIND: &AwsKind = kind::ADDRESS;
const DESCRIBE: Call = Service::Ec2.read("DescribeAddresses");
const RELEASE: Call = Service::Ec2.change("ReleaseAddress");
/// Notes the interface, or else the instance or association, that has the address.
const USER: &str = "user";
const BORDER_GROUP: &str = "border-group";

pub const SPEC: Spec = Spec {
    calls: &[DESCRIBE, RELEASE],
    link: Some(link),
    delete: Some(|aws, address| Box::pin(delete(aws, address))),
    event: Some(Event {
        call: RELEASE,
        target: |request| text(&request["allocationId"]),
    }),
    ..Spec::new(KIND, |aws, which| Box::pin(read(aws, which)))
};

async fn read(aws: &Session, which: Which<'_>) -> Result<Vec<Resource>> {
    let request = aws.ec2().describe_addresses();
    let reply = send!(
        aws,
        DESCRIBE,
        request.set_filters(which.filter("allocation-id"))
    )?;
    // Only an address of EC2-Classic, which is retired, has no allocation.
    let allocated = reply
        .addresses()
        .iter()
        .filter(|a| a.allocation_id().is_some_and(|id| !id.is_empty()));
    allocated.map(|item| describe(aws, item)).collect()
}

fn describe(aws: &Session, item: &Address) -> Result<Resource> {
    let mut address = tagged(aws, KIND, item.allocation_id(), item.tags())?;
    address.record(|| fields!(item => public_ip, public_ipv4_pool, network_border_group));
    address.name = item.public_ip.clone();
    let users = [
        item.network_interface_id(),
        item.instance_id(),
        item.association_id(),
    ];
    address.add_detail(USER, users.into_iter().flatten().find(|id| !id.is_empty()));
    address.add_detail(BORDER_GROUP, item.network_border_group());
    address.protection = item
        .service_managed()
        .map(|service| format!("an AWS service manages it ({service})"));
    address.meter("public-ipv4", 1.0);
    Ok(address)
}

fn link(address: &Resource, neighbours: &Neighbours<'_>, edits: &mut Edits) {
    for user in address.details_of(USER).filter_map(|id| neighbours.get(id)) {
        edits.link(user.id.as_str(), BlocksDeletionOf, address);
        edits.copy_vpc(address.id.as_str(), user);
    }
}

async fn delete(aws: &Session, address: &Resource) -> Result<Progress> {
    // In a default VPC, AWS would take the address from its user and not refuse.
    if let Some(user) = address.details_of(USER).next() {
        return Ok(Progress::Refused(format!("{user} still has the address")));
    }
    let request = aws
        .ec2()
        .release_address()
        .allocation_id(address.id.as_str())
        .set_network_border_group(address.details_of(BORDER_GROUP).next().map(Into::into));
    match send!(aws, RELEASE, request) {
        // EC2 says this, and not that it is in use, while a deleted gateway or balancer lets go.
        Err(error) if error.says("AuthFailure", "specified resource") => Ok(Progress::Refused(
            "an AWS service still has the address".into(),
        )),
        reply => reply.map(|_| Progress::Done),
    }
}
