use std::collections::BTreeMap;
use std::time::Duration;

use jiff::Timestamp;
use serde_json::{Value, json};

use crate::store::{Scope, World};
use crate::wire::{
    Action, Failure, Outcome, Paging, Reply, Request, Service, epoch_seconds, reply,
};
use crate::{Builder, Simulator};

const RETENTION: Duration = Duration::from_secs(90 * 24 * 3600);
const PAGING: Paging = Paging {
    size: "MaxResults",
    token: "NextToken",
    sizes: 1..=50,
    default: Some(50),
};

pub(super) const ACTIONS: &[Action] = &[Action::new("LookupEvents", "", lookup)];

/// A management event.
#[derive(Clone, Debug, Default)]
pub struct TrailEvent {
    /// When the call was made.
    pub time: Timestamp,
    /// Such as `eks.amazonaws.com`.
    pub source: String,
    /// Such as `DeleteCluster`.
    pub name: String,
    /// The caller's ARN or name.
    pub user: String,
    /// The caller's user agent.
    pub user_agent: String,
    /// The event's `requestParameters`.
    pub request: Value,
    /// The event's `responseElements`.
    pub response: Value,
    /// The code as CloudTrail writes it, such as `Client.DependencyViolation`.
    pub error_code: Option<String>,
    /// The ids that a lookup by `ResourceName` finds it under.
    pub resources: Vec<String>,
}

#[derive(Default)]
pub(crate) struct Trail {
    /// By event id. The ids are made to sort newest first.
    events: BTreeMap<Scope, BTreeMap<String, TrailEvent>>,
    delay: Duration,
}

impl Trail {
    pub fn record(&mut self, request: &Request, user: &str, outcome: &Outcome, time: Timestamp) {
        let is_ec2 = request.service == Service::Ec2;
        let response = match outcome {
            Ok(Reply::Document(_)) if is_ec2 => json!({"_return": true}),
            Ok(Reply::Document(document)) if request.service == Service::Eks => document.clone(),
            _ => Value::Null,
        };
        let event = TrailEvent {
            time,
            source: format!("{}.amazonaws.com", request.service.prefix()),
            name: request.action.name.to_owned(),
            user: user.to_owned(),
            user_agent: request.user_agent.clone(),
            request: request_parameters(request),
            response,
            error_code: outcome
                .as_ref()
                .err()
                .map(|failure| logged_code(request, failure)),
            resources: if request.service == Service::Eks {
                Vec::new()
            } else {
                request.keys.clone()
            },
        };
        self.add(&request.scope, event);
    }

    fn add(&mut self, scope: &Scope, event: TrailEvent) {
        let events = self.events.entry(scope.clone()).or_default();
        let id = format!(
            "{:016x}-{:016x}",
            i64::MAX.abs_diff(event.time.as_millisecond()),
            usize::MAX - events.len()
        );
        events.insert(id, event);
    }
}

/// CloudTrail's shapes differ from call to call.
fn request_parameters(request: &Request) -> Value {
    let keys = &request.keys;
    match request.action.name {
        "DeleteNatGateway" => json!({"DeleteNatGatewayRequest": {"NatGatewayId": keys.first()}}),
        "DeleteVpcEndpoints" => {
            let ids: Vec<Value> = (1_usize..)
                .zip(keys)
                .map(|(tag, id)| json!({"tag": tag, "content": id}))
                .collect();
            let ids = if let [only] = ids.as_slice() {
                only.clone()
            } else {
                ids.into()
            };
            json!({"DeleteVpcEndpointsRequest": {"VpcEndpointId": ids}})
        }
        "TerminateInstances" | "StopInstances" => {
            let items: Value = keys.iter().map(|id| json!({"instanceId": id})).collect();
            json!({"instancesSet": {"items": items}})
        }
        _ => {
            let own = request
                .params
                .iter()
                .filter(|(name, _)| !matches!(*name, "Action" | "Version"));
            own.map(|(name, value)| (logged_name(name), value))
                .collect()
        }
    }
}

