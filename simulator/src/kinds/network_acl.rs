use serde_json::{Value, json};

use super::acl_association;
use crate::Builder;
use crate::store::{Kind, Link, World};
use crate::wire::{Action, By, Failure, Listing, Outcome, Request, done};

pub(crate) static KIND: Kind = Kind {
    name: "network-acl",
    prefix: "acl",
    missing: "InvalidNetworkAclID.NotFound",
    actions: &[
        Action::new("DescribeNetworkAcls", "NetworkAclId", |world, request| {
            LISTING.answer(world, request)
        }),
        Action::new("DeleteNetworkAcl", "NetworkAclId", delete),
    ],
    ..Kind::PLAIN
};

static LISTING: Listing = Listing {
    kind: &KIND,
    set: "networkAclSet",
    sizes: Some(5..=1000),
    extra: &[],
    filters: &[
        ("network-acl-id", By::Id),
        ("vpc-id", By::Link(Link::Vpc)),
        ("default", By::Path("default")),
        ("owner-id", By::Path("ownerId")),
        ("association.subnet-id", By::Path("associationSet.subnetId")),
        (
            "association.association-id",
            By::Path("associationSet.networkAclAssociationId"),
        ),
    ],
    render: |world, acl| {
        let associations = world
            .users(&acl.id, Link::Parent, &acl_association::KIND)
            .map(|each| {
                json!({
                    "networkAclAssociationId": each.id,
                    "networkAclId": acl.id,
                    "subnetId": each.linked(Link::Subnet),
                })
            });
        json!({
            "networkAclId": acl.id,
            "vpcId": acl.linked(Link::Vpc),
            "default": acl.linked(Link::Parent).is_some(),
            "ownerId": *acl.scope.account,
            "associationSet": associations.collect::<Value>(),
            "tagSet": acl.tag_set(),
        })
    },
};

fn delete(world: &mut World, request: &Request) -> Outcome {
    let acl = world.target(request, &KIND)?;
    if acl.linked(Link::Parent).is_some() {
        return Err(Failure::refusal(
            "InvalidParameterValue",
            format!("cannot delete default network ACL {}", acl.id),
        ));
    }
    if world.is_used(&acl.id, Link::Parent, &acl_association::KIND) {
        return Err(Failure::dependency(&acl.id));
    }
    world.end(&acl.id);
    done()
}

pub(super) fn create_default(world: &mut World, vpc: &str) {
    let draft = world.draft(&KIND, &world[vpc].scope.clone());
    world.insert(draft.link(Link::Vpc, vpc).link(Link::Parent, vpc));
}

impl Builder {
    /// A network ACL that takes these subnets over.
    pub fn network_acl(&self, vpc: &str, subnets: &[&str]) -> String {
        self.create(&KIND, |world, draft| {
            let acl = world.insert(draft.link(Link::Vpc, vpc));
            for subnet in subnets {
                acl_association::create(world, &acl, subnet);
            }
            acl
        })
    }
}
