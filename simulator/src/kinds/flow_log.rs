use serde_json::json;

use crate::Builder;
use crate::store::{Kind, Link, World};
use crate::wire::{Action, By, Listing, Outcome, Reply, Request, iso, reply};

pub(crate) static KIND: Kind = Kind {
    name: "vpc-flow-log",
    prefix: "fl",
    missing: "InvalidFlowLogId.NotFound",
    actions: &[
        Action::new("DescribeFlowLogs", "FlowLogId", |world, request| {
            LISTING.answer(world, request)
        }),
        Action::new("DeleteFlowLogs", "FlowLogId", delete),
    ],
    ..Kind::PLAIN
};

static LISTING: Listing = Listing {
    kind: &KIND,
    set: "flowLogSet",
    sizes: Some(1..=1000),
    extra: &[],
    filters: &[("flow-log-id", By::Id)],
    render: |_, log| {
        let destination = match log.text("group") {
            bucket if bucket.contains(":s3:::") => format!("{bucket}/flows/"),
            group => format!("{group}:*"),
        };
        json!({
            "flowLogId": log.id,
            "resourceId": log.linked(Link::Target),
            "deliverLogsPermissionArn": log["role"],
            "logDestination": destination,
            "creationTime": iso(log.created),
            "tagSet": log.tag_set(),
        })
    },
};

fn delete(world: &mut World, request: &Request) -> Outcome {
    match world.target(request, &KIND) {
        Ok(log) => {
            world.end(&log.id);
            reply(json!({"unsuccessful": []}))
        }
        Err(failure) => {
            let error = json!({"code": failure.code, "message": failure.message});
            Ok(Reply::Partial(
                json!({"unsuccessful": [{"error": error}]}),
                failure,
            ))
        }
    }
}

impl Builder {
    /// A flow log, which writes into a log group or a bucket in this role.
    pub fn flow_log(&self, watched: &str, role: &str, group: &str) -> String {
        self.add(&KIND, |draft| {
            let draft = draft.with("role", role).with("group", group);
            draft
                .link(Link::Target, watched)
                .link_all(Link::Named, [role, group])
        })
    }
}
