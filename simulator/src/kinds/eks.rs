//! What the children of an EKS cluster have in common. Each is named `cluster/child`.

use serde_json::{Value, json};

use super::cluster;
use crate::store::{Kind, Link, Resource, World};
use crate::wire::{Failure, Outcome, Paging, Request, Service, epoch_seconds, reply};

pub(super) const PAGING: Paging = Paging {
    size: "maxResults",
    token: "nextToken",
    sizes: 1..=100,
    default: Some(100),
};

pub(super) const PLAIN: Kind = Kind {
    service: Service::Eks,
    missing: "ResourceNotFoundException",
    ..Kind::PLAIN
};

pub(super) fn in_use(message: impl Into<String>) -> Failure {
    Failure::refusal("ResourceInUseException", message).status(409)
}

pub(super) fn own_name(child: &Resource) -> Value {
    child["name"].clone()
}

/// Lists a cluster's children of one kind under `field`.
pub(super) fn list(
    world: &World,
    request: &Request,
    kind: &Kind,
    field: &str,
    item: fn(&Resource) -> Value,
) -> Outcome {
    let cluster = world.find(request, &cluster::KIND, request.key()?)?;
    let (page, token) = PAGING.resources(request, world.users(&cluster.id, Link::Parent, kind))?;
    reply(json!({field: page.into_iter().map(item).collect::<Value>(), "nextToken": token}))
}

/// Adds the fields that every child has to its own.
pub(super) fn render(child: &Resource, mut own: Value) -> Value {
    own["clusterName"] = child["cluster"].clone();
    own["status"] = child.state.into();
    own["createdAt"] = epoch_seconds(child.created).into();
    own["tags"] = json!(child.tags);
    own
}

/// Makes the draft an active child of the cluster. Its ARN has the type `arn_type`.
pub(super) fn child(
    world: &mut World,
    draft: Resource,
    cluster: &str,
    arn_type: &str,
    name: &str,
) -> Resource {
    let cluster_name = world[cluster].name.clone();
    draft
        .at(&format!(
            "{arn_type}/{cluster_name}/{name}/{}",
            world.uuid()
        ))
        .named(format!("{cluster_name}/{name}"))
        .in_state("ACTIVE")
        .link(Link::Parent, cluster)
        .with("cluster", cluster_name)
        .with("name", name)
}
