use serde_json::json;

use super::{address, network_interface, subnet};
use crate::store::{Kind, Link, World};
use crate::wire::{Action, By, Listing, Outcome, Request, iso, reply};
use crate::{Builder, harm};

pub(crate) static KIND: Kind = Kind {
    name: "nat-gateway",
    prefix: "nat",
    missing: "NatGatewayNotFound",
    seconds: 60,
    tombstone: Some("deleted"),
    actions: &[
        Action::new("DescribeNatGateways", "NatGatewayId", |world, request| {
            LISTING.answer(world, request)
        }),
        Action::new("DeleteNatGateway", "NatGatewayId", delete),
    ],
    ..Kind::PLAIN
};

static LISTING: Listing = Listing {
    kind: &KIND,
    set: "natGatewaySet",
    sizes: Some(5..=1000),
    extra: &[],
    filters: &[
        ("nat-gateway-id", By::Id),
        ("vpc-id", By::Link(Link::Vpc)),
        ("subnet-id", By::Link(Link::Subnet)),
        ("state", By::Path("state")),
    ],
    render: |world, gateway| {
        json!({
            "natGatewayId": gateway.id,
            "state": gateway.state,
            "vpcId": gateway.linked(Link::Vpc),
            "subnetId": gateway.linked(Link::Subnet),
            "connectivityType": "public",
            "availabilityMode": "zonal",
            "natGatewayAddressSet": [gateway["address"]],
            "createTime": iso(gateway.created),
            "deleteTime": world.deletions.get(&gateway.id).map(|deletion| iso(deletion.started)),
            "tagSet": gateway.tag_set(),
        })
    },
};

fn delete(world: &mut World, request: &Request) -> Outcome {
    let gateway = world.target(request, &KIND)?;
    if gateway.state == "available" {
        harm::record_lost_gateway(world, request, &gateway.id);
    }
    world.delete_slowly(&gateway.id, "deleting");
    reply(json!({"natGatewayId": gateway.id}))
}

impl Builder {
    /// A public NAT gateway with its interface, which holds `address`.
    pub fn nat_gateway(&self, subnet: &str, address: &str) -> String {
        self.create(&KIND, |world, draft| {
            let description = format!("Interface for NAT Gateway {}", draft.id);
            let interface = network_interface::of_service(
                world,
                subnet,
                "nat_gateway",
                "amazon-aws",
                &description,
            );
            let interface = world.insert(interface.link(Link::Parent, &draft.id));
            world.link(address, Link::Host, &interface);
            let held = json!({
                "allocationId": address,
                "associationId": address::association_id(&world[address]),
                "networkInterfaceId": interface,
                "publicIp": world[address]["ip"],
                "privateIp": world[&interface]["ip"],
                "isPrimary": true,
            });
            let vpc = subnet::vpc_of(world, subnet);
            world.insert(
                draft
                    .link(Link::Vpc, &vpc)
                    .link(Link::Subnet, subnet)
                    .with("address", held),
            )
        })
    }
}
