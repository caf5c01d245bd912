use serde_json::{Value, json};

use super::eks;
use crate::Builder;
use crate::store::{Kind, Link, Resource, World};
use crate::wire::{Action, Outcome, Request, epoch_seconds, reply};

const KEY: &str = "clusterName/capabilityName";

pub(crate) static KIND: Kind = Kind {
    name: "eks-capability",
    seconds: 300,
    actions: &[
        Action::new("ListCapabilities", "clusterName", |world, request| {
            eks::list(world, request, &KIND, "capabilities", summary)
        })
        .at("GET /clusters/{clusterName}/capabilities"),
        Action::new("DescribeCapability", KEY, describe)
            .at("GET /clusters/{clusterName}/capabilities/{capabilityName}"),
        Action::new("DeleteCapability", KEY, delete)
            .at("DELETE /clusters/{clusterName}/capabilities/{capabilityName}"),
    ],
    ..eks::PLAIN
};

fn summary(capability: &Resource) -> Value {
    json!({
        "capabilityName": capability["name"],
        "arn": capability.id,
        "type": "ACK",
        "status": capability.state,
        "createdAt": epoch_seconds(capability.created),
    })
}

fn describe(world: &mut World, request: &Request) -> Outcome {
    let capability = world.target(request, &KIND)?;
    let mut own = summary(&capability);
    own["roleArn"] = capability.linked(Link::Role).into();
    reply(json!({"capability": eks::render(&capability, own)}))
}

fn delete(world: &mut World, request: &Request) -> Outcome {
    let capability = world.target(request, &KIND)?;
    world.delete_slowly(&capability.id, "DELETING");
    describe(world, request)
}

impl Builder {
    /// An EKS capability.
    pub fn capability(&self, cluster: &str, name: &str, role: &str) -> String {
        self.create(&KIND, |world, draft| {
            let capability = eks::child(world, draft, cluster, "capability", name);
            world.insert(capability.link(Link::Role, role))
        })
    }
}