fn logged_code(request: &Request, failure: &Failure) -> String {
    match (request.service, failure.status) {
        (Service::Ec2, 500..) => format!("Server.{}", failure.code),
        (Service::Ec2, _) => format!("Client.{}", failure.code),
        _ => failure.code.clone(),
    }
}

fn logged_name(parameter: &str) -> String {
    let mut name = if parameter == "clusterName" {
        "name"
    } else {
        parameter
    }
    .to_owned();
    name.get_mut(..1)
        .into_iter()
        .for_each(str::make_ascii_lowercase);
    name
}

fn user_name(event: &TrailEvent) -> &str {
    event.user.rsplit('/').next().unwrap_or_default()
}

fn lookup(world: &mut World, request: &Request) -> Outcome {
    let invalid = |message: &str| Failure::new("InvalidLookupAttributesException", message);
    if request.params.structures("LookupAttributes").len() > 1 {
        return Err(invalid(
            "You cannot look up events by more than one attribute",
        ));
    }
    let value = request
        .params
        .get("LookupAttributes.1.AttributeValue")
        .unwrap_or_default();
    let fits: fn(&TrailEvent, &str) -> bool = match request
        .params
        .get("LookupAttributes.1.AttributeKey")
    {
        None => |_, _| true,
        Some("EventName") => |event, value| event.name == value,
        Some("EventSource") => |event, value| event.source == value,
        Some("ResourceName") => |event, value| event.resources.iter().any(|id| id == value),
        Some("Username") => |event, value| user_name(event) == value,
        Some("ReadOnly") => |_, value| value == "false",
        Some(other) => return Err(invalid(&format!("The simulator cannot look up by {other}"))),
    };
    let bound = |name: &str| {
        request
            .params
            .get(name)
            .and_then(|seconds| seconds.parse::<f64>().ok())
    };
    let asked = bound("StartTime").unwrap_or(f64::MIN)..=bound("EndTime").unwrap_or(f64::MAX);
    if asked.is_empty() {
        return Err(Failure::new(
            "InvalidTimeRangeException",
            "The start time must precede the end time",
        ));
    }
    let now = world.timeline.now();
    let delivered = now - RETENTION..=now - world.trail.delay;
    let events = world.trail.events.get(&request.scope).into_iter().flatten();
    let events = events.filter(|(_, event)| {
        fits(event, value)
            && delivered.contains(&event.time)
            && asked.contains(&epoch_seconds(event.time))
    });
    let (page, token) = PAGING.cut(request, events, |(id, _)| id)?;
    let events: Value = page
        .into_iter()
        .map(|(id, event)| render(&request.scope, id, event))
        .collect();
    reply(json!({"Events": events, "NextToken": token}))
}

fn render(scope: &Scope, id: &str, event: &TrailEvent) -> Value {
    let mut record = json!({
        "eventVersion": "1.10",
        "eventID": id,
        "eventTime": format!("{:.0}", event.time),
        "eventSource": event.source,
        "eventName": event.name,
        "awsRegion": *scope.region,
        "recipientAccountId": *scope.account,
        "userIdentity": {"arn": event.user, "accountId": *scope.account},
        "userAgent": event.user_agent,
        "requestParameters": event.request,
        "responseElements": event.response,
        "readOnly": false,
    });
    if let Some(code) = &event.error_code {
        record["errorCode"] = code.as_str().into();
    }
    let resources: Value = event
        .resources
        .iter()
        .map(|name| json!({"ResourceName": name}))
        .collect();
    json!({
        "EventId": id,
        "EventName": event.name,
        "EventSource": event.source,
        "EventTime": event.time.as_second(),
        "Username": user_name(event),
        "ReadOnly": "false",
        "Resources": resources,
        "CloudTrailEvent": record.to_string(),
    })
}

impl Builder {
    /// Adds an event to the history of this account and region.
    pub fn trail_event(&self, event: TrailEvent) {
        self.change(|world| world.trail.add(&self.scope, event));
    }
}

impl Simulator {
    /// Hides events until they are this old. AWS takes about five minutes; the default is none.
    pub fn set_trail_delay(&self, delay: Duration) {
        self.lock().world.trail.delay = delay;
    }
}
