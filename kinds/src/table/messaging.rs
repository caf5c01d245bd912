//! SQS, SNS and EventBridge.

use unmoor_core::{AccountId, Target};

use crate::code::Code::{self, Is, Says};
use crate::owners::Manages::{One, Part};
use crate::owners::{ack, community, upjet};
use crate::partition::partition_of;
use crate::row::{AwsKind, Id, Listed, Naming};

/// SQS queues.
pub const QUEUE: &AwsKind = &AwsKind {
    listed: Listed::OnDemand("sqs"),
    naming: Naming::LastSegment,
    by_part_arn: queue_at,
    data: "queues",
    gone: &[
        Is("QueueDoesNotExist"),
        Is("AWS.SimpleQueueService.NonExistentQueue"),
    ],
    id_field: "queueARN",
    name_fields: &["queueName"],
    owners: &[
        upjet(
            "sqs",
            &[
                One("Queue"),
                Part("QueuePolicy", "queueUrl"),
                Part("QueueRedriveAllowPolicy", "queueUrl"),
                Part("QueueRedrivePolicy", "queueUrl"),
            ],
        ),
        community("sqs", &[One("Queue")]),
        ack("sqs", &[One("Queue")]),
    ],
    ..AwsKind::new(
        "sqs:queue",
        Id::Words("sqs", "", 1),
        "SQS queue, with its policies; holds data unless it is empty",
    )
};

/// The queue with this URL. One whose host does not give the region tells only the name.
fn queue_at(url: &str) -> Option<Target> {
    let (host, path) = url.split_once("://")?.1.split_once('/')?;
    let (account, name) = path.split_once('/')?;
    let account = AccountId::parse(account)?;
    match host.split('.').collect::<Vec<_>>()[..] {
        ["sqs", region, "amazonaws", ..] => {
            let partition = partition_of(region);
            QUEUE.by_id(
                &format!("arn:{partition}:sqs:{region}:{account}:{name}"),
                None,
            )
        }
        _ => Some(QUEUE.by_name(name)),
    }
}

/// The first code is also that of any bare 404, so it needs its words.
const NOT_IN_SNS: &[Code] = &[
    Says("NotFound", "does not exist"),
    Says("NotFound", "not found"),
    Is("ResourceNotFound"),
];

/// SNS topics.
pub const TOPIC: &AwsKind = &AwsKind {
    listed: Listed::OnDemand("sns"),
    naming: Naming::LastSegment,
    gone: NOT_IN_SNS,
    busy: &[Is("ConcurrentAccess")],
    needs_mark: true,
    owners: &[
        upjet("sns", &[One("Topic"), Part("TopicPolicy", "arn")]),
        community("sns", &[One("Topic")]),
        ack("sns", &[One("Topic")]),
    ],
    ..AwsKind::new(
        "sns:topic",
        Id::Words("sns", "", 1),
        "SNS topic, with its policy",
    )
};

/// Subscriptions to SNS topics. AWS deletes them with their topic, whoever made them.
pub const SUBSCRIPTION: &AwsKind = &AwsKind {
    listed: Listed::OnDemand("sns"),
    gone: NOT_IN_SNS,
    owners: &[
        upjet("sns", &[One("TopicSubscription")]),
        community("sns", &[One("Subscription")]),
        ack("sns", &[One("Subscription")]),
    ],
    ..AwsKind::new(
        "sns:subscription",
        Id::Words("sns", "", 2),
        "Confirmed subscription to an SNS topic",
    )
};

/// EventBridge rules.
pub const RULE: &AwsKind = &AwsKind {
    listed: Listed::OnDemand("events"),
    naming: Naming::OnBus,
    gone: &[Is("ResourceNotFoundException")],
    in_use: &[Says("ValidationException", "has targets")],
    busy: &[Is("ConcurrentModificationException")],
    needs_mark: true,
    owners: &[
        upjet("cloudwatchevents", &[One("Rule"), Part("Target", "rule")]),
        ack("eventbridge", &[One("Rule")]),
    ],
    ..AwsKind::new(
        "events:rule",
        Id::Arn("events", &["rule/"]),
        "EventBridge rule, with its targets",
    )
};
