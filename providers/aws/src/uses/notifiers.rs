//! The databases, caches and scaling groups that send their events to a topic or a queue.
//!
//! A failover is too rare to show as traffic, and a topic's default policy names no sender.

use super::finder::{Context, Finder};
use super::reference::{Reference, Spelling, references};
use crate::kinds::prelude::*;
use crate::kinds::{auto_scaling_group, cache_cluster};

const HOOKS: Call = Service::AutoScaling.read("DescribeLifecycleHooks");
const NOTIFICATIONS: Call = Service::AutoScaling.read("DescribeNotificationConfigurations");
const SUBSCRIPTIONS: Call = Service::Rds.read("DescribeEventSubscriptions");

pub(super) const LIFECYCLE_HOOKS: Finder = Finder {
    protects: &[kind::FUNCTION, kind::QUEUE, kind::TOPIC],
    calls: &[HOOKS],
    ..Finder::new(|context| Box::pin(hooks(context)))
};

pub(super) const EVENTS: Finder = Finder {
    protects: &[kind::TOPIC],
    calls: &[NOTIFICATIONS, SUBSCRIPTIONS],
    ..Finder::new(|context| Box::pin(events(context)))
};

/// The ARN and the name of each scaling group.
async fn groups(context: &Context<'_>) -> Result<Vec<(String, String)>> {
    let all = auto_scaling_group::fetch(&context.aws, Which::All(&context.cache)).await?;
    let all = all.into_iter();
    let named = all.filter_map(|it| it.auto_scaling_group_arn.zip(it.auto_scaling_group_name));
    Ok(named.collect())
}

/// What lifecycle hooks notify, and the roles in which they do.
pub(super) async fn hooks(context: &Context<'_>) -> Result<Vec<Reference>> {
    let groups = groups(context).await?.into_iter();
    gather(groups.map(|(arn, name)| hooks_of(&context.aws, arn, name))).await
}

async fn hooks_of(aws: &Session, arn: String, name: String) -> Result<Vec<Reference>> {
    let request = aws.autoscaling().describe_lifecycle_hooks();
    let reply = send!(aws, HOOKS, request.auto_scaling_group_name(&name));
    let reply = reply.if_found(kind::AUTO_SCALING_GROUP.gone)?;
    let hooks = reply.iter().flat_map(|it| it.lifecycle_hooks());
    let named = hooks.flat_map(|it| [it.role_arn(), it.notification_target_arn()]);
    let named = named.flatten().filter_map(Spelling::from_arn_or_url);
    let what = format!("a lifecycle hook of auto scaling group {name}");
    Ok(references(arn, what, named))
}

async fn events(context: &Context<'_>) -> Result<Vec<Reference>> {
    let aws = &*context.aws;
    let all = futures::try_join!(of_databases(aws), of_caches(aws), of_groups(context))?;
    Ok([all.0, all.1, all.2].into_iter().flatten().collect())
}

async fn of_databases(aws: &Session) -> Result<Vec<Reference>> {
    let request = aws.rds().describe_event_subscriptions();
    let all = list!(aws, SUBSCRIPTIONS, request => event_subscriptions_list, set_marker(marker))?;
    let mut found = Vec::new();
    for it in all.iter().filter(|it| it.enabled() != Some(false)) {
        let id = it.event_subscription_arn();
        let id = id.ok_or_else(|| aws.incomplete("an event subscription"))?;
        let what = "a subscription to RDS's events".to_owned();
        found.extend(references(id, what, it.sns_topic_arn().map(Spelling::id)));
    }
    Ok(found)
}

async fn of_caches(aws: &Session) -> Result<Vec<Reference>> {
    let mut found = Vec::new();
    for it in cache_cluster::fetch(aws, None).await? {
        let id = it.arn().ok_or_else(|| aws.incomplete("a cache"))?;
        let topic = it.notification_configuration();
        let topic = topic.filter(|it| it.topic_status() != Some("inactive"));
        let topic = topic.and_then(|it| it.topic_arn()).map(Spelling::id);
        found.extend(references(id, "a cache's notifications".to_owned(), topic));
    }
    Ok(found)
}

async fn of_groups(context: &Context<'_>) -> Result<Vec<Reference>> {
    let (aws, groups) = (&*context.aws, groups(context).await?);
    if groups.is_empty() {
        return Ok(Vec::new());
    }
    let request = aws.autoscaling().describe_notification_configurations();
    let all = list!(aws, NOTIFICATIONS, request => notification_configurations)?;
    let mut found = Vec::new();
    for (arn, name) in groups {
        let own = all.iter();
        let own = own.filter(|it| it.auto_scaling_group_name() == Some(&name));
        let topics = own.filter_map(|it| it.topic_arn().map(Spelling::id));
        let what = format!("the notifications of auto scaling group {name}");
        found.extend(references(arn, what, topics));
    }
    Ok(found)
}
