//! Target groups.

use aws_sdk_elasticloadbalancingv2::types::TargetGroup;
use serde_json::Value;

use super::prelude::*;
use super::support::elb;

const KIND: &AwsKind = kind::TARGET_GROUP;
const DESCRIBE: Call = Service::ElbV2.read("DescribeTargetGroups");
const DELETE: Call = Service::ElbV2.change("DeleteTargetGroup");
/// Notes each balancer that forwards to it.
pub const BALANCER: &str = "balancer";
/// Noted on one whose target is an application load balancer.
pub const OF_BALANCER: &str = "of-balancer";

pub const SPEC: Spec = Spec {
    calls: &[DESCRIBE, elb::V2_TAGS, DELETE],
    relates_to: &[kind::VPC],
    link: Some(link),
    delete: Some(|aws, group| Box::pin(delete(aws, group))),
    event: Some(Event {
        call: DELETE,
        target: |request| text(&request["targetGroupArn"]),
    }),
    ..Spec::new(KIND, |aws, which| Box::pin(read(aws, which)))
};

/// The ARNs of one balancer's target groups.
pub async fn behind(aws: &Session, balancer: &str) -> Result<Vec<String>> {
    let request = aws
        .elbv2()
        .describe_target_groups()
        .load_balancer_arn(balancer);
    match list!(aws, DESCRIBE, request => target_groups, set_marker(next_marker)) {
        Err(error) if error.is_any(KIND.gone) => Ok(Vec::new()),
        listed => Ok(listed?
            .into_iter()
            .filter_map(|it| it.target_group_arn)
            .collect()),
    }
}

async fn read(aws: &Session, which: Which<'_>) -> Result<Vec<Resource>> {
    elb::with_tags(
        aws,
        KIND,
        which,
        without_tags(aws, which).await?,
        elb::tag_v2,
    )
    .await
}

pub async fn without_tags(aws: &Session, which: Which<'_>) -> Result<Vec<Resource>> {
    let request = aws
        .elbv2()
        .describe_target_groups()
        .set_target_group_arns(which.single_list())
        .set_page_size(which.page_unless_single(elb::PAGE));
    let listed = list!(aws, DESCRIBE, request => target_groups, set_marker(next_marker));
    let listed = which.allow_missing(KIND, listed)?;
    listed.iter().map(|item| describe(aws, item)).collect()
}

fn describe(aws: &Session, item: &TargetGroup) -> Result<Resource> {
    let mut group = aws.resource(KIND, item.target_group_arn())?;
    group.name = item.target_group_name.clone();
    group.record(|| settings(item));
    group.network = item.vpc_id().map(Into::into);
    group.link_all(Needs, item.vpc_id());
    group.add_detail(BALANCER, item.load_balancer_arns());
    if is_one_of(item.target_type(), &["alb"]) {
        group.flag(OF_BALANCER);
    }
    Ok(group)
}

fn link(group: &Resource, _: &Neighbours<'_>, edits: &mut Edits) {
    for balancer in group.details_of(BALANCER) {
        edits.link(balancer, BlocksDeletionOf, group);
    }
}

fn settings(item: &TargetGroup) -> Value {
    fields!(item =>
        target_group_name, target_type: word, vpc_id, protocol: word, protocol_version, port,
        ip_address_type: word, health_check_enabled, health_check_protocol: word, health_check_port,
        health_check_path, health_check_interval_seconds, health_check_timeout_seconds,
        healthy_threshold_count, unhealthy_threshold_count, matcher { http_code, grpc_code },
    )
}

async fn delete(aws: &Session, group: &Resource) -> Result<Progress> {
    send!(
        aws,
        DELETE,
        aws.elbv2()
            .delete_target_group()
            .target_group_arn(group.id.as_str())
    )?;
    Ok(Progress::Done)
}
