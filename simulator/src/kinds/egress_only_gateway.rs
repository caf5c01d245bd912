use serde_json::json;

use crate::store::{Kind, Link, World};
use crate::wire::{Action, Listing, Outcome, Request, reply};
use crate::{Builder, harm};

const KEY: &str = "EgressOnlyInternetGatewayId";

pub(crate) static KIND: Kind = Kind {
    name: "egress-only-gateway",
    prefix: "eigw",
    missing: "InvalidGatewayID.NotFound",
    actions: &[
        Action::new(
            "DescribeEgressOnlyInternetGateways",
            KEY,
            |world, request| LISTING.answer(world, request),
        ),
        Action::new("DeleteEgressOnlyInternetGateway", KEY, delete),
    ],
    ..Kind::PLAIN
};

static LISTING: Listing = Listing {
    kind: &KIND,
    set: "egressOnlyInternetGatewaySet",
    sizes: Some(5..=255),
    extra: &[],
    filters: &[],
    render: |_, gateway| {
        json!({
            "egressOnlyInternetGatewayId": gateway.id,
            "attachmentSet": [{"vpcId": gateway.linked(Link::Vpc), "state": "attached"}],
            "tagSet": gateway.tag_set(),
        })
    },
};

fn delete(world: &mut World, request: &Request) -> Outcome {
    let gateway = world.target(request, &KIND)?;
    harm::record_lost_gateway(world, request, &gateway.id);
    world.end(&gateway.id);
    reply(json!({"returnCode": true}))
}

impl Builder {
    /// An egress-only internet gateway.
    pub fn egress_only_gateway(&self, vpc: &str) -> String {
        self.add(&KIND, |draft| draft.link(Link::Vpc, vpc))
    }
}
