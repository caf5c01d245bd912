use serde_json::json;

use super::{acl_association, network_acl, network_interface};
use crate::Builder;
use crate::store::{Kind, Link, World};
use crate::wire::{Action, By, Failure, Listing, Outcome, Request, done};

pub(crate) static KIND: Kind = Kind {
    name: "subnet",
    prefix: "subnet",
    missing: "InvalidSubnetID.NotFound",
    actions: &[
        Action::new("DescribeSubnets", "SubnetId", |world, request| {
            LISTING.answer(world, request)
        }),
        Action::new("DeleteSubnet", "SubnetId", delete),
    ],
    ..Kind::PLAIN
};

static LISTING: Listing = Listing {
    kind: &KIND,
    set: "subnetSet",
    sizes: Some(5..=1000),
    extra: &[],
    filters: &[
        ("subnet-id", By::Id),
        ("vpc-id", By::Link(Link::Vpc)),
        ("availability-zone", By::Path("availabilityZone")),
        ("owner-id", By::Path("ownerId")),
        ("state", By::Path("state")),
    ],
    render: |world, subnet| {
        json!({
            "subnetId": subnet.id,
            "subnetArn": subnet.scope.arn("ec2", &format!("subnet/{}", subnet.id)),
            "vpcId": subnet.linked(Link::Vpc),
            "state": subnet.state,
            "cidrBlock": format!("{}.0/24", subnet.text("network")),
            "availabilityZone": subnet["zone"],
            "defaultForAz": world.follow(subnet, Link::Vpc).is_some_and(|vpc| vpc.flag("default")),
            "ownerId": *subnet.scope.account,
            "tagSet": subnet.tag_set(),
        })
    },
};

fn delete(world: &mut World, request: &Request) -> Outcome {
    let subnet = world.target(request, &KIND)?;
    if world.is_used(&subnet.id, Link::Subnet, &network_interface::KIND) {
        return Err(Failure::dependency(&subnet.id));
    }
    world.end(&subnet.id);
    done()
}

pub(crate) fn vpc_of(world: &World, subnet: &str) -> String {
    world[subnet]
        .linked(Link::Vpc)
        .unwrap_or_default()
        .to_owned()
}

impl Builder {
    /// A subnet under the VPC's default ACL. A VPC's subnets alternate between two zones.
    pub fn subnet(&self, vpc: &str) -> String {
        self.create(&KIND, |world, draft| {
            let number = world[vpc]["subnets"].as_u64().unwrap_or_default();
            world.set(vpc, "subnets", number + 1);
            let zone = format!(
                "{}{}",
                draft.scope.region,
                if number.is_multiple_of(2) { 'a' } else { 'b' }
            );
            let network = format!("10.0.{}", number % 256);
            let subnet = world.insert(
                draft
                    .link(Link::Vpc, vpc)
                    .with("zone", zone)
                    .with("network", network),
            );
            for acl in world.user_ids(vpc, Link::Parent, &network_acl::KIND) {
                acl_association::create(world, &acl, &subnet);
            }
            subnet
        })
    }
}
