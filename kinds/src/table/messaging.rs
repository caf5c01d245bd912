//! SQS, SNS and EventBridge.

use unmoor_core::{AccountId, Target};

use super::notes::{BOTH_ENDS, MESSAGE_TARGET, NAMED_BY_CODE};
use crate::error_code::ErrorCode::{self, Is, Says};
use crate::external_name::ExternalName;
use crate::owners::Manages::{One, Part};
use crate::owners::{ack, community, upjet};
use crate::partition::partition_of;
use crate::row::{AwsKind, Id, Listed, Naming};
use crate::use_metrics::{QUEUE_USE, TOPIC_USE};

/// SQS queues.
pub const QUEUE: &AwsKind = &AwsKind {
    use_metrics: QUEUE_USE,
    external_name: Some(|queue| url_of(queue.id.as_str()).as_deref().map(ExternalName::new)),
    listed: Listed::OnDemand("sqs"),
    naming: Naming::LastSegment,
    by_other_form: queue_at,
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
    notes: &[
        "It is data if it has messages, including those that are delayed or in flight, which is \
         read again just before the call. **Nothing is left of them.** A later queue of the same \
         name is told by its time of creation.",
        MESSAGE_TARGET,
        NAMED_BY_CODE,
    ],
    ..AwsKind::new(
        "sqs:queue",
        Id::Words("sqs", "", 1),
        "SQS queue, with its policies; holds data unless it is empty",
    )
};

/// The URL of the queue with this ARN, in the partitions whose domain is known.
fn url_of(queue: &str) -> Option<String> {
    let arn = unmoor_core::Arn::parse(queue)?;
    let domain = match partition_of(arn.region) {
        "aws" | "aws-us-gov" => "amazonaws.com",
        "aws-cn" => "amazonaws.com.cn",
        _ => return None,
    };
    Some(format!(
        "https://sqs.{}.{domain}/{}/{}",
        arn.region, arn.account, arn.resource
    ))
}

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
const NOT_IN_SNS: &[ErrorCode] = &[
    Says("NotFound", "does not exist"),
    Says("NotFound", "not found"),
    Is("ResourceNotFound"),
];

/// SNS topics.
pub const TOPIC: &AwsKind = &AwsKind {
    use_metrics: TOPIC_USE,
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
    notes: &[
        "It stays for an alarm, a trail, a subscriber in any account or a message archive, and while \
         RDS, a cache or a scaling group sends it events.",
        MESSAGE_TARGET,
        NAMED_BY_CODE,
        "Only its owner's tags tell it from a later topic of the same name. The community \
         provider writes none, so its topics are not collected.",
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
    notes: &[
        BOTH_ENDS,
        "The journal has its endpoint only if that is an ARN.",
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
    notes: &[
        "Only its owner's tags tell it from a later rule of the same name. The journal does not \
         have its targets' input.",
        "It is only a suspect while it has a target that no deleted owner manages.",
    ],
    ..AwsKind::new(
        "events:rule",
        Id::Arn("events", &["rule/"]),
        "EventBridge rule, with its targets",
    )
};
