use serde_json::json;

use super::network_acl;
use crate::harm;
use crate::store::{Kind, Link, World};
use crate::wire::{Action, Outcome, Request, reply};

pub(crate) static KIND: Kind = Kind {
    name: "network-acl-association",
    prefix: "aclassoc",
    missing: "InvalidAssociationID.NotFound",
    detail: true,
    actions: &[Action::new(
        "ReplaceNetworkAclAssociation",
        "AssociationId",
        replace,
    )],
    ..Kind::PLAIN
};

fn replace(world: &mut World, request: &Request) -> Outcome {
    let association = world.target(request, &KIND)?;
    let acl = world
        .find(
            request,
            &network_acl::KIND,
            request.required("NetworkAclId")?,
        )?
        .clone();
    let subnet = association.linked(Link::Subnet).unwrap_or_default();
    if world
        .get(subnet)
        .and_then(|subnet| subnet.linked(Link::Vpc))
        != acl.linked(Link::Vpc)
    {
        return Err(request.service.invalid(format!(
            "{} and {subnet} belong to different networks",
            acl.id
        )));
    }
    let victim = harm::in_subnet(world, subnet);
    harm::record(
        world,
        request,
        subnet,
        victim,
        "has its network ACL replaced while it runs",
    );
    reply(json!({"newAssociationId": create(world, &acl.id, subnet)}))
}

/// Moves the subnet to the ACL.
pub(super) fn create(world: &mut World, acl: &str, subnet: &str) -> String {
    for former in world.user_ids(subnet, Link::Subnet, &KIND) {
        world.end(&former);
    }
    let draft = world.draft(&KIND, &world[acl].scope.clone());
    world.insert(
        draft
            .link(Link::Parent, acl)
            .link(Link::Parent, subnet)
            .link(Link::Subnet, subnet),
    )
}
