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
    actions: &[
        Action::new("DescribeListeners", "LoadBalancerArn", describe),
        Action::new("DescribeRules", "ListenerArn", describe_rules),
    ],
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

/// The default rule, after the one that [`Builder::header_rule`] adds.
fn describe_rules(world: &mut World, request: &Request) -> Outcome {
    let listener = world.target(request, &KIND)?;
    let actions = json!([{"Type": "forward", "TargetGroupArn": listener.linked(Link::Target)}]);
    let own = listener["header"].as_object().map(|header| {
        let conditions = json!([{"Field": "http-header", "HttpHeaderConfig": header}]);
        json!({"Priority": "1", "IsDefault": false, "Conditions": conditions, "Actions": actions})
    });
    let default = json!({"Priority": "default", "IsDefault": true, "Actions": actions});
    reply(json!({"Rules": own.into_iter().chain([default]).collect::<Value>()}))
}

impl Builder {
    /// Gives a listener a rule for requests whose header has this value.
    pub fn header_rule(&self, listener: &str, name: &str, value: &str) {
        let header = json!({"HttpHeaderName": name, "Values": [value]});
        self.change(|world| world.set(listener, "header", header));
    }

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
