use serde_json::{Value, json};

use crate::Builder;
use crate::store::{Kind, Link, Resource, World};
use crate::wire::{Action, Outcome, Paging, Request, Service, reply};

const PAGING: Paging = Paging {
    size: "MaxRecords",
    token: "NextToken",
    sizes: 1..=100,
    default: Some(50),
};

pub(crate) static KIND: Kind = Kind {
    name: "alarm",
    service: Service::CloudWatch,
    missing: "ResourceNotFound",
    actions: &[Action::new("DescribeAlarms", "", describe)],
    ..Kind::PLAIN
};

/// Only metric alarms are listed unless the others are asked for.
fn describe(world: &mut World, request: &Request) -> Outcome {
    request.accept_only(&["AlarmTypes", "MaxRecords", "NextToken"])?;
    let mut types = request.params.list("AlarmTypes");
    types.extend(types.is_empty().then_some("MetricAlarm"));
    let all = world.list(&request.scope, &KIND, "");
    let (page, token) =
        PAGING.resources(request, all.filter(|it| types.contains(&it.text("type"))))?;
    let render = |it: &&Resource| json!({"AlarmArn": it.id, "AlarmName": it.name, "AlarmActions": it.link_list(Link::Named)});
    let of = |class: &str| {
        page.iter()
            .filter(|it| it.text("type") == class)
            .map(render)
            .collect::<Value>()
    };
    reply(
        json!({"MetricAlarms": of("MetricAlarm"), "CompositeAlarms": of("CompositeAlarm"), "NextToken": token}),
    )
}

impl Builder {
    /// A `MetricAlarm` or `CompositeAlarm` that notifies a topic or invokes a function.
    pub fn alarm(&self, class: &str, name: &str, action: &str) -> String {
        self.add(&KIND, |draft| {
            let alarm = draft.at(&format!("alarm:{name}")).named(name);
            alarm.with("type", class).link(Link::Named, action)
        })
    }
}
