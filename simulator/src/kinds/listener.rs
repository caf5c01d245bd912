use serde_json::{Value, json};

use super::{elb, load_balancer};
use crate::Builder;
use crate::store::{Kind, Link, Resource, World};
use crate::wire::{Action, Outcome, Request, Service, reply};

pub(crate) static KIND: Kind = Kind {
    name: "listener",
    service: Service::ElbV2,
    missing: "ListenerNotFound",
    detail: true,
    actions: &[Action::new(
        "DescribeListeners",
        "LoadBalancerArn",
        describe,
    )],
    ..Kind::PLAIN
};

fn describe(world: &mut World, request: &Request) -> Outcome {
    let balancer = world.target(request, &load_balancer::KIND)?;
    let (page, marker) =
        elb::PAGING.resources(request, world.users(&balancer.id, Link::Parent, &KIND))?;
    let render = |listener: &Resource| {
        json!({
            "ListenerArn": listener.id,
            "LoadBalancerArn": balancer.id,
            "Port": 80,
            "DefaultActions": [{"Type": "forward", "TargetGroupArn": listener.linked(Link::Target)}],
        })
    };
    reply(
        json!({"Listeners": page.into_iter().map(render).collect::<Value>(), "NextMarker": marker}),
    )
}

impl Builder {
    /// A listener that forwards to a target group.
    pub fn listener(&self, balancer: &str, target_group: &str) -> String {
        self.create(&KIND, |world, mut draft| {
            draft.id = format!(
                "{}/{}",
                balancer.replace(":loadbalancer/", ":listener/"),
                world.hex(16)
            );
            world.insert(
                draft
                    .link(Link::Parent, balancer)
                    .link(Link::Target, target_group),
            )
        })
    }
}
