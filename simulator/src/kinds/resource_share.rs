//! The shares of Resource Access Manager, each with one resource.

use serde_json::{Value, json};

use crate::store::{Kind, Link, Resource, World};
use crate::wire::{Action, Outcome, Paging, Request, Service, reply};
use crate::{Builder, Simulator};

const PAGING: Paging = Paging {
    size: "maxResults",
    token: "nextToken",
    sizes: 1..=500,
    default: Some(100),
};

pub(crate) static KIND: Kind = Kind {
    name: "resource-share",
    service: Service::Ram,
    missing: "UnknownResourceException",
    actions: &[Action::new("GetResourceShareAssociations", "", list)
        .at("POST /getresourceshareassociations")],
    ..Kind::PLAIN
};

fn render(share: &Resource) -> Value {
    json!({
        "resourceShareArn": share.id,
        "resourceShareName": share.name,
        "associationType": "RESOURCE",
        "associatedEntity": share["shared"],
        "status": share.state,
    })
}

fn list(world: &mut World, request: &Request) -> Outcome {
    if request.params.get("associationType") != Some("RESOURCE") {
        return Err(request
            .service
            .invalid("only resources are associated here"));
    }
    let all = world.list(&request.scope, &KIND, PAGING.after(request)?);
    let (page, token) = PAGING.resources(request, all)?;
    let associations: Value = page.into_iter().map(render).collect();
    reply(json!({"resourceShareAssociations": associations, "nextToken": token}))
}

impl Builder {
    /// A share of a subnet or a security group with another account.
    pub fn resource_share(&self, name: &str, shared: &str) -> String {
        self.create(&KIND, |world, draft| {
            let class = match shared.starts_with("sg-") {
                true => "security-group",
                false => "subnet",
            };
            let arn = draft.scope.arn("ec2", &format!("{class}/{shared}"));
            let draft = draft.at(&format!("resource-share/{}", world.uuid()));
            let draft = draft.named(name).in_state("ASSOCIATED").with("shared", arn);
            world.insert(draft.link(Link::Named, shared))
        })
    }
}

impl Simulator {
    /// Takes the resource out of a share. RAM goes on listing the association for a while.
    pub fn end_share(&self, share: &str) {
        let world = &mut self.lock().world;
        world.edit(share).state = "DISASSOCIATED";
        world.unlink_all(share, Link::Named);
    }
}
