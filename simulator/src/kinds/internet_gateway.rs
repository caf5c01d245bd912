use serde_json::{Value, json};

use super::{network_interface, vpc};
use crate::store::{Kind, Link, World};
use crate::wire::{Action, By, Failure, Listing, Outcome, Request, done};
use crate::{Builder, harm};

pub(crate) static KIND: Kind = Kind {
    name: "internet-gateway",
    prefix: "igw",
    missing: "InvalidInternetGatewayID.NotFound",
    actions: &[
        Action::new(
            "DescribeInternetGateways",
            "InternetGatewayId",
            |world, request| LISTING.answer(world, request),
        ),
        Action::new("DetachInternetGateway", "InternetGatewayId", detach),
        Action::new("DeleteInternetGateway", "InternetGatewayId", delete),
    ],
    ..Kind::PLAIN
};

static LISTING: Listing = Listing {
    kind: &KIND,
    set: "internetGatewaySet",
    sizes: Some(5..=1000),
    extra: &[],
    filters: &[
        ("internet-gateway-id", By::Id),
        ("attachment.vpc-id", By::Link(Link::Vpc)),
        ("owner-id", By::Path("ownerId")),
    ],
    render: |_, gateway| {
        let attachments: Value = gateway
            .links(Link::Vpc)
            .map(|vpc| json!({"vpcId": vpc, "state": "available"}))
            .collect();
        json!({
            "internetGatewayId": gateway.id,
            "attachmentSet": attachments,
            "ownerId": *gateway.scope.account,
            "tagSet": gateway.tag_set(),
        })
    },
};

fn detach(world: &mut World, request: &Request) -> Outcome {
    let gateway = world.target(request, &KIND)?;
    let vpc = request.required("VpcId")?;
    world.find(request, &vpc::KIND, vpc)?;
    if gateway.linked(Link::Vpc) != Some(vpc) {
        return Err(Failure::new(
            "Gateway.NotAttached",
            format!("{} is not attached to {vpc}", gateway.id),
        ));
    }
    if world
        .users(vpc, Link::Vpc, &network_interface::KIND)
        .any(|each| network_interface::public_ip(world, each).is_some())
    {
        return Err(Failure::refusal(
            "DependencyViolation",
            format!("Network {vpc} has some mapped public address(es)."),
        ));
    }
    harm::record_lost_gateway(world, request, &gateway.id);
    world.unlink(&gateway.id, Link::Vpc, vpc);
    done()
}

fn delete(world: &mut World, request: &Request) -> Outcome {
    let gateway = world.target(request, &KIND)?;
    if gateway.linked(Link::Vpc).is_some() {
        return Err(Failure::dependency(&gateway.id));
    }
    world.end(&gateway.id);
    done()
}

impl Builder {
    /// An internet gateway, attached to `vpc` if there is one.
    pub fn internet_gateway(&self, vpc: Option<&str>) -> String {
        self.add(&KIND, |draft| draft.link_all(Link::Vpc, vpc))
    }
}
