//! NAT gateways.

use aws_sdk_ec2::types::NatGateway;
use serde_json::Value;

use super::prelude::*;

const KIND: &AwsKind = kind::NAT_GATEWAY;
const DESCRIBE: Call = Service::Ec2.read("DescribeNatGateways");
const DELETE: Call = Service::Ec2.change("DeleteNatGateway").rate_limit(10, 1.0);
/// Notes the route table that AWS makes for a regional gateway, and deletes with it.
const OWN_TABLE: &str = "own-table";

pub const SPEC: Spec = Spec {
    calls: &[DESCRIBE, DELETE],
    relates_to: &[
        kind::ADDRESS,
        kind::INTERFACE,
        kind::INTERNET_GATEWAY,
        kind::ROUTE_TABLE,
        kind::SUBNET,
        kind::VPC,
    ],
    link: Some(link),
    delete: Some(|aws, nat| Box::pin(delete(aws, nat))),
    ..Spec::new(KIND, |aws, which| Box::pin(read(aws, which)))
};

async fn read(aws: &Session, which: Which<'_>) -> Result<Vec<Resource>> {
    let request = aws.ec2().describe_nat_gateways().max_results(EC2_PAGE);
    let request = request.set_filter(which.filter("nat-gateway-id"));
    let listed = list!(aws, DESCRIBE, request => nat_gateways)?;
    let existing = listed
        .iter()
        .filter(|nat| !is_one_of(nat.state(), &["deleted", "failed"]));
    existing.map(|item| describe(aws, item)).collect()
}

fn describe(aws: &Session, item: &NatGateway) -> Result<Resource> {
    let mut nat = tagged(aws, KIND, item.nat_gateway_id(), item.tags())?;
    nat.record(|| settings(item));
    nat.created = time(item.create_time());
    nat.activity = Activity::Active;
    nat.set_vpc(item.vpc_id());
    nat.link_all(BlocksDeletionOf, item.subnet_id());
    let addresses = item.nat_gateway_addresses().iter();
    nat.link_all(
        BlocksDeletionOf,
        addresses.filter_map(|address| address.allocation_id()),
    );
    nat.add_detail(OWN_TABLE, item.route_table_id());
    if !is_one_of(item.connectivity_type(), &["private"]) {
        nat.flag(PUBLIC);
    }
    if is_one_of(item.state(), &["deleting"]) {
        nat.state = State::DeletingUnproven;
    }
    nat.meter("nat-gateway", 1.0);
    Ok(nat)
}

fn link(nat: &Resource, _: &Neighbours<'_>, edits: &mut Edits) {
    for table in nat.details_of(OWN_TABLE) {
        edits.link(table, PartOf, nat);
    }
}

fn settings(item: &NatGateway) -> Value {
    fields!(item =>
        vpc_id, subnet_id, connectivity_type: word, availability_mode: word,
        nat_gateway_addresses [allocation_id, public_ip, private_ip, is_primary, availability_zone],
    )
}

async fn delete(aws: &Session, nat: &Resource) -> Result<Progress> {
    send!(
        aws,
        DELETE,
        aws.ec2()
            .delete_nat_gateway()
            .nat_gateway_id(nat.id.as_str())
    )?;
    Ok(Progress::Started)
}
