//! Lambda.

use unmoor_core::Target;

use super::notes::{BOTH_ENDS, MESSAGE_TARGET, NAMED_BY_CODE};
use crate::error_code::ErrorCode::Is;
use crate::owners::Manages::{One, Part};
use crate::owners::{ack, community, upjet};
use crate::row::{AwsKind, Id, Listed, Naming};
use crate::use_metrics::FUNCTION_USE;

/// Lambda functions.
pub const FUNCTION: &AwsKind = &AwsKind {
    use_metrics: FUNCTION_USE,
    listed: Listed::OnDemand("lambda"),
    naming: Naming::After("function:"),
    by_other_form: function_of,
    // Its interfaces can take 35 minutes, and Lambda removes them with the function's role.
    minutes_to_delete: 45,
    gone: &[Is("ResourceNotFoundException")],
    busy: &[Is("ResourceConflictException")],
    id_field: "functionARN",
    name_fields: &["functionName"],
    owners: &[
        upjet(
            "lambda",
            &[
                One("Function"),
                Part("Alias", "functionName"),
                Part("FunctionEventInvokeConfig", "functionName"),
                Part("FunctionURL", "functionName"),
                Part("Invocation", "functionName"),
                Part("Permission", "functionName"),
                Part("ProvisionedConcurrencyConfig", "functionName"),
                Part("RuntimeManagementConfig", "functionName"),
            ],
        ),
        community(
            "lambda",
            &[
                One("Function"),
                Part("FunctionURLConfig", "functionName"),
                Part("Permission", "functionName"),
            ],
        ),
        ack(
            "lambda",
            &[
                One("Function"),
                Part("Alias", "functionName"),
                Part("FunctionURLConfig", "functionName"),
                Part("Version", "functionName"),
            ],
        ),
    ],
    notes: &[
        "It stays for an alarm, a target group, or a secret that it rotates. One that was changed \
         after its owner's deletion stays too, since it may be a later one of the same name. The \
         journal has neither its code nor its environment.",
        MESSAGE_TARGET,
        NAMED_BY_CODE,
        "It keeps its subnets and security groups, also while it has no interfaces. Once it is \
         deleted, they and its role wait up to 45 minutes for Lambda to remove the interfaces.",
        "An environment that is encrypted with your own key can be read only with `kms:Decrypt` \
         on that key, which unmoor's IAM policies do not grant. Until you grant it, the function \
         counts as a user of every store of data, in every region.",
    ],
    ..AwsKind::new(
        "lambda:function",
        Id::Words("lambda", "function:", 1),
        "Lambda function, with its versions, aliases, permissions, URLs and interfaces",
    )
};

/// The function of a version or an alias.
fn function_of(qualified: &str) -> Option<Target> {
    FUNCTION.by_id(qualified.rsplit_once(':')?.0, None)
}

/// What feeds a function from a queue or a stream. It outlives both.
pub const EVENT_SOURCE_MAPPING: &AwsKind = &AwsKind {
    listed: Listed::OnDemand("lambda"),
    naming: Naming::After("event-source-mapping:"),
    gone: &[Is("ResourceNotFoundException")],
    busy: &[
        Is("ResourceInUseException"),
        Is("ResourceConflictException"),
    ],
    owners: &[
        upjet("lambda", &[One("EventSourceMapping")]),
        ack("lambda", &[One("EventSourceMapping")]),
    ],
    notes: &[
        BOTH_ENDS,
        "One that stays also keeps the secrets, subnets and groups with which it reaches a broker.",
    ],
    ..AwsKind::new(
        "lambda:event-source-mapping",
        Id::Words("lambda", "event-source-mapping:", 1),
        "Lambda event source mapping",
    )
};
