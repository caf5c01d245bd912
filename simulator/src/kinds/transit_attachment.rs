use serde_json::json;

use super::network_interface;
use crate::store::{Kind, Link, World};
use crate::wire::{Action, By, Failure, Listing, Outcome, Request, iso, reply};
use crate::{Builder, harm};

pub(crate) static KIND: Kind = Kind {
    name: "transit-gateway-attachment",
    prefix: "tgw-attach",
    missing: "InvalidTransitGatewayAttachmentID.NotFound",
    seconds: 90,
    tombstone: Some("deleted"),
    actions: &[
        Action::new(
            "DescribeTransitGatewayAttachments",
            "TransitGatewayAttachmentIds",
            |world, request| OF_ANY_TYPE.answer(world, request),
        ),
        Action::new(
            "DescribeTransitGatewayVpcAttachments",
            "TransitGatewayAttachmentIds",
            |world, request| LISTING.answer(world, request),
        ),
        Action::new(
            "DeleteTransitGatewayVpcAttachment",
            "TransitGatewayAttachmentId",
            delete,
        ),
    ],
    ..Kind::PLAIN
};

static LISTING: Listing = Listing {
    kind: &KIND,
    set: "transitGatewayVpcAttachments",
    sizes: Some(5..=1000),
    extra: &[],
    filters: &[
        ("transit-gateway-attachment-id", By::Id),
        ("vpc-id", By::Link(Link::Vpc)),
        ("transit-gateway-id", By::Path("transitGatewayId")),
        ("state", By::Path("state")),
    ],
    render: |_, attachment| {
        json!({
            "transitGatewayAttachmentId": attachment.id,
            "transitGatewayId": attachment["gateway"],
            "state": attachment.state,
            "vpcId": attachment.linked(Link::Vpc),
            "vpcOwnerId": *attachment.scope.account,
            "subnetIds": attachment.link_list(Link::Subnet),
            "creationTime": iso(attachment.created),
            "tagSet": attachment.tag_set(),
        })
    },
};

/// AWS also lists the attachments of VPNs and peerings here, which the simulator does not have.
static OF_ANY_TYPE: Listing = Listing {
    kind: &KIND,
    set: "transitGatewayAttachments",
    sizes: Some(5..=1000),
    extra: &[],
    filters: &[
        ("transit-gateway-attachment-id", By::Id),
        ("resource-id", By::Link(Link::Vpc)),
        ("transit-gateway-id", By::Path("transitGatewayId")),
        ("state", By::Path("state")),
    ],
    render: |_, attachment| {
        json!({
            "transitGatewayAttachmentId": attachment.id,
            "transitGatewayId": attachment["gateway"],
            "state": attachment.state,
            "resourceType": "vpc",
            "resourceId": attachment.linked(Link::Vpc),
            "resourceOwnerId": *attachment.scope.account,
            "creationTime": iso(attachment.created),
            "tagSet": attachment.tag_set(),
        })
    },
};

fn delete(world: &mut World, request: &Request) -> Outcome {
    let attachment = world.target(request, &KIND)?;
    if attachment.gone {
        return Err(Failure::missing(&KIND, &attachment.id));
    }
    if attachment.state != "available" {
        return Err(Failure::new(
            "IncorrectState",
            format!("{} is in invalid state {}", attachment.id, attachment.state),
        ));
    }
    harm::record_lost_gateway(world, request, &attachment.id);
    world.delete_slowly(&attachment.id, "deleting");
    reply(json!({"transitGatewayVpcAttachment": (LISTING.render)(world, &world[&attachment.id])}))
}

impl Builder {
    /// A transit gateway's attachment to a VPC, with an interface in each subnet.
    pub fn transit_attachment(&self, vpc: &str, subnets: &[&str]) -> String {
        self.create(&KIND, |world, draft| {
            let description = format!(
                "Network Interface for Transit Gateway Attachment {}",
                draft.id
            );
            for subnet in subnets {
                let interface = network_interface::of_service(
                    world,
                    subnet,
                    "transit_gateway",
                    "amazon-aws",
                    &description,
                );
                world.insert(interface.link(Link::Parent, &draft.id));
            }
            let gateway = format!("tgw-{}", world.hex(17));
            world.insert(
                draft
                    .link(Link::Vpc, vpc)
                    .link_all(Link::Subnet, subnets)
                    .with("gateway", gateway),
            )
        })
    }
}
