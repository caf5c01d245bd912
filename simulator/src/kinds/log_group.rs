use serde_json::{Value, json};

use super::cluster;
use crate::store::{Kind, Resource, World};
use crate::wire::{Action, Failure, Outcome, Paging, Request, Service, done, reply};
use crate::{Builder, harm};

const PAGING: Paging = Paging {
    size: "limit",
    token: "nextToken",
    sizes: 1..=50,
    default: Some(50),
};
const STORED_BYTES: u64 = 1 << 30;

pub(crate) static KIND: Kind = Kind {
    name: "log-group",
    service: Service::Logs,
    missing: "ResourceNotFoundException",
    actions: &[
        Action::new("DescribeLogGroups", "", describe),
        Action::new("ListTagsForResource", "resourceArn", list_tags),
        Action::new("DeleteLogGroup", "logGroupName", delete),
    ],
    ..Kind::PLAIN
};

fn describe(world: &mut World, request: &Request) -> Outcome {
    request.accept_only(&["limit", "nextToken", "logGroupNamePrefix"])?;
    let prefix = request.params.get("logGroupNamePrefix").unwrap_or_default();
    let all = world
        .list(&request.scope, &KIND, PAGING.after(request)?)
        .filter(|group| group.name.starts_with(prefix));
    let (page, token) = PAGING.resources(request, all)?;
    let render = |group: &Resource| {
        json!({
            "logGroupName": group.name,
            "logGroupArn": group.id,
            "arn": format!("{}:*", group.id),
            "creationTime": group.created.as_millisecond(),
            "kmsKeyId": super::key::of(group),
            "storedBytes": STORED_BYTES,
            "deletionProtectionEnabled": group.flag("protected"),
        })
    };
    reply(json!({"logGroups": page.into_iter().map(render).collect::<Value>(), "nextToken": token}))
}

fn list_tags(world: &mut World, request: &Request) -> Outcome {
    if request.key()?.ends_with(":*") {
        return Err(Failure::new("ValidationException", "Invalid resourceArn"));
    }
    reply(json!({"tags": world.target(request, &KIND)?.tags}))
}

/// A cluster that still exists makes its log group again, without the tags.
fn delete(world: &mut World, request: &Request) -> Outcome {
    let group = world.target(request, &KIND)?;
    if group.flag("protected") {
        return Err(Failure::new(
            "ValidationException",
            "Cannot delete a log group with deletion protection enabled",
        ));
    }
    world.end(&group.id);
    let cluster_name = group
        .name
        .strip_prefix("/aws/eks/")
        .and_then(|rest| rest.strip_suffix("/cluster"));
    let writer = harm::first(
        cluster_name
            .and_then(|name| world.lookup(&group.scope, &cluster::KIND, name))
            .into_iter(),
    );
    if writer.is_some() {
        let again = world.draft(&KIND, &group.scope);
        world.insert(called(again, &group.name));
    }
    harm::record(
        world,
        request,
        &group.id,
        writer,
        "loses its logs and makes the group again",
    );
    done()
}

fn called(draft: Resource, name: &str) -> Resource {
    draft.at(&format!("log-group:{name}")).named(name)
}

impl Builder {
    /// A log group that holds one GiB. Its ARN has no `:*` at the end.
    pub fn log_group(&self, name: &str) -> String {
        self.add(&KIND, |draft| called(draft, name))
    }
}
